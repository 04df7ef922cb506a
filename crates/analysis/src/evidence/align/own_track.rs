//! An agent track that the recorder moved on its own.
//!
//! Audio cannot be recorded before it was sent. So when the agent's alone comes early, the recorder is at fault.
//! When it alone comes late, the prompts may really have been late, and they stay so.

use earwitness_model::call::{CallMs, Speaker};

use super::{Aligner, Alignment, Anchor};

/// A map of its own must place this many more of the logged turns, and move this many of the agent's.
const FEWEST_TURNS: usize = 2;
/// And this share of each speaker's turns must then be found.
const LEAST_FOUND: f32 = 0.8;

impl Aligner<'_> {
    /// The alignment that follows from fitting each speaker alone, where it explains clearly more than the `joint` one.
    pub(super) fn separately(
        &self,
        joint: &Alignment,
        assumed_ms: i64,
        call_end: CallMs,
        tolerance_ms: i64,
    ) -> Option<Alignment> {
        let missed =
            |alignment: &Alignment| self.anchors.iter().filter(|anchor| !self.is_found(anchor, alignment)).count();
        let missed_jointly = missed(joint);
        if missed_jointly < FEWEST_TURNS {
            return None;
        }
        let [agent, caller] =
            Speaker::BOTH.map(|speaker| self.only(speaker).estimate_jointly(assumed_ms, call_end, tolerance_ms));
        if agent.confidence? < LEAST_FOUND || caller.confidence? < LEAST_FOUND {
            return None;
        }
        // A caller whose times are loose fits the agent's offset too, and then the whole recording was moved.
        let (together, apart) = (self.assess(agent.map.clone()), self.assess_maps(caller.map, Some(agent.map)));
        let is_apart = missed(&apart) + FEWEST_TURNS <= missed(&together);
        let comes_early = self.agent_comes_early(&apart, tolerance_ms) && !self.is_off_by_a_turn(&apart);
        Some(if is_apart { apart } else { together })
            .filter(|best| comes_early && missed(best) + FEWEST_TURNS <= missed_jointly)
    }

    /// Whether, against the caller's map, the agent's puts some of its turns early and none late.
    fn agent_comes_early(&self, alignment: &Alignment, tolerance_ms: i64) -> bool {
        let lead_ms = |anchor: &Anchor| {
            Some(anchor.offset_in(&alignment.map)? - anchor.offset_in(alignment.map_of(Speaker::Agent))?)
        };
        let timed_exactly =
            |anchor: &&Anchor| anchor.speaker == Speaker::Agent && anchor.start_known && anchor.slack_ms == 0;
        let leads_ms: Vec<i64> = self.anchors.iter().filter(timed_exactly).filter_map(lead_ms).collect();
        leads_ms.iter().filter(|&&lead_ms| lead_ms > tolerance_ms).count() >= FEWEST_TURNS
            && leads_ms.iter().all(|&lead_ms| lead_ms >= -tolerance_ms)
    }

    /// Replies that come ever later can each fit the next one's place in the log, and so seem early. That leaves a
    /// logged reply with no sound before the move, and a sound with no reply after the last. A moved track leaves neither.
    fn is_off_by_a_turn(&self, alignment: &Alignment) -> bool {
        let map = alignment.map_of(Speaker::Agent);
        let replies: Vec<&Anchor> = self.anchors.iter().filter(|anchor| anchor.speaker == Speaker::Agent).collect();
        let is_moved = |reply: &Anchor| reply.offset_in(map) < reply.offset_in(&alignment.map);
        let is_early = |reply: &Anchor| is_moved(reply) && self.is_found(reply, alignment);
        let skips_a_reply = replies.windows(2).any(|pair| !self.is_found(pair[0], alignment) && is_early(pair[1]));
        let last_early = replies.iter().rfind(|reply| is_early(reply)).and_then(|reply| map.to_rec(reply.span).last());
        let next_sound =
            last_early.and_then(|last| self.profiles[Speaker::Agent as usize].utterances().next_from(last.end));
        let is_logged = |sound| replies.iter().flat_map(|it| map.to_rec(it.span)).any(|it| it.overlap_ms(sound) > 0);
        skips_a_reply && next_sound.is_some_and(|sound| !is_logged(sound))
    }

    fn only(&self, speaker: Speaker) -> Self {
        let anchors = self.anchors.iter().copied().filter(|anchor| anchor.speaker == speaker).collect();
        Self { anchors, ..*self }
    }
}
