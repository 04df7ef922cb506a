//! The parameters that a server takes beside the messages. No one set suits all, so it is learnt from refusals.

use serde_json::{Map, Value, json};

const RESPONSE_FORMAT: &str = "response_format";
const OLD_LIMIT: &str = "max_tokens";
const NEW_LIMIT: &str = "max_completion_tokens";

#[derive(Clone)]
pub struct Dialect {
    added: Map<String, Value>,
    takes_a_schema: bool,
}

impl Dialect {
    /// Ollama heeds only the old name of the limit. `OpenAI` keeps a request unless it is told not to, and Gemini refuses to be told.
    pub fn first_tried_with(host: &str, answer_tokens: u32) -> Self {
        let name = host.split(':').next().unwrap_or_default().to_lowercase();
        let mut added = Map::from_iter([("temperature".to_owned(), json!(0))]);
        if name.ends_with(".openai.com") {
            added.extend([(NEW_LIMIT.to_owned(), json!(answer_tokens)), ("store".to_owned(), json!(false))]);
        } else {
            added.insert(OLD_LIMIT.to_owned(), json!(answer_tokens));
        }
        Self { added, takes_a_schema: true }
    }

    pub fn applied_to(&self, mut body: Value) -> Value {
        if let Some(keys) = body.as_object_mut() {
            keys.retain(|key, _| self.takes_a_schema || key != RESPONSE_FORMAT);
            keys.extend(self.added.clone());
        }
        body
    }

    /// Each parameter that can be given up, with the words by which a refusal names it.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        let added = self.added.keys().map(|key| match key.as_str() {
            // vLLM counts the limit against the context.
            limit @ (OLD_LIMIT | NEW_LIMIT) => (limit, vec![limit, "in the completion"]),
            other => (other, vec![other]),
        });
        added.chain(self.takes_a_schema.then(|| (RESPONSE_FORMAT, vec![RESPONSE_FORMAT, "schema", "grammar"])))
    }

    /// Each parameter goes only once, so the mending ends.
    pub fn give_up(&mut self, parameter: &str) {
        self.takes_a_schema &= parameter != RESPONSE_FORMAT;
        if let Some(limit) = self.added.remove(parameter).filter(|_| parameter == OLD_LIMIT) {
            self.added.insert(NEW_LIMIT.to_owned(), limit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_openai_is_told_not_to_store_the_request() {
        let body = |host| Dialect::first_tried_with(host, 9).applied_to(json!({}));
        assert_eq!(body("api.openai.com"), json!({"temperature": 0, "max_completion_tokens": 9, "store": false}));
        assert_eq!(body("localhost:11434"), json!({"temperature": 0, "max_tokens": 9}));
    }
}
