use earwitness_model::call::{CallMs, SignalKind, Stage, Timing, ToolOutcome};
use serde_json::json;

use crate::formats::shared::testing::{lines, open, outcomes, read, signal_times, spoken, timings, tools_at};

/// Console spans of one turn, from name, start and end in seconds, and attributes.
fn console(spans: &[(&str, u8, u8, serde_json::Value)]) -> serde_json::Value {
    let time = |second| format!("2026-03-02T09:00:{second:02}Z");
    let span = |(name, start, end, attributes): &(&str, u8, u8, _)| {
        json!({"name": name, "parent_id": "turn0", "attributes": attributes,
    "context": {"trace_id": "0x1", "span_id": format!("{name}{start}")}, "start_time": time(*start), "end_time": time(*end)})
    };
    spans.iter().map(span).collect()
}

#[test]
fn sentences_synthesised_ahead_are_one_reply_with_a_start_only() {
    let call = open("pipecat/trace_ab12.jsonl");
    assert_eq!(
        lines(&call)[..2],
        [
            ("Thanks for calling Maple Street Bikes. How can I help?", Timing::Starts(CallMs(1000))),
            ("I would like a repair slot on Friday.", spoken(5000, 8000))
        ]
    );
    assert_eq!((call.tool_calls[0].started, call.tool_calls[0].ended), (CallMs(8250), Some(CallMs(8750))));
    assert!(
        signal_times(&call, SignalKind::BargeIn).is_empty() && !call.utterances[6].interrupted,
        "the last turn only ended"
    );
}

#[test]
fn an_interrupted_reply_keeps_the_words_that_any_provider_s_context_kept() {
    let kept = json!([
        {"role": "assistant", "content": "Right, that"},
        {"role": "assistant", "content": [{"text": "Right that"}]},
        {"role": "model", "parts": [{"text": "Right, that"}]},
        {"type": "model_output", "content": [{"type": "text", "text": "Right, that"}]},
    ]);
    for message in kept.as_array().unwrap() {
        let call = read(&console(&[
            ("turn", 0, 3, json!({"turn.number": 1, "turn.was_interrupted": true})),
            ("tts", 1, 2, json!({"text": "Right, that is booked."})),
            ("turn", 3, 9, json!({"turn.number": 2})),
            ("llm", 5, 6, json!({"input": json!([message]).to_string()})),
        ]));
        assert_eq!(lines(&call)[0].0, "Right, that", "{message}");
        assert_eq!(generated(&call), [("Right, that", false), ("is booked.", true)]);
        assert_eq!(signal_times(&call, SignalKind::BargeIn), [3000]);
    }
}

/// Each generation's words, and whether they were cancelled.
fn generated(call: &earwitness_model::call::Call) -> Vec<(&str, bool)> {
    call.generations.iter().map(|words| (words.text.as_deref().unwrap(), words.suppressed)).collect()
}

