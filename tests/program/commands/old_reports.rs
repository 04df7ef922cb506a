//! Reports that earlier releases saved.

use serde_json::json;

use crate::common::workdir::Workdir;
use crate::common::{codes, column};

const FILES: [&str; 2] = ["first-release.jsonl", "with-replies.jsonl"];

#[test]
fn each_form_keeps_its_findings_and_says_which_evidence_it_lacked() {
    let workdir = Workdir::copy_of("fixtures/reports");
    for file in FILES {
        let [broken, unrecorded] = &workdir.reports(file)[..] else { panic!("{file} holds two calls") };
        assert_eq!(broken["summary"]["verdict"], "broken", "{file}");
        assert!(codes(broken).contains(&"BROKEN_AUDIO_CONTRACT"), "{file}");
        assert_eq!(broken["summary"]["missing_evidence"], json!([]), "{file}");
        assert_eq!(column(&unrecorded["summary"]["missing_evidence"], "kind"), ["no_recording"], "{file}");
    }
}

#[test]
fn a_check_that_is_newer_than_a_report_is_not_counted_as_passed() {
    let workdir = Workdir::copy_of("fixtures/reports");
    let was_checked =
        |file| workdir.reports(file)[0]["summary"]["checked"].as_array().unwrap().contains(&json!("WRONG_SPEED"));
    assert_eq!(FILES.map(was_checked), [false, true]);
}

#[test]
fn the_figures_are_the_same_whether_or_not_the_calls_are_rebuilt() {
    let workdir = Workdir::copy_of("fixtures/reports");
    for file in FILES {
        for command in ["stats", "problems --redact"] {
            let rebuilt = workdir.json(&format!("{command} {file} --call healthy --call broken-contract"));
            assert_eq!(workdir.json(&format!("{command} {file}")), rebuilt, "{command} {file}");
        }
    }
}
