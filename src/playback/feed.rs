//! Turns a request into short stereo chunks at the output's rate, each knowing which audio it holds.

use super::Request;
use super::stretch::Stretcher;
use crate::audio::{LaneReader, Resampler};
use crate::call::{RecMs, Span};

/// Short, so that sound starts and stops at once and the playhead moves smoothly.
pub const CHUNK_MS: i64 = 40;

pub struct Chunk {
    /// Left and right, interleaved.
    pub samples: Vec<f32>,
    pub source: Span<RecMs>,
}

struct Ear<'a> {
    reader: LaneReader<'a>,
    stretcher: Stretcher,
    resampler: Resampler,
    ready: Vec<f32>,
}

pub struct Feed<'a> {
    ears: Vec<Ear<'a>>,
    spans: std::iter::Peekable<Box<dyn Iterator<Item = Span<RecMs>> + Send + 'a>>,
    gain: f32,
    /// Both ears hear the sum of the two.
    is_mixed_down: bool,
}

impl<'a> Feed<'a> {
    pub fn new(request: &'a Request, rate_hz: u32) -> Result<Self, String> {
        let ear = |&side| {
            let lane = request.recording.lane(side);
            Ok(Ear {
                reader: lane.reader().map_err(|error| error.to_string())?,
                stretcher: Stretcher::new(lane.sample_rate_hz, request.speed),
                resampler: Resampler::new(lane.sample_rate_hz, rate_hz)?,
                ready: Vec::new(),
            })
        };
        let spans: Box<dyn Iterator<Item = _> + Send> =
            Box::new(request.pieces.iter().flat_map(|piece| piece.chunks(CHUNK_MS)));
        Ok(Self {
            ears: request.sides.iter().map(ear).collect::<Result<_, String>>()?,
            spans: spans.peekable(),
            gain: 10_f32.powf(request.gain_db / 20.0),
            is_mixed_down: false,
        })
    }

    /// One side alone is in both ears already.
    #[cfg(feature = "playback")]
    pub fn mix_down(&mut self) {
        self.is_mixed_down = self.ears.len() > 1;
    }

    fn chunk(&mut self, source: Span<RecMs>) -> Result<Chunk, String> {
        let is_last = self.spans.peek().is_none();
        for ear in &mut self.ears {
            let samples = ear.reader.read(source).map_err(|error| error.to_string())?;
            ear.ready.extend(ear.resampler.push(&ear.stretcher.push(&samples, is_last))?);
            if is_last {
                ear.ready.extend(ear.resampler.finish()?);
            }
        }
        let frames = self.ears.iter().map(|ear| ear.ready.len()).min().unwrap_or(0);
        let mut samples = Vec::with_capacity(2 * frames);
        if let (Some(left), Some(right)) = (self.ears.first(), self.ears.last()) {
            for (&left, &right) in left.ready.iter().zip(&right.ready) {
                // The speakers mostly take turns, so a sum keeps each as loud as when played alone.
                let frame = if self.is_mixed_down { [left + right; 2] } else { [left, right] };
                samples.extend(frame.map(|sample| (sample * self.gain).clamp(-1.0, 1.0)));
            }
        }
        self.ears.iter_mut().for_each(|ear| drop(ear.ready.drain(..frames)));
        Ok(Chunk { samples, source })
    }
}

impl Iterator for Feed<'_> {
    type Item = Result<Chunk, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let source = self.spans.next()?;
        Some(self.chunk(source))
    }
}
