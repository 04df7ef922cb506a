//! The magnitudes of a short window's frequencies.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

/// Planning a transform costs far more than running it, and the planner remembers its plans.
static PLANNER: LazyLock<Mutex<RealFftPlanner<f32>>> = LazyLock::new(Mutex::default);

pub struct Spectrum {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    input: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Spectrum {
    /// For windows of `window_samples`, which are padded with zeros to `fft_samples`.
    #[must_use]
    pub fn new(window_samples: usize, fft_samples: usize) -> Self {
        let fft = PLANNER.lock().unwrap_or_else(PoisonError::into_inner).plan_fft_forward(fft_samples);
        let hann = (0..window_samples).map(|n| 0.5 - 0.5 * (TAU * n as f32 / window_samples as f32).cos()).collect();
        Self { hann, input: fft.make_input_vec(), bins: fft.make_output_vec(), scratch: fft.make_scratch_vec(), fft }
    }

    /// From 0 Hz to half the sample rate, under a Hann window.
    pub fn magnitudes(&mut self, window: &[f32]) -> impl Iterator<Item = f32> + '_ {
        self.input.fill(0.0);
        for ((input, sample), weight) in self.input.iter_mut().zip(window).zip(&self.hann) {
            *input = sample * weight;
        }
        self.transform().iter().map(|bin| bin.norm_sqr().sqrt())
    }

    /// How much the window with these `magnitudes` resembles itself at each delay, in samples.
    ///
    /// An autocorrelation would use their squares, which lets one loud harmonic drown the rest.
    pub fn likeness_by_delay(&mut self, magnitudes: &[f32]) -> impl Iterator<Item = f32> + '_ {
        let mirrored = magnitudes.iter().chain(magnitudes.iter().rev().skip(1));
        for (input, magnitude) in self.input.iter_mut().zip(mirrored) {
            *input = *magnitude;
        }
        let bins = self.transform();
        let undelayed = bins[0].re.max(f32::MIN_POSITIVE);
        bins.iter().map(move |bin| bin.re / undelayed)
    }

    fn transform(&mut self) -> &[Complex<f32>] {
        let done = self.fft.process_with_scratch(&mut self.input, &mut self.bins, &mut self.scratch);
        debug_assert!(done.is_ok(), "the plan made these buffers");
        &self.bins
    }
}
