//! `earwitness gate`.

use serde_json::json;

use crate::common::stock::{healthy, opening, slow, unsent};
use crate::common::tape::{Sound, Speaker};
use crate::common::workdir::Workdir;

#[track_caller]
fn assert_exits(workdir: &Workdir, table: &[(&str, i32)]) {
    for &(args, code) in table {
        let run = workdir.run(&format!("gate {args}"));
        assert_eq!(run.code, code, "{args}: {}{}", run.out, run.err);
    }
}

#[test]
fn errors_and_late_prompts_fail_and_flags_move_the_line() {
    let late = opening(7500)
        .named("late")
        .state(4400, "ask")
        .state_with(5000, "listen", json!({"expected_speech": {"kind": "none"}}))
        .log(5100, "audio_pushed", json!({"duration_ms": 1700, "state_id": "ask"}))
        .sound(Speaker::Agent, 5100..6800, Sound::VOICE);
    let table = [
        ("calls/healthy --require-verified", 0),
        ("calls/slow", 0),
        ("calls/slow --deny DEAD_AIR", 1),
        ("calls/slow --deny DEAD_AIR --allow DEAD_AIR", 1),
        ("calls/slow --require-verified", 1),
        ("calls/unsent", 1),
        ("calls/unsent --allow-unavailable", 1),
        ("calls/late", 1),
        ("calls --allow AUDIO_AFTER_STATE_EXIT", 1),
        ("calls --allow AUDIO_AFTER_STATE_EXIT,MODEL_GENERATED_BUT_NOT_SENT", 0),
    ];
    assert_exits(&Workdir::with(&[healthy(), slow(), unsent(), late]), &table);
}

#[test]
fn missing_evidence_fails_unless_it_is_allowed() {
    let workdir = Workdir::with(&[healthy()]);
    workdir.add_log(&healthy().named("bare"));
    workdir.add_log(&unsent());
    let table = [
        ("calls/bare", 1),
        ("calls/bare --allow-unavailable", 0),
        ("calls/unsent --allow-unavailable", 1),
        ("calls/healthy --deny CLAIM_WITHOUT_ACTION", 1),
        ("calls/healthy --deny CLAIM_WITHOUT_ACTION --allow-unavailable", 0),
        ("calls/healthy --max-latency tool_result_to_speech:p95=500", 1),
        ("calls/healthy --max-latency tool_result_to_speech:p95=500 --allow-unavailable", 0),
    ];
    assert_exits(&workdir, &table);
}

#[test]
fn limits_are_held_against_the_whole_run() {
    // Three callers wait 0.7 s, and one waits 5 s.
    let workdir = Workdir::with(&[healthy(), healthy().named("b"), healthy().named("c"), slow()]);
    let table = [
        ("calls --max-rate DEAD_AIR=25", 0),
        ("calls --max-rate DEAD_AIR=24", 1),
        ("calls --max-latency first_audible_response:p50=800", 0),
        ("calls --max-latency first_audible_response:p50=600", 1),
        ("calls --max-latency first_audible_response:p95=800", 1),
    ];
    assert_exits(&workdir, &table);
}

#[test]
fn a_mistyped_flag_is_never_a_pass() {
    let workdir = Workdir::with(&[healthy()]);
    for (flag, remedy) in [
        ("--deny DEAD_AIRR", "DEAD_AIRR"),
        ("--max-rate DEAD_AIR", "CODE=PERCENT"),
        ("--max-rate DEAD_AIR=120", "0 to 100"),
        ("--max-latency speed:p95=800", "first_audible_response"),
    ] {
        workdir.run(&format!("gate calls {flag}")).assert_refused(&[remedy]);
    }
}

#[test]
fn an_unreadable_call_outranks_a_failure_and_junit_lists_all_three_kinds() {
    let workdir = Workdir::with(&[healthy().starting(json!({"session_id": "a<&>\"b"})), unsent()]);
    workdir.write("calls/torn/call.wav", "This is not audio.");
    let run = workdir.run("gate calls --junit ci/gate.xml");
    run.assert_refused(&["torn", "call.wav"]);
    assert!(run.out.contains("FAIL unsent") && run.out.contains("1 of 2 calls passed"), "{}", run.out);
    let xml = workdir.read("ci/gate.xml");
    for part in [
        r#"tests="3" failures="1" errors="1""#,
        r#"name="a&lt;&amp;&gt;&quot;b"></testcase>"#,
        r#"name="unsent"><failure message="MODEL_GENERATED_BUT_NOT_SENT in ask at 0:04.4"#,
        r#"call.wav"><error "#,
    ] {
        assert!(xml.contains(part), "{part} in {xml}");
    }
}

#[test]
fn no_call_is_not_a_pass() {
    let workdir = Workdir::new();
    workdir.write("calls/notes.txt", "Nothing yet.");
    workdir.run("gate calls").assert_refused(&["calls: no call was found"]);
    workdir.run("gate absent").assert_refused(&["absent: "]);
}

#[test]
fn calls_that_share_a_session_id_have_their_own_names_in_junit() {
    let twin = |folder: &str| healthy().named(folder).starting(serde_json::json!({"session_id": "twin"}));
    let workdir = Workdir::with(&[twin("monday"), twin("friday")]);
    workdir.out("gate calls --junit junit.xml --max-rate DEAD_AIR=5 --max-rate DEAD_AIR=5");
    let junit = workdir.read("junit.xml").replace('\\', "/");
    for name in ["twin (calls/monday/events.jsonl)", "twin (calls/friday/events.jsonl)", "DEAD_AIR at most 5% (2)"] {
        assert!(junit.contains(&format!(" name=\"{name}\"")), "{junit}");
    }
}
