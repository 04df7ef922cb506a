//! A channel's loudness over time: all that is kept of its samples.

use std::ops::Range;

use earwitness_model::call::{RecMs, Span, Spans};
use serde::{Deserialize, Serialize};

pub const FRAME_MS: i64 = 10;
/// The level given to digital silence.
pub const SILENCE_DB: f32 = -100.0;
/// Levels are rounded to this many steps a decibel, so that the cache holds them exactly in two bytes.
const STEPS_PER_DB: f32 = 128.0;
/// An RMS of 300 in 16-bit samples, as a mean square of full scale. The `energy_gap` measure is defined by it.
const FIXED_THRESHOLD_POWER: f32 = (300.0 / 32_768.0) * (300.0 / 32_768.0);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    /// For each whole 10 ms frame, its dBFS with its mean removed, since a DC offset cannot be heard.
    #[serde(with = "in_steps")]
    pub level_db: Vec<f32>,
    /// For each pair of frames, whether its plain RMS reaches 300 in 16-bit samples.
    pub over_fixed_threshold: Vec<bool>,
}

fn to_steps(level_db: f32) -> u16 {
    ((level_db - SILENCE_DB) * STEPS_PER_DB + 0.5) as u16
}

fn from_steps(steps: u16) -> f32 {
    SILENCE_DB + f32::from(steps) / STEPS_PER_DB
}

mod in_steps {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(levels_db: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(levels_db.iter().copied().map(super::to_steps))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
        Ok(Vec::<u16>::deserialize(deserializer)?.into_iter().map(super::from_steps).collect())
    }
}

impl Envelope {
    /// The frames that `span` touches, as far as they exist.
    pub fn frames(&self, span: Span<RecMs>) -> Range<usize> {
        let frame = |ms: i64| ((ms.max(0) / FRAME_MS) as usize).min(self.level_db.len());
        frame(span.start.0)..frame(span.end.0.saturating_add(FRAME_MS - 1))
    }

    pub fn span_of(frames: Range<usize>) -> Span<RecMs> {
        Span::new(RecMs(frames.start as i64 * FRAME_MS), RecMs(frames.end as i64 * FRAME_MS))
    }

    /// `None` where nothing was recorded.
    pub fn peak_db(&self, span: Span<RecMs>) -> Option<f32> {
        self.level_db[self.frames(span)].iter().copied().reduce(f32::max)
    }

    /// The start of the quietest frame that `span` touches.
    pub fn quietest(&self, span: Span<RecMs>) -> Option<RecMs> {
        let frame = self.frames(span).min_by(|&a, &b| self.level_db[a].total_cmp(&self.level_db[b]))?;
        Some(Self::span_of(frame..frame).start)
    }

    /// With silence everywhere but in `open`.
    pub(crate) fn muted_outside(&self, open: &Spans<RecMs>) -> Self {
        let mut muted = self.clone();
        for gap in open.gaps(Self::span_of(0..self.level_db.len())) {
            let frames = self.frames(gap);
            muted.over_fixed_threshold[frames.start / 2..frames.end / 2].fill(false);
            muted.level_db[frames].fill(SILENCE_DB);
        }
        muted
    }
}

pub struct EnvelopeBuilder {
    envelope: Envelope,
    sample_rate_hz: u64,
    /// Samples of the frame in progress.
    pending: Vec<f32>,
    last_power: f32,
}

impl EnvelopeBuilder {
    pub fn new(sample_rate_hz: u32) -> Self {
        Self {
            envelope: Envelope::default(),
            sample_rate_hz: sample_rate_hz.into(),
            pending: Vec::new(),
            last_power: 0.0,
        }
    }

    pub fn push(&mut self, mut samples: &[f32]) {
        loop {
            // Edges are computed, not accumulated, so 22,050 Hz does not drift.
            let edge = |frame: usize| (frame as u64 * self.sample_rate_hz * FRAME_MS as u64 / 1000) as usize;
            let done = self.envelope.level_db.len();
            let wanted = edge(done + 1) - edge(done) - self.pending.len();
            let Some((frame, rest)) = samples.split_at_checked(wanted) else {
                return self.pending.extend_from_slice(samples);
            };
            let (mean, power) = if self.pending.is_empty() {
                moments(frame)
            } else {
                self.pending.extend_from_slice(frame);
                moments(&self.pending)
            };
            self.pending.clear();
            self.add_frame(mean, power);
            samples = rest;
        }
    }

    fn add_frame(&mut self, mean: f32, power: f32) {
        let level_db = 10.0 * (power - mean * mean).max(0.0).log10();
        self.envelope.level_db.push(from_steps(to_steps(level_db)));
        if self.envelope.level_db.len().is_multiple_of(2) {
            self.envelope.over_fixed_threshold.push(f32::midpoint(self.last_power, power) >= FIXED_THRESHOLD_POWER);
        }
        self.last_power = power;
    }

    pub fn finish(self) -> Envelope {
        self.envelope
    }
}

/// The mean and the mean square. Eight running sums let the compiler use vector registers.
fn moments(frame: &[f32]) -> (f32, f32) {
    let (mut sums, mut squares) = ([0.0; 8], [0.0; 8]);
    let (groups, rest) = frame.as_chunks::<8>();
    let mut add = |group: &[f32]| {
        for ((sum, square), sample) in sums.iter_mut().zip(&mut squares).zip(group) {
            *sum += sample;
            *square += sample * sample;
        }
    };
    for group in groups {
        add(group);
    }
    add(rest);
    let len = frame.len() as f32;
    (sums.iter().sum::<f32>() / len, squares.iter().sum::<f32>() / len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_do_not_drift_or_depend_on_block_size() {
        let samples: Vec<f32> = (0..22_050 * 3).map(|n| if n % 2 == 0 { 0.1 } else { -0.1 }).collect();
        let mut builder = EnvelopeBuilder::new(22_050);
        samples.chunks(777).for_each(|block| builder.push(block));
        let envelope = builder.finish();
        assert_eq!(envelope.level_db.len(), 300);
        assert!(envelope.level_db.iter().all(|level| (level + 20.0).abs() < 0.01));
    }

    #[test]
    fn a_dc_offset_is_silence() {
        let mut builder = EnvelopeBuilder::new(8000);
        builder.push(&[0.05; 800]);
        assert!(builder.finish().level_db.iter().all(|&level| level < -80.0));
    }
}
