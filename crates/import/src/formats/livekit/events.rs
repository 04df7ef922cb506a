//! A session report's events: what the history leaves out, such as errors and replies that came to nothing.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, Generation, Party, Span, Spans, Stage};
use earwitness_model::text::name_words;
use serde_json::Value;

use super::speech::Bounds;
use super::tools::{self, ToolReader};
use crate::formats::shared::{CallBuilder, Json};

/// The agent's state follows the model's start within this.
const STATE_LAG_MS: i64 = 250;

/// What the name of a tool that ends the call holds.
const HANG_UP_TOOLS: [&str; 5] = ["endcall", "hangup", "deleteroom", "endsession", "endconversation"];
/// Such a tool waits for the agent's goodbye to finish, which takes up to this long.
const HANG_UP_MS: i64 = 15_000;

/// When each reply played, by its id.
pub type Playouts<'a> = HashMap<&'a str, Bounds>;

/// For reports whose messages have no metrics: a reply joins the history when its playout ends.
pub fn playouts<'a>(builder: &CallBuilder, events: &'a [Value]) -> Playouts<'a> {
    let mut playouts = HashMap::new();
    let mut speaking_since = None;
    for event in events {
        let at = builder.time(event.at("created_at"));
        if event.at("type") == "agent_state_changed" && event.at("new_state") == "speaking" {
            speaking_since = at;
        } else if let Some(id) = event.text("item.id").filter(|_| event.at("item.role") == "assistant") {
            playouts.extend(speaking_since.take().map(|since| (id, (Some(since), at))));
        }
    }
    playouts
}

/// The time from when the agent starts on a reply until it speaks or gives up.
struct Thinking {
    since: CallMs,
    /// Places in the call's signals.
    synthesis_errors: Vec<usize>,
    synthesis_gave_up: bool,
}

struct EventReader<'a> {
    builder: &'a mut CallBuilder,
    tools: &'a ToolReader<'a>,
    /// When the history has the model running.
    model_runs: Spans,
    thinking: Option<Thinking>,
}

/// Adds the events to a call that already has its history.
pub fn read(builder: &mut CallBuilder, events: &[Value], tools: &ToolReader) {
    let model_timings = builder.call.stage_timings.iter().filter(|timing| timing.stage == Stage::Model);
    let model_runs = Spans::joined(model_timings.map(|timing| timing.span.padded(0, STATE_LAG_MS)), 0);
    let mut reader = EventReader { builder, tools, model_runs, thinking: None };
    for event in events {
        reader.read_event(event);
    }
    reader.stop_thinking(false);
}

