//! The problems screen, listening by problem, and drafting a rule.

use std::fs;

use super::harness::Harness;
use super::scratch::Scratch;

/// Five calls with one fault, one with another, and two healthy ones.
fn many_calls() -> Scratch {
    let scratch = Scratch::with(&["false-claim", "late-menu", "healthy", "blocked-then-saved"]);
    let log = fs::read_to_string(scratch.path("false-claim").join("events.jsonl")).unwrap();
    for name in ["claim-2", "claim-3", "claim-4", "claim-5"] {
        fs::create_dir(scratch.path(name)).unwrap();
        scratch.copy_audio("false-claim", name);
        fs::write(scratch.path(name).join("events.jsonl"), log.replace("false-claim", name)).unwrap();
    }
    scratch
}

#[test]
fn a_folder_of_many_calls_opens_on_their_outcomes_and_problems() {
    let scratch = many_calls();
    let mut tui = scratch.open();
    tui.shows("SHARE").shows("Requests").shows("71% not done").shows("The agent claimed what was not done");
    tui.press("\t")
        .shows("VERDICT")
        .press("\t/late\n")
        .shows("VERDICT")
        .press("\t")
        .shows("AUDIO_AFTER_STATE_EXIT")
        .lacks("claimed what was not done");
    Harness::demo(&["false-claim", "late-menu"]).shows("VERDICT").press("\t").shows("SHARE");
}

#[test]
fn a_case_is_opened_from_its_problem_and_going_back_returns_there() {
    let scratch = many_calls();
    let mut tui = scratch.open();
    tui.shows("SHARE").press("\n").shows("typical").press("j\n").lacks("SHARE");
    assert_eq!(tui.played.len(), 1);
    tui.press("q").shows("2 of 5 cases").press("q").shows("SHARE");
    assert!(!tui.has_quit && tui.press("q").has_quit);
}

#[test]
fn listening_to_a_problem_counts_only_what_was_heard() {
    let scratch = many_calls();
    let mut tui = scratch.open();
    tui.shows("SHARE").press("v").shows("5 left");
    tui.hear().press("y").shows("1 of 1 confirmed").lacks("most are");
    for _ in 0..3 {
        tui.hear().press("y");
    }
    tui.shows("4 of 4 confirmed: most are real").press("y").press("qq").shows("4/5");
}

#[test]
fn a_fault_that_no_rule_would_catch_points_to_the_gate() {
    Harness::demo(&["late-menu"]).press("D").shows("--deny AUDIO_AFTER_STATE_EXIT");
}
