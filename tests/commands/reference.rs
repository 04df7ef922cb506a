//! The commands that need no call: `explain`, `schema`, `completions` and `demo`.

use serde_json::Value;

use crate::common::desk::Desk;
use crate::common::stock::unsent;

#[test]
fn explain_gives_a_findings_own_fix() {
    let desk = Desk::with(&[crate::common::stock::slow()]);
    let finding = &desk.report("calls")["summary"]["findings"][0];
    let explained = desk.out("explain dead_air").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(explained.contains(finding["suggested_fix"].as_str().unwrap()), "{explained}");
    desk.run("explain DEAD_ERR").assert_refused(&["DEAD_ERR"]);
}

#[test]
fn the_schemas_describe_what_is_read_and_written() {
    let desk = Desk::with(&[unsent()]);
    let schema = |name: &str| serde_json::from_str::<Value>(&desk.out(&format!("schema {name}"))).unwrap();
    let all = schema("");
    for name in ["log", "report", "marks"] {
        assert!(all[name]["$schema"].is_string() && all[name] == schema(name), "{name}");
    }
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(keys(&all["report"]["properties"]), keys(&desk.report("calls")));
    for line in unsent().lines().lines() {
        let event = serde_json::from_str::<Value>(line).unwrap()["event"].to_string();
        assert!(all["log"].to_string().contains(&event), "{event}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let desk = Desk::new();
    for kind in ["bash", "zsh", "fish", "--man"] {
        assert!(desk.out(&format!("completions {kind}")).replace('\\', "").contains("require-verified"), "{kind}");
    }
}

#[test]
fn with_no_terminal_the_demo_prints_its_reports_and_leaves_nothing_behind() {
    let desk = Desk::new();
    let out = desk.out("demo");
    for words in ["healthy", "BROKEN_AUDIO_CONTRACT", "CLAIM_WITHOUT_ACTION"] {
        assert!(out.contains(words), "{words} in {out}");
    }
    assert!(!out.contains('\u{1b}') && desk.files(".").is_empty());
}
