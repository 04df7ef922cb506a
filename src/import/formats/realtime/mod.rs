//! Event logs of speech-to-speech models. The vendors define the events; each logger adds its own times.

pub mod gemini;
pub mod openai;
mod reply;

use serde_json::Value;

use super::shared::{Draft, Json, epoch_ms};
use crate::import::document::Document;

/// A vendor's event, with the time that its logger gave it.
#[derive(Clone, Copy)]
struct Event<'a> {
    body: &'a Value,
    ms: Option<f64>,
}

/// The event that a line is, or that it wraps.
fn unwrap(line: &Value, is_event: fn(&Value) -> bool) -> Option<&Value> {
    line.as_object()?.values().chain([line]).find(|value| value.is_object() && is_event(value))
}

/// A log's sessions. `opens` says whether an event begins another, given the events of the current one.
fn sessions(
    document: &Document,
    is_event: fn(&Value) -> bool,
    opens: fn(&Value, &[Event]) -> bool,
) -> Vec<Vec<Event<'_>>> {
    let lines = document.values.iter().flat_map(|value| {
        value.as_array().or(value.at("events").as_array()).map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    let mut sessions: Vec<Vec<Event>> = Vec::new();
    for line in lines {
        let Some(body) = unwrap(line, is_event) else { continue };
        let event = Event { body, ms: logged_ms(line) };
        match sessions.last_mut().filter(|session| !opens(body, session)) {
            Some(session) => session.push(event),
            None => sessions.push(vec![event]),
        }
    }
    sessions
}

/// A date, an epoch, or a count from the logger's start: seconds, unless the key says milliseconds.
fn logged_ms(line: &Value) -> Option<f64> {
    const MILLISECONDS: [&str; 5] = ["t_ms", "ts_ms", "time_ms", "timestamp_ms", "elapsed_ms"];
    const ANY_UNIT: [&str; 11] =
        ["_at", "_ts", "_t", "timestamp", "ts", "time", "t", "at", "received_at", "logged_at", "elapsed"];
    MILLISECONDS
        .iter()
        .find_map(|key| line.number(key))
        .or_else(|| ANY_UNIT.iter().find_map(|key| epoch_ms(line.at(key))))
}

fn draft(session_id: Option<&str>, events: &[Event]) -> Draft {
    let mut draft = Draft::new(session_id, events.iter().find_map(|event| event.ms));
    draft.recorded(None, "The model keeps no recording. Put your carrier's dual-channel recording beside the log.");
    draft
}
