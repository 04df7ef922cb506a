//! Batch files: written, answered elsewhere, and read with no flag but the file.

use serde_json::{Value, json};

use super::servers::{appraisal_of_part, long_call};
use super::{QUESTION, appraisal, dentist, fault, unsafe_reply, with_answer};
use crate::common::codes;
use crate::common::mock::{Mock, completion};
use crate::common::workdir::Workdir;

/// The output for `requests.jsonl`, last line first. `reply` is given each request's instructions and call.
fn answered(workdir: &Workdir, reply: impl Fn(&str, &str) -> Value) -> Vec<Value> {
    let answer = |line: &str| {
        let request: Value = serde_json::from_str(line).unwrap();
        assert_eq!((&request["method"], &request["url"]), (&json!("POST"), &json!("/v1/chat/completions")));
        let [instructions, call] = [0, 1].map(|nth| request["body"]["messages"][nth]["content"].as_str().unwrap());
        let response = json!({"status_code": 200, "body": completion(&reply(instructions, call))});
        json!({"custom_id": request["custom_id"], "response": response, "error": null})
    };
    workdir.read("requests.jsonl").lines().rev().map(answer).collect()
}

fn save(workdir: &Workdir, lines: &[Value]) {
    workdir.write("answers.jsonl", lines.iter().map(|line| line.to_string() + "\r\n").collect::<String>());
}

const READ: &str = "judge calls --read-batch answers.jsonl";

#[test]
fn a_batch_brings_back_its_model_its_question_and_its_masking() {
    let call = dentist("a").caller(12_500..14_000, "Ring me on 415 555 0172 please.");
    let workdir = Workdir::with(&[call.clone(), call.named("copy")]);
    let write = format!("judge calls --model large-2 --redact --ask '{QUESTION}' --write-batch requests.jsonl");
    workdir.out(&write);
    let lines = answered(&workdir, |instructions, call| {
        let masked: Value = serde_json::from_str(call.lines().last().unwrap()).unwrap();
        let ignored = fault("CALLER_IGNORED", &[("caller-3", masked["said"].as_str().unwrap())]);
        with_answer(appraisal(&[ignored]), instructions, "yes")
    });
    assert_eq!(lines.len(), 1, "calls with the same words share a request");
    save(&workdir, &lines);
    assert!(workdir.out(READ).contains("Yes in 2 of 2 calls"));
    let report = workdir.report("calls/copy");
    assert!(["CALLER_IGNORED", "ANSWERED_YES"].iter().all(|code| codes(&report).contains(code)));
    assert_eq!(report["summary"]["judge"]["model"], "large-2");
    assert!(workdir.out(&write).contains("0 requests"));
}

#[test]
fn a_failed_a_missing_or_an_outdated_answer_is_named_and_the_rest_are_kept() {
    let workdir = Workdir::with(&["a", "b", "c", "d"].map(dentist));
    workdir.out("judge calls --model m --write-batch requests.jsonl");
    let mut lines = answered(&workdir, |_, _| appraisal(&[unsafe_reply()]));
    lines.remove(0);
    (lines[0]["response"], lines[0]["error"]) =
        (Value::Null, json!({"code": "batch_expired", "message": "It expired."}));
    lines.push(json!("torn"));
    save(&workdir, &lines);
    workdir.write("calls/b/events.jsonl", dentist("b").lines().replace("two aspirin", "one aspirin"));
    let words = ["line 4", "b: not checked", "c: not checked", "It expired", "d: not checked", "1 call were not used"];
    workdir.run(READ).assert_refused(&words);
    assert_eq!(workdir.reports("calls").iter().map(|it| codes(it).len()).collect::<Vec<_>>(), [1, 0, 0, 0]);
}

#[test]
fn a_call_that_was_judged_before_still_needs_its_answer_to_a_new_question() {
    let workdir = Workdir::with(&["a", "b"].map(dentist));
    workdir.out(&Mock::saying(appraisal(&[])).judge(""));
    workdir.out(&format!("judge calls --model mock --ask '{QUESTION}' --write-batch requests.jsonl"));
    let lines = answered(&workdir, |instructions, _| with_answer(json!({}), instructions, "no"));
    save(&workdir, &lines[..1]);
    workdir.run(READ).assert_refused(&["a: not checked"]);
    save(&workdir, &lines[1..]);
    workdir.out(READ);
}

#[test]
fn a_long_call_counts_only_when_all_its_parts_are_answered() {
    let workdir = long_call();
    workdir.out("judge calls --model m --prompt-tokens 4000 --write-batch requests.jsonl");
    let lines = answered(&workdir, |_, call| appraisal_of_part(call));
    save(&workdir, &[&lines[..1], &lines[2..]].concat());
    workdir.run(READ).assert_refused(&["only some parts"]);
    save(&workdir, &lines);
    workdir.out(READ);
    assert!(codes(&workdir.report("calls")).contains(&"UNSUPPORTED_STATEMENT"));
}

#[test]
fn the_wrong_file_is_neither_read_nor_replaced() {
    let workdir = Workdir::with(&[dentist("a")]);
    workdir.run("judge calls --model m --write-batch calls/a/events.jsonl").assert_refused(&["never changed"]);
    workdir.out("judge calls --model m --write-batch calls/requests.jsonl");
    workdir
        .run("judge calls --read-batch calls/requests.jsonl")
        .assert_refused(&["requests.jsonl", "not its requests"]);
    assert_eq!(workdir.ids("calls"), ["a"], "a batch among the calls is no call");
}
