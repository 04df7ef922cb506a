//! Reads stretches of one lane, on demand.

use std::ops::Range;

use earwitness_model::call::{RecMs, Span};
use earwitness_model::error::{FileError, Result};

use super::decoder::{self, Block, Decoder};
use super::recording::Lane;
use super::{FRAME_MS, resample};

/// A decoder that ends this much sooner than it did in the scan has lost audio.
const EARLY_END_MS: i64 = 1000;

/// Consecutive reads continue without a seek, so a long window can be streamed in pieces.
pub struct LaneReader<'a> {
    lane: &'a Lane,
    source: Source<'a>,
    rate_hz: u32,
}

enum Source<'a> {
    Kept(&'a [f32]),
    File(Stream),
}

struct Stream {
    decoder: Box<dyn Decoder>,
    /// Decoded and not yet handed out, from sample `position` on.
    ahead: Vec<f32>,
    position: usize,
}

impl Lane {
    pub fn reader(&self) -> Result<LaneReader<'_>> {
        let source = Source::File(Stream { decoder: decoder::open(&self.file)?, ahead: Vec::new(), position: 0 });
        Ok(LaneReader { lane: self, source, rate_hz: self.sample_rate_hz })
    }

    /// Reads what the scan kept, if it kept anything. That may have no higher rate than measuring needs.
    pub(crate) fn reader_for_measuring(&self) -> Result<LaneReader<'_>> {
        match &self.samples {
            Some(kept) => Ok(LaneReader { lane: self, source: Source::Kept(&kept.samples), rate_hz: kept.rate_hz }),
            None => self.reader(),
        }
    }

    /// The parts of `span` that are not muted.
    pub fn open_within(&self, span: Span<RecMs>) -> Vec<Span<RecMs>> {
        self.open.as_ref().map_or_else(|| vec![span], |open| open.within(span).collect())
    }
}

fn sample_at(ms: i64, rate_hz: u32) -> i64 {
    ms * i64::from(rate_hz) / 1000
}

impl Stream {
    /// Appends the `wanted` samples, as far as the file has them.
    fn read(&mut self, lane: &Lane, wanted: Range<usize>, samples: &mut Vec<f32>) -> Result<()> {
        let error = |cause| FileError::new(&lane.file.path, cause);
        if let Some(skip) = wanted.start.checked_sub(self.position).filter(|&skip| skip <= self.ahead.len()) {
            drop(self.ahead.drain(..skip));
        } else {
            self.ahead.clear();
            // Some files can only be read forwards from their start.
            if self.decoder.seek(wanted.start as u64).is_err() {
                self.decoder = decoder::open(&lane.file)?;
                self.decoder.seek(wanted.start as u64).map_err(error)?;
            }
        }
        let mut block = Block::default();
        while self.ahead.len() < wanted.len() && self.decoder.read(&mut block).map_err(error)? {
            self.ahead.extend(&block[lane.channel]);
        }
        // Silence in its place would be judged, and heard, as the call's.
        let surely_recorded =
            sample_at(lane.envelope.level_db.len() as i64 * FRAME_MS - EARLY_END_MS, lane.sample_rate_hz);
        if self.ahead.len() < wanted.len() && ((wanted.start + self.ahead.len()) as i64) < surely_recorded {
            return Err(error("it ends sooner than it did when it was opened; open it again".into()));
        }
        samples.extend(self.ahead.drain(..wanted.len().min(self.ahead.len())));
        self.position = wanted.end;
        Ok(())
    }
}

impl LaneReader<'_> {
    /// Exactly the samples of `span`, at the reader's rate; silence where nothing was recorded.
    pub fn read(&mut self, span: Span<RecMs>) -> Result<Vec<f32>> {
        let (from, to) = (sample_at(span.start.0, self.rate_hz), sample_at(span.end.0, self.rate_hz));
        let wanted = from.max(0) as usize..to.max(0) as usize;
        let mut samples = vec![0.0; (to - from) as usize - wanted.len()];
        match &mut self.source {
            Source::Kept(kept) => samples.extend(&kept[wanted.start.min(kept.len())..wanted.end.min(kept.len())]),
            Source::File(stream) => stream.read(self.lane, wanted, &mut samples)?,
        }
        samples.resize((to - from) as usize, 0.0);
        for muted in self.lane.open.iter().flat_map(|open| open.gaps(span)) {
            let [start, end] = [muted.start, muted.end].map(|at| (sample_at(at.0, self.rate_hz) - from) as usize);
            samples[start..end].fill(0.0);
        }
        Ok(samples)
    }

    pub fn read_at_rate(&mut self, span: Span<RecMs>, rate_hz: u32) -> Result<Vec<f32>> {
        let samples = self.read(span)?;
        if self.rate_hz == rate_hz {
            return Ok(samples);
        }
        resample(&samples, self.rate_hz, rate_hz).map_err(|cause| FileError::new(&self.lane.file.path, cause))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    use earwitness_model::call::Side;
    use earwitness_model::source::Media;

    use super::*;
    use crate::Recording;
    use crate::speech::RATE_HZ;

    fn fixture(name: &str) -> PathBuf {
        earwitness_model::testing::in_repository("fixtures/audio").join(name)
    }

    fn scanned(path: &Path) -> Recording {
        Recording::scan(Media::One(path.to_owned().into())).unwrap()
    }

    fn window(reader: &mut LaneReader, from_ms: i64) -> Result<Vec<f32>> {
        reader.read(Span::new(RecMs(from_ms), RecMs(from_ms + 200)))
    }

    #[test]
    fn one_reader_finds_sound_wherever_it_is_sent() {
        for name in ["sweep.webm", "live.webm", "sweep.mp3", "sweep.opus", "sweep.m4a"] {
            let recording = scanned(&fixture(name));
            let mut reader = recording.lane(Side::Left).reader().unwrap();
            for from_ms in [100, 900, 2200, 500, 1500, 0] {
                let samples = window(&mut reader, from_ms).unwrap();
                let rms = (samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32).sqrt();
                assert!((0.2..0.4).contains(&rms), "{name} from {from_ms}: {rms}");
            }
        }
    }

    #[test]
    fn kept_samples_are_those_of_the_file() {
        for name in ["sweep.flac", "sweep.opus"] {
            let recording = scanned(&fixture(name));
            let lane = recording.lane(Side::Right);
            assert!(lane.samples.as_ref().is_some_and(|kept| kept.rate_hz < 48_000), "{name}");
            let whole = recording.span().padded(100, 500);
            let [kept, decoded] = [lane.reader_for_measuring(), lane.reader()]
                .map(|reader| reader.unwrap().read_at_rate(whole, RATE_HZ).unwrap());
            assert_eq!(kept.len(), decoded.len());
            // The filter rings for a few milliseconds beyond each end of the recording, and that is not kept.
            let inside = RATE_HZ as usize / 10..kept.len() - RATE_HZ as usize / 2;
            assert!(inside.into_iter().all(|at| (kept[at] - decoded[at]).abs() < 1e-5), "{name}");
        }
    }

    #[test]
    fn a_file_that_has_shrunk_is_an_error_and_not_silence() {
        let folder = tempfile::tempdir().unwrap();
        let (path, bytes) = (folder.path().join("call.wav"), fs::read(fixture("mu-law.wav")).unwrap());
        fs::write(&path, &bytes).unwrap();
        let recording = scanned(&path);
        fs::write(&path, &bytes[..bytes.len() / 5]).unwrap();
        let error = window(&mut recording.lane(Side::Left).reader().unwrap(), 1000).unwrap_err();
        assert!(error.to_string().contains("ends sooner"), "{error}");
    }
}
