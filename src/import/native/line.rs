//! Parses one line of the native log.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde_json::Value;

use super::event::{Event, Stamp};
use crate::call::CallMs;

const MAX_LINE_BYTES: usize = 16 << 20;

pub struct Line {
    pub name: String,
    pub t_ms: Option<CallMs>,
    pub ts: Option<Timestamp>,
    /// `None` for an event that this version does not know.
    pub event: Option<Event>,
}

/// The error says why the line is unusable.
pub fn parse(text: &str) -> Result<Line, String> {
    if text.len() > MAX_LINE_BYTES {
        return Err("it is over 16 MiB long".into());
    }
    let value: Value = serde_json::from_str(text).map_err(|error| {
        if error.is_eof() {
            "it is cut short".to_owned()
        } else {
            format!("it is not JSON from column {}", error.column())
        }
    })?;
    let name = value.get("event").and_then(Value::as_str).ok_or("it has no `event`")?;
    let stamp = Stamp::deserialize(&value).map_err(|_| "`t_ms` must be a number and `ts` text")?;
    let t_ms =
        stamp.t_ms.map(|ms| CallMs::from_logged(ms).ok_or("`t_ms` is over 48 hours; count from the call's start"));
    let (t_ms, ts) = (t_ms.transpose()?, stamp.ts.as_deref().and_then(timestamp));
    if t_ms.is_none() && ts.is_none() {
        return Err("it has no time; give `t_ms`, or `ts` in RFC 3339".into());
    }
    Ok(Line { name: name.to_owned(), t_ms, ts, event: event(name, &value)? })
}

/// Presents the line as `{name: line}`, because serde loses an error's path inside an internally tagged enum.
fn event(name: &str, line: &Value) -> Result<Option<Event>, String> {
    let tagged =
        || MapAccessDeserializer::new(MapDeserializer::<_, serde_json::Error>::new([(name, line)].into_iter()));
    match Event::deserialize(tagged()) {
        Ok(event) => Ok(Some(event)),
        Err(_) => match serde_path_to_error::deserialize(tagged()) {
            Ok(event) => Ok(Some(event)),
            Err(error)
                if error.path().iter().count() <= 1 && error.inner().to_string().starts_with("unknown variant") =>
            {
                Ok(None)
            }
            Err(error) => Err(error.to_string()),
        },
    }
}

/// A time with no zone is read as UTC, which keeps its distance from the log's other times.
pub fn timestamp(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| format!("{text}Z").parse().ok())
}
