//! Vapi: the call object and the end-of-call webhook.

mod ending;
mod latency;
#[cfg(test)]
mod tests;
mod tools;

use earwitness_model::call::{Call, CallMs, Grader, Speaker, Tap};
use serde_json::Value;

use self::tools::ToolKind;
use super::Importer;
use super::shared::{CallBuilder, Json, distinct, download_advice, epoch_ms, length_ms, records, seconds, timing};

pub const IMPORTER: Importer = Importer {
    name: "vapi",
    marks: &[&["end-of-call-report", "message"], &["secondsFromStart"], &["orgId", "startedAt"]],
    probe: |document| !records(document, is_call).is_empty(),
    read: |document| {
        distinct(document, records(document, is_call).into_iter().map(read), "a Vapi call object or end-of-call report")
    },
    companions: |_| Vec::new(),
};

/// Vapi's times are a recogniser's, for the assistant too.
const SLACK_MS: i64 = 400;

/// What Vapi puts before the keys that a caller pressed.
const KEYPAD_PREFIX: &str = "User's Keypad Entry:";
/// Vapi's storage is private, so of its links only a presigned one can be downloaded.
const PRESIGNED_KEY: &str = "artifact.presignedStereoUrl";

/// People cut exports down, so Vapi's own messages or its own flat transcript are mark enough.
fn is_call(value: &Value) -> bool {
    let has_log = value.has("artifact") || value.has("messages") || value.has("ended_reason");
    let is_whole =
        value.at("type") == "end-of-call-report" || (value.has("id") && value.has("org_id") && value.has("status"));
    let is_message = |message: &Value| message.has("seconds_from_start") && message.has("message");
    let is_flat = |transcript: &str| transcript.starts_with("AI:") || transcript.starts_with("User:");
    (has_log && is_whole)
        || messages(value).iter().any(is_message)
        || (value.has("id") && value.has("ended_reason") && flat_transcript(value).is_some_and(is_flat))
}

fn messages(record: &Value) -> &[Value] {
    Some(record.list("artifact.messages")).filter(|list| !list.is_empty()).unwrap_or(record.list("messages"))
}

fn flat_transcript(record: &Value) -> Option<&str> {
    record.text("artifact.transcript").or(record.text("transcript"))
}

fn read(record: &Value) -> Call {
    let implied_start =
        |message: &Value| Some(epoch_ms(message.at("time"))? - message.number("seconds_from_start")? * 1e3);
    let origin_ms = epoch_ms(record.at("started_at")).or_else(|| messages(record).iter().rev().find_map(implied_start));
    let id = record.text("call.id").or(record.text("id"));
    let mut builder = CallBuilder::new(id, origin_ms);
    let assistant = record.either(&["assistant", "call.assistant"]);
    builder.call.flow_id = assistant.string("name").or(record.string("assistant_id"));
    builder.label("language", assistant.text("transcriber.language").filter(|&language| language != "multi"));
    builder.call.declared_tools = tools::declared(record, assistant);

    for message in messages(record) {
        read_message(&mut builder, message, assistant);
    }
    if builder.call.utterances.is_empty() {
        builder.add_flat_transcript(flat_transcript(record).unwrap_or(""));
    }
    match record.list("artifact.nodes") {
        [] => enter_squad_members(&mut builder, messages(record), assistant),
        nodes => enter_workflow_nodes(&mut builder, nodes),
    }
    latency::read(&mut builder, record.list("artifact.performance_metrics.turn_latencies"));
    tools::read_transfers(&mut builder, record, assistant);
    ending::read(&mut builder, record);
    let (grade, summary) = (record.at("analysis.success_evaluation"), record.string("analysis.summary"));
    builder.add_grade("success_evaluation", grade, Grader::Model, summary);
    builder.describe_recording(Some(Tap::Server), how_to_get_recording(record, id));
    builder.finish()
}

fn how_to_get_recording(record: &Value, id: Option<&str>) -> String {
    if record.has(PRESIGNED_KEY) {
        return download_advice(record, &[PRESIGNED_KEY], id);
    }
    let id = id.unwrap_or("ID");
    format!("Run `earwitness pull vapi`, or save GET /call/{id}/stereo-recording beside the export as {id}.wav.")
}

fn start_of(builder: &CallBuilder, message: &Value) -> Option<CallMs> {
    seconds(message.number("seconds_from_start")).or_else(|| builder.time(message.at("time")))
}

/// A node has no time of its own, so it begins with its first message.
fn enter_workflow_nodes(builder: &mut CallBuilder, nodes: &[Value]) {
    for node in nodes {
        let mut messages = node.list("messages").iter().filter(|message| message.at("role") != "system");
        if let Some((name, at)) = node.text("node_name").zip(messages.find_map(|message| start_of(builder, message))) {
            builder.enter_state(name, at);
        }
    }
}

/// Only an assistant's spoken messages name it, but it takes over at the handoff before them.
fn enter_squad_members(builder: &mut CallBuilder, messages: &[Value], assistant: &Value) {
    let mut handed_over = None;
    for message in messages {
        let at = start_of(builder, message);
        let tool = message.text("name").filter(|_| message.at("role") == "tool_call_result");
        if tool.is_some_and(|name| matches!(ToolKind::of(name, assistant), ToolKind::Handoff | ToolKind::Transfer)) {
            handed_over = at;
        } else if let Some((name, at)) = message.text("assistant_name").zip(at) {
            let is_new = builder.call.states.last().is_none_or(|state| state.id != name);
            // The assistant that hands over may still be saying so.
            if is_new {
                builder.enter_state(name, handed_over.take().unwrap_or(at));
            }
        } else if message.at("role") == "user" {
            handed_over = None;
        }
    }
}

fn read_message(builder: &mut CallBuilder, message: &Value, assistant: &Value) {
    let start = start_of(builder, message);
    builder.advance_to(start);
    let role = message.text("role").unwrap_or("message");
    builder.keep_raw(role, message);
    match role {
        "system" => builder.call.instructions = builder.call.instructions.take().or(message.string("message")),
        "tool_calls" => tools::read_calls(builder, message, assistant),
        "tool_call_result" => tools::read_result(builder, message),
        _ => read_speech(builder, message, start),
    }
}

fn read_speech(builder: &mut CallBuilder, message: &Value, start: Option<CallMs>) {
    let text = message.text("message").unwrap_or("");
    let Some(speaker) = builder.speaker_of(message, text) else { return };
    if let Some(keys) = text.strip_prefix(KEYPAD_PREFIX).filter(|_| speaker == Speaker::Caller) {
        return builder.add_key_presses(keys);
    }
    // `duration` leaves out the pauses between the phrases of one message.
    let bounds = epoch_ms(message.at("time")).zip(epoch_ms(message.at("end_time")));
    let spoken_ms = length_ms(bounds.map(|(start, end)| end - start).or(message.number("duration")));
    let end = start.zip(spoken_ms).map(|(start, ms)| start + ms);
    builder.add_line(speaker, text, timing(start, end, builder.now), SLACK_MS, false);
}
