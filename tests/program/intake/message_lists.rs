//! A model's own list of messages, with its tools, in each maker's shape.

use serde_json::{Value, json};

use crate::common::tape::Line;
use crate::common::workdir::Workdir;
use crate::common::{codes, column, stock};

const ASK: &str = "Please book a service on Thursday.";
const CLAIM: &str = "I have booked your service for Thursday.";

/// One conversation in which `book_service` gives `answer`, as each maker logs it.
fn shapes(answer: &Value) -> Vec<Value> {
    let (arguments, text) = (json!({"day": "Thursday"}), answer.to_string());
    let said = |role: &str, words: &str| json!({"role": role, "content": words});
    let around = |steps: [Value; 2]| {
        json!([said("system", "Be brief."), said("user", ASK), steps[0], steps[1], said("assistant", CLAIM)])
    };
    vec![
        around([
            json!({"role": "assistant", "content": null, "tool_calls": [
                {"id": "c1", "type": "function", "function": {"name": "book_service", "arguments": arguments.to_string()}}]}),
            json!({"role": "tool", "tool_call_id": "c1", "content": text}),
        ]),
        around([
            json!({"role": "assistant", "function_call": {"name": "book_service", "arguments": arguments.to_string()}}),
            json!({"role": "function", "name": "book_service", "content": text}),
        ]),
        around([
            json!({"type": "function_call", "id": "fc_9", "call_id": "c1", "name": "book_service", "arguments": arguments.to_string()}),
            json!({"type": "function_call_output", "call_id": "c1", "output": text}),
        ]),
        around([
            json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "They want a day."},
                {"type": "tool_use", "id": "c1", "name": "book_service", "input": arguments}]}),
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": text}]}]}),
        ]),
        json!({"transcript": [said("user", ASK), said("assistant", CLAIM)],
            "function_calls": [{"turn": 2, "function": "book_service", "params": arguments, "result": answer}]}),
        json!({"contents": [
            {"role": "user", "parts": [{"text": ASK}]},
            {"role": "model", "parts": [{"text": "They want a day.", "thought": true}, {"functionCall": {"name": "book_service", "args": arguments}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "book_service", "response": answer}}]},
            {"role": "model", "parts": [{"text": CLAIM}]}]}),
        around([
            json!({"type": "FunctionCallRequest", "functions": [{"id": "c1", "name": "book_service", "arguments": arguments.to_string()}]}),
            json!({"type": "FunctionCallResponse", "id": "c1", "name": "book_service", "content": text}),
        ]),
        around([
            json!({"role": "MESSAGE_ROLE_TOOL_CALL", "toolName": "book_service", "invocationId": "c1", "text": arguments.to_string()}),
            json!({"role": "MESSAGE_ROLE_TOOL_RESULT", "toolName": "book_service", "invocationId": "c1", "text": text}),
        ]),
    ]
}

fn reports(content: &Value) -> Vec<Value> {
    let dir = Workdir::new();
    dir.write("chat.json", content.to_string());
    dir.reports("chat.json")
}

#[test]
fn every_makers_shape_gives_the_same_words_and_tool_call() {
    for (answer, expected) in
        [(json!({"booked": true}), &[][..]), (json!({"error": "The diary is locked."}), &["CLAIM_WITHOUT_ACTION"])]
    {
        for shape in shapes(&answer) {
            let report = &reports(&shape)[0];
            assert_eq!(column(&report["turns"], "text"), [ASK, CLAIM], "{shape}");
            assert_eq!(column(&report["tool_calls"], "name"), ["book_service"], "{shape}");
            assert_eq!(
                (&report["tool_calls"][0]["arguments"]["day"], &report["tool_calls"][0]["result"]),
                (&json!("Thursday"), &answer)
            );
            assert_eq!(codes(report), expected, "{shape}");
        }
    }
}

#[test]
fn a_file_may_hold_many_conversations_or_one_conversations_requests() {
    let chat = shapes(&json!({"booked": true})).remove(0);
    assert_eq!(reports(&json!([{"traj": chat}, {"traj": chat}, {"traj": chat}])).len(), 3);
    let messages = chat.as_array().unwrap();
    let request =
        |sent: usize| json!({"id": sent, "messages": messages[..sent], "choices": [{"message": messages[sent]}]});
    let logged = reports(&json!([request(2), request(4)]));
    assert_eq!((logged.len(), column(&logged[0]["turns"], "text")), (1, vec![ASK, CLAIM]));
    assert_eq!(column(&logged[0]["tool_calls"], "outcome"), ["ok"]);
}

#[test]
fn an_id_that_is_used_again_is_another_call() {
    let mut chat = shapes(&json!({"error": "Busy."})).remove(0);
    let retry = shapes(&json!({"booked": true})).remove(0);
    chat.as_array_mut().unwrap().splice(4..4, retry.as_array().unwrap()[2..4].to_vec());
    assert_eq!(column(&reports(&chat)[0]["tool_calls"], "outcome"), ["error", "ok"]);
}

#[test]
fn a_tool_with_no_logged_time_is_in_order_and_in_no_latency() {
    let (dir, mut chat) = (Workdir::new(), shapes(&json!({"booked": true})).remove(0));
    chat[0] = json!({"role": "assistant", "content": "Cycle workshop, how can I help?"});
    dir.write("7/messages.json", chat.to_string());
    dir.write("7/call.wav", stock::healthy().tape(Line::PHONE).stereo());
    let report = dir.report("7");
    let ms = |value: &Value| value.as_i64().unwrap();
    assert!(
        (ms(&report["turns"][1]["end_ms"])..ms(&report["turns"][2]["start_ms"]))
            .contains(&ms(&report["tool_calls"][0]["ended_ms"]))
    );
    assert_eq!(report["latency"]["tool_result_to_speech"]["median_ms"], Value::Null);
}
