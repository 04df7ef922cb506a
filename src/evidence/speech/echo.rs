//! Finds a delayed copy of one channel in the other, from their envelopes.

use super::frames::Frames;
use super::levels::Levels;
use crate::audio::{FRAME_MS, SILENCE_DB};

const LONGEST_DELAY_FRAMES: usize = 100;
const MOST_SAMPLED_FRAMES: usize = 3000;
/// Fewer frames than this could match by chance when two people talk at once.
const FEWEST_MATCHES: usize = 90;
/// A copy's level follows its source's to within this many decibels.
const TOLERANCE_DB: usize = 3;
/// A frame this far over what the copy would give holds something else as well.
const MARGIN_DB: f32 = 7.0;
/// A copy louder than this could as well be a second voice that fell into the same rhythm for a while.
const VOICE_GAIN_DB: f32 = -8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Echo {
    delay_frames: usize,
    pub gain_db: f32,
}

impl Echo {
    pub(super) fn find(source: Frames, copy: Frames) -> Option<Self> {
        let ((source, source_levels), (copy, copy_levels)) =
            ((source.level_db, source.levels), (copy.level_db, copy.levels));
        // Only frames with sound in them while the source is speaking can be a copy of it.
        let mut loud_until = 0;
        let suspects: Vec<usize> = (0..source.len().min(copy.len()))
            .filter(|&frame| {
                if source[frame] > source_levels.clear_db {
                    loud_until = frame + 15;
                }
                frame < loud_until && copy[frame] > copy_levels.audible_at(frame)
            })
            .collect();
        let sampled: Vec<usize> = suspects.iter().copied().step_by(suspects.len() / MOST_SAMPLED_FRAMES + 1).collect();
        let mut fits: Vec<(usize, Self)> = (0..=LONGEST_DELAY_FRAMES)
            .map(|delay_frames| {
                let mut by_loss_db = [0; 64];
                for &frame in sampled.iter().filter(|&&frame| frame >= delay_frames) {
                    let loss_db = source[frame - delay_frames] - copy[frame];
                    if (0.0..64.0).contains(&loss_db) {
                        by_loss_db[loss_db as usize] += 1;
                    }
                }
                let bands =
                    by_loss_db.windows(2 * TOLERANCE_DB).map(|band| band.iter().sum::<usize>()).zip(TOLERANCE_DB..);
                let (matches, loss_db) = bands.max().unwrap_or_default();
                (matches, Self { delay_frames, gain_db: -(loss_db as f32) })
            })
            .collect();
        fits.sort_by_key(|(matches, _)| *matches);
        let (typical, (matches, echo)) = (fits[fits.len() / 2].0, *fits.last()?);
        let fits = matches >= FEWEST_MATCHES && matches * 2 >= sampled.len() && matches * 10 >= typical * 17;
        (fits && (echo.gain_db <= VOICE_GAIN_DB || echo.is_constant(source, source_levels, copy))).then_some(echo)
    }

    /// Whether the copy is there for most of what the source says, as a second voice is not.
    fn is_constant(self, source: &[f32], source_levels: &Levels, copy: &[f32]) -> bool {
        let pairs = source.iter().zip(copy.iter().skip(self.delay_frames));
        let said = pairs.filter(|(level, _)| **level > source_levels.clear_db);
        let copied = said.clone().filter(|(level, copy)| **copy >= **level + self.gain_db - TOLERANCE_DB as f32);
        copied.count() * 3 >= said.count() * 2
    }

    pub fn delay_ms(self) -> i64 {
        self.delay_frames as i64 * FRAME_MS
    }

    /// `copy` with every frame that the echo explains made silent.
    pub fn removed(self, source: &[f32], copy: &[f32]) -> Vec<f32> {
        let kept = |(frame, &level): (usize, &f32)| {
            // A room smears the copy, so it may trail its source by a few frames.
            let (from, to) =
                (frame.saturating_sub(self.delay_frames + 5), (frame + 3).saturating_sub(self.delay_frames));
            let loudest = source.iter().take(to).skip(from).copied().fold(SILENCE_DB, f32::max);
            if level <= loudest + self.gain_db + MARGIN_DB { SILENCE_DB } else { level }
        };
        copy.iter().enumerate().map(kept).collect()
    }
}
