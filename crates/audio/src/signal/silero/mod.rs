//! Silero VAD, a small neural network that says how likely each 32 ms of audio is to be speech.
//!
//! `silero/README.md` in this crate has its source, its licence and the layout of its weights.

mod layer;

use std::sync::LazyLock;

use layer::Dense;
use wide::f32x4;

use crate::signal::{Spectrum, lstm};

pub const STEP_MS: i64 = 32;
/// At 8 kHz.
const STEP_SAMPLES: usize = 256;
/// Each step also sees this many samples of the one before, and as many mirrored past its end.
const MARGIN_SAMPLES: usize = 32;
const FFT_SAMPLES: usize = 128;
const BINS: usize = FFT_SAMPLES / 2 + 1;
/// Inputs, outputs and stride. Each looks at three columns of the one before.
const CONVOLUTIONS: [(usize, usize, usize); 4] = [(BINS, 128, 1), (128, 64, 2), (64, 64, 2), (64, MEMORY, 1)];
const MEMORY: usize = 128;
/// Enough to repay fetching a layer's weights, and few enough to stay in the processor's cache beside them.
const STEPS_AT_ONCE: usize = 32;

type Gates = [f32; 4 * MEMORY];

static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(include_bytes!("../../../silero/weights-8k.f32")));

struct Network {
    convolutions: [Dense; 4],
    lstm: Dense,
    decision_bias: f32,
    decision_weights: Vec<f32>,
}

/// What the LSTM carries from one step to the next.
struct Memory {
    output: [f32; MEMORY],
    cell: [f32; MEMORY],
}

/// The probability of speech in each step of `samples`, which are at 8 kHz. The network starts with no memory of earlier audio.
#[must_use]
pub fn speech_probabilities(samples: &[f32]) -> Vec<f32> {
    let mut padded = vec![0.0; MARGIN_SAMPLES];
    padded.extend(samples);
    padded.resize(MARGIN_SAMPLES + samples.len().next_multiple_of(STEP_SAMPLES), 0.0);
    let mut spectrum = Spectrum::new(FFT_SAMPLES, FFT_SAMPLES);
    let mut memory = Memory { output: [0.0; MEMORY], cell: [0.0; MEMORY] };
    let steps: Vec<&[f32]> = padded.windows(MARGIN_SAMPLES + STEP_SAMPLES).step_by(STEP_SAMPLES).collect();
    let mut probabilities = Vec::with_capacity(steps.len());
    for steps in steps.chunks(STEPS_AT_ONCE) {
        let mut gates = NETWORK.gates(steps.iter().map(|step| spectrogram(step, &mut spectrum)).collect());
        probabilities.extend(gates.iter_mut().map(|gates| NETWORK.probability(gates, &mut memory)));
    }
    probabilities
}

/// Four half-overlapping columns of magnitudes, one after another.
fn spectrogram(step: &[f32], spectrum: &mut Spectrum) -> Vec<f32> {
    let mirrored = step.iter().rev().skip(1).take(MARGIN_SAMPLES);
    let samples: Vec<f32> = step.iter().chain(mirrored).copied().collect();
    let mut columns = Vec::with_capacity(4 * BINS);
    for window in samples.windows(FFT_SAMPLES).step_by(FFT_SAMPLES / 2) {
        columns.extend(spectrum.magnitudes(window));
    }
    columns
}

impl Network {
    fn read(bytes: &[u8]) -> Self {
        let values = &mut bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four));
        Self {
            convolutions: CONVOLUTIONS.map(|(inputs, outputs, _)| Dense::read(values, 3 * inputs, outputs)),
            lstm: Dense::read(values, 2 * MEMORY, 4 * MEMORY),
            decision_bias: values.next().unwrap_or(0.0),
            decision_weights: values.collect(),
        }
    }

    /// What the sound of each step adds to the LSTM's gates. Each layer takes all the steps in turn, since the
    /// processor's cache has room for the weights of one layer and not of all.
    fn gates(&self, mut steps: Vec<Vec<f32>>) -> Vec<Gates> {
        for (layer, shape) in self.convolutions.iter().zip(CONVOLUTIONS) {
            for columns in &mut steps {
                *columns = convolve(layer, shape, columns);
            }
        }
        let mut gates = vec![[0.0; 4 * MEMORY]; steps.len()];
        steps.iter().zip(&mut gates).for_each(|(features, gates)| self.lstm.apply(features, gates));
        gates
    }

    /// Finishes one step of the LSTM.
    fn probability(&self, gates: &mut Gates, memory: &mut Memory) -> f32 {
        self.lstm.add(MEMORY, &memory.output, gates);
        lstm::remember(gates, &mut memory.cell, &mut memory.output);
        let votes = memory.output.iter().zip(&self.decision_weights).map(|(value, weight)| value.max(0.0) * weight);
        1.0 / (1.0 + (-self.decision_bias - votes.sum::<f32>()).exp())
    }
}

/// Slides `layer` over three columns at a time, with a column of zeros at each end, and drops what is negative.
fn convolve(layer: &Dense, (inputs, outputs, stride): (usize, usize, usize), columns: &[f32]) -> Vec<f32> {
    let mut padded = vec![0.0; columns.len() + 2 * inputs];
    padded[inputs..inputs + columns.len()].copy_from_slice(columns);
    let windows = padded.windows(3 * inputs).step_by(stride * inputs);
    let mut result = vec![0.0; windows.len() * outputs];
    for (window, column) in windows.zip(result.chunks_exact_mut(outputs)) {
        layer.apply(window, column);
    }
    for four in result.as_chunks_mut::<4>().0 {
        *four = f32x4::from(*four).fast_max(f32x4::ZERO).to_array();
    }
    result
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn it_gives_what_the_published_model_gives() {
        let buzz =
            |t: f64| (1..=20).map(f64::from).map(|k| (TAU * k * (110.0 * t + 140.0 * t * t)).sin() / k).sum::<f64>();
        let samples: Vec<f32> = (0..2048).map(|n| 0.1 * buzz(f64::from(n) / 8000.0) as f32).collect();
        // From ONNX Runtime, on the file that the weights were taken from.
        let published = [0.7492, 0.4147, 0.2029, 0.1261, 0.0428, 0.0192, 0.0252, 0.0464];
        let ours = speech_probabilities(&samples);
        assert_eq!(ours.len(), published.len());
        assert!(ours.iter().zip(published).all(|(ours, published)| (ours - published).abs() < 2e-4), "{ours:?}");
    }
}
