//! Writes `docs/findings.md` from the explanations that `earwitness explain` prints.

use std::fs;

use earwitness_analysis::checks::{Check, GROUPS};
use earwitness_model::text::word;

use super::in_project;

const RENEW: &str = "INSTA_UPDATE=always cargo test --test program manual::findings";

const INTRODUCTION: &str = "\
# Findings

`earwitness explain CODE` prints the same text. An error makes a call `broken`, and a warning makes it `suspect`.
The [settings](config.md) can change each severity and most thresholds. [How a call is judged](method.md) has the
method, and [accuracy](accuracy.md) says how often the findings are right.
";

fn entry(check: &Check) -> String {
    let explanation = check.explanation().map(|(heading, text)| format!("- **{heading}:** {text}\n")).concat();
    format!("\n### {}\n\n{} ({}).\n\n{explanation}", check.code, check.title, word(&check.severity))
}

fn page() -> String {
    let groups =
        GROUPS.map(|(question, checks)| format!("\n## {question}\n{}", checks.iter().map(entry).collect::<String>()));
    format!("<!-- Generated from the checks. Renew it with: {RENEW} -->\n\n{INTRODUCTION}{}", groups.concat())
}

#[test]
fn the_page_has_the_checks_own_explanations() {
    let path = in_project("docs/findings.md");
    // This variable renews the screens' snapshots too.
    if std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
        fs::write(&path, page()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page(), "docs/findings.md is stale. Renew it with: {RENEW}");
}
