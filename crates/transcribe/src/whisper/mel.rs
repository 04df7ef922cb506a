//! The log-mel spectrogram on which Whisper was trained.

use std::f64::consts::TAU;

use candle_core::{Device, Result, Tensor};
use earwitness_audio::mel_weight;

pub const RATE_HZ: u32 = 16_000;
/// The model always hears 30 s.
const FRAMES: usize = 3000;
const HOP: usize = 160;
const FFT: usize = 400;
const BINS: usize = FFT / 2 + 1;

pub struct Mel {
    /// The windowed Fourier basis, cosines then sines. At this size one matrix product is as quick as an FFT.
    basis: Tensor,
    filters: Tensor,
}

impl Mel {
    pub fn new(bands: usize) -> Result<Self> {
        let basis = matrix(FFT, 2 * BINS, |sample, column| {
            let turn = TAU * sample as f64 / FFT as f64;
            let angle = turn * (column % BINS) as f64;
            (0.5 - 0.5 * turn.cos()) * if column < BINS { angle.cos() } else { angle.sin() }
        })?;
        let bin_hz = f64::from(RATE_HZ) / FFT as f64;
        let filters = matrix(BINS, bands, |bin, band| mel_weight(band, bands, bin as f64 * bin_hz))?;
        Ok(Self { basis, filters })
    }

    /// `[bands, FRAMES]` for up to 30 s of samples.
    pub fn of(&self, samples: &[f32]) -> Result<Tensor> {
        let mut padded = vec![0.0; FFT / 2];
        padded.extend_from_slice(samples);
        padded.resize((FRAMES - 1) * HOP + FFT, 0.0);
        let frames = padded.windows(FFT).step_by(HOP).collect::<Vec<_>>().concat();
        let squares = Tensor::from_vec(frames, (FRAMES, FFT), &Device::Cpu)?.matmul(&self.basis)?.sqr()?;
        let power = (squares.narrow(1, 0, BINS)? + squares.narrow(1, BINS, BINS)?)?;
        let log = (power.matmul(&self.filters)?.maximum(1e-10)?.log()? * std::f64::consts::LOG10_E)?;
        let floor = log.max_all()?.to_scalar::<f32>()? - 8.0;
        log.maximum(floor)?.affine(0.25, 1.0)?.t()?.contiguous()
    }
}

fn matrix(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> Result<Tensor> {
    let cells = (0..rows * columns).map(|index| cell(index / columns, index % columns) as f32);
    Tensor::from_iter(cells, &Device::Cpu)?.reshape((rows, columns))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_lights_its_band_for_as_long_as_it_lasts() {
        let tone: Vec<_> = (0..RATE_HZ).map(|n| (TAU * 1000.0 * f64::from(n) / 16_000.0).sin() as f32).collect();
        let frames = Mel::new(80).unwrap().of(&tone).unwrap().t().unwrap();
        // 1 kHz is 15 of the scale's 45.2 mels: the centre of band 26.
        assert_eq!(frames.get(50).unwrap().argmax(0).unwrap().to_scalar::<u32>().unwrap(), 26);
        let peak = |frame| frames.get(frame).unwrap().max_all().unwrap().to_scalar::<f32>().unwrap();
        assert!((peak(50) - peak(110) - 2.0).abs() < 0.01);
    }
}
