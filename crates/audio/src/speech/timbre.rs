//! What a sound is like, from a few short windows of its samples: its pitch and how bright it is.

use std::ops::Range;

use earwitness_model::numbers::median_by_weight;
use serde::{Deserialize, Serialize};

use super::RATE_HZ;
use crate::FRAME_MS;
use crate::signal::Spectrum;

/// 64 ms, which holds two periods of a voice that is played at a third of its speed.
const WINDOW_SAMPLES: usize = 512;
const FFT_SAMPLES: usize = 2 * WINDOW_SAMPLES;
const FRAME_SAMPLES: usize = RATE_HZ as usize * FRAME_MS as usize / 1000;
const WINDOW_FRAMES: usize = WINDOW_SAMPLES / FRAME_SAMPLES;
/// One window is taken from each stretch of this many frames.
const FRAMES_PER_WINDOW: usize = 40;
const FEWEST_WINDOWS: usize = 3;
/// A stretch this far under the sound's loudest is a pause.
const PAUSE_DB: f32 = 25.0;
/// In samples: pitches from 1,000 Hz down to 33 Hz.
const PERIODS: Range<usize> = 8..240;
/// A window has a pitch when it is this much like itself one period later.
const PITCHED_LIKENESS: f32 = 0.28;
/// Twice the period fits almost as well as the period, so the shortest that comes this near to the best is taken.
const NEAR_BEST: f32 = 0.85;
/// The bins from 60 to 3,400 Hz, which every phone line carries.
const VOICE_BINS: Range<usize> = 8..440;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Timbre {
    /// The median of the windows that have one.
    pub pitch_hz: Option<f32>,
    /// The highest pitch over the lowest. A tone has 1.
    pub pitch_range: f32,
    /// The share of the windows that have a pitch. Typing, breath and hiss have none.
    pub pitched_share: f32,
    /// The most windows in a row that have none.
    pub longest_unpitched: usize,
    /// The middle of the spectrum, on a scale of octaves.
    pub brightness_hz: f32,
}

impl Timbre {
    /// A voice never holds one pitch, as a tone does.
    pub fn pitch_moves(self) -> bool {
        const LEAST_RANGE: f32 = 1.04;
        self.pitch_range >= LEAST_RANGE
    }
}

pub struct TimbreMeter {
    spectrum: Spectrum,
    /// Each bin's frequency, in octaves over 1 Hz.
    octaves: Vec<f32>,
}

impl TimbreMeter {
    pub fn new() -> Self {
        let octaves = VOICE_BINS.map(|bin| (bin as f32 * RATE_HZ as f32 / FFT_SAMPLES as f32).log2()).collect();
        Self { spectrum: Spectrum::new(WINDOW_SAMPLES, FFT_SAMPLES), octaves }
    }

    /// `levels_db` are the frames of `samples`.
    pub fn measure(&mut self, samples: &[f32], levels_db: &[f32]) -> Timbre {
        let (mut pitches, mut brightnesses) = (Vec::new(), Vec::new());
        for frame in vowel_frames(levels_db) {
            let window = samples.get(frame * FRAME_SAMPLES..).unwrap_or_default();
            let mut magnitudes: Vec<f32> = self.spectrum.magnitudes(window).collect();
            // A DC offset resembles itself at every delay.
            magnitudes[..VOICE_BINS.start / 2].fill(0.0);
            brightnesses.push((self.brightness_hz(&magnitudes), 1.0));
            pitches.push(self.pitch_hz(&magnitudes));
        }
        let found = || pitches.iter().flatten().copied();
        Timbre {
            pitch_hz: median_by_weight(found().map(|pitch_hz| (pitch_hz, 1.0))),
            pitch_range: found().fold(0.0, f32::max) / found().fold(f32::MAX, f32::min),
            pitched_share: found().count() as f32 / pitches.len().max(1) as f32,
            longest_unpitched: pitches.split(Option::is_some).map(<[_]>::len).max().unwrap_or(0),
            brightness_hz: median_by_weight(brightnesses).unwrap_or(0.0),
        }
    }

    fn brightness_hz(&self, magnitudes: &[f32]) -> f32 {
        let magnitudes = &magnitudes[VOICE_BINS];
        let weighted: f32 = magnitudes.iter().zip(&self.octaves).map(|(magnitude, octave)| magnitude * octave).sum();
        (weighted / magnitudes.iter().sum::<f32>().max(f32::MIN_POSITIVE)).exp2()
    }

    fn pitch_hz(&mut self, magnitudes: &[f32]) -> Option<f32> {
        // The window tapers, so a long period finds less of itself to match.
        let untapered = |(delay, likeness): (usize, f32)| likeness * (1.0 + 2.0 * (delay as f32 / 320.0).powi(2));
        let likeness: Vec<f32> =
            self.spectrum.likeness_by_delay(magnitudes).take(PERIODS.end + 1).enumerate().map(untapered).collect();
        let first = likeness.iter().position(|&likeness| likeness < 0.0)?.max(PERIODS.start);
        let is_peak = |&delay: &usize| likeness[delay] >= likeness[delay - 1] && likeness[delay] > likeness[delay + 1];
        let mut peaks = (first..PERIODS.end).filter(is_peak);
        let best = peaks.clone().map(|delay| likeness[delay]).fold(0.0, f32::max);
        let period = peaks.find(|&delay| likeness[delay] >= NEAR_BEST * best)?;
        (best >= PITCHED_LIKENESS).then(|| RATE_HZ as f32 / period as f32)
    }
}

/// Where each window starts: at the place in its stretch that stays loudest, which in speech is a vowel.
fn vowel_frames(levels_db: &[f32]) -> Vec<usize> {
    let held_db: Vec<f32> =
        levels_db.windows(WINDOW_FRAMES).map(|frames| frames.iter().copied().fold(f32::MAX, f32::min)).collect();
    let pause_db = held_db.iter().copied().fold(f32::MIN, f32::max) - PAUSE_DB;
    let sounding: Vec<usize> = (0..held_db.len()).filter(|&frame| held_db[frame] > pause_db).collect();
    let count = (sounding.len() / FRAMES_PER_WINDOW).max(FEWEST_WINDOWS);
    let loudest = |frames: &[usize]| frames.iter().copied().max_by(|&a, &b| held_db[a].total_cmp(&held_db[b]));
    sounding.chunks(sounding.len().div_ceil(count).max(1)).filter_map(loudest).collect()
}

#[cfg(test)]
mod tests {
    use super::super::signals::{buzz, hiss, tone};
    use super::*;

    fn timbre(second: &[f32]) -> Timbre {
        TimbreMeter::new().measure(second, &[-20.0; 100])
    }

    #[test]
    fn pitch_is_found_from_a_slowed_voice_to_a_sped_one() {
        for pitch_hz in [45.0, 110.0, 220.0, 660.0] {
            let found_hz = timbre(&buzz(pitch_hz)).pitch_hz.unwrap();
            assert!((found_hz / pitch_hz - 1.0).abs() < 0.05, "{pitch_hz} Hz was taken for {found_hz}");
        }
    }

    #[test]
    fn a_tone_holds_its_pitch_and_hiss_has_none() {
        let (tone, hiss) = (timbre(&tone(400.0)), timbre(&hiss()));
        assert!(tone.pitch_range < 1.01 && (tone.brightness_hz - 400.0).abs() < 10.0, "{tone:?}");
        assert!(hiss.pitch_hz.is_none() && hiss.brightness_hz > 1200.0, "{hiss:?}");
    }
}
