use earwitness_model::call::{CallMs, Party, SignalKind, Stage, Timing, ToolOutcome};
use serde_json::{Value, json};

use crate::document::Document;
use crate::formats::shared::testing::{
    calls, declared, error_stages, fixture, lines, open, outcomes, read, signal_times, spoken, states, timings,
    tools_at,
};

#[test]
fn the_history_and_the_traces_tell_the_same_call() {
    let [history, traces] =
        ["chat_history", "traces"].map(|view| open(&format!("livekit-cloud/p_shop_RM_cloud_{view}.json")));
    assert_eq!(lines(&history)[0].1, spoken(1000, 4000));
    assert_eq!((lines(&history), &history.tool_calls), (lines(&traces), &traces.tool_calls));
    assert_eq!((declared(&history), &history.session_id), (declared(&traces), &traces.session_id));
}

#[test]
fn the_history_absorbs_the_traces_and_not_the_reverse() {
    let [history, traces] =
        ["chat_history", "traces"].map(|view| fixture(&format!("livekit-cloud/p_shop_RM_cloud_{view}.json")));
    assert_eq!(super::companions(&history), std::slice::from_ref(&traces.path));
    assert!(super::companions(&traces).is_empty());
}

#[test]
fn a_js_report_mixes_milliseconds_with_seconds() {
    let ms = |after: u64| 1_772_442_000_000 + after;
    let call = read(
        &json!({"job_id": "j", "room_id": "r", "audio_recording_started_at": ms(0), "chat_history": {"items": [
            {"id": "1", "type": "agent_handoff", "newAgentId": "desk", "createdAt": ms(0) - 40},
            {"id": "2", "type": "message", "role": "assistant", "content": ["<expr type=\"warm\"/>Hello"], "interrupted": true, "createdAt": ms(100),
                "metrics": {"startedSpeakingAt": 1_772_442_001, "stoppedSpeakingAt": 1_772_442_002}},
            {"id": "3", "type": "message", "role": "user", "content": ["Billing"], "createdAt": ms(3000)},
            {"id": "4", "type": "function_call", "callId": "c", "name": "refund", "args": "{\"n\": 1}", "createdAt": ms(4000)},
            {"id": "5", "type": "function_call_output", "callId": "c", "output": "Unknown function: refund", "isError": true, "createdAt": ms(4100)},
            {"id": "6", "type": "agent_handoff", "newAgentId": "billing", "createdAt": ms(5000)},
        ]}}),
    );
    assert_eq!(lines(&call), [("Hello", spoken(1000, 2000)), ("Billing", Timing::Ordered(CallMs(3000)))]);
    assert_eq!(states(&call), [("desk", 0), ("billing", 5000)]);
    assert_eq!((outcomes(&call), declared(&call)), (vec![("refund", ToolOutcome::Unrouted)], None));
    assert_eq!(signal_times(&call, SignalKind::BargeIn), [2000]);
}

#[test]
fn a_room_that_closes_after_a_hang_up_tool_was_closed_by_the_agent() {
    let call = read(&json!({"job_id": "j", "room_id": "r", "audio_recording_started_at": 100, "events": [
        {"type": "function_tools_executed", "created_at": 104, "function_calls": [{"call_id": "c", "name": "hang_up"}], "function_call_outputs": [null]},
        {"type": "close", "reason": "participant_disconnected", "created_at": 105},
    ]}));
    assert_eq!(call.ended_by(), Some(Party::Agent));
}

#[test]
fn events_alone_time_a_reply_and_a_hang_up_is_no_barge_in() {
    let call = read(&json!({"job_id": "j", "room_id": "r", "audio_recording_started_at": 100, "events": [
        {"type": "agent_state_changed", "new_state": "speaking", "created_at": 102},
        {"type": "conversation_item_added", "created_at": 105,
            "item": {"id": "1", "type": "message", "role": "assistant", "content": ["Hello"], "interrupted": true, "created_at": 101}},
        {"type": "function_tools_executed", "created_at": 105, "function_calls": [{"call_id": "c", "name": "book"}], "function_call_outputs": [null]},
        {"type": "close", "reason": "participant_disconnected", "created_at": 105},
    ]}));
    assert_eq!(
        (lines(&call), outcomes(&call)),
        (vec![("Hello", spoken(2000, 5000))], vec![("book", ToolOutcome::Pending)])
    );
    assert_eq!((call.signals.len(), call.ended_by()), (0, Some(Party::Caller)));
}

/// A session report whose recording starts at 100 s.
fn report(items: &Value, events: &Value) -> earwitness_model::call::Call {
    read(&json!({"job_id": "j", "room_id": "r", "audio_recording_started_at": 100,
        "chat_history": {"items": items}, "events": events}))
}

