//! Small files that claim a great deal; see `docs/limits.md`.

use std::fs;

use serde_json::json;

use crate::common::call::Call;
use crate::common::codes;
use crate::common::stock::healthy;
use crate::common::tape::{Line, wav};
use crate::common::workdir::Workdir;

const TWO_DAYS_MS: i64 = 48 * 3_600_000;

#[test]
fn a_wav_header_beyond_the_limits_is_refused() {
    let workdir = Workdir::new();
    for (channels, rate_hz, cause) in [(65, 8000, "65 channels"), (1, 1, "1 Hz"), (1, 1 << 30, "384000 Hz")] {
        workdir.write("call.wav", wav(channels, rate_hz, std::iter::repeat_n(0, channels.into())));
        workdir.run("report call.wav").assert_refused(&["call.wav", cause, "export it again"]);
    }
}

#[test]
fn a_claimed_length_is_not_believed() {
    let workdir = Workdir::copy_of("fixtures/audio");
    // Each format's count of samples or frames, as bytes from a signature.
    for (name, signature, field) in
        [("sweep.flac", b"fLaC", 22..26), ("sweep.mp3", b"Info", 8..12), ("rf64.wav", b"ds64", 16..22)]
    {
        let mut bytes = fs::read(workdir.path(name)).unwrap();
        let at = bytes.windows(4).position(|window| window == signature).unwrap();
        bytes[at..][field].fill(0xf0);
        workdir.write(name, bytes);
        let report = workdir.report(name);
        assert!(report["recording"]["duration_ms"].as_i64().unwrap() < 2700, "{name}");
        assert!(codes(&report).contains(&"RECORDING_DAMAGED"), "{name}");
    }
}

#[test]
fn a_log_may_span_two_days_and_no_more() {
    let workdir = Workdir::new();
    let call = Call::new(TWO_DAYS_MS).state(0, "wait").pushes(0..TWO_DAYS_MS).state(TWO_DAYS_MS + 1, "late");
    workdir.add(&call, &healthy().tape(Line::PHONE));
    let report = workdir.report("calls");
    assert_eq!(report["duration_ms"], TWO_DAYS_MS);
    assert!(report["notices"][0].as_str().unwrap().contains("over 48 hours"));
}

#[test]
fn deep_nesting_costs_a_line_or_a_document() {
    let (workdir, deep) = (Workdir::new(), "[".repeat(100_000));
    workdir.write("events.jsonl", healthy().lines() + &deep);
    assert!(workdir.report("events.jsonl")["notices"].to_string().contains("was left out"));
    workdir.write("deep.json", &deep);
    workdir.run("report deep.json").assert_refused(&["deep.json", "line 1"]);
    workdir.write("deep.toml", format!("a = {deep}"));
    workdir.run("report events.jsonl --config deep.toml").assert_refused(&["deep.toml", "line 1"]);
}

#[test]
fn the_deepest_arguments_that_are_read_can_be_reported() {
    let arguments = (0..120).fold(json!(1), |inner, _| json!([inner]));
    let workdir =
        Workdir::with(&[healthy().log(4000, "tool_call", json!({"id": "1", "name": "deep", "arguments": arguments}))]);
    assert_eq!(workdir.report("calls --redact")["tool_calls"][0]["arguments"], arguments);
}

#[test]
fn over_a_thousand_tools_are_refused() {
    let workdir = Workdir::new();
    workdir.add_log(&(0..1001).fold(healthy(), |call, nth| call.tool(nth..nth + 1, &format!("book_{nth}"))));
    workdir.run("report calls").assert_refused(&["events.jsonl", "over 1000 tools"]);
}

#[test]
fn one_huge_name_does_not_widen_every_row() {
    let (workdir, call) = (Workdir::new(), Call::new(1000).state(0, &"x".repeat(50_000)));
    workdir.add_log(&(1..200).fold(call, |call, at_ms| call.state(at_ms, "next")));
    assert!(workdir.out("report calls").len() < 500_000);
}

#[test]
fn extreme_thresholds_still_give_a_report() {
    let workdir = Workdir::with(&[healthy()]);
    let keys = "min_speech turn_pause prompt_deadline misaligned ends_early dead_air no_yield talk_over same_start";
    for ms in [0, u32::MAX] {
        let lines: Vec<_> = keys.split(' ').map(|key| format!("{key}_ms = {ms}")).collect();
        workdir.write("earwitness.toml", format!("[thresholds]\n{}", lines.join("\n")));
        assert_eq!(workdir.report("calls")["settings"]["thresholds.min_speech_ms"], ms);
    }
}

#[test]
fn a_level_that_is_no_number_is_refused() {
    let workdir = Workdir::with(&[healthy()]);
    for (key, value) in
        [("audible_dbfs", "nan"), ("audible_dbfs", "55"), ("under_peak_db", "-30"), ("over_floor_db", "inf")]
    {
        workdir.write("earwitness.toml", format!("[thresholds]\n{key} = {value}"));
        workdir.run("report calls").assert_refused(&["earwitness.toml", key]);
    }
}

#[test]
fn a_line_that_spans_many_states_is_not_copied_into_each() {
    let size_of_report = |states: i64| {
        let (workdir, words) = (Workdir::new(), (0..40 * states).map(|nth| format!("w{nth}")).collect::<Vec<_>>());
        let call = Call::new(20 * states).transcribes(0..20 * states, &words.join(" "));
        workdir.add_log(&(0..states).fold(call, |call, nth| call.state(20 * nth, "wait")));
        let report = workdir.report("calls");
        let middle = report["states"][states as usize / 2]["caller_whisper"].as_str().unwrap();
        assert!(middle.starts_with("...w") && middle.ends_with("..."), "{middle}");
        report.to_string().len()
    };
    assert!(size_of_report(500) < 11 * size_of_report(50));
}

#[test]
fn too_many_lines_are_refused_whether_or_not_the_log_has_its_start() {
    let (workdir, push) = (Workdir::new(), "{\"t_ms\":1,\"event\":\"audio_pushed\"}\n");
    for start in [healthy().lines(), String::new()] {
        workdir.write("events.jsonl", start + &push.repeat(2_000_001));
        workdir.run("report events.jsonl").assert_refused(&["events.jsonl", "over 2000000 lines"]);
    }
}
