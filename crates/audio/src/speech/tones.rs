//! The phone network's own sounds: key presses, ringing, and a mailbox's beep.

use std::ops::RangeInclusive;

use earwitness_model::call::{RecMs, Span, Spans};
use earwitness_model::error::Result;
use serde::{Deserialize, Serialize};

use super::RATE_HZ;
use super::frames::Frames;
use crate::signal::Spectrum;
use crate::{FRAME_MS, Lane};

/// A key sounds one pitch for its row and one for its column (ITU-T Q.23).
const ROWS_HZ: [f32; 4] = [697.0, 770.0, 852.0, 941.0];
const COLUMNS_HZ: [f32; 4] = [1209.0, 1336.0, 1477.0, 1633.0];
/// Nearly every country rings between 400 and 480 Hz (ITU-T E.180), some with a warble of 25 Hz.
const RINGING_HZ: RangeInclusive<f32> = 360.0..=510.0;
/// Mailboxes beep above the ringing and the hum of a voice.
const BEEP_HZ: RangeInclusive<f32> = 700.0..=2100.0;
/// The shortest window smears a pitch this far each way.
const SMEAR_HZ: f32 = 45.0;
/// A tone's pitches hold this share of its power. The rest is left for a codec's noise.
const PURE_SHARE: f32 = 0.9;
/// A line may pass one of a key's two pitches 8 dB under the other, which leaves it a little over this share.
const WEAKER_PITCH_SHARE: f32 = 0.1;
/// Phones send a key for 70 ms or more, and the shortest ring and beep last 400 and 200 ms. The edges may be lost.
const SHORTEST_KEY_MS: i64 = 60;
const SHORTEST_RING_MS: i64 = 300;
const SHORTEST_BEEP_MS: i64 = 150;
/// Two near pitches beat, which moves the level by up to this much. A knock or a word dies away further.
const BEAT_DB: f32 = 15.0;
/// This much of a tone shows its pitches, and fits the transform.
const WINDOW_MS: i64 = 120;
const FFT_SAMPLES: usize = 1024;

/// Each kind's stretches, none of which is speech.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tones {
    pub keys: Spans<RecMs>,
    pub rings: Spans<RecMs>,
    pub beeps: Spans<RecMs>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tone {
    Key,
    Ring,
    Beep,
}

impl Tones {
    pub(super) fn find(lane: &Lane, frames: Frames, speech: &Spans<RecMs>) -> Result<Self> {
        let sounds = frames.over(frames.whole(), |_| frames.levels.clear_db).without(speech);
        // A reader of its own, since a damaged file may only be readable forwards.
        let (mut reader, mut found) = (lane.reader_for_measuring()?, Vec::new());
        for &sound in sounds.iter().filter(|sound| sound.len_ms() >= SHORTEST_KEY_MS) {
            // The first and last frame are only partly filled.
            let inside = sound.padded(-FRAME_MS, -FRAME_MS);
            if is_level(frames.within(inside)) {
                let window = Span::new(inside.start, inside.end.min(inside.start + WINDOW_MS));
                found.extend(tone(&reader.read_at_rate(window, RATE_HZ)?, sound.len_ms()).map(|tone| (tone, sound)));
            }
        }
        let of = |kind| Spans::joined(found.iter().filter(|(tone, _)| *tone == kind).map(|(_, span)| *span), 0);
        Ok(Self { keys: of(Tone::Key), rings: of(Tone::Ring), beeps: of(Tone::Beep) })
    }
}

fn is_level(levels_db: &[f32]) -> bool {
    let top_db = levels_db.iter().copied().fold(f32::MIN, f32::max);
    levels_db.iter().all(|level_db| top_db - level_db <= BEAT_DB)
}

/// What a sound of `length_ms` is, by a `window` of its samples.
fn tone(window: &[f32], length_ms: i64) -> Option<Tone> {
    let power = Power::of(window);
    let strongest = |pitches_hz: [f32; 4]| pitches_hz.map(|hz| power.share_near(hz)).into_iter().fold(0.0, f32::max);
    let (row, column, peak_hz) = (strongest(ROWS_HZ), strongest(COLUMNS_HZ), power.peak_hz());
    if row + column >= PURE_SHARE && row.min(column) >= WEAKER_PITCH_SHARE {
        Some(Tone::Key)
    } else if length_ms >= SHORTEST_RING_MS && power.share_in(RINGING_HZ) >= PURE_SHARE {
        Some(Tone::Ring)
    } else {
        let is_one_pitch = BEEP_HZ.contains(&peak_hz) && power.share_near(peak_hz) >= PURE_SHARE;
        (length_ms >= SHORTEST_BEEP_MS && is_one_pitch).then_some(Tone::Beep)
    }
}

/// A window's power at each frequency in hertz.
struct Power(Vec<(f32, f32)>);

impl Power {
    fn of(window: &[f32]) -> Self {
        let at_hz =
            |(bin, magnitude): (usize, f32)| (bin as f32 * RATE_HZ as f32 / FFT_SAMPLES as f32, magnitude.powi(2));
        Self(Spectrum::new(window.len(), FFT_SAMPLES).magnitudes(window).enumerate().map(at_hz).collect())
    }

    fn share_in(&self, band_hz: RangeInclusive<f32>) -> f32 {
        let inside: f32 = self.0.iter().filter(|(hz, _)| band_hz.contains(hz)).map(|(_, power)| power).sum();
        inside / self.0.iter().map(|(_, power)| power).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    fn share_near(&self, hz: f32) -> f32 {
        self.share_in(hz - SMEAR_HZ..=hz + SMEAR_HZ)
    }

    fn peak_hz(&self) -> f32 {
        self.0.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(hz, _)| *hz)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{sample_count, signals};
    use super::*;

    fn of_pitches(pitches_hz: &[f32], length_ms: i64) -> Option<Tone> {
        let tones: Vec<_> = pitches_hz.iter().map(|&hz| signals::tone(hz)).collect();
        let samples = sample_count((length_ms - 2 * FRAME_MS).min(WINDOW_MS));
        let window: Vec<f32> = (0..samples).map(|at| tones.iter().map(|tone| tone[at]).sum()).collect();
        tone(&window, length_ms)
    }

    #[test]
    fn every_key_is_known_however_short() {
        for (row, column) in ROWS_HZ.into_iter().flat_map(|row| COLUMNS_HZ.map(|column| (row, column))) {
            assert_eq!([SHORTEST_KEY_MS, 500].map(|ms| of_pitches(&[row, column], ms)), [Some(Tone::Key); 2]);
        }
    }

    #[test]
    fn ringing_of_several_countries_is_told_from_a_beep_and_a_busy_line() {
        for ringing in [&[440.0, 480.0][..], &[400.0, 450.0], &[425.0]] {
            assert_eq!(of_pitches(ringing, 400), Some(Tone::Ring), "{ringing:?}");
        }
        assert_eq!([of_pitches(&[850.0], 400), of_pitches(&[480.0, 620.0], 500)], [Some(Tone::Beep), None]);
    }

    #[test]
    fn a_vowel_and_hiss_are_no_tones() {
        for sound in [signals::buzz(220.0), signals::buzz(440.0), signals::hiss()] {
            assert_eq!(tone(&sound[..sample_count(WINDOW_MS)], 1000), None);
        }
    }
}
