//! Vapi's figures for each turn's wait.
//!
//! They have no times, and include turns that were dropped before a word was spoken. So they are matched with the
//! transcript's waits in order, by how well their totals fit. A wait that no total fits gets no figures.

use earwitness_model::call::{Call, Span, Spans, Speaker, Stage, Timing, ToolCall};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json, length_ms};

/// How far a total may be from a wait between two recognised lines.
const TOLERANCE_MS: i64 = 800;
/// What a match is worth before its misfit is taken off. Two fair matches beat one that is exact by chance.
const MATCH_WORTH_MS: i64 = 2000;
/// Matching compares every turn with every wait.
const MOST_TURNS: usize = 1000;

/// From the end of a caller's line to the start of the agent's next.
#[derive(Clone, Copy, Debug)]
struct Wait {
    span: Span,
    tool_ms: i64,
}

impl Wait {
    /// A total may or may not include the time that tools took.
    fn misfit_ms(self, total_ms: i64) -> i64 {
        let difference = self.span.len_ms() - total_ms;
        difference.abs().min((difference - self.tool_ms).abs())
    }
}

pub fn read(builder: &mut CallBuilder, turns: &[Value]) {
    let figure = |turn: &Value, key| length_ms(turn.number(key));
    let turns: Vec<_> = turns.iter().filter_map(|turn| Some((turn, figure(turn, "turn_latency")?))).collect();
    let waits = waits(&builder.call);
    if turns.len().max(waits.len()) > MOST_TURNS {
        return;
    }
    // A caller's line ends when its transcript came, so the transcript's wait leaves transcription out.
    let after_transcript =
        |&(turn, total_ms): &(&Value, i64)| total_ms - figure(turn, "transcriber_latency").unwrap_or(0);
    let totals_ms: Vec<_> = turns.iter().map(after_transcript).collect();
    for (wait, turn) in best_matches(&waits, &totals_ms) {
        let (span, (turn, total_ms)) = (waits[wait].span, turns[turn]);
        let listening = [
            (Stage::Transcription, figure(turn, "transcriber_latency")),
            (Stage::TurnDetection, figure(turn, "endpointing_latency")),
        ];
        builder.add_timings_from(span.start.min(span.end - total_ms), &listening);
        let answering = [(Stage::Model, figure(turn, "model_latency")), (Stage::Tts, figure(turn, "voice_latency"))];
        builder.add_timings_until(span.end, &answering);
    }
}

fn waits(call: &Call) -> Vec<Wait> {
    let tools = Spans::joined(call.tool_calls.iter().map(ToolCall::span), 0);
    let mut waits = Vec::new();
    for [asked, answered] in call.utterances.array_windows() {
        if let (Speaker::Caller, Timing::Spoken(question), Speaker::Agent) =
            (asked.speaker, asked.timing, answered.speaker)
        {
            let first_word = answered.timing.span().start;
            let span = Span::new(question.end.min(first_word), first_word);
            waits.push(Wait { span, tool_ms: tools.covered_ms(span) });
        }
    }
    waits
}

/// The pairs of a wait and a total, in order, that fit best over the whole call.
fn best_matches(waits: &[Wait], totals_ms: &[i64]) -> Vec<(usize, usize)> {
    let fit = |wait: usize, total: usize| {
        let misfit_ms = waits[wait].misfit_ms(totals_ms[total]);
        if misfit_ms <= TOLERANCE_MS { MATCH_WORTH_MS - misfit_ms } else { -1 }
    };
    // `best[w][t]` is the best sum of fits from wait `w` and total `t` onwards.
    let mut best = vec![vec![0; totals_ms.len() + 1]; waits.len() + 1];
    for wait in (0..waits.len()).rev() {
        for total in (0..totals_ms.len()).rev() {
            let matched = fit(wait, total) + best[wait + 1][total + 1];
            best[wait][total] = matched.max(best[wait + 1][total]).max(best[wait][total + 1]);
        }
    }
    let (mut wait, mut total, mut matches) = (0, 0, Vec::new());
    while wait < waits.len() && total < totals_ms.len() {
        if best[wait][total] == fit(wait, total) + best[wait + 1][total + 1] {
            matches.push((wait, total));
            wait += 1;
            total += 1;
        } else if best[wait][total] == best[wait + 1][total] {
            wait += 1;
        } else {
            total += 1;
        }
    }
    matches
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_dropped_turn_and_a_wait_without_figures_are_passed_over() {
        let waits = [1000, 5000, 9000, 1200].map(|ms| Wait { span: span(0, ms), tool_ms: 0 });
        assert_eq!(best_matches(&waits, &[900, 2500, 5200, 1100]), [(0, 0), (1, 2), (3, 3)]);
    }

    #[test]
    fn a_total_that_is_exact_by_chance_does_not_shift_the_rest() {
        let waits = [900, 1400].map(|ms| Wait { span: span(0, ms), tool_ms: 0 });
        assert_eq!(best_matches(&waits, &[1400, 1900]), [(0, 0), (1, 1)]);
    }

    #[test]
    fn a_total_fits_a_wait_that_a_tool_made_longer() {
        assert_eq!(best_matches(&[Wait { span: span(0, 7000), tool_ms: 6000 }], &[1100]), [(0, 0)]);
    }
}
