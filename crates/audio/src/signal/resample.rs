//! Band-limited rate conversion that keeps length and timing exact.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

use super::decimate::Decimator;

const CHUNK_SAMPLES: usize = 256;

/// Converts one channel, a piece at a time.
pub struct Resampler {
    filter: Filter,
    rates_hz: (u64, u64),
    pending: Vec<f32>,
    /// The filter's delay that is still to be dropped.
    delay: usize,
    taken: u64,
    given: u64,
}

enum Filter {
    SameRate,
    WholeFactor(Decimator),
    AnyRatio(Box<Fft<f32>>),
}

impl Resampler {
    pub fn new(from_hz: u32, to_hz: u32) -> Result<Self, String> {
        let filter = Filter::between(from_hz, to_hz)?;
        let delay = filter.delay();
        Ok(Self { filter, rates_hz: (from_hz.into(), to_hz.into()), pending: Vec::new(), delay, taken: 0, given: 0 })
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
        let unused = self.filter.process(&self.pending, &mut out)?.len();
        self.pending.drain(..self.pending.len() - unused);
        self.delay -= out.drain(..self.delay.min(out.len())).len();
        self.given += out.len() as u64;
        Ok(out)
    }
}

impl Filter {
    fn between(from_hz: u32, to_hz: u32) -> Result<Self, String> {
        if from_hz == to_hz {
            Ok(Self::SameRate)
        } else if from_hz > to_hz && from_hz.is_multiple_of(to_hz) {
            Ok(Self::WholeFactor(Decimator::new((from_hz / to_hz) as usize, CHUNK_SAMPLES)))
        } else {
            Self::for_any_ratio(from_hz, to_hz)
        }
    }

    fn for_any_ratio(from_hz: u32, to_hz: u32) -> Result<Self, String> {
        let fft = Fft::new(from_hz as usize, to_hz as usize, CHUNK_SAMPLES, 1, FixedSync::Both);
        Ok(Self::AnyRatio(Box::new(fft.map_err(|error| format!("cannot resample {from_hz} Hz audio: {error}"))?)))
    }

    fn delay(&self) -> usize {
        match self {
            Self::SameRate => 0,
            Self::WholeFactor(decimator) => decimator.delay(),
            Self::AnyRatio(fft) => fft.output_delay(),
        }
    }

    /// Appends to `out`, and returns the samples that are too few to be used yet.
    fn process<'a>(&mut self, samples: &'a [f32], out: &mut Vec<f32>) -> Result<&'a [f32], String> {
        match self {
            Self::SameRate => {
                out.extend(samples);
                Ok(&[])
            }
            Self::WholeFactor(decimator) => Ok(decimator.process(samples, out)),
            Self::AnyRatio(fft) => {
                let mut chunks = samples.chunks_exact(fft.input_frames_next());
                for chunk in &mut chunks {
                    let input = InterleavedSlice::new(chunk, 1, chunk.len()).map_err(|error| error.to_string())?;
                    out.extend(fft.process(&input, None).map_err(|error| error.to_string())?.take_data());
                }
                Ok(chunks.remainder())
            }
        }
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
    fn a_whole_factor_is_filtered_as_any_other_ratio_is() {
        let sweep: Vec<f32> = (0..9000).map(|n| (f64::from(n).powi(2) / 6000.0).sin() as f32).collect();
        for (from_hz, to_hz) in [(48_000, 8000), (48_000, 16_000), (32_000, 8000), (24_000, 8000), (16_000, 8000)] {
            let filters = [Filter::between(from_hz, to_hz), Filter::for_any_ratio(from_hz, to_hz)];
            let [(quick, quick_delay), (general, general_delay)] = filters.map(Result::unwrap).map(|mut filter| {
                let mut out = Vec::new();
                filter.process(&sweep, &mut out).unwrap();
                (out, filter.delay())
            });
            assert!(quick.len() > 1000 && quick_delay == general_delay, "{from_hz}");
            assert!(quick.iter().zip(&general).all(|(a, b)| (a - b).abs() < 1e-4), "{from_hz}");
        }
    }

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
