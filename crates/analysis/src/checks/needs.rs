//! The evidence that checks commonly need, and the words for its absence.

use earwitness_model::call::Speaker;

use super::Missing;
use crate::evidence::{Audio, Evidence, SPEAKERS_TOLD_APART};
use crate::wording::Phrases;

// Saved reports hold these words, so `diagnosis/omission.rs` goes by them.
pub const RECORDING: &str = "a recording";
pub const CHANNELS: &str = "a channel for each speaker, not a mono mix";
pub const AGENTS_WORDS: &str = "a transcript of the agent";
pub const CALLERS_WORDS: &str = "a transcript of the caller";
pub const LOG: &str = "a log";
pub const TIMED_SPEECH: &str = "a log with timed speech";
pub const TOOL_LOG: &str = "a log that declares or calls a tool";
pub const DECLARED_TOOLS: &str = "the declared tools";
pub const CLAIM_EVIDENCE: &str = "evidence for the claim";
pub const GENERATED_TEXT: &str = "a log of what the model generated";
pub const AUDIO_LENGTH: &str = "a log of how long the agent's audio was";
pub const TIMED_REPLIES: &str = "a log with states that expect speech, or with timed agent turns";
pub const LIVE_TRANSCRIPT: &str = "a timed live transcript of the caller";
pub const HEARING_TIMES: &str = "the times at which the agent heard the caller";
pub const BARGE_INS: &str = "a log of barge-ins";
pub const ENDING: &str = "a log that says who ended the call, or a goodbye";
pub const ENDED: &str = "a call that has ended";
pub const OUTCOME: &str = "a write, an answer or a word that shows what came of the request";
pub const MODEL_ANSWER: &str = "a model's answer, from `earwitness judge`";
pub const LANGUAGE: &str = "the call's language, from --language or a `language` label";
pub const PHRASE_LIST: &str = "a phrase list for the language";
pub const PROMPT_STATES: &str = "a log whose states declare their expected speech";
pub const AUDIO_POLICY: &str = "states with an audio_policy";
pub const LONG_REPLY: &str = "a reply that is long enough to show its language";

pub fn recording(evidence: &Evidence) -> Result<&Audio, Missing> {
    evidence.audio.as_ref().ok_or_else(|| Missing::new(RECORDING))
}

/// For a check that must know who is speaking.
pub fn speakers(evidence: &Evidence) -> Result<&Audio, Missing> {
    recording(evidence)?;
    evidence.audio_by_speaker().ok_or_else(|| Missing::new(SPEAKERS_TOLD_APART))
}

/// For a check that must hear one party while the other speaks, or hear its line while it is silent.
pub fn channels(evidence: &Evidence) -> Result<&Audio, Missing> {
    let audio = recording(evidence)?;
    that(audio.has_channels(), CHANNELS).map(|()| audio)
}

/// For a check that times one party against the other.
pub fn one_clock(evidence: &Evidence) -> Result<(), Missing> {
    that(!evidence.has_sides_apart, "both sides of the call on one clock")
}

/// For a check that rests on when the caller spoke.
pub fn caller_turns(audio: &Audio) -> Result<(), Missing> {
    that(!audio.caller_is_drowned, "a caller who can be told from their room")
}

/// For a check that rests on what never followed.
pub fn ended(evidence: &Evidence) -> Result<(), Missing> {
    that(!evidence.is_still_being_written, ENDED)
}

pub fn that(present: bool, what: &str) -> Result<(), Missing> {
    if present { Ok(()) } else { Err(Missing::new(what)) }
}

/// For a check that reads the log and the recording together.
pub fn lined_up(evidence: &Evidence, audio: &Audio) -> Result<(), Missing> {
    that(evidence.lines_up(audio), "a log that lines up with the recording")
}

pub fn transcript_of(evidence: &Evidence, speaker: Speaker) -> Result<(), Missing> {
    that(
        evidence.conversation.has_transcript_of(speaker),
        if speaker == Speaker::Agent { AGENTS_WORDS } else { CALLERS_WORDS },
    )
}

/// The phrase lists, provided that each of `speakers` has words for them to read.
pub fn phrases<'a>(evidence: &'a Evidence, speakers: &[Speaker]) -> Result<&'a Phrases, Missing> {
    speakers.iter().try_for_each(|&speaker| transcript_of(evidence, speaker))?;
    evidence.conversation.phrases().ok_or_else(|| match &evidence.conversation.language.code {
        Some(code) => Missing::new(format!("{PHRASE_LIST} \"{code}\"")),
        None => Missing::new(LANGUAGE),
    })
}
