//! Rewrites one entry of a home-made log as native events.

use earwitness_model::config::mapping::{Mapping, Meaning, Template};
use earwitness_model::text::plain;
use serde_json::{Map, Value};

use crate::formats::{Json, drop_payloads, epoch_ms};
use crate::native;

/// No call lasts this long, so a time that is later is on the calendar.
const YEAR_MS: f64 = 365.0 * 86_400_000.0;

pub struct Rewriter<'a> {
    mapping: &'a Mapping,
    /// The logged time at which the call's clock reads 0.
    zero_ms: f64,
    /// The tool calls that were logged with no id and have no result yet: the id that each was given, and its name.
    open_tool_calls: Vec<(String, Value)>,
    ids_given: usize,
    /// An entry with no time of its own has this one, of the entry before it.
    latest_time: Value,
}

impl<'a> Rewriter<'a> {
    pub fn new(mapping: &'a Mapping, entries: &[Value]) -> Self {
        let mut rewriter =
            Self { mapping, zero_ms: 0.0, open_tool_calls: Vec::new(), ids_given: 0, latest_time: Value::Null };
        let time = |entry: &Value| rewriter.logged_ms(entry.at(&mapping.time));
        let begins_call =
            |entry: &&Value| rewriter.templates(entry).iter().any(|template| template["event"] == "call_start");
        let first_ms = entries
            .iter()
            .find(begins_call)
            .and_then(time)
            .or_else(|| entries.iter().filter_map(time).reduce(f64::min));
        rewriter.zero_ms = first_ms.unwrap_or(0.0);
        rewriter
    }

    fn templates(&self, entry: &Value) -> Vec<Template> {
        self.mapping.events.get(&plain(entry.at(&self.mapping.event))).map(Meaning::templates).unwrap_or_default()
    }

    /// The entry's own fields carry over, under those that its template gives. An entry with no meaning is kept for
    /// the raw view.
    pub fn events(&mut self, entry: &Value) -> Vec<Value> {
        if entry.has(&self.mapping.time) {
            self.latest_time = entry.at(&self.mapping.time).clone();
        }
        let mut templates = self.templates(entry);
        if templates.is_empty() {
            let name = plain(entry.at(&self.mapping.event));
            let name = if native::is_known_event(&name) { format!("{name} (not mapped)") } else { name };
            templates.push(Map::from_iter([("event".to_owned(), name.into())]));
        }
        templates.iter().map(|template| self.event(entry, template)).collect()
    }

    fn event(&mut self, entry: &Value, template: &Template) -> Value {
        let mut event = entry.as_object().cloned().unwrap_or_default();
        for (key, wanted) in template {
            event.insert(key.clone(), filled(wanted, entry));
        }
        for (key, native_values) in &self.mapping.values {
            if let Some(value) = event.get_mut(key) {
                *value = native_values.get(&plain(value)).unwrap_or(value).clone();
            }
        }
        self.convert_times(&mut event, template);
        self.give_tool_id(&mut event);
        let mut event = Value::Object(event);
        // A tool's payloads stay for now, since they can tell two of its calls apart.
        if event["event"] != "tool_call" && event["event"] != "tool_result" {
            drop_payloads(&mut event);
        }
        event
    }

    fn convert_times(&self, event: &mut Map<String, Value>, template: &Template) {
        let on_call_clock = |time: &Value| Value::from(self.logged_ms(time).map(|ms| ms - self.zero_ms));
        let logged = &self.latest_time;
        let date = self
            .logged_ms(logged)
            .filter(|&ms| ms > YEAR_MS)
            .and_then(|ms| jiff::Timestamp::from_millisecond(ms as i64).ok());
        event.insert("t_ms".into(), on_call_clock(logged));
        event.insert("ts".into(), date.map(|date| date.to_string()).into());
        let is_from_a_field = |key: &str| template.get(key).is_some_and(Value::is_string);
        if is_from_a_field("end_ms") {
            event["end_ms"] = on_call_clock(&event["end_ms"]);
        }
        // A field that is itself named in milliseconds needs no conversion.
        if is_from_a_field("duration_ms") && !plain(&template["duration_ms"]).to_lowercase().ends_with("ms") {
            event["duration_ms"] =
                number(&event["duration_ms"]).map(|count| self.mapping.time_unit.to_ms(count)).into();
        }
    }

    fn logged_ms(&self, time: &Value) -> Option<f64> {
        const SMALLEST_UNIX_TIME_S: f64 = 1e9;
        match number(time) {
            Some(count) if self.mapping.time_unit.to_ms(count) < SMALLEST_UNIX_TIME_S => {
                Some(self.mapping.time_unit.to_ms(count))
            }
            _ => epoch_ms(time),
        }
    }

    /// With no ids in the log, a result belongs to the earliest open call of its tool.
    fn give_tool_id(&mut self, event: &mut Map<String, Value>) {
        if event.get("id").is_some_and(|id| !id.is_null()) {
            return;
        }
        let name = event.get("name").cloned().unwrap_or_default();
        let id = match event["event"].as_str() {
            Some("tool_call") => {
                self.ids_given += 1;
                let id = format!("tool-{}", self.ids_given);
                self.open_tool_calls.push((id.clone(), name));
                id
            }
            Some("tool_result") => {
                let Some(at) = self.open_tool_calls.iter().position(|(_, open)| name.is_null() || *open == name) else {
                    return;
                };
                self.open_tool_calls.remove(at).0
            }
            _ => return,
        };
        event.insert("id".into(), id.into());
    }
}

fn filled(wanted: &Value, entry: &Value) -> Value {
    match wanted {
        Value::String(text) => text.strip_prefix('$').map_or(wanted, |path| entry.at(path)).clone(),
        Value::Object(keys) => keys.iter().map(|(key, wanted)| (key.clone(), filled(wanted, entry))).collect(),
        _ => wanted.clone(),
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}
