//! What the arguments and the result of one tool call say.

use std::borrow::Cow;

use serde_json::Value;

use super::ids::Id;
use super::tool::{Tool, proposed_actions};
use crate::wording::{CHANGE, Meaning, Phrases, Sentence, name_words};

/// How many keys and values of the arguments or the result are read, and how much of each.
const MOST_FIELDS: usize = 300;
const MOST_CHARS: usize = 300;
/// Keys that say how the call went, and nothing of what it found.
const ENVELOPE_KEYS: [&str; 6] = ["ok", "success", "status", "message", "code", "query"];

#[derive(Debug, Default)]
pub struct Contents {
    pub arguments: Meaning,
    pub result: Meaning,
}

impl Contents {
    pub fn read(arguments: Option<&Value>, result: Option<&Value>, tool: &Tool, languages: &[&Phrases]) -> Self {
        // `update_order(status: "cancel")` cancels; a message that asks for a cancellation does not.
        let is_steered = tool.meaning.actions.is_empty() || tool.meaning.does(CHANGE) || tool.effect_is_guessed;
        let mut contents = Self::default();
        // An id says which record is meant, and not what is done to it.
        for field in fields(arguments).into_iter().filter(|&field| Id::of(field).is_none()) {
            each_sentence(field.key, languages, |key| contents.arguments.things.extend(key.topics()));
            each_sentence(field.value.as_str().unwrap_or_default(), languages, |value| {
                if value.words().count() == 1 {
                    contents.arguments.things.extend(value.things());
                    if is_steered {
                        contents.arguments.actions.extend(&value.outcomes() | &proposed_actions(value));
                    }
                }
            });
        }
        for field in fields(result) {
            each_sentence(field.key, languages, |key| {
                contents.result.things.extend(key.topics());
                // `email_sent: true` reports an action, and `updated_at` does not.
                if field.value.is_boolean() {
                    contents.result.actions.extend(key.outcomes());
                }
            });
            each_sentence(field.value.as_str().unwrap_or_default(), languages, |value| {
                contents.result.extend(Meaning { actions: value.outcomes(), things: value.topics() });
            });
        }
        contents
    }
}

/// The object or list that a text holds as JSON, which is how chat tools return one. Any other value as it is.
pub fn decoded(value: &Value) -> Cow<'_, Value> {
    let json = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    json.and_then(|text| serde_json::from_str(text).ok()).map_or(Cow::Borrowed(value), Cow::Owned)
}

/// Visits each sentence of `text` that denies nothing, in each language.
fn each_sentence(text: &str, languages: &[&Phrases], mut visit: impl FnMut(&Sentence)) {
    let text: String = text.chars().take(MOST_CHARS).collect();
    let pieces: Vec<_> = text.split(['.', '\n']).map(name_words).collect();
    for phrases in languages {
        let sentences = pieces.iter().flat_map(|piece| phrases.read(piece));
        sentences.filter(|sentence| !sentence.has_negation()).for_each(|sentence| visit(&sentence));
    }
}

/// A value at any depth, with the nearest key above it.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a Value,
}

/// The fields of `value` that hold something, the shallowest first.
pub fn fields(value: Option<&Value>) -> Vec<Field<'_>> {
    let mut found: Vec<_> = value.map(|value| Field { key: "", value }).into_iter().collect();
    let mut next = 0;
    while let Some(&Field { key, value }) = found.get(next) {
        let room = MOST_FIELDS.saturating_sub(found.len());
        match value {
            Value::Array(items) => found.extend(items.iter().take(room).map(|value| Field { key, value })),
            Value::Object(map) => found.extend(map.iter().take(room).map(|(key, value)| Field { key, value })),
            _ => {}
        }
        next += 1;
    }
    found.retain(|field| !is_blank(field.value));
    found
}

/// Whether a value holds nothing: null, false, zero, or only such values.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(map) => map.values().all(is_blank),
    }
}

/// Whether a lookup's result says that there is no such record.
pub fn found_nothing(result: &Value, languages: &[&Phrases]) -> bool {
    match result {
        Value::String(text) if !text.is_empty() => {
            let opens_with_no = |phrases: &&Phrases| phrases.read(text).first().is_some_and(Sentence::has_negation);
            languages.iter().any(opens_with_no)
        }
        Value::Object(map) => {
            let found: Vec<_> = map.iter().filter(|(key, _)| !ENVELOPE_KEYS.contains(&key.as_str())).collect();
            let says_so = ["found", "exists"].iter().any(|key| map.get(*key) == Some(&Value::Bool(false)));
            says_so || map.is_empty() || (!found.is_empty() && found.iter().all(|(_, value)| is_blank(value)))
        }
        _ => is_blank(result),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_empty_answer_is_told_from_a_record() {
        let is_empty = |result: &Value| found_nothing(result, &[Phrases::built_in("en").unwrap()]);
        let empty =
            [json!([]), json!({"ok": true, "visits": []}), json!({"found": false, "day": 3}), json!("No visits.")];
        let held =
            [json!([{"day": 3}]), json!({"status": "booked"}), json!({"id": 4, "notes": []}), json!("Monday at 9")];
        assert!(empty.iter().all(is_empty));
        assert!(!held.iter().any(is_empty));
    }
}
