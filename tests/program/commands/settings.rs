//! Which settings are in force.

use crate::common::stock::healthy;
use crate::common::workdir::Workdir;

fn with_settings(place: &str, settings: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.add_log(&healthy());
    workdir.write(&format!("{place}/earwitness.toml"), settings);
    workdir
}

#[test]
fn settings_that_lie_with_the_calls_are_named_and_their_patterns_mask() {
    for (place, opened) in [("calls", "calls"), ("calls/healthy", "calls"), ("calls", "calls/healthy/events.jsonl")] {
        let workdir = with_settings(place, "redact.patterns = ['back brake']");
        let run = workdir.run(&format!("report {opened} --format json --redact"));
        assert!(run.err.contains(&format!("{place}/earwitness.toml are not in force")), "{}", run.err);
        assert!(run.out.contains("My [redacted] is") && !run.out.contains("back brake"), "{place} {opened}");
        assert_eq!(workdir.run(&format!("report {opened} --config {place}/earwitness.toml")).err, "");
    }
}

#[test]
fn patterns_that_cannot_be_read_stop_a_redacted_export() {
    let workdir = with_settings("calls", "redact.patterns = ['(']");
    workdir.run("report calls --redact").assert_refused(&["calls/earwitness.toml", "not a regular expression"]);
}

#[test]
fn the_language_comes_from_the_flag_before_the_settings() {
    let workdir = with_settings(".", "recording.language = 'de'");
    let lacks_phrases = |args| workdir.report(args)["summary"]["not_checked"].to_string().contains("a phrase list");
    assert_eq!([lacks_phrases("calls"), lacks_phrases("calls --language en")], [true, false]);
}
