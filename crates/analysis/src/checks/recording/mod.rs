//! Can the recording be trusted?

mod channel_lost;
mod damaged;
mod misaligned;
mod swapped;

use earwitness_model::call::Span;

use super::{Check, Missing, needs};
use crate::evidence::{Audio, Evidence};

pub const ALL: &[Check] = &[damaged::CHECK, misaligned::CHECK, swapped::CHECK, channel_lost::CHECK];

/// Enough to hear whether a correction is right.
const SAMPLE_MS: i64 = 4000;

fn has_timed_speech(audio: &Audio) -> Result<(), Missing> {
    needs::that(audio.alignment.confidence.is_some(), needs::TIMED_SPEECH)
}

/// The agent's first speech at or after the start of `span`.
fn first_speech(evidence: &Evidence, audio: &Audio, span: Span) -> Span {
    let start = audio.agent().turns.next_from(span.start).map_or(span.start, |turn| turn.start);
    Span::new(start, (start + SAMPLE_MS).min(evidence.end))
}
