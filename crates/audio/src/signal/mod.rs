//! The heavy arithmetic: the voice detector, the voice encoder, spectra and resampling.

mod decimate;
pub mod encoder;
mod lstm;
mod mel;
mod resample;
pub mod silero;
mod spectrum;
mod tile;

pub use mel::mel_weight;
pub use resample::{Resampler, resample};
pub use spectrum::Spectrum;
use wide::f32x4;

/// The largest magnitude in each eight samples.
#[must_use]
pub fn peaks_of_eight(samples: &[f32]) -> Vec<f32> {
    let higher = |a: f32, b: f32| if a > b { a } else { b };
    let peak = |[first, second]: &[[f32; 4]; 2]| {
        let four = f32x4::from(*first).abs().fast_max(f32x4::from(*second).abs()).to_array();
        higher(higher(four[0], four[1]), higher(four[2], four[3]))
    };
    samples.as_chunks().0.as_chunks().0.iter().map(peak).collect()
}
