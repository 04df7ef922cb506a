//! Whether a file that no reader took looks like part of a call all the same.

use std::path::Path;
use std::sync::LazyLock;

use earwitness_audio::AUDIO_EXTENSIONS;
use earwitness_model::error::FileError;
use earwitness_model::files::has_extension;
use earwitness_model::pattern::built_in;
use regex::bytes::Regex;
use serde_json::Value;

use crate::document::Document;
use crate::formats::{self, Json};
use crate::homemade::{content_of, is_named_transcript};
use crate::leftovers::Content;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";
const JSON_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
/// Keys that identify a call or hold its parts, in home-made logs and in every platform's export.
const CALL_KEYS: &str = "call_?id|call_?sid|conversation_?id|session_?id|job_?id|room_?id|study_id|orgId|event_id|\
    t_ms|speaker|transcript|chat_history|secondsFromStart|resourceSpans|serverContent|setupComplete|turn\\.number";
/// Keys that calls share with much else.
const COMMON_KEYS: &str = "event|role|trace_?id|segments|utterances|artifact";
const TIME_KEYS: [&str; 7] = ["t", "ts", "t_ms", "time", "timestamp", "at", "elapsed"];
const WORDS_KEYS: [&str; 8] =
    ["transcript", "transcription", "text", "turns", "messages", "conversation", "dialog", "utterances"];
/// Shorter text under one of those keys is a file's name or a status.
const FEWEST_WORDS: usize = 8;

static CALL_KEY: LazyLock<Regex> = LazyLock::new(|| quoted(CALL_KEYS));
static COMMON_KEY: LazyLock<Regex> = LazyLock::new(|| quoted(COMMON_KEYS));

fn quoted(keys: &str) -> Regex {
    built_in(Regex::new(&format!(r#"(?i-u)["'](?:{keys})["']\s*:"#)))
}

/// What an unreadable file seems to be. This decides whom it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resembles {
    /// It is an error, whatever lies beside it.
    Export,
    /// It leaves the call of its recording in doubt, and is an error if it has none.
    Call,
    /// It leaves the call of its recording in doubt, unless that has an event log.
    Log,
    /// A log in which no talk or tool shows. It leaves the call of its recording in doubt only if that has no words.
    BareLog,
    /// It leaves the call of a recording that is named like it in doubt, unless that has a log or a transcript.
    Transcript,
}

#[derive(Clone, Debug)]
pub struct Unreadable {
    pub error: FileError,
    pub resembles: Resembles,
}

/// Whether the start of a large file gives any reason to parse all of it.
pub fn has_keys_of_a_call(start: &str) -> bool {
    CALL_KEY.is_match(start.as_bytes()) || COMMON_KEY.is_match(start.as_bytes())
}

/// For a file that is too large or damaged to be read. `text` is as much of it as there is.
pub fn of_damaged(path: &Path, text: &str) -> Option<Resembles> {
    let is_json = text.trim_start().starts_with('{') || has_extension(path, &JSON_EXTENSIONS);
    let has_call_key = CALL_KEY.is_match(text.as_bytes());
    if formats::looks_like_export(text) {
        Some(Resembles::Export)
    } else if is_json && has_call_key {
        Some(Resembles::Call)
    } else if has_extension(path, &["jsonl", "ndjson"]) || has_call_key {
        Some(Resembles::Log)
    } else {
        let holds_nothing = stand_in_cause(text).is_some();
        let is_namesake = || has_extension(path, &["txt", "text", "csv", "tsv"]) && has_namesake_recording(path);
        (is_json || holds_nothing || is_named_transcript(path) || is_namesake()).then_some(Resembles::Transcript)
    }
}

/// For sound JSON in no known format, with the cause to give.
pub fn of_unknown(document: &Document) -> Option<(Resembles, &'static str)> {
    if let Some(entries) = event_list(document).filter(|entries| !are_measurements(entries)) {
        let cause = "its events are in no known format; `earwitness inspect` prints a mapping to start from";
        return Some((if entries.iter().any(has_talk) { Resembles::Log } else { Resembles::BareLog }, cause));
    }
    let cause = "it looks like the call's transcript, but no turns were found in it; give each a speaker and a text";
    if document.values.len() > 1 && has_namesake_recording(&document.path) {
        return Some((Resembles::Transcript, "its lines are in no known format; a mapping can name their fields"));
    }
    let has_words =
        is_named_transcript(&document.path) || document.values.iter().any(|value| holds_words(value, false));
    has_words.then_some((Resembles::Transcript, cause))
}

/// Whether a recording beside it has the very same name, as `7.mp3` has for `7.txt`.
fn has_namesake_recording(path: &Path) -> bool {
    AUDIO_EXTENSIONS.iter().any(|extension| path.with_extension(extension).is_file())
}

/// Why a file holds nothing of what its name promises.
pub fn stand_in_cause(text: &str) -> Option<&'static str> {
    if text.trim().is_empty() {
        Some("the file is empty; export the call again")
    } else if text.starts_with(LFS_POINTER) {
        Some("it is a Git LFS pointer; fetch the file with `git lfs pull`")
    } else {
        None
    }
}

/// The document's timed entries: its lines, its array, or the array under `events`.
fn event_list(document: &Document) -> Option<&[Value]> {
    let entries = document.entries();
    let is_timed = |entry: &&Value| {
        let mut keys = entry.as_object().into_iter().flat_map(|fields| fields.keys());
        keys.any(|key| TIME_KEYS.contains(&key.as_str()) || key.to_lowercase().contains("time") || key.ends_with("_ms"))
    };
    (entries.len() > 1 && 2 * entries.iter().filter(is_timed).count() > entries.len()).then_some(entries)
}

/// Rows of one kind with no talk or tool in them, such as the timings of each turn.
fn are_measurements(entries: &[Value]) -> bool {
    let kind = |entry: &Value| {
        (
            entry.either(&["event", "type", "kind", "name"]).clone(),
            entry.as_object().map(|it| it.keys().cloned().collect::<Vec<_>>()),
        )
    };
    entries.iter().all(|entry| kind(entry) == kind(&entries[0]) && !has_talk(entry))
}

fn has_talk(entry: &Value) -> bool {
    content_of(entry) != Content::Nothing || entry.as_object().is_some_and(|it| it.values().any(is_phrase))
}

fn is_phrase(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(' '))
}