fn message(id: &str, role: &str, created_at: f64, metrics: &Value) -> Value {
    json!({"id": id, "type": "message", "role": role, "content": [id], "created_at": created_at, "metrics": metrics})
}

fn tool_call(id: &str, created_at: f64) -> Value {
    json!({"type": "function_call", "call_id": id, "name": "book", "created_at": created_at})
}

fn tool_output(id: &str, output: &str, created_at: f64) -> Value {
    json!({"type": "function_call_output", "call_id": id, "output": output, "created_at": created_at})
}

#[test]
fn each_stage_of_a_wait_is_placed_where_it_ran() {
    let asked = json!({"started_speaking_at": 101, "stopped_speaking_at": 102, "transcription_delay": 0.2, "end_of_turn_delay": 0.5});
    let answered = json!({"started_speaking_at": 107, "stopped_speaking_at": 109, "llm_node_ttft": 1.0,
        "llm_node_ttfs": 1.5, "tts_node_ttfb": 0.4, "playback_latency": 0.1});
    let items = json!([
        message("question", "user", 102.2, &asked),
        tool_call("c", 104.0),
        tool_output("c", "Booked.", 105.0),
        message("answer", "assistant", 105.0, &answered),
    ]);
    let call = report(&items, &json!([]));
    assert_eq!(
        timings(&call),
        [
            (Stage::Transcription, 2000, 2200),
            (Stage::TurnDetection, 2000, 2500),
            (Stage::Model, 2500, 4000),
            (Stage::Model, 5000, 6000),
            (Stage::Tts, 6500, 6900),
        ]
    );
    assert_eq!(signal_times(&call, SignalKind::ModelRequest), [2500, 5000]);
    let (generation, push) = (&call.generations[0], &call.pushes[0]);
    assert_eq!((generation.at, push.at, push.duration_ms), (CallMs(6000), CallMs(7000), Some(2000)));
    assert_eq!((generation.reply_id.as_deref(), push.reply_id.as_deref()), (Some("answer"), Some("answer")));
}

#[test]
fn a_reply_that_never_played_was_generated_and_not_said() {
    let played =
        message("played", "assistant", 101.0, &json!({"started_speaking_at": 101, "stopped_speaking_at": 102}));
    let dropped = message("dropped", "assistant", 105.0, &json!({"llm_node_ttft": 0.3}));
    let call = report(&json!([played, dropped]), &json!([]));
    assert_eq!((lines(&call), call.pushes.len()), (vec![("played", spoken(1000, 2000))], 1));
    assert_eq!((call.generations[1].text.as_deref(), call.generations[1].at), (Some("dropped"), CallMs(5300)));

    let chat = report(&json!([dropped]), &json!([]));
    assert_eq!((lines(&chat), chat.generations.len()), (vec![("dropped", Timing::Ordered(CallMs(5000)))], 0));
}

#[test]
fn a_reply_that_synthesis_gave_up_on_is_known_from_its_errors() {
    let state = |new_state, at| json!({"type": "agent_state_changed", "new_state": new_state, "created_at": at});
    let error = |kind, recoverable, at| json!({"type": "error", "error": {"type": kind, "recoverable": recoverable}, "created_at": at});
    let events = json!([
        state("thinking", 101),
        error("tts_error", true, 102),
        state("speaking", 103),
        state("listening", 104),
        state("thinking", 105),
        error("tts_error", true, 106),
        error("tts_error", false, 107),
        state("listening", 108),
        error("stt_error", true, 109),
    ]);
    let call = report(&json!([]), &events);
    assert_eq!(error_stages(&call), [Stage::Tts, Stage::Tts, Stage::Tts, Stage::Transcription].map(Some));
    assert_eq!(signal_times(&call, SignalKind::ModelRequest), [1000, 5000]);
    let [lost] = &call.generations[..] else { panic!("{:?}", call.generations) };
    assert_eq!((lost.at, &lost.text), (CallMs(6000), &None));
    assert_eq!(
        call.signals.iter().filter(|signal| signal.reply_id.is_some() && signal.reply_id == lost.reply_id).count(),
        2
    );
}

#[test]
fn a_tool_that_reports_progress_is_one_call_with_its_last_result() {
    let started = [tool_call("c", 101.0), tool_output("c", "Looking.", 101.1)];
    let updated = [tool_call("c_update_1", 102.0), tool_output("c_update_1", "Nearly there.", 102.0)];
    let ended = [tool_call("c_final", 103.0), tool_output("c_final", "Error: no stock", 103.0)];
    let call = report(&json!([&started[..], &updated, &ended].concat()), &json!([]));
    assert_eq!((outcomes(&call), call.tool_calls[0].ended), (vec![("book", ToolOutcome::Error)], Some(CallMs(3000))));

    let unfinished = report(&json!([started, updated].concat()), &json!([]));
    assert_eq!(outcomes(&unfinished), [("book", ToolOutcome::Pending)]);
}

