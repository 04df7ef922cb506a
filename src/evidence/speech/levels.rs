//! What is quiet and what is loud on one line.

use crate::audio::{Envelope, FRAME_MS, SILENCE_DB};
use crate::config::Thresholds;

/// A channel that is noise from end to end has no floor of its own, and must still count as loud.
const HIGHEST_FLOOR_DB: f32 = -28.0;
const BLOCK_FRAMES: usize = 10;
/// Speech dips between syllables; whatever stays up for this long is a steady sound under it.
const STEADY_MS: i64 = 2000;

#[derive(Clone, Debug)]
#[expect(clippy::struct_field_names, reason = "it is their unit")]
pub struct Levels {
    /// The 10th percentile.
    pub floor_db: f32,
    /// The 99th percentile.
    pub peak_db: f32,
    /// Over this, a frame can be heard at all.
    faint_db: f32,
    /// Over this, it is also near enough to the peak to need no second look.
    pub clear_db: f32,
    over_floor_db: f32,
    /// For each block of frames, the level of the steady sound in it.
    steady_db: Vec<f32>,
}

impl Levels {
    pub fn of(envelope: &Envelope, limits: &Thresholds) -> Self {
        let [floor_db, peak_db] = percentiles(&envelope.level_db, [0.10, 0.99]);
        let faint_db = limits.audible_dbfs.max(floor_db.min(HIGHEST_FLOOR_DB) + limits.over_floor_db);
        let clear_db = faint_db.max(peak_db - limits.under_peak_db);
        let steady_db = steady_levels(&envelope.level_db);
        Self { floor_db, peak_db, faint_db, clear_db, over_floor_db: limits.over_floor_db, steady_db }
    }

    pub fn steady_at(&self, frame: usize) -> f32 {
        self.steady_db[frame / BLOCK_FRAMES]
    }

    pub fn faint_at(&self, frame: usize) -> f32 {
        // The steady level is a minimum, so it lies a little under the noise's own level.
        self.faint_db.max(self.steady_at(frame) + self.over_floor_db + 2.0)
    }

    pub fn clear_at(&self, frame: usize) -> f32 {
        self.clear_db.max(self.faint_at(frame))
    }
}

/// To half a decibel, by counting, which needs no copy of a long call's levels.
fn percentiles<const N: usize>(levels_db: &[f32], shares: [f32; N]) -> [f32; N] {
    let mut counts = [0_usize; 256];
    for level in levels_db {
        counts[usize::from(((level - SILENCE_DB) * 2.0) as u8)] += 1;
    }
    shares.map(|share| {
        let mut below = 0;
        let reaches = |count: &usize| {
            below += count;
            below as f32 >= share * levels_db.len() as f32
        };
        SILENCE_DB + counts.iter().position(reaches).unwrap_or(0) as f32 / 2.0
    })
}

/// A morphological opening: the highest level that some whole window around each block stays above.
fn steady_levels(levels_db: &[f32]) -> Vec<f32> {
    let window = (STEADY_MS / FRAME_MS) as usize / BLOCK_FRAMES;
    let lowest = |levels: &[f32]| levels.iter().fold(f32::MAX, |low, &level| if level < low { level } else { low });
    let blocks: Vec<f32> = levels_db.chunks(BLOCK_FRAMES).map(lowest).collect();
    let mut steady = vec![SILENCE_DB; blocks.len()];
    for (first, level) in blocks.windows(window).map(lowest).enumerate() {
        // A block's minimum misses the part of it in which the sound starts or stops, so the edges get it too.
        for block in steady.iter_mut().take(first + window + 1).skip(first.saturating_sub(1)) {
            *block = if level > *block { level } else { *block };
        }
    }
    steady
}
