//! What came of each call, in every command that reads calls.

use serde_json::{Value, json};

use crate::common::call::Call;
use crate::common::workdir::Workdir;

/// Two slow replies, and then `last_word` at 21 s.
fn booking(name: &str, last_word: &str) -> Call {
    Call::new(26_000)
        .named(name)
        .agent(200..1700, "Cycle workshop, how can I help?")
        .caller(2300..4000, "I'd like to book a repair.")
        .agent(9000..10_500, "Which day suits you?")
        .caller(11_000..12_000, "Friday.")
        .agent(17_500..19_000, "What is your number?")
        .caller(19_500..20_500, "415 555 0172.")
        .agent(21_000..23_500, last_word)
        .caller(24_000..25_000, "Okay, bye.")
}

fn served(name: &str) -> Call {
    booking(name, "Your repair is booked.").tool(20_600..20_800, "book_repair")
}

pub fn turned_away(name: &str) -> Call {
    booking(name, "I can't do that right now.")
}

fn codes(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

#[test]
fn a_request_that_was_not_met_leads_and_slow_replies_are_one_thing() {
    let workdir = Workdir::with(&[turned_away("away")]);
    let summary = &workdir.report("calls")["summary"];
    assert_eq!(codes(&summary["findings"]), ["DEAD_AIR", "DEAD_AIR", "REQUEST_NOT_MET"]);
    assert_eq!((&summary["outcome"], &summary["request"]), (&json!("not_done"), &json!("caller-1")));
    assert_eq!(summary["primary_failure"]["code"], "REQUEST_NOT_MET");
    assert_eq!(summary["findings"][2]["turns"], json!(["caller-1", "agent-4"]));

    let text = workdir.out("report calls");
    assert!(text.lines().nth(1).unwrap().starts_with("Outcome: not done."), "{text}");
    assert!(text.contains("and 1 more finding."), "{text}");
    assert!(text.find("REQUEST_NOT_MET").unwrap() < text.find("2 slow replies, the longest 5.").unwrap(), "{text}");
    for format in ["markdown", "html"] {
        assert!(workdir.out(&format!("report calls --format {format}")).contains("Outcome: not done."), "{format}");
    }
    assert!(workdir.out("report calls --format csv").trim_end().ends_with(",not_done"));
}

#[test]
fn outcomes_are_counted_ranked_and_gated_from_calls_and_from_their_reports() {
    let mut calls: Vec<Call> = (0..8).map(|nth| served(&format!("served{nth}"))).collect();
    calls.extend([turned_away("away"), booking("unclear", "Thank you for that.")]);
    let workdir = Workdir::with(&calls);
    workdir.out("report calls --out saved");
    for path in ["calls", "saved"] {
        let counted = json!({"done": 8, "not_done": 1, "unknown": 1});
        assert_eq!(workdir.json(&format!("stats {path}"))["groups"][0]["outcomes"], counted);
        assert_eq!(codes(&workdir.json(&format!("problems {path}"))["problems"]), ["REQUEST_NOT_MET", "DEAD_AIR"]);
        let gate = |limit: &str| workdir.run(&format!("gate {path} --allow-unavailable --max-rate {limit}"));
        assert!(gate("not_done=10").out.contains("FAIL not_done at most 10%: 11.1%, 1 of 9 calls"));
        assert_eq!([gate("not_done=12").code, gate("unknown=5").code, gate("not_dne=5").code], [0, 1, 2]);
        let evidence = &workdir.report(&format!("{path} --call served0"))["summary"]["outcome_evidence"];
        assert_eq!((&evidence["tool_calls"], &evidence["turns"]), (&json!(["20600"]), &json!(["agent-4"])));
    }
}

#[test]
fn a_build_that_serves_fewer_callers_is_worse() {
    let calls = (0..8).flat_map(|nth| [served(&format!("old/a{nth}")), turned_away(&format!("new/b{nth}"))]);
    let run = Workdir::with(&calls.collect::<Vec<_>>()).run("diff calls/old calls/new");
    assert_eq!(run.code, 1, "{}", run.out);
    assert!(run.out.contains("outcome not done") && run.out.contains("Outcomes before: 8 done. After: 8 not done."));
}

#[test]
fn a_wrong_value_fails_the_gate_and_is_masked_wherever_it_is_quoted() {
    let arguments = json!({"id": "w", "name": "book_repair", "arguments": {"phone": "4155550127"}});
    let call = booking("slip", "Your repair is booked.").log(20_600, "tool_call", arguments);
    let workdir = Workdir::with(&[call.log(20_800, "tool_result", json!({"id": "w", "status": "ok"}))]);
    let gate = workdir.run("gate calls");
    assert!(gate.code == 1 && gate.out.contains("415 555 0172") && gate.out.contains("4155550127"), "{}", gate.out);
    let redacted = workdir.out("report calls --redact --format json");
    assert!(redacted.contains("DETAIL_WRONG") && !redacted.contains("0172") && !redacted.contains("0127"));
}

#[test]
fn an_agent_that_leaves_no_time_to_answer_has_hung_up() {
    for (pause_ms, expected) in [(400, vec!["HUNG_UP_ON_CALLER"]), (6000, vec![])] {
        let call = Call::new(7500 + pause_ms)
            .agent(200..1700, "Cycle workshop.")
            .caller(2300..3300, "Hello there.")
            .agent(3800..5300, "Which day suits you?")
            .agent(5300 + pause_ms..7000 + pause_ms, "I heard nothing, so goodbye.");
        let report = Workdir::with(&[call.ended_by("agent")]).report("calls");
        assert_eq!(codes(&report["summary"]["findings"]), expected, "{pause_ms}");
    }
}
