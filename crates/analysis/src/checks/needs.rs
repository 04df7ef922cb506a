//! The evidence that checks commonly need, and the words for its absence.

use earwitness_model::call::Speaker;
use earwitness_model::text::word;

use super::Missing;
use crate::evidence::{Audio, Evidence, SPEAKERS_TOLD_APART};
use crate::wording::Phrases;

pub fn recording(evidence: &Evidence) -> Result<&Audio, Missing> {
    evidence.audio.as_ref().ok_or_else(|| Missing::new("a recording"))
}

/// For a check that must know who is speaking.
pub fn speakers(evidence: &Evidence) -> Result<&Audio, Missing> {
    recording(evidence)?;
    evidence.audio_by_speaker().ok_or_else(|| Missing::new(SPEAKERS_TOLD_APART))
}

/// For a check that must hear one party while the other speaks, or hear its line while it is silent.
pub fn channels(evidence: &Evidence) -> Result<&Audio, Missing> {
    let audio = recording(evidence)?;
    that(audio.has_channels(), "a channel for each speaker, not a mono mix").map(|()| audio)
}

/// For a check that times one party against the other.
pub fn one_clock(evidence: &Evidence) -> Result<(), Missing> {
    that(!evidence.has_sides_apart, "both sides of the call on one clock")
}

/// For a check that rests on when the caller spoke.
pub fn caller_turns(audio: &Audio) -> Result<(), Missing> {
    that(!audio.caller_is_drowned, "a caller who can be told from their room")
}

pub fn that(present: bool, what: &str) -> Result<(), Missing> {
    if present { Ok(()) } else { Err(Missing::new(what)) }
}

/// For a check that reads the log and the recording together.
pub fn lined_up(evidence: &Evidence, audio: &Audio) -> Result<(), Missing> {
    that(evidence.lines_up(audio), "a log that lines up with the recording")
}

pub fn transcript_of(evidence: &Evidence, speaker: Speaker) -> Result<(), Missing> {
    that(evidence.conversation.has_transcript_of(speaker), &format!("a transcript of the {}", word(&speaker)))
}

/// The phrase lists, provided that each of `speakers` has words for them to read.
pub fn phrases<'a>(evidence: &'a Evidence, speakers: &[Speaker]) -> Result<&'a Phrases, Missing> {
    speakers.iter().try_for_each(|&speaker| transcript_of(evidence, speaker))?;
    evidence.conversation.phrases().ok_or_else(|| match &evidence.conversation.language.code {
        Some(code) => Missing::new(format!("a phrase list for the language \"{code}\"")),
        None => Missing::new("the call's language, from --language or a `language` label"),
    })
}
