//! Resemblyzer's voice encoder, which turns a second or so of speech into numbers that are alike for one speaker.
//!
//! `resemblyzer/README.md` in this crate has its source, its licence and the layout of its weights.

use std::cmp::Reverse;
use std::sync::LazyLock;

use half::f16;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{Spectrum, lstm, mel_weight};

const ROWS: Axis = Axis(0);
const COLUMNS: Axis = Axis(1);
const WIDTH: usize = 256;
const BANDS: usize = 40;
/// At 8 kHz: a window of 25 ms, every 20 ms.
const WINDOW_SAMPLES: usize = 200;
const STEP_SAMPLES: usize = 160;
const BINS: usize = WINDOW_SAMPLES / 2 + 1;
const BIN_HZ: f64 = 8000.0 / WINDOW_SAMPLES as f64;
/// The network expects windows at 16 kHz, whose twice as many samples give four times the power.
const POWER_AT_16_KHZ: f64 = 4.0;

static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::read(include_bytes!("../../resemblyzer/weights.f16")));

struct Network {
    filters: Array2<f32>,
    lstms: [Layer; 3],
    projection: Layer,
}

struct Layer {
    biases: Array1<f32>,
    weights: Array2<f32>,
}

/// The power in each mel band, with a row for each frame.
pub struct MelFrames(Array2<f32>);

impl MelFrames {
    /// `samples` are at 8 kHz.
    pub fn of(samples: &[f32]) -> Self {
        let mut spectrum = Spectrum::new(WINDOW_SAMPLES, WINDOW_SAMPLES);
        let windows = samples.windows(WINDOW_SAMPLES).step_by(STEP_SAMPLES);
        let mut powers = Array2::zeros((windows.len(), BINS));
        for (mut row, window) in powers.rows_mut().into_iter().zip(windows) {
            row.iter_mut().zip(spectrum.magnitudes(window)).for_each(|(power, it)| *power = it * it);
        }
        Self(powers.dot(&NETWORK.filters))
    }
}

/// A row for each stretch, not yet scaled to length 1. Stretches go through together, which is many times as fast.
pub fn encode(stretches: &[MelFrames]) -> Array2<f32> {
    let mut longest_first: Vec<usize> = (0..stretches.len()).collect();
    longest_first.sort_by_key(|&at| Reverse(stretches[at].0.nrows()));
    let in_order: Vec<&Array2<f32>> = longest_first.iter().map(|&at| &stretches[at].0).collect();
    let mut projected = Array2::zeros((stretches.len(), WIDTH));
    NETWORK.projection.apply(&NETWORK.last_outputs(&in_order).view(), &mut projected);
    let mut encoded = Array2::zeros(projected.dim());
    for (row, at) in projected.rows().into_iter().zip(longest_first) {
        encoded.row_mut(at).assign(&row.mapv(|value| value.max(0.0)));
    }
    encoded
}

impl Layer {
    fn read(values: &mut impl Iterator<Item = f32>, inputs: usize, outputs: usize) -> Self {
        let mut next = || values.next().unwrap_or(0.0);
        let biases = Array1::from_shape_simple_fn(outputs, &mut next);
        Self { biases, weights: Array2::from_shape_simple_fn((inputs, outputs), next) }
    }

    /// Fills as many rows of `output` as `input` has.
    fn apply(&self, input: &ArrayView2<f32>, output: &mut Array2<f32>) {
        let mut output = output.view_mut().split_at(ROWS, input.nrows()).0;
        output.assign(&self.biases);
        general_mat_mul(1.0, input, &self.weights, 1.0, &mut output);
    }
}

impl Network {
    fn read(bytes: &[u8]) -> Self {
        let values = &mut bytes.as_chunks().0.iter().map(|&two| f16::from_le_bytes(two).to_f32());
        let filter = |(bin, band)| (POWER_AT_16_KHZ * mel_weight(band, BANDS, bin as f64 * BIN_HZ)) as f32;
        Self {
            filters: Array2::from_shape_fn((BINS, BANDS), filter),
            lstms: [BANDS, WIDTH, WIDTH].map(|inputs| Layer::read(values, inputs + WIDTH, 4 * WIDTH)),
            projection: Layer::read(values, WIDTH, WIDTH),
        }
    }

    /// What the last LSTM gives at the end of each stretch. `stretches` are the longest first.
    fn last_outputs(&self, stretches: &[&Array2<f32>]) -> Array2<f32> {
        // A row is a frame and then each layer's output, so a layer's input and its own output lie side by side.
        let mut signals = Array2::zeros((stretches.len(), BANDS + 3 * WIDTH));
        let mut cells = vec![[[0.0; WIDTH]; 3]; stretches.len()];
        let mut gates = Array2::zeros((stretches.len(), 4 * WIDTH));
        for frame in 0..stretches.first().map_or(0, |longest| longest.nrows()) {
            let unfinished = stretches.partition_point(|stretch| stretch.nrows() > frame);
            for (row, stretch) in stretches[..unfinished].iter().enumerate() {
                signals.row_mut(row).slice_axis_mut(ROWS, (..BANDS).into()).assign(&stretch.row(frame));
            }
            for (depth, layer) in self.lstms.iter().enumerate() {
                let own = BANDS + depth * WIDTH..BANDS + (depth + 1) * WIDTH;
                let input = signals.slice_axis(COLUMNS, (own.end - layer.weights.nrows()..own.end).into());
                layer.apply(&input.split_at(ROWS, unfinished).0, &mut gates);
                let rows = signals.rows_mut().into_iter().zip(gates.rows()).zip(&mut cells).take(unfinished);
                for ((signals, gates), cells) in rows {
                    // The rows of both are whole slices, since they were made in that order.
                    if let (Some(signals), Some(gates)) = (signals.into_slice(), gates.to_slice()) {
                        lstm::remember(gates, &mut cells[depth], &mut signals[own.clone()]);
                    }
                }
            }
        }
        signals.slice_axis_move(COLUMNS, (BANDS + 2 * WIDTH..).into())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    /// The sound that `fixtures/convert_resemblyzer.py` makes, from where its first whole window begins.
    fn buzz(pitch_hz: f64, seconds: f64) -> MelFrames {
        let at =
            |t: f64| (1..=12).map(f64::from).map(|k| (TAU * k * (pitch_hz * t + 20.0 * t * t)).sin() / k).sum::<f64>();
        let samples: Vec<f32> =
            (60..(seconds * 8000.0) as u32).map(|n| 0.05 * at(f64::from(n) / 8000.0) as f32).collect();
        MelFrames::of(&samples)
    }

    #[test]
    fn it_gives_what_the_published_model_gives() {
        // From Resemblyzer itself, on PyTorch and librosa at 16 kHz: the sums of each 32 values of the two results.
        let published: [[f32; 8]; 2] = [
            [1.171, 1.196, 0.91, 1.468, 1.698, 0.922, 1.283, 1.366],
            [1.49, 1.046, 1.026, 0.848, 1.992, 0.875, 0.984, 1.337],
        ];
        let encoded = encode(&[buzz(110.0, 0.5), buzz(190.0, 1.2)]);
        for (row, published) in encoded.rows().into_iter().zip(published) {
            let ours: Vec<f32> = row.exact_chunks(32).into_iter().map(|it| it.sum() / row.dot(&row).sqrt()).collect();
            assert!(ours.iter().zip(published).all(|(ours, published)| (ours - published).abs() < 5e-3), "{ours:?}");
        }
    }
}
