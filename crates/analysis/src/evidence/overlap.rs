//! Where both speak at once, and who began it.

use earwitness_model::call::{Span, Spans, Speaker};

use super::{Audio, Evidence};

/// With no words to go by, a caller's sound this short is taken for "mhm".
pub const LONGEST_BACKCHANNEL_MS: i64 = 700;
/// Someone who goes on after a pause shorter than this has kept the floor, unless the other side took or gave it up there.
const BREATH_MS: i64 = 700;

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
    if evidence.has_sides_apart {
        return Vec::new();
    }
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

/// `turns`, joined across each breath in which the `other` speaker neither starts nor stops.
fn persisting(turns: &Spans, other: &Spans) -> Spans {
    let pauses = turns.windows(2).map(|pair| Span::new(pair[0].end, pair[1].start));
    let breaths =
        pauses.filter(|&pause| pause.len_ms() < BREATH_MS && [0, pause.len_ms()].contains(&other.covered_ms(pause)));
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

/// Whether the caller only signals in `turn` that they are listening.
pub fn is_backchannel(evidence: &Evidence, turn: Span) -> bool {
    match evidence.conversation.acts_in(Speaker::Caller, turn) {
        Some(acts) if evidence.conversation.phrases().is_some() => acts.is_listening_noise(),
        _ => turn.len_ms() <= LONGEST_BACKCHANNEL_MS,
    }
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_short_pause_is_bridged_unless_the_other_speaker_starts_in_it() {
        let turns =
            Spans::joined([span(0, 1000), span(1500, 2000), span(3000, 4000), span(4500, 5000), span(5500, 6000)], 0);
        let other = Spans::joined([span(800, 2500), span(5200, 7000)], 0);
        assert_eq!(*persisting(&turns, &other), [span(0, 2000), span(3000, 5000), span(5500, 6000)]);
    }
}
