use earwitness_model::call::{CallMs, Timing, ToolOutcome};
use serde_json::json;

use crate::document::Document;
use crate::formats::shared::testing::{calls, declared, lines, open, outcomes, read, spoken, tools_at};

#[test]
fn fragments_are_joined_into_turns() {
    let call = open("gemini-live/messages.jsonl");
    assert_eq!(
        lines(&call)[1..3],
        [
            ("I would like a repair slot on Friday.", Timing::Ordered(CallMs(7500))),
            ("Friday at ten is free. Shall I book it?", Timing::Starts(CallMs(9000)))
        ]
    );
    assert_eq!(declared(&call), Some(vec!["find_slots", "book_slot"]));
}

#[test]
fn a_python_dump_with_audio_and_an_interruption_is_read() {
    let line = |at, content| json!({"t_ms": at, "message": {"tool_call": null, "server_content": content}});
    let audio = json!({"inline_data": {"mime_type": "audio/pcm;rate=8000", "data": "AA-_".repeat(16_000)}});
    let call = read(&json!([
        line(0, json!({"model_turn": {"parts": [{"text": "Hmm.", "thought": true}, audio]}})),
        line(100, json!({"output_transcription": {"text": "Right, so it is booked."}})),
        line(1100, json!({"interrupted": true})),
        {"t_ms": 2000, "tool_call": {"function_calls": [{"id": "1", "name": "book"}, {"id": "2", "name": "find"}]}},
        {"t_ms": 2100, "tool_call_cancellation": {"ids": ["1"]}},
    ]));
    assert_eq!((lines(&call), declared(&call)), (vec![("Right, so", spoken(0, 1100))], None));
    assert_eq!(outcomes(&call), [("book", ToolOutcome::Unknown), ("find", ToolOutcome::Pending)]);
}

#[test]
fn a_barge_in_s_first_words_begin_a_new_turn_and_a_trailing_transcript_does_not() {
    let content = |at, key: &str, text| json!({"t_ms": at, "serverContent": {key: {"text": text}}});
    let call = read(&json!([
        content(0, "inputTranscription", "Are you"), content(500, "outputTranscription", "Yes"),
        content(700, "inputTranscription", " open?"), content(2500, "inputTranscription", "On"),
        {"t_ms": 2600, "serverContent": {"interrupted": true}}, content(2900, "inputTranscription", " Sunday?"),
    ]));
    assert_eq!(lines(&call).iter().map(|(text, _)| *text).collect::<Vec<_>>(), ["Are you open?", "Yes", "On Sunday?"]);
}

#[test]
fn a_tool_s_result_is_its_last_response_however_that_is_logged() {
    let response = |name, response, more| json!({"function_responses": [{"name": name, "response": response, "will_continue": more}]});
    let call = read(&json!([
        {"toolCall": {"functionCalls": [{"name": "book"}, {"name": "pay"}, {"name": "find"}]}},
        response("book", json!({"output": "working"}), true),
        response("pay", json!({"error": "declined"}), true),
        response("book", json!({"error": "full"}), false),
        response("pay", json!({}), false),
    ]));
    assert_eq!(
        outcomes(&call),
        [("book", ToolOutcome::Error), ("pay", ToolOutcome::Error), ("find", ToolOutcome::Pending)]
    );
}

#[test]
fn a_context_update_replaces_the_tools() {
    let tools = |name| json!([{"functionDeclarations": [{"name": name}]}]);
    let call = read(&json!([
        {"t_ms": 0, "setup": {"tools": tools("find")}},
        {"t_ms": 500, "contextUpdate": {"tools": {"tools": tools("book")}}},
        {"t_ms": 900, "serverContent": {}},
    ]));
    assert_eq!((tools_at(&call, 100), tools_at(&call, 600)), (vec!["find"], vec!["book"]));
}

#[test]
fn a_reconnection_after_a_warning_is_the_same_call() {
    let (opened, content) = (json!({"setupComplete": {}}), json!({"serverContent": {}}));
    let log = json!([opened, {"goAway": {}}, content, opened, content, opened, content]);
    assert_eq!(calls(&Document::parse("log.json", log.to_string()).unwrap()).len(), 2);
}
