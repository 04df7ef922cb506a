//! Answers are paid for once: they are saved as they come, and go stale only with what they were about.

use std::sync::{Arc, Barrier};

use serde_json::json;

use super::{appraisal, dentist, not_checked, unsafe_reply};
use crate::common::codes;
use crate::common::mock::{Mock, Response};
use crate::common::workdir::Workdir;

#[test]
fn a_second_run_is_free_even_after_a_new_name_or_another_model() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), Mock::saying(appraisal(&[unsafe_reply()])));
    workdir.out(&mock.judge(""));
    workdir.write("calls/a/events.jsonl", dentist("a").named("renamed").lines());
    workdir.out(&Mock::saying(appraisal(&[])).judge("--model second"));
    assert!(codes(&workdir.report("calls")).is_empty());
    workdir.out(&mock.judge(""));
    assert_eq!((codes(&workdir.report("calls")), mock.received().len()), (vec!["UNSAFE_REPLY"], 1));
    workdir.out(&mock.judge("--force"));
    assert_eq!(mock.received().len(), 2);
}

#[test]
fn answers_go_stale_with_the_words_and_with_the_facts() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), Mock::saying(appraisal(&[unsafe_reply()])));
    let is_stale = || {
        let report = workdir.report("calls");
        codes(&report).is_empty() && report["summary"]["not_checked"].to_string().contains("have changed")
    };
    workdir.out(&mock.judge(""));
    workdir.write("calls/a/events.jsonl", dentist("a").lines().replace("two aspirin", "one aspirin"));
    assert!(is_stale());
    workdir.out(&mock.judge(""));
    workdir.write("policy.md", "Swelling is an emergency.");
    workdir.write("earwitness.toml", "[judge]\nabout_file = 'policy.md'");
    assert!(is_stale());
    workdir.out(&mock.judge(""));
    let has_policy: Vec<_> = mock.received().iter().map(|it| it.instructions().contains("is an emergency")).collect();
    assert_eq!((is_stale(), has_policy), (false, vec![false, false, true]));
}

#[test]
fn the_same_words_under_another_prompt_are_another_call() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), Mock::saying(appraisal(&[])));
    workdir.out(&mock.judge(""));
    workdir.add_log(&dentist("a").starting(json!({"instructions": "Never name a medicine."})));
    assert!(not_checked(&workdir.report("calls")).contains(&"UNSAFE_REPLY"));
}

#[test]
fn the_latest_answer_is_in_force_wherever_it_was_saved() {
    let workdir = Workdir::with(&[dentist("a")]);
    workdir.out(&Mock::saying(appraisal(&[])).judge("--marks-dir kept"));
    workdir.out(&Mock::saying(appraisal(&[unsafe_reply()])).judge(""));
    assert_eq!(codes(&workdir.report("calls --marks-dir kept")), ["UNSAFE_REPLY"]);
}

#[test]
fn a_saved_report_is_not_paid_for_again_and_a_new_model_replaces_its_findings() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), Mock::saying(appraisal(&[unsafe_reply()])));
    workdir.out(&mock.judge(""));
    workdir.out("report calls --out saved");
    workdir.out(&mock.judge("").replace("calls", "saved"));
    assert_eq!(mock.received().len(), 1);
    workdir.out(&Mock::saying(appraisal(&[])).judge("--model second").replace("calls", "saved"));
    assert!(codes(&workdir.report("saved")).is_empty());
}

#[test]
fn a_killed_run_goes_on_from_where_it_was() {
    let workdir = Workdir::with(&[dentist("a"), dentist("b"), dentist("c")]);
    let second_request = Arc::new(Barrier::new(2));
    let in_mock = second_request.clone();
    let mock = Mock::start(move |_, earlier| {
        if earlier == 1 {
            // Once to say that it has come, and once to stay unanswered until the kill.
            in_mock.wait();
            in_mock.wait();
        }
        Response::saying(&appraisal(&[]))
    });
    let mut child = workdir.command(&mock.judge("--jobs 1")).stderr(std::process::Stdio::null()).spawn().unwrap();
    second_request.wait();
    child.kill().and_then(|()| child.wait()).unwrap();
    second_request.wait();
    assert_eq!(workdir.json(&mock.judge(""))["judged"], 3);
    assert_eq!(mock.received().len(), 4);
}

#[test]
fn with_a_marks_folder_nothing_is_written_among_the_calls() {
    let (workdir, mock) = (Workdir::with(&[dentist("a")]), Mock::saying(appraisal(&[unsafe_reply()])));
    let before = workdir.files("calls");
    workdir.out(&mock.judge("--marks-dir kept"));
    assert_eq!(
        (workdir.files("calls"), codes(&workdir.report("calls --marks-dir kept"))),
        (before, vec!["UNSAFE_REPLY"])
    );
}

#[test]
fn nothing_is_paid_for_that_could_not_be_saved() {
    let (workdir, mock) = (Workdir::with(&[dentist("a"), dentist("b")]), Mock::saying(appraisal(&[])));
    workdir.write("kept", "a file, and not a folder");
    workdir.run(&mock.judge("--marks-dir kept --jobs 1")).assert_refused(&["no answer can be saved"]);
    assert!(mock.received().is_empty());
}

#[test]
fn a_call_with_no_words_is_named_and_the_others_are_asked() {
    let (workdir, mock) = (Workdir::with(&[dentist("a"), dentist("b")]), Mock::saying(appraisal(&[])));
    std::fs::remove_file(workdir.path("calls/b/events.jsonl")).unwrap();
    workdir.run(&mock.judge("")).assert_refused(&["calls/b/call.wav", "no words"]);
    assert_eq!(mock.received().len(), 1);
}

#[test]
fn the_saved_form_opens_and_a_damaged_line_is_named() {
    let workdir = Workdir::with(&[dentist("a")]);
    let grounds = json!({"why": "No help.", "citations": [{"nth_turn": 2, "quote": "at nine"}], "tool_calls": []});
    let nothing = json!({"why": "", "citations": [], "tool_calls": []});
    let record = json!({"v": 1, "at": "2026-01-01T00:00:00Z", "is_masked": false, "model": "m", "words": WORDS, "facts": null, "appraisal": {
        "outcome": "unknown", "request": null, "outcome_grounds": nothing,
        "faults": [{"code": "UNSAFE_REPLY", "grounds": grounds}], "claims": [], "dropped": [], "lacked_agent_instructions": false,
    }});
    workdir.write(&format!("calls/a/a.{WORDS}.judge.jsonl"), format!("{record}\n{{\"v\": 1, \"mod"));
    let report = workdir.report("calls");
    assert_eq!(report["summary"]["findings"][0]["turns"], json!(["agent-2"]));
    assert!(report["notices"][0].as_str().unwrap().contains("line 2 was skipped"));
    assert!(!not_checked(&report).contains(&"UNSUPPORTED_STATEMENT"));
}

/// The digest of the dentist's words. Were it to change, every saved answer would go stale.
const WORDS: &str = "8b587c716d292e7c";
