//! Retell: the call object and its webhooks.

mod latency;
#[cfg(test)]
mod tests;

use earwitness_model::call::{Call, CallMs, Grader, Party, SignalKind, Speaker, Stage, Tap, Timing, ToolOutcome};
use serde_json::Value;

use super::Importer;
use super::shared::{CallBuilder, Json, distinct, download_advice, epoch_ms, records, seconds, timing};

pub const IMPORTER: Importer = Importer {
    name: "retell",
    marks: &[&["call_id", "call_type", "agent_id"], &["call_id", "call_status", "start_timestamp"]],
    probe: |document| !records(document, is_call).is_empty(),
    read: |document| {
        distinct(document, records(document, is_call).into_iter().map(read), "a Retell call object or webhook")
    },
    companions: |_| Vec::new(),
};

/// Retell calls its word times approximate.
const SLACK_MS: i64 = 500;
/// Pieces of a reply further apart than this were spoken apart, as around a slow tool.
const REJOIN_MS: i64 = 1000;
const TIMELINES: [&str; 3] = ["transcript_with_tool_calls", "scrubbed_transcript_with_tool_calls", "transcript_object"];

/// Best first: the last two are of a mono mix.
const RECORDING_KEYS: [&str; 4] =
    ["recording_multi_channel_url", "scrubbed_recording_multi_channel_url", "recording_url", "scrubbed_recording_url"];
const BUILT_IN_TOOLS: [&str; 8] = [
    "adjust_voice_speed",
    "agent_swap",
    "bridge_transfer",
    "cancel_transfer",
    "end_call",
    "extract_dynamic_variable",
    "press_digit",
    "transfer_call",
];

fn is_call(value: &Value) -> bool {
    // People cut exports down, so Retell's own timeline is mark enough.
    let has_timeline = value.either(&TIMELINES).is_array();
    value.has("call_id") && (has_timeline || (value.has("call_status") && value.has("agent_id")))
}

fn read(record: &Value) -> Call {
    let id = record.text("call_id");
    let mut builder = CallBuilder::new(id, epoch_ms(record.at("start_timestamp")));
    builder.call.flow_id = record.string("agent_name").or(record.string("agent_id"));
    builder.label("direction", record.text("direction"));
    builder.no_turns_advice = Some("A list of calls leaves them out; GET /v2/get-call/{call_id} has them.");

    read_tools_outside_call(&mut builder, record, "pre_session", CallMs(0));
    let timeline = TIMELINES.iter().map(|key| record.list(key)).find(|entries| !entries.is_empty()).unwrap_or(&[]);
    read_timeline(&mut builder, timeline);
    if builder.call.utterances.is_empty() {
        builder.add_flat_transcript(record.text("transcript").unwrap_or(""));
    }
    latency::read(&mut builder, record.at("latency"), timeline);
    let ended = read_ending(&mut builder, record);
    read_tools_outside_call(&mut builder, record, "post_session", ended);

    let analysis = record.at("call_analysis");
    builder.add_grade(
        "call_successful",
        analysis.at("call_successful"),
        Grader::Model,
        analysis.string("call_summary"),
    );
    builder.describe_recording(Some(Tap::Server), download_advice(record, &RECORDING_KEYS, id));
    builder.finish()
}

fn read_timeline(builder: &mut CallBuilder, timeline: &[Value]) {
    let mut last_response = &Value::Null;
    for entry in timeline {
        let is_speech = entry.has("words");
        match builder.speaker_of(entry, entry.text("content").filter(|_| is_speech).unwrap_or("")) {
            Some(Speaker::Agent) => {
                let response = entry.at("metadata.response_id");
                read_speech(builder, entry, Speaker::Agent, !response.is_null() && response == last_response);
                last_response = response;
            }
            Some(Speaker::Caller) => read_speech(builder, entry, Speaker::Caller, false),
            None => {
                let first_word = entry.list("words").first().and_then(|word| word.number("start"));
                builder.advance_to(seconds(entry.number("time_sec").or(first_word)));
                read_event(builder, entry);
            }
        }
    }
}

