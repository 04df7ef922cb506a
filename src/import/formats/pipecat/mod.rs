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
        "stt" | "tts" | "llm" | "llm_response" => &["metrics.ttfb", "metrics.character_count", "vad_enabled"],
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
        let tools = embedded(attributes.either(&["tools", "tools.definitions"]));
        if tools.is_array() {
            draft.declare(declarations(&tools));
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{CallMs, SignalKind, Timing, ToolOutcome};
    use crate::import::formats::shared::testing::{lines, open, outcomes, read, spoken};

    /// Console spans of one turn, from name, start and end in seconds, and attributes.
    fn console(spans: &[(&str, u8, u8, serde_json::Value)]) -> serde_json::Value {
        let time = |second| format!("2026-03-02T09:00:{second:02}Z");
        let span = |(name, start, end, attributes): &(&str, u8, u8, _)| {
            json!({"name": name, "parent_id": "turn0", "attributes": attributes,
        "context": {"trace_id": "0x1", "span_id": format!("{name}{start}")}, "start_time": time(*start), "end_time": time(*end)})
        };
        spans.iter().map(span).collect()
    }

    #[test]
    fn sentences_synthesised_ahead_are_one_reply_with_a_start_only() {
        let call = open("pipecat/trace_ab12.jsonl");
        assert_eq!(
            lines(&call)[..2],
            [
                ("Thanks for calling Maple Street Bikes. How can I help?", Timing::Starts(CallMs(1000))),
                ("I would like a repair slot on Friday.", spoken(5000, 8000))
            ]
        );
        assert_eq!((call.tool_calls[0].started, call.tool_calls[0].ended), (CallMs(8250), Some(CallMs(8750))));
        assert!(call.signals.is_empty() && !call.utterances[6].interrupted, "the last turn only ended");
    }

    #[test]
    fn an_interrupted_reply_keeps_the_words_that_the_context_kept() {
        let call = read(&console(&[
            ("turn", 0, 3, json!({"turn.number": 1, "turn.was_interrupted": true})),
            ("tts", 1, 2, json!({"text": "Right, that is booked."})),
            ("turn", 3, 9, json!({"turn.number": 2})),
            ("llm", 5, 6, json!({"input": r#"[{"role": "assistant", "content": "Right, that"}]"#})),
        ]));
        assert_eq!((lines(&call)[0].0, call.generations[0].text.as_deref()), ("Right, that", Some("is booked.")));
        assert_eq!((call.signals[0].kind, call.signals[0].at), (SignalKind::BargeIn, CallMs(3000)));
    }

    #[test]
    fn tools_are_read_from_every_provider_s_history() {
        let running = json!({"type": "async_tool", "status": "running", "tool_call_id": "a"}).to_string();
        let finished = json!({"type": "async_tool", "status": "finished", "tool_call_id": "a", "result": r#"{"status": "error"}"#}).to_string();
        let preloaded = json!({"role": "assistant", "tool_calls": [{"id": "old", "function": {"name": "yesterday"}}]});
        let history = json!([
            preloaded, {"role": "tool", "tool_call_id": "old", "content": "done"},
            {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "flows"}}, {"id": "b", "function": {"name": "slow"}}, {"id": "c", "function": {"name": "stopped"}}]},
            {"role": "tool", "tool_call_id": "a", "content": running}, {"role": "developer", "content": finished},
            {"role": "tool", "tool_call_id": "b", "content": "IN_PROGRESS"}, {"role": "tool", "tool_call_id": "c", "content": "CANCELLED"},
            {"role": "assistant", "content": [{"type": "tool_use", "id": "d", "name": "anthropic", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "d", "content": "no", "is_error": true}]},
            {"role": "model", "parts": [{"function_call": {"name": "google", "args": {}}}]},
            {"role": "user", "parts": [{"function_response": {"name": "google", "response": {"slots": []}}}]},
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "e", "name": "bedrock", "input": {}}}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "e", "content": [{"json": {"ok": true}}]}}]},
        ]);
        let call = read(&console(&[
            ("llm", 0, 1, json!({"metrics.ttfb": 0.2, "input": json!([preloaded]).to_string()})),
            ("llm", 2, 3, json!({"input": history.to_string()})),
        ]));
        assert_eq!(
            outcomes(&call),
            [
                ("flows", ToolOutcome::Error),
                ("slow", ToolOutcome::Pending),
                ("stopped", ToolOutcome::Unknown),
                ("anthropic", ToolOutcome::Error),
                ("google", ToolOutcome::Ok),
                ("bedrock", ToolOutcome::Ok)
            ]
        );
    }

    #[test]
    fn speech_to_speech_spans_give_turns_and_tools() {
        let call = read(&console(&[
            ("llm_response", 0, 4, json!({"input": "Book it.", "output": "Done.", "metrics.ttfb": 0.5})),
            (
                "llm_tool_call",
                1,
                2,
                json!({"gen_ai.tool.name": "book", "gen_ai.tool.call.id": "1", "gen_ai.tool.call.result": "{}"}),
            ),
        ]));
        assert_eq!(lines(&call), [("Book it.", Timing::Ordered(CallMs(0))), ("Done.", Timing::Starts(CallMs(500)))]);
        assert_eq!(outcomes(&call), [("book", ToolOutcome::Ok)]);
    }
}
