//! Who said what, and what the agent set out to say.

use earwitness_model::call::{CallMs, Generation, Speaker, Timing, Utterance};
use serde_json::Value;

use super::CallBuilder;
use crate::formats::shared::{Json, without_voice_tags};

fn speaker_in_role(role: &str) -> Option<Speaker> {
    match role.trim().to_lowercase().as_str() {
        "agent" | "assistant" | "bot" | "ai" => Some(Speaker::Agent),
        "user" => Some(Speaker::Caller),
        _ => None,
    }
}

/// The words of `text`, if it has any.
fn words_in(text: &str) -> Option<String> {
    Some(without_voice_tags(text)).filter(|words| words.contains(char::is_alphanumeric))
}

impl CallBuilder {
    /// Who spoke an entry's `text`. Words under an unfamiliar role are given to nobody, and the user is told.
    pub fn speaker_of(&mut self, entry: &Value, text: &str) -> Option<Speaker> {
        let speaker = entry.text("role").and_then(speaker_in_role);
        if speaker.is_none() && !text.is_empty() {
            self.leave_out("the line", "its role is neither the agent nor the caller");
        }
        speaker
    }

    /// Adds a line to the transcript, unless it has no words.
    pub fn add_line(&mut self, speaker: Speaker, text: &str, timing: Timing, slack_ms: i64, interrupted: bool) {
        if let Some(words) = words_in(text) {
            self.call.utterances.push(Utterance { slack_ms, interrupted, ..Utterance::live(speaker, words, timing) });
        }
    }

    /// Adds the untimed lines of a platform's `Role: words` text. A line with no role continues the one before it.
    pub fn add_flat_transcript(&mut self, transcript: &str) {
        let mut lines: Vec<(Speaker, String)> = Vec::new();
        for line in transcript.lines() {
            let labelled = line.split_once(':').and_then(|(role, words)| Some((speaker_in_role(role)?, words)));
            match (labelled, lines.last_mut()) {
                (Some((speaker, words)), _) => lines.push((speaker, words.to_owned())),
                (None, Some((_, words))) => words.extend([" ", line]),
                (None, None) => {}
            }
        }
        for (speaker, words) in lines {
            self.advance_to(None);
            self.add_line(speaker, &words, Timing::Ordered(self.now), 0, false);
        }
    }

    /// Adds what the model generated for a reply, whatever then became of it.
    pub fn add_generation(&mut self, text: &str, at: CallMs, reply_id: Option<&str>) {
        self.push_generation(text, at, reply_id, false);
    }

    /// Adds words that were generated and never spoken, because the caller cut in.
    pub fn add_unspoken(&mut self, text: &str, at: CallMs, reply_id: Option<&str>) {
        self.push_generation(text, at, reply_id, true);
    }

    fn push_generation(&mut self, text: &str, at: CallMs, reply_id: Option<&str>, suppressed: bool) {
        if let Some(words) = words_in(text) {
            let reply_id = reply_id.map(str::to_owned);
            self.call.generations.push(Generation {
                at,
                text: Some(words),
                suppressed,
                reply_id,
                ..Generation::default()
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_transcript_keeps_colons_and_wrapped_lines_in_their_turn() {
        let mut builder = CallBuilder::default();
        builder.add_flat_transcript("AI: We open at 9:30.\nNote: not on Sundays.\nUser: Thanks.\n");
        let lines: Vec<_> = builder.call.utterances.iter().map(|line| (line.speaker, line.text.as_str())).collect();
        assert_eq!(lines, [(Speaker::Agent, "We open at 9:30. Note: not on Sundays."), (Speaker::Caller, "Thanks.")]);
    }
}
