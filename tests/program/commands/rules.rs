//! The user's own rules, in reports and at the gate.

use serde_json::json;

use crate::common::call::Call;
use crate::common::workdir::Workdir;

const NO_GUARANTEE: &str = "[[rule]]\nid = 'no-guarantee'\nnever_say = ['guarantee*']\n";
const LOOK_FIRST: &str = "[[rule]]\nid = 'look-first'\nmust_call = 'find_*'\n";

fn saying(name: &str, words: &str) -> Call {
    Call::new(7000).named(name).caller(300..1500, "Will it come today?").agent(2200..5000, words)
}

fn desk_with_rule() -> Workdir {
    let workdir = Workdir::with(&[saying("bold", "It is guaranteed."), saying("fair", "I expect so.")]);
    workdir.write("earwitness.toml", NO_GUARANTEE);
    workdir
}

#[test]
fn a_broken_rule_is_a_finding_with_a_window() {
    let workdir = desk_with_rule();
    let summary = &workdir.report("calls/bold")["summary"];
    let finding = &summary["findings"][0];
    assert_eq!((&finding["code"], &finding["rule"]), (&json!("RULE_BROKEN"), &json!("no-guarantee")));
    crate::common::assert_near(finding["start_ms"].as_i64().unwrap(), 2200, 100);
    assert_eq!((&summary["verdict"], &summary["rules"]), (&json!("broken"), &json!({"no-guarantee": "broken"})));
}

#[test]
fn the_gate_takes_a_rules_id_as_it_takes_a_code() {
    let workdir = desk_with_rule();
    for (flags, code) in [
        ("--junit junit.xml", 1),
        ("--allow no-guarantee", 0),
        ("--allow RULE_BROKEN", 0),
        ("--allow RULE_BROKEN --deny no-guarantee", 1),
        ("--max-rate no-guarantee=50", 0),
        ("--max-rate no-guarantee=49", 1),
    ] {
        assert_eq!(workdir.run(&format!("gate calls {flags}")).code, code, "{flags}");
    }
    assert!(workdir.read("junit.xml").contains("no-guarantee"));
    workdir.run("gate calls --allow no-guaranty").assert_refused(&["no-guaranty"]);
}

#[test]
fn a_rule_without_its_evidence_fails_the_gate() {
    let workdir = Workdir::with(&[saying("fair", "I expect so.")]);
    workdir.write("earwitness.toml", LOOK_FIRST);
    let not_checked = workdir.report("calls")["summary"]["not_checked"].clone();
    assert!(not_checked.as_array().unwrap().iter().any(|entry| entry["rule"] == "look-first"), "{not_checked}");
    assert_eq!(workdir.run("gate calls").code, 1);
    assert_eq!(workdir.run("gate calls --allow-unavailable").code, 0);
    assert_eq!(workdir.run("gate calls --allow look-first").code, 0);
}

#[test]
fn rules_beside_a_scenario_hold_only_its_calls() {
    let workdir =
        Workdir::with(&[saying("sales/one", "It is guaranteed."), saying("returns/two", "It is guaranteed.")]);
    workdir.write("calls/sales/rules.toml", NO_GUARANTEE);
    assert_eq!(workdir.run("gate calls/sales/one").code, 1);
    assert_eq!(workdir.run("gate calls/returns").code, 0);
    workdir.write("calls/returns/earwitness.toml", "\n[[rule]]\nid = 'x'\nnever_sya = 'y'");
    workdir.run("gate calls").assert_refused(&["returns/earwitness.toml", "line 4", "never_sya"]);
}

#[test]
fn a_saved_report_keeps_its_rulings_and_answers_a_new_rule() {
    let workdir = desk_with_rule();
    workdir.out("report calls --out saved");
    workdir.write("earwitness.toml", "");
    assert_eq!(workdir.report("saved/bold")["summary"], desk_with_rule().report("calls/bold")["summary"]);
    assert_eq!(workdir.run("gate saved --allow-unavailable").code, 1);
    assert_eq!(workdir.run("gate saved --allow-unavailable --allow no-guarantee").code, 0);
    workdir.write("earwitness.toml", "[[rule]]\nid = 'be-sure'\nnever_say = 'expect so'");
    assert_eq!(workdir.report("saved/fair")["summary"]["rules"], json!({"be-sure": "broken", "no-guarantee": "kept"}));
}
