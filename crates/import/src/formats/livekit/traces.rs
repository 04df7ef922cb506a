//! A session's OpenTelemetry trace. Each `agent_turn` is a reply, with a span below it for each stage.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, Stage};
use serde_json::Value;

use super::speech::{AgentTurn, Bounds, CallerTurn};
use super::{enter_agent, tools};
use crate::formats::shared::otel::TraceSpan;
use crate::formats::shared::{CallBuilder, Json, embedded, seconds_as_ms};

pub fn marks(span: &TraceSpan) -> bool {
    ["agent_session", "agent_turn", "user_turn"].contains(&span.name) && span.has_attribute_under("lk.")
}

/// Newer releases file what people said under `lk.pii.`.
fn attribute<'a>(attributes: &'a Value, name: &str) -> &'a Value {
    attributes.either(&[&format!("lk.{name}"), &format!("lk.pii.{name}")])
}

fn attribute_ms(attributes: &Value, name: &str) -> Option<i64> {
    seconds_as_ms(attribute(attributes, name).as_f64())
}

struct TraceReader<'a> {
    builder: CallBuilder,
    by_id: HashMap<&'a str, TraceSpan<'a>>,
    /// By the id of a turn's span: when it was spoken, and when the model's first token for it came.
    speech: HashMap<&'a str, Bounds>,
    first_tokens: HashMap<&'a str, CallMs>,
    logs_playout: bool,
}

pub fn read(spans: &[TraceSpan]) -> CallBuilder {
    let session = spans.iter().find(|span| span.name == "agent_session");
    let room = session.or(spans.first()).map(TraceSpan::attributes).unwrap_or_default();
    // The recorder starts with the first agent, some way into the session's span.
    let first = spans.iter().find(|span| span.name == "start_agent_activity").or(spans.first());
    let mut builder = CallBuilder::new(room.text("room_id"), first.and_then(|span| span.start_ms));
    builder.label("room", attribute(&room, "room_name").as_str());
    builder.end_call(session.and_then(|span| span.bounds(&builder).1), None, None);

    let mut reader = TraceReader::new(builder, spans);
    for span in spans {
        reader.read_span(span);
    }
    reader.builder
}

