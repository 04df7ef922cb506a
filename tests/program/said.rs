//! Only what was played was said, and a caller who was never answered fails the gate.

use serde_json::{Value, json};

use crate::common::call::Call;
use crate::common::stock::opening;
use crate::common::tape::Sound;
use crate::common::tape::Speaker::{Agent, Caller};
use crate::common::workdir::Workdir;
use crate::common::{codes, column};

const NOTICE: &str = "This is the workshop, where we mend brakes and wheels all week. This call is recorded.";

/// What becomes of each rule: `kept`, `broken` or `not_checked`.
fn rulings(call: Call, rules: &[&str]) -> Vec<String> {
    let workdir = Workdir::with(&[call]);
    let rule = |(nth, keys): (usize, &&str)| format!("[[rule]]\nid = 'r{nth}'\n{keys}\n");
    workdir.write("calls/rules.toml", rules.iter().enumerate().map(rule).collect::<Vec<_>>().concat());
    let report = workdir.report("calls");
    (0..rules.len()).map(|nth| report["summary"]["rules"][format!("r{nth}")].as_str().unwrap().to_owned()).collect()
}

#[test]
fn rules_read_the_played_words_and_leave_those_at_the_cut_unchecked() {
    let sent = || opening(12_000).sends(4500..10_500, NOTICE);
    let rules = ["must_say = 'this is the'", "must_say = 'mend'", "must_say = 'recorded'", "never_say = 'recorded'"];
    let cut_off = sent().sound(Agent, 4500..6900, Sound::VOICE);
    let interrupted = cut_off.clone().caller(6500..8000, "One more thing.").log(6900, "barge_in", json!({}));
    assert_eq!(rulings(cut_off, &rules), ["kept", "not_checked", "broken", "kept"]);
    assert_eq!(rulings(interrupted, &rules), ["kept", "not_checked", "broken", "kept"]);
    assert_eq!(
        rulings(sent().sound(Agent, 6900..10_500, Sound::VOICE), &rules),
        ["broken", "not_checked", "kept", "broken"]
    );
    assert_eq!(rulings(sent(), &rules), ["broken", "broken", "broken", "kept"]);
}

#[test]
fn with_no_logged_length_the_recording_shows_where_the_words_stopped() {
    let rules = ["must_say = 'this is'", "must_say = 'recorded'"];
    let generated = opening(12_000).generates(4400, NOTICE).sound(Agent, 4500..6000, Sound::VOICE);
    assert_eq!(rulings(generated.log(4500, "audio_pushed", json!({})), &rules), ["kept", "broken"]);
    let only_text = Call::new(9000).generates(400, NOTICE).sound(Agent, 500..2000, Sound::VOICE);
    assert_eq!(rulings(only_text.caller(1700..3500, "One more thing."), &rules), ["kept", "broken"]);
}

#[test]
fn audio_that_cannot_hold_its_words_keeps_no_rule() {
    let rule = ["must_say = 'recorded'"];
    let half = opening(9000).generates(4400, NOTICE).pushes(4500..6500).sound(Agent, 4500..6500, Sound::VOICE);
    let with_a_hole = opening(12_000).agent(4500..10_500, NOTICE).sound(Agent, 6000..9500, Sound::Dropout);
    assert_eq!(rulings(half.clone(), &rule), ["not_checked"]);
    assert_eq!(rulings(with_a_hole, &rule), ["not_checked"]);
    assert_eq!(rulings(half.log(4450, "tts_output", json!({"duration_ms": 6000})), &rule), ["broken"]);
}

#[test]
fn the_silence_after_a_transfer_or_the_callers_thanks_is_no_error() {
    let asked = || opening(18_000).log(3900, "model_request", json!({}));
    let transferred =
        asked().agent(4500..6000, "I will transfer you now, please hold.").tool(6000..6100, "transfer_call");
    let thanked = asked().agent(4500..6000, "Bring it in on Friday.").caller(6500..7500, "Okay, thanks a lot.");
    let reports = Workdir::with(&[transferred.named("a"), thanked.named("b")]).reports("calls");
    assert_eq!([&reports[0]["summary"]["verdict"], &reports[1]["summary"]["verdict"]], ["ok", "suspect"]);
}

