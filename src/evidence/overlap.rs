//! Where both speak at once, and who began it.

use super::{Audio, Evidence};
use crate::call::{Span, Speaker};
use crate::wording::Phrases;

/// With no words to go by, a caller's sound this short is taken for "mhm".
const LONGEST_BACKCHANNEL_MS: i64 = 700;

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
    let mut overlaps = Vec::new();
    for &caller in audio.caller().turns.iter() {
        for &agent in audio.agent().turns.touching(caller) {
            let Some(both) = agent.intersect(caller) else { continue };
            let is_backchannel = || match evidence.words_in(Speaker::Caller, caller) {
                Some(words) if evidence.phrases.is_some() => {
                    evidence.reads_as(&words, Phrases::is_backchannel) || evidence.reads_as(&words, Phrases::is_filler)
                }
                _ => caller.len_ms() <= LONGEST_BACKCHANNEL_MS,
            };
            let kind = if (agent.start - caller.start).abs() <= evidence.limits.same_start_ms.into() {
                OverlapKind::Collision
            } else if is_backchannel() {
                OverlapKind::Backchannel
            } else if agent.start > caller.start {
                OverlapKind::AgentCutIn
            } else if evidence.rows[evidence.row_at(caller.start)].state.interruptible == Some(false) {
                OverlapKind::Uninterruptible
            } else {
                OverlapKind::CallerTookFloor
            };
            overlaps.push(Overlap { agent, caller, both, kind });
        }
    }
    overlaps
}
