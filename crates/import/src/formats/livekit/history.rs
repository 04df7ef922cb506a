//! The items of a chat history: messages with their metrics, tool calls, handoffs and tool lists.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, Speaker, Stage};
use serde_json::Value;

use super::enter_agent;
use super::events::Playouts;
use super::speech::{AgentTurn, Bounds, CallerTurn};
use super::tools::{ToolReader, declarations};
use crate::formats::shared::{CallBuilder, Json, seconds_as_ms};

struct HistoryReader<'a> {
    builder: &'a mut CallBuilder,
    playouts: &'a Playouts<'a>,
    tools: &'a ToolReader<'a>,
    logs_playout: bool,
    logs_tool_names: bool,
    agent: &'a str,
    /// An agent that is resumed has its tools again, and does not log them again.
    tools_of_agent: HashMap<&'a str, Vec<&'a str>>,
    /// Since when the model has had all that it needs, if it has produced nothing since.
    model_started: Option<CallMs>,
}

pub fn read(builder: &mut CallBuilder, items: &[&Value], playouts: &Playouts, tools: &ToolReader) {
    let has_played = |item: &&Value| item.at("role") == "assistant" && item.has("metrics.started_speaking_at");
    let mut reader = HistoryReader {
        builder,
        playouts,
        tools,
        logs_playout: items.iter().any(has_played),
        logs_tool_names: items.iter().any(|item| item.has("tools_added")),
        agent: "",
        tools_of_agent: HashMap::new(),
        model_started: None,
    };
    for item in items {
        reader.read_item(item);
    }
}

impl<'a> HistoryReader<'a> {
    fn read_item(&mut self, item: &'a Value) {
        let kind = item.text("type").unwrap_or("item");
        let created = self.builder.time(item.at("created_at"));
        // `to_dict()` drops `created_at` unless it is asked not to.
        self.builder.advance_to(created.or(self.speech_bounds(item).1));
        self.builder.keep_raw(kind, item);
        match kind {
            "message" => self.read_message(item),
            "function_call" if self.tools.is_follow_up(item.text("call_id")) => {}
            "function_call_output" if self.tools.is_follow_up(item.text("call_id")) => {
                self.tools.read_output(self.builder, item);
            }
            "function_call" => {
                self.add_model_time_before_tool(created);
                self.tools.read_call(self.builder, item);
            }
            "function_call_output" => {
                self.tools.read_output(self.builder, item);
                self.model_started = created;
            }
            "agent_handoff" => {
                self.agent = item.text("new_agent_id").unwrap_or("agent");
                enter_agent(self.builder, self.agent);
                self.declare_tools_of_agent();
            }
            "agent_config_update" => self.read_config(item),
            _ => {}
        }
    }

    /// A generation that only calls tools leaves no metrics. It ran from when the model could start until the call.
    fn add_model_time_before_tool(&mut self, called: Option<CallMs>) {
        if let Some((started, called)) = self.model_started.take().zip(called).filter(|(from, to)| from < to) {
            self.builder.add_model_request(started, Some(called - started), None);
        }
    }

    /// An agent's first update has all its tools, and later ones have the changes.
    fn read_config(&mut self, update: &'a Value) {
        let instructions = &mut self.builder.call.instructions;
        *instructions = instructions.take().or(update.string("instructions"));
        let names = |key| update.list(key).iter().filter_map(Value::as_str);
        let tools = self.tools_of_agent.entry(self.agent).or_default();
        tools.retain(|&name| names("tools_removed").chain(names("tools_added")).all(|changed| changed != name));
        tools.extend(names("tools_added"));
        self.declare_tools_of_agent();
    }

    fn declare_tools_of_agent(&mut self) {
        if let Some(names) = self.tools_of_agent.get(self.agent).filter(|_| self.logs_tool_names) {
            self.builder.replace_tools(declarations(names.iter().copied()));
        }
    }

    fn speech_bounds(&self, message: &Value) -> Bounds {
        let time = |key| self.builder.time(message.at(key));
        let measured = (time("metrics.started_speaking_at"), time("metrics.stopped_speaking_at"));
        let from_events = message.text("id").and_then(|id| self.playouts.get(id)).filter(|_| measured.0.is_none());
        from_events.copied().unwrap_or(measured)
    }

    fn read_message(&mut self, message: &Value) {
        let parts = message.list("content").iter().filter_map(Value::as_str).chain(message.text("content"));
        let text = parts.collect::<Vec<_>>().join(" ");
        if matches!(message.text("role"), Some("system" | "developer")) {
            self.builder.call.instructions.get_or_insert(text);
            return;
        }
        match self.builder.speaker_of(message, &text) {
            Some(Speaker::Caller) => self.read_caller_turn(message, &text),
            Some(Speaker::Agent) => self.read_agent_turn(message, &text),
            None => {}
        }
    }

    fn read_caller_turn(&mut self, message: &Value, text: &str) {
        let turn = CallerTurn {
            text,
            spoken: self.speech_bounds(message),
            transcription_ms: metric_ms(message, "transcription_delay"),
            end_of_turn_ms: metric_ms(message, "end_of_turn_delay"),
        };
        turn.add_to(self.builder);
        let callback_ms = metric_ms(message, "on_user_turn_completed_delay").unwrap_or(0);
        self.model_started = turn.ended().map(|ended| ended + callback_ms);
    }

    fn read_agent_turn(&mut self, message: &Value, text: &str) {
        let (id, played) = (message.text("id"), self.speech_bounds(message));
        let first_token_ms = metric_ms(message, "llm_node_ttft");
        let requested = match played.0 {
            Some(first_sound) => self.add_synthesis_time(message, first_sound),
            None => self.builder.now,
        };
        if first_token_ms.is_some() {
            self.builder.add_model_request(requested, first_token_ms, id);
        }
        let generated = first_token_ms.map(|ms| requested + ms);
        let turn = AgentTurn { id, text, played, interrupted: message.is_true("interrupted"), generated };
        turn.add_to(self.builder, self.logs_playout);
        self.model_started = None;
    }

    /// The metrics are lengths, so they are laid back from the first sound. Gives the time when the model was asked.
    fn add_synthesis_time(&mut self, message: &Value, first_sound: CallMs) -> CallMs {
        let first_byte_ms = metric_ms(message, "tts_node_ttfb");
        let started = first_sound - metric_ms(message, "playback_latency").unwrap_or(0) - first_byte_ms.unwrap_or(0);
        self.builder.add_timing(Stage::Tts, started, first_byte_ms, message.text("id"));
        // Synthesis starts on the first sentence. Releases that do not time that count from the first token.
        started - metric_ms(message, "llm_node_ttfs").or(metric_ms(message, "llm_node_ttft")).unwrap_or(0)
    }
}

fn metric_ms(message: &Value, name: &str) -> Option<i64> {
    seconds_as_ms(message.at("metrics").number(name))
}
