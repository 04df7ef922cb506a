//! The samples of a compressed file, kept from its scan until it has been measured, so that it is decoded once.

use super::decoder::{Block, Decoder};
use super::signal::Resampler;
use super::speech::RATE_HZ;

/// 80 MiB: twenty minutes of stereo at the rate of a phone line.
const MOST_SAMPLES: usize = 20 << 20;

/// One channel's.
#[derive(Debug)]
pub struct Kept {
    pub rate_hz: u32,
    pub samples: Vec<f32>,
}

/// Keeps both channels of a file while it is scanned.
pub struct Keeper {
    channels: [(Resampler, Kept); 2],
    most_per_channel: usize,
}

impl Keeper {
    /// `None` for a file that is too long, or as cheap to read again.
    pub fn of(decoder: &dyn Decoder) -> Option<Self> {
        let recorded_hz = decoder.sample_rate_hz();
        // Lowering by a whole factor costs less than the memory that it saves. Other ratios are left until a stretch is needed.
        let rate_hz = if recorded_hz.is_multiple_of(RATE_HZ) { RATE_HZ } else { recorded_hz };
        let most_per_channel = MOST_SAMPLES / decoder.channels().clamp(1, 2);
        if decoder.costly_samples()? / u64::from(recorded_hz / rate_hz) > most_per_channel as u64 {
            return None;
        }
        let channel = || Some((Resampler::new(recorded_hz, rate_hz).ok()?, Kept { rate_hz, samples: Vec::new() }));
        Some(Self { channels: [channel()?, channel()?], most_per_channel })
    }

    /// `false` once the file proves too long to keep.
    pub fn keep(&mut self, block: &Block) -> bool {
        for ((resampler, kept), samples) in self.channels.iter_mut().zip(block) {
            let Ok(converted) = resampler.push(samples) else { return false };
            kept.samples.extend(converted);
        }
        self.channels.iter().all(|(_, kept)| kept.samples.len() <= self.most_per_channel)
    }

    pub fn finish(self) -> [Option<Kept>; 2] {
        self.channels.map(|(mut resampler, mut kept)| {
            kept.samples.extend(resampler.finish().ok()?);
            Some(kept)
        })
    }
}
