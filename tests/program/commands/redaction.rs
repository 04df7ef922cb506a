//! Plants a secret in each text field of each format, and looks for it in everything that `--redact` writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use crate::common::stock::{healthy, unsent};
use crate::common::workdir::Workdir;

/// Each holds one of [`TRACES`], which nothing else does.
const SECRETS: [&str; 5] = [
    "(415) 555-0199",
    "jo.quarrel@example.org",
    "4111 \u{2013} 1111 \u{2013} 1111 \u{2013} 0199",
    "four one five, um, five five five. zero one nine nine",
    "jo dot quarrel at example dot org",
];
const TRACES: [&str; 3] = ["0199", "quarrel", "one nine nine"];
/// The manual says that these stay, since they join a report to its states, rules and marks. A session id is masked, but
/// one that an importer has squeezed into a single word is beyond recognition, so those have a test of their own.
const ID_KEYS: [&str; 9] = [
    "outcome_evidence.tool_calls",
    "session_id",
    "identity",
    "explained_by",
    "state_id",
    "previous_state_id",
    "transition",
    "id",
    "rule",
];
const OUTPUTS: [&str; 14] = [
    "report calls --full",
    "report calls --format markdown",
    "report calls --format csv",
    "report calls --format html",
    "gate calls --junit out/junit.xml --out out",
    "problems calls",
    "problems calls --format json",
    "diff calls plain --format markdown",
    "stats calls --format json --by folder",
    "marks calls --format json",
    "inspect calls",
    "audit calls --contract contract.json",
    "audit calls --contract contract.json --format json",
    "compare calls --against-config strict.toml --format json",
];

fn leaks(text: &str) -> bool {
    TRACES.iter().any(|trace| text.contains(trace))
}

fn is_id(path: &str) -> bool {
    let is_tools_own = path.contains(".arguments") || path.contains(".result");
    !is_tools_own && path.matches('.').count() <= 4 && ID_KEYS.iter().any(|key| path.ends_with(&format!(".{key}")))
}

/// The JSON pointer of each string, by its path. Entries of a list share a path unless they are of different kinds.
fn strings(value: &Value, path: &str, pointer: &str, found: &mut BTreeMap<String, String>) {
    match value {
        Value::String(_) => drop(found.insert(path.to_owned(), pointer.to_owned())),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let kind = ["event", "type", "role", "speaker", "name", "key"]
                    .map(|key| item[key].as_str().unwrap_or(""))
                    .concat();
                strings(item, &format!("{path}[{kind}]"), &format!("{pointer}/{index}"), found);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let escaped = key.replace('~', "~0").replace('/', "~1");
                strings(field, &format!("{path}.{key}"), &format!("{pointer}/{escaped}"), found);
            }
        }
        _ => {}
    }
}

/// Copies of the JSON or JSON Lines, in which each text field has had a secret added once.
///
/// Several fields to a copy keeps the test short. They are far apart, since a secret in an event's name hides its line.
fn planted(text: &str, fields_per_copy: usize) -> Vec<String> {
    let values: Value = serde_json::Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap).collect();
    let mut fields = BTreeMap::new();
    strings(&values, "", "", &mut fields);
    // A copy with a secret in an id is set aside after the first output, so those fields stand alone.
    let (ids, others): (Vec<_>, Vec<_>) = fields.iter().partition(|(path, _)| path.to_lowercase().ends_with("id"));
    let copies = others.len().div_ceil(fields_per_copy);
    let groups = (0..copies).map(|first| others.iter().skip(first).step_by(copies).copied().collect::<Vec<_>>());
    let plant = |(group, secret): (Vec<(&String, &String)>, &str)| {
        let mut values = values.clone();
        for (_, pointer) in group {
            let field = values.pointer_mut(pointer).unwrap();
            *field = format!("{} {secret}", field.as_str().unwrap()).into();
        }
        values.as_array().unwrap().iter().map(|value| value.to_string() + "\n").collect()
    };
    groups.chain(ids.iter().map(|&id| vec![id])).zip(SECRETS.into_iter().cycle()).map(plant).collect()
}

