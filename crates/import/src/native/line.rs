//! Parses one line of the native log.

use earwitness_model::call::CallMs;
use jiff::Timestamp;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_path_to_error::Segment;

use super::event::{Event, Scalar, Stamp};
use crate::document::with_finite_numbers;

const MAX_LINE_BYTES: usize = 16 << 20;
/// Each one reads the line again.
const MAX_MENDS: usize = 100;

pub struct Line {
    pub name: String,
    pub t_ms: Option<CallMs>,
    pub ts: Option<Timestamp>,
    pub reply_id: Option<String>,
    /// `None` for an event that this version does not know.
    pub event: Option<Event>,
}

/// The error says why the line is unusable.
pub fn parse(text: &str) -> Result<Line, String> {
    if text.len() > MAX_LINE_BYTES {
        return Err("it is over 16 MiB long".into());
    }
    // Joined files leave byte order marks at the start of a line.
    let text = text.trim_start_matches('\u{feff}');
    let lenient = |_| serde_json::from_str(&with_finite_numbers(text.to_owned()));
    let mut value: Value = serde_json::from_str(text).or_else(lenient).map_err(|error| {
        if error.is_eof() {
            "it is cut short".to_owned()
        } else {
            format!("it is not JSON from column {}", error.column())
        }
    })?;
    let name = value.get("event").and_then(Value::as_str).ok_or("it has no `event`")?.to_owned();
    value.get_mut("t_ms").map(mend);
    let stamp =
        Stamp::deserialize(&value).map_err(|_| "`t_ms` must be a number, and `ts` and `reply_id` text or numbers")?;
    let t_ms =
        stamp.t_ms.map(|ms| CallMs::from_logged(ms).ok_or("`t_ms` is over 48 hours; count from the call's start"));
    let (t_ms, ts) = (t_ms.transpose()?, stamp.ts.and_then(wall_clock));
    if t_ms.is_none() && ts.is_none() {
        return Err("it has no time; give `t_ms`, or `ts` in RFC 3339 or as a Unix time".into());
    }
    Ok(Line { event: event(&name, &mut value)?, name, t_ms, ts, reply_id: stamp.reply_id.map(Into::into) })
}

/// Presents the line as `{name: line}`, because serde loses an error's path inside an internally tagged enum.
fn tagged<'a>(name: &'a str, line: &'a Value) -> impl Deserializer<'a, Error = serde_json::Error> {
    MapAccessDeserializer::new(MapDeserializer::new([(name, line)].into_iter()))
}

/// A skipped push would make its prompt look unsent, so a value that is only spelt differently is mended.
fn event(name: &str, line: &mut Value) -> Result<Option<Event>, String> {
    if let Ok(event) = Event::deserialize(tagged(name, line)) {
        return Ok(Some(event));
    }
    let mut mends = 0..MAX_MENDS;
    loop {
        let error = match serde_path_to_error::deserialize(tagged(name, line)) {
            Ok(event) => return Ok(Some(event)),
            Err(error) => error,
        };
        if error.path().iter().count() <= 1 && error.inner().to_string().starts_with("unknown variant") {
            return Ok(None);
        }
        let field = error.path().iter().skip(1).try_fold(&mut *line, |value, segment| match segment {
            Segment::Seq { index } => value.get_mut(index),
            Segment::Map { key } => value.get_mut(key),
            _ => None,
        });
        if mends.next().is_none() || !field.is_some_and(mend) {
            return Err(error.to_string());
        }
    }
}

pub fn is_known_event(name: &str) -> bool {
    !matches!(event(name, &mut Value::Object(serde_json::Map::new())), Ok(None))
}

/// Unquotes a number or a flag, or lowers an enum's case (`"1200"`, `"True"`, `"LIVE"`). Whether it changed.
fn mend(field: &mut Value) -> bool {
    let Some(text) = field.as_str().map(|text| text.trim().to_ascii_lowercase()) else { return false };
    let unquoted = text.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
    std::mem::replace(field, unquoted.unwrap_or(Value::String(text))) != *field
}

/// RFC 3339, or a Unix time. No call is older than 2001, which tells seconds from milliseconds.
fn wall_clock(ts: Scalar) -> Option<Timestamp> {
    const YEAR_2001_S: f64 = 1e9;
    let text = String::from(ts);
    match text.parse::<f64>() {
        Ok(ms) if ms >= YEAR_2001_S * 1e3 => Timestamp::from_microsecond((ms * 1e3) as i64).ok(),
        Ok(seconds) if seconds >= YEAR_2001_S => Timestamp::from_microsecond((seconds * 1e6) as i64).ok(),
        Ok(_) => None,
        Err(_) => timestamp(&text),
    }
}

/// A time with no zone is read as UTC, which keeps its distance from the log's other times.
pub fn timestamp(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| format!("{text}Z").parse().ok())
}
