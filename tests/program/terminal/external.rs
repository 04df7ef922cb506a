//! `--player`: another program plays the window, and counts as listening only if it could have.

use serde_json::json;

use crate::common::call::Call;
use crate::common::heard::Heard;
use crate::common::stock;
use crate::common::workdir::Workdir;
use crate::terminal::pty::{Terminal, marks};

#[test]
fn a_player_that_takes_the_windows_time_verifies() {
    let workdir = Workdir::with(&[stock::whistled()]);
    // One channel of 16 bits at 8 kHz is 16,000 bytes a second.
    workdir.write("player.sh", "cat >\"$1\"; sleep $(($(wc -c <\"$1\") / 16000 + 1))");
    let mut terminal = Terminal::open(&workdir, "calls --state ask --player \"sh player.sh 'as; heard.wav'\"");
    terminal.press("a").wait_for("● heard").press("y").wait_for("Saved, heard");

    Heard::in_file(&workdir.path("as; heard.wav")).assert_is(2400, &[&[(400, 200, 1200)]]);
    let mark = &marks(&workdir, "calls/whistled/whistled.tester.marks.jsonl")[0];
    assert_eq!(mark["listened"], json!([{"channel": "right", "from_ms": 2000, "to_ms": 4400, "via": "external"}]));
    assert_eq!(workdir.report("calls")["summary"]["human_audio_verification"], "partial");
}

#[test]
fn a_player_that_fails_or_ends_early_does_not() {
    // No machine is so slow that the quick player takes as long as this window.
    let workdir = Workdir::with(&[Call::new(30_000).state(0, "greet")]);
    for (player, message) in [
        ("sh -c 'cat >/dev/null; exit 3'", "sh failed"),
        ("sh -c 'cat >/dev/null'", "sh ended before the window did"),
        ("./absent", "Cannot run ./absent"),
    ] {
        let mut terminal = Terminal::open(&workdir, &format!("calls --player \"{player}\""));
        terminal.press("a").wait_for(message).press("y").wait_for("Saved as unheard");
    }
    assert_eq!(workdir.report("calls")["summary"]["human_audio_verification"], "pending");
}
