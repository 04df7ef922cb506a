//! Damage that shows only in the samples: flattened peaks, clicks, and holes with hard edges.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

/// Clipping and resampling leave flattened peaks at least this near to the highest.
const FLAT_TOP: f32 = 0.72;
/// A clean voice spends far less of its time there.
const CLIPPED_PERCENT: i64 = 42;
/// A millisecond under this share of the highest peak is a pause or a soft consonant.
const SOUNDING: f32 = 0.1;
/// The highest peak is taken under this share of milliseconds, so that a click does not set it.
const OUTLIERS: f32 = 0.02;

const LONGEST_CLICK_MS: usize = 6;
/// A click stands out from this much sound on each side, which is longer than any voice's period.
const AROUND_CLICK_MS: usize = 18;
/// By this factor.
const CLICK_RISE: f32 = 2.0;
/// A consonant's burst stands out too, but is weaker than this share of the highest peak.
const CLICK_LEVEL: f32 = 0.7;

const GAP_MS: RangeInclusive<usize> = 2..=15;
/// A gap is under this share of the sound just before it and just after.
const GAP_DEPTH: f32 = 0.025;
const AROUND_GAP_MS: usize = 3;

const HOLE_MS: RangeInclusive<usize> = 16..=450;
/// A hole is this far under the highest peak, or as near to the line's floor as noise peaks, but at least that far under.
const HOLE_DB: f32 = -46.0;
const NOISE_PEAK_DB: f32 = 16.0;
const SHALLOWEST_HOLE_DB: f32 = -30.0;
/// A lossy codec smears sound into a hole, so its edges are taken this high up.
const RIM_DB: f32 = -36.0;
/// An edge is hard when the sound right beside the hole is this far over it, and within that of the sound further out.
const EDGE_MS: usize = 4;
const BEYOND_EDGE_MS: usize = 20;
const EDGE_OVER_HOLE_DB: f32 = 6.0;
const FADE_DB: f32 = 15.0;
/// Against the highest peak: no word stops as loud as the first, or starts as loud as the second.
const LOUD_STOP_DB: f32 = -12.0;
const LOUD_START_DB: f32 = -8.0;
/// With both edges hard, one this loud is enough, unless the sound had already faded that far before the hole.
const LOUD_EDGE_DB: f32 = -17.0;
const FADED_DB: f32 = -19.0;
/// Some synthesisers make a stop consonant as a hole up to this long, so there both edges must be loud.
const STOP_CONSONANT_MS: usize = 55;

