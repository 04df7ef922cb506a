//! Credentials and cards are hidden with no flag, and hiding them changes no diagnosis.

use serde_json::{Value, json};

use crate::common::call::Call;
use crate::common::stock::healthy;
use crate::common::workdir::Workdir;

/// Each is a piece of a secret below.
const TRACES: [&str; 5] = ["0566", "5556", "7391", "madeUp", "eight six four"];

fn charge(call: Call, at_ms: i64, arguments: &Value) -> Call {
    let id = at_ms.to_string();
    call.log(at_ms, "tool_call", json!({"id": id, "name": "charge_card", "arguments": arguments})).log(
        at_ms + 100,
        "tool_result",
        json!({"id": id, "status": "ok", "result": {"charged": true}}),
    )
}

fn payment() -> Call {
    let call = Call::new(21_000)
        .starting(json!({"labels": {"api_key": "madeUp1"}}))
        .agent(300..2000, "What is your card number?")
        .caller(2500..4000, "4000 0566")
        .agent(4300..4900, "Go on.")
        .caller(5300..7000, "5566 5556")
        .agent(7400..9000, "And the security code?")
        .caller(9400..10_600, "eight six four")
        .agent(11_000..12_500, "Please key in your PIN.")
        .log(13_000, "dtmf", json!({"digit": "7391"}))
        .log(13_100, "error", json!({"reason": "401 for Bearer madeUp0123456789"}));
    charge(call, 13_200, &json!({"card_number": "4000056655665556", "cvv": 864, "entered": "7391"}))
        .agent(13_600..18_000, "I have refunded card 4000 0566 5566 5556.")
        .caller(18_400..19_500, "Thanks, goodbye.")
}

fn assert_nothing_leaks(workdir: &Workdir, path: &str) {
    for command in [
        "report --full",
        "report --format json",
        "report --format markdown",
        "report --format csv",
        "gate",
        "problems --format json",
        "inspect",
    ] {
        let run = workdir.run(&format!("{command} {path}"));
        assert!(!run.out.is_empty() && !TRACES.iter().any(|it| run.out.contains(it)), "{command}: {}", run.out);
    }
}

fn codes(report: &Value) -> Vec<&str> {
    report["summary"]["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

#[test]
fn a_native_log_is_hidden_by_default_and_a_stand_in_is_no_invented_id_and_no_silence() {
    let workdir = Workdir::new();
    workdir.add_log(&payment());
    assert_nothing_leaks(&workdir, "calls");
    workdir.add(&payment(), &payment().tape(crate::common::tape::Line::PHONE));
    assert_eq!(codes(&workdir.report("calls")), ["CLAIM_WITHOUT_ACTION"]);
    let page = workdir.out("report calls --format html");
    assert!(page.contains("HIDDEN-") && !page.contains("4000 0566") && !page.contains("eight six four"));
}

#[test]
fn so_are_a_transcript_a_side_transcript_and_a_mapped_log() {
    let workdir = Workdir::with(&[healthy()]);
    workdir.write("calls/healthy/call.caller.srt", "1\n00:00:02,300 --> 00:00:03,800\nMy PIN is 7391");
    workdir.write("call.txt", "Agent: Read me the code that we texted you.\nCaller: It is 739155.\nAgent: Thank you.");
    workdir.write("own.jsonl", r#"{"kind": "ran", "at": 1, "name": "log_in", "arguments": {"pwd": "madeUp"}}"#);
    workdir.write("earwitness.toml", "[[mapping]]\nevent = 'kind'\ntime = 'at'\n[mapping.events]\nran = 'tool_call'");
    for path in ["calls", "call.txt", "own.jsonl"] {
        assert_nothing_leaks(&workdir, path);
    }
}

#[test]
fn so_is_a_report_that_was_saved_before_anything_was_hidden() {
    let workdir =
        Workdir::with(&[Call::new(6000).agent(300..3000, "I have refunded card NUMBER.").tool(3500..3600, "get_card")]);
    let mut report = workdir.report("calls");
    assert_eq!(report.as_object_mut().unwrap().remove("secrets_hidden"), Some(json!(true)));
    report["tool_calls"][0]["arguments"] = json!({"token": "madeUp"});
    workdir.write("old/state_audio_timeline.json", report.to_string().replace("NUMBER", "4000 0566 5566 5556"));
    assert_nothing_leaks(&workdir, "old");
    assert_eq!(codes(&workdir.report("old")), codes(&report));
}

#[test]
fn writes_that_differ_only_in_a_secret_are_no_duplicates_and_rules_still_see_it() {
    let workdir = Workdir::new();
    let key = "sk-madeUp0123456789abcdefgh";
    for (name, first, second) in [
        ("differ", json!({"pin": "7391"}), json!({"pin": "7392"})),
        ("keyed", json!({"pin": "7391", "idempotency_key": key}), json!({"pin": "7391", "idempotency_key": key})),
        ("same", json!({"pin": "7392"}), json!({"pin": "7392"})),
    ] {
        workdir.add_log(&charge(charge(Call::new(3000).named(name), 1000, &first), 2000, &second));
    }
    workdir.write("earwitness.toml", "[[rule]]\nid = 'r'\nmust_call = 'charge_card'\narguments = { pin = '7391' }");
    let reports = workdir.reports("calls");
    let mut found: Vec<_> = reports.iter().map(codes).collect();
    found[2].sort_unstable();
    assert_eq!(found, [vec![], vec![], vec!["DUPLICATE_WRITE", "RULE_BROKEN"]]);
    assert_nothing_leaks(&workdir, "calls");
}

#[test]
fn a_mark_from_before_the_words_were_hidden_still_applies_and_its_note_is_hidden() {
    let workdir = Workdir::with(&[payment()]);
    let finding = workdir.report("calls")["summary"]["findings"][0].clone();
    let target = json!({"kind": "finding", "code": finding["code"], "identity": "0badf00d",
        "start_ms": finding["start_ms"], "end_ms": finding["end_ms"]});
    let mark = json!({"v": 1, "id": "1", "session_id": "call", "at": "2026-01-09T10:00:00Z", "reviewer": "ana",
        "target": target, "verdict": "confirmed", "note": "The PIN was 7391."});
    workdir.write("calls/call/call.ana.marks.jsonl", mark.to_string() + "\n");
    assert_eq!(workdir.report("calls")["summary"]["findings"][0]["marks"][0]["note"], "The PIN was [hidden-1].");
}