#[test]
fn a_pin_is_hidden_when_its_question_came_in_tokens() {
    let asked =
        ["What is", " your P", "IN?"].into_iter().fold(opening(9000), |call, token| call.generates(4400, token));
    let call = asked.pushes(4500..5500).sound(Agent, 4500..5500, Sound::VOICE).caller(6000..7500, "7391");
    assert!(!Workdir::with(&[call]).report("calls")["turns"].to_string().contains("7391"));
}

#[test]
fn a_claim_that_was_never_played_is_listed_and_makes_no_finding() {
    let call = opening(9000)
        .starting(json!({"tools": [{"name": "book_repair"}]}))
        .sends(4500..6500, "I have booked your repair.");
    let report = Workdir::with(&[call]).report("calls");
    assert_eq!((codes(&report), column(&report["claims"], "truth")), (vec!["AUDIO_SENT_BUT_SILENT"], vec!["unsaid"]));
}

#[test]
fn a_barge_in_excuses_no_later_reply() {
    let call = opening(12_000)
        .state(4000, "book")
        .caller(4100..5200, "And the chain too.")
        .log(4300, "barge_in", json!({}))
        .sends(5800..7200, "Which day suits you?");
    let report = Workdir::with(&[call]).report("calls");
    assert!(codes(&report).contains(&"AUDIO_SENT_BUT_SILENT"), "{}", report["summary"]);
    assert_eq!(report["turns"].as_array().unwrap().last().unwrap()["unsaid"], "Which day suits you?");
}

#[test]
fn a_word_that_is_dropped_for_a_caller_who_is_speaking_is_no_fault() {
    let call = opening(9000).caller(4400..7000, "And the chain is loose too.").sends(4800..6900, "Oh,");
    let call = call.log(6900, "barge_in", json!({})).agent(7400..8600, "Bring it in.");
    assert_eq!(Workdir::with(&[call]).report("calls")["summary"]["verdict"], "ok");
}

/// The caller's request ends at 3.8 s. After `silence_ms` they call out, and are answered.
fn unanswered(silence_ms: i64, steps: &[(&str, Value)]) -> Value {
    let at = 3800 + silence_ms;
    let mut call =
        opening(at + 3500).caller(at..at + 1200, "My brake, I said.").log(at + 1300, "end_of_turn", json!({}));
    for ((event, keys), nth) in steps.iter().zip(0..) {
        call = call.log(4000 + 100 * nth, event, keys.clone());
    }
    let call = call.log(at + 1400, "model_request", json!({})).agent(at + 1800..at + 3000, "Which day suits you?");
    Workdir::with(&[call]).report("calls")["summary"]["findings"][0].clone()
}

#[test]
fn a_caller_who_was_never_answered_is_an_error_of_the_step_that_is_missing() {
    let (ended, asked) = (("end_of_turn", json!({})), ("model_request", json!({})));
    let empty = ("model_output", json!({"text": ""}));
    let failed = ("error", json!({"stage": "model", "reason": "503"}));
    for (silence_ms, steps, severity, stage) in [
        (9000, vec![ended.clone(), asked.clone()], "error", "model"),
        (5000, vec![ended.clone(), asked.clone()], "warning", "model"),
        (3300, vec![ended.clone(), asked.clone(), empty], "error", "model"),
        (3300, vec![ended.clone(), asked, failed], "error", "model"),
        (5000, vec![ended], "error", "flow"),
        (9000, vec![], "error", "turn_detection"),
    ] {
        let finding = unanswered(silence_ms, &steps);
        let found = ["code", "severity", "stage"].map(|key| finding[key].as_str());
        assert_eq!(found, [Some("DEAD_AIR"), Some(severity), Some(stage)], "{steps:?}");
        assert_eq!(finding["turns"], json!(["caller-1"]));
        assert!(!finding["suggested_fix"].as_str().unwrap().to_lowercase().contains("log "), "{finding}");
    }
}

