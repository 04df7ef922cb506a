//! What came of the caller's request.

mod judge;
mod words;

use earwitness_model::call::{Span, Speaker};
use earwitness_model::text::quote_as_sentence;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::judge::Judge;
use super::request::requests;
use super::speech::{Speech, remarks_by};
use super::{Handover, Ignored, Quote};
use crate::evidence::Evidence;

/// From worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    NotDone,
    #[default]
    Unknown,
    HandedOver,
    Done,
    NoRequest,
}

impl Outcome {
    /// In the order in which they are shown.
    pub const ALL: [Self; 5] = [Self::Done, Self::HandedOver, Self::NotDone, Self::NoRequest, Self::Unknown];

    pub fn words(self) -> &'static str {
        match self {
            Self::NotDone => "not done",
            Self::Unknown => "unknown",
            Self::HandedOver => "handed over",
            Self::Done => "done",
            Self::NoRequest => "no request",
        }
    }

    /// In whole sentences, with the words in which the caller `asked` and the reason.
    pub fn told(self, asked: Option<&str>, why: &str) -> String {
        let asked = asked.map(|words| format!(" The caller said {}", quote_as_sentence(words))).unwrap_or_default();
        format!("Outcome: {}.{asked} {why}", self.words())
    }
}

/// An outcome, with what shows it.
#[derive(Clone, Debug, Default)]
pub struct CallOutcome {
    pub outcome: Outcome,
    pub request: Option<Quote>,
    /// In whole sentences.
    pub why: String,
    pub turns: Vec<usize>,
    pub tool_calls: Vec<usize>,
    /// Where to listen to what decided it.
    pub span: Option<Span>,
}

impl CallOutcome {
    pub fn new(outcome: Outcome, why: impl Into<String>) -> Self {
        Self { outcome, why: why.into(), ..Self::default() }
    }

    pub(super) fn of(
        evidence: &Evidence,
        talk: &[Speech],
        handover: &Handover,
        ignored: &[Ignored],
        was_a_struggle: bool,
    ) -> Self {
        if !Speaker::BOTH.into_iter().all(|speaker| evidence.conversation.has_transcript_of(speaker)) {
            return Self::new(Outcome::Unknown, "It takes the words of both parties to tell.");
        }
        if evidence.conversation.phrases().is_none_or(|phrases| !phrases.knows_requests()) {
            return Self::new(Outcome::Unknown, "The call's language has no phrase list for requests.");
        }
        let judged = requests(evidence, talk)
            .into_iter()
            .map(|request| Judge { evidence, handover, ignored, was_a_struggle, request }.outcome());
        // Of two that ended alike, the later is what the caller was left wanting.
        let worst = judged.rev().min_by_key(|it| it.outcome).unwrap_or_else(|| Self::without_request(talk));
        if evidence.is_still_being_written && worst.outcome != Outcome::Done {
            return Self { request: worst.request, ..Self::new(Outcome::Unknown, "The call is still going.") };
        }
        worst
    }

    /// A caller who says much may have asked in words that no list knows.
    fn without_request(talk: &[Speech]) -> Self {
        /// An answer to the agent's question, such as a name or a date, seldom has this many words of content.
        const WORDS_OF_A_STORY: usize = 3;
        if remarks_by(talk, Speaker::Caller).any(|it| {
            it.wish.is_some()
                || (it.sentence.details_offered().is_empty() && it.sentence.content_words().len() >= WORDS_OF_A_STORY)
        }) {
            Self::new(Outcome::Unknown, "It is not plain what the caller asked for.")
        } else {
            Self::new(Outcome::NoRequest, "The caller asked for nothing.")
        }
    }
}
