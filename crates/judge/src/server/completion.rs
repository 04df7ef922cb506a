//! Takes the model's reply out of a chat completion, whether a server sent it or a batch file holds it.

use earwitness_model::text::quote;
use serde_json::Value;

use crate::Trouble;

/// Ollama keeps about half of its context from a prompt that does not fit, and says nothing. Tokenisers count at
/// least nine tenths of the estimate, so a count below this share of it means that words were left out.
const LEAST_SHARE_READ: f64 = 0.7;

/// `sent_tokens` is the estimate for the request that it answers.
pub fn reply(completion: &Value, sent_tokens: usize) -> Result<String, Trouble> {
    let no_answer = |cause: &str| Err(Trouble::NoAnswer(cause.to_owned()));
    if let Some(read) = completion["usage"]["prompt_tokens"].as_u64().filter(|&read| was_cut(read, sent_tokens)) {
        return Err(Trouble::TooLong(format!(
            "the server read only {read} of about {sent_tokens} tokens; give the model a larger context (in Ollama, \
             OLLAMA_CONTEXT_LENGTH)"
        )));
    }
    let choice = &completion["choices"][0];
    let refusal = choice["message"]["refusal"].as_str().filter(|words| !words.is_empty());
    match (choice["finish_reason"].as_str(), refusal, text_of(&choice["message"]["content"])) {
        _ if choice.is_null() => no_answer("the server's reply is not a chat completion"),
        (_, Some(words), _) => no_answer(&format!("the model refused, saying {}", quote(words))),
        (Some("content_filter"), ..) => no_answer("the server's content filter stopped the answer"),
        (Some("length"), ..) => no_answer("the answer was cut off; raise --answer-tokens, or the model's context"),
        (.., text) => Ok(text),
    }
}

/// A server that cuts at its limit reports exactly that, and limits are powers of two. A count of 0 is no count.
fn was_cut(read: u64, sent_tokens: usize) -> bool {
    /// No context is smaller, and a shorter prompt may have such a length by chance.
    const LEAST_CONTEXT: u64 = 2048;
    let is_at_a_limit = read >= LEAST_CONTEXT && read.is_power_of_two() && read < sent_tokens as u64;
    read > 0 && (is_at_a_limit || (read as f64) < sent_tokens as f64 * LEAST_SHARE_READ)
}

/// It is a text, or a list of parts of which some are texts.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        text => text.as_str().unwrap_or_default().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::was_cut;

    #[test]
    fn a_prompt_that_was_cut_in_silence_is_told_from_a_thrifty_tokeniser() {
        assert!(was_cut(2050, 4300) && was_cut(4096, 4500));
        assert!(!was_cut(3900, 4300) && !was_cut(4096, 3600) && !was_cut(0, 4300));
    }
}
