//! A second look at the samples of a few spans, where loudness cannot tell what a sound is.
//!
//! A voice has a pitch, which typing, breath and hiss lack, and never holds it as a tone or a note does.

use std::ops::Range;

use crate::audio::{Lane, LaneReader};
use crate::call::{RecMs, Span};

const RATE_HZ: u32 = 8000;
const LONGEST_LOOK_MS: i64 = 4000;
/// In samples: 30 ms, compared with itself one period later, for pitches from 400 Hz down to 67 Hz.
const WINDOW: usize = 240;
const PERIODS: Range<usize> = 20..120;
/// And compared with itself 100 ms later, by when any voice has moved on.
const HOLD: Range<usize> = 800..920;
const MOST_WINDOWS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// The share of the loud part that has a pitch.
    pub pitched: f32,
    /// The share of the pitched part whose waveform does not change.
    held: f32,
}

/// Every answer is `None` when the file can no longer be read.
pub struct Listener<'a> {
    lane: &'a Lane,
    reader: Option<LaneReader<'a>>,
}

impl<'a> Listener<'a> {
    pub fn new(lane: &'a Lane) -> Self {
        Self { lane, reader: None }
    }

    pub fn texture(&mut self, span: Span<RecMs>) -> Option<Texture> {
        if self.reader.is_none() {
            self.reader = self.lane.reader().ok();
        }
        let look = Span::new(span.start, span.end.min(span.start + LONGEST_LOOK_MS));
        Some(texture(&self.reader.as_mut()?.read_at_rate(look, RATE_HZ).ok()?))
    }

    /// Whether `span` holds a voice, and not typing, breath, a rustle, a tone or music.
    pub fn is_voice(&mut self, span: Span<RecMs>) -> Option<bool> {
        self.texture(span).map(|texture| texture.pitched >= 0.12 && texture.held < 0.5)
    }
}

fn texture(samples: &[f32]) -> Texture {
    // Differencing flattens rumble, which would otherwise resemble itself at every lag.
    let samples: Vec<f32> = samples.windows(2).map(|pair| pair[1] - 0.8 * pair[0]).collect();
    let window = |at: usize| samples.get(at..at + WINDOW);
    let starts =
        (0..samples.len().saturating_sub(WINDOW + PERIODS.end)).step_by((samples.len() / MOST_WINDOWS).max(WINDOW / 2));
    let energies: Vec<(usize, f32)> = starts.filter_map(|at| Some((at, dot(window(at)?, window(at)?)))).collect();
    let least = energies.iter().map(|(_, energy)| *energy).fold(0.0, f32::max) / 50.0;
    let recurs = |&(at, energy): &(usize, f32), mut lags: Range<usize>, likeness: f32| {
        lags.any(|lag| {
            window(at).zip(window(at + lag)).is_some_and(|(first, later)| {
                let product = dot(first, later);
                product > 0.3 * energy && product > likeness * (energy * dot(later, later)).sqrt()
            })
        })
    };
    let loud: Vec<_> = energies.into_iter().filter(|(_, energy)| *energy > least).collect();
    let pitched: Vec<_> = loud.iter().filter(|window| recurs(window, PERIODS, 0.55)).collect();
    let held = pitched.iter().filter(|window| recurs(window, HOLD, 0.7)).count();
    Texture {
        pitched: pitched.len() as f32 / loud.len().max(1) as f32,
        held: held as f32 / pitched.len().max(1) as f32,
    }
}

/// Eight running sums let the compiler use vector registers.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum += a * b;
        }
    }
    sums.iter().sum()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn second(sample: impl FnMut(f32) -> f32) -> Texture {
        texture(&(0..RATE_HZ).map(|n| n as f32 / RATE_HZ as f32).map(sample).collect::<Vec<_>>())
    }

    #[test]
    fn a_gliding_pitch_is_told_from_a_tone_and_from_hiss() {
        let voice = second(|t| (1..12).map(|n| (TAU * n as f32 * (110.0 * t + 35.0 * t * t)).sin()).sum());
        let tone = second(|t| (TAU * 697.0 * t).sin() + (TAU * 1209.0 * t).sin());
        let mut state = 1_u32;
        let hiss = second(|_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            state as f32 / u32::MAX as f32 - 0.5
        });
        assert!(voice.pitched > 0.8 && voice.held < 0.2, "{voice:?}");
        assert!(tone.held > 0.8 && hiss.pitched < 0.1, "{tone:?} {hiss:?}");
    }
}
