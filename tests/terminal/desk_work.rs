//! What a reviewer does that needs no sound: corrections, hand-off, watching a folder, and where marks go.

use std::fs;

use serde_json::json;

use crate::common::desk::Desk;
use crate::common::heard::Heard;
use crate::common::tape::Line;
use crate::common::{codes, stock};
use crate::terminal::{Terminal, marks};

#[test]
fn a_nudge_is_used_by_later_commands() {
    let desk = Desk::with(&[stock::whistled()]);
    Terminal::open(&desk, "calls").press("OOOo").wait_for("offset moved by -100 ms");
    assert_eq!(desk.report("calls")["recording"]["offsets"], json!([{"from_ms": 0, "offset_ms": 200}]));
    desk.out("clip calls --state ask --channel agent --out ask.wav");
    Heard::in_file(&desk.path("ask.wav")).assert_is(2400, &[&[(400, 0, 1000), (600, 2300, 2400)]]);
}

#[test]
fn a_swap_is_used_by_later_commands() {
    let (desk, call) = (Desk::new(), stock::healthy().starting(json!({"recording": {"agent_channel": "right"}})));
    desk.add(&call, &call.tape(Line::PHONE).swapped());
    assert_eq!(desk.run("gate calls").code, 1);
    Terminal::open(&desk, "calls").press("X").wait_for("the agent is on the left");
    let report = desk.report("calls");
    assert_eq!((&report["recording"]["agent_channel"], codes(&report)), (&json!("left"), vec![]));
    desk.out("gate calls");
}

#[test]
fn watching_adds_a_call_as_it_lands() {
    let desk = Desk::with(&[stock::healthy()]);
    let mut terminal = Terminal::start(&desk, "calls --watch");
    terminal.wait_for("healthy");
    desk.add(&stock::unsent(), &stock::unsent().tape(Line::PHONE));
    terminal.wait_for("MODEL_GENERATED_BUT_NOT_SENT").press("g\r").wait_for("mark MODEL_GENERATED_BUT_NOT_SENT");
}

#[test]
fn a_mark_that_cannot_be_saved_says_so_and_the_remedy_works() {
    let desk = Desk::with(&[stock::unsent()]);
    // Permissions do not stop root, but a folder in the file's place stops anyone.
    let mut terminal = Terminal::open(&desk, "calls");
    let file = desk.path("calls/unsent/unsent.tester.marks.jsonl");
    fs::create_dir(&file).unwrap();
    terminal.press("y").wait_for("NOT saved").wait_for("--marks-dir");
    fs::remove_dir(file).unwrap();

    Terminal::open(&desk, "calls --marks-dir notes --reviewer ana").press("iX").wait_for("the agent is on the left");
    assert_eq!(desk.files("calls"), ["calls/unsent/call.wav", "calls/unsent/events.jsonl"]);
    assert_eq!(marks(&desk, "notes/unsent.ana.marks.jsonl")[0]["verdict"], "unsure");
    assert_eq!(desk.report("calls --marks-dir notes")["recording"]["agent_channel"], "left");
}

#[test]
fn one_key_writes_the_clip_and_its_note() {
    let desk = Desk::with(&[stock::unsent()]);
    Terminal::open(&desk, ".").press("mNot a sound\r").wait_for("Saved: a note").press("w").wait_for("Wrote ");
    let [_page, note, clip] = &desk.files("earwitness-clips")[..] else { panic!("{:?}", desk.files(".")) };
    let (note, heard) = (desk.read(note), Heard::in_file(&desk.path(clip)));
    for words in ["MODEL_GENERATED_BUT_NOT_SENT", "Which day suits you?", "Not a sound"] {
        assert!(note.contains(words), "{words} in {note}");
    }
    assert!(heard.channels.len() == 2 && heard.length_ms() > 2000);
    assert_eq!(desk.ids("."), ["unsent"], "the clip is not taken for a call");
}

#[test]
fn a_paste_is_text_and_never_keys() {
    let desk = Desk::with(&[stock::unsent()]);
    let mut terminal = Terminal::open(&desk, "calls");
    terminal.paste("fix your query").wait_for("The paste was ignored");
    terminal.press("m").paste("one\ryes").press("\r").wait_for("Saved: a note");
    let marks = marks(&desk, "calls/unsent/unsent.tester.marks.jsonl");
    assert_eq!((marks.len(), &marks[0]["note"]), (1, &json!("one\nyes")));
}
