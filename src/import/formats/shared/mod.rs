//! What the importers have in common.

mod draft;
mod json;
pub mod otel;
mod outcome;
mod secrets;

use std::collections::HashMap;

pub use draft::{Draft, seconds, timing};
pub use json::{Json, declarations, embedded, epoch_ms};
pub use outcome::failure;
use serde_json::Value;

use crate::call::Call;
use crate::error::{FileError, Result};
use crate::import::document::Document;

/// The values that `fits`, whether bare, in arrays, or inside the wrappers of webhooks, lists and loggers.
pub fn records(document: &Document, fits: fn(&Value) -> bool) -> Vec<&Value> {
    fn collect<'a>(value: &'a Value, fits: fn(&Value) -> bool, found: &mut Vec<&'a Value>) {
        const WRAPPERS: [&str; 9] =
            ["data", "body", "payload", "message", "call", "calls", "conversations", "results", "items"];
        match value {
            Value::Array(values) => values.iter().for_each(|value| collect(value, fits, found)),
            Value::Object(_) if fits(value) => found.push(value),
            Value::Object(map) => {
                WRAPPERS.iter().filter_map(|&key| map.get(key)).for_each(|value| collect(value, fits, found));
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    document.values.iter().for_each(|value| collect(value, fits, &mut found));
    found
}

/// The calls that were read, each once: a webhook log repeats a call as it fills in, so its fullest copy stays.
/// With none, the error says what was `expected`.
pub fn distinct(document: &Document, read: impl IntoIterator<Item = Call>, expected: &str) -> Result<Vec<Call>> {
    let mut calls: Vec<Call> = Vec::new();
    let mut places = HashMap::new();
    for call in read {
        let place = call.session_id.clone().map_or(calls.len(), |id| *places.entry(id).or_insert(calls.len()));
        match calls.get_mut(place) {
            Some(kept) if call.raw.len() >= kept.raw.len() => *kept = call,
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

/// How to get a recording whose URL is at `key`. The URL itself is a secret, and is never shown or fetched.
pub fn download(key: &str, session_id: Option<&str>) -> String {
    let name = session_id.unwrap_or("call");
    format!("Download the file at {key} and save it beside the export as {name}.wav (or .mp3).")
}

#[cfg(test)]
pub mod testing {
    use std::path::Path;

    use super::*;
    use crate::call::{Timing, ToolOutcome, time::span};
    use crate::import::formats::ALL;

    pub fn fixture(name: &str) -> Document {
        Document::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/formats").join(name)).unwrap()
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

    pub fn declared(call: &Call) -> Option<Vec<&str>> {
        call.declared_tools.as_ref().map(|tools| tools.iter().map(|tool| tool.name.as_str()).collect())
    }
}