#[test]
fn the_log_alone_proves_that_a_failed_model_never_answered() {
    let workdir = Workdir::new();
    workdir.add_log(&opening(12_000).log(4200, "error", json!({"stage": "model", "reason": "503"})));
    assert_eq!(codes(&workdir.report("calls")), ["DEAD_AIR"]);
    assert_eq!(workdir.run("gate calls --allow-unavailable").code, 1);
}

#[test]
fn a_clip_that_plays_late_has_its_own_words() {
    let report = Workdir::copy_of("assets/demo/late-menu").report(".");
    let turns = report["turns"].as_array().unwrap();
    let at =
        |words: &str| turns.iter().find(|turn| turn["text"].to_string().contains(words)).unwrap()["start_ms"].as_i64();
    assert!(at("For cakes") < Some(10_000) && at("Which would") > Some(14_000));
    assert!(turns.iter().all(|turn| turn["unsaid"].is_null()), "{turns:?}");
}

#[test]
fn a_slow_answer_is_a_warning_however_slow() {
    let report = Workdir::with(&[opening(16_000).agent(14_000..15_500, "Which day suits you?")]).report("calls");
    assert_eq!(column(&report["summary"]["findings"], "severity"), ["warning"]);
}

#[test]
fn a_caller_who_is_not_heard_twice_is_an_error() {
    let call = opening(18_000)
        .agent(4500..6000, "Which day suits you?")
        .sound(Caller, 6600..7600, Sound::VOICE)
        .sound(Caller, 11_000..12_000, Sound::VOICE)
        .caller(15_500..16_700, "I said Friday.");
    let report = Workdir::with(&[call]).report("calls");
    assert_eq!(codes(&report), ["CALLER_NOT_HEARD"; 2]);
    assert_eq!(column(&report["summary"]["findings"], "severity"), ["warning", "error"]);
}

#[test]
fn synthesis_that_fails_half_way_loses_the_rest() {
    let call = opening(10_000)
        .generates(4300, "Friday it is. And what is your telephone number?")
        .log(4400, "tts_output", json!({"duration_ms": 900}))
        .log(4600, "error", json!({"stage": "tts", "reason": "503"}))
        .pushes(4500..5400)
        .sound(Agent, 4500..5400, Sound::VOICE);
    let report = Workdir::with(&[call]).report("calls");
    assert_eq!(codes(&report), ["MODEL_GENERATED_BUT_NOT_SENT"]);
    assert!(report["turns"][2]["unsaid"].as_str().unwrap().ends_with("telephone number?"));
}

#[test]
fn a_recorder_that_failed_keeps_a_call_from_passing() {
    let call = opening(6500).agent(4500..6000, "Which day suits you?");
    let call = call.log(10, "error", json!({"stage": "recorder", "reason": "this version is not supported"}));
    let workdir = Workdir::with(&[call.log(20, "labels", json!({"labels": {"voice": "alto"}}))]);
    let report = workdir.report("calls");
    assert_eq!((codes(&report), workdir.run("gate calls").code), (vec!["LOG_DAMAGED"], 1));
    assert_eq!(report["labels"]["voice"], "alto");
}

#[test]
fn a_recording_without_the_agent_is_not_ok() {
    let call = Call::new(9000).sound(Caller, 500..2000, Sound::VOICE).sound(Caller, 5000..6500, Sound::VOICE);
    let workdir = Workdir::with(&[call]);
    assert_eq!(workdir.report("calls/call/call.wav")["summary"]["verdict"], "unavailable");
}

#[test]
fn text_that_follows_the_end_of_the_audio_was_not_played_with_it() {
    let promised = opening(12_000).agent(4500..5600, "One moment please.").log(5600, "audio_done", json!({}));
    let report = Workdir::with(&[promised.generates(5600, "Your repair is booked for Friday at ten.")]).report("calls");
    assert_eq!(codes(&report), ["MODEL_GENERATED_BUT_NOT_SENT"]);
}
