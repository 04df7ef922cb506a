//! Finds how the carrier's recording lies against the server's, from the speech that they share.

use earwitness_model::call::{RecMs, Side, Span, Spans};

/// The same turn is about equally long on both recordings.
const SAME_LENGTH_MS: i64 = 400;
/// So many of the server's turns are enough to find the offset at the start; the aligner follows any drift after them.
const TURNS_TRIED: usize = 24;
/// The agent's audio travels to the carrier and the caller's from it, so the two differ by the way there and back.
const ROUND_TRIP_MS: std::ops::RangeInclusive<i64> = -200..=1500;
/// Offsets nearer together than this are the same.
const STEP_MS: i64 = 40;
const BEST_KEPT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offsets {
    pub agent_side: Side,
    /// Where the carrier's recording has the call's time 0, for each speaker.
    pub agent_ms: i64,
    pub caller_ms: i64,
}

/// `server` has the agent's turns and then the caller's; `carrier` has the left channel's and then the right's.
pub fn find(server: [&Spans; 2], carrier: &[Spans<RecMs>; 2]) -> Option<Offsets> {
    let mut fits = Vec::new();
    for (agent_side, agent, caller) in [(Side::Right, &carrier[1], &carrier[0]), (Side::Left, &carrier[0], &carrier[1])]
    {
        let (of_agent, of_caller) = (best_offsets(server[0], agent), best_offsets(server[1], caller));
        for &(shared_ms, agent_ms) in &of_agent {
            let with_it = of_caller.iter().filter(|(_, caller_ms)| ROUND_TRIP_MS.contains(&(agent_ms - caller_ms)));
            fits.extend(
                with_it.map(|&(more_ms, caller_ms)| (shared_ms + more_ms, Offsets { agent_side, agent_ms, caller_ms })),
            );
        }
        // One speaker may be missing altogether from either recording.
        let alone = of_agent.iter().chain(&of_caller);
        fits.extend(alone.map(|&(shared_ms, ms)| (shared_ms, Offsets { agent_side, agent_ms: ms, caller_ms: ms })));
    }
    fits.into_iter().min_by_key(|(shared_ms, _)| -shared_ms).map(|(_, offsets)| offsets)
}

/// The offsets that lay most of one speaker's turns on each other, each after the time that they then share.
fn best_offsets(server: &Spans, carrier: &Spans<RecMs>) -> Vec<(i64, i64)> {
    let turns = &server[..server.len().min(TURNS_TRIED)];
    let alike =
        |turn: Span| carrier.iter().filter(move |other| (other.len_ms() - turn.len_ms()).abs() <= SAME_LENGTH_MS);
    let mut offsets: Vec<i64> =
        turns.iter().flat_map(|&turn| alike(turn).map(move |other| other.start.0 - turn.start.0)).collect();
    offsets.sort_unstable();
    offsets.dedup_by(|next, kept| *next - *kept < STEP_MS);
    let shared_ms = |offset_ms: i64| -> i64 {
        turns
            .iter()
            .map(|turn| carrier.covered_ms(Span::new(RecMs(turn.start.0 + offset_ms), RecMs(turn.end.0 + offset_ms))))
            .sum()
    };
    let mut scored: Vec<(i64, i64)> = offsets.into_iter().map(|offset_ms| (shared_ms(offset_ms), offset_ms)).collect();
    scored.sort_unstable_by_key(|&(shared_ms, _)| -shared_ms);
    scored.truncate(BEST_KEPT);
    scored
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_late_start_a_swap_a_delay_and_a_lost_reply_are_told_apart() {
        let agent = [span(0, 2000), span(6000, 9000), span(13_000, 14_500), span(18_000, 20_200)];
        let caller = [span(3000, 5000), span(10_000, 11_200), span(15_500, 17_000)];
        let moved = |turns: &[Span], ms| {
            Spans::joined(turns.iter().map(|it| Span::new(RecMs(it.start.0 + ms), RecMs(it.end.0 + ms))), 0)
        };
        let carrier = [moved(&[agent[1], agent[3]], -1850), moved(&caller, -2200)];
        let found = find([&Spans::joined(agent, 0), &Spans::joined(caller, 0)], &carrier);
        assert_eq!(found, Some(Offsets { agent_side: Side::Left, agent_ms: -1850, caller_ms: -2200 }));
    }
}