#[test]
fn each_stage_of_a_wait_is_placed_where_it_ran() {
    let call = read(&console(&[
        ("stt", 0, 3, json!({"transcript": "Book it.", "is_final": false, "metrics.ttfb": 0.5})),
        ("llm", 4, 6, json!({"metrics.ttfb": 0.3, "tools": r#"[{"name": "book"}]"#})),
        ("llm", 7, 9, json!({"metrics.ttfb": 0.4, "output": "Booked."})),
        ("tts", 8, 10, json!({"metrics.ttfb": 0.2, "text": "Booked."})),
    ]));
    assert_eq!(lines(&call), [("Book it.", spoken(0, 2500)), ("Booked.", Timing::Starts(CallMs(8200)))]);
    assert_eq!(
        timings(&call),
        [
            (Stage::Transcription, 2500, 3000),
            (Stage::TurnDetection, 2500, 4000),
            (Stage::Model, 4000, 6000),
            (Stage::Model, 7000, 7400),
            (Stage::Tts, 8000, 8200),
        ]
    );
    assert_eq!((call.syntheses[0].duration_ms, call.syntheses[0].reply_id.as_deref()), (None, Some("llm7")));
    assert_eq!(call.generations[0].reply_id.as_deref(), Some("llm7"));
    assert_eq!((tools_at(&call, 6000), tools_at(&call, 8000)), (vec!["book"], vec![]));
}

#[test]
fn synthesis_without_a_first_byte_returned_nothing() {
    let call = read(&console(&[
        ("llm", 0, 1, json!({"metrics.ttfb": 0.3, "output": "Lost."})),
        ("tts", 1, 4, json!({"text": "Lost."})),
        ("llm", 5, 6, json!({"metrics.ttfb": 0.3, "output": "Stalled."})),
        ("tts", 6, 8, json!({"text": "Stalled.", "metrics.ttfb": 1.998, "tts.interrupted": true})),
        ("llm", 9, 10, json!({"metrics.ttfb": 0.3, "output": "Cancelled."})),
        ("tts", 10, 10, json!({"text": "Cancelled.", "tts.interrupted": true})),
    ]));
    assert_eq!(generated(&call), [("Lost.", false), ("Stalled.", false), ("Cancelled.", true)]);
    assert_eq!(call.syntheses.iter().map(|synthesis| synthesis.duration_ms).collect::<Vec<_>>(), [Some(0); 2]);
    assert_eq!(lines(&call), []);
}

#[test]
fn the_framework_s_own_results_are_not_successes() {
    let results = [
        (json!("The function `book` failed and returned no result.").to_string(), ToolOutcome::Error),
        (json!("The function `book` is not currently available.").to_string(), ToolOutcome::Unrouted),
        (json!("Error: no stock").to_string(), ToolOutcome::Error),
        (json!({"value": "Error: no stock"}).to_string(), ToolOutcome::Error),
        (json!("Booked.").to_string(), ToolOutcome::Ok),
    ];
    for (result, outcome) in results {
        let history = json!([
            {"type": "function_call", "id": "a", "name": "book"},
            {"type": "function_result", "call_id": "a", "result": result},
        ]);
        let call = read(&console(&[
            ("llm", 0, 1, json!({"metrics.ttfb": 0.2})),
            ("llm", 2, 3, json!({"input": history.to_string()})),
        ]));
        assert_eq!(outcomes(&call), [("book", outcome)], "{result}");
    }
}

#[test]
fn tools_are_read_from_every_provider_s_history() {
    let running = json!({"type": "async_tool", "status": "running", "tool_call_id": "a"}).to_string();
    let finished =
        json!({"type": "async_tool", "status": "finished", "tool_call_id": "a", "result": r#"{"status": "error"}"#})
            .to_string();
    let preloaded = json!({"role": "assistant", "tool_calls": [{"id": "old", "function": {"name": "yesterday"}}]});
    let history = json!([
        preloaded, {"role": "tool", "tool_call_id": "old", "content": "done"},
        {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "flows"}}, {"id": "b", "function": {"name": "slow"}}, {"id": "c", "function": {"name": "stopped"}}]},
        {"role": "tool", "tool_call_id": "a", "content": running}, {"role": "developer", "content": finished},
        {"role": "tool", "tool_call_id": "b", "content": "IN_PROGRESS"}, {"role": "tool", "tool_call_id": "c", "content": "CANCELLED"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "d", "name": "anthropic", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "d", "content": "no", "is_error": true}]},
        {"role": "model", "parts": [{"function_call": {"name": "google", "args": {}}}]},
        {"role": "user", "parts": [{"function_response": {"name": "google", "response": {"slots": []}}}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "e", "name": "bedrock", "input": {}}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "e", "content": [{"json": {"ok": true}}]}}]},
    ]);
    let call = read(&console(&[
        ("llm", 0, 1, json!({"metrics.ttfb": 0.2, "input": json!([preloaded]).to_string()})),
        ("llm", 2, 3, json!({"input": history.to_string()})),
    ]));
    assert_eq!(
        outcomes(&call),
        [
            ("flows", ToolOutcome::Error),
            ("slow", ToolOutcome::Pending),
            ("stopped", ToolOutcome::Unknown),
            ("anthropic", ToolOutcome::Error),
            ("google", ToolOutcome::Ok),
            ("bedrock", ToolOutcome::Ok)
        ]
    );
}

#[test]
fn speech_to_speech_spans_give_turns_and_tools() {
    let call = read(&console(&[
        ("llm_response", 0, 4, json!({"input": "Book it.", "output": "Done.", "metrics.ttfb": 0.5})),
        (
            "llm_tool_call",
            1,
            2,
            json!({"gen_ai.tool.name": "book", "gen_ai.tool.call.id": "1", "gen_ai.tool.call.result": "{}"}),
        ),
    ]));
    assert_eq!(lines(&call), [("Book it.", Timing::Ordered(CallMs(0))), ("Done.", Timing::Starts(CallMs(500)))]);
    assert_eq!(outcomes(&call), [("book", ToolOutcome::Ok)]);
}

#[test]
fn a_second_model_beside_the_agent_s_loses_no_reply_and_takes_no_tools_away() {
    let call = read(&console(&[
        ("llm", 0, 4, json!({"metrics.ttfb": 0.3, "output": "Hello there.", "tools": r#"[{"name": "book"}]"#})),
        ("llm", 1, 2, json!({"metrics.ttfb": 0.3, "output": "CONVERSATION"})),
        ("tts", 3, 5, json!({"metrics.ttfb": 0.2, "text": "Hello there."})),
    ]));
    assert_eq!(
        (generated(&call), call.generations[0].reply_id.as_deref()),
        (vec![("Hello there.", false)], Some("llm0"))
    );
    assert_eq!(tools_at(&call, 4000), ["book"]);
}
