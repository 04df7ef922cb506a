//! Whether the log shows the call being passed on.

use earwitness_model::call::{Call, CallMs, Signal, SignalKind, ToolCall, ToolOutcome};

use super::Evidence;
use super::actions::Purpose;
use crate::wording::{name_words, words};

/// In a logged reason, the stems that speak of a transfer and of its failing.
const TRANSFER_WORDS: [&str; 3] = ["transfer", "forward", "handoff"];
const FAILURE_WORDS: [&str; 11] = [
    "fail",
    "cancelled",
    "canceled",
    "error",
    "busy",
    "timeout",
    "reject",
    "declined",
    "unanswered",
    "unreachable",
    "noanswer",
];
/// Phrases and SIP status codes that say that nobody was reached.
const NO_ANSWER: [&str; 4] = ["no answer", "not answer", "sip 4", "sip 5"];

impl Evidence {
    /// Whether the log shows a transfer that did not fail.
    pub fn was_handed_over(&self) -> bool {
        let end_reason = self.call.end.as_ref().and_then(|end| end.reason.as_deref());
        end_reason.is_some_and(tells_of_a_made_transfer)
            || self.conversation.closing.ends_in_transfer
            || self.last_handover().is_some_and(|call| !has_failed(call))
    }

    /// The last tool call that passes the call on.
    pub fn last_handover(&self) -> Option<&ToolCall> {
        self.last_handover_index().map(|index| &self.call.tool_calls[index])
    }

    pub fn last_handover_index(&self) -> Option<usize> {
        self.actions.uses.iter().rposition(|usage| usage.purpose == Purpose::HandOver)
    }
}

pub fn has_failed(call: &ToolCall) -> bool {
    matches!(call.outcome, ToolOutcome::Error | ToolOutcome::Blocked | ToolOutcome::Unrouted)
}

/// A moment at which a transfer was begun, or failed.
pub struct TransferEvent<'a> {
    pub at: CallMs,
    pub has_failed: bool,
    pub reason: Option<&'a str>,
}

/// The `transfer` events in order, and after the first of them any error or failed tool that tells of a transfer.
pub fn events(call: &Call) -> Vec<TransferEvent<'_>> {
    let Some(first) = call.signals.iter().position(|signal| signal.kind == SignalKind::Transfer) else {
        return Vec::new();
    };
    let is_of_transfer =
        |reason: &str| has_any(reason, &TRANSFER_WORDS) || has_any(reason, &["busy"]) || says_no_answer(reason);
    let of_signals = call.signals[first..].iter().filter_map(|signal| {
        let reason = signal.detail.as_deref();
        let has_failed = match signal.kind {
            SignalKind::Transfer => tells_of_failure(signal),
            SignalKind::Error if reason.is_some_and(is_of_transfer) => true,
            _ => return None,
        };
        Some(TransferEvent { at: signal.at, has_failed, reason })
    });
    let failed = call.tool_calls.iter().filter(|tool| has_failed(tool) && has_any(&tool.name, &TRANSFER_WORDS));
    let of_tools =
        failed.map(|tool| TransferEvent { at: tool.span().end, has_failed: true, reason: tool.code.as_deref() });
    let mut events: Vec<_> = of_signals.chain(of_tools.filter(|it| it.at >= call.signals[first].at)).collect();
    events.sort_by_key(|event| event.at);
    events
}

/// Whether a `transfer` event's reason says that it failed.
fn tells_of_failure(signal: &Signal) -> bool {
    // A longer reason says why the caller was passed on, such as "wants to cancel a plan".
    let is_status = |reason: &str| name_words(reason).split(' ').count() == 1 || has_any(reason, &TRANSFER_WORDS);
    let has_failed = |reason| says_no_answer(reason) || (is_status(reason) && has_any(reason, &FAILURE_WORDS));
    signal.detail.as_deref().is_some_and(has_failed)
}

fn tells_of_a_made_transfer(reason: &str) -> bool {
    has_any(reason, &TRANSFER_WORDS) && !has_any(reason, &FAILURE_WORDS) && !says_no_answer(reason)
}

fn says_no_answer(reason: &str) -> bool {
    let spaced = words(&reason.replace(['-', '_'], " ")).join(" ");
    NO_ANSWER
        .iter()
        .any(|phrase| spaced.starts_with(phrase) || (has_any(reason, &TRANSFER_WORDS) && spaced.contains(phrase)))
}

fn has_any(reason: &str, stems: &[&str]) -> bool {
    name_words(reason).split(' ').any(|word| stems.iter().any(|stem| word.starts_with(stem)))
}
