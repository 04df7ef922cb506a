//! A mono mix, whose voices are told apart. The calls are the demo's, mixed down.

use std::fs;

use serde_json::{Value, json};

use crate::common::column;
use crate::common::heard::Heard;
use crate::common::tape::{noise, wav};
use crate::common::workdir::Workdir;

pub const RATE_HZ: u32 = 8000;

/// The caller's and the agent's samples.
pub fn channels_of(demo: &str) -> [Vec<i16>; 2] {
    let workdir = Workdir::copy_of(&format!("assets/demo/{demo}"));
    workdir.out("clip call.flac --from 0s --out clip.wav");
    let samples: Vec<i16> =
        hound::WavReader::open(workdir.path("clip.wav")).unwrap().samples().map(Result::unwrap).collect();
    [0, 1].map(|channel| samples.iter().copied().skip(channel).step_by(2).collect())
}

pub fn mixed([caller, agent]: &[Vec<i16>; 2]) -> Vec<u8> {
    wav(1, RATE_HZ, caller.iter().zip(agent).map(|(a, b)| a / 2 + b / 2))
}

/// The demo call with its log as `logged/`, and without as `alone/`. `two/` has its two channels.
fn mixes_of(demo: &str) -> Workdir {
    let (original, workdir) = (Workdir::copy_of(&format!("assets/demo/{demo}")), Workdir::new());
    let mix = mixed(&channels_of(demo));
    for folder in ["two", "logged"] {
        workdir.write(&format!("{folder}/events.jsonl"), original.read("events.jsonl"));
    }
    workdir.write("two/call.flac", fs::read(original.path("call.flac")).unwrap());
    workdir.write("logged/call.wav", &mix);
    workdir.write("alone/call.wav", &mix);
    workdir
}

fn speech(report: &Value, speaker: &str) -> Vec<[i64; 2]> {
    serde_json::from_value(report["speech"][speaker].clone()).unwrap()
}

/// How much of the speech on the two channels the mix gives to the same party.
fn agreeing_percent(two: &Value, mix: &Value) -> i64 {
    let (mut same_ms, mut all_ms) = (0, 0);
    for speaker in ["agent", "caller"] {
        for [start, end] in speech(two, speaker) {
            all_ms += end - start;
            same_ms += speech(mix, speaker).iter().map(|it| (end.min(it[1]) - start.max(it[0])).max(0)).sum::<i64>();
        }
    }
    same_ms * 100 / all_ms
}

#[test]
fn each_party_gets_its_own_speech_and_the_waits_are_those_of_two_channels() {
    let workdir = mixes_of("healthy");
    let two = workdir.report("two");
    assert_eq!(two["recording"]["voices"], "channels");
    for folder in ["logged", "alone"] {
        let mix = workdir.report(folder);
        assert_eq!((&mix["recording"]["voices"], &mix["summary"]["verdict"]), (&json!("separated"), &json!("ok")));
        assert!(agreeing_percent(&two, &mix) >= 95, "{folder}");
        let median_ms = |report: &Value| report["latency"]["first_audible_response"]["median_ms"].as_i64().unwrap();
        assert!((median_ms(&two) - median_ms(&mix)).abs() <= 200, "{folder}");
        let not_checked = column(&mix["summary"]["not_checked"], "code");
        assert!(
            ["AGENT_ECHO", "AGENT_TALKED_OVER_CALLER", "AGENT_DID_NOT_YIELD"].iter().all(|it| not_checked.contains(it))
        );
        assert!(!not_checked.contains(&"DEAD_AIR") && !not_checked.contains(&"CHOPPY_AUDIO"));
    }
}

#[test]
fn what_the_log_proves_stays_an_error_and_a_silence_is_played_as_the_whole_mix() {
    let workdir = mixes_of("broken-contract");
    let mix = workdir.report("logged");
    assert_eq!(mix["recording"]["voices"], "separated");
    let finding = &mix["summary"]["findings"][0];
    assert_eq!(
        [&finding["code"], &finding["severity"], &finding["channel"]],
        ["BROKEN_AUDIO_CONTRACT", "error", "both"]
    );
}

