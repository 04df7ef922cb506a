use earwitness_model::call::{LooseLine, Speaker};

use super::*;

fn transcripts(name: &str, content: &str) -> Vec<Transcript> {
    let content = &earwitness_model::files::decode(content.as_bytes());
    read(Path::new(name), content, Document::parse(name, content.as_str()).ok().as_ref(), false).unwrap()
}

/// Each turn as `speaker stamp words`.
fn turns(name: &str, content: &str) -> Vec<String> {
    let describe = |line: LooseLine| {
        let speaker = line.speaker.map_or("?", |speaker| if speaker == Speaker::Agent { "agent" } else { "caller" });
        format!("{speaker} {} {}", line.stamp_ms.map_or("-".to_owned(), |ms| ms.to_string()), line.text)
    };
    let lines = transcripts(name, content).into_iter().flat_map(|found| found.call.loose_transcript.unwrap().lines);
    lines.map(describe).collect()
}

#[test]
fn every_timed_shape_gives_the_same_turns() {
    for content in [
        "Call 7\nPatient: Odile\n====\n[00:01] AGENT (shop): Bikes, good morning.\n[00:04] CUSTOMER (bot): It squeals.\n",
        "[0:01] Agent:\r\n    Bikes, good\r\n    morning.\r\n\r\n[0:03] (line noise)\r\n[0:04] Bot:\r\n    It squeals.\r\n",
        "00:01\nAgent: \"Bikes, good morning.\"\n\n00:04\nCaller: \"It squeals.\"\n",
        "March;;\nStart;Speaker;Text\n1,0;Agent;Bikes, good morning.\n;;\n4,0;Customer;It squeals.\n",
        "\"time\",\"role\",\"text\"\r\"１\",\"ａｇｅｎｔ\",\"Bikes, good morning.\"\r\"4\",\"user\",\"It squeals.\"",
        "time,role,message\n1,assistant,Bikes, good morning.\n4,user,It squeals.\n",
        "| Time | Who | Said |\n|---|---|---|\n| 0:01 | **Agent** | Bikes, good morning. |\n| 0:04 | Caller | It squeals. |\n",
        r#"{"log": {"entries": [{"t": 1, "who": "agent", "text": "Bikes, good morning."}, {"t": 4, "who": "bot", "text": "It squeals."}]}}"#,
        r#"{"elapsed_ms": 1000, "event": "agent_said", "data": {"text": "Bikes, good morning."}}
{"elapsed_ms": 3000, "event": "caller_partial", "data": {"text": "It"}}
{"elapsed_ms": 4000, "event": "caller_said", "data": {"text": "It squeals."}}"#,
        r#"{"transcript": "[1s] AI: Bikes, good morning.\n[4s] User: It squeals."}"#,
        r#"{"words": [{"word": "Bikes,", "start": 1, "end": 1.4, "speaker": 0}, {"word": "good", "start": 1.5, "end": 1.7, "speaker": 0},
            {"word": "morning.", "start": 1.7, "end": 2, "speaker": 0}, {"word": "It", "start": 4, "end": 4.2, "speaker": 1},
            {"word": "squeals.", "start": 4.2, "end": 5, "speaker": 1}]}"#,
    ] {
        assert_eq!(
            turns("7.txt", content),
            ["agent 1000 Bikes, good morning.", "caller 4000 It squeals."],
            "{content}"
        );
    }
}

#[test]
fn every_untimed_shape_gives_the_same_turns() {
    for content in [
        "# Call 7\n\n**Result:** ok\n\n**Shop AI:** Bikes, good morning.\n\n**Customer:** It squeals.\n\n## End\n",
        "[AGENT]:\nBikes, good morning.\n\n[CUSTOMER]:\n\nIt squeals.\n",
        "Goal: x\nCaller: Odile\n\nAgent: Bikes, good morning.\n--- Turn 2 ---\nCaller: It squeals.\n\n## Notes\nAgent: slow",
        "[1] Agent: Bikes, good morning.\n[2] Caller: It squeals.\nDuration: 5 s\n",
        r#"[{"role": "system", "content": "Be brief."}, {"role": "assistant", "content": [{"text": "Bikes, good morning."}]},
            {"role": "user", "content": "It squeals."}]"#,
        r#"[{"turn": 1, "agent_said": "Bikes, good morning.", "patient_reply": "It squeals."}]"#,
        r#"[["agent", "Bikes, good morning."], ["caller", "It squeals."]]"#,
    ] {
        assert_eq!(turns("7.txt", content), ["agent - Bikes, good morning.", "caller - It squeals."], "{content}");
    }
}

