//! A session's OpenTelemetry trace.

use std::collections::HashMap;

use serde_json::Value;

use super::{declare, enter, invoke, say, settle};
use crate::call::{SignalKind, Speaker};
use crate::import::formats::shared::otel::TraceSpan;
use crate::import::formats::shared::{Draft, Json, embedded, timing};

pub fn marks(span: &TraceSpan) -> bool {
    ["agent_session", "agent_turn", "user_turn"].contains(&span.name) && span.has_attribute_under("lk.")
}

/// Newer releases file what people said under `lk.pii.`.
fn attribute<'a>(attributes: &'a Value, name: &str) -> &'a Value {
    attributes.either(&[&format!("lk.{name}"), &format!("lk.pii.{name}")])
}

pub fn read(spans: &[TraceSpan]) -> Draft {
    let session = spans.iter().find(|span| span.name == "agent_session");
    let room = session.or(spans.first()).map(TraceSpan::attributes).unwrap_or_default();
    // The recorder starts with the first agent, some way into the session's span.
    let first = spans.iter().find(|span| span.name == "start_agent_activity").or(spans.first());
    let mut draft = Draft::new(room.text("room_id"), first.and_then(|span| span.start_ms));
    draft.label("room", attribute(&room, "room_name").as_str());
    draft.end(session.and_then(|span| span.bounds(&draft).1), None, None);

    let mut speech = HashMap::new();
    for span in spans.iter().filter(|span| span.name.ends_with("_speaking")) {
        let (start, end) = span.bounds(&draft);
        speech.entry(span.parent_id()).or_insert((start, end)).1 = end;
    }
    for span in spans {
        let attributes = span.attributes();
        let get = |name| attribute(&attributes, name);
        span.log(&mut draft, &attributes, &["chat_ctx", "instructions", "_metrics"]);
        let (start, end) = speech.get(&span.id()).copied().unwrap_or_default();
        let spoken = timing(start, end, draft.now);
        match span.name {
            "user_turn" => {
                say(&mut draft, Speaker::Caller, get("user_transcript").as_str().unwrap_or(""), spoken, false);
            }
            "agent_turn" => {
                let (text, interrupted) = (get("response.text").as_str().unwrap_or(""), get("interrupted") == true);
                if interrupted && start.is_none() {
                    draft.withhold(text, draft.now);
                } else {
                    say(&mut draft, Speaker::Agent, text, spoken, interrupted);
                }
            }
            "function_tool" => {
                let id = get("function_tool.id").as_str();
                invoke(&mut draft, id, get("function_tool.name").as_str(), get("function_tool.arguments"));
                draft.reach(span.bounds(&draft).1);
                settle(
                    &mut draft,
                    id,
                    get("function_tool.output"),
                    get("function_tool.is_error") == true || span.failed(),
                );
            }
            "llm_node" => declare(&mut draft, &embedded(get("function_tools"))),
            "start_agent_activity" | "resume_agent_activity" => {
                enter(&mut draft, get("agent_label").as_str().unwrap_or("agent"));
            }
            _ if span.failed() => draft.signal(SignalKind::Error, draft.now, span.status_message().or(Some(span.name))),
            _ => {}
        }
    }
    draft
}
