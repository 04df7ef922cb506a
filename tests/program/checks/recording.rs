//! Can the recording be trusted? One long call, as different recorders would have kept it.

use serde_json::{Value, json};

use crate::checks::{Case, assert_judged};
use crate::common::call::Call;
use crate::common::tape::{Line, Sound, Speaker, Tape};
use crate::common::workdir::Workdir;
use crate::common::{assert_near, codes, column, stock};

/// Each state's entry, and how long its prompt and the caller's answer are. No shift makes one state fit another.
const STATES: [(&str, i64, i64, i64); 8] = [
    ("greet", 0, 2100, 1300),
    ("name", 5000, 1200, 2300),
    ("bike", 10_300, 2900, 900),
    ("fault", 15_700, 1500, 1700),
    ("day", 20_800, 2400, 700),
    ("hour", 25_600, 1000, 2600),
    ("price", 31_000, 3100, 1100),
    ("close", 36_900, 1700, 1400),
];
const END_MS: i64 = 41_500;

/// Every prompt is logged as sent, and all but that of the state `silent` are on the recording.
fn long_call(silent: Option<&str>) -> Call {
    STATES.into_iter().fold(Call::new(END_MS), |call, (id, at_ms, prompt_ms, answer_ms)| {
        let prompt = at_ms + 100..at_ms + 100 + prompt_ms;
        let call = call.state(at_ms, id).sends(prompt.clone(), &format!("What about the {id}?"));
        if silent == Some(id) {
            return call;
        }
        let answer = prompt.end + 600..prompt.end + 600 + answer_ms;
        call.sound(Speaker::Agent, prompt, Sound::VOICE).caller(answer, "The usual, please.")
    })
}

/// The agent's track is dead from `day` on, and the caller says `answer` to every prompt.
fn losing_the_agent(answer: &str) -> Call {
    let call = STATES.into_iter().fold(Call::new(END_MS), |call, (id, at_ms, prompt_ms, answer_ms)| {
        let end_ms = at_ms + 100 + prompt_ms;
        let asked = call.state(at_ms, id).agent(at_ms + 100..end_ms, &format!("What about the {id}?"));
        asked.caller(end_ms + 600..end_ms + 600 + answer_ms, answer)
    });
    call.sound(Speaker::Agent, 20_000..END_MS, Sound::Dropout)
}

/// Silence goes in before `fault` and before `price`.
fn in_steps(tape: Tape) -> Tape {
    tape.padded(30_800, 2600).padded(15_500, 1500)
}

fn report(call: &Call, tape: &Tape) -> Value {
    let workdir = Workdir::new();
    workdir.add(call, tape);
    workdir.report("calls")
}

/// The offset in force in the middle of each state's prompt.
#[track_caller]
fn assert_offsets(report: &Value, expected_ms: [i64; 8]) {
    let steps = report["recording"]["offsets"].as_array().unwrap();
    for ((_, at_ms, prompt_ms, _), expected_ms) in STATES.into_iter().zip(expected_ms) {
        let step = steps.iter().rfind(|step| step["from_ms"].as_i64() <= Some(at_ms + prompt_ms / 2)).unwrap();
        assert_near(step["offset_ms"].as_i64().unwrap(), expected_ms, 200);
    }
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let declaring = |recording| long_call(None).starting(json!({"recording": recording}));
    vec![
        Case::fires("LOG_DAMAGED", 5000, "a tool call with no id", stock::healthy().log(4000, "tool_call", json!({"name": "book"}))),
        Case::quiet("LOG_DAMAGED", "an event of the user's own", stock::healthy().log(4000, "heartbeat", json!({}))),
        Case::fires("RECORDING_DAMAGED", 20_500, "it ends half way", long_call(None)).recorded(|tape| tape.cut_to(0..20_500)),
        Case::quiet("RECORDING_DAMAGED", "it ends a moment early", long_call(None)).recorded(|tape| tape.cut_to(0..40_900)),

        Case::fires("RECORDING_MISALIGNED", 1000, "2.3 s late", long_call(None)).recorded(|tape| tape.padded(0, 2300)),
        Case::quiet("RECORDING_MISALIGNED", "the log says so", declaring(json!({"offset_ms": 2300}))).recorded(|tape| tape.padded(0, 2300)),
        Case::quiet("RECORDING_MISALIGNED", "ordinary travel time", long_call(None)).recorded(|tape| tape.padded(0, 200)),

        Case::fires("RECORDING_MISALIGNED", 16_000, "the agent's track alone comes early", long_call(None))
            .recorded(|tape| tape.moved_early(Speaker::Agent, 13_500, 1800)),

        Case::fires("CHANNEL_LOST", 30_000, "the caller goes on answering", losing_the_agent("The usual, please.")),
        Case::quiet("CHANNEL_LOST", "both channels last to the end", long_call(None)),

        Case::fires("CHANNELS_SWAPPED", 1000, "nothing says so", long_call(None)).recorded(Tape::swapped),
        Case::quiet("CHANNELS_SWAPPED", "the log says so", declaring(json!({"agent_channel": "left"}))).recorded(Tape::swapped),
    ]
}

#[test]
fn each_fault_of_a_recorder_is_told_from_its_look_alike() {
    assert_judged(&cases(), Line::PHONE);
}