fn amplitude(db: f32) -> f32 {
    10_f32.powf(db / 20.0)
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Flatness {
    pub flat_ms: i64,
    sounding_ms: i64,
}

impl Flatness {
    pub fn is_clipped(self) -> bool {
        self.flat_ms * 100 > self.sounding_ms * CLIPPED_PERCENT
    }
}

/// The highest sample of each millisecond.
pub struct Peaks {
    by_ms: Vec<f32>,
    top: f32,
}

impl Peaks {
    /// `samples` are at [`super::RATE_HZ`], which has eight to the millisecond.
    pub fn of(samples: &[f32]) -> Self {
        let by_ms = crate::signal::peaks_of_eight(samples);
        // Every third will do for a percentile.
        let mut ranked: Vec<f32> = by_ms.iter().copied().step_by(3).chain([0.0]).collect();
        let outliers = (ranked.len() as f32 * OUTLIERS) as usize;
        let top = *ranked.select_nth_unstable_by(outliers, |a, b| b.total_cmp(a)).1;
        Self { by_ms, top }
    }

    /// How much of these stretches, in milliseconds, lies against the highest level.
    pub fn flatness(&self, stretches: impl Iterator<Item = Range<usize>>) -> Flatness {
        let mut flatness = Flatness::default();
        for &peak in stretches.flat_map(|ms| self.by_ms.iter().take(ms.end).skip(ms.start)) {
            flatness.flat_ms += i64::from(peak > FLAT_TOP * self.top);
            flatness.sounding_ms += i64::from(peak > SOUNDING * self.top);
        }
        flatness
    }

    /// The millisecond at which each click or short gap begins, in order.
    pub fn glitches(&self) -> Vec<usize> {
        let inner = AROUND_CLICK_MS..self.by_ms.len().saturating_sub(AROUND_CLICK_MS + LONGEST_CLICK_MS);
        let mut starts: Vec<usize> = inner.filter(|&at| self.starts_click(at) || self.starts_gap(at)).collect();
        starts.dedup_by(|next, kept| *next - *kept <= LONGEST_CLICK_MS);
        starts
    }

    /// The holes that cut into the sound, where a pause would fade. In milliseconds.
    pub fn dropouts(&self, floor_db: f32) -> Vec<Range<usize>> {
        let noise = amplitude(floor_db + NOISE_PEAK_DB).min(self.top * amplitude(SHALLOWEST_HOLE_DB));
        let bottom = noise.max(self.top * amplitude(HOLE_DB));
        let rim = bottom.max(self.top * amplitude(RIM_DB));
        let is_empty = |run: &[f32]| run.iter().filter(|&&peak| peak < bottom).count() * 2 >= run.len();
        let (mut holes, mut start) = (Vec::new(), 0);
        for run in self.by_ms.chunk_by(|a, b| (*a < rim) == (*b < rim)) {
            let hole = start..start + run.len();
            start = hole.end;
            let is_inside = hole.start > 0 && hole.end < self.by_ms.len();
            if run[0] < rim
                && is_inside
                && HOLE_MS.contains(&hole.len())
                && is_empty(run)
                && self.cuts_sound(&hole, rim)
            {
                holes.push(hole);
            }
        }
        holes
    }

    fn cuts_sound(&self, hole: &Range<usize>, rim: f32) -> bool {
        let stop_db = self.hard_edge_db(self.by_ms[..hole.start].iter().rev(), rim);
        let start_db = self.hard_edge_db(self.by_ms[hole.end..].iter(), rim);
        let (stops_loud, starts_loud) = (stop_db > Some(LOUD_STOP_DB), start_db > Some(LOUD_START_DB));
        if hole.len() <= STOP_CONSONANT_MS {
            return stops_loud && starts_loud;
        }
        // A loud start after a fade is no hole: the burst of a "t" or a "k" is one.
        stops_loud
            || stop_db.zip(start_db).is_some_and(|(stop, start)| stop > FADED_DB && stop.max(start) > LOUD_EDGE_DB)
    }

    /// The level of a hole's edge against the highest peak, from the peaks that lead away from it. `None` if it fades.
    fn hard_edge_db<'a>(&self, mut outwards: impl Iterator<Item = &'a f32>, rim: f32) -> Option<f32> {
        let edge = outwards.by_ref().take(EDGE_MS).copied().fold(0.0, f32::max);
        let beyond = outwards.take(BEYOND_EDGE_MS).copied().fold(0.0, f32::max);
        let is_hard = edge > rim * amplitude(EDGE_OVER_HOLE_DB) && edge * amplitude(FADE_DB) > beyond;
        is_hard.then(|| 20.0 * (edge / self.top).log10())
    }

    fn starts_click(&self, at: usize) -> bool {
        let quiet = self.by_ms[at] / CLICK_RISE;
        let is_quiet = |from: usize, ms: usize| self.by_ms[from..from + ms].iter().rev().all(|&peak| peak < quiet);
        // The millisecond before may hold the first samples of the click.
        self.by_ms[at] > CLICK_LEVEL * self.top
            && is_quiet(at - AROUND_CLICK_MS, AROUND_CLICK_MS - 1)
            && is_quiet(at + LONGEST_CLICK_MS, AROUND_CLICK_MS)
    }

    fn starts_gap(&self, at: usize) -> bool {
        // Nearly every millisecond fails this first test.
        if self.by_ms[at] * 4.0 >= self.by_ms[at - 1] {
            return false;
        }
        let highest = |from: usize| self.by_ms[from..from + AROUND_GAP_MS].iter().copied().fold(0.0, f32::max);
        let before = highest(at - AROUND_GAP_MS);
        let gap = self.by_ms[at..].iter().take(GAP_MS.end() + 1).take_while(|&&peak| peak < GAP_DEPTH * before).count();
        GAP_MS.contains(&gap) && before.min(highest(at + gap)) > SOUNDING * self.top
    }
}

#[cfg(test)]
mod tests {
    use super::super::signals::buzz;
    use super::*;

    #[test]
    fn overdriving_flattens_most_peaks() {
        let swell = |(at, sample): (usize, f32)| sample * (at % 2000) as f32 / 2000.0;
        let clean: Vec<f32> = buzz(120.0).into_iter().enumerate().map(swell).collect();
        let clipped: Vec<f32> = clean.iter().map(|sample| (sample * 40.0).clamp(-1.0, 1.0)).collect();
        let is_clipped = |samples: &[f32]| Peaks::of(samples).flatness(std::iter::once(0..1000)).is_clipped();
        assert_eq!([is_clipped(&clean), is_clipped(&clipped)], [false, true]);
    }

    #[test]
    fn a_hole_is_a_dropout_unless_the_sound_fades_into_it() {
        let (mut cut, mut faded) = (buzz(200.0), buzz(200.0));
        cut[3200..4000].fill(0.0);
        for (at, sample) in faded.iter_mut().enumerate() {
            let from_hole_ms = at.abs_diff(3600).saturating_sub(400) as f32 / 8.0;
            *sample *= (from_hole_ms / 60.0).min(1.0).powi(2);
        }
        let holes = |samples: &[f32]| {
            Peaks::of(samples).dropouts(-100.0).iter().map(|hole| (hole.start, hole.end)).collect::<Vec<_>>()
        };
        assert_eq!([holes(&cut), holes(&faded)], [vec![(400, 500)], vec![]]);
    }

    #[test]
    fn a_loud_start_after_a_fade_is_a_consonant() {
        let mut samples = buzz(200.0);
        for (at, sample) in samples[..4000].iter_mut().enumerate() {
            *sample *= (3200_usize.saturating_sub(at) as f32 / 480.0).min(1.0).powi(2);
        }
        assert!(Peaks::of(&samples).dropouts(-100.0).is_empty());
    }

    #[test]
    fn clicks_and_short_gaps_are_found_and_a_deep_voice_has_none() {
        let mut samples = buzz(70.0);
        assert!(Peaks::of(&samples).glitches().is_empty());
        samples[1600..1620].fill(0.9);
        samples[4000..4040].fill(0.0);
        assert_eq!(Peaks::of(&samples).glitches(), [200, 500]);
    }
}
