//! The binary on each platform's export of one invented call, with a synthetic recording made to match it.

use std::fs;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::common::column;
use crate::common::tape::{Line, Sound, Speaker, Tape};
use crate::common::workdir::Workdir;

/// Each fixture's folder, the format that it is, and where its recording goes.
const EXPORTS: [(&str, &str, &str); 9] = [
    ("livekit", "livekit", "session_report.wav"),
    ("livekit-cloud", "livekit", "p_shop_RM_cloud_audio.wav"),
    ("vapi", "vapi", "vapi-bikes-stereo.wav"),
    ("retell", "retell", "recording_multichannel.wav"),
    ("elevenlabs", "elevenlabs", "conv_bikes.wav"),
    ("pipecat", "pipecat", "audio.wav"),
    ("openai-realtime", "openai-realtime", "recording.wav"),
    ("gemini-live", "gemini-live", "recording.wav"),
    ("study", "study", "audio/S001.wav"),
];
const CALLER_MS: [(i64, i64); 3] = [(5000, 8000), (13_000, 14_500), (20_000, 21_500)];
const AGENT_MS: [(i64, i64); 4] = [(1000, 4000), (9000, 12_000), (16_000, 19_000), (22_000, 23_500)];

fn copy_of(fixture: &str) -> Workdir {
    Workdir::copy_of(&format!("fixtures/formats/{fixture}"))
}

fn recording(agent_ms: &[(i64, i64)]) -> Vec<u8> {
    let mut tape = Tape::blank(25_000, Line::PHONE);
    for (speaker, spans) in [(Speaker::Caller, &CALLER_MS[..]), (Speaker::Agent, agent_ms)] {
        for &(start, end) in spans {
            tape.record(speaker, start..end, Sound::VOICE);
        }
    }
    tape.stereo()
}

/// The report on the shared call, which in the study is the first of three.
fn report(fixture: &str, workdir: &Workdir) -> Value {
    workdir.report(if fixture == "study" { ". --call S001" } else { "." })
}

fn errors(report: &Value) -> Vec<&Value> {
    report["summary"]["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error").collect()
}

#[test]
fn every_export_opens_as_the_same_sound_call() {
    for (fixture, format, audio) in EXPORTS {
        let workdir = copy_of(fixture);
        workdir.write(audio, recording(&AGENT_MS));
        let report = report(fixture, &workdir);
        assert_eq!(report["sources"]["format"], format);
        assert_eq!(report["recording"]["duration_ms"], 25_000, "{fixture}");
        assert_eq!(
            column(&report["turns"], "speaker"),
            ["agent", "caller", "agent", "caller", "agent", "caller", "agent"],
            "{fixture}"
        );
        assert_eq!(column(&report["tool_calls"], "name"), ["find_slots", "book_slot"], "{fixture}");
        let refusal = if fixture == "study" { "blocked" } else { "error" };
        assert_eq!(column(&report["tool_calls"], "outcome"), ["ok", refusal], "{fixture}");
        assert!(errors(&report).is_empty(), "{fixture}: {:?}", errors(&report));
    }
}

#[test]
fn a_turn_logged_as_spoken_but_silent_is_found_on_every_platform() {
    for (fixture, _, audio) in EXPORTS {
        let workdir = copy_of(fixture);
        workdir.write(audio, recording(&[AGENT_MS[0], AGENT_MS[1], AGENT_MS[3]]));
        let report = report(fixture, &workdir);
        let errors = errors(&report);
        assert_eq!(
            errors.iter().map(|error| &error["code"]).collect::<Vec<_>>(),
            ["AUDIO_SENT_BUT_SILENT"],
            "{fixture}"
        );
        let (start, end) = (errors[0]["start_ms"].as_i64().unwrap(), errors[0]["end_ms"].as_i64().unwrap());
        assert!((12_000..19_000).contains(&start) && end > 16_000, "{fixture}: {start}..{end}");
    }
}

#[test]
fn no_output_holds_a_secret() {
    for (fixture, ..) in EXPORTS {
        let workdir = copy_of(fixture);
        let mut written = Vec::new();
        for format in ["text", "json", "markdown", "csv"] {
            let run = workdir.run(&format!("report . --format {format}"));
            assert!(run.code == 0 && !run.out.is_empty(), "{fixture} as {format}");
            written.extend([run.out, run.err]);
        }
        workdir.out("report . --out out");
        written.extend(workdir.files("out").iter().map(|name| workdir.read(name)));
        assert!(!written.concat().contains("SECRET"), "{fixture}");
    }
}

