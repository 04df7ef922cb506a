//! Drafts a mapping for a log in no known format. It holds the log's field and event names, and none of its values.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use earwitness_model::text::{count, name_words};
use serde_json::Value;

use crate::formats::Json;
use crate::labels::Role;

const EVENT_FIELDS: [&str; 11] =
    ["event", "type", "kind", "event_type", "evt", "action", "Event", "Type", "Action", "name", "msg"];
const TIME_FIELDS: [&str; 7] = ["t_ms", "ts", "t", "time", "timestamp", "at", "elapsed"];
const MAX_EVENTS: usize = 40;

/// A native event, the words that suggest it, and the words of which its name must have one too.
const GUESSES: [(&str, &[&str], &[&str]); 7] = [
    ("tool_result", &["tool", "function"], &["result", "response", "output", "done", "end", "finished", "return"]),
    ("tool_call", &["tool", "function"], &[]),
    ("barge_in", &["barge", "interrupt", "interrupted", "interruption"], &[]),
    ("transfer", &["transfer", "transferred"], &[]),
    ("error", &["error", "exception"], &[]),
    ("call_start", &["start", "started", "begin", "connected", "answered"], &["call", "session", "stream"]),
    ("call_end", &["stop", "end", "ended", "hangup", "disconnected"], &["call", "session", "stream"]),
];
/// A native event's keys, each with the last parts of field names that often hold it.
const KEYS: [(&str, &str, &[&str]); 11] = [
    ("call_start", "session_id", &["session_id", "call_id", "call_sid"]),
    ("transcript", "speaker", SPEAKER_FIELDS),
    ("transcript", "text", TEXT_FIELDS),
    ("tool_call", "id", &["id", "tool_call_id"]),
    ("tool_call", "name", &["tool", "tool_name", "function", "fn", "name"]),
    ("tool_call", "arguments", &["arguments", "args", "params", "input"]),
    ("tool_result", "id", &["id", "tool_call_id"]),
    ("tool_result", "status", &["status", "ok", "success"]),
    ("tool_result", "result", &["result", "output", "response"]),
    ("error", "reason", &["reason", "message", "error"]),
    ("call_end", "reason", &["reason"]),
];
const SPEAKER_FIELDS: &[&str] = &["speaker", "role", "who"];
const TEXT_FIELDS: &[&str] = &["text", "transcript", "content", "utterance"];

#[derive(Default)]
struct Seen {
    entries: usize,
    fields: BTreeSet<String>,
}

/// TOML for `earwitness.toml`; `None` when the entries have no field for an event's name or for a time.
pub fn suggest(entries: &[Value]) -> Option<String> {
    let is_usual = |field: &str| 2 * entries.iter().filter(|entry| entry.has(field)).count() > entries.len();
    let event = EVENT_FIELDS.into_iter().find(|field| is_usual(field))?;
    let first_fields = fields(entries.first()?);
    let named_like_time = first_fields
        .iter()
        .map(String::as_str)
        .filter(|field| field.to_lowercase().contains("time") || field.ends_with("_ms"));
    let time = TIME_FIELDS.into_iter().chain(named_like_time).find(|field| is_usual(field))?;

    let mut seen: BTreeMap<&str, Seen> = BTreeMap::new();
    for entry in entries {
        let Some(name) = entry.text(event) else { continue };
        let seen = seen.entry(name).or_default();
        seen.entries += 1;
        seen.fields.extend(fields(entry).into_iter().filter(|field| field != event && field != time));
    }
    let unit = time_unit(time, entries);
    let mut toml = format!("[[mapping]]\nevent = {}\ntime = {}\ntime_unit = \"{unit}\"\n", quoted(event), quoted(time));
    toml.push_str(
        "# line_time = \"start\"   # or \"end\", if you know which a transcript's time marks\n\n[mapping.events]\n",
    );
    for (name, seen) in seen.iter().take(MAX_EVENTS) {
        let fields = seen.fields.iter().map(|field| field.escape_debug().to_string()).collect::<Vec<_>>().join(", ");
        let about = format!("{}{}{fields}", count(seen.entries, "line"), if fields.is_empty() { "" } else { ": " });
        let _ = match guess(name, &seen.fields) {
            Some(template) => writeln!(toml, "{} = {{ {template} }}   # {about}", quoted(name)),
            None => writeln!(toml, "# {} = {{ event = \"?\" }}   # {about}", quoted(name)),
        };
    }
    Some(toml)
}

/// JSON's strings are also TOML's.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// The entry's fields, and those of a wrapper such as `data` as dotted paths.
fn fields(entry: &Value) -> Vec<String> {
    let mut fields = Vec::new();
    for (key, value) in entry.as_object().into_iter().flatten() {
        match value.as_object().filter(|_| ["data", "payload", "details"].contains(&key.as_str())) {
            Some(inner) => fields.extend(inner.keys().map(|inner| format!("{key}.{inner}"))),
            None => fields.push(key.clone()),
        }
    }
    fields
}

fn time_unit(field: &str, entries: &[Value]) -> &'static str {
    const LONGEST_USUAL_CALL_S: f64 = 3600.0;
    let times = || entries.iter().filter_map(|entry| entry.number(field));
    let range = times().reduce(f64::max).zip(times().reduce(f64::min)).map_or(0.0, |(last, first)| last - first);
    if field.ends_with("ms") || range > LONGEST_USUAL_CALL_S { "ms" } else { "s" }
}

fn guess(name: &str, fields: &BTreeSet<String>) -> Option<String> {
    let field_for = |names: &[&str]| {
        names.iter().find_map(|wanted| fields.iter().find(|field| field.rsplit('.').next() == Some(wanted)))
    };
    let words = name_words(name);
    let has_one_of = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let fits = |(_, any, also): &&(&str, &[&str], &[&str])| {
        has_one_of(any) && (also.is_empty() || has_one_of(also) || (words.len() == 1 && also.contains(&"call")))
    };
    let is_speech = field_for(TEXT_FIELDS).is_some() && !has_one_of(&["partial", "interim", "delta"]);
    let event = GUESSES.iter().find(fits).map(|(event, ..)| *event).or(is_speech.then_some("transcript"))?;

    let mut keys = vec![format!("event = \"{event}\"")];
    if event == "transcript" && field_for(SPEAKER_FIELDS).is_none() {
        let is_caller = Role::of(name) < Role::Unknown || has_one_of(&["stt", "asr", "heard"]);
        keys.push(format!("speaker = \"{}\"", if is_caller { "caller" } else { "agent" }));
    }
    for (_, key, names) in KEYS.iter().filter(|(of, ..)| *of == event) {
        keys.extend(field_for(names).map(|field| format!("{key} = {}", quoted(&format!("${field}")))));
    }
    Some(keys.join(", "))
}
