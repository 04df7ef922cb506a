//! Where both speak at once, and who began it.

use super::{Audio, Evidence};
use crate::call::{Span, Spans, Speaker};
use crate::wording::Phrases;

/// With no words to go by, a caller's sound this short is taken for "mhm".
const LONGEST_BACKCHANNEL_MS: i64 = 700;
/// Someone who is talked over, and goes on after a pause shorter than this, has not given way.
const BREATH_MS: i64 = 750;

#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub agent: Span,
    pub caller: Span,
    pub both: Span,
    pub kind: OverlapKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverlapKind {
    /// The caller only signalled that they were listening.
    Backchannel,
    /// Both began at about the same time.
    Collision,
    /// The caller spoke in a state that may not be interrupted.
    Uninterruptible,
    CallerTookFloor,
    AgentCutIn,
}

pub fn overlaps(evidence: &Evidence, audio: &Audio) -> Vec<Overlap> {
    let (agent, caller) = (&audio.agent().turns, &audio.caller().turns);
    let (agent_turns, caller_turns) = (persisting(agent, caller), persisting(caller, agent));
    let mut overlaps = Vec::new();
    for &caller in caller_turns.iter() {
        for &agent in agent_turns.touching(caller) {
            let kind = kind(evidence, agent, caller);
            overlaps.extend(agent.intersect(caller).map(|both| Overlap { agent, caller, both, kind }));
        }
    }
    overlaps
}

/// `turns`, joined across each breath that is taken inside one of the `other` speaker's.
fn persisting(turns: &Spans, other: &Spans) -> Spans {
    let pauses = turns.windows(2).map(|pair| Span::new(pair[0].end, pair[1].start));
    let breaths = pauses.filter(|&pause| pause.len_ms() < BREATH_MS && other.covered_ms(pause) == pause.len_ms());
    turns.union(&Spans::joined(breaths, 0))
}

fn kind(evidence: &Evidence, agent: Span, caller: Span) -> OverlapKind {
    if (agent.start - caller.start).abs() <= evidence.limits.same_start_ms.into() {
        OverlapKind::Collision
    } else if is_backchannel(evidence, caller) {
        OverlapKind::Backchannel
    } else if agent.start > caller.start {
        OverlapKind::AgentCutIn
    } else if evidence.rows[evidence.row_at(caller.start)].state.interruptible == Some(false) {
        OverlapKind::Uninterruptible
    } else {
        OverlapKind::CallerTookFloor
    }
}

fn is_backchannel(evidence: &Evidence, turn: Span) -> bool {
    match evidence.words_in(Speaker::Caller, turn) {
        Some(words) if evidence.phrases.is_some() => evidence.reads_as(&words, Phrases::is_listening_noise),
        _ => turn.len_ms() <= LONGEST_BACKCHANNEL_MS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::time::span;

    #[test]
    fn only_a_short_pause_under_the_other_voice_is_bridged() {
        let turns = Spans::joined([span(0, 1000), span(1500, 2000), span(3000, 4000), span(4500, 5000)], 0);
        let other = Spans::joined([span(800, 3500)], 0);
        assert_eq!(*persisting(&turns, &other), [span(0, 2000), span(3000, 4000), span(4500, 5000)]);
    }
}
