//! Cuts speech into stretches that are long enough to have a print, and short enough to have one speaker.

use earwitness_model::call::{RecMs, Span, Spans};
use earwitness_model::error::Result;

use super::print::{Pool, Print};
use crate::signal::encoder::{MelFrames, encode};
use crate::speech::RATE_HZ;
use crate::{Envelope, Lane};

/// The encoder was trained on 1.6 s, and much less makes a poor print.
const USUAL_MS: i64 = 1400;
/// A cut moves up to this far to the quietest moment, where a speaker is likeliest to have changed.
const CUT_REACH_MS: i64 = 300;
/// The encoder hears loudness too, so every stretch is brought to this level.
const LEVEL_DBFS: f32 = -25.0;
/// A stretch this long counts in full.
const TRUSTED_MS: f32 = 1000.0;
/// This many go through the encoder together. More would take more memory, and be no faster.
const AT_ONCE: usize = 256;

pub struct Stretch {
    pub span: Span<RecMs>,
    pub print: Print,
}

impl Stretch {
    /// From 0 to 1. The print of a short stretch says more of its word than of its speaker.
    pub fn trust(&self) -> f32 {
        (self.span.len_ms() as f32 / TRUSTED_MS).min(1.0)
    }
}

/// `None` with no stretches.
pub fn pool<'a>(stretches: impl IntoIterator<Item = &'a Stretch>) -> Option<Pool> {
    Pool::of(stretches.into_iter().map(|stretch| (&stretch.print, stretch.trust().powi(2))))
}

pub fn measure(mix: &Lane, speech: &Spans<RecMs>) -> Result<Vec<Stretch>> {
    let spans: Vec<Span<RecMs>> = speech.iter().flat_map(|&span| cut(span, &mix.envelope)).collect();
    let (mut reader, mut stretches) = (mix.reader_for_measuring()?, Vec::new());
    for spans in spans.chunks(AT_ONCE) {
        let frames = spans.iter().map(|&span| Ok(MelFrames::of(&levelled(&reader.read_at_rate(span, RATE_HZ)?))));
        let encoded = encode(&frames.collect::<Result<Vec<_>>>()?);
        stretches.extend(spans.iter().zip(encoded.rows()).map(|(&span, row)| Stretch { span, print: Print::of(&row) }));
    }
    Ok(stretches)
}

fn cut(span: Span<RecMs>, envelope: &Envelope) -> Vec<Span<RecMs>> {
    let count = ((span.len_ms() + USUAL_MS / 2) / USUAL_MS).max(1);
    let cuts = (1..count).map(|nth| {
        let even = span.start + span.len_ms() * nth / count;
        envelope.quietest(Span::new(even, even).padded(CUT_REACH_MS, CUT_REACH_MS)).unwrap_or(even)
    });
    let edges: Vec<RecMs> = [span.start].into_iter().chain(cuts).chain([span.end]).collect();
    edges.windows(2).map(|pair| Span::new(pair[0], pair[1])).collect()
}

fn levelled(samples: &[f32]) -> Vec<f32> {
    let power = samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32;
    let gain = 10_f32.powf(LEVEL_DBFS / 20.0) / power.sqrt().max(f32::EPSILON);
    samples.iter().map(|sample| sample * gain).collect()
}
