//! A mark lands on what it was meant for, and on nothing else.

use std::fs;

use earwitness_analysis::diagnosis::Status;
use earwitness_model::code::Code;
use serde_json::json;

use super::harness::Harness;
use super::scratch::Scratch;

/// A healthy call in which two undeclared tools are called at one moment.
fn twins() -> Scratch {
    let scratch = Scratch::with(&["healthy"]);
    scratch.edit_log("healthy", |events| {
        for name in ["read_tarot", "summon_taxi"] {
            events.push(json!({"t_ms": 6000, "event": "tool_call", "id": name, "name": name}));
            events.push(json!({"t_ms": 6100, "event": "tool_result", "id": name, "status": "unrouted"}));
        }
    });
    scratch
}

fn statuses_of_twins(tui: &mut Harness) -> Vec<Status> {
    let call = tui.open_call();
    let twins = (0..call.findings.len()).filter(|&index| call.findings[index].code() == Code::PhantomToolCall);
    twins.map(|index| call.status(index)).collect()
}

#[test]
fn twin_findings_are_marked_one_by_one_in_the_view() {
    let scratch = twins();
    let mut tui = scratch.open();
    tui.shows("(read_tarot)").press("\n").hear().press("y");
    assert_eq!(statuses_of_twins(&mut tui), [Status::Confirmed, Status::Pending]);
    tui.press("n").shows("(summon_taxi)").press("\n").hear().press("x");
    assert_eq!(statuses_of_twins(&mut tui), [Status::Confirmed, Status::Rejected]);
}

#[test]
fn twin_findings_are_marked_one_by_one_in_the_queue() {
    let scratch = twins();
    let mut tui = scratch.open();
    tui.press("v").hear().press("y").shows("(summon_taxi)").hear().press("x");
    assert_eq!(statuses_of_twins(&mut tui), [Status::Confirmed, Status::Rejected]);
}

#[test]
fn a_paste_is_never_run_as_keys() {
    let mut tui = Harness::demo(&["false-claim"]);
    tui.press("\n").hear().paste("fix your query\r").shows("The paste was ignored");
    assert!(tui.marks("false-claim").is_empty() && !tui.has_quit);
}

#[test]
fn a_paste_into_a_note_keeps_its_line_breaks() {
    let mut tui = Harness::demo(&["false-claim"]);
    tui.press("m").paste("first\ryes, fix").shows("first↵yes, fix").press("\n");
    let marks = tui.marks("false-claim");
    assert_eq!((marks.len(), &marks[0]["note"]), (1, &json!("first\nyes, fix")));
}

#[test]
fn a_pasted_search_may_span_lines() {
    let mut tui = Harness::demo(&["broken-contract", "healthy"]);
    tui.press("/").paste("\"move my\rcake\"").press("\n").shows("1 of 2 calls");
    tui.press("\n/").paste("move my\rcake").press("\n").lacks("Nothing in this call");
}

#[test]
fn a_note_goes_to_the_finding_just_judged_when_the_queue_has_moved_on() {
    let mut tui = Harness::demo(&["broken-contract", "false-claim"]);
    tui.press("v").hear().press("y").shows("CLAIM_WITHOUT_ACTION");
    tui.press(" m").shows("in broken-contract").press("dead quiet\n");
    let marks = tui.marks("broken-contract");
    assert_eq!((&marks[1]["note"], &marks[1]["target"]), (&json!("dead quiet"), &marks[0]["target"]));
    assert!(tui.marks("false-claim").is_empty());
    assert_eq!(tui.open_call().session_id(), "false-claim");
}

#[test]
fn a_note_after_playing_the_next_item_is_about_that_one() {
    let mut tui = Harness::demo(&["broken-contract", "false-claim"]);
    tui.press("v").hear().press("yamnot true\n");
    assert_eq!(tui.marks("false-claim")[0]["note"], "not true");
}

#[test]
fn keys_wait_for_a_mark_to_be_saved_and_so_does_quitting() {
    let mut tui = Harness::demo(&["false-claim"]);
    tui.hold_results().press("yu\x03").shows("saving…");
    assert_eq!(tui.marks("false-claim").len(), 1);
    tui.deliver_oldest();
    let marks = tui.marks("false-claim");
    assert!(marks[1]["retracts"] == marks[0]["id"] && !tui.has_quit);
    assert!(tui.deliver_oldest().has_quit);
}

#[test]
fn a_mark_on_a_folder_that_has_moved_is_refused_and_the_queue_stays() {
    let scratch = Scratch::with(&["broken-contract", "false-claim"]);
    let mut tui = scratch.open();
    tui.press("v").shows("queue: 4 left").hear();
    fs::rename(scratch.path("broken-contract"), scratch.path("elsewhere")).unwrap();
    tui.press("y").shows("NOT saved").shows("queue: 4 left");
    assert_eq!(tui.open_call().session_id(), "broken-contract");
    assert!(!scratch.path("broken-contract").exists());
}

#[test]
fn the_selection_stays_on_a_rejected_finding_when_one_that_it_hid_comes_back() {
    let mut tui = Harness::demo(&["broken-contract"]);
    tui.lacks("DEAD_AIR").press("\t\n").hear().press("x");
    assert_eq!(tui.open_call().findings[0].code(), Code::DeadAir);
    tui.shows("mark BROKEN_AUDIO_CONTRACT").press("uy").shows("confirmed BROKEN_AUDIO_CONTRACT");
}
