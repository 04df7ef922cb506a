//! Lowers a sample rate by a whole factor, by computing only the filtered samples that are kept.
//!
//! The filter is that of rubato's resampler, whose transforms take several times as long at these sizes.

use std::f64::consts::{PI, TAU};

use rubato::{WindowFunction, calculate_cutoff};

use super::tile::{TILE, add_weighted};

/// Over a fifth of the taps weigh less than this. Together they would change a sample by less than one step in 16 bits.
const LEAST_WEIGHT: f32 = 1e-6;

pub struct Decimator {
    factor: usize,
    /// The filter's length, in samples of the output.
    reach: usize,
    /// The samples are dealt out in turn to `factor` rows, so that those which one tap meets lie side by side.
    /// A row is `reach` earlier samples, and then a tile of new ones.
    rows: Vec<f32>,
    /// Where in `rows` each begins, and its weight.
    taps: Vec<(usize, f32)>,
}

impl Decimator {
    /// The filter is at least `least_taps` long.
    pub fn new(factor: usize, least_taps: usize) -> Self {
        let reach = least_taps.div_ceil(factor);
        let (length, row_len) = (reach * factor, reach + TILE);
        let cutoff = calculate_cutoff::<f32>(reach, WindowFunction::BlackmanHarris2) / factor as f32;
        let place = |age: usize| (length - age) % factor * row_len + (length - age) / factor;
        let taps = (0..length).map(place).zip(low_pass(length, cutoff.into()));
        let taps = taps.filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT).collect();
        Self { factor, reach, rows: vec![0.0; factor * row_len], taps }
    }

    /// In samples of the output.
    pub fn delay(&self) -> usize {
        self.reach / 2
    }

    /// Appends what can be computed so far to `out`, and returns the samples that are too few to be used yet.
    pub fn process<'a>(&mut self, samples: &'a [f32], out: &mut Vec<f32>) -> &'a [f32] {
        let mut chunks = samples.chunks_exact(TILE * self.factor);
        for chunk in &mut chunks {
            self.deal(chunk);
            let (rows, mut sums) = (self.rows.as_slice(), [0.0; TILE]);
            let tap = move |&(place, weight): &(usize, f32)| Some((rows.get(place..)?.first_chunk()?, weight));
            add_weighted(&mut sums, self.taps.iter().map_while(tap));
            out.extend(sums);
        }
        chunks.remainder()
    }

    fn deal(&mut self, chunk: &[f32]) {
        for (nth, row) in self.rows.chunks_exact_mut(self.reach + TILE).enumerate() {
            row.copy_within(TILE.., 0);
            for (round, dealt) in row[self.reach..][..TILE].iter_mut().enumerate() {
                *dealt = chunk[round * self.factor + nth];
            }
        }
    }
}

/// A sinc under a squared Blackman-Harris window. `cutoff` is a share of half the sample rate.
fn low_pass(length: usize, cutoff: f64) -> Vec<f32> {
    const BLACKMAN_HARRIS: [f64; 4] = [0.35875, -0.48829, 0.14128, -0.01168];
    let weight = |at: usize| {
        let turn = TAU * at as f64 / length as f64;
        let window: f64 = BLACKMAN_HARRIS.iter().zip(0..).map(|(part, nth)| part * (f64::from(nth) * turn).cos()).sum();
        let angle = PI * cutoff * (at as f64 - (length / 2) as f64);
        window.powi(2) * if at == length / 2 { 1.0 } else { angle.sin() / angle }
    };
    let weights: Vec<f64> = (0..length).map(weight).collect();
    let gain: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / gain) as f32).collect()
}
