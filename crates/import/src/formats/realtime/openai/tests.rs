use earwitness_model::call::{CallMs, Party, SignalKind, Timing, ToolOutcome};
use serde_json::json;

use crate::document::Document;
use crate::formats::shared::testing::{calls, declared, lines, open, outcomes, read, spoken, tools_at};

#[test]
fn a_late_transcript_takes_the_times_of_its_speech() {
    let call = open("openai-realtime/events.jsonl");
    assert_eq!((lines(&call)[0].1, lines(&call)[1].1), (Timing::Starts(CallMs(1000)), spoken(5000, 8000)));
    assert_eq!((declared(&call), call.signals.len()), (Some(vec!["find_slots", "book_slot"]), 0));
}

#[test]
fn beta_events_with_audio_give_a_span_cut_where_the_client_cut_it() {
    let call = read(&json!([
        {"_at": 0, "type": "session.created", "session": {"output_audio_format": "g711_ulaw", "tools": []}},
        {"_at": 1, "type": "response.audio.delta", "item_id": "a", "delta": "AAAA".repeat(8000)},
        {"_at": 1.5, "type": "response.audio_transcript.done", "item_id": "a", "transcript": "Right, so it is booked."},
        {"_at": 2.2, "type": "conversation.item.truncated", "item_id": "a", "audio_end_ms": 1100},
    ]));
    assert_eq!((lines(&call), declared(&call)), (vec![("Right, so", spoken(1000, 2100))], None));
    assert_eq!((call.signals[0].kind, call.signals[0].at), (SignalKind::BargeIn, CallMs(2200)));
}

#[test]
fn without_a_logger_s_times_a_reply_owes_no_audio() {
    let session = |id| {
        [
            json!({"type": "session.created", "session": {"id": id}}),
            json!({"type": "input_audio_buffer.speech_stopped", "item_id": "u", "audio_end_ms": 4000}),
            json!({"type": "response.output_audio_transcript.done", "item_id": "a", "transcript": "Hello."}),
        ]
    };
    let sessions =
        calls(&Document::parse("log.json", json!([session("a"), session("b")].concat()).to_string()).unwrap());
    assert_eq!((sessions.len(), lines(&sessions[1])), (2, vec![("Hello.", Timing::Ordered(CallMs(4001)))]));
}

#[test]
fn a_timeout_in_mid_speech_splits_the_turn() {
    let event = |at, name, item| json!({"_at": at, "type": format!("input_audio_buffer.{name}"), "item_id": item});
    let heard = |item| json!({"_at": 9, "type": "conversation.item.input_audio_transcription.completed", "item_id": item, "transcript": item});
    let call = read(&json!([
        event(0, "speech_started", "a"),
        event(3, "timeout_triggered", "a"),
        event(5, "speech_stopped", "b"),
        heard("a"),
        heard("b")
    ]));
    assert_eq!(lines(&call), [("a", spoken(0, 3000)), ("b", spoken(3000, 5000))]);
}

#[test]
fn the_service_s_own_playout_bounds_a_reply() {
    let buffer = |at, name, id| json!({"_at": at, "type": format!("output_audio_buffer.{name}"), "response_id": id});
    let words = |at, id, text| json!({"_at": at, "type": "response.output_audio_transcript.delta", "response_id": id, "item_id": id, "delta": text});
    let call = read(&json!([
        words(0.0, "a", "Hello."),
        buffer(0.5, "started", "a"),
        buffer(2.0, "stopped", "a"),
        words(4.0, "b", "Right, so that is now booked."),
        buffer(4.0, "started", "b"),
        buffer(4.6, "cleared", "b"),
        buffer(4.7, "stopped", "b"),
    ]));
    assert_eq!(lines(&call), [("Hello.", spoken(500, 2000)), ("Right, so that", spoken(4000, 4600))]);
}

#[test]
fn text_outside_the_conversation_was_never_spoken() {
    let done = |id, conversation: Option<&str>| {
        json!({"type": "response.done", "response": {"conversation_id": conversation,
        "output": [{"id": id, "type": "message", "content": [{"text": id}]}]}})
    };
    let call = read(&json!([{"type": "conversation.item.added"}, done("aside", None), done("answer", Some("c"))]));
    assert_eq!(lines(&call).iter().map(|(text, _)| *text).collect::<Vec<_>>(), ["answer"]);
}

#[test]
fn mcp_calls_are_tool_calls_and_a_new_list_of_tools_waits_for_the_response() {
    let session = |at, name| json!({"_at": at, "type": "session.updated", "session": {"tools": [{"name": name}]}});
    let item = |at, item| json!({"_at": at, "type": "conversation.item.done", "item": item});
    let call = read(&json!([
        session(0, "greet"),
        item(1, json!({"type": "mcp_list_tools", "tools": [{"name": "book"}]})),
        {"_at": 2, "type": "response.created"},
        {"_at": 3, "type": "response.mcp_call_arguments.done", "item_id": "m"},
        session(4, "rate"),
        {"_at": 6, "type": "response.done"},
        item(7, json!({"id": "m", "type": "mcp_call", "name": "book", "error": {"message": "full"}})),
    ]));
    assert_eq!((outcomes(&call), call.tool_calls[0].span().len_ms()), (vec![("book", ToolOutcome::Error)], 4000));
    assert_eq!((tools_at(&call, 5000), tools_at(&call, 6000)), (vec!["greet", "book"], vec!["rate", "book"]));
}

#[test]
fn the_live_api_s_fragments_are_joined_into_lines() {
    let said = |side, text, from, to| json!({"type": format!("session.{side}_transcript.delta"), "delta": text, "start_ms": from, "end_ms": to});
    let function = json!({"type": "function_call", "call_id": "1", "name": "book"});
    let call = read(&json!([
        {"type": "session.started", "session": {"delegation": {"responses": {"tools": [{"name": "book"}]}}}},
        said("input", "Book", 0, 400), said("output", "Mm.", 300, 500), said("input", " it.", 400, 900),
        {"type": "response.event", "event": {"type": "response.output_item.done", "item": function}},
        {"type": "response.item.create", "item": {"type": "function_call_output", "call_id": "1", "output": "ok"}},
        said("output", "Done.", 3000, 3500),
        {"type": "session.closed", "reason": "remote_hangup"},
    ]));
    assert_eq!(lines(&call), [("Book it.", spoken(0, 900)), ("Mm.", spoken(300, 500)), ("Done.", spoken(3000, 3500))]);
    assert_eq!((declared(&call), outcomes(&call)), (Some(vec!["book"]), vec![("book", ToolOutcome::Ok)]));
    assert_eq!(call.ended_by(), Some(Party::Caller));
}
