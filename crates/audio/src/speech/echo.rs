//! Finds a delayed copy of one channel in the other, from their envelopes.

use serde::{Deserialize, Serialize};

use super::frames::Frames;
use crate::{FRAME_MS, SILENCE_DB};

const LONGEST_DELAY_FRAMES: usize = 100;
const MOST_LOSS_DB: usize = 64;
/// Frames this soon after the source's sound are the ones compared, and at most this many of them.
const AFTER_SOURCE_FRAMES: usize = 15;
const MOST_SAMPLED_FRAMES: usize = 3000;
/// Fewer frames than this could match by chance when two people talk at once.
const FEWEST_MATCHES: usize = 90;
/// The right delay matches this many times as many frames as a typical one.
const STANDS_OUT: f32 = 1.7;
/// A copy's level follows its source's to within this many decibels.
const TOLERANCE_DB: usize = 3;
/// A frame this far over what the copy would give holds something else as well.
const MARGIN_DB: f32 = 7.0;
/// A copy louder than this could as well be a second voice that fell into the same rhythm for a while.
const VOICE_GAIN_DB: f32 = -8.0;
/// A room smears the copy, so it may trail its source by this many frames, or lead it by that many.
const TRAILING_FRAMES: usize = 5;
const LEADING_FRAMES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Echo {
    delay_frames: usize,
    pub gain_db: f32,
}

impl Echo {
    pub(super) fn find(source: Frames, copy: Frames) -> Option<Self> {
        let suspects = suspects(source, copy);
        let at_delay = |delay_frames| Self::likeliest(delay_frames, &suspects, source.level_db, copy.level_db);
        let mut candidates: Vec<(usize, Self)> = (0..=LONGEST_DELAY_FRAMES).map(at_delay).collect();
        candidates.sort_by_key(|(matches, _)| *matches);
        let (typical, (matches, echo)) = (candidates[candidates.len() / 2].0, *candidates.last()?);
        let fits =
            matches >= FEWEST_MATCHES && matches * 2 >= suspects.len() && matches as f32 >= typical as f32 * STANDS_OUT;
        (fits && (echo.gain_db <= VOICE_GAIN_DB || echo.is_constant(source, copy))).then_some(echo)
    }

    /// The echo at this delay that explains the most of the `suspects`, and how many.
    fn likeliest(delay_frames: usize, suspects: &[usize], source_db: &[f32], copy_db: &[f32]) -> (usize, Self) {
        let mut by_loss_db = [0; MOST_LOSS_DB];
        for &frame in suspects.iter().filter(|&&frame| frame >= delay_frames) {
            let loss_db = source_db[frame - delay_frames] - copy_db[frame];
            if (0.0..MOST_LOSS_DB as f32).contains(&loss_db) {
                by_loss_db[loss_db as usize] += 1;
            }
        }
        let bands = by_loss_db.windows(2 * TOLERANCE_DB).map(|band| band.iter().sum::<usize>()).zip(TOLERANCE_DB..);
        let (matches, loss_db) = bands.max().unwrap_or_default();
        (matches, Self { delay_frames, gain_db: -(loss_db as f32) })
    }

    /// Whether the copy is there for two thirds of what the source says, as a second voice is not.
    fn is_constant(self, source: Frames, copy: Frames) -> bool {
        let pairs = source.level_db.iter().zip(copy.level_db.iter().skip(self.delay_frames));
        let said = pairs.filter(|(level, _)| **level > source.levels.clear_db);
        let copied = said.clone().filter(|(level, copy)| **copy >= **level + self.gain_db - TOLERANCE_DB as f32);
        copied.count() * 3 >= said.count() * 2
    }

    pub fn delay_ms(self) -> i64 {
        self.delay_frames as i64 * FRAME_MS
    }

    /// `copy` with every frame that the echo explains made silent.
    pub fn removed(self, source: &[f32], copy: &[f32]) -> Vec<f32> {
        let kept = |(frame, &level): (usize, &f32)| {
            let from = frame.saturating_sub(self.delay_frames + TRAILING_FRAMES);
            let to = (frame + LEADING_FRAMES + 1).saturating_sub(self.delay_frames);
            let loudest = source.iter().take(to).skip(from).copied().fold(SILENCE_DB, f32::max);
            if level <= loudest + self.gain_db + MARGIN_DB { SILENCE_DB } else { level }
        };
        copy.iter().enumerate().map(kept).collect()
    }
}

/// An even sample of the frames that could be a copy: those with sound in them while the source is speaking.
fn suspects(source: Frames, copy: Frames) -> Vec<usize> {
    let (mut all, mut speaks_until) = (Vec::new(), 0);
    for (frame, (&source_db, &copy_db)) in source.level_db.iter().zip(copy.level_db).enumerate() {
        if source_db > source.levels.clear_db {
            speaks_until = frame + AFTER_SOURCE_FRAMES;
        }
        if frame < speaks_until && copy_db > copy.levels.audible_at(frame) {
            all.push(frame);
        }
    }
    all.iter().copied().step_by(all.len() / MOST_SAMPLED_FRAMES + 1).collect()
}

#[cfg(test)]
mod tests {
    use super::super::levels::Levels;
    use super::*;
    use crate::speech::Sensitivity;

    /// Five seconds of uneven syllables, and five of silence.
    fn talk() -> Vec<f32> {
        let level =
            |frame: usize| if frame < 500 { -10.0 - ((frame / 4).pow(2) * 7 % 211) as f32 / 4.0 } else { -90.0 };
        (0..1000).map(level).collect()
    }

    fn find(source_db: &[f32], copy_db: &[f32]) -> Option<Echo> {
        let [source, copy] = Levels::of_pair([source_db, copy_db], Sensitivity::default());
        Echo::find(Frames { level_db: source_db, levels: &source }, Frames { level_db: copy_db, levels: &copy })
    }

    #[test]
    fn a_delayed_copy_is_found_and_cut_out() {
        let source = talk();
        let mut copy: Vec<f32> = source.iter().map(|level_db| level_db - 12.0).collect();
        copy.rotate_right(18);
        let echo = find(&source, &copy).unwrap();
        assert!(echo.delay_ms() == 180 && (echo.gain_db + 12.0).abs() <= 3.0, "{echo:?}");
        assert!(echo.removed(&source, &copy).iter().all(|&level_db| level_db <= SILENCE_DB));
    }
}
