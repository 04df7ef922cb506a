//! Band-limited rate conversion that keeps length and timing exact.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

const CHUNK_SAMPLES: usize = 256;

/// Converts one channel, a piece at a time.
pub struct Resampler {
    /// `None` when the rates are equal.
    fft: Option<Fft<f32>>,
    rates_hz: (u64, u64),
    pending: Vec<f32>,
    /// The filter's delay that is still to be dropped.
    delay: usize,
    taken: u64,
    given: u64,
}

impl Resampler {
    pub fn new(from_hz: u32, to_hz: u32) -> Result<Self, String> {
        let fft = (from_hz != to_hz)
            .then(|| Fft::new(from_hz as usize, to_hz as usize, CHUNK_SAMPLES, 1, FixedSync::Both))
            .transpose()
            .map_err(|error| format!("cannot resample {from_hz} Hz audio: {error}"))?;
        let delay = fft.as_ref().map_or(0, Fft::output_delay);
        Ok(Self { fft, rates_hz: (from_hz.into(), to_hz.into()), pending: Vec::new(), delay, taken: 0, given: 0 })
    }

    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<f32>, String> {
        self.taken += samples.len() as u64;
        self.convert(samples)
    }

    /// The samples that the filter still holds.
    pub fn finish(&mut self) -> Result<Vec<f32>, String> {
        let owed = (self.taken * self.rates_hz.1 / self.rates_hz.0).saturating_sub(self.given) as usize;
        let mut tail = Vec::new();
        while tail.len() < owed {
            tail.extend(self.convert(&[0.0; CHUNK_SAMPLES])?);
        }
        tail.truncate(owed);
        Ok(tail)
    }

    fn convert(&mut self, samples: &[f32]) -> Result<Vec<f32>, String> {
        let mut out = Vec::new();
        self.pending.extend_from_slice(samples);
        if let Some(fft) = &mut self.fft {
            let mut chunks = self.pending.chunks_exact(fft.input_frames_next());
            for chunk in &mut chunks {
                let input = InterleavedSlice::new(chunk, 1, chunk.len()).map_err(|error| error.to_string())?;
                out.extend(fft.process(&input, None).map_err(|error| error.to_string())?.take_data());
            }
            self.pending = chunks.remainder().to_vec();
            self.delay -= out.drain(..self.delay.min(out.len())).len();
        } else {
            out = std::mem::take(&mut self.pending);
        }
        self.given += out.len() as u64;
        Ok(out)
    }
}

pub fn resample(samples: &[f32], from_hz: u32, to_hz: u32) -> Result<Vec<f32>, String> {
    let mut resampler = Resampler::new(from_hz, to_hz)?;
    let mut out = resampler.push(samples)?;
    out.extend(resampler.finish()?);
    Ok(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_keeps_its_pitch_phase_and_length() {
        let tone = |rate_hz: u32| -> Vec<f32> {
            (0..rate_hz).map(|n| (n as f32 / rate_hz as f32 * 200.0 * std::f32::consts::TAU).sin()).collect()
        };
        for (from_hz, to_hz) in [(8000, 48_000), (22_050, 48_000), (48_000, 16_000), (8000, 8000)] {
            let (got, want) = (resample(&tone(from_hz), from_hz, to_hz).unwrap(), tone(to_hz));
            assert_eq!(got.len(), want.len());
            assert!(got.iter().zip(&want).skip(500).take(5000).all(|(a, b)| (a - b).abs() < 0.05), "{from_hz}");
        }
    }
}
