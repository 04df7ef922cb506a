use earwitness_model::call::{CallMs, Speaker, ToolOutcome};
use earwitness_model::config::Config;
use earwitness_model::testing::span;

use super::*;

const LOG: &str = r#"{"kind": "call.begin", "when": 1773065120.0, "sid": "c7"}
{"kind": "said", "when": 1773065121.0, "data": {"by": "bot", "words": "Good morning.", "until": 1773065122.5}}
{"kind": "said", "when": 1773065124.0, "data": {"by": "user", "words": "Tuesday, please."}}
{"kind": "tool", "when": 1773065125.0, "fn": "book", "args": {"day": "Tuesday"}, "ok": false}
{"kind": "error", "when": 1773065126.0}"#;

const MAPPING: &str = r#"[[mapping]]
event = "kind"
time = "when"
time_unit = "s"
[mapping.events]
"call.begin" = { event = "call_start", session_id = "$sid" }
said = { event = "transcript", speaker = "$data.by", text = "$data.words", end_ms = "$data.until" }
tool = [{ event = "tool_call", name = "$fn", arguments = "$args" }, { event = "tool_result", status = "$ok" }]
[mapping.values]
speaker = { bot = "agent", user = "caller" }
status = { true = "ok", false = "error" }"#;

fn mapping(toml: &str) -> Mapping {
    toml::from_str::<Config>(toml).unwrap().mapping.remove(0)
}

fn call(toml: &str, log: &str) -> Call {
    read(&mapping(toml), &Document::parse("log", log).unwrap()).unwrap()
}

#[test]
fn events_that_the_mapping_lacks_are_named() {
    let left_out = call(MAPPING, &LOG.replacen("said", "SAID", 1)).left_out;
    assert_eq!(
        left_out.iter().take(2).map(|it| it.part.to_string()).collect::<Vec<_>>(),
        [r#"the event "SAID""#, r#"the event "error""#]
    );
    assert!(left_out[0].could_matter && !left_out[1].could_matter, "{left_out:?}");
}

#[test]
fn fields_values_and_times_are_mapped() {
    let call = call(MAPPING, LOG);
    assert_eq!((call.session_id.as_deref(), call.started_at.unwrap().as_second()), (Some("c7"), 1_773_065_120));
    let lines: Vec<_> = call.utterances.iter().map(|line| (line.speaker, line.timing)).collect();
    assert_eq!(
        lines,
        [(Speaker::Agent, Timing::Spoken(span(1000, 2500))), (Speaker::Caller, Timing::Ordered(CallMs(4000)))]
    );
    assert_eq!((call.tool_calls[0].name.as_str(), call.tool_calls[0].outcome), ("book", ToolOutcome::Error));
    assert!(call.signals.is_empty() && call.raw[5].name == "error (not mapped)");
}

#[test]
fn a_stated_line_time_is_used_with_slack() {
    let line = call(&MAPPING.replace("time_unit", "line_time = 'end'\ntime_unit"), LOG).utterances.remove(1);
    assert_eq!((line.timing, line.slack_ms), (Timing::Ends(CallMs(4000)), LINE_SLACK_MS));
}

#[test]
fn an_entry_that_cannot_be_mapped_is_reported_by_its_own_number() {
    let log = format!("{LOG}\n{}", r#"{"kind": "said", "when": 1773065127, "data": {"by": "dog", "words": "Woof."}}"#);
    assert_eq!(call(MAPPING, &log).left_out[0].part, earwitness_model::left_out::Part::Entry(6));
}

#[test]
fn a_mapping_fits_only_its_own_logs_and_must_name_native_events() {
    assert!(!fits(&mapping(MAPPING), &Document::parse("log", r#"{"kind": "invoice", "when": 5}"#).unwrap()));
    assert!(validate(&mapping(&MAPPING.replace("call_start", "begin"))).unwrap_err().contains("call.begin"));
}

#[test]
fn a_suggested_mapping_reads_its_log() {
    let log = r#"{"type": "start", "elapsed": 0.0, "call_sid": "c7"}
{"type": "stt.final", "elapsed": 2.5, "data": {"text": "Tuesday, please."}}
{"type": "tool_invoked", "elapsed": 3.0, "tool": "book", "args": {}}
{"type": "tool_done", "elapsed": 3.5, "status": "ok"}
{"type": "media", "elapsed": 4.0, "chunk": 1}"#;
    let call = call(&suggest(Document::parse("log", log).unwrap().entries()).unwrap(), log);
    assert_eq!((call.session_id.as_deref(), call.utterances[0].speaker), (Some("c7"), Speaker::Caller));
    assert_eq!((call.tool_calls[0].ended, call.tool_calls[0].outcome), (Some(CallMs(3500)), ToolOutcome::Ok));
}