/// The paths in a report at which a secret is left.
fn leaking_paths(report: &Value) -> BTreeSet<String> {
    fn walk(value: &Value, path: &str, found: &mut BTreeSet<String>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| walk(item, path, found)),
            Value::Object(fields) => {
                fields.iter().for_each(|(key, field)| walk(field, &format!("{path}.{key}"), found));
            }
            _ => found.extend((leaks(path) || leaks(&value.to_string())).then(|| path.to_owned())),
        }
    }
    let mut found = BTreeSet::new();
    walk(report, "", &mut found);
    found
}

/// Puts each of `texts` in a folder of its own as `name`, and holds every output to have no secret.
fn assert_no_output_leaks(workdir: &Workdir, name: &str, texts: &[String]) {
    for (number, text) in texts.iter().enumerate() {
        workdir.write(&format!("calls/n{number}/{name}"), text);
    }
    workdir.write("plain/events.jsonl", healthy().lines());
    workdir.write("contract.json", r#"[{"name": "none", "parameters": {}}]"#);
    workdir.write("strict.toml", "[severities]\nCLAIM_WITHOUT_ACTION = 'off'\nMODEL_GENERATED_BUT_NOT_SENT = 'off'");
    assert!(leaks(&workdir.run("report calls --format json").out), "{name}: without --redact the secrets show");
    for line in workdir.run("report calls --format json --redact").out.lines() {
        let report: Value = serde_json::from_str(line).unwrap();
        let paths = leaking_paths(&report);
        assert!(paths.iter().all(|path| is_id(path)), "{name}: {paths:?}");
        if !paths.is_empty() {
            let file = report["sources"]["paths"][0].as_str().unwrap();
            fs::remove_dir_all(workdir.path(file).parent().unwrap()).ok();
        }
    }
    for output in OUTPUTS {
        let run = workdir.run(&format!("{output} --redact"));
        assert!(!run.err.contains("Usage:"), "{output}: {}", run.err);
        let leak = run.out.lines().chain(run.err.lines()).find(|line| leaks(line));
        assert_eq!(leak, None, "{name}: {output}");
    }
    for file in workdir.files("out") {
        assert!(!leaks(&workdir.read(&file)), "{name}: {file}");
    }
}

fn assert_no_field_leaks(file: &str) {
    let text = fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_no_output_leaks(&Workdir::new(), file.rsplit('/').next().unwrap(), &planted(&text, 4));
}

#[test]
fn no_field_of_a_hosted_platforms_export_leaks() {
    for platform in ["vapi", "retell", "elevenlabs"] {
        assert_no_field_leaks(&format!("fixtures/formats/{platform}/webhook.json"));
    }
}

#[test]
fn no_field_of_a_frameworks_or_a_studys_export_leaks() {
    for file in [
        "livekit/session_report.json",
        "livekit-cloud/p_shop_RM_cloud_chat_history.json",
        "pipecat/trace_ab12.jsonl",
        "openai-realtime/events.jsonl",
        "gemini-live/messages.jsonl",
        "study/data.json",
    ] {
        assert_no_field_leaks(&format!("fixtures/formats/{file}"));
    }
}

#[test]
fn no_field_of_an_event_log_or_of_its_saved_report_leaks() {
    let call = unsent()
        .starting(json!({"flow_id": "bikes", "labels": {"shop": "north"}}))
        .log(3900, "tool_call", json!({"id": "t", "name": "book_slot", "arguments": {"id": "a", "code": "b"}}))
        .log(4000, "tool_result", json!({"id": "t", "outcome": "error", "code": "full", "result": {"source": "c"}}))
        .log(4100, "route", json!({"input": "Friday", "match_status": "no_match", "guards": {"rule": "d"}}))
        .log(4200, "error", json!({"stage": "tts", "message": "timed out"}))
        .log(4300, "assessment", json!({"name": "tone", "value": "calm", "note": "fine"}))
        .agent(5000..6000, "Your slot is booked.");
    assert_no_output_leaks(&Workdir::new(), "events.jsonl", &planted(&call.lines(), 1));
    assert_no_field_leaks("assets/demo/broken-contract/events.jsonl");
    let report = Workdir::with(&[call]).report("calls").to_string();
    let mut saved = planted(&report, 1);
    saved.retain(|text| !leaking_paths(&serde_json::from_str(text).unwrap()).iter().all(|path| is_id(path)));
    assert_no_output_leaks(&Workdir::new(), "state_audio_timeline.json", &saved);
}

#[test]
fn no_transcript_or_note_beside_a_recording_leaks() {
    let mark = json!({"v": 1, "id": "1", "session_id": "healthy", "at": "2026-01-09T10:00:00Z", "reviewer": "SECRET",
        "target": {"kind": "state", "state_id": "ask", "visit": 1}, "verdict": "rejected", "note": "SECRET"});
    for (name, template) in [
        ("call.txt", "Agent: Cycle workshop.\nCaller: It is SECRET\nAgent: Which day?".to_owned()),
        (
            "call.csv",
            "speaker,start,text\nagent,0.1,Hello.\ncaller,2.3,\"It is SECRET\"\nagent,4.5,Which day?".to_owned(),
        ),
        ("call.caller.srt", "1\n00:00:02,300 --> 00:00:03,800\nIt is SECRET".to_owned()),
        ("healthy.marks.jsonl", mark.to_string() + "\n"),
    ] {
        let workdir = Workdir::new();
        for number in 0..SECRETS.len() {
            workdir
                .write(&format!("calls/n{number}/call.wav"), healthy().tape(crate::common::tape::Line::PHONE).stereo());
            if name.contains("marks") {
                workdir.write(&format!("calls/n{number}/events.jsonl"), healthy().lines());
            }
        }
        assert_no_output_leaks(&workdir, name, &SECRETS.map(|secret| template.replace("SECRET", secret)));
    }
}

#[test]
fn a_pattern_that_matches_everything_leaves_a_report_that_opens() {
    let workdir = Workdir::with(&[unsent()]);
    workdir.write("earwitness.toml", "[redact]\npatterns = ['.+']");
    workdir.out("report calls --redact --out saved");
    let report = workdir.report("saved");
    assert_eq!(report["summary"]["findings"][0]["code"], "MODEL_GENERATED_BUT_NOT_SENT");
    assert_eq!((&report["session_id"], &report["turns"][0]["text"]), (&json!("[redacted]"), &json!("[redacted]")));
}

#[test]
fn a_number_in_a_calls_name_reaches_no_export_and_the_page_says_what_is_left() {
    let workdir = Workdir::with(&[unsent().named("in-+14155550199-20260915"), healthy().named("4155550199")]);
    let mark = json!({"v": 1, "id": "1", "session_id": "4155550199", "at": "2026-01-09T10:00:00Z", "reviewer": "ana",
        "target": {"kind": "call", "start_ms": 0, "end_ms": 0}, "audio": [{"file": "4155550199.wav", "sha256": "00"}]});
    workdir.write("calls/4155550199/4155550199.ana.marks.jsonl", mark.to_string() + "\n");
    assert!(leaks(&workdir.out("marks calls --format json")));
    assert_no_output_leaks(&workdir, "events.jsonl", &[]);
    assert!(!leaks(&workdir.run("diff calls/4155550199 plain --redact").out));
    assert!(!leaks(&workdir.files("out").concat()));
    let page = |flags| workdir.out(&format!("report calls/in-+14155550199-20260915 --format html {flags}"));
    let redacted = page("--redact");
    assert!(!leaks(&redacted) && redacted.contains("in-[phone]-20260915"));
    assert!(["is redacted", "Names, street", "audio was left out"].iter().all(|words| redacted.contains(words)));
    assert!(page("--redact --keep-audio").contains("audio on it is not masked") && page("").contains("not redacted"));
}
