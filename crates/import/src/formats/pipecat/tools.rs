//! Tool calls. Only speech-to-speech services give them spans; elsewhere they show in the next generation's input.

use std::collections::{HashMap, HashSet};

use earwitness_model::call::{CallMs, ToolOutcome};
use serde_json::Value;

use super::DecodedSpan;
use crate::formats::shared::{CallBuilder, Json, embedded, unquoted};

pub fn read(builder: &mut CallBuilder, spans: &[DecodedSpan]) {
    let mut requests = spans.iter().filter(|span| span.name == "llm");
    if let Some(first) = requests.next() {
        // What the first generation was given happened before this call.
        let preloaded = entries(&history(first)).into_iter().map(|(id, _)| id).collect();
        let mut previous = first;
        for request in requests {
            read_history(builder, request, previous.end.or(previous.start), &preloaded);
            previous = request;
        }
    }
    for span in spans.iter().filter(|span| ["llm_tool_call", "llm_tool_result"].contains(&span.name)) {
        read_tool_span(builder, span);
    }
}

fn history(request: &DecodedSpan) -> Value {
    embedded(request.attributes.at("input"))
}

/// A tool that is new in a request's history ran between the end of the generation before and this one's start.
fn read_history(
    builder: &mut CallBuilder,
    request: &DecodedSpan,
    previous_end: Option<CallMs>,
    preloaded: &HashSet<String>,
) {
    let answered = request.start.unwrap_or(builder.now);
    // The tools in force change as this request starts, and the call was made under the earlier ones.
    let called = previous_end.unwrap_or(answered).min(answered - 1);
    for (id, entry) in entries(&history(request)).into_iter().filter(|(id, _)| !preloaded.contains(id)) {
        match entry {
            Entry::Request { name, arguments } => {
                builder.now = called;
                builder.start_tool(Some(&id), name, arguments);
            }
            Entry::Answer { body, failed } => {
                builder.now = answered;
                read_answer(builder, Some(&id), &body, failed);
            }
        }
    }
}

fn read_tool_span(builder: &mut CallBuilder, span: &DecodedSpan) {
    let attributes = &span.attributes;
    let id = attributes.either(&["gen_ai.tool.call.id", "tool.call_id"]).as_str();
    builder.now = span.start.unwrap_or(builder.now);
    if span.name == "llm_tool_call" {
        let name = attributes.either(&["gen_ai.tool.name", "tool.function_name"]).as_str();
        builder.start_tool(id, name, attributes.either(&["gen_ai.tool.call.arguments", "tool.arguments"]));
    }
    builder.now = span.end.unwrap_or(builder.now);
    let result = attributes.either(&["gen_ai.tool.call.result", "tool.result"]);
    if attributes.is_true("tool.cancelled") {
        builder.cancel_tool(id);
    } else if !result.is_null() || span.failed {
        read_answer(builder, id, &embedded(result), span.failed);
    }
}

/// Pipecat puts words of its own in a result's place: while the tool runs, and when it gave no result.
fn read_answer(builder: &mut CallBuilder, id: Option<&str>, body: &Value, failed: bool) {
    let is_async = body.at("type") == "async_tool";
    if is_async && body.at("status") != "finished" {
        return;
    }
    let body = unquoted(if is_async { body.at("result") } else { body });
    let text = body.as_str().or(body.text("value")).unwrap_or("").trim_matches('"');
    let says = |ending| text.starts_with("The function `") && text.ends_with(ending);
    if text == "IN_PROGRESS" {
        return;
    }
    if text == "CANCELLED" || text.starts_with("CANCELLED: this tool call") {
        return builder.cancel_tool(id);
    }
    let handler_raised = says("failed and returned no result.");
    if let Some(tool) = builder.end_tool(id, None, &body, failed || handler_raised)
        && says("is not currently available.")
    {
        tool.outcome = ToolOutcome::Unrouted;
    }
}

enum Entry<'a> {
    Request { name: Option<&'a str>, arguments: &'a Value },
    Answer { body: Value, failed: bool },
}

/// The requests and answers in a history, by id, as OpenAI, Anthropic, Google or Bedrock spell them.
fn entries(history: &Value) -> Vec<(String, Entry<'_>)> {
    let mut entries = Vec::new();
    // Google's may have no id, and then pair by name and order.
    let mut counts = HashMap::new();
    for message in history.as_array().into_iter().flatten() {
        let parts = ["tool_calls", "content", "parts"].iter().flat_map(|key| message.list(key));
        for part in std::iter::once(message).chain(parts) {
            let wrapped = part.either(&["function_call", "function_response", "tool_use", "tool_result"]);
            let inner = if wrapped.is_null() { part } else { wrapped };
            let name = inner.text("name").or(inner.text("function.name"));
            let Some(entry) = entry(part, inner, name) else { continue };
            let logged = inner.either(&["tool_call_id", "tool_use_id", "call_id", "id"]).as_str().map(str::to_owned);
            let in_body = if let Entry::Answer { body, .. } = &entry { body.string("tool_call_id") } else { None };
            let id = logged.or(in_body).unwrap_or_else(|| {
                let nth = counts.entry((name, matches!(entry, Entry::Request { .. }))).or_insert(0);
                *nth += 1;
                format!("{}-{nth}", name.unwrap_or("tool"))
            });
            entries.push((id, entry));
        }
    }
    entries
}

fn entry<'a>(part: &'a Value, inner: &'a Value, name: Option<&'a str>) -> Option<Entry<'a>> {
    let kind = part.text("type").or(part.text("role")).unwrap_or("");
    if ["function", "function_call", "tool_use"].contains(&kind)
        || ["function", "function_call", "tool_use"].iter().any(|key| part.has(key))
    {
        return Some(Entry::Request {
            name,
            arguments: inner.either(&["function.arguments", "arguments", "args", "input"]),
        });
    }
    let content = inner.either(&["response", "output", "result", "content", "text"]);
    let block = content.get(0).map(|block| block.either(&["json", "text"])).filter(|block| !block.is_null());
    let body = embedded(block.unwrap_or(content));
    let is_answer = ["tool", "tool_result", "function_call_output", "function_result"].contains(&kind)
        || part.has("function_response")
        || part.has("tool_result")
        || body.at("type") == "async_tool";
    is_answer.then(|| Entry::Answer { body, failed: inner.is_true("is_error") || inner.at("status") == "error" })
}
