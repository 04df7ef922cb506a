//! Transcripts as people really save them.

use serde_json::{Value, json};

use crate::common::workdir::Workdir;
use crate::common::{codes, column};

fn report(name: &str, content: &str) -> Value {
    let dir = Workdir::new();
    dir.write(name, content);
    dir.report(name)
}

#[test]
fn every_way_of_going_on_keeps_the_words() {
    let turn = |role: &str, text: &str, second: u8| json!({"role": role, "text": text, "at": format!("2026-03-09T14:05:0{second}Z")});
    let turns =
        [turn("agent", "Bikes. It will be free.", 1), turn("caller", "Thank you.", 4), turn("agent", "Goodbye.", 6)];
    let [first, second, third] = &turns;
    for (name, content) in [
        (
            "7.txt",
            "[0:01] Agent: Bikes.\n\nIt will be free.\n[0:04] Caller: Thank you.\n[0:06] Agent: Goodbye.".to_owned(),
        ),
        ("7.txt", "[0:01] Agent: Bikes. It will be free.\nCaller: Thank you.\n[0:06] Agent: Goodbye.".to_owned()),
        ("7.csv", "Hablante;Texto\nAgente;Bikes. It will be free.\nCliente;Thank you.\nAgente;Goodbye.".to_owned()),
        ("7.csv", "speaker,text\nagent,Bikes. It will be free.\ncaller,\"Thank you.\nagent,Goodbye.".to_owned()),
        ("7.json", json!([third, second, first]).to_string()),
        ("7.json", json!({"nodes": [{"turns": [first, second]}, {"turns": [third]}]}).to_string()),
        ("7.json", json!({"transcript": turns, "expected": [first, second, first, second]}).to_string()),
    ] {
        let report = report(name, &content);
        assert_eq!(
            column(&report["turns"], "text"),
            ["Bikes. It will be free.", "Thank you.", "Goodbye."],
            "{content}"
        );
        assert!(!codes(&report).contains(&"LOG_DAMAGED"), "{content}");
    }
}

#[test]
fn talk_that_was_not_read_is_missing_evidence() {
    let turn = |role: &str, text: &str| json!({"role": role, "text": text});
    let before =
        [turn("agent", "Cycle workshop, how can I help?"), turn("caller", "I would like a word about my bill.")];
    let lists = json!({"before": before, "after": [turn("agent", "Billing here, it will be free.")]});
    for (name, content) in [
        ("7.json", lists.to_string().as_str()),
        ("7.txt", "Agent: Bikes.\nCaller: Book me in.\nTool: book_visit failed\nAgent: You are booked."),
    ] {
        assert!(codes(&report(name, content)).contains(&"LOG_DAMAGED"), "{content}");
    }
}

#[test]
fn a_time_just_after_midnight_is_a_time_of_day() {
    let report = report("7.txt", "[00:08:17] Agent: Cycle workshop.\n[00:08:21] Caller: Hello there.\n");
    assert_eq!(report["turns"][1]["start_ms"], 4000);
}

#[test]
fn a_time_that_no_call_has_is_refused() {
    let dir = Workdir::new();
    dir.write("7.txt", "[00:00:01] Agent: Cycle workshop.\n[49:00:00] Caller: Hello there.\n");
    dir.run("report 7.txt").assert_refused(&["7.txt", "line 2", "48 hours"]);
}

#[test]
fn a_mapping_that_names_a_field_that_is_not_there_passes_nothing() {
    let dir = Workdir::new();
    let events = r#"tool = [{ event = "tool_call", name = "$fn" }, { event = "tool_result", status = "$success" }]"#;
    dir.write("earwitness.toml", format!("[[mapping]]\nevent = \"kind\"\ntime = \"ts\"\n[mapping.events]\n{events}"));
    dir.write("7.jsonl", r#"{"ts": 5, "kind": "tool", "fn": "book", "ok": false}"#);
    assert!(dir.report("7.jsonl")["summary"]["findings"][0]["message"].as_str().unwrap().contains("`success`"));
}

#[test]
fn a_vcon_gives_its_words_and_its_own_audio() {
    use base64::Engine;
    let (dir, tape) = (Workdir::new(), crate::common::stock::healthy().tape(crate::common::tape::Line::PHONE));
    let audio = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(tape.swapped().stereo());
    let mut vcon = json!({"uuid": "v-7", "parties": [{"type": "person"}, {"type": "bot"}], "dialog": [
        {"type": "recording", "parties": [1, 0], "mediatype": "audio/x-wav", "encoding": "base64url", "body": audio},
        {"type": "text", "originator": 1, "body": "Cycle workshop, how can I help?"},
        {"type": "text", "originator": 0, "body": "My back brake is rubbing."},
        {"type": "text", "originator": 1, "body": "Which day suits you?"}]});
    dir.write("7.json", vcon.to_string());
    let report = dir.report("7.json");
    assert_eq!(column(&report["turns"], "speaker"), ["agent", "caller", "agent"]);
    assert_eq!((&report["recording"]["agent_channel"], &report["summary"]["verdict"]), (&json!("left"), &json!("ok")));
    vcon["critical"] = json!(["consent"]);
    dir.write("7.json", vcon.to_string());
    dir.run("report 7.json").assert_refused(&["7.json", "consent"]);
}

#[test]
fn a_relayed_reply_that_was_interrupted_has_only_what_was_played() {
    let messages = [
        json!({"type": "setup", "callSid": "CA7"}),
        json!({"type": "text", "token": "Cycle workshop. ", "last": false}),
        json!({"type": "text", "token": "Repairs are free.", "last": true}),
        json!({"type": "interrupt", "utteranceUntilInterrupt": "Cycle workshop."}),
        json!({"type": "prompt", "voicePrompt": "My brake", "last": false}),
        json!({"type": "prompt", "voicePrompt": "My brake rubs.", "last": true}),
    ];
    let report = report("7.jsonl", &messages.map(|message| message.to_string()).join("\n"));
    assert_eq!(
        (column(&report["turns"], "text"), &report["session_id"]),
        (vec!["Cycle workshop.", "My brake rubs."], &json!("CA7"))
    );
}