fn holds_words(value: &Value, is_under_words_key: bool) -> bool {
    match value {
        Value::String(text) => is_under_words_key && text.split_whitespace().nth(FEWEST_WORDS - 1).is_some(),
        Value::Array(items) => items.iter().any(|item| holds_words(item, is_under_words_key)),
        Value::Object(fields) => fields.iter().any(|(key, field)| {
            holds_words(field, is_under_words_key || WORDS_KEYS.contains(&key.to_lowercase().as_str()))
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unknown(text: &str) -> Option<Resembles> {
        of_unknown(&Document::parse("7.json", text).unwrap()).map(|(resembles, _)| resembles)
    }

    #[test]
    fn a_damaged_file_is_known_by_its_keys_or_its_name() {
        for (name, text, expected) in [
            ("a.json", r#"{"call_id": "c1", "call_type": "phone_call", "agent_id": "#, Some(Resembles::Export)),
            ("a.json", r#"{"call_id": "c1", "call_ty"#, Some(Resembles::Call)),
            ("a.jsonl", "", Some(Resembles::Log)),
            ("a.txt", "\n", Some(Resembles::Transcript)),
            ("a-transcript.txt", "All in one paragraph.", Some(Resembles::Transcript)),
            ("transcripts/a.txt", "All in one paragraph.", Some(Resembles::Transcript)),
            ("notes.txt", "Ring the shop.", None),
            ("server.log", "10:00:01 INFO listening", None),
        ] {
            assert_eq!(of_damaged(Path::new(name), text), expected, "{name}");
        }
    }

    #[test]
    fn sound_json_counts_only_with_events_or_words() {
        assert_eq!(unknown(r#"[{"kind": "open", "ts": 1}, {"kind": "close", "ts": 2}]"#), Some(Resembles::BareLog));
        assert_eq!(
            unknown(r#"[{"kind": "open", "ts": 1}, {"heard": "A table for two", "ts": 2}]"#),
            Some(Resembles::Log)
        );
        let words = r#"{"body": {"transcript": "Good morning, this is the bike shop on Mill Lane."}}"#;
        assert_eq!(unknown(words), Some(Resembles::Transcript));
        assert_eq!(unknown(r#"{"call_sid": "CA1", "transcript": "7.txt", "start_time": 5}"#), None);
    }
}