#[test]
fn a_reply_that_the_mix_lacks_is_an_error_and_the_callers_hiss_is_not_the_agents() {
    let workdir = mixes_of("healthy");
    let two = workdir.report("two");
    let samples_of = |speaker: &str| {
        let turn = two["turns"].as_array().unwrap().iter().filter(|turn| turn["speaker"] == speaker).nth(1).unwrap();
        let sample =
            |key: &str, margin_ms: i64| (turn[key].as_i64().unwrap() + margin_ms) as usize * RATE_HZ as usize / 1000;
        sample("start_ms", -100)..sample("end_ms", 100)
    };
    let [mut muted, mut hissing] = [(); 2].map(|()| channels_of("healthy"));
    muted[1][samples_of("agent")].fill(0);
    workdir.write("logged/call.wav", mixed(&muted));
    let finding = &workdir.report("logged")["summary"]["findings"][0];
    assert_eq!([&finding["code"], &finding["severity"]], ["AUDIO_SENT_BUT_SILENT", "error"]);

    hissing[0][samples_of("caller")].iter_mut().zip(noise(1)).for_each(|(sample, it)| *sample = (it * 8000.0) as i16);
    workdir.write("logged/call.wav", mixed(&hissing));
    let report = workdir.report("logged");
    assert_eq!(report["recording"]["voices"], "separated");
    assert!(!column(&report["summary"]["findings"], "code").contains(&"GARBLED_AUDIO"));
}

#[test]
fn a_clip_of_one_party_mutes_the_other_and_a_clip_of_both_is_the_mix() {
    let workdir = mixes_of("healthy");
    let [start, end] = speech(&workdir.report("two"), "caller")[0];
    let peak_db = |channel: &str| {
        workdir.out(&format!("clip alone --from {start}ms --to {end}ms --channel {channel} --out {channel}.wav"));
        Heard::in_file(&workdir.path(&format!("{channel}.wav"))).peak_db()
    };
    assert!(peak_db("agent") < -80 && peak_db("caller") > -30);
    assert_eq!(peak_db("both"), peak_db("caller"));
}

#[test]
fn the_words_say_which_voice_is_the_agent_and_a_channel_flag_does_not() {
    let workdir = mixes_of("healthy");
    let two = workdir.report("two");
    assert!(agreeing_percent(&two, &workdir.report("alone --agent-channel left")) >= 95);
    let line = |turn: &Value| {
        format!("{}: {}\n", if turn["speaker"] == "agent" { "Caller" } else { "Agent" }, turn["text"].as_str().unwrap())
    };
    workdir.write("alone/call.txt", two["turns"].as_array().unwrap().iter().map(line).collect::<String>());
    let reversed = workdir.report("alone");
    assert_eq!(reversed["recording"]["agent_channel_basis"], "words");
    assert!(agreeing_percent(&two, &reversed) <= 5);
}

#[test]
fn one_voice_is_not_split_and_gives_no_figure() {
    let (workdir, [_, agent]) = (Workdir::new(), channels_of("healthy"));
    workdir.write("call.wav", wav(1, RATE_HZ, agent.into_iter()));
    let report = workdir.report(".");
    assert_eq!(
        (&report["recording"]["voices"], &report["summary"]["verdict"]),
        (&json!("mixed"), &json!("unavailable"))
    );
    assert!(report["speech"].is_null() && report["latency"]["first_audible_response"]["median_ms"].is_null());
    assert!(workdir.out("report .").contains("could not be told apart"));
}

#[test]
fn the_voice_that_a_folder_shares_is_the_agent_even_where_the_caller_speaks_first() {
    let (workdir, [caller, agent]) = (Workdir::new(), channels_of("healthy"));
    // Played slower or faster, one voice becomes another person's.
    for (name, speed) in [("a", 0.72), ("b", 1.0), ("c", 1.3)] {
        let other: Vec<i16> = (0..).map_while(|at| caller.get((f64::from(at) * speed) as usize).copied()).collect();
        let halves = |voice: &[i16]| voice.chunks(voice.len().div_ceil(2)).map(<[i16]>::to_vec).collect::<Vec<_>>();
        let turns = halves(&other).into_iter().zip(halves(&agent)).flat_map(|(first, second)| [first, second]);
        workdir.write(&format!("calls/{name}.wav"), wav(1, RATE_HZ, turns.flatten()));
    }
    for report in workdir.reports("calls") {
        assert_eq!(report["recording"]["agent_channel_basis"], "folder");
        assert_eq!(report["turns"][0]["speaker"], "caller");
    }
}

#[test]
fn a_party_far_quieter_than_the_other_loses_no_turn() {
    let (workdir, [caller, agent]) = (Workdir::new(), channels_of("healthy"));
    for (name, divisor) in [("usual", 1), ("quiet", 40)] {
        let frames = caller.iter().zip(&agent).flat_map(|(&caller, &agent)| [caller, agent / divisor]);
        workdir.write(&format!("{name}/call.wav"), wav(2, RATE_HZ, frames));
    }
    assert!(agreeing_percent(&workdir.report("usual"), &workdir.report("quiet")) >= 97);
}
