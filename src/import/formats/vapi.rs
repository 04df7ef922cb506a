//! Vapi: the call object and the end-of-call webhook.

use serde_json::Value;

use super::Importer;
use super::shared::{Draft, Json, declarations, distinct, download, epoch_ms, records, seconds, timing};
use crate::call::{Call, CallMs, Grader, Party, SignalKind, Tap, ToolDeclaration};

pub const IMPORTER: Importer = Importer {
    name: "vapi",
    probe: |document| !records(document, is_call).is_empty(),
    read: |document| {
        distinct(document, records(document, is_call).into_iter().map(read), "a Vapi call object or end-of-call report")
    },
    companions: |_| Vec::new(),
};

/// Vapi's times are a recogniser's, for the assistant too.
const SLACK_MS: i64 = 400;

fn is_call(value: &Value) -> bool {
    let has_log = value.has("artifact") || value.has("messages") || value.has("endedReason");
    has_log
        && (value.at("type") == "end-of-call-report" || (value.has("id") && value.has("orgId") && value.has("status")))
}

fn read(record: &Value) -> Call {
    let messages =
        Some(record.list("artifact.messages")).filter(|list| !list.is_empty()).unwrap_or(record.list("messages"));
    let implied_start =
        || messages.iter().rev().find_map(|m| Some(epoch_ms(m.at("time"))? - m.number("secondsFromStart")? * 1e3));
    let id = record.text("call.id").or(record.text("id"));
    let mut draft = Draft::new(id, epoch_ms(record.at("startedAt")).or_else(implied_start));
    let assistant = record.either(&["assistant", "call.assistant"]);
    draft.call.flow_id = assistant.string("name").or(record.string("assistantId"));
    draft.label("language", assistant.text("transcriber.language").filter(|&language| language != "multi"));
    draft.call.declared_tools = declared_tools(record, assistant);

    let nodes = record.list("artifact.nodes");
    for node in nodes {
        let first = node.list("messages").iter().filter(|m| m.at("role") != "system").find_map(|m| start(&draft, m));
        if let (Some(name), Some(at)) = (node.text("nodeName"), first) {
            draft.enter(name, at);
        }
    }
    for message in messages {
        read_message(&mut draft, message, assistant);
        if let Some(name) = message.text("assistantName").filter(|_| nodes.is_empty()) {
            draft.enter(name, draft.now);
        }
    }

    let (at, reason) = (draft.time(record.at("endedAt")), record.text("endedReason"));
    if reason.is_some_and(|reason| reason.contains("forwarded-call")) {
        draft.signal(SignalKind::Transfer, at.unwrap_or(draft.now), reason);
    }
    draft.end(at, reason.map(ended_by), reason);
    draft.assess(
        "success_evaluation",
        record.at("analysis.successEvaluation"),
        Grader::Model,
        record.string("analysis.summary"),
    );
    let key = "artifact.recording.stereoUrl (or stereoRecordingUrl)";
    draft.recorded(Some(Tap::Server), download(key, id));
    draft.finish()
}

fn start(draft: &Draft, message: &Value) -> Option<CallMs> {
    seconds(message.number("secondsFromStart")).or_else(|| draft.time(message.at("time")))
}

fn read_message(draft: &mut Draft, message: &Value, assistant: &Value) {
    let start = start(draft, message);
    draft.reach(start);
    let role = message.text("role").unwrap_or("message");
    draft.keep(role, message);
    match role {
        "system" => draft.call.instructions = draft.call.instructions.take().or(message.string("message")),
        "tool_calls" => {
            for tool in message.list("toolCalls") {
                if let Some(call) =
                    draft.invoke(tool.text("id"), tool.text("function.name"), tool.at("function.arguments"))
                {
                    call.built_in = is_built_in(&call.name, assistant);
                }
            }
        }
        "tool_call_result" => {
            let error = Some(message.at("error")).filter(|error| error.is_object() || message.text("error").is_some());
            draft.settle(message.text("toolCallId"), error.unwrap_or(message.at("result")), error.is_some());
        }
        _ => {
            let text = message.text("message").unwrap_or("");
            let Some(speaker) = draft.speaker(message, text) else { return };
            // `duration` leaves out the pauses between the phrases of one message.
            let bounds = epoch_ms(message.at("endTime")).zip(epoch_ms(message.at("time")));
            let length =
                bounds.map(|(end, start)| end - start).or(message.number("duration")).and_then(CallMs::from_logged);
            let end = start.zip(length).map(|(start, length)| start + length.0);
            draft.say(speaker, text, timing(start, end, draft.now), SLACK_MS, false);
        }
    }
}

