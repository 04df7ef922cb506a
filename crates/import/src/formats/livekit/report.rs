//! A session report, or a chat history on its own.

use std::collections::HashSet;

use serde_json::Value;

use super::tools::ToolReader;
use super::{events, history};
use crate::formats::shared::{CallBuilder, Json, epoch_ms};

pub fn fits(value: &Value) -> bool {
    let is_item = |item: &Value| match item.text("type") {
        Some("agent_handoff") => item.has("new_agent_id"),
        Some("message") => item.has("role") && item.list("content").iter().any(Value::is_string),
        _ => false,
    };
    let is_report =
        value.has("job_id") && value.has("room_id") && value.either(&["chat_history.items", "events"]).is_array();
    is_report || history_items(value).iter().any(is_item)
}

fn history_items(record: &Value) -> &[Value] {
    record.list(if record.has("chat_history") { "chat_history.items" } else { "items" })
}

pub fn read(record: &Value) -> CallBuilder {
    let events = record.list("events");
    let items = distinct_items(record);
    let origin_ms = epoch_ms(record.at("audio_recording_started_at")).or_else(|| first_time_ms(&items, events));
    let mut builder = CallBuilder::new(record.text("room_id"), origin_ms);
    builder.label("room", record.text("room"));
    // The path is one on the machine that wrote the report.
    let audio = record.text("audio_recording_path").and_then(|path| path.rsplit(['/', '\\']).next());
    builder.call.recording.paths.extend(audio.map(Into::into));
    builder.end_call(builder.time(record.at("timestamp")), None, None);

    let tools = ToolReader::new(&items, events);
    let playouts = events::playouts(&builder, events);
    history::read(&mut builder, &items, &playouts, &tools);
    events::read(&mut builder, events, &tools);
    builder
}

/// The history's items, then any that only the events have.
fn distinct_items(record: &Value) -> Vec<&Value> {
    let added = record.list("events").iter().map(|event| event.at("item")).filter(|item| item.is_object());
    let mut seen = HashSet::new();
    history_items(record).iter().chain(added).filter(|item| item.text("id").is_none_or(|id| seen.insert(id))).collect()
}

/// A preloaded history is older than the session, which opens with an event or by naming its agent.
fn first_time_ms(items: &[&Value], events: &[Value]) -> Option<f64> {
    let handoffs = items.iter().copied().filter(|item| item.at("type") == "agent_handoff");
    let mut entries = events.iter().chain(handoffs).chain(items.iter().copied());
    entries.find_map(|entry| epoch_ms(entry.either(&["created_at", "metrics.started_speaking_at"])))
}
