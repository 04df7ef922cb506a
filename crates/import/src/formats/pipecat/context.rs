//! What the model's context kept of an interrupted reply: only the words that were played.

use serde_json::Value;

use super::DecodedSpan;
use crate::formats::shared::{Json, embedded, without_voice_tags};

/// The words of `reply` that the `next_request` has in its history, and the rest. Without it, all count as played.
pub fn split_at_last_played_word<'a>(reply: &'a str, next_request: Option<&DecodedSpan>) -> (&'a str, &'a str) {
    let history = next_request.map(|request| embedded(request.attributes.at("input"))).unwrap_or_default();
    let last_reply = history.as_array().into_iter().flatten().rev().find_map(agent_words);
    last_reply.and_then(|played| split_after(reply, &played)).unwrap_or((reply, ""))
}

/// A message's text if it is the agent's, as OpenAI, Anthropic, Google or Bedrock spell it.
fn agent_words(message: &Value) -> Option<String> {
    if !matches!(message.text("role"), Some("assistant" | "model")) && message.at("type") != "model_output" {
        return None;
    }
    let blocks = ["content", "parts"].iter().flat_map(|key| message.list(key)).filter(|part| !part.is_true("thought"));
    let texts: Vec<_> = blocks.filter_map(|block| block.text("text")).chain(message.text("content")).collect();
    (!texts.is_empty()).then(|| without_voice_tags(&texts.join(" ")))
}

/// Splits `reply` after the word at which `opening` ends. Only letters and digits count, as a voice's word times
/// come back with other spacing and punctuation.
fn split_after<'a>(reply: &'a str, opening: &str) -> Option<(&'a str, &'a str)> {
    let mut letters = reply.char_indices().filter(|(_, c)| c.is_alphanumeric());
    let mut matched_bytes = None;
    for wanted in opening.chars().filter(|c| c.is_alphanumeric()) {
        let (at, letter) = letters.next().filter(|&(_, letter)| letter == wanted)?;
        matched_bytes = Some(at + letter.len_utf8());
    }
    let matched_bytes = matched_bytes?;
    let punctuation_bytes = reply[matched_bytes..].find(|c: char| c.is_whitespace() || c.is_alphanumeric());
    Some(reply.split_at(punctuation_bytes.map_or(reply.len(), |bytes| matched_bytes + bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_is_matched_by_its_letters() {
        assert_eq!(split_after("Right, it's booked.", "Right its"), Some(("Right, it's", " booked.")));
        assert_eq!(split_after("Right, booked.", "Right"), Some(("Right,", " booked.")));
        assert_eq!((split_after("Right.", "Hello"), split_after("Right.", "...")), (None, None));
    }
}
