//! Who is judged, when that rests on a folder's other calls or on captions.

use serde_json::{Value, json};

use crate::common::codes;
use crate::common::stock::slow;
use crate::common::tape::Line;
use crate::common::workdir::Workdir;

/// Three calls that a test caller wrote down, and a fourth with no transcript. The workshop is on the left.
fn test_callers_folder() -> Workdir {
    let (workdir, tape) = (Workdir::new(), slow().tape(Line::PHONE).swapped().stereo());
    let transcript = "[00:00] user: Cycle workshop, how can I help?\n[00:02] assistant: My back brake is rubbing.\n\
                      [00:09] user: Which day suits you?\n";
    for name in ["a", "b", "c", "wordless"] {
        workdir.write(&format!("calls/{name}/call.wav"), &tape);
    }
    for name in ["a", "b", "c"] {
        workdir.write(&format!("calls/{name}/transcript.txt"), transcript);
    }
    workdir
}

fn layout(report: &Value) -> Value {
    json!(["agent_channel", "agent_channel_basis", "roles_swapped"].map(|key| &report["recording"][key]))
}

#[test]
fn the_user_who_answers_every_call_is_judged_whichever_calls_are_chosen() {
    let workdir = test_callers_folder();
    let all = workdir.reports("calls");
    assert_eq!(layout(&all[0]), json!(["left", "words", true]));
    assert_eq!(layout(&all[3]), json!(["left", "folder", true]));
    assert!(all.iter().all(|report| codes(report) == ["DEAD_AIR"]), "{all:?}");
    assert!(all[0]["notices"].to_string().contains("same greeting in at least 3 calls"), "{}", all[0]["notices"]);
    assert_eq!(workdir.reports("calls --call a --call wordless"), [all[0].clone(), all[3].clone()]);
}

#[test]
fn flags_and_settings_outrank_the_folder() {
    let workdir = test_callers_folder();
    workdir.write("unswapped.toml", "recording.swap_roles = false");
    for (flags, side) in
        [("--agent-channel right", "right"), ("--config unswapped.toml", "right"), ("--swap-roles", "left")]
    {
        for report in workdir.reports(&format!("calls --call a --call wordless {flags}")) {
            assert_eq!(report["recording"]["agent_channel"], side, "{flags}");
        }
    }
}

#[test]
fn captions_that_name_their_speakers_are_the_calls_transcript() {
    let workdir = Workdir::new();
    workdir.write("calls/7.wav", slow().tape(Line::PHONE).swapped().stereo());
    workdir.write(
        "calls/7.vtt",
        "WEBVTT\n\n00:00.100 --> 00:01.700\n<v Our agent>Cycle workshop.\n\n\
         00:02.300 --> 00:03.800\n<v User>My back brake is rubbing.\n\n00:08.800 --> 00:10.300\n<v Our agent>Which day suits you?\n",
    );
    let report = workdir.report("calls");
    assert_eq!((layout(&report), codes(&report)), (json!(["left", "words", false]), vec!["DEAD_AIR"]));
    assert_eq!([&report["turns"][1]["speaker"], &report["turns"][1]["source"]], ["caller", "live"]);
}
