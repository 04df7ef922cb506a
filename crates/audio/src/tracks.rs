//! A file with several audio tracks, read as one with all their channels. Meeting recorders give each party a track.

use super::compressed::Compressed;
use super::decoder::{Block, Decoder};
use super::recording::Damage;

pub struct Tracks {
    /// The first two channels: one stereo track, or two mono ones, each with the samples that it is ahead by.
    read: Vec<(Compressed, Vec<f32>)>,
    channels: usize,
    in_file: usize,
}

impl Tracks {
    /// `second` is used only where it can be the right channel.
    pub fn new(first: Compressed, second: Option<Compressed>, tracks: usize) -> Self {
        let channels = first.channels() + tracks - 1;
        let second = second.filter(|it| first.channels() == 1 && it.sample_rate_hz() == first.sample_rate_hz());
        Self {
            read: [first].into_iter().chain(second).map(|track| (track, Vec::new())).collect(),
            channels,
            in_file: tracks,
        }
    }
}

impl Decoder for Tracks {
    fn sample_rate_hz(&self) -> u32 {
        self.read[0].0.sample_rate_hz()
    }

    fn channels(&self) -> usize {
        self.read.iter().map(|(track, _)| track.channels()).sum()
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, String> {
        if let [(only, _)] = &mut self.read[..] {
            return only.read(block);
        }
        for (track, ahead) in &mut self.read {
            if ahead.is_empty() && track.read(block)? {
                std::mem::swap(ahead, &mut block[0]);
            }
        }
        let lengths = self.read.iter().map(|(_, ahead)| ahead.len());
        let Some(samples) = lengths.filter(|&length| length > 0).min() else { return Ok(false) };
        for ((_, ahead), out) in self.read.iter_mut().zip(block) {
            *out = ahead.drain(..samples.min(ahead.len())).collect();
            // A track that has ended is silent.
            out.resize(samples, 0.0);
        }
        Ok(true)
    }

    fn seek(&mut self, sample: u64) -> Result<(), String> {
        self.read.iter_mut().try_for_each(|(track, ahead)| {
            ahead.clear();
            track.seek(sample)
        })
    }

    fn count_samples(&mut self) -> u64 {
        self.read.iter_mut().map(|(track, _)| track.count_samples()).max().unwrap_or(0)
    }

    fn damage(&self) -> Option<Damage> {
        self.read.iter().find_map(|(track, _)| track.damage())
    }

    fn unread_channels(&self) -> usize {
        self.channels.saturating_sub(self.channels().min(2))
    }

    fn notice(&self) -> Option<String> {
        (self.read.len() > 1).then(|| {
            format!(
                "The recording has {} tracks. The first is its left channel, and the second its right.",
                self.in_file
            )
        })
    }
}