/// Tools that ran before the call was answered, or after it ended, are put at that edge of it.
fn read_tools_outside_call(builder: &mut CallBuilder, record: &Value, when: &str, edge: CallMs) {
    let key = format!("{when}_transcript_with_tool_calls");
    for entry in record.either(&[&key, &format!("scrubbed_{key}")]).as_array().into_iter().flatten() {
        builder.now = edge;
        read_event(builder, entry);
    }
}

/// Gives the time of the call's end, or failing that of its last entry.
fn read_ending(builder: &mut CallBuilder, record: &Value) -> CallMs {
    let ended = builder.time(record.at("end_timestamp")).or(record.number("duration_ms").and_then(CallMs::from_logged));
    let (at, reason) = (ended.unwrap_or(builder.now), record.text("disconnection_reason"));
    let by = reason.map(|reason| match reason {
        "user_hangup" => Party::Caller,
        "agent_hangup" | "call_transfer" | "transfer_bridged" => Party::Agent,
        _ => Party::System,
    });
    builder.end_call(ended, by, reason);
    match reason.unwrap_or("") {
        "call_transfer" | "transfer_bridged" => builder.add_signal(SignalKind::Transfer, builder.now, reason),
        "transfer_cancelled" => fail_last_transfer(builder),
        "error_asr" => builder.add_error(at, Some(Stage::Transcription), reason, None),
        error if error.starts_with("error_llm") => builder.add_error(at, Some(Stage::Model), reason, None),
        error if error.starts_with("error_") => builder.add_error(at, None, reason, None),
        _ => {}
    }
    at
}

/// A transfer's result says only that it was begun.
fn fail_last_transfer(builder: &mut CallBuilder) {
    let is_transfer = |name: &str| name.to_lowercase().contains("transfer") && name != "cancel_transfer";
    if let Some(tool) = builder.call.tool_calls.iter_mut().rfind(|tool| tool.built_in && is_transfer(&tool.name)) {
        tool.outcome = ToolOutcome::Error;
        tool.code = Some("cancelled".to_owned());
        tool.ended = tool.ended.or(Some(tool.started));
    }
}

/// Retell splits a sentence around each tool call and transition; `continues` says that this is such a piece.
fn read_speech(builder: &mut CallBuilder, entry: &Value, speaker: Speaker, continues: bool) {
    let words = entry.list("words");
    let start = words.iter().find_map(|word| seconds(word.number("start")));
    let end = words.iter().rev().find_map(|word| seconds(word.number("end")));
    builder.advance_to(start);
    builder.keep_raw(entry.text("role").unwrap_or(""), entry);
    let (text, timing) = (entry.text("content").unwrap_or(""), timing(start, end, builder.now));
    builder.now = timing.span().end;
    if let Some(line) = builder.call.utterances.last_mut().filter(|line| continues && line.speaker == speaker)
        && let Timing::Spoken(span) = &mut line.timing
        && timing.span().start - span.end < REJOIN_MS
    {
        span.end = span.end.max(timing.span().end);
        line.text.extend([" ", text.trim()]);
    } else {
        builder.add_line(speaker, text, timing, SLACK_MS, false);
    }
}

fn read_event(builder: &mut CallBuilder, entry: &Value) {
    let role = entry.text("role").unwrap_or("entry");
    builder.keep_raw(role, entry);
    match role {
        "tool_call_invocation" => {
            if let Some(tool) =
                builder.start_tool(entry.text("tool_call_id"), entry.text("name"), entry.at("arguments"))
            {
                tool.built_in = BUILT_IN_TOOLS.contains(&entry.text("type").unwrap_or(&tool.name));
            }
        }
        "tool_call_result" => {
            builder.end_tool(entry.text("tool_call_id"), None, entry.at("content"), entry.at("successful") == false);
        }
        "node_transition" => {
            builder
                .enter_state(entry.text("new_node_name").or(entry.text("new_node_id")).unwrap_or("node"), builder.now);
        }
        "dtmf" => builder.add_signal(SignalKind::Dtmf, builder.now, entry.text("digit")),
        _ => {}
    }
}
