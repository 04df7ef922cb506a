//! A call with two recordings, or with one that is shifted from its log.

use std::sync::Arc;

use earwitness_import::discover;

use super::harness::{Harness, in_project, settings};
use super::scratch::Scratch;

/// The demo's one recording stands in for both.
fn with_two_recordings(name: &'static str) -> Harness {
    let calls = move || {
        let mut found = discover(&[in_project("assets/demo").join(name)], None);
        found.sources[0].carrier = found.sources[0].media.clone();
        found
    };
    Harness::finding(calls, settings())
}

#[test]
fn one_key_switches_the_recording_that_is_shown_and_played() {
    let mut tui = with_two_recordings("healthy");
    tui.shows("Server's recording").press("aC").shows("Carrier's recording");
    assert!(!Arc::ptr_eq(&tui.played[0].recording, &tui.played[1].recording));
    tui.hear().press("y").shows("Saved, heard");
    assert_eq!(tui.marks("healthy")[0]["target"]["recording"], "carrier");
}

#[test]
fn listening_to_one_recording_does_not_verify_a_finding_on_the_other() {
    let mut tui = with_two_recordings("false-claim");
    tui.press("C\n").hear().shows("on the other recording").press("y").shows("Saved as unheard");
    tui.press("C\n").hear().press("y").shows("Saved, heard");
}

#[test]
fn a_shift_that_was_corrected_is_told_with_the_recording_and_asks_for_no_verdict() {
    let scratch = Scratch::with(&["healthy"]);
    scratch.edit_log("healthy", |events| {
        for event in &mut events[1..] {
            event["t_ms"] = (event["t_ms"].as_i64().unwrap() + 900).into();
        }
    });
    scratch.open().shows("offset -0.").lacks("RECORDING_MISALIGNED").lacks("Findings").lacks("if it is true");
}
