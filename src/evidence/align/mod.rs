//! Lines the log up with the recording, without explaining away a prompt that really was silent or late.

mod anchor;
mod search;

use std::ops::Range;

pub use anchor::Anchor;
use anchor::{GRID_MS, PAUSE_MS, Profile};

use super::clock::{ClockMap, Step};
use crate::call::{CallMs, RecMs, Span, Spans, Speaker};

/// An anchor that fits this well has been found on the recording.
const PLACED: f32 = 0.6;
/// Offsets are searched this far beyond what the difference in length suggests.
const REACH_MS: i64 = 20_000;
const MOST_DRIFT_MS: i64 = 180_000;

#[derive(Clone, Debug)]
pub struct Fit {
    pub map: ClockMap,
    /// The share of logged speech found on the recording, for the speaker who fits best. `None` with none to find.
    pub confidence: Option<f32>,
    /// The mean fit of each speaker's anchors, the agent's first.
    pub by_speaker: [Option<f32>; 2],
    /// Where the log's speech was not found although the recording holds speech that the log does not explain.
    pub doubtful: Spans,
}

pub struct Aligner {
    anchors: Vec<Anchor>,
    /// The agent's, then the caller's.
    profiles: [Profile; 2],
    recording_ms: i64,
}

/// Consecutive anchors that share an offset.
#[derive(Clone, Debug)]
struct Stretch {
    anchors: Range<usize>,
    offset_ms: i64,
}

impl Aligner {
    /// `sound` is the agent's, then the caller's.
    pub fn new(logged: &[Anchor], sound: [&Spans<RecMs>; 2], recording_ms: i64) -> Self {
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
        Self { anchors, profiles: sound.map(|sound| Profile::of(sound, recording_ms)), recording_ms }
    }

    fn profile(&self, anchor: &Anchor) -> &Profile {
        &self.profiles[anchor.speaker as usize]
    }

    fn is_placed(&self, anchor: &Anchor, offset_ms: i64) -> bool {
        self.profile(anchor).fit(anchor, offset_ms).is_some_and(|fit| fit >= PLACED)
    }

    /// Differences up to `tolerance_ms` from `assumed_ms` are left alone: they are the audio's own travel time.
    pub fn estimate(&self, assumed_ms: i64, call_end: CallMs, tolerance_ms: i64) -> Fit {
        let misses = |pair: &[Anchor]| !pair.iter().any(|anchor| self.is_placed(anchor, assumed_ms));
        if !self.anchors.windows(2).any(misses) {
            return self.assess(ClockMap::constant(assumed_ms));
        }
        let surplus_ms = (self.recording_ms - call_end.0 - assumed_ms).clamp(-MOST_DRIFT_MS, MOST_DRIFT_MS);
        let range_ms = assumed_ms + surplus_ms.min(0) - REACH_MS..=assumed_ms + surplus_ms.max(0) + REACH_MS;
        let score = |anchor: &Anchor, offset_ms| self.profile(anchor).score(anchor, offset_ms);
        let mut stretches: Vec<Stretch> = Vec::new();
        for same in search::best_offsets(&self.anchors, &range_ms, assumed_ms, score).chunk_by(PartialEq::eq) {
            let first = stretches.last().map_or(0, |stretch| stretch.anchors.end);
            let anchors = first..first + same.len();
            let offset_ms = self.refined(&self.anchors[anchors.clone()], same[0]);
            let offset_ms = if (offset_ms - assumed_ms).abs() <= tolerance_ms { assumed_ms } else { offset_ms };
            stretches.push(Stretch { anchors, offset_ms });
        }
        for index in 0..stretches.len() {
            let before_ms = index.checked_sub(1).map_or(assumed_ms, |previous| stretches[previous].offset_ms);
            let after_ms = stretches.get(index + 1).map(|next| next.offset_ms);
            if stretches[index].offset_ms != assumed_ms && !self.is_credible(&stretches[index], before_ms, after_ms) {
                stretches[index].offset_ms = before_ms;
            }
        }
        let later = stretches
            .windows(2)
            .map(|pair| Step { from_ms: self.cut(&pair[0], &pair[1]), offset_ms: pair[1].offset_ms });
        let first = stretches.first().map(|first| Step { from_ms: CallMs(0), offset_ms: first.offset_ms });
        self.assess(ClockMap::new(first.into_iter().chain(later).collect()))
    }

