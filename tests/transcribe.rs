//! `earwitness transcribe`, run as a user would. With the `whisper` feature, the first run downloads whisper-tiny.
#![cfg(test)]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder with copies of some of a demo call's files.
fn copy_of(demo: &str, files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo").join(demo).join(file),
            folder.path().join(file),
        )
        .unwrap();
    }
    folder
}

fn earwitness(folder: &TempDir, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_earwitness"));
    command.current_dir(folder).args(args);
    command
}

#[track_caller]
fn assert_refused(command: &mut Command, words: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(2) && message.contains(words), "{status}: {message}");
}

#[test]
fn a_log_alone_has_nothing_to_transcribe() {
    let folder = copy_of("healthy", &["events.jsonl"]);
    assert_refused(&mut earwitness(&folder, &["transcribe", "."]), "no call has a recording");
}

#[cfg(not(feature = "whisper"))]
#[test]
fn without_the_feature_it_says_how_to_get_it() {
    let folder = copy_of("healthy", &["call.flac"]);
    assert_refused(&mut earwitness(&folder, &["transcribe", "."]), "--features whisper");
}

#[cfg(feature = "whisper")]
mod with_whisper {
    use std::sync::{Mutex, PoisonError};

    use serde_json::Value;

    use super::*;

    const RATE_HZ: u32 = 8000;

