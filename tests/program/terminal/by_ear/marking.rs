//! Only a heard mark verifies, and it lasts as long as the recording does.

use std::fs;

use serde_json::{Value, json};

use super::device::Device;
use crate::common::tape::{Line, Sound, Speaker};
use crate::common::workdir::Workdir;
use crate::common::{codes, stock};
use crate::terminal::pty::{Terminal, marks};

/// The verdict, the machine's verdict, the verification by ear and the first finding's review.
fn standing(workdir: &Workdir, args: &str) -> Value {
    let summary = &workdir.report(args)["summary"];
    let review = &summary["findings"][0]["review"];
    json!([summary["verdict"], summary["machine_verdict"], summary["human_audio_verification"], review])
}

/// Plays the agent's side of the finding that the call opens on, marks it with `key`, and is killed.
fn judge_by_ear(workdir: &Workdir, args: &str, key: &str) {
    let mut terminal = Terminal::open(workdir, args);
    terminal.press("\r").wait_for("● heard").press(key).wait_for("Saved, heard").signal("KILL").exit_code();
}

#[test]
fn a_mark_counts_only_once_its_own_channel_was_played() {
    let workdir = Workdir::with(&[stock::unsent()]);
    let (device, terminal) = (Device::plug_into(&workdir), &mut Terminal::open(&workdir, "calls"));
    let pending = json!(["broken", "broken", "pending", "pending"]);
    terminal.press("y").wait_for("Saved as unheard: confirmed");
    assert_eq!(standing(&workdir, "calls"), pending);

    device.hear(terminal, "c", 2000);
    terminal.press("x").wait_for("Saved as unheard: rejected");
    assert_eq!((standing(&workdir, "calls"), workdir.run("gate calls").code), (pending, 1));

    device.hear(terminal, "a", 2000);
    terminal.wait_for("‖ at 0:06.4").wait_for("● heard").press("y").wait_for("Saved, heard");
    assert_eq!(standing(&workdir, "calls"), json!(["broken", "broken", "verified", "confirmed"]));
    let played = |channel| json!({"channel": channel, "from_ms": 4400, "to_ms": 6400, "via": "device"});
    let marks = marks(&workdir, "calls/unsent/unsent.tester.marks.jsonl");
    let listened: Value = marks.iter().map(|mark| mark["listened"].clone()).collect();
    assert_eq!(listened, json!([[], [played("left")], [played("left"), played("right")]]));
}

#[test]
fn a_heard_rejection_survives_a_kill_and_clears_the_gate_until_it_is_undone() {
    let workdir = Workdir::with(&[stock::unsent()]);
    let _device = Device::plug_into(&workdir);
    judge_by_ear(&workdir, "calls", "x");
    assert_eq!(standing(&workdir, "calls"), json!(["ok", "broken", "verified", "rejected"]));
    workdir.out("gate calls --require-verified");

    Terminal::open(&workdir, "calls").press("u").wait_for("your last mark is undone");
    assert_eq!(standing(&workdir, "calls"), json!(["broken", "broken", "pending", "pending"]));
    assert_eq!(workdir.run("gate calls").code, 1);
    let marks = marks(&workdir, "calls/unsent/unsent.tester.marks.jsonl");
    assert_eq!(marks[1]["retracts"], marks[0]["id"]);
}

#[test]
fn another_reviewers_confirmation_outweighs_a_rejection() {
    let workdir = Workdir::with(&[stock::unsent()]);
    let _device = Device::plug_into(&workdir);
    judge_by_ear(&workdir, "calls --reviewer ana", "y");
    judge_by_ear(&workdir, "calls --reviewer ben", "x");
    assert_eq!(standing(&workdir, "calls"), json!(["broken", "broken", "verified", "confirmed"]));
}

#[test]
fn a_changed_recording_makes_marks_stale() {
    let workdir = Workdir::with(&[stock::unsent()]);
    let _device = Device::plug_into(&workdir);
    judge_by_ear(&workdir, "calls", "x");
    workdir.add(&stock::unsent(), &stock::unsent().tape(Line { level_dbfs: -10.0, ..Line::PHONE }));
    assert_eq!(standing(&workdir, "calls"), json!(["broken", "broken", "stale", "stale"]));
    assert_eq!(workdir.run("gate calls").code, 1);
}

#[test]
fn marks_follow_a_moved_folder_and_a_finding_that_a_threshold_moved() {
    // The dead air begins after this short word, until the threshold passes over it.
    let workdir = Workdir::with(&[stock::slow().sound(Speaker::Caller, 4050..4300, Sound::VOICE)]);
    let _device = Device::plug_into(&workdir);
    judge_by_ear(&workdir, "calls", "x");
    let edges = |args| {
        let finding = &workdir.report(args)["summary"]["findings"][0];
        json!([finding["start_ms"], finding["end_ms"]])
    };
    let before = edges("calls");
    fs::rename(workdir.path("calls/slow"), workdir.path("archive")).unwrap();
    workdir.write("earwitness.toml", "[thresholds]\nmin_speech_ms = 300");
    assert_ne!(edges("archive"), before);
    assert_eq!(standing(&workdir, "archive"), json!(["ok", "suspect", "verified", "rejected"]));
}

#[test]
fn a_fault_on_a_moved_window_is_handed_on_with_its_note() {
    let workdir = Workdir::with(&[stock::whistled()]);
    let (_device, mut terminal) = (Device::plug_into(&workdir), Terminal::open(&workdir, "calls --state ask"));
    terminal.press(")a").wait_for("‖ at 0:04.9").press("fmA thin whistle\rw").wait_for("its .md note");
    let files = workdir.files("earwitness-clips");
    let note = workdir.read(files.iter().find(|file| file.rsplit('.').next() == Some("md")).unwrap());
    assert!(note.contains("REVIEWER_FOUND_FAULT") && note.contains("A thin whistle"), "{note}");
}

#[test]
fn a_fault_that_no_check_found_is_an_error_once_it_was_heard() {
    let workdir = Workdir::with(&[stock::whistled()]);
    let (_device, terminal) = (Device::plug_into(&workdir), &mut Terminal::open(&workdir, "calls --state ask"));
    terminal.press("f").wait_for("Saved as unheard: confirmed a fault");
    workdir.out("gate calls");

    terminal.press("a").wait_for("‖ at 0:04.4").press("f").wait_for("Saved, heard: confirmed a fault");
    let report = workdir.report("calls");
    assert_eq!((codes(&report), &report["summary"]["verdict"]), (vec!["REVIEWER_FOUND_FAULT"], &json!("broken")));
    assert_eq!(workdir.run("gate calls").code, 1);
}
