//! Do the words match the tools?

mod amount_mismatch;
mod claim_without_action;
mod duplicate_write;
mod failure_not_reported;
mod invented_argument;
mod no_op_write;
mod outcome_unverified;
mod phantom_tool_call;
#[cfg(test)]
mod tests;
mod tool_attempt_blocked;
mod tool_available_but_denied;
mod tool_syntax_spoken;

use earwitness_model::call::{Channel, Effect, Span, Speaker, ToolCall};

use super::{Basis, Check, Hit, Missing, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::actions::{EffectSource, ToolUse};

pub const ALL: &[Check] = &[
    tool_attempt_blocked::CHECK,
    claim_without_action::CHECK,
    failure_not_reported::CHECK,
    phantom_tool_call::CHECK,
    tool_available_but_denied::CHECK,
    outcome_unverified::CHECK,
    duplicate_write::CHECK,
    no_op_write::CHECK,
    tool_syntax_spoken::CHECK,
    invented_argument::CHECK,
    amount_mismatch::CHECK,
];

const LOG_AND_WORDS: &[Basis] = &[Basis::Log, Basis::Transcript];
/// What to listen to after a call of which the agent does not speak soon.
const AFTERMATH_MS: i64 = 4000;
const SOON_MS: i64 = 10_000;

/// One tool call with what is known of it.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    index: usize,
    call: &'a ToolCall,
    usage: &'a ToolUse,
}

impl Attempt<'_> {
    /// `book_visit (which changes data, as declared)`.
    fn named(self) -> String {
        with_effect(&self.call.name, self.usage.effect, self.usage.effect_source)
    }

    /// ` with upstream_timeout`, when a code is logged.
    fn with_code(self) -> String {
        self.call.code.as_ref().map(|code| format!(" with {code}")).unwrap_or_default()
    }

    fn is_write(self) -> bool {
        self.usage.saves()
    }

    fn changed_nothing(self) -> bool {
        self.call.changed.map_or(self.call.before.is_some() && self.call.before == self.call.after, |changed| !changed)
    }

    /// A finding whose audio runs from the call to the end of what the agent says of it.
    fn hit(self, basis: &'static [Basis], message: String) -> Hit {
        let ran = self.call.span();
        let span = match self.usage.spoken_of {
            Some(words) if words.start - ran.end <= SOON_MS => {
                Span::new(ran.start.min(words.start), words.end.max(ran.end))
            }
            _ => ran.padded(0, AFTERMATH_MS),
        };
        Hit::new(span, Channel::Agent, basis, message)
            .about(Subject::tool_call(self.call))
            .with_tool(Some(&self.call.name))
    }
}

fn named(name: &str, evidence: &Evidence) -> String {
    evidence
        .actions
        .effects
        .get(name)
        .map_or_else(|| name.to_owned(), |&(effect, source)| with_effect(name, effect, source))
}

fn with_effect(name: &str, effect: Effect, source: EffectSource) -> String {
    let source = match source {
        EffectSource::Declaration => "as declared",
        EffectSource::Config => "as your settings say",
        EffectSource::Name => "to judge by its name",
    };
    let effect = match effect {
        Effect::Read => "only reads",
        Effect::Write => "changes data",
    };
    format!("{name} (which {effect}, {source})")
}

/// The call's tool calls, provided that its log knows of tools at all.
fn attempts(evidence: &Evidence) -> Result<Vec<Attempt<'_>>, Missing> {
    if evidence.actions.effects.is_empty() {
        return Err(Missing::new(needs::TOOL_LOG));
    }
    let calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses);
    Ok(calls.enumerate().map(|(index, (call, usage))| Attempt { index, call, usage }).collect())
}

/// The tool calls, provided that the agent's words can be understood too.
fn attempts_with_wording(evidence: &Evidence) -> Result<Vec<Attempt<'_>>, Missing> {
    let attempts = attempts(evidence)?;
    needs::phrases(evidence, &[Speaker::Agent])?;
    Ok(attempts)
}