fn is_built_in(name: &str, assistant: &Value) -> bool {
    const KINDS: [&str; 5] = ["endCall", "transferCall", "dtmf", "voicemail", "handoff"];
    let declared = assistant.list("model.tools").iter().find(|tool| tool.at("function.name") == name);
    KINDS.contains(&declared.and_then(|tool| tool.text("type")).unwrap_or(name)) || name.starts_with("handoff_to_")
}

/// The assistant's tools, if the export spells out every one that the model had.
fn declared_tools(record: &Value, assistant: &Value) -> Option<Vec<ToolDeclaration>> {
    let model = Some(assistant.at("model")).filter(|model| model.is_object())?;
    let call = if record.has("call") { record.at("call") } else { record };
    let tools = model.list("tools");
    let overrides = call.at("assistantOverrides");
    let ids = model.list("toolIds").iter().chain(overrides.list("model.toolIds"));
    let unresolved = ids.into_iter().any(|id| tools.iter().all(|tool| tool.at("id") != id));
    let elsewhere = ["squad", "squadId", "workflow", "workflowId"].iter().any(|key| call.has(key))
        || ["model.tools", "tools:append"].iter().any(|key| overrides.has(key))
        || ["knowledgeBase", "knowledgeBaseId"].iter().any(|key| model.has(key))
        || tools.iter().any(|tool| {
            tool.at("type") == "mcp"
                || (declarations(tool).is_empty() && !is_built_in(tool.text("type").unwrap_or(""), assistant))
        });
    (!unresolved && !elsewhere).then(|| tools.iter().chain(model.list("functions")).flat_map(declarations).collect())
}

fn ended_by(reason: &str) -> Party {
    if reason.starts_with("customer-ended") {
        Party::Caller
    } else if ["assistant-ended", "assistant-said", "assistant-forwarded"].iter().any(|start| reason.starts_with(start))
    {
        Party::Agent
    } else {
        Party::System
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{Party, ToolOutcome};
    use crate::import::formats::shared::testing::{declared, open, outcomes, read, spoken, states};

    #[test]
    fn a_turn_lasts_until_its_end_time_not_for_its_duration() {
        let call = open("vapi/webhook.json");
        assert_eq!(call.utterances[0].timing, spoken(1000, 4000));
        assert_eq!((declared(&call), call.ended_by()), (Some(vec!["find_slots", "book_slot"]), Some(Party::Caller)));
        assert_eq!(call.instructions.as_deref(), Some("You book bicycle repairs."));
    }

    #[test]
    fn tools_known_only_by_id_leave_the_declared_tools_unknown() {
        let call = read(
            &json!({"id": "c", "orgId": "o", "status": "ended", "assistant": {"model": {"toolIds": ["x"]}}, "messages": [
                {"role": "tool_calls", "secondsFromStart": 1, "toolCalls": [{"id": "1", "function": {"name": "book"}}, {"id": "2", "function": {"name": "endCall"}}]},
                {"role": "tool_call_result", "secondsFromStart": 2, "toolCallId": "1", "error": "calendar down"},
            ]}),
        );
        assert_eq!(declared(&call), None);
        assert_eq!(outcomes(&call), [("book", ToolOutcome::Error), ("endCall", ToolOutcome::Pending)]);
        assert_eq!((call.tool_calls[0].built_in, call.tool_calls[1].built_in), (false, true));
    }

    #[test]
    fn workflow_nodes_and_squad_members_are_states() {
        let said = |name, at| json!({"role": "bot", "message": "Hi.", "secondsFromStart": at, "assistantName": name});
        let call = |artifact| read(&json!({"type": "end-of-call-report", "artifact": artifact}));
        assert_eq!(
            states(&call(json!({"messages": [said("a", 1), said("a", 3), said("b", 5)]}))),
            [("a", 1000), ("b", 5000)]
        );
        let nodes = json!([{"nodeName": "greet", "messages": [said("a", 1)]}, {"nodeName": "book", "messages": [said("a", 3)]}]);
        assert_eq!(states(&call(json!({"nodes": nodes}))), [("greet", 1000), ("book", 3000)]);
        assert_eq!(states(&call(json!({"messages": [said("a", 1)]}))), []);
    }
}
