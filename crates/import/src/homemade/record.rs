//! Reads one JSON object, or one row of a table, as a turn.

use serde_json::Value;

use super::WrittenTurn;
use super::parties::is_never_a_speaker;
use super::stamp::Stamp;
use crate::labels::Role;

// Each list is best first, in lower case without punctuation.
pub const TEXT_KEYS: [&str; 12] = [
    "text",
    "transcript",
    "utterance",
    "content",
    "message",
    "said",
    "speech",
    "dialogue",
    "line",
    "words",
    "punctuatedword",
    "word",
];
const SPEAKER_KEYS: [&str; 12] = [
    "speaker",
    "speakerlabel",
    "speakername",
    "role",
    "who",
    "from",
    "party",
    "participant",
    "author",
    "actor",
    "side",
    "speakerid",
];
/// These often hold something else, so they count only when they name a role.
const HINT_KEYS: [&str; 4] = ["source", "channel", "label", "sender"];
/// An event's name may hold its speaker, as `agent_said` does.
const EVENT_KEYS: [&str; 6] = ["event", "type", "kind", "eventtype", "name", "direction"];
/// Fields that hold the rest of an event.
const WRAPPER_KEYS: [&str; 3] = ["data", "payload", "details"];
/// A field is a start when its name begins with one of these. Times from the call's start come first.
const START_PREFIXES: [&str; 12] =
    ["start", "begin", "secondsfromstart", "offset", "elapsed", "rel", "seconds", "time", "t", "at", "created", "date"];
const END_PREFIXES: [&str; 2] = ["end", "stop"];
/// What may follow such a prefix.
const TIME_SUFFIXES: [&str; 14] =
    ["", "time", "stamp", "at", "ed", "edat", "s", "sec", "secs", "seconds", "ms", "utc", "iso", "offset"];
/// An event named with one of these is a draft of words that come again whole.
const DRAFT_WORDS: [&str; 4] = ["partial", "interim", "delta", "chunk"];

/// An object's fields, whatever the case and punctuation of their names.
pub struct Fields<'a>(Vec<(String, &'a Value)>);

impl<'a> Fields<'a> {
    pub fn of(object: &'a Value) -> Self {
        let own = |object: &'a Value| {
            let fields = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            fields.map(|(key, value)| (plain_key(key), value))
        };
        let mut fields = Self(own(object).collect());
        let wrapped: Vec<_> = WRAPPER_KEYS.iter().filter_map(|key| fields.get(key)).flat_map(own).collect();
        fields.0.extend(wrapped);
        fields
    }

    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, value)| *value)
    }

    pub fn values(&self) -> impl Iterator<Item = &'a Value> {
        self.0.iter().map(|(_, value)| *value)
    }

    /// The first of `keys` that holds text or a number.
    pub fn scalar(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| scalar(self.get(key)?))
    }

    fn time(&self, prefixes: &[&str]) -> Option<Stamp> {
        prefixes.iter().find_map(|prefix| {
            let mut named = self.0.iter().filter(|(key, _)| key.strip_prefix(prefix).is_some_and(is_time_suffix));
            named.find_map(|(key, value)| Some(with_unit_of(key, Stamp::from_json(value)?)))
        })
    }

    fn label(&self) -> Option<String> {
        let stated = self.scalar(&SPEAKER_KEYS);
        let numbered = |label: String| if label.parse::<u32>().is_ok() { format!("speaker {label}") } else { label };
        let mut hints = HINT_KEYS.iter().chain(&EVENT_KEYS).filter_map(|key| scalar(self.get(key)?));
        let hinted = || hints.find(|hint| Role::of(hint) != Role::Unknown);
        stated.map(numbered).or_else(hinted)
    }

    fn is_draft(&self) -> bool {
        let is_false = |key| self.get(key).is_some_and(|value| value == false);
        let event = earwitness_model::text::name_words(&self.scalar(&EVENT_KEYS).unwrap_or_default());
        is_false("isfinal") || is_false("final") || event.iter().any(|word| DRAFT_WORDS.contains(&word.as_str()))
    }
}

pub fn plain_key(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_time_suffix(suffix: &str) -> bool {
    let is_known = |rest: &str| TIME_SUFFIXES.contains(&rest);
    TIME_SUFFIXES.iter().any(|first| suffix.strip_prefix(first).is_some_and(is_known))
}

fn with_unit_of(key: &str, stamp: Stamp) -> Stamp {
    match key {
        _ if key.ends_with("ms") => stamp.in_unit(1.0),
        _ if key.contains("sec") => stamp.in_unit(1000.0),
        _ => stamp,
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Text, or a chat message's list of parts.
fn words(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => {
            let texts: Vec<&str> = parts
                .iter()
                .filter_map(|part| part.as_str().or(part["text"].as_str()).or(part["transcript"].as_str()))
                .collect();
            (!texts.is_empty()).then(|| texts.join(" "))
        }
        _ => None,
    }
}

/// Usually one turn. An exchange such as `{"agent": "...", "caller": "..."}` is two, and any other entry none.
pub fn turns(record: &Value) -> Vec<WrittenTurn> {
    if let Some([Value::String(label), Value::String(text)]) = record.as_array().map(Vec::as_slice) {
        return vec![WrittenTurn { label: Some(label.clone()), text: text.clone(), start: None, end: None }];
    }
    let fields = Fields::of(record);
    if fields.is_draft() {
        return Vec::new();
    }
    let (start, end) = (fields.time(&START_PREFIXES), fields.time(&END_PREFIXES));
    match TEXT_KEYS.iter().find_map(|key| words(fields.get(key)?)) {
        Some(text) => vec![WrittenTurn { label: fields.label(), text, start, end }],
        None => {
            exchange(record).map(|(label, text)| WrittenTurn { label: Some(label), text, start, end: None }).collect()
        }
    }
}

fn exchange(record: &Value) -> impl Iterator<Item = (String, String)> {
    let fields = record.as_object().into_iter().flatten();
    let of_speakers = fields.filter(|(key, _)| Role::of(key) != Role::Unknown && !is_never_a_speaker(key));
    of_speakers.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
}
