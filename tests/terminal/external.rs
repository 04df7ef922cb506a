//! `--player`: another program plays the window, and counts as listening only if it could have.

use serde_json::json;

use crate::common::call::Call;
use crate::common::desk::Desk;
use crate::common::heard::Heard;
use crate::common::stock;
use crate::terminal::{Terminal, marks};

#[test]
fn a_player_that_takes_the_windows_time_verifies() {
    let desk = Desk::with(&[stock::whistled()]);
    // One channel of 16 bits at 8 kHz is 16,000 bytes a second.
    desk.write("player.sh", "cat >\"$1\"; sleep $(($(wc -c <\"$1\") / 16000 + 1))");
    let mut terminal = Terminal::open(&desk, "calls --state ask --player \"sh player.sh 'as; heard.wav'\"");
    terminal.press("a").wait_for("● heard").press("y").wait_for("Saved, heard");

    Heard::in_file(&desk.path("as; heard.wav")).assert_is(2400, &[&[(400, 200, 1200)]]);
    let mark = &marks(&desk, "calls/whistled/whistled.tester.marks.jsonl")[0];
    assert_eq!(mark["listened"], json!([{"channel": "right", "from_ms": 2000, "to_ms": 4400, "via": "external"}]));
    assert_eq!(desk.report("calls")["summary"]["human_audio_verification"], "partial");
}

#[test]
fn a_player_that_fails_or_ends_early_does_not() {
    // No machine is so slow that the quick player takes as long as this window.
    let desk = Desk::with(&[Call::new(30_000).state(0, "greet")]);
    for (player, message) in [
        ("sh -c 'cat >/dev/null; exit 3'", "sh failed"),
        ("sh -c 'cat >/dev/null'", "sh ended before the window did"),
        ("./absent", "Cannot run ./absent"),
    ] {
        let mut terminal = Terminal::open(&desk, &format!("calls --player \"{player}\""));
        terminal.press("a").wait_for(message).press("y").wait_for("Saved as unheard");
    }
    assert_eq!(desk.report("calls")["summary"]["human_audio_verification"], "pending");
}
