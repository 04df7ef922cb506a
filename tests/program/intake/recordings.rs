//! Lengths, channels and the sound say what two recordings are to each other.

use serde_json::Value;

use crate::common::call::Call;
use crate::common::tape::Speaker::{Agent, Caller};
use crate::common::tape::{Line, Sound, Tape};
use crate::common::workdir::Workdir;
use crate::common::{codes, stock};

fn tape(call: &Call) -> Tape {
    call.tape(Line::PHONE)
}

/// Where each call's agent is, in a folder of these files.
fn layouts(files: &[(&str, Vec<u8>)]) -> Vec<Value> {
    let dir = Workdir::new();
    for (name, bytes) in files {
        dir.write(&format!("calls/{name}"), bytes);
    }
    dir.reports("calls").iter().map(|report| report["recording"]["agent_channel"].clone()).collect()
}

#[test]
fn a_copy_is_as_long_as_its_original_and_sounds_like_it() {
    let (slow, healthy) = (tape(&stock::slow()), tape(&stock::healthy()));
    assert_eq!(layouts(&[("a.wav", slow.mix()), ("a_dual.wav", slow.stereo())]), ["right"]);
    assert_eq!(layouts(&[("mono/a.wav", slow.stereo()), ("stereo/a.wav", slow.mix())]), ["right"]);
    assert_eq!(layouts(&[("a.wav", slow.stereo()), ("a_multi.wav", healthy.stereo())]).len(), 2);
    let mut other = Tape::blank(10_800, Line::PHONE);
    other.record(Agent, 500..9000, Sound::Whistle(300.0));
    assert_eq!(layouts(&[("a.wav", slow.stereo()), ("a_multi.wav", other.stereo())]).len(), 2);
}

#[test]
fn sides_have_one_party_each_and_show_more_than_their_mix() {
    let slow = tape(&stock::slow());
    let [agent, caller] = [Agent, Caller].map(|speaker| slow.only(speaker));
    let beside_mix = [("7_assistant.wav", agent.clone()), ("7_user.wav", caller.clone()), ("7.wav", slow.mix())];
    assert_eq!(layouts(&beside_mix), ["own_file"]);
    assert_eq!(layouts(&[("output.wav", agent), ("input.wav", caller)]), ["own_file"]);
    assert_eq!(layouts(&[("ask_for_agent.wav", slow.stereo()), ("ask_for_human.wav", slow.stereo())]).len(), 2);
    assert_eq!(layouts(&[("check-out.wav", slow.mix()), ("check-in.wav", tape(&stock::healthy()).mix())]).len(), 2);
    assert_eq!(layouts(&[("angry_customer.wav", slow.mix()), ("angry_patient.wav", slow.mix())]).len(), 2);
}

#[test]
fn a_clip_belongs_to_the_call_that_holds_its_sound() {
    let (dir, slow) = (Workdir::new(), tape(&stock::slow()));
    dir.write("7/call.wav", slow.stereo());
    dir.write("7/agent_turn_1.wav", slow.clone().cut_to(0..2000).only(Agent));
    dir.write("7/caller_turn_1.wav", slow.cut_to(2000..4000).only(Caller));
    assert_eq!(dir.report("7")["summary"]["missing_evidence"], serde_json::json!([]));
    let mut stray = Tape::blank(3000, Line::PHONE);
    stray.record(Agent, 0..3000, Sound::Whistle(300.0));
    dir.write("7/agent_turn_2.wav", stray.only(Agent));
    assert!(dir.report("7")["summary"]["missing_evidence"][0]["why"].as_str().unwrap().contains("agent_turn_2.wav"));
}

#[test]
fn a_word_in_a_calls_name_proves_no_tap() {
    let dir = Workdir::new();
    dir.write("new_insurance_carrier.wav", tape(&stock::healthy()).stereo());
    assert_eq!(dir.report("new_insurance_carrier.wav")["recording"]["tap"], Value::Null);
}

#[test]
fn replies_that_lie_end_to_end_are_the_recorders_fault() {
    let (dir, mut tape, mut transcript) = (Workdir::new(), Tape::blank(40_000, Line::PHONE), String::new());
    for exchange in 0..4 {
        tape.record(Agent, exchange * 3400..exchange * 3400 + 2800, Sound::VOICE);
        tape.record(Caller, exchange * 9000 + 4500..exchange * 9000 + 6000, Sound::VOICE);
        transcript += [
            "Agent: Thank you, and which of the two bicycles is that one?\nCaller: It is the old green one.\n",
            "Agent: Very good, and what day of the week would suit you best?\nCaller: Any day but Friday is fine.\n",
        ][exchange as usize % 2];
    }
    dir.write("7/call.wav", tape.stereo());
    dir.write("7/transcript.txt", transcript);
    assert_eq!(codes(&dir.report("7")), ["RECORDING_DAMAGED"]);
    assert_eq!(dir.run("gate 7").code, 1);
}