#[test]
fn a_shift_is_measured_and_the_call_judged_on_the_corrected_recording() {
    let call = long_call(None);
    let tape = || call.tape(Line::PHONE);
    for (tape, offsets_ms) in [
        (tape().padded(0, 2300), [2300; 8]),
        (tape().cut_to(900..END_MS), [-900; 8]),
        (in_steps(tape()), [0, 0, 0, 1500, 1500, 1500, 4100, 4100]),
    ] {
        let report = report(&call, &tape);
        assert_offsets(&report, offsets_ms);
        assert_eq!((codes(&report), &report["summary"]["verdict"]), (vec!["RECORDING_MISALIGNED"], &json!("ok")));
    }
}

#[test]
fn correcting_steps_does_not_hide_a_silent_prompt() {
    for silent in ["name", "day", "price"] {
        let call = long_call(Some(silent));
        let report = report(&call, &in_steps(call.tape(Line::PHONE)));
        let expected = STATES.map(|(id, ..)| if id == silent { "silent" } else { "audible" });
        assert_eq!(column(&report["states"], "verdict"), expected);
        assert_eq!(report["summary"]["primary_failure"]["code"], "AUDIO_SENT_BUT_SILENT");
    }
}

#[test]
fn a_recording_that_is_both_swapped_and_late_is_corrected() {
    let call = long_call(None);
    let report = report(&call, &call.tape(Line::PHONE).swapped().padded(0, 1800));
    assert_offsets(&report, [1800; 8]);
    assert_eq!((&report["recording"]["agent_channel"], &report["summary"]["verdict"]), (&json!("left"), &json!("ok")));
}

#[test]
fn a_dead_agent_channel_is_the_recorders_fault_only_if_the_caller_still_heard() {
    for (answer, verdict) in [("The usual, please.", "unknown"), ("Hello?", "silent")] {
        let call = losing_the_agent(answer);
        let report = report(&call, &call.tape(Line::PHONE));
        assert_eq!(column(&report["states"], "verdict"), [["audible"; 4], [verdict; 4]].concat());
    }
}

#[test]
fn a_tone_in_place_of_a_prompt_is_not_that_prompt() {
    let call = long_call(Some("day")).sound(Speaker::Agent, 20_900..23_300, Sound::TONE);
    let report = report(&call, &call.tape(Line::PHONE));
    assert_eq!(
        (&report["states"][4]["verdict"], &report["summary"]["verdict"]),
        (&json!("unknown"), &json!("unavailable"))
    );
}

#[test]
fn states_past_the_recordings_end_are_unknown() {
    let call = long_call(None);
    let report = report(&call, &call.tape(Line::PHONE).cut_to(0..20_500));
    assert_eq!(column(&report["states"], "verdict"), [["audible"; 4], ["unknown"; 4]].concat());
}

#[test]
fn a_log_that_fits_nowhere_gives_unknown_and_not_silent() {
    let other_call = [(3000, 700), (9000, 500), (19_000, 800), (29_000, 600), (35_000, 500)].into_iter().fold(
        Call::new(END_MS),
        |call, (at_ms, length_ms)| {
            call.agent(at_ms..at_ms + length_ms, "Yes?").caller(at_ms + 1500..at_ms + 5500, "Well.")
        },
    );
    let report = report(&long_call(None), &other_call.tape(Line::PHONE));
    let verdicts = column(&report["states"], "verdict");
    assert!(verdicts.contains(&"unknown") && !verdicts.contains(&"silent"), "{verdicts:?}");
    assert!(!["ok", "broken"].map(Value::from).contains(&report["summary"]["verdict"]), "{}", report["summary"]);
}

#[test]
fn a_mono_mix_proves_silence_and_leaves_the_rest_unchecked() {
    let workdir = Workdir::new();
    let silent = stock::opening(6500).named("silent").state(4400, "ask").sends(4500..6000, "Which day suits you?");
    for (call, expected) in [(stock::healthy(), vec![]), (silent, vec!["AUDIO_SENT_BUT_SILENT"])] {
        workdir.add_log(&call);
        workdir.write(&format!("calls/{}/call.wav", call.name), call.tape(Line::PHONE).mix());
        let report = workdir.report(&format!("calls/{}", call.name));
        assert_eq!(codes(&report), expected);
        assert_eq!((&report["recording"]["agent_channel"], &report["speech"]), (&json!("mixed"), &Value::Null));
        assert!(column(&report["summary"]["not_checked"], "code").contains(&"AGENT_TALKED_OVER_CALLER"));
    }
}

#[test]
fn a_file_for_each_speaker_is_judged_like_stereo_even_at_two_rates() {
    let (workdir, call) = (Workdir::new(), stock::slow());
    workdir.add_log(&call);
    workdir.write("calls/slow/agent.wav", call.tape(Line { rate_hz: 24_000, ..Line::PHONE }).only(Speaker::Agent));
    workdir.write("calls/slow/caller.wav", call.tape(Line::PHONE).only(Speaker::Caller));
    let report = workdir.report("calls");
    assert_eq!((codes(&report), &report["recording"]["agent_channel"]), (vec!["DEAD_AIR"], &json!("own_file")));
    assert_near(report["summary"]["findings"][0]["start_ms"].as_i64().unwrap(), 3800, 40);
    assert_near(report["summary"]["findings"][0]["end_ms"].as_i64().unwrap(), 8800, 40);
}
