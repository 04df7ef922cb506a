//! The native event log: JSON Lines, in any order.

mod assemble;
mod event;
mod line;
mod skipped;
mod wrapped;

use std::path::Path;

use assemble::Timed;
use earwitness_model::call::{Call, CallMs, RawEvent, Speaker};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files;
use event::{Event, Stamp};
pub use line::is_known_event;
use schemars::{Schema, schema_for};
use serde_json::json;
pub use wrapped::event_lines;

use crate::fit::Fit;
use crate::homemade;
use crate::leftovers::Content;

pub const NAME: &str = "native";
pub const LOG_FILE: &str = "events.jsonl";
const MAX_EVENTS: usize = 2_000_000;

/// How surely `sample`, the start of a file, is an event log.
pub fn score(sample: &str) -> Fit {
    /// Any log has shown what it is by then.
    const PROBED_LINES: usize = 200;
    // The usual log begins with `call_start`, and need not be read further until it is judged.
    let is_usual = sample.contains("\"t_ms\"") && sample.lines().next().is_some_and(|first| header(first).is_some());
    if is_usual && !sample.contains("\"assessment\"") {
        return Fit::Certain;
    }
    if !sample.contains("\"event\"") {
        return Fit::No;
    }
    let text = event_lines(sample);
    let lines = || text.lines().take(PROBED_LINES);
    let events: Vec<Event> = lines().flat_map(known_events).collect();
    let has = |is_wanted: fn(&Event) -> bool| events.iter().any(is_wanted);
    let is_grade = |event: &Event| matches!(event, Event::Assessment(_));
    let is_about_a_call = |event: &Event| matches!(event, Event::CallStart(_) | Event::Labels { .. });
    let only_grades = has(is_grade) && events.iter().all(|event| is_grade(event) || is_about_a_call(event));
    // A home-made log may share an event's name with this one, and have its talk under names of its own.
    let is_unread_talk = |line: &str| {
        let entry = serde_json::from_str(line).unwrap_or_default();
        known_events(line).next().is_none() && matches!(homemade::content_of(&entry), Content::Words(_))
    };
    let speaks = |wanted| events.iter().any(|it| matches!(it, Event::Transcript { speaker, .. } if *speaker == wanted));
    let has_substance = Speaker::BOTH.into_iter().all(speaks)
        || has(|it| matches!(it, Event::StateEnter(_) | Event::AudioPushed { .. } | Event::ToolCall { .. }));
    if only_grades || !has(|event| !matches!(event, Event::Error { .. })) {
        Fit::No
    } else if !has_substance && lines().any(is_unread_talk) {
        Fit::Faint
    } else if has(|it| matches!(it, Event::CallStart(_) | Event::StateEnter(_) | Event::Transcript { .. })) {
        Fit::Certain
    } else {
        Fit::Possible
    }
}

fn known_events(text: &str) -> impl Iterator<Item = Event> {
    text.lines().filter(|text| text.contains("\"event\"")).filter_map(|text| line::parse(text).ok()?.event)
}

/// What `call_start` says, if it is in `text`: enough to name the call and find its recording.
pub fn header(text: &str) -> Option<Call> {
    let start = known_events(text).find(|event| matches!(event, Event::CallStart(_)))?;
    Some(assemble::call([Timed { at: CallMs(0), reply_id: None, event: start }]))
}

pub fn read_file(path: &Path) -> Result<Call> {
    refuse_too_many_lines(path)?;
    read(path, &files::read_text(path)?)
}

/// Counts them without keeping any, so that a refusal is quick and takes no memory.
pub fn refuse_too_many_lines(path: &Path) -> Result<()> {
    if files::has_more_lines_than(path, MAX_EVENTS)? { Err(too_many_lines(path)) } else { Ok(()) }
}

fn too_many_lines(path: &Path) -> FileError {
    FileError::new(path, format!("it has over {MAX_EVENTS} lines; keep one call in each log"))
}

