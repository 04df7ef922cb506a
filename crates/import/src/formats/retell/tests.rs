use earwitness_model::call::{CallMs, Stage, Timing, ToolOutcome};
use serde_json::json;

use crate::document::Document;
use crate::formats::shared::testing::{calls, error_stages, lines, open, outcomes, read, spoken, states, timings};

#[test]
fn a_sentence_split_by_a_transition_is_one_line() {
    let call = open("retell/webhook.json");
    assert_eq!(lines(&call)[2], ("Friday at ten is free. Shall I book it?", spoken(9000, 12_000)));
    assert_eq!(states(&call), [("Greeting", 0), ("Booking", 10_250)]);
    assert_eq!(outcomes(&call), [("find_slots", ToolOutcome::Ok), ("book_slot", ToolOutcome::Error)]);
}

#[test]
fn a_tool_without_a_time_follows_the_last_word() {
    let call = read(&json!({"call_id": "c", "call_status": "ended", "transcript_with_tool_calls": [
        {"role": "user", "content": "Bye", "words": [{"word": "Bye", "start": 1, "end": 2}]},
        {"role": "tool_call_invocation", "tool_call_id": "1", "name": "Hang up", "type": "end_call"},
        {"role": "agent", "content": "Goodbye", "words": []},
    ]}));
    assert_eq!((call.tool_calls[0].started, call.tool_calls[0].built_in), (CallMs(2001), true));
    assert_eq!(call.utterances[1].timing, Timing::Ordered(CallMs(2002)));
    assert!(call.notices[0].contains("2 events"));
}

#[test]
fn a_third_party_s_words_are_given_to_nobody() {
    let said = |role| json!({"role": role, "content": role, "words": [{"start": 1, "end": 2}]});
    let call = read(
        &json!({"call_id": "c", "call_status": "ended", "transcript_object": [said("Agent"), said("transfer_target")]}),
    );
    assert_eq!(lines(&call), [("Agent", spoken(1000, 2000))]);
    assert_eq!(call.left_out[0].cause, "its role is neither the agent nor the caller");
}

#[test]
fn a_webhook_log_gives_each_call_once_at_its_fullest() {
    let hook = |id, said: &[&str]| {
        let said: Vec<_> = said.iter().map(|text| json!({"role": "user", "content": text})).collect();
        json!({"event": "call", "call": {"call_id": id, "call_status": "ended", "transcript_object": said}})
    };
    let log = format!("{}\n{}\n{}", hook("a", &["Hello"]), hook("b", &[]), hook("a", &[]));
    let read = calls(&Document::parse("hooks.jsonl", log).unwrap());
    assert_eq!(read.iter().map(|call| call.utterances.len()).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_list_of_figures_is_used_only_when_it_has_one_for_each_response() {
    let piece = |id, start: u32| json!({"role": "agent", "content": "Hi", "words": [{"start": start, "end": start + 1}], "metadata": {"response_id": id}});
    let call = read(&json!({"call_id": "c", "transcript_object": [piece(0, 1), piece(0, 2), piece(1, 9)],
        "latency": {"llm": {"values": [700]}, "tts": {"values": [200, 300]}}}));
    assert_eq!(timings(&call), [(Stage::Tts, 800, 1000), (Stage::Tts, 8700, 9000)]);
}

#[test]
fn tools_before_and_after_the_call_lie_at_its_edges() {
    let ran = |id: &str| json!([{"role": "tool_call_invocation", "tool_call_id": id, "name": id}, {"role": "tool_call_result", "tool_call_id": id}]);
    let call = read(&json!({"call_id": "c", "duration_ms": 9000, "transcript_with_tool_calls": [
        {"role": "tool_call_invocation", "tool_call_id": "1", "name": "Slow down", "type": "adjust_voice_speed", "time_sec": 4}],
        "pre_session_transcript_with_tool_calls": ran("look_up"), "scrubbed_post_session_transcript_with_tool_calls": ran("file")}));
    let tools: Vec<_> =
        call.tool_calls.iter().map(|tool| (tool.name.as_str(), tool.started.0, tool.built_in)).collect();
    assert_eq!(tools, [("look_up", 0, false), ("Slow down", 4000, true), ("file", 9000, false)]);
}

#[test]
fn the_reason_for_the_end_names_a_failed_stage_or_transfer() {
    let call = |reason| {
        read(&json!({"call_id": "c", "disconnection_reason": reason, "transcript_with_tool_calls": [
        {"role": "tool_call_invocation", "tool_call_id": "1", "name": "transfer_call", "time_sec": 4},
        {"role": "tool_call_result", "tool_call_id": "1", "content": "Transferring", "time_sec": 5}]}))
    };
    assert_eq!(outcomes(&call("transfer_cancelled")), [("transfer_call", ToolOutcome::Error)]);
    assert_eq!(error_stages(&call("error_llm_websocket_runtime")), [Some(Stage::Model)]);
}

#[test]
fn a_listed_call_says_where_its_turns_are_and_a_flat_transcript_is_read() {
    let mut item = json!({"call_id": "c", "call_status": "ended", "agent_id": "a"});
    assert!(read(&json!({"items": [item]})).notices[0].contains("get-call"));
    item["transcript"] = json!("Agent: Hello.\nUser: Hi.\n");
    assert_eq!(read(&item).utterances.len(), 2);
}
