//! Was the caller looked after?

mod asked_again;
mod hung_up;
#[cfg(test)]
mod tests;
mod transfer_failed;

use earwitness_model::call::{Span, Speaker, ToolCall, ToolOutcome};

use super::{Check, Missing, needs};
use crate::evidence::actions::Purpose;
use crate::evidence::{Evidence, Line};
use crate::wording::Phrases;

pub const ALL: &[Check] = &[hung_up::CHECK, transfer_failed::CHECK, asked_again::CHECK];

/// All that one side says before the other speaks.
struct Speech {
    speaker: Speaker,
    text: String,
    span: Span,
}

impl Speech {
    fn of(lines: &[Line]) -> Option<Self> {
        let (first, last) = (lines.first()?, lines.last()?);
        let text = lines.iter().map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
        Some(Self {
            speaker: first.speaker,
            text,
            span: Span::new(first.span.start, last.span.end.max(first.span.end)),
        })
    }
}

fn speeches(lines: &[Line]) -> Vec<Speech> {
    lines.chunk_by(|one, next| one.speaker == next.speaker).filter_map(Speech::of).collect()
}

/// The phrase lists, provided that each of `speakers` has words for them to read.
fn phrases<'a>(evidence: &'a Evidence, speakers: &[Speaker]) -> Result<&'a Phrases, Missing> {
    for &speaker in speakers {
        let has_words = evidence.lines.iter().any(|line| line.speaker == speaker);
        needs::that(has_words, &format!("a transcript of the {}", earwitness_model::text::word(&speaker)))?;
    }
    let missing = || Missing::new(format!("a phrase list for the language \"{}\"", evidence.call.language()));
    evidence.phrases.as_deref().ok_or_else(missing)
}

/// The tool calls that pass the call on.
fn handovers(evidence: &Evidence) -> impl DoubleEndedIterator<Item = &ToolCall> {
    let calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses);
    calls.filter(|(_, usage)| usage.purpose == Purpose::HandOver).map(|(call, _)| call)
}

fn has_failed(call: &ToolCall) -> bool {
    matches!(call.outcome, ToolOutcome::Error | ToolOutcome::Blocked | ToolOutcome::Unrouted)
}

/// Whether the log shows a transfer that did not fail.
pub(super) fn was_handed_over(evidence: &Evidence) -> bool {
    let end_reason = evidence.call.end.as_ref().and_then(|end| end.reason.as_deref());
    let ended_in_one = end_reason.is_some_and(transfer_failed::tells_of_a_made_transfer);
    let is_signalled = evidence.call.was_transferred() && transfer_failed::failed_signal(evidence).is_none();
    ended_in_one || is_signalled || handovers(evidence).next_back().is_some_and(|call| !has_failed(call))
}
