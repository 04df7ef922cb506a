//! Tells a recorder that lost the agent's channel from an agent that fell silent, by what the caller did next.

use earwitness_model::call::{Call, Span, Speaker};

use super::Audio;
use super::align::Anchor;
use crate::wording::{Act, Phrases};

/// The caller answers this many replies that are not on the recording.
const FEWEST_ANSWERS: usize = 2;
/// An answer begins from this long before its question's logged end to this long after.
const EARLY_MS: i64 = 700;
const LATE_MS: i64 = 4000;

/// From the first logged reply after the agent's last sound to the end of the recording, if the caller still heard them.
pub fn find(audio: &Audio, call: &Call, anchors: &[Anchor], phrases: Option<&Phrases>) -> Option<Span> {
    let last_sound = audio.agent().sound.last().filter(|_| audio.has_channels() && !audio.agent().speech.is_empty())?;
    let end = audio.recorded.last()?.end;
    let is_missing = |anchor: &&Anchor| {
        anchor.speaker == Speaker::Agent && anchor.span.start >= last_sound.end && anchor.span.start < end
    };
    let missing: Vec<&Anchor> = anchors.iter().filter(is_missing).collect();
    let lost = Span::new(missing.iter().map(|anchor| anchor.span.start).min()?, end);

    let answer = |reply: &&Anchor| {
        let turn = audio.caller().turns.next_from(reply.span.start.max(reply.span.end - EARLY_MS - reply.slack_ms))?;
        (turn.start - reply.span.end <= LATE_MS + reply.slack_ms).then_some(turn)
    };
    let mut answers: Vec<Span> = missing.iter().filter_map(answer).collect();
    answers.dedup();
    let mut caller_lines = (call.utterances.iter())
        .filter(|line| line.speaker == Speaker::Caller && line.timing.span().start >= lost.start);
    let met_silence =
        phrases.is_some_and(|phrases| caller_lines.any(|line| phrases.does(&line.text, Act::AsksIfAnyoneIsThere)));
    (answers.len() >= FEWEST_ANSWERS && !met_silence).then_some(lost)
}
