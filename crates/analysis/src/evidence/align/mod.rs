//! Lines the log up with the recording, without explaining away a prompt that really was silent or late.

mod anchor;
mod assess;
mod other_call;
mod own_track;
mod search;

use std::ops::Range;

pub use anchor::{Anchor, Profile};
use anchor::{GRID_MS, PAUSE_MS};
use earwitness_model::call::{CallMs, RecMs, Span, Spans, Speaker};

use super::clock::{ClockMap, OffsetStep};

/// An anchor that fits this well has been found on the recording.
const PLACED: f32 = 0.6;
/// Offsets are searched this far beyond what the difference in length suggests.
const REACH_MS: i64 = 20_000;
const MOST_DRIFT_MS: i64 = 180_000;
/// With one speaker's anchors alone, this many must agree on an offset.
const FEWEST_OF_ONE_SPEAKER: usize = 3;
/// The place where the offset changes is sought this far back from the first anchor that needs it.
const LONGEST_CUT_SEARCH_MS: i64 = 60_000;

#[derive(Clone, Debug)]
pub struct Alignment {
    pub map: ClockMap,
    /// The agent's own, when the recorder moved that track alone.
    pub agent_map: Option<ClockMap>,
    /// The share of logged speech found on the recording, for the speaker who fits best. `None` with none to find.
    pub confidence: Option<f32>,
    /// The mean fit of each speaker's anchors, the agent's first.
    pub by_speaker: [Option<f32>; 2],
    /// Where the log's speech was not found although the recording holds speech that the log does not explain.
    pub doubtful: Spans,
}

impl Alignment {
    pub fn map_of(&self, speaker: Speaker) -> &ClockMap {
        self.agent_map.as_ref().filter(|_| speaker == Speaker::Agent).unwrap_or(&self.map)
    }
}

pub struct Aligner<'a> {
    anchors: Vec<Anchor>,
    /// The agent's, then the caller's.
    profiles: &'a [Profile; 2],
    recording_ms: i64,
}

/// Consecutive anchors that share an offset.
#[derive(Clone, Debug)]
struct Stretch {
    anchors: Range<usize>,
    offset_ms: i64,
}

impl<'a> Aligner<'a> {
    /// `profiles` are the agent's, then the caller's.
    pub fn new(logged: &[Anchor], profiles: &'a [Profile; 2], recording_ms: i64) -> Self {
        let mut anchors = Vec::new();
        for speaker in Speaker::BOTH {
            let mut own: Vec<Anchor> = logged.iter().filter(|anchor| anchor.speaker == speaker).copied().collect();
            own.sort_by_key(|anchor| anchor.span);
            own.dedup_by(|next, kept| {
                let joins = next.span.start - kept.span.end < PAUSE_MS;
                if joins {
                    (kept.span.end, kept.end_known) = (kept.span.end.max(next.span.end), next.end_known);
                }
                joins
            });
            anchors.extend(own);
        }
        anchors.sort_by_key(|anchor| anchor.span);
        Self { anchors, profiles, recording_ms }
    }

    fn profile(&self, anchor: &Anchor) -> &Profile {
        &self.profiles[anchor.speaker as usize]
    }

    fn is_placed(&self, anchor: &Anchor, offset_ms: i64) -> bool {
        self.profile(anchor).fit(anchor, offset_ms).is_some_and(|fit| fit >= PLACED)
    }

    /// Differences up to `tolerance_ms` from `assumed_ms` are left alone: they are the audio's own travel time.
    pub fn estimate(&self, assumed_ms: i64, call_end: CallMs, tolerance_ms: i64) -> Alignment {
        let joint = self.estimate_jointly(assumed_ms, call_end, tolerance_ms);
        let mut alignment = self.separately(&joint, assumed_ms, call_end, tolerance_ms).unwrap_or(joint);
        if self.knows_speakers() && self.is_other_call(&alignment, assumed_ms) {
            alignment.doubtful =
                Spans::joined([Span::new(CallMs(0), call_end).padded(MOST_DRIFT_MS, MOST_DRIFT_MS)], 0);
        }
        alignment
    }

    /// In a mix, one speaker's utterances run into the other's.
    fn knows_speakers(&self) -> bool {
        self.profiles[0].utterances() != self.profiles[1].utterances()
    }

