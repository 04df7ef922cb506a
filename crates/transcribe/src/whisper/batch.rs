//! Packs a channel's speech, without the silences, into the 30 s that the model hears at once.

use earwitness_audio::{Envelope, Lane, LaneReader, Resampler};
use earwitness_model::call::{RecMs, Span};
use earwitness_model::error::{FileError, Result};

use super::mel::RATE_HZ;

/// Kept on each side of speech: soft consonants lie outside a measured span, and the model needs to hear a pause.
const MARGIN_MS: i64 = 300;
const BATCH_MS: i64 = 29_000;
const LONGEST_SPAN_MS: i64 = 24_000;
/// Quiet lines are raised to this peak.
const PEAK: f32 = 0.7;

/// Spans of speech, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch(pub Vec<Span<RecMs>>);

impl Batch {
    /// Each span with its margins, which meet in the middle of a short pause.
    pub fn clips(&self) -> Vec<Span<RecMs>> {
        let mut clips: Vec<_> = self.0.iter().map(|span| span.padded(MARGIN_MS, MARGIN_MS)).collect();
        for (index, pair) in self.0.windows(2).enumerate() {
            let middle = pair[0].end + (pair[1].start - pair[0].end) / 2;
            clips[index].end = clips[index].end.min(middle);
            clips[index + 1].start = clips[index + 1].start.max(middle);
        }
        clips
    }

    pub fn speech_ms(&self) -> i64 {
        self.0.iter().map(|span| span.len_ms()).sum()
    }

    /// The clips end to end, at the model's rate.
    pub fn samples(&self, reader: &mut LaneReader, lane: &Lane) -> Result<Vec<f32>> {
        let failed = |cause| FileError::new(&lane.file.path, cause);
        let mut resampler = Resampler::new(lane.sample_rate_hz, RATE_HZ).map_err(failed)?;
        let mut samples = Vec::new();
        for clip in self.clips() {
            samples.extend(resampler.push(&reader.read(clip)?).map_err(failed)?);
        }
        samples.extend(resampler.finish().map_err(failed)?);
        let peak = samples.iter().fold(f32::EPSILON, |peak, sample| peak.max(sample.abs()));
        Ok(samples.into_iter().map(|sample| sample * PEAK / peak).collect())
    }
}

/// Each batch ends at the longest pause of its second half, so that sentences stay whole.
pub fn split(spans: &[Span<RecMs>], envelope: &Envelope) -> Vec<Batch> {
    let spans: Vec<_> = spans.iter().flat_map(|&span| shortened(span, envelope)).collect();
    let mut batches = Vec::new();
    let mut rest = &spans[..];
    while !rest.is_empty() {
        let pause_before = |index: usize| rest[index].start - rest[index - 1].end;
        let fitting = |room_ms: i64| {
            let mut filled_ms = 0;
            let fits = |&index: &usize| {
                let margins_ms = if index == 0 { 2 * MARGIN_MS } else { pause_before(index).min(2 * MARGIN_MS) };
                filled_ms += margins_ms + rest[index].len_ms();
                filled_ms <= room_ms
            };
            (0..rest.len()).take_while(fits).count()
        };
        let count = match fitting(BATCH_MS) {
            all if all == rest.len() => all,
            most => (fitting(BATCH_MS / 2) + 1..=most).max_by_key(|&index| pause_before(index)).unwrap_or(most),
        };
        let (batch, later) = rest.split_at(count);
        batches.push(Batch(batch.to_vec()));
        rest = later;
    }
    batches
}

/// Cuts unbroken speech at its quietest moments.
fn shortened(mut span: Span<RecMs>, envelope: &Envelope) -> Vec<Span<RecMs>> {
    let mut pieces = Vec::new();
    while span.len_ms() > LONGEST_SPAN_MS {
        let late = Span::new(span.start + LONGEST_SPAN_MS / 2, span.start + LONGEST_SPAN_MS);
        let cut = envelope.quietest(late).unwrap_or(late.end);
        pieces.push(Span::new(span.start, cut));
        span.start = cut;
    }
    pieces.push(span);
    pieces
}

#[cfg(test)]
pub fn batch(spans: &[(i64, i64)]) -> Batch {
    Batch(spans.iter().map(|&(start, end)| Span::new(RecMs(start), RecMs(end))).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn margins_never_repeat_audio() {
        let clips = batch(&[(1000, 2000), (2200, 3000), (9000, 9500)]).clips();
        assert_eq!(clips, batch(&[(700, 2100), (2100, 3300), (8700, 9800)]).0);
    }

    #[test]
    fn a_batch_ends_at_a_long_pause_and_not_where_it_is_full() {
        let speech = batch(&[(0, 16_000), (20_000, 28_000), (28_200, 36_000)]);
        let expected = [batch(&[(0, 16_000)]), batch(&[(20_000, 28_000), (28_200, 36_000)])];
        assert_eq!(split(&speech.0, &Envelope::default()), expected);
    }

    #[test]
    fn unbroken_speech_is_cut_where_it_is_quietest() {
        let mut envelope = Envelope { level_db: vec![-20.0; 4000], ..Envelope::default() };
        envelope.level_db[1900] = -50.0;
        assert_eq!(split(&batch(&[(0, 40_000)]).0, &envelope), [batch(&[(0, 19_000)]), batch(&[(19_000, 40_000)])]);
    }

    proptest! {
        #![proptest_config(earwitness_model::testing::seeded(200))]

        #[test]
        fn all_speech_is_packed_and_every_batch_fits(steps in prop::collection::vec((1..3000_i64, 1..40_000_i64), 0..30)) {
            let mut end = 0;
            let spans: Vec<_> = steps.iter().map(|(pause, len)| { end += pause + len; (end - len, end) }).collect();
            let batches = split(&batch(&spans).0, &Envelope::default());
            prop_assert_eq!(batches.iter().map(Batch::speech_ms).sum::<i64>(), batch(&spans).speech_ms());
            for packed in batches {
                prop_assert!(packed.clips().iter().map(|clip| clip.len_ms()).sum::<i64>() <= BATCH_MS);
            }
        }
    }
}
