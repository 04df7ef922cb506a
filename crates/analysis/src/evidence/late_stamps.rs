//! Mends a log that stamps the caller's words when their transcript came, and not when they were spoken.

use earwitness_model::call::{Call, CallMs, SignalKind, Speaker, Timing, TranscriptSource, Utterance};

use super::deliveries;

/// A transcript comes within this long of the end of its speech.
pub const LATEST_TRANSCRIPT_MS: i64 = 3000;
/// A pipeline decides that a turn is over up to this long after its last word.
const TURN_END_SLACK_MS: i64 = 1000;

/// When most lines come just after an `end_of_turn` that has no words before it, each ended at its own.
pub fn mend(call: &mut Call) {
    let turn_ends = deliveries::times(call, SignalKind::EndOfTurn);
    let is_callers = |line: &&mut Utterance| line.speaker == Speaker::Caller && line.source == TranscriptSource::Live;
    let lines: Vec<&mut Utterance> = call.utterances.iter_mut().filter(is_callers).collect();
    // The index of the first turn end that no line has yet.
    let mut free = 0;
    let mut end_of = |line: &Utterance| -> Option<CallMs> {
        let at = line.timing.span().start;
        let passed = turn_ends.partition_point(|&end| end <= at);
        let is_late = matches!(line.timing, Timing::Starts(_)) && passed > free;
        let end = turn_ends[..passed].last().copied().filter(|&end| is_late && at - end <= LATEST_TRANSCRIPT_MS);
        free = if end.is_some() { passed } else { passed + 1 };
        end
    };
    let ends: Vec<_> = lines.iter().map(|line| end_of(line)).collect();
    if ends.iter().flatten().count() * 2 <= lines.len() {
        return;
    }
    for (line, end) in lines.into_iter().zip(ends) {
        if let Some(end) = end {
            (line.timing, line.slack_ms) = (Timing::Ends(end), line.slack_ms.max(TURN_END_SLACK_MS));
        }
    }
    call.sort();
}
