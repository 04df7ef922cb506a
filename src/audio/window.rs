//! Reads stretches of one lane, on demand.

use super::decoder::{self, Block, Decoder};
use super::recording::Lane;
use super::resample;
use crate::call::{RecMs, Span};
use crate::error::{FileError, Result};

/// Consecutive reads continue without a seek, so a long window can be streamed in pieces.
pub struct LaneReader<'a> {
    lane: &'a Lane,
    decoder: Box<dyn Decoder>,
    /// Decoded and not yet handed out, from sample `position` on.
    ahead: Vec<f32>,
    position: u64,
}

impl Lane {
    pub fn reader(&self) -> Result<LaneReader<'_>> {
        Ok(LaneReader { lane: self, decoder: decoder::open(&self.file)?, ahead: Vec::new(), position: 0 })
    }
}

impl LaneReader<'_> {
    /// Exactly the samples of `span`, at the lane's rate; silence where nothing was recorded.
    pub fn read(&mut self, span: Span<RecMs>) -> Result<Vec<f32>> {
        let error = |cause| FileError::new(&self.lane.file.path, cause);
        let sample = |at: RecMs| at.0 * i64::from(self.lane.sample_rate_hz) / 1000;
        let (from, to) = (sample(span.start), sample(span.end));
        let (start, wanted) = (from.max(0) as u64, (to.max(0) - from.max(0)) as usize);
        if let Some(skip) = start.checked_sub(self.position).filter(|&skip| skip <= self.ahead.len() as u64) {
            drop(self.ahead.drain(..skip as usize));
        } else {
            self.ahead.clear();
            // A file with no index, as a browser records, can only be read forwards from its start.
            if self.decoder.seek(start).is_err() {
                self.decoder = decoder::open(&self.lane.file)?;
                self.decoder.seek(start).map_err(error)?;
            }
        }
        let mut block = Block::default();
        while self.ahead.len() < wanted && self.decoder.read(&mut block).map_err(error)? {
            self.ahead.extend(&block[self.lane.channel]);
        }
        let mut samples = vec![0.0; (to - from) as usize - wanted];
        samples.extend(self.ahead.drain(..wanted.min(self.ahead.len())));
        samples.resize((to - from) as usize, 0.0);
        self.position = start + wanted as u64;
        Ok(samples)
    }

    pub fn read_at_rate(&mut self, span: Span<RecMs>, rate_hz: u32) -> Result<Vec<f32>> {
        let samples = self.read(span)?;
        if self.lane.sample_rate_hz == rate_hz {
            return Ok(samples);
        }
        resample(&samples, self.lane.sample_rate_hz, rate_hz)
            .map_err(|cause| FileError::new(&self.lane.file.path, cause))
    }
}