impl<'a> TraceReader<'a> {
    fn new(builder: CallBuilder, spans: &[TraceSpan<'a>]) -> Self {
        let (mut speech, mut first_tokens) = (HashMap::new(), HashMap::new());
        for span in spans {
            let Some(turn) = span.parent_id() else { continue };
            let (start, end) = span.bounds(&builder);
            if span.name.ends_with("_speaking") {
                speech.entry(turn).or_insert((start, end)).1 = end;
            } else if span.name == "llm_node"
                && let Some((start, wait_ms)) = start.zip(attribute_ms(&span.attributes(), "response.ttft"))
            {
                first_tokens.insert(turn, start + wait_ms);
            }
        }
        let by_id = spans.iter().filter_map(|span| Some((span.id()?, *span))).collect();
        let logs_playout = spans.iter().any(|span| span.name == "agent_speaking");
        Self { builder, by_id, speech, first_tokens, logs_playout }
    }

    /// The id of the `agent_turn` that `span` is part of.
    fn reply_of(&self, span: &TraceSpan<'a>) -> Option<&'a str> {
        // It also ends the search in a trace whose parents form a loop.
        const DEEPEST: usize = 8;
        let ancestors = std::iter::successors(Some(*span), |span| self.by_id.get(span.parent_id()?).copied());
        ancestors.take(DEEPEST).find(|span| span.name == "agent_turn")?.id()
    }

    fn spoken(&self, turn_id: Option<&str>) -> Bounds {
        turn_id.and_then(|id| self.speech.get(id)).copied().unwrap_or_default()
    }

    fn read_span(&mut self, span: &TraceSpan<'a>) {
        let attributes = span.attributes();
        let text = |name| attribute(&attributes, name).as_str();
        let reply_id = self.reply_of(span);
        span.keep_raw(&mut self.builder, &attributes, &["chat_ctx", "instructions", "_metrics"]);
        match span.name {
            "user_turn" => CallerTurn {
                text: text("user_transcript").unwrap_or(""),
                spoken: self.spoken(span.id()),
                transcription_ms: attribute_ms(&attributes, "transcription_delay"),
                end_of_turn_ms: attribute_ms(&attributes, "end_of_turn_delay"),
            }
            .add_to(&mut self.builder),
            "agent_turn" => AgentTurn {
                id: reply_id,
                text: text("response.text").unwrap_or(""),
                played: self.spoken(reply_id),
                interrupted: attribute(&attributes, "interrupted") == true,
                generated: reply_id.and_then(|id| self.first_tokens.get(id)).copied(),
            }
            .add_to(&mut self.builder, self.logs_playout),
            "llm_node" => self.read_model_request(&attributes, reply_id),
            "tts_node" => self.read_synthesis_time(span, &attributes, reply_id),
            "tts_request" => {
                let metrics = embedded(attribute(&attributes, "tts_metrics"));
                let duration_ms = seconds_as_ms(metrics.number("audio_duration"));
                let returned = span.bounds(&self.builder).1.unwrap_or(self.builder.now);
                if !span.failed() || duration_ms.is_some() {
                    self.builder.add_synthesis(returned, duration_ms, reply_id);
                }
            }
            "function_tool" => return self.read_tool(span, &attributes),
            "start_agent_activity" | "resume_agent_activity" => {
                enter_agent(&mut self.builder, text("agent_label").unwrap_or("agent"));
            }
            _ => {}
        }
        if span.failed() {
            let at = span.bounds(&self.builder).1.unwrap_or(self.builder.now);
            self.builder.add_error(at, stage_of(span.name), span.status_message().or(Some(span.name)), reply_id);
        }
    }

    fn read_model_request(&mut self, attributes: &Value, reply_id: Option<&str>) {
        self.builder.add_model_request(self.builder.now, attribute_ms(attributes, "response.ttft"), reply_id);
        if let Some(names) = embedded(attribute(attributes, "function_tools")).as_array() {
            self.builder.replace_tools(tools::declarations(names.iter().filter_map(Value::as_str)));
        }
    }

    /// The span opens on the model's first token, but its figure counts from the first whole sentence.
    /// So the figure is laid back from the first sound, where there is one.
    fn read_synthesis_time(&mut self, span: &TraceSpan, attributes: &Value, reply_id: Option<&str>) {
        let Some(first_byte_ms) = attribute_ms(attributes, "response.ttfb") else { return };
        let ended = span.bounds(&self.builder).1;
        let first_sound = self.spoken(reply_id).0.filter(|&at| ended.is_none_or(|ended| at <= ended));
        let started = first_sound.map_or(self.builder.now, |at| self.builder.now.max(at - first_byte_ms));
        self.builder.add_timing(Stage::Tts, started, Some(first_byte_ms), reply_id);
    }

    fn read_tool(&mut self, span: &TraceSpan, attributes: &Value) {
        let field = |name| attribute(attributes, &format!("function_tool.{name}"));
        let (id, name) = (field("id").as_str(), field("name").as_str());
        tools::start(&mut self.builder, id, name, field("arguments"));
        self.builder.advance_to(span.bounds(&self.builder).1);
        tools::end(&mut self.builder, id, name, field("output"), field("is_error") == true || span.failed());
    }
}

fn stage_of(span_name: &str) -> Option<Stage> {
    match span_name.split('_').next()? {
        "llm" | "realtime" => Some(Stage::Model),
        "tts" => Some(Stage::Tts),
        "stt" => Some(Stage::Transcription),
        "eou" => Some(Stage::TurnDetection),
        _ => None,
    }
}
