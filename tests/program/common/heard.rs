//! Measures audio that the binary played or wrote.

use std::path::Path;

use super::assert_near;

/// Over the line's noise, and under a whistle's softest moment.
const THRESHOLD: f32 = 0.02;
/// How far an edge may lie from its place. A resampler's tail is the most that is added.
const EDGE_MS: i64 = 25;

/// A whistle's pitch in hertz, and its start and end in milliseconds.
pub type Whistle = (i64, i64, i64);

pub struct Heard {
    pub rate_hz: u32,
    pub channels: Vec<Vec<f32>>,
}

impl Heard {
    pub fn new(rate_hz: u32, channels: usize, interleaved: &[f32]) -> Self {
        let channel = |first| interleaved.iter().copied().skip(first).step_by(channels).collect();
        Self { rate_hz, channels: (0..channels).map(channel).collect() }
    }

    pub fn in_file(path: &Path) -> Self {
        let mut reader = hound::WavReader::open(path).unwrap();
        let samples: Vec<_> = reader.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect();
        Self::new(reader.spec().sample_rate, reader.spec().channels.into(), &samples)
    }

    fn ms(&self, frames: usize) -> i64 {
        frames as i64 * 1000 / i64::from(self.rate_hz)
    }

    pub fn length_ms(&self) -> i64 {
        self.ms(self.channels[0].len())
    }

    pub fn peak_db(&self) -> i64 {
        let peak = self.channels.iter().flatten().fold(0.0, |peak, sample| sample.abs().max(peak));
        (20.0 * peak.log10()).round() as i64
    }

    pub fn whistles(&self, channel: usize) -> Vec<Whistle> {
        let (mut cycles, mut was_low) = (Vec::new(), false);
        for (at, &sample) in self.channels[channel].iter().enumerate() {
            if was_low && sample > THRESHOLD {
                cycles.push(at);
            }
            was_low = sample < -THRESHOLD || (was_low && sample <= THRESHOLD);
        }
        let whistle = |run: &[usize]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let hz = (run.len() - 1) * self.rate_hz as usize / (last - first).max(1);
            (hz as i64, self.ms(first), self.ms(last))
        };
        cycles.chunk_by(|a, b| self.ms(b - a) < 100).map(whistle).collect()
    }

    /// It is this long, and each channel holds just these whistles, within 2% of their pitch.
    #[track_caller]
    pub fn assert_is(&self, length_ms: i64, expected: &[&[Whistle]]) {
        assert_near(self.length_ms(), length_ms, EDGE_MS);
        let found: Vec<_> = (0..self.channels.len()).map(|channel| self.whistles(channel)).collect();
        let is_same = |(a, b): (&Whistle, &Whistle)| {
            (a.0 - b.0).abs() * 50 <= b.0 && (a.1 - b.1).abs() <= EDGE_MS && (a.2 - b.2).abs() <= EDGE_MS
        };
        let same_counts = found.iter().map(Vec::len).eq(expected.iter().map(|whistles| whistles.len()));
        assert!(
            same_counts && found.iter().flatten().zip(expected.iter().copied().flatten()).all(is_same),
            "heard {found:?}, expected {expected:?}"
        );
    }
}
