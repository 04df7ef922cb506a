//! What the importers have in common.

mod builder;
mod json;
mod logged_time;
pub mod otel;
mod outcome;
mod payloads;
mod voice_tags;

use std::collections::HashMap;

pub use builder::{CallBuilder, length_ms, seconds, seconds_as_ms, timing};
use earwitness_model::call::Call;
use earwitness_model::error::{FileError, Result};
pub use json::{Json, declarations, embedded, epoch_ms, python_literal, unquoted};
pub use logged_time::logged_ms;
pub use outcome::failure;
pub use payloads::{drop_payloads, is_payload};
use serde_json::Value;
pub use voice_tags::without_voice_tags;

use crate::document::Document;

/// The values that `fits`, whether bare, in arrays, or inside the wrappers of webhooks, lists and loggers.
/// The outermost wrapper may be a user's own, with any key.
pub fn records(document: &Document, fits: fn(&Value) -> bool) -> Vec<&Value> {
    fn collect<'a>(value: &'a Value, is_outermost: bool, fits: fn(&Value) -> bool, found: &mut Vec<&'a Value>) {
        const WRAPPERS: [&str; 9] =
            ["data", "body", "payload", "message", "call", "calls", "conversations", "results", "items"];
        match value {
            Value::Array(values) => values.iter().for_each(|value| collect(value, is_outermost, fits, found)),
            Value::Object(_) if fits(value) => found.push(value),
            Value::Object(map) => {
                for (key, inner) in map {
                    if WRAPPERS.contains(&key.as_str()) || (is_outermost && inner.is_object()) {
                        collect(inner, false, fits, found);
                    }
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    document.values.iter().for_each(|value| collect(value, true, fits, &mut found));
    found
}

/// The lines of a logger's file: its values, or the elements of its array or of its `events`.
pub fn log_lines(document: &Document) -> impl Iterator<Item = &Value> {
    document.values.iter().flat_map(|value| {
        value.as_array().or(value.at("events").as_array()).map_or(std::slice::from_ref(value), Vec::as_slice)
    })
}

/// The calls that were read, each once: a webhook log repeats a call as it fills in, so its fullest copy stays.
/// With none, the error says what was `expected`.
pub fn distinct(document: &Document, read: impl IntoIterator<Item = Call>, expected: &str) -> Result<Vec<Call>> {
    let fullness = |call: &Call| (call.raw.len(), call.end.as_ref().is_some_and(|end| end.reason.is_some()));
    let mut calls: Vec<Call> = Vec::new();
    let mut places = HashMap::new();
    for call in read {
        let place = call.session_id.clone().map_or(calls.len(), |id| *places.entry(id).or_insert(calls.len()));
        match calls.get_mut(place) {
            Some(kept) if fullness(&call) >= fullness(kept) => *kept = call,
            Some(_) => {}
            None => calls.push(call),
        }
    }
    if calls.is_empty() {
        let cause = format!("expected {expected}; check the file, or leave out --input-format");
        return Err(FileError::new(&document.path, cause));
    }
    Ok(calls)
}

/// How to get the recording, from the first of `keys` at which `record` has a link.
/// The link itself is a secret, and is never shown or fetched.
pub fn download_advice(record: &Value, keys: &[&str], session_id: Option<&str>) -> String {
    let name = session_id.unwrap_or("call");
    match keys.iter().find(|key| record.text(key).is_some()) {
        Some(key) => format!("Download the file at {key} and save it beside the export as {name}.wav (or .mp3)."),
        None => format!("The export has no link to a recording. If you have one, save it beside it as {name}.wav."),
    }
}

#[cfg(test)]
pub mod testing {
    use earwitness_model::call::{CallMs, SignalKind, Stage, Timing, ToolOutcome};
    use earwitness_model::testing::span;

    use super::*;
    use crate::formats::ALL;

    pub fn fixture(name: &str) -> Document {
        Document::read(&earwitness_model::testing::in_repository("fixtures/formats").join(name)).unwrap()
    }

    /// The calls of a document, read by the one importer that recognises it.
    pub fn calls(document: &Document) -> Vec<Call> {
        let fitting: Vec<_> = ALL.iter().filter(|importer| (importer.probe)(document)).collect();
        assert_eq!(fitting.len(), 1, "{fitting:?}");
        let mut calls = (fitting[0].read)(document).unwrap();
        calls.iter_mut().for_each(Call::sort);
        calls
    }

    pub fn open(name: &str) -> Call {
        calls(&fixture(name)).remove(0)
    }

    pub fn read(value: &Value) -> Call {
        calls(&Document::parse("call.json", value.to_string()).unwrap()).remove(0)
    }

    pub fn spoken(start_ms: i64, end_ms: i64) -> Timing {
        Timing::Spoken(span(start_ms, end_ms))
    }

    pub fn lines(call: &Call) -> Vec<(&str, Timing)> {
        call.utterances.iter().map(|line| (line.text.as_str(), line.timing)).collect()
    }

    pub fn outcomes(call: &Call) -> Vec<(&str, ToolOutcome)> {
        call.tool_calls.iter().map(|tool| (tool.name.as_str(), tool.outcome)).collect()
    }

    pub fn states(call: &Call) -> Vec<(&str, i64)> {
        call.states.iter().map(|state| (state.id.as_str(), state.entered.0)).collect()
    }

    /// Each stage with its start and end, in order of their ends.
    pub fn timings(call: &Call) -> Vec<(Stage, i64, i64)> {
        call.stage_timings.iter().map(|timing| (timing.stage, timing.span.start.0, timing.span.end.0)).collect()
    }

    pub fn signal_times(call: &Call, kind: SignalKind) -> Vec<i64> {
        call.signals.iter().filter(|signal| signal.kind == kind).map(|signal| signal.at.0).collect()
    }

    pub fn error_stages(call: &Call) -> Vec<Option<Stage>> {
        call.signals.iter().filter(|signal| signal.kind == SignalKind::Error).map(|signal| signal.stage).collect()
    }

    pub fn tools_at(call: &Call, at_ms: i64) -> Vec<&str> {
        call.tools_in_force(CallMs(at_ms)).unwrap().iter().map(|tool| tool.name.as_str()).collect()
    }

    pub fn declared(call: &Call) -> Option<Vec<&str>> {
        call.declared_tools.as_ref().map(|tools| tools.iter().map(|tool| tool.name.as_str()).collect())
    }
}