    fn refined(&self, anchors: &[Anchor], offset_ms: i64) -> i64 {
        let placed = anchors.iter().filter(|anchor| self.is_placed(anchor, offset_ms));
        let exact = placed.flat_map(|anchor| self.profile(anchor).exact_offsets(anchor, offset_ms));
        crate::numbers::median(exact.collect()).map_or(offset_ms, |median| (median / 10.0).round() as i64 * 10)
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
        is_stair || (agent > 0 && caller > 0) || agent + caller >= 3 || (caller > 0 && stretch.anchors.start > 0)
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
        let candidates = (0..=(latest - earliest).min(60_000) / GRID_MS).map(|back| latest.0 - back * GRID_MS);
        CallMs(candidates.min_by_key(cost).unwrap_or(latest.0).max(1))
    }

    /// How well the log fits the recording under `map`.
    pub fn assess(&self, map: ClockMap) -> Fit {
        let fit = |anchor: &Anchor| {
            let middle = anchor.span.start + anchor.span.len_ms() / 2;
            self.profile(anchor).fit(anchor, map.to_rec(Span::new(middle, middle + 1)).next()?.start.0 - middle.0)
        };
        let fits: Vec<(&Anchor, f32)> = self.anchors.iter().filter_map(|anchor| Some((anchor, fit(anchor)?))).collect();
        let mean = |speaker, value: fn(f32) -> f32| {
            let own = fits.iter().filter(|(anchor, _)| anchor.speaker == speaker);
            let (sum, weight) = own.fold((0.0, 0.0), |(sum, all), (anchor, fit)| {
                (sum + value(*fit) * anchor.weight(), all + anchor.weight())
            });
            (weight > 0.0).then(|| sum / weight)
        };
        let found = Speaker::BOTH.map(|speaker| mean(speaker, |fit| f32::from(u8::from(fit >= PLACED))));
        Fit {
            confidence: found.into_iter().flatten().reduce(f32::max),
            by_speaker: Speaker::BOTH.map(|speaker| mean(speaker, |fit| fit)),
            doubtful: self.doubtful(&fits, &map),
            map,
        }
    }

    /// Runs of anchors that were not found. With the caller's among them, or no caller to tell, the clocks may be at fault.
    fn doubtful(&self, fits: &[(&Anchor, f32)], map: &ClockMap) -> Spans {
        let has_caller = fits.iter().any(|(anchor, _)| anchor.speaker == Speaker::Caller);
        let is_found = |(_, fit): &(&Anchor, f32)| *fit >= PLACED - 0.1;
        let found_agent = fits.iter().filter(|fit| is_found(fit) && fit.0.speaker == Speaker::Agent);
        let explained = Spans::joined(found_agent.map(|(anchor, _)| anchor.span.padded(PAUSE_MS, PAUSE_MS)), 0);
        let doubt = |run: &[(&Anchor, f32)]| {
            let span = Span::new(run.first()?.0.span.start, run.iter().map(|(anchor, _)| anchor.span.end).max()?);
            let caller_lost = run.iter().any(|(anchor, _)| anchor.speaker == Speaker::Caller);
            let gaps = explained.gaps(span.padded(REACH_MS / 2, REACH_MS / 2));
            let stray_ms: i64 =
                gaps.into_iter().flat_map(|gap| map.to_rec(gap)).map(|gap| self.profiles[0].sound_ms(gap)).sum();
            let is_lost = if has_caller { caller_lost && run.len() >= 2 } else { run.len() >= 3 };
            let whole = run.len() == fits.len();
            (is_lost && stray_ms >= PAUSE_MS)
                .then(|| if whole { span.padded(MOST_DRIFT_MS, MOST_DRIFT_MS) } else { span })
        };
        Spans::joined(fits.split(is_found).filter_map(doubt), 0)
    }
}

#[cfg(test)]
mod tests;
