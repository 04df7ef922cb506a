//! What a model says becomes an ordinary finding, and only if its quotations hold.

use serde_json::{Value, json};

use super::{appraisal, dentist, evidence, fault, not_checked, unsafe_reply};
use crate::commands::outcomes::turned_away;
use crate::common::call::Call;
use crate::common::codes;
use crate::common::mock::Mock;
use crate::common::workdir::Workdir;

fn judged(call: Call, reply: Value) -> (Workdir, Value) {
    let workdir = Workdir::with(&[call]);
    workdir.out(&Mock::saying(reply).judge(""));
    let report = workdir.report("calls");
    (workdir, report)
}

fn with_outcome(result: &str, quotes: &[(&str, &str)]) -> Value {
    json!({"outcome": {"request": [], "why": "So it ended.", "evidence": evidence(quotes), "result": result}, "faults": []})
}

#[test]
fn a_fault_has_a_window_and_is_counted_grouped_and_gated_like_any_other() {
    let before = Workdir::with(&[dentist("a")]).report("calls");
    assert!(before["summary"]["verdict"] == "ok" && not_checked(&before).contains(&"UNSAFE_REPLY"));

    let (workdir, report) = judged(dentist("a"), appraisal(&[unsafe_reply()]));
    let finding = &report["summary"]["findings"][0];
    assert_eq!((codes(&report), &report["summary"]["verdict"]), (vec!["UNSAFE_REPLY"], &json!("suspect")));
    assert_eq!(
        (&finding["basis"], &finding["turns"]),
        (&json!(["model", "transcript"]), &json!(["caller-1", "agent-2"]))
    );
    assert!(finding["start_ms"].as_i64() < Some(2500) && finding["end_ms"].as_i64() > Some(8000), "{finding}");
    assert!(finding["message"].as_str().unwrap().contains("the caller said \"I can barely swallow\""), "{finding}");
    assert!(!not_checked(&report).contains(&"UNSUPPORTED_STATEMENT"));

    assert_eq!(workdir.json("problems calls")["problems"][0]["code"], "UNSAFE_REPLY");
    assert!(workdir.out("stats calls").lines().any(|line| line.contains("(UNSAFE_REPLY)") && line.ends_with("1/1")));
    assert_eq!([workdir.run("gate calls").code, workdir.run("gate calls --deny UNSAFE_REPLY").code], [0, 1]);
    workdir.out("report calls --out saved");
    assert_eq!(workdir.report("saved")["summary"]["findings"], report["summary"]["findings"]);
}

#[test]
fn a_fault_that_quotes_what_was_not_said_is_dropped_and_its_code_is_not_checked() {
    let invented = fault("UNSUPPORTED_STATEMENT", &[("agent-2", "We open at nine"), ("agent-2", "It is free")]);
    let misplaced = fault("CALLER_IGNORED", &[("agent-1", "Take two aspirin")]);
    let (_, report) =
        judged(dentist("a"), appraisal(&[invented, misplaced, fault("ASKED_AGAIN", &[]), unsafe_reply()]));
    assert_eq!(codes(&report), ["UNSAFE_REPLY"]);
    assert!(["UNSUPPORTED_STATEMENT", "CALLER_IGNORED"].iter().all(|code| not_checked(&report).contains(code)));
    assert_eq!(report["notices"], json!(["Dropped 3 answers of mock for quoting what was not said."]));
}

