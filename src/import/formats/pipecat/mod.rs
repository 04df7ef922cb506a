//! Pipecat's OpenTelemetry spans, from any exporter or a Finchvox folder.

mod finchvox;
mod speech;
mod tools;

use serde_json::Value;

use super::Importer;
use super::shared::otel::{TraceSpan, traces};
use super::shared::{Draft, Json, declarations, distinct, embedded};
use crate::call::{Call, SignalKind, Tap};
use crate::error::Result;
use crate::import::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "pipecat",
    probe: |document| !traces(document, marks).is_empty(),
    read: read_all,
    companions: |document| finchvox::companions(&document.path),
};

/// A crash loses the enclosing spans, which are exported last, so a service's span is mark enough.
fn marks(span: &TraceSpan) -> bool {
    let marks: &[&str] = match span.name {
        "conversation" => &["conversation.type"],
        "turn" => &["turn.number"],
        "stt" | "tts" | "llm" => &["metrics.ttfb", "metrics.character_count", "vad_enabled"],
        _ => &[],
    };
    marks.iter().any(|mark| span.has_attribute_under(mark))
}

fn read_all(document: &Document) -> Result<Vec<Call>> {
    let calls = traces(document, marks).into_iter().map(|spans| read(&spans));
    let mut calls = distinct(document, calls, "Pipecat's conversation and turn spans")?;
    if let [call] = calls.as_mut_slice() {
        finchvox::attach_audio(&document.path, call)?;
    }
    Ok(calls)
}

/// A span with its attributes decoded.
struct Step<'a> {
    span: TraceSpan<'a>,
    attributes: Value,
}

fn read(spans: &[TraceSpan]) -> Call {
    let steps: Vec<_> = spans.iter().map(|&span| Step { span, attributes: span.attributes() }).collect();
    let id = steps.iter().find_map(|step| step.attributes.text("conversation.id"));
    let first = spans.first();
    // A trace id may be base64, which would not do as a file's name.
    let trace_id = first.and_then(TraceSpan::trace_id).map(|id| id.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
    let mut draft = Draft::new(id.or(trace_id.as_deref()), first.and_then(|span| span.start_ms));
    for Step { span, attributes } in &steps {
        span.log(&mut draft, attributes, if span.name == "llm" { &["input", "tools", "instructions"] } else { &[] });
        if attributes.has("tools") {
            let tools = embedded(attributes.at("tools"));
            if tools.is_array() {
                draft.declare(declarations(&tools));
            }
        }
        if draft.call.instructions.is_none() {
            draft.call.instructions = attributes.string("gen_ai.system_instructions").or(attributes.string("system"));
        }
        if span.name == "conversation" {
            draft.end(span.bounds(&draft).1, None, None);
        }
        if span.failed() {
            draft.signal(SignalKind::Error, draft.now, span.status_message().or(Some(span.name)));
        }
    }
    speech::read(&mut draft, &steps);
    tools::read(&mut draft, &steps);
    draft.recorded(
        Some(Tap::Server),
        "Save the audio of an AudioBufferProcessor(num_channels=2) beside the spans, with the same file stem.",
    );
    draft.finish()
}
