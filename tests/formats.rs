//! The binary on each platform's export of one invented call, with a recording of tones made to match it.

#![cfg(test)]

use std::f32::consts::TAU;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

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
const CALLER_MS: [(u32, u32); 3] = [(5000, 8000), (13_000, 14_500), (20_000, 21_500)];
const AGENT_MS: [(u32, u32); 4] = [(1000, 4000), (9000, 12_000), (16_000, 19_000), (22_000, 23_500)];

fn copy_of(fixture: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/formats").join(fixture)).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

/// A stereo recording whose tones glide and swell like syllables.
fn record(path: &Path, agent_ms: &[(u32, u32)]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut wav = hound::WavWriter::create(path, spec).unwrap();
    for frame in 0..25 * 8000 {
        let seconds = frame as f32 / 8000.0;
        for (spans, hertz) in [(&CALLER_MS[..], 210.0), (agent_ms, 140.0)] {
            let speaks = spans.iter().any(|&(start, end)| (start..end).contains(&(frame / 8)));
            let swell = 0.6 + 0.4 * (TAU * 4.0 * seconds).sin();
            let tone = (TAU * hertz * seconds + 8.0 * (TAU * seconds).sin()).sin();
            wav.write_sample(if speaks { (8000.0 * swell * tone) as i16 } else { 0 }).unwrap();
        }
    }
    wav.finalize().unwrap();
}

fn run(folder: &TempDir, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_earwitness")).current_dir(folder).args(arguments).output().unwrap()
}

fn reports(folder: &TempDir, arguments: &[&str]) -> Vec<Value> {
    let output = run(folder, &[&["report", ".", "--format", "json"], arguments].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// The report on the shared call, which in the study is the first of three.
fn report(fixture: &str, folder: &TempDir) -> Value {
    let mut reports = reports(folder, if fixture == "study" { &["--call", "S001"] } else { &[] });
    assert_eq!(reports.len(), 1, "{fixture} holds one call");
    reports.remove(0)
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

fn errors(report: &Value) -> Vec<&Value> {
    report["summary"]["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error").collect()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn every_export_opens_as_the_same_sound_call() {
    for (fixture, format, audio) in EXPORTS {
        let folder = copy_of(fixture);
        record(&folder.path().join(audio), &AGENT_MS);
        let report = report(fixture, &folder);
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
        let folder = copy_of(fixture);
        record(&folder.path().join(audio), &[AGENT_MS[0], AGENT_MS[1], AGENT_MS[3]]);
        let report = report(fixture, &folder);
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
        let (folder, out) = (copy_of(fixture), tempfile::tempdir().unwrap());
        let mut written = Vec::new();
        for format in ["text", "json", "markdown", "csv"] {
            let output = run(&folder, &["report", ".", "--format", format]);
            assert!(output.status.success() && !output.stdout.is_empty(), "{fixture} as {format}");
            written.extend([output.stdout, output.stderr]);
        }
        assert!(run(&folder, &["report", ".", "--out", out.path().to_str().unwrap()]).status.success());
        written.extend(files_under(out.path()).iter().map(|path| fs::read(path).unwrap()));
        assert!(!String::from_utf8_lossy(&written.concat()).contains("SECRET"), "{fixture}");
    }
}

#[test]
fn a_missing_recording_is_explained_by_the_key_that_holds_its_url() {
    for (fixture, key) in [("vapi", "artifact.recording.stereoUrl"), ("retell", "recording_multi_channel_url")] {
        let text = String::from_utf8(run(&copy_of(fixture), &["report", "."]).stdout).unwrap();
        assert!(text.contains(key) && text.contains(&format!("{fixture}-bikes.wav")), "{text}");
    }
}

#[test]
fn an_array_or_lines_of_calls_is_many_calls() {
    let folder = copy_of("retell");
    let path = folder.path().join("webhook.json");
    let first = serde_json::from_slice::<Value>(&fs::read(&path).unwrap()).unwrap().to_string();
    let second = first.replace("retell-bikes", "retell-second");
    for text in [format!("[{first},{second}]"), format!("{first}\n{second}\n")] {
        fs::write(&path, text).unwrap();
        assert_eq!(column(&reports(&folder, &[]).into(), "session_id"), ["retell-bikes", "retell-second"]);
    }
}

#[test]
fn a_cut_export_and_a_wrong_format_are_errors_that_name_the_file() {
    let folder = copy_of("vapi");
    let forced = run(&folder, &["report", "webhook.json", "--input-format", "retell"]);
    let path = folder.path().join("webhook.json");
    fs::write(&path, &fs::read(&path).unwrap()[..2000]).unwrap();
    for (output, cause) in [(forced, "expected a Retell call"), (run(&folder, &["report", "."]), "cut short")] {
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.contains("webhook.json") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_study_is_a_list_of_calls_and_a_stale_audit_is_refused() {
    let folder = copy_of("study");
    assert_eq!(column(&reports(&folder, &[]).into(), "session_id"), ["S001", "S002", "S003"]);
    let path = folder.path().join("data.json");
    fs::write(&path, fs::read_to_string(&path).unwrap() + "\n").unwrap();
    let stale = reports(&folder, &[]);
    assert!(stale.len() == 3 && stale.iter().all(|report| report.to_string().contains("audit.json was refused")));
}