pub fn read(path: &Path, text: &str) -> Result<Call> {
    let text = event_lines(text);
    let (mut lines, mut bad) = (Vec::new(), Vec::new());
    for (text, number) in text.lines().map(str::trim).zip(1..).filter(|(text, _)| !text.is_empty()) {
        match line::parse(text) {
            Ok(line) => lines.push((number, text, line)),
            Err(cause) => bad.push((number, text, cause)),
        }
        if lines.len() + bad.len() > MAX_EVENTS {
            return Err(too_many_lines(path));
        }
    }
    let zero = clock_zero(lines.iter().map(|(_, _, line)| line));
    let (mut events, mut raw, mut times) = (Vec::new(), Vec::new(), Vec::new());
    for (number, text, line) in lines {
        let from_wall_clock =
            || CallMs::from_logged((line.ts?.as_microsecond() - zero?.as_microsecond()) as f64 / 1000.0);
        match line.t_ms.or_else(from_wall_clock) {
            Some(at) => {
                raw.push(RawEvent { at, name: line.name, json: text.to_owned() });
                events.extend(line.event.map(|event| Timed { at, reply_id: line.reply_id, event }));
                times.push((number, at));
            }
            None => bad.push((number, text, "`ts` is over 48 hours from the call's start".into())),
        }
    }
    if events.is_empty() {
        let cause = bad
            .first()
            .map_or("it holds no known event".to_owned(), |(number, _, cause)| format!("line {number}: {cause}"));
        return Err(FileError::new(
            path,
            format!("{cause}. An event log has one JSON object a line; see `earwitness schema log`"),
        ));
    }
    events.sort_by_key(|timed| timed.at);
    if let [first, second, ..] = session_ids(&events)[..] {
        let cause = format!("it holds more than one call ({first}, {second}); write one log for each");
        return Err(FileError::new(path, cause));
    }
    let mut call = assemble::call(events);
    call.started_at = call.started_at.or(zero);
    call.raw = raw;
    for result in &mut call.left_out {
        path.clone_into(&mut result.path);
    }
    call.left_out.splice(..0, skipped::describe(path, bad, &times));
    Ok(call)
}

fn session_ids(events: &[Timed]) -> Vec<&str> {
    let ids = events.iter().filter_map(|timed| match &timed.event {
        Event::CallStart(event::Start { session_id: Some(event::Scalar::Text(id)), .. }) => Some(id.as_str()),
        _ => None,
    });
    let mut ids: Vec<_> = ids.collect();
    ids.dedup();
    ids
}

/// The wall-clock time at which `t_ms` is 0: by `call_start`, else by a line with both times, else the earliest.
fn clock_zero<'a>(lines: impl Iterator<Item = &'a line::Line> + Clone) -> Option<jiff::Timestamp> {
    let zero = |line: &line::Line| {
        line.ts?.checked_sub(jiff::SignedDuration::from_millis(line.t_ms.map_or(0, |at| at.0))).ok()
    };
    let from_start = |line: &line::Line| match &line.event {
        Some(Event::CallStart(event::Start { started_at: Some(event::Scalar::Text(text)), .. })) => {
            zero(line).or_else(|| line::timestamp(text))
        }
        Some(Event::CallStart(_)) => zero(line),
        _ => None,
    };
    (lines.clone().find_map(from_start))
        .or_else(|| lines.clone().filter(|line| line.t_ms.is_some()).find_map(zero))
        .or_else(|| lines.filter_map(|line| line.ts).min())
}

pub fn schema() -> Schema {
    let (mut schema, events) = (schema_for!(Stamp), schema_for!(Event).to_value());
    let known = events["oneOf"].as_array().into_iter().flatten();
    let names: Vec<_> = known.map(|event| &event["properties"]["event"]["const"]).collect();
    let unknown = json!({"properties": {"event": {"type": "string", "not": {"enum": names}}}});
    let additions = json!({
        "title": "earwitness event log line",
        "required": ["event"],
        "allOf": [
            {"anyOf": [{"required": ["t_ms"]}, {"required": ["ts"]}]},
            {"anyOf": [{"oneOf": events["oneOf"]}, unknown]},
        ],
        "$defs": events["$defs"],
    });
    schema.ensure_object().extend(additions.as_object().cloned().unwrap_or_default());
    schema
}

#[cfg(test)]
mod tests;
