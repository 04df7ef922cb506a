//! Event logs of speech-to-speech models. The vendors define the events; each logger adds its own times.

pub mod gemini;
pub mod openai;
mod reply;

use serde_json::Value;

use super::shared::{CallBuilder, log_lines, logged_ms};
use crate::document::Document;

/// A vendor's event, with the time that its logger gave it.
#[derive(Clone, Copy)]
struct Event<'a> {
    body: &'a Value,
    ms: Option<f64>,
}

/// The event that a line is, or that it wraps.
fn event_in(line: &Value, is_event: fn(&Value) -> bool) -> Option<&Value> {
    line.as_object()?.values().chain([line]).find(|value| value.is_object() && is_event(value))
}

/// A log's sessions. `opens` says whether an event begins another, given the events of the current one.
fn sessions(
    document: &Document,
    is_event: fn(&Value) -> bool,
    opens: fn(Event, &[Event]) -> bool,
) -> Vec<Vec<Event<'_>>> {
    let mut sessions: Vec<Vec<Event>> = Vec::new();
    for line in log_lines(document) {
        let Some(body) = event_in(line, is_event) else { continue };
        let event = Event { body, ms: logged_ms(line) };
        match sessions.last_mut().filter(|session| !opens(event, session)) {
            Some(session) => session.push(event),
            None => sessions.push(vec![event]),
        }
    }
    sessions
}

fn start_call(session_id: Option<&str>, events: &[Event]) -> CallBuilder {
    let mut builder = CallBuilder::new(session_id, events.iter().find_map(|event| event.ms));
    builder.describe_recording(
        None,
        "The model keeps no recording. Put your carrier's dual-channel recording beside the log.",
    );
    builder
}
