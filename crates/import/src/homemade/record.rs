//! Reads one JSON object, or one row of a table, as a turn.

use earwitness_model::text::name_words;
use serde_json::Value;

use super::parties::is_never_a_speaker;
use super::stamp::Stamp;
use super::{WrittenTurn, phrases, tools};
use crate::labels::Role;
use crate::leftovers::Content;

// Each list is best first, in lower case without punctuation. Spreadsheets have Spanish and Romanian headings too.
pub const TEXT_KEYS: [&str; 21] = [
    "text",
    "transcript",
    "utterance",
    "content",
    "parts",
    "message",
    "said",
    "speech",
    "dialogue",
    "line",
    "refusal",
    "texto",
    "mensaje",
    "transcripción",
    "transcripcion",
    "mesaj",
    "replică",
    "words",
    "punctuatedword",
    "word",
    "value",
];
const SPEAKER_KEYS: [&str; 18] = [
    "speaker",
    "speakerlabel",
    "speakername",
    "role",
    "participantrole",
    "who",
    "from",
    "party",
    "participant",
    "author",
    "actor",
    "side",
    "speakerid",
    "participantid",
    "hablante",
    "locutor",
    "rol",
    "vorbitor",
];
/// These often hold something else, so they count only when they name a role.
const HINT_KEYS: [&str; 5] = ["source", "channel", "label", "sender", "user"];
/// An event's name may hold its speaker, as `agent_said` does.
const EVENT_KEYS: [&str; 8] = ["event", "type", "kind", "eventtype", "messagetype", "action", "name", "direction"];
/// Fields that hold the rest of an event.
const WRAPPER_KEYS: [&str; 8] = ["data", "payload", "details", "message", "content", "value", "timespan", "audio"];
/// A field is a start when its name begins with one of these. Times from the call's start come first.
const START_PREFIXES: [&str; 17] = [
    "start",
    "begin",
    "secondsfromstart",
    "offset",
    "elapsed",
    "rel",
    "seconds",
    "time",
    "t",
    "at",
    "created",
    "date",
    "inicio",
    "tiempo",
    "hora",
    "început",
    "timp",
];
const END_PREFIXES: [&str; 4] = ["end", "stop", "fin", "sfârșit"];
/// What may follow such a prefix.
const TIME_SUFFIXES: [&str; 15] =
    ["", "time", "stamp", "at", "ed", "edat", "s", "sec", "secs", "seconds", "ms", "millis", "utc", "iso", "offset"];
