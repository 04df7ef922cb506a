//! The commands that need no call: `explain`, `schema`, `completions` and `demo`.

use serde_json::Value;

use crate::common::stock::unsent;
use crate::common::workdir::Workdir;

#[test]
fn explain_gives_a_findings_own_fix() {
    let workdir = Workdir::with(&[crate::common::stock::slow()]);
    let finding = &workdir.report("calls")["summary"]["findings"][0];
    let explained = workdir.out("explain dead_air").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(explained.contains(finding["suggested_fix"].as_str().unwrap().split(". ").next().unwrap()), "{explained}");
    workdir.run("explain DEAD_ERR").assert_refused(&["DEAD_ERR"]);
}

#[test]
fn the_schemas_describe_what_is_read_and_written() {
    let workdir = Workdir::with(&[unsent()]);
    let schema = |name: &str| serde_json::from_str::<Value>(&workdir.out(&format!("schema {name}"))).unwrap();
    let all = schema("");
    for name in ["log", "report", "marks"] {
        assert!(all[name]["$schema"].is_string() && all[name] == schema(name), "{name}");
    }
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(keys(&all["report"]["properties"]), keys(&workdir.report("calls")));
    for line in unsent().lines().lines() {
        let event = serde_json::from_str::<Value>(line).unwrap()["event"].to_string();
        assert!(all["log"].to_string().contains(&event), "{event}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    let workdir = Workdir::new();
    for kind in ["bash", "zsh", "fish", "--man"] {
        assert!(workdir.out(&format!("completions {kind}")).replace('\\', "").contains("require-verified"), "{kind}");
    }
}

#[test]
fn with_no_terminal_the_demo_prints_its_reports_and_leaves_nothing_behind() {
    let workdir = Workdir::new();
    let out = workdir.out("demo");
    for words in ["healthy", "BROKEN_AUDIO_CONTRACT", "CLAIM_WITHOUT_ACTION"] {
        assert!(out.contains(words), "{words} in {out}");
    }
    assert!(!out.contains('\u{1b}') && workdir.files(".").is_empty());
}

#[test]
fn the_demo_saves_every_line_that_its_agent_says_and_keeps_a_mended_agent() {
    let workdir = Workdir::new();
    workdir.write("bakery/agent.py", "mended");
    workdir.out("demo --call healthy --save-agent bakery");
    assert_eq!(workdir.read("bakery/agent.py"), "mended");
    let lines: Value = serde_json::from_str(&workdir.read("bakery/voice/lines.json")).unwrap();
    for line in lines.as_object().unwrap().keys() {
        assert!(workdir.path(&format!("bakery/voice/{line}.ulaw")).is_file(), "{line}");
    }
}