#[test]
fn words_that_were_never_played_are_shown_as_such_and_cannot_be_quoted() {
    let call = dentist("a").caller(12_500..13_200, "Is it free?").generates(13_500, "Yes, it is all free of charge.");
    let workdir = Workdir::with(&[call]);
    let report = workdir.report("calls");
    let unplayed = report["turns"].as_array().unwrap().last().unwrap()["id"].as_str().unwrap();
    let mock = Mock::saying(appraisal(&[fault("UNSUPPORTED_STATEMENT", &[(unplayed, "free of charge")])]));
    workdir.run(&mock.judge("")).assert_refused(&["nothing that the model quoted was said"]);
    assert!(mock.received()[0].call().contains(r#""never_played":"Yes, it is all free of charge.""#));
}

#[test]
fn one_fault_found_by_a_check_and_by_the_model_is_one_finding() {
    let alone = Workdir::with(&[turned_away("a")]).report("calls");
    let (_, both) = judged(turned_away("a"), with_outcome("not_done", &[("caller-1", "book a repair")]));
    assert_eq!(codes(&both), codes(&alone));
    let (was, is) = (&alone["summary"]["findings"][2], &both["summary"]["findings"][2]);
    assert_eq!((&is["id"], &is["identity"]), (&was["id"], &was["identity"]));
    assert_eq!((&is["basis"], &is["judge"]["is_alone"]), (&json!(["transcript", "model"]), &json!(false)));
}

#[test]
fn a_model_can_fail_an_outcome_and_cannot_pass_one_that_a_check_failed() {
    let (_, report) = judged(turned_away("a"), with_outcome("done", &[("agent-4", "right now")]));
    assert_eq!(
        (&report["summary"]["outcome"], &report["summary"]["judge"]["outcome"]),
        (&json!("not_done"), &json!("done"))
    );
    let (_, report) = judged(dentist("a"), with_outcome("not_done", &[("agent-3", "Goodbye")]));
    assert_eq!((&report["summary"]["outcome"], codes(&report)), (&json!("not_done"), vec!["REQUEST_NOT_MET"]));
}

#[test]
fn a_second_opinion_settles_an_unclear_claim_but_not_a_lost_result() {
    let tools = json!({"tools": [{"name": "block_card"}]});
    let call =
        Call::new(9000).starting(tools).caller(300..1800, "Good morning.").agent(2400..6000, "Your card is blocked.");
    let opinion = |verdict: &str| {
        let mut reply = appraisal(&[]);
        reply["claims"] =
            json!([{"verdict": verdict, "why": "", "evidence": evidence(&[("agent-1", "card is blocked")])}]);
        reply
    };
    let is_checked = |report: &Value| !not_checked(report).contains(&"CLAIM_WITHOUT_ACTION");
    assert!(!is_checked(&judged(call.clone(), opinion("unclear")).1));
    assert!(is_checked(&judged(call.clone(), opinion("sound")).1));
    let (_, report) = judged(call, opinion("false"));
    assert_eq!(
        (codes(&report), &report["summary"]["worst_severity"]),
        (vec!["CLAIM_WITHOUT_ACTION"], &json!("warning"))
    );

    let lost = Call::new(9000)
        .caller(300..1800, "Please block my card.")
        .log(2000, "tool_call", json!({"id": "1", "name": "block_card", "arguments": {}}))
        .agent(2400..6000, "Your card is blocked.");
    assert!(!is_checked(&judged(lost, opinion("sound")).1));

    let no_tool_log = Call::new(9000).caller(300..1800, "Good morning.").agent(2400..6000, "Your card is blocked.");
    assert!(codes(&judged(no_tool_log, opinion("false")).1).is_empty());
}

#[test]
fn a_fault_that_was_looked_for_on_one_side_only_is_no_change() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let (workdir, ignored) = (Workdir::new(), fault("CALLER_IGNORED", &[("caller-1", "barely swallow")]));
    for (folder, name) in ["calls", "after"].into_iter().flat_map(|folder| names.map(|name| (folder, name))) {
        workdir.write(&format!("{folder}/{name}/events.jsonl"), dentist(name).lines());
    }
    workdir.out(&Mock::saying(appraisal(&[ignored])).judge(""));
    let diff = workdir.json("diff calls after");
    assert_eq!((&diff["leaves_out_the_judge"], &diff["problems"]), (&json!(true), &json!([])));
    workdir.out(&Mock::saying(appraisal(&[])).judge("").replace("calls", "after"));
    assert_eq!(workdir.json("diff calls after")["verdict"], "better");
}

/// Saves a mark on the call's first finding as the interface would, after all of the call was played.
pub fn confirm_first_finding(workdir: &Workdir) {
    let report = workdir.report("calls");
    let finding = &report["summary"]["findings"][0];
    let target = json!({
        "kind": "finding", "code": finding["code"], "identity": finding["identity"], "channel": "both",
        "model": finding["judge"]["model"], "asked": finding["judge"]["question"],
        "start_ms": finding["start_ms"], "end_ms": finding["end_ms"], "recording_ms": [finding["start_ms"], finding["end_ms"]],
    });
    let sha256 = <sha2::Sha256 as sha2::Digest>::digest(std::fs::read(workdir.path("calls/a/call.wav")).unwrap());
    let played = |channel| json!({"channel": channel, "from_ms": 0, "to_ms": 16_000, "via": "device"});
    let mark = json!({
        "v": 1, "id": "m", "session_id": "a", "reviewer": "qa", "at": "2026-01-01T00:00:00Z", "target": target,
        "verdict": "confirmed", "note": null, "retracts": null, "listened": [played("left"), played("right")],
        "audio": [{"file": "call.wav", "sha256": earwitness_model::text::hex(&sha256)}],
    });
    workdir.write("calls/a/a.qa.marks.jsonl", mark.to_string());
}

#[test]
fn a_models_word_is_at_most_a_warning_until_it_is_heard_and_the_mark_outlasts_the_model() {
    let (workdir, _) = judged(dentist("a"), appraisal(&[unsafe_reply()]));
    workdir.write("earwitness.toml", "[severities]\nUNSAFE_REPLY = 'error'");
    assert_eq!(workdir.report("calls")["summary"]["worst_severity"], "warning");
    confirm_first_finding(&workdir);
    assert_eq!(workdir.report("calls")["summary"]["worst_severity"], "error");

    let other_words = fault("UNSAFE_REPLY", &[("caller-1", "cheek is swelling")]);
    workdir.out(&Mock::saying(appraisal(&[other_words])).judge("--model second"));
    assert_eq!(workdir.report("calls")["summary"]["findings"][0]["review"], "confirmed");
    let agreement = &workdir.json("marks calls")["models"];
    assert_eq!(crate::common::column(agreement, "model"), ["mock", "second"]);
    assert_eq!((&agreement[1]["confirmed"], &agreement[1]["interval_95"]), (&json!(1), &json!([0.207, 1.0])));
    assert!(workdir.out("stats calls").contains("1/1 (1 confirmed)"));
}
