//! A session report, or a chat history on its own.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{declare, enter, invoke, say, settle};
use crate::call::{CallMs, Party, SignalKind};
use crate::import::formats::shared::{Draft, Json, epoch_ms, timing};

pub fn fits(value: &Value) -> bool {
    let is_item = |item: &Value| match item.text("type") {
        Some("agent_handoff") => item.has("new_agent_id"),
        Some("message") => item.has("role") && item.list("content").iter().any(Value::is_string),
        _ => false,
    };
    let is_report =
        value.has("job_id") && value.has("room_id") && value.either(&["chat_history.items", "events"]).is_array();
    is_report || items(value).iter().any(is_item)
}

fn items(record: &Value) -> &[Value] {
    record.list(if record.has("chat_history") { "chat_history.items" } else { "items" })
}

pub fn read(record: &Value) -> Draft {
    let events = record.list("events");
    let added = events.iter().map(|event| event.at("item")).filter(|item| item.is_object());
    let mut seen = HashSet::new();
    let items: Vec<_> =
        items(record).iter().chain(added).filter(|item| item.text("id").is_none_or(|id| seen.insert(id))).collect();
    // A preloaded history is older than the session, which opens with an event or by naming its agent.
    let openings = events.iter().chain(items.iter().copied().filter(|item| item.at("type") == "agent_handoff"));
    let first = || openings.chain(items.iter().copied()).find_map(|entry| epoch_ms(entry.at("created_at")));
    let mut draft =
        Draft::new(record.text("room_id"), epoch_ms(record.at("audio_recording_started_at")).or_else(first));
    draft.label("room", record.text("room"));
    // The path is one on the machine that wrote the report.
    let audio = record.text("audio_recording_path").and_then(|path| path.rsplit(['/', '\\']).next());
    draft.call.recording.paths.extend(audio.map(Into::into));
    draft.end(draft.time(record.at("timestamp")), None, None);

    let playouts = playouts(&draft, events);
    for item in items {
        read_item(&mut draft, item, &playouts);
    }
    for event in events {
        read_event(&mut draft, event);
    }
    draft
}

type Playouts<'a> = HashMap<&'a str, (Option<CallMs>, Option<CallMs>)>;

/// For reports whose messages have no metrics: a reply joins the history when its playout ends.
fn playouts<'a>(draft: &Draft, events: &'a [Value]) -> Playouts<'a> {
    let mut playouts = HashMap::new();
    let mut speaking_since = None;
    for event in events {
        let at = draft.time(event.at("created_at"));
        if event.at("type") == "agent_state_changed" && event.at("new_state") == "speaking" {
            speaking_since = at;
        } else if let Some(id) = event.text("item.id").filter(|_| event.at("item.role") == "assistant") {
            playouts.extend(speaking_since.take().map(|since| (id, (Some(since), at))));
        }
    }
    playouts
}

fn read_item(draft: &mut Draft, item: &Value, playouts: &Playouts) {
    let kind = item.text("type").unwrap_or("item");
    draft.reach(draft.time(item.at("created_at")));
    draft.keep(kind, item);
    match kind {
        "message" => read_message(draft, item, playouts),
        "function_call" => read_call(draft, item),
        "function_call_output" => read_output(draft, item),
        "agent_handoff" => enter(draft, item.text("new_agent_id").unwrap_or("agent")),
        "agent_config_update" => {
            draft.call.instructions = draft.call.instructions.take().or(item.string("instructions"));
            declare(draft, item.at("tools_added"));
        }
        _ => {}
    }
}

fn read_message(draft: &mut Draft, item: &Value, playouts: &Playouts) {
    let parts = item.list("content").iter().filter_map(Value::as_str).chain(item.text("content"));
    let text = parts.collect::<Vec<_>>().join(" ");
    if matches!(item.text("role"), Some("system" | "developer")) {
        draft.call.instructions.get_or_insert(text);
        return;
    }
    let Some(speaker) = draft.speaker(item, &text) else { return };
    let measured =
        (draft.time(item.at("metrics.started_speaking_at")), draft.time(item.at("metrics.stopped_speaking_at")));
    let played = item.text("id").and_then(|id| playouts.get(id)).filter(|_| measured.0.is_none());
    let (start, end) = played.copied().unwrap_or(measured);
    say(draft, speaker, &text, timing(start, end, draft.now), item.is_true("interrupted"));
}

fn read_call(draft: &mut Draft, call: &Value) {
    invoke(draft, call.text("call_id"), call.text("name"), call.either(&["arguments", "args"]));
}

fn read_output(draft: &mut Draft, output: &Value) {
    settle(draft, output.text("call_id"), output.at("output"), output.is_true("is_error"));
}

fn read_event(draft: &mut Draft, event: &Value) {
    let kind = event.text("type").unwrap_or("event");
    if ["conversation_item_added", "metrics_collected"].contains(&kind) || event.at("is_final") == false {
        return;
    }
    draft.reach(draft.time(event.at("created_at")));
    draft.keep(kind, event);
    let (at, update) = (draft.now, event.at("update"));
    match update.text("type").unwrap_or(kind) {
        "function_tools_executed" => {
            for call in event.list("function_calls") {
                draft.now = draft.time(call.at("created_at")).unwrap_or(at);
                read_call(draft, call);
            }
            for output in event.list("function_call_outputs").iter().filter(|output| output.is_object()) {
                draft.now = draft.time(output.at("created_at")).unwrap_or(at);
                read_output(draft, output);
            }
        }
        "tool_call_started" => read_call(draft, update.at("function_call")),
        "tool_call_ended" if update.at("status") == "cancelled" => draft.cancel(update.text("call_id")),
        "tool_call_ended" => {
            settle(draft, update.text("call_id"), update.at("message"), update.at("status") == "error");
        }
        "error" => draft.signal(SignalKind::Error, at, event.text("error").or(event.text("error.type"))),
        "close" => {
            let by = event.text("reason").map(|reason| match reason {
                "participant_disconnected" => Party::Caller,
                // The "user" here is the SDK's: the agent's own code closed the session.
                "user_initiated" | "task_completed" => Party::Agent,
                _ => Party::System,
            });
            draft.end(Some(at), by, event.text("reason"));
        }
        _ => {}
    }
}
