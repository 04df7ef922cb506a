use earwitness_model::call::{CallMs, SignalKind, Stage, Timing, ToolOutcome};
use serde_json::json;

use crate::document::Document;
use crate::formats::shared::testing::{calls, fixture, lines, open, outcomes, read, signal_times, states, timings};

#[test]
fn whole_seconds_stay_uncertain_and_a_tool_lasts_its_latency() {
    let call = open("elevenlabs/webhook.json");
    assert_eq!(
        (call.utterances[0].timing, call.utterances[0].slack_ms),
        (Timing::Starts(CallMs(1000)), super::rows::SLACK_MS)
    );
    assert_eq!(call.tool_calls[0].span().len_ms(), 500);
}

#[test]
fn words_cut_off_were_generated_and_not_spoken() {
    let cut = |at, said, whole| json!({"role": "agent", "time_in_call_secs": at, "interrupted": true, "message": said, "original_message": whole});
    let call = read(
        &json!({"conversation_id": "c", "transcript": [cut(1, "[calm] It is ...", "[calm] It is booked."), cut(4, "...", "Bye.")]}),
    );
    assert_eq!(lines(&call), [("It is ...", Timing::Starts(CallMs(1000)))]);
    assert_eq!(
        call.generations.iter().map(|words| words.text.as_deref().unwrap()).collect::<Vec<_>>(),
        ["booked.", "Bye."]
    );
}

#[test]
fn a_workflow_move_is_a_state_and_its_nested_tools_are_tools() {
    let steps = json!([{"type": "edge", "target_node_id": "booking"}, {"type": "nested_tools",
    "requests": [{"request_id": "2", "tool_name": "book", "tool_has_been_called": false}],
    "results": [{"request_id": "2", "is_error": true, "result_value": "", "raw_error_message": "down"}]}]);
    let call = read(&json!({"conversation_id": "c", "transcript": [
        {"role": "agent", "time_in_call_secs": 0, "agent_metadata": {"workflow_node_id": "start"},
            "tool_calls": [{"type": "workflow", "request_id": "1", "tool_name": "notify_condition_1_met"}]},
        {"role": "agent", "time_in_call_secs": 3, "tool_results": [{"type": "workflow", "request_id": "1", "result": {"steps": steps}}]},
    ]}));
    assert_eq!(
        (states(&call), outcomes(&call)),
        (vec![("start", 0), ("booking", 3000)], vec![("book", ToolOutcome::Error)])
    );
}

#[test]
fn the_audio_webhook_beside_a_transcript_is_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, value: serde_json::Value| {
        std::fs::write(folder.path().join(name), value.to_string()).unwrap();
        Document::read(&folder.path().join(name)).unwrap()
    };
    let audio = write(
        "2.json",
        json!({"type": "post_call_audio", "data": {"full_audio": "AQID", "conversation_id": "conv_bikes"}}),
    );
    write(
        "3.json",
        json!({"type": "post_call_audio", "data": {"full_audio": "BAUG", "conversation_id": "conv_other"}}),
    );
    let transcript = write("1.json", fixture("elevenlabs/webhook.json").values.remove(0));
    let packed = calls(&transcript).remove(0).recording.embedded.unwrap();
    assert_eq!((packed.bytes.is_none(), packed.unpacked().unwrap().bytes.as_deref()), (true, Some(&[1, 2, 3][..])));
    assert_eq!((super::IMPORTER.companions)(&transcript), std::slice::from_ref(&audio.path));
    assert!((super::IMPORTER.companions)(&audio).is_empty());
}

#[test]
fn keys_and_directions_to_the_voice_are_not_words() {
    let call = read(&json!({"conversation_id": "c", "transcript": [
        {"role": "agent", "time_in_call_secs": 0, "message": "[Sighs softly]<Pirate>Ahoy.</Pirate> Press [1].",
            "multivoice_message": {"parts": [{"text": "Ahoy.", "voice_label": "Pirate"}]}},
        {"role": "user", "time_in_call_secs": 4, "message": "1#", "source_medium": "dtmf"},
    ]}));
    assert_eq!(lines(&call), [("Ahoy. Press [1].", Timing::Starts(CallMs(0)))]);
    assert_eq!(signal_times(&call, SignalKind::Dtmf), [4000, 4000]);
}

#[test]
fn a_tool_that_was_abandoned_may_have_run() {
    let call = read(&json!({"conversation_id": "c", "transcript": [{"role": "agent", "time_in_call_secs": 0,
        "tool_calls": [{"request_id": "1", "tool_name": "book"}],
        "tool_results": [{"request_id": "1", "is_error": true, "result_value": "Tool execution was abandoned due to user input"}]}]}));
    assert_eq!(outcomes(&call), [("book", ToolOutcome::Unknown)]);
}

#[test]
fn a_row_s_figures_lead_up_to_its_start() {
    let took = |seconds: f64| json!({"elapsed_time": seconds});
    let metrics = json!({"convai_ttf_audio_since_silence": took(1.5), "convai_turn_silence_before_initiation": took(0.6),
        "convai_turn_asr_latency": took(0.1), "convai_llm_service_ttf_sentence": took(0.4), "convai_tts_service_ttfb": took(0.3)});
    let call = read(&json!({"conversation_id": "c", "transcript": [
        {"role": "agent", "time_in_call_secs": 5, "message": "Yes.", "conversation_turn_metrics": {"metrics": metrics}}]}));
    assert_eq!(
        timings(&call),
        [
            (Stage::TurnDetection, 3500, 4100),
            (Stage::Transcription, 4100, 4200),
            (Stage::Model, 4300, 4700),
            (Stage::Tts, 4700, 5000)
        ]
    );
}
