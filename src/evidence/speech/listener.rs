//! A second look at the samples of a few spans, where loudness cannot tell what a sound is.

use earshot::Detector;

use crate::audio::{Lane, LaneReader};
use crate::call::{RecMs, Span};

const DETECTOR_RATE_HZ: u32 = 16_000;
const DETECTOR_FRAME: usize = 256;
const DETECTOR_FRAME_MS: i64 = 16;
/// The detector needs some context before a sound, and answers a little late.
const CONTEXT_MS: i64 = 8 * DETECTOR_FRAME_MS;
const LONGEST_LOOK_MS: i64 = 4000;
const PITCH_RATE_HZ: u32 = 8000;

/// Every answer is `None` when the file can no longer be read.
pub struct Listener<'a> {
    lane: &'a Lane,
    reader: Option<LaneReader<'a>>,
}

impl<'a> Listener<'a> {
    pub fn new(lane: &'a Lane) -> Self {
        Self { lane, reader: None }
    }

    fn samples(&mut self, span: Span<RecMs>, rate_hz: u32) -> Option<Vec<f32>> {
        if self.reader.is_none() {
            self.reader = self.lane.reader().ok();
        }
        self.reader
            .as_mut()?
            .read_at_rate(Span::new(span.start, span.end.min(span.start + LONGEST_LOOK_MS)), rate_hz)
            .ok()
    }

    /// The share of `span` that the speech detector takes for speech.
    pub fn speech_share(&mut self, span: Span<RecMs>) -> Option<f32> {
        let mut samples = self.samples(span.padded(CONTEXT_MS, 2 * DETECTOR_FRAME_MS), DETECTOR_RATE_HZ)?;
        // The question is what the sound is, not how loud: that has been measured already.
        let gain = 0.3 / samples.iter().fold(1e-4_f32, |peak, sample| peak.max(sample.abs()));
        samples.iter_mut().for_each(|sample| *sample *= gain);
        let mut detector = Detector::default_boxed();
        let scores: Vec<f32> = samples.chunks_exact(DETECTOR_FRAME).map(|frame| detector.predict_f32(frame)).collect();
        let inside = scores.get((CONTEXT_MS / DETECTOR_FRAME_MS) as usize..)?;
        Some(inside.iter().filter(|&&score| score > 0.5).count() as f32 / inside.len().max(1) as f32)
    }

    /// The share of `span` that has a pitch, as vowels, tones and music do, and hiss, clicks and breath do not.
    pub fn pitched_share(&mut self, span: Span<RecMs>) -> Option<f32> {
        const WINDOW: usize = 240;
        const PERIODS: std::ops::Range<usize> = 20..120;
        let samples = self.samples(span, PITCH_RATE_HZ)?;
        // Differencing flattens rumble, which would otherwise resemble itself at every lag.
        let samples: Vec<f32> = samples.windows(2).map(|pair| pair[1] - 0.9 * pair[0]).collect();
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let is_pitched = |stretch: &[f32]| {
            let (first, energy) = (&stretch[..WINDOW], dot(&stretch[..WINDOW], &stretch[..WINDOW]));
            PERIODS.into_iter().any(|lag| {
                let (later, product) = (&stretch[lag..lag + WINDOW], dot(first, &stretch[lag..]));
                product > 0.3 * energy && product > 0.55 * (energy * dot(later, later)).sqrt()
            })
        };
        let hop = (samples.len() / 24).max(WINDOW / 2);
        let stretches: Vec<bool> = samples.windows(WINDOW + PERIODS.end).step_by(hop).map(is_pitched).collect();
        Some(stretches.iter().filter(|&&pitched| pitched).count() as f32 / stretches.len().max(1) as f32)
    }

    /// Whether `span` holds a voice, and not typing, breath, a rustle or a tone.
    pub fn is_voice(&mut self, span: Span<RecMs>) -> Option<bool> {
        if std::env::var_os("EW_DEBUG").is_some() {
            eprintln!(
                "LOOK {} {} {} {:?} {:?} {:?}",
                self.lane.file.path.display(),
                span.start.0,
                span.end.0,
                self.lane.envelope.peak_db(span),
                self.pitched_share(span),
                self.speech_share(span)
            );
        }
        Some(self.pitched_share(span)? >= 0.15 && self.speech_share(span)? >= 0.3)
    }
}