    fn stdout(folder: &TempDir, args: &[&str]) -> String {
        let output = earwitness(folder, args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn transcribe(folder: &TempDir, more: &[&str]) -> String {
        // The model uses every core, and is downloaded only once.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        stdout(folder, &[&["transcribe", ".", "--model", "openai/whisper-tiny"], more].concat())
    }

    fn report(folder: &TempDir, more: &[&str]) -> Value {
        serde_json::from_str(&stdout(folder, &[&["report", ".", "--format", "json"], more].concat())).unwrap()
    }

    fn texts<'a>(lines: impl IntoIterator<Item = &'a Value>) -> String {
        lines.into_iter().filter_map(|line| line["text"].as_str()).collect::<Vec<_>>().join(" ").to_lowercase()
    }

    fn said(report: &Value, speaker: &str) -> String {
        texts(report["turns"].as_array().unwrap().iter().filter(|turn| turn["speaker"] == speaker))
    }

    fn written(folder: &TempDir, name: &str) -> String {
        let file: Value = serde_json::from_slice(&fs::read(folder.path().join(name)).unwrap()).unwrap();
        texts(file["segments"].as_array().unwrap())
    }

    /// The caller's and the agent's samples in the first 8 s of the healthy call.
    fn voices() -> [Vec<i16>; 2] {
        let folder = copy_of("healthy", &["call.flac"]);
        ["caller", "agent"].map(|channel| {
            stdout(&folder, &["clip", "call.flac", "--to", "8s", "--channel", channel, "--out", "clip.wav"]);
            hound::WavReader::open(folder.path().join("clip.wav")).unwrap().samples().map(Result::unwrap).collect()
        })
    }

    fn folder_of(files: &[(&str, &[&[i16]])]) -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, channels) in files {
            let (sample_rate, sample_format) = (RATE_HZ, hound::SampleFormat::Int);
            let spec =
                hound::WavSpec { channels: channels.len() as u16, sample_rate, bits_per_sample: 16, sample_format };
            let mut wav = hound::WavWriter::create(folder.path().join(name), spec).unwrap();
            for frame in 0..channels[0].len() {
                channels.iter().try_for_each(|channel| wav.write_sample(channel[frame])).unwrap();
            }
            wav.finalize().unwrap();
        }
        folder
    }

    #[test]
    fn the_late_menu_is_diagnosed_again_from_its_words() {
        let folder = copy_of("late-menu", &["call.flac", "events.jsonl"]);
        let log = folder.path().join("events.jsonl");
        let lines = fs::read_to_string(&log).unwrap();
        fs::write(
            &log,
            lines.split_inclusive('\n').filter(|line| !line.contains(r#""source": "recording""#)).collect::<String>(),
        )
        .unwrap();
        let failure = || report(&folder, &[])["summary"]["primary_failure"].clone();
        assert_ne!(failure()["code"], "AUDIO_AFTER_STATE_EXIT");
        transcribe(&folder, &[]);
        assert_eq!(failure()["code"], "AUDIO_AFTER_STATE_EXIT");
        assert_eq!(failure()["state_id"], "announce_menu");
    }

    #[test]
    fn a_recording_alone_gets_both_sides_which_follow_a_swap() {
        let folder = copy_of("healthy", &["call.flac"]);
        transcribe(&folder, &[]);
        let (usual, swapped) = (report(&folder, &[]), report(&folder, &["--agent-channel", "left"]));
        let (agent, caller) = (said(&usual, "agent"), said(&usual, "caller"));
        assert!(agent.contains("how can i help you") && agent.contains("anything else"), "{agent}");
        assert!(caller.contains("cake for friday") && !caller.contains("help"), "{caller}");
        assert_eq!((said(&swapped, "caller"), said(&swapped, "agent")), (agent, caller));
    }

    #[test]
    fn silence_hiss_and_ringing_yield_no_text() {
        let [_, agent] = voices();
        let mut seed = 1_u32;
        let mut hiss = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) as i16 / 8
        };
        let ring = |n: usize| (4000.0 * (n as f32 * 425.0 / RATE_HZ as f32 * std::f32::consts::TAU).sin()) as i16;
        let noise = |n: usize| match n / RATE_HZ as usize {
            1 => hiss(),
            4 | 6 => ring(n),
            _ => 0,
        };
        let noise: Vec<_> = (0..agent.len()).map(noise).collect();
        let silence = vec![0; agent.len()];
        let folder = folder_of(&[("quiet.wav", &[&silence, &agent]), ("noisy.wav", &[&noise, &silence])]);
        assert!(transcribe(&folder, &[]).contains("quiet.left.json (no speech)"));
        assert_eq!(written(&folder, "quiet.left.json") + &written(&folder, "noisy.left.json"), "");
        assert!(written(&folder, "quiet.right.json").contains("help you"));
    }

    #[test]
    fn a_mono_mix_gets_one_transcript() {
        let [caller, agent] = voices();
        let mix: Vec<_> = caller.iter().zip(&agent).map(|(a, b)| a / 2 + b / 2).collect();
        let folder = folder_of(&[("call.wav", &[&mix])]);
        transcribe(&folder, &[]);
        let words = texts(report(&folder, &[])["turns"].as_array().unwrap());
        assert!(words.contains("help you") && words.contains("friday"), "{words}");
    }

    #[test]
    fn what_is_done_is_skipped_and_the_users_transcript_is_kept() {
        let [caller, agent] = voices();
        let folder = folder_of(&[("caller.wav", &[&caller]), ("agent.wav", &[&agent])]);
        fs::write(folder.path().join("agent.srt"), "1\n00:00:00,200 --> 00:00:02,000\nMy own words\n").unwrap();
        assert!(transcribe(&folder, &[]).contains("1 transcript written"));
        assert!(transcribe(&folder, &[]).contains("0 transcripts written"));
        assert!(transcribe(&folder, &["--force"]).contains("1 transcript written"));
        let report = report(&folder, &[]);
        assert_eq!(said(&report, "agent"), "my own words");
        assert!(said(&report, "caller").contains("friday"));
    }

    #[test]
    fn a_model_that_cannot_be_had_is_named_with_the_remedy() {
        let folder = copy_of("healthy", &["call.flac"]);
        let with = |model| earwitness(&folder, &["transcribe", "call.flac", "--model", model]);
        assert_refused(&mut with("./absent"), "no such folder");
        assert_refused(&mut with("."), "config.json: missing");
        assert_refused(
            with("tiny").env("HF_HUB_CACHE", folder.path()).env("HF_HUB_OFFLINE", "1"),
            "not downloaded yet",
        );
        fs::write(folder.path().join("config.json"), "{}").unwrap();
        assert_refused(&mut with("."), "not a usable Whisper model");
    }
}
