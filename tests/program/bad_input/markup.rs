//! Call text stays text in every output.

use regex::Regex;
use serde_json::{Value, json};

use crate::common::call::Call;
use crate::common::workdir::Workdir;

/// A formula, then terminal controls, Markdown, XML and the separators of CSV and label tracks.
const HOSTILE: &str = "=1+1\u{1b}]0;title\u{7}\u{9b}2J\u{7f}\u{202e}\r\n# heading\t[link](http://example.test) \
    <script>&amp; ]]> `code` **bold** | \",=2+2;@SUM(A1)\u{ffff}";

/// A broken call and a mark on it, with `text` wherever text can go.
fn desk_saying(text: &str) -> Workdir {
    let start = json!({
        "session_id": text, "flow_id": text, "labels": {text: text},
        "tools": [{"name": text, "description": text}],
    });
    let call = Call::new(9000)
        .starting(start)
        .state(0, text)
        .agent(100..1700, text)
        .caller(2300..3800, text)
        .log(3900, "tool_call", json!({"id": text, "name": text, "arguments": {text: text}}))
        .log(4000, "tool_result", json!({"id": text, "status": "blocked", "code": text, "result": text}))
        .log(4100, "tool_result", json!({"id": text, "status": text}))
        .state_with(4400, text, json!({"expected_speech": {"kind": "locked_choice", "text": text}}))
        .caller(6000..7500, text)
        .log(7600, "route_decision", json!({"match_status": "no_match", "input": text, "target": text}))
        .log(8000, "assessment", json!({"name": text, "value": text, "note": text, "corrects": text}));
    let workdir = Workdir::with(&[call]);
    workdir.add_log(&Call::new(1000).named("plain").starting(json!({"tools": [{"name": "find"}]})));
    let stem = earwitness_analysis::marks::safe_name(workdir.ids("calls/call --out out")[0].as_str());
    let mark = json!({
        "v": 1, "id": text, "session_id": text, "reviewer": text, "at": "2026-01-09T14:00:00Z", "note": text,
        "verdict": "confirmed", "target": {"kind": "span", "state_id": text, "start_ms": 100, "end_ms": 900},
    });
    workdir.write(&format!("calls/call/{stem}.ana.marks.jsonl"), mark.to_string());
    workdir
}

#[track_caller]
fn assert_printable(output: &str) {
    assert!(output.contains("1+1"), "the call's text is missing: {output}");
    assert!(!output.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{output:?}");
    assert!(!output.contains("\n# heading"), "{output}");
}

#[test]
fn in_the_terminal() {
    let workdir = desk_saying(HOSTILE);
    for args in ["report calls", "gate calls", "stats calls", "marks calls", "audit calls"] {
        assert_printable(&workdir.run(args).out);
    }
}

#[test]
fn in_errors() {
    let workdir = desk_saying(HOSTILE);
    workdir.write("key.toml", format!("{} = 1", json!(HOSTILE).to_string().replace('\u{7f}', "")));
    workdir.write("bad.jsonl", json!({"t_ms": 0, "event": "transcript", "speaker": HOSTILE, "text": ""}).to_string());
    for args in [
        "clip calls/call --state absent --out a.wav",
        "report calls --config key.toml",
        "report bad.jsonl --input-format native",
    ] {
        assert_printable(&workdir.run(args).err);
    }
}

#[test]
fn in_json_where_it_reads_back_unchanged() {
    let workdir = desk_saying(HOSTILE);
    let saved = workdir.read(&workdir.files("out")[0]);
    for json in [saved, workdir.out("report calls/call --format json")] {
        assert_printable(&json);
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["session_id"], HOSTILE);
    }
    for command in ["stats", "marks", "audit"] {
        assert_printable(&workdir.run(&format!("{command} calls --format json")).out);
    }
}

#[test]
fn in_markdown() {
    let workdir = desk_saying(HOSTILE);
    workdir.out("clip calls/call --finding primary --out clip.wav");
    let printed =
        ["report", "stats", "marks"].map(|command| workdir.out(&format!("{command} calls --format markdown")));
    let live = Regex::new(r#"<script|[^\\](\[link|`code|\*\*bold|\| ",|://example)"#).unwrap();
    for markdown in printed.into_iter().chain([workdir.read("clip.md"), workdir.read(&workdir.files("out")[1])]) {
        assert_printable(&markdown);
        assert_eq!(live.find(&markdown), None);
    }
}

#[test]
fn in_csv() {
    let workdir = desk_saying(HOSTILE);
    for command in ["report", "stats", "marks"] {
        let text = workdir.out(&format!("{command} calls --format csv"));
        assert_printable(&text);
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).records() {
            assert!(row.unwrap().iter().all(|cell| !cell.trim_start().starts_with(['=', '@'])), "{text}");
        }
    }
}

#[test]
fn in_junit() {
    let tags = |text| {
        let workdir = desk_saying(text);
        assert_eq!(workdir.run("gate calls --junit gate.xml").code, 1);
        let xml = workdir.read("gate.xml");
        assert_printable(&xml);
        let bare = ["&amp;", "&lt;", "&gt;", "&quot;"].iter().fold(xml, |xml, entity| xml.replace(entity, ""));
        bare.matches(['<', '>', '&', '\u{ffff}']).collect::<String>()
    };
    assert_eq!(tags(HOSTILE), tags("1+1 heading link script"));
}

#[test]
fn in_a_label_track() {
    let labels = desk_saying(HOSTILE).out("report calls/call --format audacity");
    assert_printable(&labels.replace('\t', " "));
    assert!(labels.lines().all(|line| line.split('\t').count() == 3), "{labels}");
}
