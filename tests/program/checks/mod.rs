//! Every finding on synthetic calls: one on which it fires, and a harmless look-alike on which it does not.

mod conversation;
mod demo;
mod latency;
mod prompt;
mod recording;
mod sound;

use std::collections::BTreeSet;

use crate::common::call::Call;
use crate::common::tape::{Line, Tape};
use crate::common::workdir::Workdir;

/// The groups of `earwitness explain` that are tested elsewhere: beside their rules, and in the terminal.
const ELSEWHERE: [&str; 5] = [
    "What did a model find?",
    "Was the caller looked after?",
    "Do the words match the tools?",
    "Were your own rules kept?",
    "What did a listener find?",
];

struct Case {
    /// The code that this is an example or a look-alike of.
    code: &'static str,
    about: &'static str,
    call: Call,
    /// What the recorder does to the audio.
    recorder: fn(Tape) -> Tape,
    /// Every finding that the call must have, with a moment that it covers.
    findings: Vec<(&'static str, i64)>,
}

impl Case {
    fn quiet(code: &'static str, about: &'static str, call: Call) -> Self {
        Self { code, about, call, recorder: |tape| tape, findings: Vec::new() }
    }

    fn fires(code: &'static str, at_ms: i64, about: &'static str, call: Call) -> Self {
        Self::quiet(code, about, call).with(code, at_ms)
    }

    fn with(mut self, code: &'static str, at_ms: i64) -> Self {
        self.findings.push((code, at_ms));
        self
    }

    fn recorded(self, recorder: fn(Tape) -> Tape) -> Self {
        Self { recorder, ..self }
    }
}

/// Reports every case that is judged wrongly, not only the first.
fn assert_judged(cases: &[Case], line: Line) {
    let workdir = Workdir::new();
    for (nth, case) in cases.iter().enumerate() {
        workdir.add(&case.call.clone().named(&format!("{nth:03}")), &(case.recorder)(case.call.tape(line)));
    }
    let reports = workdir.reports("calls");
    assert_eq!(reports.len(), cases.len());
    let mut wrong = Vec::new();
    for (case, report) in cases.iter().zip(&reports) {
        let (findings, not_checked) = (&report["summary"]["findings"], &report["summary"]["not_checked"]);
        let found = findings.as_array().unwrap();
        let is_found = |&(code, at_ms): &(&str, i64)| {
            let covers = |finding: &serde_json::Value| {
                (finding["start_ms"].as_i64()..=finding["end_ms"].as_i64()).contains(&Some(at_ms))
            };
            found.iter().any(|finding| finding["code"] == code && covers(finding))
        };
        // A look-alike proves nothing unless its check ran.
        let was_checked = !crate::common::column(not_checked, "code").contains(&case.code);
        if !(found.len() == case.findings.len() && case.findings.iter().all(is_found) && was_checked) {
            let (code, about, expected) = (case.code, case.about, &case.findings);
            wrong.push(format!("{code}, {about}: expected {expected:?}, found {findings}, checked: {was_checked}"));
        }
    }
    assert!(wrong.is_empty(), "on {line:?}:\n{}", wrong.join("\n"));
}

#[test]
fn every_code_has_an_example_and_a_look_alike() {
    let listing = Workdir::new().out("explain");
    let groups = listing.split("\n\n").filter(|group| !ELSEWHERE.iter().any(|heading| group.starts_with(heading)));
    let entries = groups.flat_map(str::lines).filter_map(|line| line.strip_prefix("  "));
    let listed: BTreeSet<_> = entries.filter_map(|entry| entry.split(' ').next()).collect();
    let cases: Vec<_> =
        [prompt::cases(), recording::cases(), conversation::cases(), sound::cases()].into_iter().flatten().collect();
    for fires in [true, false] {
        let of_kind = cases.iter().filter(|case| case.findings.iter().any(|(code, _)| *code == case.code) == fires);
        assert_eq!(of_kind.map(|case| case.code).collect::<BTreeSet<_>>(), listed, "fires: {fires}");
    }
}

fn assert_judged_at(rate_hz: u32, level_dbfs: f32) {
    let cases: Vec<_> = prompt::cases().into_iter().chain(conversation::cases()).chain(sound::cases()).collect();
    assert_judged(&cases, Line { rate_hz, level_dbfs });
}

#[test]
fn on_a_loud_narrowband_line() {
    assert_judged_at(8000, -6.0);
}

#[test]
fn on_a_soft_narrowband_line() {
    assert_judged_at(8000, -21.0);
}

#[test]
fn on_a_loud_wideband_line() {
    assert_judged_at(16_000, -6.0);
}

#[test]
fn on_a_soft_wideband_line() {
    assert_judged_at(16_000, -21.0);
}