#[test]
fn a_cancelled_tool_and_a_refused_duplicate_did_not_succeed() {
    let items = json!([
        tool_call("a", 101.0),
        tool_call("b", 102.0),
        tool_output("b", "Same tool `book` is already running:\n...", 102.0),
        tool_output("a", "", 103.0),
    ]);
    let update = json!({"type": "tool_call_ended", "call_id": "a", "status": "cancelled"});
    let call = report(&items, &json!([{"type": "tool_execution_updated", "update": update, "created_at": 103}]));
    assert_eq!(outcomes(&call), [("book", ToolOutcome::Unknown), ("book", ToolOutcome::Blocked)]);
}

#[test]
fn each_agent_has_only_its_own_tools() {
    let handoff = |agent, at| json!({"type": "agent_handoff", "new_agent_id": agent, "created_at": at});
    let update = |added: &[&str], removed: &[&str], at| json!({"type": "agent_config_update", "tools_added": added, "tools_removed": removed, "created_at": at});
    let items = json!([
        handoff("desk", 100), update(&["find", "book"], &[], 100), update(&["pay"], &["find"], 102),
        handoff("survey", 104), {"type": "agent_config_update", "instructions": "Ask.", "created_at": 104},
        handoff("desk", 106),
    ]);
    let call = report(&items, &json!([]));
    let in_force = [1000, 3000, 5000, 7000].map(|at_ms| tools_at(&call, at_ms));
    assert_eq!(in_force, [vec!["find", "book"], vec!["book", "pay"], vec![], vec!["book", "pay"]]);
}

#[test]
fn a_history_without_creation_times_is_timed_by_its_speech() {
    let said = |role, from, to| json!({"type": "message", "role": role, "content": [role], "metrics": {"started_speaking_at": from, "stopped_speaking_at": to}});
    let call = read(
        &json!({"items": [said("assistant", 100, 102), said("user", 103, 105), {"type": "function_call", "name": "book"}]}),
    );
    assert_eq!(lines(&call), [("assistant", spoken(0, 2000)), ("user", spoken(3000, 5000))]);
    assert_eq!(call.tool_calls[0].started, CallMs(5001));
}

#[test]
fn a_console_run_without_a_room_is_named_after_its_folder() {
    let text = json!({"job_id": "j", "room_id": "", "events": []}).to_string();
    let call = calls(&Document::parse("runs/tuesday/session_report.json", text).unwrap()).remove(0);
    assert_eq!(call.session_id.as_deref(), Some("tuesday"));
    assert!(call.notices[0].starts_with("This export holds no turns"));
}

#[test]
fn a_trace_gives_each_stage_and_what_synthesis_returned() {
    let span = |name: &str, parent: &str, start: f64, end: f64, attributes: Value| {
        json!({"name": name, "trace_id": "t", "span_id": name, "parent_span_id": parent,
            "start_time": start, "end_time": end, "attributes": attributes})
    };
    let call = read(&json!([
        span("user_turn", "", 100.0, 102.5, json!({"lk.user_transcript": "Hi", "lk.end_of_turn_delay": 0.5})),
        span("user_speaking", "user_turn", 100.0, 102.0, json!({})),
        span("agent_turn", "", 102.5, 106.0, json!({"lk.response.text": "Hello"})),
        span("llm_node", "agent_turn", 102.5, 104.0, json!({"lk.response.ttft": 1.0})),
        span("tts_node", "agent_turn", 103.5, 104.5, json!({"lk.response.ttfb": 0.2})),
        span("tts_request", "tts_node", 103.5, 104.5, json!({"lk.tts_metrics": r#"{"audio_duration": 2.0}"#})),
        span("agent_speaking", "agent_turn", 104.0, 106.0, json!({})),
    ]));
    assert_eq!(
        timings(&call),
        [(Stage::TurnDetection, 2000, 2500), (Stage::Model, 2500, 3500), (Stage::Tts, 3800, 4000)]
    );
    let synthesis = &call.syntheses[0];
    assert_eq!((synthesis.duration_ms, synthesis.reply_id.as_deref()), (Some(2000), Some("agent_turn")));
    assert_eq!((call.generations[0].at, call.pushes[0].at), (CallMs(3500), CallMs(4000)));
}
