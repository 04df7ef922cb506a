//! What a reviewer does that needs no sound: corrections, hand-off, watching a folder, and where marks go.

use std::fs;

use serde_json::json;

use crate::common::heard::Heard;
use crate::common::tape::Line;
use crate::common::workdir::Workdir;
use crate::common::{codes, stock};
use crate::terminal::pty::{Terminal, marks};

#[test]
fn a_nudge_is_used_by_later_commands() {
    let workdir = Workdir::with(&[stock::whistled()]);
    Terminal::open(&workdir, "calls").press("OOOo").wait_for("offset moved by -100 ms");
    assert_eq!(workdir.report("calls")["recording"]["offsets"], json!([{"from_ms": 0, "offset_ms": 200}]));
    workdir.out("clip calls --state ask --channel agent --out ask.wav");
    Heard::in_file(&workdir.path("ask.wav")).assert_is(2400, &[&[(400, 0, 1000), (600, 2300, 2400)]]);
}

#[test]
fn a_swap_is_used_by_later_commands() {
    let (workdir, call) = (Workdir::new(), stock::healthy().starting(json!({"recording": {"agent_channel": "right"}})));
    workdir.add(&call, &call.tape(Line::PHONE).swapped());
    assert_eq!(workdir.run("gate calls").code, 1);
    Terminal::open(&workdir, "calls").press("X").wait_for("the agent is on the left");
    let report = workdir.report("calls");
    assert_eq!((&report["recording"]["agent_channel"], codes(&report)), (&json!("left"), vec![]));
    workdir.out("gate calls");
}

#[test]
fn watching_adds_a_call_as_it_lands() {
    let workdir = Workdir::with(&[stock::healthy()]);
    let mut terminal = Terminal::start(&workdir, "calls --watch");
    terminal.wait_for("healthy");
    workdir.add(&stock::unsent(), &stock::unsent().tape(Line::PHONE));
    terminal.wait_for("MODEL_GENERATED_BUT_NOT_SENT").press("g\r").wait_for("mark MODEL_GENERATED_BUT_NOT_SENT");
}

#[test]
fn a_mark_that_cannot_be_saved_says_so_and_the_remedy_works() {
    let workdir = Workdir::with(&[stock::unsent()]);
    // Permissions do not stop root, but a folder in the file's place stops anyone.
    let mut terminal = Terminal::open(&workdir, "calls");
    let file = workdir.path("calls/unsent/unsent.tester.marks.jsonl");
    fs::create_dir(&file).unwrap();
    terminal.press("y").wait_for("NOT saved").wait_for("--marks-dir");
    fs::remove_dir(file).unwrap();

    Terminal::open(&workdir, "calls --marks-dir notes --reviewer ana").press("iX").wait_for("the agent is on the left");
    assert_eq!(workdir.files("calls"), ["calls/unsent/call.wav", "calls/unsent/events.jsonl"]);
    assert_eq!(marks(&workdir, "notes/unsent.ana.marks.jsonl")[0]["verdict"], "unsure");
    assert_eq!(workdir.report("calls --marks-dir notes")["recording"]["agent_channel"], "left");
}

#[test]
fn one_key_writes_the_clip_and_its_note() {
    let workdir = Workdir::with(&[stock::unsent()]);
    Terminal::open(&workdir, ".").press("mNot a sound\r").wait_for("Saved: a note").press("w").wait_for("Wrote ");
    let [_page, note, clip] = &workdir.files("earwitness-clips")[..] else { panic!("{:?}", workdir.files(".")) };
    let (note, heard) = (workdir.read(note), Heard::in_file(&workdir.path(clip)));
    for words in ["MODEL_GENERATED_BUT_NOT_SENT", "Which day suits you?", "Not a sound"] {
        assert!(note.contains(words), "{words} in {note}");
    }
    assert!(heard.channels.len() == 2 && heard.length_ms() > 2000);
    assert_eq!(workdir.ids("."), ["unsent"], "the clip is not taken for a call");
}

#[test]
fn a_paste_is_text_and_never_keys() {
    let workdir = Workdir::with(&[stock::unsent()]);
    let mut terminal = Terminal::open(&workdir, "calls");
    terminal.paste("fix your query").wait_for("The paste was ignored");
    terminal.press("m").paste("one\ryes").press("\r").wait_for("Saved: a note");
    let marks = marks(&workdir, "calls/unsent/unsent.tester.marks.jsonl");
    assert_eq!((marks.len(), &marks[0]["note"]), (1, &json!("one\nyes")));
}

#[test]
fn slow_replies_are_one_line_until_the_cursor_reaches_them() {
    let workdir = Workdir::with(&[crate::commands::outcomes::turned_away("away")]);
    let mut terminal = Terminal::open(&workdir, "calls");
    terminal.wait_for("mark REQUEST_NOT_MET").wait_for("2 slow replies");
    terminal.press("n").wait_for("A slow reply, 5.0 s").wait_for("mark DEAD_AIR");
}
