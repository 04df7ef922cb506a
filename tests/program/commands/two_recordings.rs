//! The server's recording of a call, set beside the carrier's.

use serde_json::{Value, json};

use crate::common::call::Call;
use crate::common::tape::{Line, Sound, Speaker, Tape};
use crate::common::workdir::Workdir;
use crate::common::{assert_near, codes};

/// No two turns are equally long, so that only one offset fits.
fn call() -> Call {
    Call::new(21_000)
        .starting(json!({"recording": {"tap": "server"}}))
        .state(0, "talk")
        .agent(100..2200, "Cycle workshop, how can I help?")
        .caller(3000..4300, "My back brake is rubbing.")
        .agent(5200..8200, "We can look at that. Which day suits you?")
        .caller(9200..11_400, "Friday would be best, in the morning.")
        .agent(12_300..13_800, "Friday is free.")
        .caller(14_800..15_700, "Lovely.")
        .agent(16_600..19_100, "See you then, and goodbye.")
}

fn with_carrier(tape: &Tape) -> Value {
    let workdir = Workdir::with(&[call()]);
    workdir.write("far.wav", tape.stereo());
    workdir.report("calls --carrier-recording far.wav")
}

fn only_finding(report: &Value) -> (&str, &str, &str) {
    let [finding] = &report["summary"]["findings"].as_array().unwrap()[..] else { panic!("{}", report["summary"]) };
    let text = |key: &str| finding[key].as_str().unwrap();
    (text("code"), text("stage"), text("recording"))
}

#[test]
fn a_carriers_own_start_layout_and_delay_are_found_and_are_no_fault() {
    let tape = call().tape(Line::PHONE).padded(0, 4000).moved_early(Speaker::Caller, 0, 300).swapped();
    let report = with_carrier(&tape);
    assert_eq!((codes(&report), &report["carrier_recording"]["agent_channel"]), (vec![], &json!("left")));
    assert_near(report["carrier_recording"]["round_trip_ms"].as_i64().unwrap(), 300, 60);
    assert_eq!(report["summary"]["headline"], "Every reply reached the caller's line.");
}

#[test]
fn what_only_the_carrier_lacks_is_the_carriers_fault() {
    let without = |span| with_carrier(&call().sound(Speaker::Agent, span, Sound::Dropout).tape(Line::PHONE));
    let lost = without(12_200..13_900);
    assert_eq!(only_finding(&lost), ("AUDIO_SENT_BUT_SILENT", "carrier", "carrier"));
    assert_eq!([&lost["replies"][2]["recorded"], &lost["replies"][2]["at_carrier"]], [true, false]);
    assert_eq!(only_finding(&without(6600..8300)), ("REPLY_CUT_OFF", "carrier", "carrier"));
}

#[test]
fn a_reply_that_plays_on_over_the_caller_is_the_carriers_fault() {
    let tape = call().sound(Speaker::Agent, 8200..11_300, Sound::VOICE).tape(Line::PHONE);
    assert_eq!(only_finding(&with_carrier(&tape)), ("AGENT_DID_NOT_YIELD", "carrier", "carrier"));
}

#[test]
fn a_recording_of_another_call_proves_nothing() {
    let other = Call::new(21_000).agent(500..1100, "Yes?").caller(4800..5200, "No.").agent(19_500..20_200, "Bye.");
    let report = with_carrier(&other.tape(Line::PHONE));
    assert_eq!((codes(&report), &report["summary"]["verdict"]), (vec![], &json!("unavailable")));
}

#[test]
fn the_flag_for_the_tap_outranks_the_log_and_the_log_the_config() {
    let workdir = Workdir::with(&[call()]);
    workdir.write("earwitness.toml", "recording.tap = 'carrier'");
    assert_eq!(workdir.report("calls")["recording"]["tap"], "server");
    assert_eq!(workdir.report("calls --tap carrier")["recording"]["tap"], "carrier");
}
