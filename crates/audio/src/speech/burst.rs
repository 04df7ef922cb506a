//! A burst is a stretch of sound between two pauses. It is the unit whose samples are read and measured.

use earwitness_model::call::{RecMs, Span, Spans};
use serde::{Deserialize, Serialize};

use super::frames::Frames;
use super::timbre::Timbre;
use super::waveform::{Flatness, Peaks};
use crate::{FRAME_MS, SILENCE_DB};

/// A shorter pause lies inside a burst.
pub const PAUSE_MS: i64 = 400;
/// Longer sound is cut into several bursts, to bound the samples in memory.
pub const LONGEST_MS: i64 = 30_000;
/// Less sound than this, or less than that of it well over the room, is a click or the room itself.
pub const LEAST_SOUND_MS: i64 = 80;
const LEAST_OVER_ROOM_MS: i64 = 30;
/// Frames this far under a burst's loudest are between its words.
const BETWEEN_WORDS_DB: f32 = 25.0;
/// Quiet frames this few in a row are a consonant, and count as time spent speaking.
const CONSONANT_FRAMES: usize = 12;
/// The level falls and rises by this much between two syllables.
const SYLLABLE_DIP_DB: f32 = 4.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Burst {
    pub span: Span<RecMs>,
    /// The level of its vowels: the one that a tenth of its frames exceed.
    pub level_db: f32,
    pub rhythm: Rhythm,
    pub timbre: Timbre,
    /// Of its speech alone, since a beep is flat too.
    pub flatness: Flatness,
    /// Clicks, and gaps of a few milliseconds.
    pub glitches: Vec<RecMs>,
    /// Longer holes that cut into the sound.
    pub dropouts: Vec<Span<RecMs>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rhythm {
    /// Peaks in the level, which in speech are about its syllables.
    pub syllables: u32,
    /// The time that they take, without the pauses between words.
    pub sounding_ms: i64,
}

/// Where the channel holds sound that is not its room.
pub fn find(frames: Frames) -> Vec<Span<RecMs>> {
    let sound = frames.over_room(frames.whole(), SILENCE_DB);
    let mut bursts = Vec::new();
    for &span in sound.bridged(PAUSE_MS).iter().filter(|&&span| sound.covered_ms(span) >= LEAST_SOUND_MS) {
        if frames.well_over_room(span).covered_ms(span) >= LEAST_OVER_ROOM_MS {
            let pieces = (span.len_ms() + LONGEST_MS - 1) / LONGEST_MS;
            bursts.extend(span.chunks((span.len_ms() / pieces / FRAME_MS + 1) * FRAME_MS));
        }
    }
    bursts
}

pub fn vowel_level_db(levels_db: &[f32]) -> f32 {
    let mut ranked = levels_db.to_vec();
    ranked.push(SILENCE_DB);
    *ranked.select_nth_unstable_by(levels_db.len() / 10, |a, b| b.total_cmp(a)).1
}

impl Burst {
    pub(super) fn new(span: Span<RecMs>, levels_db: &[f32], timbre: Timbre) -> Self {
        Self { span, level_db: vowel_level_db(levels_db), rhythm: Rhythm::of(levels_db), timbre, ..Self::default() }
    }

    /// Adds what its `peaks` show, which begin where it does. `spoken` are the parts of it that are speech.
    pub(super) fn with_damage(self, peaks: &Peaks, spoken: &[Span<RecMs>], floor_db: f32) -> Self {
        let at = |ms: usize| self.span.start + ms as i64;
        let ms_in = |at: RecMs| (at - self.span.start).max(0) as usize;
        Self {
            flatness: peaks.flatness(spoken.iter().map(|part| ms_in(part.start)..ms_in(part.end))),
            glitches: peaks.glitches().into_iter().map(at).collect(),
            dropouts: peaks.dropouts(floor_db).iter().map(|hole| Span::new(at(hole.start), at(hole.end))).collect(),
            ..self
        }
    }

    /// The burst without the typing or breath at its ends. `None` if it is mostly not speech.
    pub(super) fn spoken_part(self, speech: &Spans<RecMs>, frames: Frames) -> Option<Self> {
        let span = speech.extent(self.span)?;
        let levels_db = frames.within(span);
        let is_mostly_speech =
            speech.covered_ms(span) * 2 >= frames.over_room(self.span, frames.levels.clear_db).covered_ms(self.span);
        is_mostly_speech.then(|| Self {
            span,
            level_db: vowel_level_db(levels_db),
            rhythm: Rhythm::of(levels_db),
            ..self
        })
    }
}

impl Rhythm {
    pub fn of(levels_db: &[f32]) -> Self {
        let lowest_db = levels_db.iter().copied().fold(SILENCE_DB, f32::max) - BETWEEN_WORDS_DB;
        let runs = levels_db.chunk_by(|a, b| (*a > lowest_db) == (*b > lowest_db));
        let sounding = runs.filter(|run| run[0] > lowest_db || run.len() < CONSONANT_FRAMES);
        // A deep voice's level ripples from one frame to the next, so each frame takes the highest of three.
        let smoothed = levels_db.windows(3).map(|three| three.iter().copied().fold(lowest_db, f32::max));
        Self { syllables: count_peaks(smoothed), sounding_ms: sounding.map(|run| run.len() as i64 * FRAME_MS).sum() }
    }

    pub fn syllables_per_s(self) -> f32 {
        self.syllables as f32 * 1000.0 / self.sounding_ms.max(1) as f32
    }
}

fn count_peaks(levels_db: impl Iterator<Item = f32>) -> u32 {
    let (mut peaks, mut is_rising, mut turning_db) = (1, true, SILENCE_DB);
    for level_db in levels_db {
        let back_db = if is_rising { turning_db - level_db } else { level_db - turning_db };
        if back_db > SYLLABLE_DIP_DB {
            is_rising = !is_rising;
            peaks += u32::from(is_rising);
            turning_db = level_db;
        } else if back_db < 0.0 {
            turning_db = level_db;
        }
    }
    peaks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syllables_are_counted_and_pauses_are_not_timed() {
        let word = [[-20.0; 15].as_slice(), &[-30.0; 5], &[-20.0; 20]].concat();
        let phrase = [word.as_slice(), &[-80.0; 30], &word].concat();
        assert_eq!(Rhythm::of(&phrase), Rhythm { syllables: 4, sounding_ms: 800 });
    }

    #[test]
    fn a_ripple_is_no_syllable() {
        let rippling: Vec<f32> = (0..100).map(|frame| if frame % 2 == 0 { -20.0 } else { -30.0 }).collect();
        assert_eq!(Rhythm::of(&rippling).syllables, 1);
    }
}