#[test]
fn a_missing_recording_is_explained_by_where_to_get_it() {
    for (fixture, key) in [("vapi", "stereo-recording"), ("retell", "recording_multi_channel_url")] {
        let text = copy_of(fixture).out("report .");
        assert!(text.contains(key) && text.contains(&format!("{fixture}-bikes.wav")), "{text}");
    }
}

#[test]
fn an_array_or_lines_of_calls_is_many_calls() {
    let workdir = copy_of("retell");
    let path = workdir.path("webhook.json");
    let first = serde_json::from_slice::<Value>(&fs::read(&path).unwrap()).unwrap().to_string();
    let second = first.replace("retell-bikes", "retell-second");
    for text in [format!("[{first},{second}]"), format!("{first}\n{second}\n")] {
        fs::write(&path, text).unwrap();
        assert_eq!(workdir.ids("."), ["retell-bikes", "retell-second"]);
    }
}

#[test]
fn a_cut_export_and_a_wrong_format_are_errors_that_name_the_file() {
    let workdir = copy_of("vapi");
    workdir
        .run("report webhook.json --input-format retell")
        .assert_refused(&["webhook.json", "expected a Retell call"]);
    workdir.write("webhook.json", &workdir.read("webhook.json").as_bytes()[..2000]);
    workdir.run("report .").assert_refused(&["webhook.json", "cut short"]);
}

#[test]
fn a_study_is_a_list_of_calls_and_a_stale_audit_is_refused() {
    let workdir = copy_of("study");
    assert_eq!(workdir.ids("."), ["S001", "S002", "S003"]);
    let path = workdir.path("data.json");
    fs::write(&path, fs::read_to_string(&path).unwrap() + "\n").unwrap();
    let stale = workdir.reports(".");
    assert!(stale.len() == 3 && stale.iter().all(|report| report.to_string().contains("audit.json was refused")));
}

#[test]
fn a_report_says_why_the_call_ended() {
    for format in ["text", "markdown"] {
        let text = copy_of("vapi").out(&format!("report . --format {format}"));
        assert!(text.contains("Ended: the caller hung up (customer-ended-call)"), "{text}");
    }
}

/// The shared call as Telnyx messages: the caller's frames in real time, and each of the agent's replies at once.
fn media_stream() -> Vec<Value> {
    let wav = recording(&AGENT_MS);
    let reader = hound::WavReader::new(&wav[..]).unwrap();
    let rate_hz = reader.spec().sample_rate;
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    let payload = |channel: usize, from_ms: i64, to_ms: i64| {
        let frames = (from_ms * i64::from(rate_hz) / 1000) as usize..(to_ms * i64::from(rate_hz) / 1000) as usize;
        STANDARD.encode(frames.flat_map(|frame| samples[frame * 2 + channel].to_be_bytes()).collect::<Vec<_>>())
    };
    let start = json!({"call_control_id": "bikes", "media_format": {"encoding": "L16", "sample_rate": rate_hz}});
    let mut messages = vec![json!({"event": "start", "stream_id": "s", "start": start})];
    for at in (0..25_000).step_by(20) {
        for &(start, end) in AGENT_MS.iter().filter(|&&(start, _)| start == at) {
            messages.push(json!({"event": "media", "media": {"payload": payload(1, start, end)}}));
        }
        let media = json!({"track": "inbound", "timestamp": at.to_string(), "payload": payload(0, at, at + 20)});
        messages.push(json!({"event": "media", "stream_id": "s", "media": media}));
    }
    messages
}

#[test]
fn a_gzipped_media_stream_is_a_call_with_both_channels() {
    let mut log = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    for message in media_stream() {
        writeln!(log, "INFO websocket: {message}").unwrap();
    }
    let workdir = Workdir::new();
    workdir.write("stream.log.gz", log.finish().unwrap());
    let report = workdir.report(".");
    assert_eq!((&report["session_id"], &report["summary"]["verdict"]), (&json!("bikes"), &json!("ok")));
    for (speaker, spoken) in [("agent", &AGENT_MS[..]), ("caller", &CALLER_MS)] {
        let measured = report["speech"][speaker].as_array().unwrap();
        let starts_near = |at: i64| measured.iter().any(|span| (span[0].as_i64().unwrap() - at).abs() < 100);
        assert!(spoken.iter().all(|&(start, _)| starts_near(start)), "{speaker}: {measured:?}");
    }
}
