//! The evidence that checks commonly need, and the words for its absence.

use super::Missing;
use crate::evidence::{Audio, Evidence};

pub fn recording(evidence: &Evidence) -> Result<&Audio, Missing> {
    evidence.audio.as_ref().ok_or_else(|| Missing::new("a recording"))
}

pub fn channels(evidence: &Evidence) -> Result<&Audio, Missing> {
    recording(evidence)?;
    evidence.separate_audio().ok_or_else(|| Missing::new("a channel for each speaker, not a mono mix"))
}

pub fn that(present: bool, what: &str) -> Result<(), Missing> {
    if present { Ok(()) } else { Err(Missing::new(what)) }
}

/// For a check that reads the log and the recording together.
pub fn lined_up(evidence: &Evidence, audio: &Audio) -> Result<(), Missing> {
    that(evidence.lines_up(audio), "a log that lines up with the recording")
}
