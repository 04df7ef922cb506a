//! Under `--watch` no screen shows an old verdict, in whatever order the analyses finish.

use std::fs;

use super::harness::Harness;
use super::scratch::Scratch;

const CALL: &str = "false-claim";

/// Watches the call as it was before the agent made its false claim.
fn before_the_claim() -> (Scratch, Harness) {
    let scratch = Scratch::with(&[CALL]);
    write_until(&scratch, 8000);
    let mut tui = scratch.watch();
    tui.lacks("broken");
    (scratch, tui)
}

fn write_until(scratch: &Scratch, ms: i64) {
    scratch.edit_log(CALL, |events| events.retain(|event| event["t_ms"].as_i64().unwrap() <= ms));
}

fn finish(scratch: &Scratch) {
    write_until(scratch, i64::MAX);
}

#[test]
fn the_open_call_follows_its_files() {
    let (scratch, mut tui) = before_the_claim();
    tui.press("\n");
    finish(&scratch);
    tui.look_again().shows("✗ broken").press("i").shows("✗ broken").press("q").shows("✗ broken");
}

#[test]
fn a_changed_call_has_no_verdict_until_it_is_judged_again() {
    let (scratch, mut tui) = before_the_claim();
    finish(&scratch);
    tui.hold_results().look_again().shows("updating…").deliver_oldest().shows("✗ broken");
}

#[test]
fn an_older_analysis_never_overwrites_a_newer_one() {
    let (scratch, mut tui) = before_the_claim();
    write_until(&scratch, 4000);
    tui.hold_results().look_again();
    finish(&scratch);
    tui.look_again().deliver_newest().shows("✗ broken").deliver_oldest().shows("✗ broken");
}

#[test]
fn a_call_that_changes_while_it_opens_is_read_again() {
    let (scratch, mut tui) = before_the_claim();
    tui.hold_results().press("\n");
    finish(&scratch);
    tui.look_again().deliver_newest().deliver_oldest().shows("updating…").deliver_oldest().shows("✗ broken");
}

#[test]
fn a_mark_made_as_the_call_changes_brings_no_old_verdict_back() {
    for deliver in [Harness::deliver_oldest, Harness::deliver_newest] {
        let (scratch, mut tui) = before_the_claim();
        tui.press("\n").hold_results();
        finish(&scratch);
        tui.look_again().press("i");
        while tui.has_held_results() {
            deliver(&mut tui);
        }
        assert_eq!(tui.shows("✗ broken").open_call().marks.len(), 1);
        tui.press("q").shows("✗ broken");
    }
}

#[test]
fn listening_outlasts_a_change_of_log_but_not_of_recording() {
    let (scratch, mut tui) = before_the_claim();
    tui.press("\nga").hear().shows("● heard");
    finish(&scratch);
    tui.look_again().shows("● heard");
    scratch.copy_audio("healthy", CALL);
    tui.look_again().lacks("● heard");
}

#[test]
fn an_open_call_whose_folder_has_gone_says_so() {
    let (scratch, mut tui) = before_the_claim();
    tui.press("\n");
    fs::remove_dir_all(scratch.path(CALL)).unwrap();
    tui.look_again().shows("its files have moved");
}

#[test]
fn a_call_is_still_going_until_it_ends_or_its_log_goes_quiet() {
    let (scratch, mut tui) = before_the_claim();
    tui.shows("1 still going").lacks("✓ ok").press("\n").shows("false-claim  still going").lacks("log is missing");
    let log = fs::File::options().append(true).open(scratch.path(CALL).join("events.jsonl")).unwrap();
    log.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    tui.look_again().lacks("still going").shows("log is missing");
    finish(&scratch);
    tui.look_again().lacks("still going").lacks("log is missing");
}

#[test]
fn a_new_file_of_rules_and_a_new_transcript_are_noticed() {
    let scratch = Scratch::with(&["healthy"]);
    let mut tui = scratch.watch();
    tui.shows("✓ ok").press("/marzipan\n").shows("0 of 1 call");
    fs::write(scratch.path("healthy/call.caller.srt"), "1\n00:00:04,700 --> 00:00:06,500\nA marzipan cake.\n").unwrap();
    tui.look_again().shows("1 of 1 call");
    fs::write(scratch.path("rules.toml"), "[[rule]]\nid = 'no-lemons'\nnever_say = ['lemon']\n").unwrap();
    tui.look_again().shows("RULE_BROKEN");
}