    fn estimate_jointly(&self, assumed_ms: i64, call_end: CallMs, tolerance_ms: i64) -> Alignment {
        let misses = |pair: &[Anchor]| !pair.iter().any(|anchor| self.is_placed(anchor, assumed_ms));
        if !self.anchors.windows(2).any(misses) {
            return self.assess(ClockMap::constant(assumed_ms));
        }
        let mut stretches = self.best_stretches(assumed_ms, call_end);
        let is_near = |stretch: &Stretch| (stretch.offset_ms - assumed_ms).abs() <= tolerance_ms;
        for index in 0..stretches.len() {
            let before_ms = index.checked_sub(1).map_or(assumed_ms, |previous| stretches[previous].offset_ms);
            let after_ms = stretches.get(index + 1).map(|next| next.offset_ms);
            if !is_near(&stretches[index]) && !self.is_credible(&stretches[index], before_ms, after_ms) {
                stretches[index].offset_ms = before_ms;
            }
        }
        // A small difference is not corrected, but it must not count against the fit either.
        let exact = self.assess(self.map_through(&stretches));
        for stretch in stretches.iter_mut().filter(|stretch| is_near(stretch)) {
            stretch.offset_ms = assumed_ms;
        }
        Alignment { map: self.map_through(&stretches), ..exact }
    }

    fn best_stretches(&self, assumed_ms: i64, call_end: CallMs) -> Vec<Stretch> {
        let surplus_ms = (self.recording_ms - call_end.0 - assumed_ms).clamp(-MOST_DRIFT_MS, MOST_DRIFT_MS);
        let range_ms = assumed_ms + surplus_ms.min(0) - REACH_MS..=assumed_ms + surplus_ms.max(0) + REACH_MS;
        let score = |anchor: &Anchor, offset_ms| self.profile(anchor).score(anchor, offset_ms);
        let mut stretches: Vec<Stretch> = Vec::new();
        for same in search::best_offsets(&self.anchors, &range_ms, assumed_ms, score).chunk_by(PartialEq::eq) {
            let first = stretches.last().map_or(0, |stretch| stretch.anchors.end);
            let anchors = first..first + same.len();
            stretches.push(Stretch { offset_ms: self.refined(&self.anchors[anchors.clone()], same[0]), anchors });
        }
        stretches
    }

    fn map_through(&self, stretches: &[Stretch]) -> ClockMap {
        let first = stretches.first().map(|first| OffsetStep { from_ms: CallMs(0), offset_ms: first.offset_ms });
        let later = stretches
            .windows(2)
            .map(|pair| OffsetStep { from_ms: self.cut(&pair[0], &pair[1]), offset_ms: pair[1].offset_ms });
        ClockMap::new(first.into_iter().chain(later).collect())
    }

    /// The median of the offsets that would put the anchors' edges exactly on measured ones, to 10 ms.
    fn refined(&self, anchors: &[Anchor], offset_ms: i64) -> i64 {
        let placed = anchors.iter().filter(|anchor| self.is_placed(anchor, offset_ms));
        let exact = placed.flat_map(|anchor| self.profile(anchor).exact_offsets(anchor, offset_ms));
        earwitness_model::numbers::median(exact.collect())
            .map_or(offset_ms, |median| (median / 10.0).round() as i64 * 10)
    }

    /// A recorder shifts both speakers. The agent's audio alone coming later is a late prompt, which must stay late.
    fn is_credible(&self, stretch: &Stretch, before_ms: i64, after_ms: Option<i64>) -> bool {
        let anchors = &self.anchors[stretch.anchors.clone()];
        let placed = |speaker, offset_ms| {
            anchors.iter().filter(|a| a.speaker == speaker && self.is_placed(a, offset_ms)).count()
        };
        let (agent, caller) = (placed(Speaker::Agent, stretch.offset_ms), placed(Speaker::Caller, stretch.offset_ms));
        let is_stair = after_ms.is_some_and(|after_ms| stretch.offset_ms <= after_ms);
        let loses = |speaker, now| placed(speaker, before_ms) > now;
        if loses(Speaker::Caller, caller) || loses(Speaker::Agent, agent) || (agent + caller) * 2 < anchors.len() {
            return false;
        }
        is_stair
            || (agent > 0 && caller > 0)
            || agent + caller >= FEWEST_OF_ONE_SPEAKER
            || (caller > 0 && stretch.anchors.start > 0)
    }

    /// Where between two stretches the offset changes: at the place that drops the least sound.
    fn cut(&self, before: &Stretch, after: &Stretch) -> CallMs {
        let next = self.anchors[after.anchors.start].span.start;
        let latest = next - (before.offset_ms - after.offset_ms).max(0);
        let earliest = self.anchors[before.anchors.end - 1].span.start.min(latest);
        let cost = |at: &i64| {
            let ends = (RecMs(at + before.offset_ms), RecMs(at + after.offset_ms));
            let skipped = Span::new(ends.0, ends.1).padded(3 * GRID_MS, 3 * GRID_MS);
            self.profiles.iter().map(|profile| profile.sound_ms(skipped)).sum::<i64>()
        };
        let candidates =
            (0..=(latest - earliest).min(LONGEST_CUT_SEARCH_MS) / GRID_MS).map(|back| latest.0 - back * GRID_MS);
        CallMs(candidates.min_by_key(cost).unwrap_or(latest.0).max(1))
    }
}

#[cfg(test)]
mod tests;
