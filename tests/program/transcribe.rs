//! `earwitness transcribe`, run as a user would. The tests of the local model are ignored by default, since they download it.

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

mod with_a_server {
    use serde_json::{Value, json};

    use crate::common::call::Call;
    use crate::common::mock::{Mock, Response};
    use crate::common::workdir::{Run, Workdir};

    fn booking(name: &str) -> Call {
        Call::new(13_000)
            .named(name)
            .agent(200..1700, "Hello, how can I help?")
            .caller(2300..5000, "Well I was just wondering whether you have any tables.")
            .agent(5600..7000, "For how many?")
            .caller(7600..9400, "It is for fifty people.")
            .agent(10_000..12_000, "We have room for them.")
    }

    fn hearing(text: &'static str) -> Mock {
        Mock::start(move |_, _| Response::json(200, &json!({"text": text})))
    }

    fn misheard(report: &Value) -> Vec<&str> {
        let findings = report["summary"]["findings"].as_array().unwrap().iter();
        findings.filter(|it| it["code"] == "CALLER_MISHEARD").map(|it| it["message"].as_str().unwrap()).collect()
    }

    #[test]
    fn only_the_turn_with_a_value_is_a_key_turn_and_another_number_in_it_is_a_mishearing() {
        let (workdir, server) = (Workdir::with(&[booking("a")]), hearing("It is for 15 people."));
        let transcribe = |flags| workdir.out(&format!("transcribe calls --url {} --model any {flags}", server.url));
        assert!(transcribe("--key-turns --language en-GB").contains("1 segment of key turns"));
        let [request] = &server.received()[..] else { panic!("one turn is one request") };
        let body = String::from_utf8_lossy(&request.bytes);
        assert!(
            request.head.starts_with("post /v1/audio/transcriptions") && request.head.contains("multipart/form-data")
        );
        assert!(body.contains("name=\"language\"\r\n\r\nen\r\n") && body.contains("turn.wav") && body.contains("RIFF"));
        let expected = "The agent was given another number: \"fifty people\", where the recording has \"15 people\".";
        assert_eq!(misheard(&workdir.report("calls")), [expected]);

        assert!(transcribe("--key-turns").contains("0 transcripts written"));
        assert!(transcribe("").contains("2 transcripts written"));
        assert!(transcribe("--key-turns --force").contains("0 transcripts written"), "a whole transcript is kept");
    }

    #[test]
    fn every_calls_key_turns_come_before_the_rest_of_any() {
        let (workdir, server) = (Workdir::with(&[booking("a"), booking("b")]), hearing("Okay."));
        let out = workdir.out(&format!("transcribe calls --url {} --model any", server.url));
        let is_of_key_turns: Vec<bool> = out.lines().map(|line| line.contains("key turns")).collect();
        assert_eq!(is_of_key_turns, [true, true, true, false, false, false, false, false], "{out}");
    }

    #[test]
    fn the_judges_rules_on_keys_addresses_and_waiting_hold() {
        let workdir = Workdir::with(&[booking("a")]);
        let with_key = |url: &str, flags| {
            let mut command = workdir.command(&format!("transcribe calls --key-turns --url {url} {flags}"));
            Run::of(command.env("EARWITNESS_TRANSCRIBE_KEY", "hush-hush").env("EARWITNESS_JUDGE_KEY", "other"))
        };
        let refusing = Mock::start(|_, _| Response::json(401, &json!({"error": {"message": "bad key hush-hush"}})));
        with_key(&refusing.url, "").assert_refused(&["--model"]);
        with_key(&refusing.url, "--model any --redact").assert_refused(&["a voice cannot be redacted"]);
        assert!(refusing.received().is_empty());
        let refused = with_key(&refusing.url, "--model any");
        refused.assert_refused(&["HTTP 401", "EARWITNESS_TRANSCRIBE_KEY"]);
        assert!(!refused.err.contains("hush") && refusing.received()[0].head.contains("bearer hush-hush"));

        let (elsewhere, wordless) = (hearing("Okay."), Mock::start(|_, _| Response::json(200, &json!({}))));
        let location = format!("location: {}/audio/transcriptions", elsewhere.url);
        let redirecting = Mock::start(move |_, _| Response::json(307, &json!({})).with_header(&location));
        with_key(&redirecting.url, "--model any").assert_refused(&["HTTP 307"]);
        with_key(&wordless.url, "--model any").assert_refused(&["no `text`"]);
        assert!(elsewhere.received().is_empty());

        let busy_once = Mock::start(|_, earlier| match earlier {
            0 => Response::json(429, &json!({})).with_header("retry-after: 0"),
            _ => Response::json(200, &json!({"text": "Fifty."})),
        });
        assert!(with_key(&busy_once.url, "--model any").out.contains("1 transcript written"));
    }
}

#[cfg(feature = "whisper")]
mod with_whisper {
    use std::sync::{Mutex, PoisonError};

    use serde_json::Value;

    use super::*;
    use crate::common::tape::wav;
    use crate::common::workdir::Run;
    use crate::mono::{RATE_HZ, channels_of, mixed};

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
        channels_of("healthy").map(|samples| samples[..8 * RATE_HZ as usize].to_vec())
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
    #[ignore = "it downloads openai/whisper-tiny"]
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
    #[ignore = "it downloads openai/whisper-tiny"]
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
    #[ignore = "it downloads openai/whisper-tiny"]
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
    #[ignore = "it downloads openai/whisper-tiny"]
    fn a_mono_mix_gets_one_transcript_whose_words_go_to_their_voices() {
        let workdir = Workdir::new();
        workdir.write("call.wav", mixed(&channels_of("healthy")));
        assert!(transcribe(&workdir, "").contains("call.mix.json"));
        let (agent, caller) = (said(&workdir.report("."), "agent"), said(&workdir.report("."), "caller"));
        assert!(
            agent.contains("help you") && caller.contains("friday") && !caller.contains("help"),
            "{agent} / {caller}"
        );
    }

    #[test]
    #[ignore = "it downloads openai/whisper-tiny"]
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
