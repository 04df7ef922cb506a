//! `earwitness transcribe`, run as a user would. With the `whisper` feature, the first run downloads whisper-tiny.

use std::fs;

use crate::common::workdir::Workdir;

/// A demo call with only these of its files.
fn copy_of(demo: &str, files: &[&str]) -> Workdir {
    let workdir = Workdir::copy_of(&format!("assets/demo/{demo}"));
    for unwanted in ["call.flac", "events.jsonl"].into_iter().filter(|file| !files.contains(file)) {
        fs::remove_file(workdir.path(unwanted)).unwrap();
    }
    workdir
}

#[test]
fn a_log_alone_has_nothing_to_transcribe() {
    let workdir = copy_of("healthy", &["events.jsonl"]);
    workdir.run("transcribe .").assert_refused(&["no call has a recording"]);
}

#[cfg(not(feature = "whisper"))]
#[test]
fn without_the_feature_it_says_how_to_get_it() {
    let workdir = copy_of("healthy", &["call.flac"]);
    workdir.run("transcribe .").assert_refused(&["--features whisper"]);
}

#[cfg(feature = "whisper")]
mod with_whisper {
    use std::sync::{Mutex, PoisonError};

    use serde_json::Value;

    use super::*;
    use crate::common::tape::wav;
    use crate::common::workdir::Run;

    const RATE_HZ: u32 = 8000;

    fn transcribe(workdir: &Workdir, more: &str) -> String {
        // The model uses every core, and is downloaded only once.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        workdir.out(&format!("transcribe . --model openai/whisper-tiny {more}"))
    }

    fn texts<'a>(lines: impl IntoIterator<Item = &'a Value>) -> String {
        lines.into_iter().filter_map(|line| line["text"].as_str()).collect::<Vec<_>>().join(" ").to_lowercase()
    }

    fn said(report: &Value, speaker: &str) -> String {
        texts(report["turns"].as_array().unwrap().iter().filter(|turn| turn["speaker"] == speaker))
    }

    fn written(workdir: &Workdir, name: &str) -> String {
        let file: Value = serde_json::from_slice(&fs::read(workdir.path(name)).unwrap()).unwrap();
        texts(file["segments"].as_array().unwrap())
    }

    /// The caller's and the agent's samples in the first 8 s of the healthy call.
    fn voices() -> [Vec<i16>; 2] {
        let workdir = copy_of("healthy", &["call.flac"]);
        ["caller", "agent"].map(|channel| {
            workdir.out(&format!("clip call.flac --to 8s --channel {channel} --out clip.wav"));
            hound::WavReader::open(workdir.path("clip.wav")).unwrap().samples().map(Result::unwrap).collect()
        })
    }

    fn desk_with(files: &[(&str, &[&[i16]])]) -> Workdir {
        let workdir = Workdir::new();
        for (name, channels) in files {
            let frames = (0..channels[0].len()).flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
            workdir.write(name, wav(channels.len() as u16, RATE_HZ, frames));
        }
        workdir
    }

    #[test]
    fn the_late_menu_is_diagnosed_again_from_its_words() {
        let workdir = copy_of("late-menu", &["call.flac", "events.jsonl"]);
        let log = workdir.path("events.jsonl");
        let lines = fs::read_to_string(&log).unwrap();
        fs::write(
            &log,
            lines.split_inclusive('\n').filter(|line| !line.contains(r#""source": "recording""#)).collect::<String>(),
        )
        .unwrap();
        let failure = || workdir.report(".")["summary"]["primary_failure"].clone();
        assert_ne!(failure()["code"], "AUDIO_AFTER_STATE_EXIT");
        transcribe(&workdir, "");
        assert_eq!(failure()["code"], "AUDIO_AFTER_STATE_EXIT");
        assert_eq!(failure()["state_id"], "announce_menu");
    }

    #[test]
    fn a_recording_alone_gets_both_sides_which_follow_a_swap() {
        let workdir = copy_of("healthy", &["call.flac"]);
        transcribe(&workdir, "");
        let (usual, swapped) = (workdir.report("."), workdir.report(". --agent-channel left"));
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
        let workdir = desk_with(&[("quiet.wav", &[&silence, &agent]), ("noisy.wav", &[&noise, &silence])]);
        assert!(transcribe(&workdir, "").contains("quiet.left.json (no speech)"));
        assert_eq!(written(&workdir, "quiet.left.json") + &written(&workdir, "noisy.left.json"), "");
        assert!(written(&workdir, "quiet.right.json").contains("help you"));
    }

    #[test]
    fn a_mono_mix_gets_one_transcript() {
        let [caller, agent] = voices();
        let mix: Vec<_> = caller.iter().zip(&agent).map(|(a, b)| a / 2 + b / 2).collect();
        let workdir = desk_with(&[("call.wav", &[&mix])]);
        transcribe(&workdir, "");
        let words = texts(workdir.report(".")["turns"].as_array().unwrap());
        assert!(words.contains("help you") && words.contains("friday"), "{words}");
    }

    #[test]
    fn what_is_done_is_skipped_and_the_users_transcript_is_kept() {
        let [caller, agent] = voices();
        let workdir = desk_with(&[("caller.wav", &[&caller]), ("agent.wav", &[&agent])]);
        fs::write(workdir.path("agent.srt"), "1\n00:00:00,200 --> 00:00:02,000\nMy own words\n").unwrap();
        assert!(transcribe(&workdir, "").contains("1 transcript written"));
        assert!(transcribe(&workdir, "").contains("0 transcripts written"));
        assert!(transcribe(&workdir, "--force").contains("1 transcript written"));
        let report = workdir.report(".");
        assert_eq!(said(&report, "agent"), "my own words");
        assert!(said(&report, "caller").contains("friday"));
    }

    #[test]
    fn a_model_that_cannot_be_had_is_named_with_the_remedy() {
        let workdir = copy_of("healthy", &["call.flac"]);
        let with = |model| workdir.command(&format!("transcribe call.flac --model {model}"));
        Run::of(&mut with("./absent")).assert_refused(&["no such folder"]);
        Run::of(&mut with(".")).assert_refused(&["config.json: missing"]);
        Run::of(with("tiny").env("HF_HUB_CACHE", workdir.path("")).env("HF_HUB_OFFLINE", "1"))
            .assert_refused(&["not downloaded yet"]);
        workdir.write("config.json", "{}");
        Run::of(&mut with(".")).assert_refused(&["not a usable Whisper model"]);
    }
}
