use earwitness_model::call::{Party, SignalKind, Speaker, Stage, ToolOutcome};
use serde_json::json;

use crate::formats::shared::testing::{
    declared, error_stages, open, outcomes, read, signal_times, spoken, states, timings,
};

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
    let nodes =
        json!([{"nodeName": "greet", "messages": [said("a", 1)]}, {"nodeName": "book", "messages": [said("a", 3)]}]);
    assert_eq!(states(&call(json!({"nodes": nodes}))), [("greet", 1000), ("book", 3000)]);
    assert_eq!(states(&call(json!({"messages": [said("a", 1)]}))), []);
}

fn said(role: &str, text: &str, start_s: f64, duration_ms: u32) -> serde_json::Value {
    json!({"role": role, "message": text, "secondsFromStart": start_s, "duration": duration_ms})
}

fn tool(id: &str, name: &str, at_s: u32) -> [serde_json::Value; 2] {
    [
        json!({"role": "tool_calls", "secondsFromStart": at_s, "toolCalls": [{"id": id, "function": {"name": name}}]}),
        json!({"role": "tool_call_result", "secondsFromStart": at_s + 1, "toolCallId": id, "name": name, "result": "Begun."}),
    ]
}

#[test]
fn a_turn_s_figures_are_laid_into_its_wait() {
    let turn = json!({"transcriberLatency": 200, "endpointingLatency": 100, "modelLatency": 900, "voiceLatency": 300, "turnLatency": 1600});
    let messages = [said("user", "Hello?", 1.0, 1000), said("bot", "Hello.", 3.7, 500)];
    let call = read(&json!({"artifact": {"messages": messages, "performanceMetrics": {"turnLatencies": [turn]}}}));
    assert_eq!(
        timings(&call),
        [
            (Stage::Transcription, 2000, 2200),
            (Stage::TurnDetection, 2200, 2300),
            (Stage::Model, 2500, 3400),
            (Stage::Tts, 3400, 3700)
        ]
    );
}

#[test]
fn tools_are_declared_wherever_a_model_keeps_them() {
    let call = |model| read(&json!({"type": "end-of-call-report", "artifact": {}, "assistant": {"model": model}}));
    let request = json!({"type": "apiRequest", "name": "book", "function": {"name": "api_request_tool"}});
    let skill = json!({"tools": [{"type": "function", "function": {"name": "pay"}}]});
    assert_eq!(
        declared(&call(json!({"tools": [request], "reasoner": {"skills": [skill]}}))),
        Some(vec!["book", "pay"])
    );
    assert_eq!(declared(&call(json!({"toolRefs": [{"toolId": "x"}]}))), None);
    assert_eq!(declared(&call(json!({"reasoner": {"skills": [{"toolIds": ["x"]}]}}))), None);
}

#[test]
fn a_squad_member_takes_over_at_the_handoff() {
    let by = |name, at| [json!({"role": "bot", "message": "Hi.", "secondsFromStart": at, "assistantName": name})];
    let messages =
        [&by("desk", 1)[..], &tool("1", "handoff_to_repairs", 3), &tool("2", "book", 5), &by("repairs", 8)].concat();
    assert_eq!(states(&read(&json!({"messages": messages}))), [("desk", 1000), ("repairs", 4000)]);
}

#[test]
fn a_transfer_that_was_begun_and_not_made_failed() {
    let messages = [tool("1", "transferCall", 1), tool("2", "book", 3), tool("3", "transferCall", 5)].concat();
    let transfers = json!([{"status": "busy"}, {"status": "completed"}]);
    let call = read(&json!({"type": "end-of-call-report", "artifact": {"messages": messages, "transfers": transfers}}));
    let expected = [("transferCall", ToolOutcome::Error), ("book", ToolOutcome::Ok), ("transferCall", ToolOutcome::Ok)];
    assert_eq!((outcomes(&call), call.tool_calls[0].code.as_deref()), (expected.to_vec(), Some("busy")));
}

#[test]
fn a_cut_down_or_wrapped_export_keeps_its_turns() {
    let flat =
        read(&json!({"id": "c", "endedReason": "voicemail", "transcript": "AI: Hello.\nUser: Leave a message.\n"}));
    assert_eq!(flat.utterances.iter().map(|line| line.speaker).collect::<Vec<_>>(), [Speaker::Agent, Speaker::Caller]);

    let messages = [said("bot", "Your PIN?", 1.0, 900), said("user", "User's Keypad Entry: 12", 3.0, 0)];
    let wrapped =
        read(&json!({"test": 7, "outcome": {"id": "c", "ended_reason": "customer-ended-call", "messages": messages}}));
    assert_eq!((wrapped.utterances.len(), wrapped.ended_by()), (1, Some(Party::Caller)));
    assert_eq!(signal_times(&wrapped, SignalKind::Dtmf), [3000, 3000]);
}

#[test]
fn a_call_that_failed_names_the_stage_and_no_link_that_it_lacks() {
    let call =
        |reason, artifact| read(&json!({"type": "end-of-call-report", "endedReason": reason, "artifact": artifact}));
    let failed = call("pipeline-error-eleven-labs-voice-failed", json!({}));
    assert_eq!(error_stages(&failed), [Some(Stage::Tts)]);
    assert!(
        failed.notices[0].contains("holds no turns")
            && failed.recording.how_to_get.unwrap().contains("stereo-recording")
    );

    let linked = call("customer-ended-call", json!({"recording": {"stereoUrl": "a"}, "presignedStereoUrl": "b"}));
    assert!(linked.recording.how_to_get.unwrap().contains("artifact.presignedStereoUrl"));
}
