//! A call beside its replay.

use serde_json::json;

use super::harness::Harness;
use super::scratch::Scratch;

#[test]
fn one_key_goes_between_the_same_moment_before_and_after() {
    let scratch = Scratch::with(&["false-claim", "healthy"]);
    // The last rows of the two calls are far apart in time, and one replayed turn joins them.
    let last_row_ms = |name: &str| {
        let log = std::fs::read_to_string(scratch.path(name).join("events.jsonl")).unwrap();
        let line = log.lines().rfind(|line| line.contains("state_enter")).unwrap();
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        (entry["t_ms"].clone(), entry["state_id"].as_str().unwrap().to_owned())
    };
    let [(before_ms, before), (after_ms, after)] = ["false-claim", "healthy"].map(last_row_ms);
    scratch.edit_log("healthy", |events| {
        events.push(json!({"t_ms": 0, "event": "labels", "labels": {"replay_of": "false-claim"}}));
        events.push(
            json!({"t_ms": after_ms, "event": "replayed_turn", "recording_ms": after_ms, "original_ms": before_ms}),
        );
    });
    let mut tui = scratch.open();
    tui.press("/healthy\n\nGB").shows("Before: this is the first call");
    assert_eq!(tui.selected_row(), ("false-claim".to_owned(), before));
    tui.press("B").shows("After: this is the replay");
    assert_eq!(tui.selected_row(), ("healthy".to_owned(), after));
}

#[test]
fn it_says_how_to_open_the_other_call() {
    Harness::demo(&["healthy"]).press("B").shows("A replay of this call is not open");
}
