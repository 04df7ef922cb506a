//! OpenTelemetry spans in three encodings: OTLP/JSON, Python's console exporter, and one bare span a line.

use std::collections::HashMap;

use earwitness_model::call::CallMs;
use serde_json::{Map, Value, json};

use super::json::{Json, epoch_ms};
use super::{CallBuilder, records};
use crate::document::Document;

#[derive(Clone, Copy, Debug)]
pub struct TraceSpan<'a> {
    pub name: &'a str,
    pub start_ms: Option<f64>,
    pub end_ms: Option<f64>,
    json: &'a Value,
}

impl<'a> TraceSpan<'a> {
    fn new(json: &'a Value) -> Self {
        let time = |keys| epoch_ms(json.either(keys)).filter(|&ms| ms > 0.0);
        let (start_ms, end_ms) =
            (time(&["start_time_unix_nano", "start_time"]), time(&["end_time_unix_nano", "end_time"]));
        Self { name: json.text("name").unwrap_or(""), start_ms, end_ms, json }
    }

    pub fn trace_id(&self) -> Option<&'a str> {
        self.json.either(&["trace_id_hex", "trace_id", "context.trace_id"]).as_str()
    }

    pub fn id(&self) -> Option<&'a str> {
        self.json.either(&["span_id", "context.span_id"]).as_str()
    }

    pub fn parent_id(&self) -> Option<&'a str> {
        self.json.either(&["parent_span_id", "parent_id"]).as_str()
    }

    /// The start and the end on the call's clock.
    pub fn bounds(&self, builder: &CallBuilder) -> (Option<CallMs>, Option<CallMs>) {
        (builder.time_ms(self.start_ms), builder.time_ms(self.end_ms))
    }

    pub fn failed(&self) -> bool {
        let code = self.json.either(&["status.code", "status.status_code"]);
        code == 2 || code.as_str().is_some_and(|code| code.ends_with("ERROR"))
    }

    pub fn status_message(&self) -> Option<&'a str> {
        self.json.either(&["status.message", "status.description"]).as_str()
    }

    pub fn has_attribute_under(&self, prefix: &str) -> bool {
        let listed = self.json.list("attributes").iter().filter_map(|pair| pair.text("key"));
        let mapped = self.json.at("attributes").as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        listed.chain(mapped).any(|key| key.starts_with(prefix))
    }

    /// The attributes as a plain object.
    pub fn attributes(&self) -> Value {
        self.json.at("attributes").as_array().map_or_else(|| self.json.at("attributes").clone(), |pairs| object(pairs))
    }

    /// Moves `builder` to this span and keeps it for the raw view, without the `bulky` attributes.
    pub fn keep_raw(&self, builder: &mut CallBuilder, attributes: &Value, bulky: &[&str]) {
        let kept =
            attributes.as_object().into_iter().flatten().filter(|(key, _)| !bulky.iter().any(|end| key.ends_with(end)));
        let kept: Map<_, _> = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        let (start, end) = self.bounds(builder);
        builder.advance_to(start);
        builder.keep_raw(self.name, &json!({"name": self.name, "end_ms": end, "attributes": kept}));
    }
}

fn object(pairs: &[Value]) -> Value {
    pairs.iter().filter_map(|pair| Some((pair.string("key")?, any_value(pair.at("value"))))).collect()
}

fn any_value(value: &Value) -> Value {
    if value.has("array_value") {
        value.list("array_value.values").iter().map(any_value).collect()
    } else if value.has("kvlist_value") {
        object(value.list("kvlist_value.values"))
    } else if let Some(integer) = value.text("int_value").and_then(|text| text.parse::<i64>().ok()) {
        integer.into()
    } else {
        value.either(&["string_value", "bool_value", "int_value", "double_value"]).clone()
    }
}

/// The traces that have a span which `marks` them, each with its spans in order of their start.
pub fn traces(document: &Document, marks: fn(&TraceSpan) -> bool) -> Vec<Vec<TraceSpan<'_>>> {
    let holds_spans = |value: &Value| {
        value.has("resource_spans") || (value.has("name") && TraceSpan::new(value).trace_id().is_some())
    };
    let mut traces: Vec<Vec<TraceSpan>> = Vec::new();
    let mut places = HashMap::new();
    for record in records(document, holds_spans) {
        let scopes = record.list("resource_spans").iter().flat_map(|resource| resource.list("scope_spans"));
        let bare = record.has("name").then_some(record);
        for span in scopes.flat_map(|scope| scope.list("spans")).chain(bare).map(TraceSpan::new) {
            let place = *places.entry(span.trace_id()).or_insert(traces.len());
            match traces.get_mut(place) {
                Some(trace) => trace.push(span),
                None => traces.push(vec![span]),
            }
        }
    }
    traces.retain(|trace| trace.iter().any(marks));
    for trace in &mut traces {
        trace.sort_by(|a, b| a.start_ms.unwrap_or(f64::MAX).total_cmp(&b.start_ms.unwrap_or(f64::MAX)));
        // An exporter that retries sends a span twice.
        let mut seen = std::collections::HashSet::new();
        trace.retain(|span| span.id().is_none_or(|id| seen.insert(id)));
    }
    traces
}