/// An event named with one of these is a draft or an echo of words that come again whole.
const DRAFT_WORDS: [&str; 5] = ["partial", "interim", "delta", "chunk", "history"];
/// An event named with one of these may hold speech, though it does not say whose.
const SPEECH_WORDS: [&str; 13] = [
    "said",
    "say",
    "says",
    "speak",
    "spoke",
    "speech",
    "utter",
    "utterance",
    "transcript",
    "transcription",
    "reply",
    "tts",
    "stt",
];
/// A key that ends in one of these describes a party, as `agent_voice` does.
const SETTING_WORDS: [&str; 4] = ["model", "provider", "voice", "version"];
/// Under these keys an entry holds what the agent opens the call with.
const GREETING_KEYS: [&str; 2] = ["greeting", "firstmessage"];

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

    /// The first of `keys` that is present.
    pub fn first(&self, keys: &[&str]) -> Option<&'a Value> {
        keys.iter().find_map(|key| self.get(key))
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

    pub fn turn_number(&self) -> Option<u64> {
        self.first(&["turn", "turnindex", "turnnumber", "turnid"])?.as_u64()
    }

    /// From two fields, or from one that holds both.
    pub fn times(&self) -> (Option<Stamp>, Option<Stamp>) {
        match self.get("timestamp").and_then(Value::as_array).map(Vec::as_slice) {
            Some([start, end]) => (Stamp::from_json(start), Stamp::from_json(end)),
            _ => (self.time(&START_PREFIXES), self.time(&END_PREFIXES)),
        }
    }

    /// A wrapper may have the same key as the text inside it.
    fn text(&self) -> Option<String> {
        TEXT_KEYS.iter().find_map(|key| self.0.iter().filter(|(own, _)| own == key).find_map(|(_, value)| words(value)))
    }

    /// Whisper gives a word its `probability`, and `transcribe` gives a segment one for each of its words.
    fn sureness_percent(&self) -> Vec<u8> {
        let Some(given) = self.first(&["wordprobabilities", "probability"]) else { return Vec::new() };
        let each = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        each.iter().filter_map(Value::as_f64).map(|share| (share * 100.0).round() as u8).collect()
    }

    fn is_event_with(&self, words: &[&str]) -> bool {
        name_words(&self.scalar(&EVENT_KEYS).unwrap_or_default()).iter().any(|word| words.contains(&word.as_str()))
    }

    fn label(&self) -> Option<String> {
        let stated = self.scalar(&SPEAKER_KEYS);
        let numbered = |label: String| if label.parse::<u32>().is_ok() { format!("speaker {label}") } else { label };
        let mut hints = HINT_KEYS.iter().chain(&EVENT_KEYS).filter_map(|key| scalar(self.get(key)?));
        let hinted = || hints.find(|hint| Role::of(hint) != Role::Unknown);
        stated.map(numbered).or_else(hinted)
    }

    fn is_draft(&self) -> bool {
        self.first(&["isfinal", "final"]).is_some_and(|value| value == false) || self.is_event_with(&DRAFT_WORDS)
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
        _ if key.ends_with("ms") || key.ends_with("millis") => stamp.in_unit(1.0),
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

/// Text, or a chat message's list of parts without those that hold the model's reasoning.
fn words(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => {
            let is_said = |part: &&Value| part["thought"] != true && part["type"] != "reasoning";
            let texts = parts.iter().filter(is_said).filter_map(|part| {
                [part, &part["text"], &part["transcript"], &part["refusal"]].into_iter().find_map(Value::as_str)
            });
            Some(texts.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
        }
        _ => None,
    }
}

/// What one entry of a list is.
pub enum Record {
    /// Usually one. There are more where a recogniser's word times show a pause.
    Turns(Vec<WrittenTurn>),
    /// Turns under their speakers' names, as in `{"agent": "...", "caller": "..."}`.
    Exchange(Vec<WrittenTurn>),
    Draft(String),
    Other(Content),
}

impl Record {
    pub fn of(entry: &Value) -> Self {
        if let Some([Value::String(label), Value::String(text)]) = entry.as_array().map(Vec::as_slice) {
            return Self::Turns(vec![WrittenTurn {
                label: Some(label.clone()),
                text: text.clone(),
                ..WrittenTurn::default()
            }]);
        }
        let fields = Fields::of(entry);
        let is_about_a_tool = tools::is_about_a_tool(&fields);
        let text = fields.text().filter(|_| !is_about_a_tool);
        if fields.is_draft() {
            return Self::Draft(text.unwrap_or_default());
        }
        let (start, end) = fields.times();
        let turn = WrittenTurn {
            start,
            end,
            number: fields.turn_number(),
            tool_steps: tools::steps_in(&fields),
            ..WrittenTurn::default()
        };
        match text {
            Some(text) if fields.label().is_none() && end.is_none() && turn.tool_steps.is_empty() => {
                Self::Other(if fields.is_event_with(&SPEECH_WORDS) { Content::Words(text) } else { Content::Nothing })
            }
            Some(text) => {
                let whole =
                    WrittenTurn { label: fields.label(), text, sureness_percent: fields.sureness_percent(), ..turn };
                let words = fields.get("words").and_then(Value::as_array).into_iter().flatten();
                Self::Turns(phrases::split(whole, words.map(word).collect()))
            }
            None if is_about_a_tool && turn.tool_steps.is_empty() => Self::Other(Content::ToolCall),
            None if is_about_a_tool => Self::Turns(vec![turn]),
            None => exchange(entry, turn),
        }
    }
}

fn word(entry: &Value) -> WrittenTurn {
    let fields = Fields::of(entry);
    let (start, end) = fields.times();
    let text = fields.text().unwrap_or_default();
    WrittenTurn { text, start, end, sureness_percent: fields.sureness_percent(), ..WrittenTurn::default() }
}

/// `shared` has the entry's time and its tools, which run before the last of its turns.
fn exchange(entry: &Value, shared: WrittenTurn) -> Record {
    let turn = |(key, value): (&String, &Value)| {
        let label = if GREETING_KEYS.contains(&plain_key(key).as_str()) { "agent" } else { key };
        let is_setting = name_words(key).last().is_some_and(|last| SETTING_WORDS.contains(&last.as_str()));
        let is_speaker = Role::of(label) != Role::Unknown && !is_never_a_speaker(label) && !is_setting;
        let text = is_speaker.then(|| value.as_str().map(str::to_owned).or_else(|| Fields::of(value).text()))??;
        Some(WrittenTurn { label: Some(label.to_owned()), text, start: shared.start, ..WrittenTurn::default() })
    };
    let mut turns: Vec<WrittenTurn> = entry.as_object().into_iter().flatten().filter_map(turn).collect();
    match (turns.is_empty(), shared.tool_steps.is_empty()) {
        (true, true) => Record::Other(Content::Nothing),
        (true, false) => Record::Turns(vec![shared]),
        (false, true) => Record::Exchange(turns),
        (false, false) => {
            turns.insert(turns.len() - 1, shared);
            Record::Exchange(turns)
        }
    }
}

/// What an entry that was not read seems to hold.
pub fn content_of(entry: &Value) -> Content {
    match Record::of(entry) {
        Record::Turns(turns) | Record::Exchange(turns) if turns.iter().any(|turn| !turn.tool_steps.is_empty()) => {
            Content::ToolCall
        }
        Record::Turns(turns) | Record::Exchange(turns) => {
            let is_speech = |turn: &&WrittenTurn| !turn.label.as_deref().is_some_and(is_never_a_speaker);
            let text = turns.iter().filter(is_speech).map(|turn| turn.text.as_str()).collect::<Vec<_>>().join(" ");
            // One word under a party's name is more often an id or a state.
            if text.trim().contains(' ') { Content::Words(text) } else { Content::Nothing }
        }
        Record::Draft(_) => Content::Nothing,
        Record::Other(content) => content,
    }
}
