//! Turns a request into short stereo chunks at the output's rate, each knowing which audio it holds.

use earwitness_audio::{LaneReader, Resampler};
use earwitness_model::call::{RecMs, Span};

use super::Request;
use super::stretch::Stretcher;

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

#[cfg(test)]
#[cfg(feature = "playback")]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use earwitness_audio::Recording;
    use earwitness_import::discover;
    use earwitness_model::call::Side;

    use super::*;

    fn samples(feed: Feed) -> Vec<f32> {
        feed.flat_map(|chunk| chunk.unwrap().samples).collect()
    }

    #[test]
    fn mixed_down_the_left_ear_has_both_speakers() {
        let call = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/healthy");
        let recording = Recording::scan(discover(&[call], None).sources.remove(0).media.unwrap()).unwrap();
        let (rate_hz, pieces) = (recording.sample_rate_hz(), vec![Span::new(RecMs(0), RecMs(2000))]);
        let sides = vec![Side::Left, Side::Right];
        let request = Request { id: 1, recording: Arc::new(recording), pieces, sides, gain_db: 0.0, speed: 1.0 };
        let stereo = samples(Feed::new(&request, rate_hz).unwrap());
        let mut feed = Feed::new(&request, rate_hz).unwrap();
        feed.mix_down();
        let mixed = samples(feed);
        assert!(stereo.chunks(2).any(|frame| frame[1].abs() > 0.1), "the agent speaks on the right");
        assert_eq!(mixed.len(), stereo.len());
        assert!(
            stereo.chunks(2).zip(mixed.chunks(2)).all(|(apart, mixed)| (apart[0] + apart[1] - mixed[0]).abs() < 1e-6)
        );
    }
}