impl EventReader<'_> {
    fn read_event(&mut self, event: &Value) {
        let kind = event.text("type").unwrap_or("event");
        if ["conversation_item_added", "metrics_collected"].contains(&kind) || event.at("is_final") == false {
            return;
        }
        self.builder.advance_to(self.builder.time(event.at("created_at")));
        self.builder.keep_raw(kind, event);
        let update = event.at("update");
        match update.text("type").unwrap_or(kind) {
            "agent_state_changed" => self.change_state(event.text("new_state")),
            "function_tools_executed" => self.read_tool_batch(event),
            "tool_call_started" => self.tools.read_call(self.builder, update.at("function_call")),
            "tool_call_ended" if update.at("status") == "cancelled" => self.builder.cancel_tool(update.text("call_id")),
            "tool_call_ended" => {
                let failed = update.at("status") == "error";
                tools::end(self.builder, update.text("call_id"), None, update.at("message"), failed);
            }
            "error" => self.read_error(event.at("error")),
            "close" => {
                let reason = event.text("reason");
                let by = reason.map(|reason| closed_by(reason, self.has_just_hung_up()));
                self.builder.end_call(Some(self.builder.now), by, reason);
            }
            _ => {}
        }
    }

    fn has_just_hung_up(&self) -> bool {
        let is_hang_up = |name: &str| HANG_UP_TOOLS.iter().any(|stem| name_words(name).concat().contains(stem));
        let last = self.builder.call.tool_calls.iter().max_by_key(|tool| tool.started);
        last.is_some_and(|tool| is_hang_up(&tool.name) && self.builder.now - tool.started <= HANG_UP_MS)
    }

    fn read_tool_batch(&mut self, event: &Value) {
        let batch_ended = self.builder.now;
        for call in event.list("function_calls") {
            self.builder.now = self.builder.time(call.at("created_at")).unwrap_or(batch_ended);
            self.tools.read_call(self.builder, call);
        }
        for output in event.list("function_call_outputs").iter().filter(|output| output.is_object()) {
            self.builder.now = self.builder.time(output.at("created_at")).unwrap_or(batch_ended);
            self.tools.read_output(self.builder, output);
        }
    }

    fn change_state(&mut self, state: Option<&str>) {
        self.stop_thinking(state == Some("speaking"));
        if state == Some("thinking") {
            let since = self.builder.now;
            self.thinking = Some(Thinking { since, synthesis_errors: Vec::new(), synthesis_gave_up: false });
        }
    }

    fn stop_thinking(&mut self, speaks: bool) {
        let Some(thinking) = self.thinking.take() else { return };
        if self.model_runs.touching(Span::new(thinking.since, self.builder.now + 1)).is_empty() {
            self.builder.add_model_request(thinking.since, None, None);
        }
        if thinking.synthesis_gave_up && !speaks {
            self.add_reply_lost_in_synthesis(&thinking);
        }
    }

    /// Such a reply never joins the history, so its words are unknown. That synthesis was tried shows that it had some.
    fn add_reply_lost_in_synthesis(&mut self, thinking: &Thinking) {
        let call = &mut self.builder.call;
        let reply_id = Some(format!("reply-at-{}", thinking.since.0));
        for &place in &thinking.synthesis_errors {
            call.signals[place].reply_id.clone_from(&reply_id);
        }
        if let Some(&first) = thinking.synthesis_errors.first() {
            call.generations.push(Generation { at: call.signals[first].at, reply_id, ..Generation::default() });
        }
    }

    fn read_error(&mut self, error: &Value) {
        let stage = match error.text("type") {
            Some("llm_error" | "realtime_model_error") => Some(Stage::Model),
            Some("stt_error") => Some(Stage::Transcription),
            Some("tts_error") => Some(Stage::Tts),
            Some("interruption_detection_error") => Some(Stage::TurnDetection),
            _ => None,
        };
        if let Some(thinking) = self.thinking.as_mut().filter(|_| stage == Some(Stage::Tts)) {
            thinking.synthesis_errors.push(self.builder.call.signals.len());
            thinking.synthesis_gave_up |= !error.is_true("recoverable");
        }
        self.builder.add_error(self.builder.now, stage, error_message(error).as_deref(), None);
    }
}

/// A report usually drops the exception's text, and keeps its kind and the service's name.
fn error_message(error: &Value) -> Option<String> {
    if let Some(text) = error.as_str().or(error.text("error")).or(error.text("error.message")) {
        return Some(text.to_owned());
    }
    let service = error.text("label").map(|label| format!(" in {label}")).unwrap_or_default();
    let retried = if error.is_true("recoverable") { ", to be retried" } else { "" };
    Some(format!("{}{service}{retried}", error.text("type")?))
}

/// An agent hangs up by deleting its room, which closes the session with the same reason as a caller who leaves.
fn closed_by(reason: &str, has_just_hung_up: bool) -> Party {
    match reason {
        "participant_disconnected" if has_just_hung_up => Party::Agent,
        "participant_disconnected" => Party::Caller,
        // The "user" here is the SDK's: the agent's own code closed the session.
        "user_initiated" | "task_completed" => Party::Agent,
        _ => Party::System,
    }
}
