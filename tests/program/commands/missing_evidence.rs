//! Missing evidence never passes in silence.

use serde_json::json;

use crate::common::call::Call;
use crate::common::tape::{Line, wav};
use crate::common::workdir::Workdir;
use crate::common::{codes, stock};

#[test]
fn a_skipped_event_fails_the_gate_until_it_is_accepted_and_is_named_even_then() {
    let workdir = Workdir::with(&[stock::healthy().log(4000, "tool_call", json!({"name": "book"}))]);
    let failed = workdir.run("gate calls");
    assert!(failed.code == 1 && failed.out.contains("without line 9 of events.jsonl"), "{}", failed.out);
    for flag in ["--allow-unavailable", "--allow LOG_DAMAGED"] {
        assert!(workdir.out(&format!("gate calls {flag}")).contains("Accepted in 1 of 1 call: LOG_DAMAGED"));
    }
}

#[test]
fn a_gate_that_passes_says_what_it_could_not_check() {
    let out = Workdir::with(&[stock::healthy()]).out("gate calls");
    assert!(out.contains("Not checked: what the tools did. No tool is logged."), "{out}");
}

#[test]
fn a_log_that_stops_before_its_recording_is_damaged() {
    let call = stock::opening(16_000).agent(9000..11_500, "Which day suits you?").caller(12_500..14_500, "Friday.");
    let workdir = Workdir::new();
    workdir.write("calls/call.wav", call.tape(Line::PHONE).stereo());
    workdir.write("calls/events.jsonl", call.lines().lines().take(4).collect::<Vec<_>>().join("\n"));
    assert!(codes(&workdir.report("calls")).contains(&"LOG_DAMAGED"));
}

#[test]
fn a_recording_with_no_sound_is_not_ok() {
    let workdir = Workdir::new();
    workdir.write("calls/empty.wav", wav(2, 8000, std::iter::repeat_n(0, 160_000)));
    let summary = &workdir.report("calls")["summary"];
    assert_eq!([&summary["verdict"], &summary["missing_evidence"][0]["kind"]], ["unavailable", "empty_recording"]);
}

#[test]
fn a_denied_code_fails_even_where_another_finding_explains_it() {
    let call: Call = stock::opening(14_000).sends(4400..6000, "Which day suits you?").agent(11_000..12_500, "Hello?");
    let workdir = Workdir::with(&[call]);
    assert_eq!(codes(&workdir.report("calls")), ["AUDIO_SENT_BUT_SILENT"]);
    assert_eq!(workdir.run("gate calls --allow AUDIO_SENT_BUT_SILENT").code, 0);
    assert_eq!(workdir.run("gate calls --allow AUDIO_SENT_BUT_SILENT --deny DEAD_AIR").code, 1);
}

#[test]
fn a_side_transcript_that_cannot_be_read_is_named_and_its_recording_still_opens() {
    let workdir = Workdir::with(&[stock::healthy()]);
    workdir.write("calls/healthy/call.agent.json", "{\"segments\": [");
    let gap = &workdir.report("calls")["summary"]["missing_evidence"][0];
    assert!(gap["kind"] == "unreadable_file" && gap["why"].as_str().unwrap().contains("call.agent.json"), "{gap}");
}

#[test]
fn a_transcript_that_was_made_from_other_audio_is_not_used() {
    let workdir = Workdir::new();
    workdir.write("call.wav", stock::healthy().tape(Line::PHONE).stereo());
    let segments = r#""segments": [{"start": 2.3, "end": 3.8, "text": "Someone else's words."}]"#;
    workdir.write("call.left.json", format!("{{{segments}}}"));
    assert!(workdir.report("call.wav")["turns"].to_string().contains("Someone else"));
    workdir.write("call.left.json", format!(r#"{{"audio_sha256": ["0abc"], {segments}}}"#));
    let report = workdir.report("call.wav");
    assert!(!report.to_string().contains("Someone else"));
    assert!(report["notices"].to_string().contains("call.left.json was made from other audio"));
}

#[test]
fn a_log_that_ends_the_call_while_both_sides_talk_on_is_damaged() {
    let longer = stock::opening(30_000).agent(12_000..19_000, "We have Monday.").caller(20_000..27_000, "Hm, well.");
    let workdir = Workdir::new();
    workdir.write("calls/call.wav", longer.tape(Line::PHONE).stereo());
    workdir.write("calls/events.jsonl", stock::opening(5000).lines());
    assert!(codes(&workdir.report("calls")).contains(&"LOG_DAMAGED"));
}

#[test]
fn a_file_with_its_recordings_name_is_never_passed_over_in_silence() {
    for (name, text) in [
        ("7.txt", "the shop answered\nand then the line went quiet\n"),
        ("7.jsonl", "{\"when\": 1, \"what\": \"open\"}\n{\"when\": 2, \"what\": \"close\"}\n"),
        ("7.json", r#"{"Body": {"Text": "Good morning, this is the bike shop on Mill Lane."}}"#),
    ] {
        let workdir = Workdir::new();
        workdir.write("calls/7.wav", stock::healthy().tape(Line::PHONE).stereo());
        workdir.write(&format!("calls/{name}"), text);
        assert_eq!(workdir.report("calls")["summary"]["missing_evidence"][0]["kind"], "unreadable_file", "{name}");
    }
}
