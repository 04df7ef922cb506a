//! The problems screen, listening by problem, and drafting a rule.

use std::fs;

use super::harness::Harness;
use super::scratch::Scratch;

/// Five calls with one fault, and one with another.
fn many_calls() -> Scratch {
    let scratch = Scratch::with(&["false-claim", "late-menu"]);
    let log = fs::read_to_string(scratch.path("false-claim").join("events.jsonl")).unwrap();
    for name in ["claim-2", "claim-3", "claim-4", "claim-5"] {
        fs::create_dir(scratch.path(name)).unwrap();
        scratch.copy_audio("false-claim", name);
        fs::write(scratch.path(name).join("events.jsonl"), log.replace("false-claim", name)).unwrap();
    }
    scratch
}

#[test]
fn a_folder_with_a_fault_in_many_calls_opens_on_its_problems() {
    let scratch = many_calls();
    let mut tui = scratch.open();
    tui.shows("TIME LOST").shows("5 cases in 5 of the");
    tui.press("\t")
        .shows("VERDICT")
        .press("\t/late\n")
        .shows("AUDIO_AFTER_STATE_EXIT")
        .lacks("claimed what was not done");
    Harness::demo(&["false-claim", "late-menu"]).shows("VERDICT").press("\t").shows("TIME LOST");
}

#[test]
fn a_case_is_opened_from_its_problem_and_going_back_returns_there() {
    let scratch = many_calls();
    let mut tui = scratch.open();
    tui.shows("TIME LOST").press("\n").shows("typical").press("j\n").lacks("TIME LOST");
    assert_eq!(tui.played.len(), 1);
    tui.press("q").shows("2 of 5 cases").press("q").shows("TIME LOST");
    assert!(!tui.has_quit && tui.press("q").has_quit);
}

#[test]
fn listening_to_a_problem_counts_only_what_was_heard() {
    let scratch = many_calls();
    let mut tui = scratch.open();
    tui.shows("TIME LOST").press("v").shows("5 left");
    tui.hear().press("y").shows("1 of 1 confirmed (21 to 100%)");
    for _ in 0..3 {
        tui.hear().press("y");
    }
    tui.shows("4 of 4 confirmed (51 to 100%): most are real").press("y").press("qq").shows("4/5");
}

#[test]
fn a_fault_that_no_rule_would_catch_points_to_the_gate() {
    Harness::demo(&["late-menu"]).press("D").shows("--deny AUDIO_AFTER_STATE_EXIT");
}
