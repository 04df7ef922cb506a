//! `earwitness transcribe`, run as a user would. With the `whisper` feature, the first run downloads whisper-tiny.
#![cfg(test)]

mod common;

use std::fs;

use common::desk::Desk;

/// A demo call with only these of its files.
fn copy_of(demo: &str, files: &[&str]) -> Desk {
    let desk = Desk::copy_of(&format!("assets/demo/{demo}"));
    for unwanted in ["call.flac", "events.jsonl"].into_iter().filter(|file| !files.contains(file)) {
        fs::remove_file(desk.path(unwanted)).unwrap();
    }
    desk
}

#[test]
fn a_log_alone_has_nothing_to_transcribe() {
    let desk = copy_of("healthy", &["events.jsonl"]);
    desk.run("transcribe .").assert_refused(&["no call has a recording"]);
}

#[cfg(not(feature = "whisper"))]
#[test]
fn without_the_feature_it_says_how_to_get_it() {
    let desk = copy_of("healthy", &["call.flac"]);
    desk.run("transcribe .").assert_refused(&["--features whisper"]);
}

#[cfg(feature = "whisper")]
mod with_whisper {
    use std::sync::{Mutex, PoisonError};

    use serde_json::Value;

    use super::common::desk::Run;
    use super::common::tape::wav;
    use super::*;

    const RATE_HZ: u32 = 8000;

    fn transcribe(desk: &Desk, more: &str) -> String {
        // The model uses every core, and is downloaded only once.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        desk.out(&format!("transcribe . --model openai/whisper-tiny {more}"))
    }

    fn texts<'a>(lines: impl IntoIterator<Item = &'a Value>) -> String {
        lines.into_iter().filter_map(|line| line["text"].as_str()).collect::<Vec<_>>().join(" ").to_lowercase()
    }

    fn said(report: &Value, speaker: &str) -> String {
        texts(report["turns"].as_array().unwrap().iter().filter(|turn| turn["speaker"] == speaker))
    }

    fn written(desk: &Desk, name: &str) -> String {
        let file: Value = serde_json::from_slice(&fs::read(desk.path(name)).unwrap()).unwrap();
        texts(file["segments"].as_array().unwrap())
    }

    /// The caller's and the agent's samples in the first 8 s of the healthy call.
    fn voices() -> [Vec<i16>; 2] {
        let desk = copy_of("healthy", &["call.flac"]);
        ["caller", "agent"].map(|channel| {
            desk.out(&format!("clip call.flac --to 8s --channel {channel} --out clip.wav"));
            hound::WavReader::open(desk.path("clip.wav")).unwrap().samples().map(Result::unwrap).collect()
        })
    }

    fn desk_with(files: &[(&str, &[&[i16]])]) -> Desk {
        let desk = Desk::new();
        for (name, channels) in files {
            let frames = (0..channels[0].len()).flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
            desk.write(name, wav(channels.len() as u16, RATE_HZ, frames));
        }
        desk
    }

    #[test]
    fn the_late_menu_is_diagnosed_again_from_its_words() {
        let desk = copy_of("late-menu", &["call.flac", "events.jsonl"]);
        let log = desk.path("events.jsonl");
        let lines = fs::read_to_string(&log).unwrap();
        fs::write(
            &log,
            lines.split_inclusive('\n').filter(|line| !line.contains(r#""source": "recording""#)).collect::<String>(),
        )
        .unwrap();
        let failure = || desk.report(".")["summary"]["primary_failure"].clone();
        assert_ne!(failure()["code"], "AUDIO_AFTER_STATE_EXIT");
        transcribe(&desk, "");
        assert_eq!(failure()["code"], "AUDIO_AFTER_STATE_EXIT");
        assert_eq!(failure()["state_id"], "announce_menu");
    }

    #[test]
    fn a_recording_alone_gets_both_sides_which_follow_a_swap() {
        let desk = copy_of("healthy", &["call.flac"]);
        transcribe(&desk, "");
        let (usual, swapped) = (desk.report("."), desk.report(". --agent-channel left"));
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
        let desk = desk_with(&[("quiet.wav", &[&silence, &agent]), ("noisy.wav", &[&noise, &silence])]);
        assert!(transcribe(&desk, "").contains("quiet.left.json (no speech)"));
        assert_eq!(written(&desk, "quiet.left.json") + &written(&desk, "noisy.left.json"), "");
        assert!(written(&desk, "quiet.right.json").contains("help you"));
    }

    #[test]
    fn a_mono_mix_gets_one_transcript() {
        let [caller, agent] = voices();
        let mix: Vec<_> = caller.iter().zip(&agent).map(|(a, b)| a / 2 + b / 2).collect();
        let desk = desk_with(&[("call.wav", &[&mix])]);
        transcribe(&desk, "");
        let words = texts(desk.report(".")["turns"].as_array().unwrap());
        assert!(words.contains("help you") && words.contains("friday"), "{words}");
    }

    #[test]
    fn what_is_done_is_skipped_and_the_users_transcript_is_kept() {
        let [caller, agent] = voices();
        let desk = desk_with(&[("caller.wav", &[&caller]), ("agent.wav", &[&agent])]);
        fs::write(desk.path("agent.srt"), "1\n00:00:00,200 --> 00:00:02,000\nMy own words\n").unwrap();
        assert!(transcribe(&desk, "").contains("1 transcript written"));
        assert!(transcribe(&desk, "").contains("0 transcripts written"));
        assert!(transcribe(&desk, "--force").contains("1 transcript written"));
        let report = desk.report(".");
        assert_eq!(said(&report, "agent"), "my own words");
        assert!(said(&report, "caller").contains("friday"));
    }

    #[test]
    fn a_model_that_cannot_be_had_is_named_with_the_remedy() {
        let desk = copy_of("healthy", &["call.flac"]);
        let with = |model| desk.command(&format!("transcribe call.flac --model {model}"));
        Run::of(&mut with("./absent")).assert_refused(&["no such folder"]);
        Run::of(&mut with(".")).assert_refused(&["config.json: missing"]);
        Run::of(with("tiny").env("HF_HUB_CACHE", desk.path("")).env("HF_HUB_OFFLINE", "1"))
            .assert_refused(&["not downloaded yet"]);
        desk.write("config.json", "{}");
        Run::of(&mut with(".")).assert_refused(&["not a usable Whisper model"]);
    }
}