#[test]
fn a_header_line_that_is_labelled_like_a_speaker_is_no_turn() {
    let content = "Patient: Odile, 41\nGoal: a slot\n\nAgent: Good morning.\nPatient: It squeals.\nAgent: Oh dear.\nPatient: Yes.";
    assert_eq!(turns("7.txt", content)[..2], ["agent - Good morning.", "caller - It squeals."]);
}

#[test]
fn the_far_end_that_a_test_caller_quotes_is_the_agent() {
    let content = r#"[{"role": "user", "content": "The line is open."}, {"role": "user", "content": "The agent said: Good morning."},
        {"role": "assistant", "content": "It squeals."}, {"role": "user", "content": "The agent said: Oh dear."}]"#;
    assert_eq!(turns("7.json", content), ["agent - Good morning.", "caller - It squeals.", "agent - Oh dear."]);
}

#[test]
fn a_recogniser_s_lines_have_no_speaker() {
    let json = r#"{"text": "x", "segments": [{"start": 1, "end": 2.5, "text": " Good morning."}, {"start": 4, "end": 5, "text": "It squeals."}]}"#;
    for content in [json, "Recording: `a/7.mp3`\n[001.00-002.50] Good morning.\n[004.00-005.00] It squeals."] {
        assert_eq!(turns("7.md", content), ["? 1000 Good morning.", "? 4000 It squeals."]);
    }
}

#[test]
fn a_recogniser_that_heard_three_voices_loses_no_line() {
    let content = "[0:01] A: This call is recorded.\n[0:04] B: Good morning.\n[0:07] C: It squeals.";
    assert_eq!(
        turns("7.txt", content),
        ["? 1000 This call is recorded.", "? 4000 Good morning.", "? 7000 It squeals."]
    );
}

#[test]
fn a_file_of_several_calls_gives_each() {
    let rows = "call_id,speaker,text\na,agent,Good day.\nb,agent,Good night.\na,user,It squeals.\nb,user,It rattles.";
    let call = |id| format!(r#"{{"call_sid": "{id}", "turns": [["agent", "Good day."], ["user", "It squeals."]]}}"#);
    for content in [rows.to_owned(), format!("[{}, {}]", call("a"), call("b"))] {
        let ids: Vec<_> = transcripts("all.csv", &content).into_iter().filter_map(|found| found.call_id).collect();
        assert_eq!(ids, ["a", "b"]);
    }
}

#[test]
fn the_header_gives_the_id_the_recording_and_the_date() {
    let content = "Call SID: CA00aa11\nAudio ... tapes/7.mp3\nStarted: 2026-03-09 14:05:20\n\
                   Agent: Bikes, good morning to you, what can I do?\nCaller: My rear brake squeals.";
    let found = transcripts("7.txt", content).remove(0);
    assert_eq!((found.call_id.as_deref(), found.recording.as_deref()), (Some("CA00aa11"), Some("7")));
    assert_eq!(found.call.started_at.unwrap().to_string(), "2026-03-09T14:05:20Z");
}

#[test]
fn documents_scripts_and_application_logs_are_no_transcripts() {
    for (name, content) in [
        ("README.md", "Setup: install it.\nUsage: run it.\nNote: twice.\nUsage: again.\nNote: stop."),
        (
            "7.md",
            "# Bug report\n\nThe agent gave a day on which the shop is shut.\n\nAgent: Sunday is free.\nCaller: Fine by me.",
        ),
        ("7.log", "2026-03-09 14:05:20 INFO Listening.\n2026-03-09 14:05:29 INFO Connected."),
        (
            "7.json",
            r#"{"steps": [{"speaker": "patient", "text": "Say hello."}, {"speaker": "patient", "text": "Ask twice."}]}"#,
        ),
        ("7.json", r#"{"bugs": [{"time": "0:07", "text": "Slow reply."}, {"time": "0:19", "text": "Wrong day."}]}"#),
        ("7.csv", "id,message\n1,All good.\n2,All bad."),
    ] {
        assert!(transcripts(name, content).is_empty(), "{content}");
    }
}

#[test]
fn a_whole_call_inside_a_long_report_is_read_unless_that_is_a_bug_report() {
    let (analysis, call) = ("It went well enough. ".repeat(40), "Agent: Good day.\nCaller: It squeals.\n".repeat(4));
    let content = format!("{analysis}\n\n## Full transcript\n\n{call}");
    assert_eq!((turns("7-report.md", &content).len(), turns("7-bug-report.md", &content).len()), (8, 0));
}
