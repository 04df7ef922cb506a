//! Holds each thing that the agent says was done against what its tools did.
//!
//! A `Statement` is what a sentence claims, `Dialogue` is what had been said by then, and the toolbox is what the
//! tools did. `judge` puts the three together and gives a [`Reason`], and `doubt` says how sure that is.

mod attempts;
mod bare;
mod dialogue;
mod doubt;
mod judge;
mod lookups;
mod other_words;
mod reason;
mod statement;

use earwitness_model::call::{Span, ToolCall};

use self::dialogue::Dialogue;
pub use self::doubt::Doubt;
use self::judge::ClaimInContext;
pub use self::reason::{Reason, Truth};
use self::statement::StatementReader;
use super::ToolUse;
use super::sentences::SpokenSentence;
use super::toolbox::Toolbox;

/// The agent's word that something was done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub span: Span,
    /// The claiming sentence.
    pub words: String,
    pub reason: Reason,
    /// What may excuse it, when `reason` is against it.
    pub doubt: Option<Doubt>,
}

impl Claim {
    pub fn truth(&self) -> Truth {
        if self.doubt.is_some_and(Doubt::leaves_it_open) { Truth::Unclear } else { self.reason.truth() }
    }

    /// It is unclear for its wording, which a model may read better. No reading makes up for a result that is lost.
    pub fn is_open_to_opinion(&self) -> bool {
        self.truth() == Truth::Unclear && !matches!(self.reason, Reason::NoResult(_))
    }

    pub fn is_false(&self) -> bool {
        self.truth() == Truth::False
    }

    /// The write that it speaks of, whatever came of that.
    pub fn tool_call(&self) -> Option<usize> {
        self.reason.write()
    }

    /// Why it is backed, false or unclear, as a clause that names tools plainly.
    pub fn explanation(&self, calls: &[ToolCall]) -> String {
        let reason = self.reason.describe(calls, str::to_owned);
        match self.doubt {
            Some(doubt) => format!("{reason}, though {}", doubt.describe()),
            None => reason,
        }
    }
}

pub fn claims(toolbox: &Toolbox, uses: &[ToolUse], sentences: &[SpokenSentence]) -> Vec<Claim> {
    let reader = StatementReader::new(toolbox);
    let mut dialogue = Dialogue::default();
    let mut claims = Vec::new();
    for turn in sentences.chunk_by(|one, next| one.turn == next.turn) {
        dialogue.begin(turn);
        let statements = reader.statements(turn);
        for statement in &statements {
            let in_context = ClaimInContext { toolbox, uses, dialogue: &dialogue, statement, same_turn: &statements };
            let Some(reason) = in_context.judge() else { continue };
            let doubt = in_context.doubt(&reason);
            if let Reason::Written(write) = reason {
                dialogue.note_announced(write, statement);
            }
            let words = statement.spoken.sentence.text.to_owned();
            let claim = Claim { span: statement.spoken.span, words, reason, doubt };
            if claims.last() != Some(&claim) {
                claims.push(claim);
            }
        }
    }
    claims
}
