//! What the log's own caller turns add to the measured ones: a quiet word that was the caller's, one that was not,
//! and ends that the two disagree on.

use earwitness_model::call::{CallMs, Span, Spans, Speaker};

use super::Audio;
use super::align::Anchor;

/// A log with fewer caller turns than this does not show that it would have had another.
const FEWEST_TURNS: usize = 2;
/// Measured speech this near to a logged turn may be that turn.
const NEAR_MS: i64 = 700;
/// A voice this far under the caller's peak needs the log behind it.
const DISTANT_DB: f32 = 16.0;
/// The two disagree about a turn's end from this much more than they usually differ by.
const DISPUTED_MS: i64 = 1000;

/// The caller's logged turns, where the log lines up with the recording.
pub struct LoggedTurns(Vec<Anchor>);

impl LoggedTurns {
    pub fn of(anchors: &[Anchor], audio: &Audio) -> Self {
        let is_usable = |anchor: &&Anchor| anchor.speaker == Speaker::Caller && !audio.is_doubtful(anchor.span);
        let mut turns: Vec<Anchor> = anchors.iter().filter(is_usable).copied().collect();
        turns.sort_by_key(|turn| turn.span.start);
        Self(if turns.len() < FEWEST_TURNS || !audio.has_channels() { Vec::new() } else { turns })
    }

    /// The caller's measured speech, less distant voices that the pipeline never heard, plus words that the room hides.
    pub fn corrected_speech(&self, audio: &Audio) -> Spans {
        let caller = audio.caller();
        let reach = |turn: &Anchor| turn.span.padded(turn.slack_ms + NEAR_MS, turn.slack_ms + NEAR_MS);
        let logged = Spans::joined(self.0.iter().map(reach), 0);
        let is_someone_else = |&turn: &Span| {
            let is_distant = audio.peak_db(Speaker::Caller, turn) < Some(caller.activity.levels.peak_db - DISTANT_DB);
            is_distant && !logged.is_empty() && logged.covered_ms(turn) == 0 && !audio.is_doubtful(turn)
        };
        let is_hidden = |turn: &&Anchor| {
            let is_exact = turn.start_known && turn.end_known && turn.slack_ms == 0;
            is_exact && caller.speech.covered_ms(reach(turn)) == 0 && holds_sound(audio, turn.span)
        };
        let hidden = Spans::joined(self.0.iter().filter(is_hidden).map(|turn| turn.span), 0);
        caller.speech.without(&caller.turns.filtered(is_someone_else)).union(&hidden)
    }

    /// The ends of the `measured` turns that the log puts somewhere else, in order.
    pub fn disputed_ends(&self, measured: &Spans) -> Vec<CallMs> {
        let with_logged_end = |turn: &Span| {
            let last = self.0[..self.0.partition_point(|logged| logged.span.start < turn.end)].last()?;
            let is_same_turn = last.end_known && last.span.end > turn.start;
            // A logged turn that goes on into the next measured one has a pause here, not its end.
            let goes_on = measured.next_from(turn.end).is_some_and(|next| next.start < last.span.end);
            (is_same_turn && !goes_on).then_some((turn.end, last))
        };
        let ends: Vec<(CallMs, &Anchor)> = measured.iter().filter_map(with_logged_end).collect();
        // A pipeline that stamps every turn's end late disagrees about none of them.
        let usual_ms =
            earwitness_model::numbers::median(ends.iter().map(|(end, logged)| logged.span.end - *end).collect());
        let is_disputed = |(end, logged): &&(CallMs, &Anchor)| {
            let late_ms = logged.span.end - *end;
            late_ms.abs().min((late_ms - usual_ms.unwrap_or(0.0) as i64).abs()) > DISPUTED_MS + logged.slack_ms
        };
        ends.iter().filter(is_disputed).map(|(end, _)| *end).collect()
    }
}

fn holds_sound(audio: &Audio, span: Span) -> bool {
    audio.peak_db(Speaker::Caller, span) > Some(audio.caller().activity.levels.clear_db)
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    /// The turns are measured as 2 s long, ten seconds apart, and logged as ending this much later.
    fn disputed(late_ms: [i64; 4]) -> Vec<CallMs> {
        let starts = [0, 10_000, 20_000, 30_000];
        let logged = starts.into_iter().zip(late_ms).map(|(at, late_ms)| Anchor {
            speaker: Speaker::Caller,
            span: span(at, at + 2000 + late_ms),
            start_known: true,
            end_known: true,
            slack_ms: 0,
        });
        LoggedTurns(logged.collect()).disputed_ends(&Spans::joined(starts.map(|at| span(at, at + 2000)), 0))
    }

    #[test]
    fn one_end_that_is_far_off_is_disputed_and_a_constant_lag_is_not() {
        assert_eq!(disputed([0, 1600, -200, 100]), [CallMs(12_000)]);
        assert_eq!(disputed([1500, 1600, 1400, 1500]), []);
    }
}
