//! Pipecat's OpenTelemetry spans, from any exporter or a Finchvox folder.

mod context;
mod finchvox;
mod replies;
mod speech;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashSet;

use earwitness_model::call::{Call, CallMs, Stage, Tap};
use earwitness_model::error::Result;
use serde_json::Value;

use super::Importer;
use super::shared::otel::{TraceSpan, traces};
use super::shared::{CallBuilder, Json, declarations, distinct, embedded, seconds_as_ms};
use crate::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "pipecat",
    marks: &[&["resourceSpans", "pipecat"], &["turn.number"]],
    probe: |document| !traces(document, marks).is_empty(),
    read: read_all,
    companions: |document| finchvox::companions(&document.path),
};

/// Spans time recognition and synthesis, and the sound itself lies some way off.
const SLACK_MS: i64 = 1000;

/// A crash loses the enclosing spans, which are exported last, so a service's span is mark enough.
fn marks(span: &TraceSpan) -> bool {
    let marks: &[&str] = match span.name {
        "conversation" => &["conversation.type"],
        "turn" => &["turn.number"],
        "stt" | "tts" | "llm" | "llm_response" => &["metrics.ttfb", "metrics.character_count", "vad_enabled"],
        _ => &[],
    };
    marks.iter().any(|mark| span.has_attribute_under(mark))
}

fn read_all(document: &Document) -> Result<Vec<Call>> {
    let calls = traces(document, marks).into_iter().map(|spans| read(&spans));
    let mut calls = distinct(document, calls, "Pipecat's conversation and turn spans")?;
    if let [call] = calls.as_mut_slice() {
        finchvox::attach_audio(&document.path, call);
    }
    Ok(calls)
}

/// A span with its times on the call's clock and its attributes as a plain object.
struct DecodedSpan<'a> {
    name: &'a str,
    id: Option<&'a str>,
    /// The id of the turn that a service's span is part of.
    turn: Option<&'a str>,
    start: Option<CallMs>,
    end: Option<CallMs>,
    failed: bool,
    /// A request that ran beside another. A pipeline may have a second model, such as a voicemail detector.
    is_parallel: bool,
    attributes: Value,
}

impl<'a> DecodedSpan<'a> {
    fn new(span: &TraceSpan<'a>, builder: &CallBuilder) -> Self {
        let (start, end) = span.bounds(builder);
        let (id, turn) = (span.id(), span.parent_id());
        Self {
            name: span.name,
            id,
            turn,
            start,
            end,
            failed: span.failed(),
            is_parallel: false,
            attributes: span.attributes(),
        }
    }

    fn length_ms(&self) -> Option<i64> {
        Some(self.end? - self.start?).filter(|&ms| ms >= 0)
    }

    /// The service's own figure for how long its first output took.
    fn first_byte_ms(&self) -> Option<i64> {
        seconds_as_ms(self.attributes.number("metrics.ttfb"))
    }

    fn stage(&self) -> Option<Stage> {
        match self.name {
            "stt" => Some(Stage::Transcription),
            "llm" | "llm_response" | "llm_setup" => Some(Stage::Model),
            "llm_tool_call" | "llm_tool_result" => Some(Stage::Tool),
            "tts" => Some(Stage::Tts),
            _ => None,
        }
    }
}

fn read(trace: &[TraceSpan]) -> Call {
    let first = trace.first();
    let mut builder = CallBuilder::new(None, first.and_then(|span| span.start_ms));
    let mut spans: Vec<_> = trace.iter().map(|span| DecodedSpan::new(span, &builder)).collect();
    mark_parallel_requests(&mut spans);
    // A trace id may be base64, which would not do as a file's name.
    let trace_id = first.and_then(TraceSpan::trace_id).map(|id| id.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
    builder.call.session_id = spans.iter().find_map(|span| span.attributes.string("conversation.id")).or(trace_id);

    for (logged, span) in trace.iter().zip(&spans) {
        let bulky: &[&str] = if span.name == "llm" { &["input", "tools", "instructions"] } else { &[] };
        logged.keep_raw(&mut builder, &span.attributes, bulky);
        read_setup(&mut builder, span);
        if span.name == "conversation" {
            builder.end_call(span.end, None, None);
        }
        if span.failed {
            let at = span.end.unwrap_or(builder.now);
            builder.add_error(at, span.stage(), logged.status_message().or(Some(span.name)), None);
        }
    }
    speech::read(&mut builder, &spans);
    replies::read(&mut builder, &spans);
    tools::read(&mut builder, &spans);
    drop_disproved_tool_changes(&mut builder.call);
    builder.describe_recording(
        Some(Tap::Server),
        "Save the audio of an AudioBufferProcessor(num_channels=2) beside the spans, with the same file stem.",
    );
    builder.finish()
}

fn mark_parallel_requests(spans: &mut [DecodedSpan]) {
    let mut previous: Option<&mut DecodedSpan> = None;
    for request in spans.iter_mut().filter(|span| span.name == "llm") {
        if let Some(previous) = previous.filter(|previous| request.start.is_some() && request.start < previous.end) {
            previous.is_parallel = true;
            request.is_parallel = true;
        }
        previous = Some(request);
    }
}

/// The instructions and tools that the model was given. Flows changes the tools with each node.
fn read_setup(builder: &mut CallBuilder, span: &DecodedSpan) {
    let attributes = &span.attributes;
    if builder.call.instructions.is_none() {
        builder.call.instructions = attributes.string("gen_ai.system_instructions").or(attributes.string("system"));
    }
    let tools = embedded(attributes.either(&["tools", "tools.definitions"]));
    // A request with no tools has no such attribute, which says something only where other requests have it.
    let has_none = span.name == "llm" && !span.is_parallel && tools.is_null() && builder.call.declared_tools.is_some();
    if tools.is_array() || has_none {
        builder.replace_tools(declarations(&tools));
    }
}

/// A request that shows no tools and then calls one did have them: its span was cut down.
fn drop_disproved_tool_changes(call: &mut Call) {
    let change_before = |at| call.tool_changes.partition_point(|change| change.at <= at).checked_sub(1);
    let used: HashSet<_> = call.tool_calls.iter().filter_map(|tool| change_before(tool.started)).collect();
    let changes = std::mem::take(&mut call.tool_changes).into_iter().enumerate();
    let stand = changes.filter(|(place, change)| !change.tools.is_empty() || !used.contains(place));
    call.tool_changes = stand.map(|(_, change)| change).collect();
}
