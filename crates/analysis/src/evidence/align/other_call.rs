//! Tells a recording of another call from a faulty recording of this one.
//!
//! A fault takes speech away, and from one speaker. Another call has speech of other lengths, from both. Turns alternate in
//! every call, so with a few changes of offset a short log can be made to fit almost anything loosely.

use earwitness_model::call::{RecMs, Span, Speaker};

use super::{Aligner, Alignment, Anchor};

/// Fewer anchors than this prove nothing either way.
const FEWEST_ANCHORS: usize = 4;
/// A measured utterance matches an exactly logged one when its start and its length are this near.
const START_MS: i64 = 700;
const LENGTH_MS: i64 = 350;
/// One speaker of whose anchors this many percent match shows that it is this call.
const CONVINCING_PERCENT: usize = 80;
/// Otherwise, each offset must be backed by this many matches, with as many again if the log had to be moved,
const MATCHES_PER_OFFSET: usize = 3;
/// and this share of the logged speech must at least loosely fit.
const LEAST_CONFIDENCE: f32 = 0.5;

/// How one speaker's anchors compare with the recording.
#[derive(Default)]
struct Tally {
    anchors: usize,
    matches: usize,
    /// The measured utterances that match no anchor.
    strays: usize,
}

impl Aligner<'_> {
    pub(super) fn is_other_call(&self, alignment: &Alignment, assumed_ms: i64) -> bool {
        let tallies = Speaker::BOTH.map(|speaker| self.tally(speaker, alignment));
        let is_contradicted =
            |tally: &Tally| tally.strays > 0 && tally.matches * 100 < tally.anchors * CONVINCING_PERCENT;
        if tallies.iter().map(|tally| tally.anchors).sum::<usize>() < FEWEST_ANCHORS
            || !tallies.iter().filter(|tally| tally.anchors > 0).all(is_contradicted)
        {
            return false;
        }
        let is_exact = self.anchors.iter().all(|anchor| anchor.start_known && anchor.end_known && anchor.slack_ms == 0);
        let matches: usize = tallies.iter().map(|tally| tally.matches).sum();
        let steps = alignment.map.steps();
        let choices = steps.len() + usize::from(steps.iter().any(|step| step.offset_ms != assumed_ms));
        alignment.confidence < Some(LEAST_CONFIDENCE) || (is_exact && matches < MATCHES_PER_OFFSET * choices)
    }

    fn tally(&self, speaker: Speaker, alignment: &Alignment) -> Tally {
        let utterances = self.profiles[speaker as usize].utterances();
        let mut tally = Tally::default();
        for anchor in self.anchors.iter().filter(|anchor| anchor.speaker == speaker) {
            let Some(offset_ms) = anchor.offset_in(alignment.map_of(speaker)) else { continue };
            let expected = Span::new(RecMs(anchor.span.start.0 + offset_ms), RecMs(anchor.span.end.0 + offset_ms));
            if expected.start >= RecMs(0) && expected.end <= RecMs(self.recording_ms + START_MS) {
                let near = utterances.touching(expected.padded(START_MS + anchor.slack_ms, anchor.slack_ms));
                tally.anchors += 1;
                tally.matches += usize::from(near.iter().any(|&measured| matches(anchor, expected, measured)));
            }
        }
        Tally { strays: utterances.len().saturating_sub(tally.matches), ..tally }
    }
}

fn matches(anchor: &Anchor, expected: Span<RecMs>, measured: Span<RecMs>) -> bool {
    let is_near = |apart_ms: i64, limit_ms: i64| apart_ms.abs() <= limit_ms + anchor.slack_ms;
    match (anchor.start_known, anchor.end_known) {
        (true, true) => {
            is_near(measured.start - expected.start, START_MS)
                && is_near(measured.len_ms() - expected.len_ms(), LENGTH_MS)
        }
        (true, false) => is_near(measured.start - expected.start, START_MS),
        (false, _) => is_near(measured.end - expected.end, START_MS),
    }
}
