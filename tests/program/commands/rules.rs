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

fn delivery_desk(rule: &str) -> Workdir {
    let call = Call::new(7000).starting(json!({"labels": {"scenario": "delivery"}})).state(0, "confirm");
    let arguments = json!({"id": "1", "name": "book_van", "arguments": {"weekday": "Monday"}});
    let call = call.caller(300..1500, "Will it come today?").log(1600, "tool_call", arguments);
    let call = call.log(1800, "tool_result", json!({"id": "1", "status": "ok"})).agent(2200..5000, "I expect so.");
    let workdir = Workdir::with(&[call]);
    workdir.write("earwitness.toml", format!("[[rule]]\nid = 'mine'\n{rule}"));
    workdir
}

#[test]
fn a_rule_that_applied_to_no_call_is_named_with_its_likely_slip() {
    for (condition, why) in [
        ("before_call = 'book_vna'", " No call has the tool book_vna; did you mean book_van?"),
        ("before_call = 'boook_*'", " No call has the tool boook_*; did you mean book_van?"),
        ("before_call = 'refund'", " No call has the tool refund."),
        ("state = 'confrim'", " No call has the state confrim; did you mean confirm?"),
        ("labels = { senario = 'delivery' }", " No call has the label senario; did you mean scenario?"),
        ("labels = { scenario = 'delivry' }", " No call has the label scenario=delivry; did you mean delivery?"),
        ("after_caller_says = 'refund'", ""),
    ] {
        let out = delivery_desk(&format!("never_say = 'sorry'\n{condition}")).out("gate calls");
        assert!(out.contains(&format!("Rule mine applied to no call.{why}\n")), "{out}");
        assert!(out.ends_with("1 rule not tested\n"), "{out}");
    }
}

#[test]
fn a_denied_rule_must_apply_to_some_call() {
    let workdir = delivery_desk("never_say = 'sorry'\nstate = 'pay'");
    for (flags, code, element) in [
        ("", 0, "<skipped"),
        ("--deny mine", 1, "<failure"),
        ("--deny RULE_BROKEN", 1, "<failure"),
        ("--deny mine --allow-unavailable", 0, "<skipped"),
    ] {
        assert_eq!(workdir.run(&format!("gate calls --junit junit.xml {flags}")).code, code, "{flags}");
        assert!(workdir.read("junit.xml").contains(&format!("name=\"rule mine\">{element}")), "{flags}");
    }
    workdir.add_log(&saying("paying", "I expect so.").state(0, "pay"));
    assert!(!workdir.run("gate calls --deny mine").out.contains("Rule mine"));
    workdir.write("earwitness.toml", "");
    assert_eq!(workdir.run("gate calls/call --deny RULE_BROKEN").code, 1);
}

#[test]
fn a_ban_that_every_call_keeps_through_a_slip_is_doubted() {
    for (rule, near) in [
        ("never_call = 'book_vna'", Some("book_van")),
        ("never_call = 'book_van'\narguments = { wekday = 'Monday' }", Some("weekday")),
        ("never_call = 'refund'", None),
    ] {
        let out = delivery_desk(rule).out("gate calls --deny mine");
        let doubt = out.lines().find(|line| line.starts_with("Rule mine may be misspelt"));
        assert_eq!(doubt.and_then(|line| line.strip_suffix('?')?.rsplit(' ').next()), near, "{out}");
    }
}

#[test]
fn diff_compares_a_rule_only_under_one_wording() {
    let workdir = Workdir::new();
    for nth in 0..8 {
        workdir.add_log(&saying(&format!("old/{nth}"), "I expect so."));
        workdir.add_log(&saying(&format!("new/{nth}"), "It is guaranteed."));
    }
    workdir.write("earwitness.toml", "[[rule]]\nid = 'modest'\nnever_say = ['guarantee*', 'promise']");
    workdir.out("report calls/old --out saved --redact");
    // Only the order, the severity and the reason differ.
    let same = "[[rule]]\nid = 'modest'\nnever_say = ['promise', 'guarantee*']\nseverity = 'warning'\nabout = 'Law.'";
    workdir.write("earwitness.toml", same);
    assert_eq!(workdir.json("diff saved calls/new")["rules"][0]["verdict"], "new");
    workdir.write("earwitness.toml", "[[rule]]\nid = 'modest'\nnever_say = 'expect'");
    assert!(workdir.out("diff saved calls/old").contains("Rule modest was reworded, so it is not compared."));
}
