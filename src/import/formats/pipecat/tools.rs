//! Tool calls. Only speech-to-speech services give them spans; elsewhere they show in the next generation's input.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Step;
use crate::import::formats::shared::{Draft, Json, embedded};

pub fn read(draft: &mut Draft, steps: &[Step]) {
    let mut previous_end = None;
    // What the first generation was given happened before this call.
    let mut earlier = HashSet::new();
    for Step { span, attributes } in steps {
        let (start, end) = span.bounds(draft);
        draft.now = start.unwrap_or(draft.now);
        match span.name {
            "llm" => {
                let (history, now) = (embedded(attributes.at("input")), draft.now);
                for (id, entry) in entries(&history) {
                    match (entry, previous_end) {
                        (_, None) => drop(earlier.insert(id)),
                        _ if earlier.contains(&id) => {}
                        (Entry::Request { name, arguments }, Some(asked)) => {
                            draft.now = now.min(asked);
                            draft.invoke(Some(&id), name, arguments);
                        }
                        (Entry::Answer { body, failed }, _) => {
                            draft.now = now;
                            answer(draft, Some(&id), &body, failed);
                        }
                    }
                }
                previous_end = Some(end.unwrap_or(now));
            }
            "llm_tool_call" | "llm_tool_result" => {
                let id = attributes.either(&["gen_ai.tool.call.id", "tool.call_id"]).as_str();
                if span.name == "llm_tool_call" {
                    let name = attributes.either(&["gen_ai.tool.name", "tool.function_name"]).as_str();
                    draft.invoke(id, name, attributes.either(&["gen_ai.tool.call.arguments", "tool.arguments"]));
                }
                draft.now = end.unwrap_or(draft.now);
                let result = attributes.either(&["gen_ai.tool.call.result", "tool.result"]);
                if attributes.is_true("tool.cancelled") {
                    draft.cancel(id);
                } else if !result.is_null() || span.failed() {
                    answer(draft, id, &embedded(result), span.failed());
                }
            }
            _ => {}
        }
    }
}

/// Pipecat puts placeholders in the context while a tool runs.
fn answer(draft: &mut Draft, id: Option<&str>, body: &Value, failed: bool) {
    let is_async = body.at("type") == "async_tool";
    if is_async && body.at("status") != "finished" {
        return;
    }
    let body = if is_async { body.at("result") } else { body };
    match body.as_str().or(body.text("value")).map(|text| text.trim_matches('"')) {
        Some("IN_PROGRESS") => {}
        Some(text) if text == "CANCELLED" || text.starts_with("CANCELLED: this tool call") => draft.cancel(id),
        _ => drop(draft.settle(id, body, failed)),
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
    let content = inner.either(&["response", "output", "content", "text"]);
    let block = content.get(0).map(|block| block.either(&["json", "text"])).filter(|block| !block.is_null());
    let body = embedded(block.unwrap_or(content));
    let is_answer = ["tool", "tool_result", "function_call_output"].contains(&kind)
        || part.has("function_response")
        || part.has("tool_result")
        || body.at("type") == "async_tool";
    is_answer.then(|| Entry::Answer { body, failed: inner.is_true("is_error") || inner.at("status") == "error" })
}
