//! Each kind of rule on one small call.

use std::path::Path;

use serde_json::{Value, json};

use super::{RuleOutcome, file};
use crate::checks::Missing;
use crate::evidence::{CallParts, Evidence};

pub fn said(at_ms: i64, speaker: &str, text: &str) -> Value {
    json!({"t_ms": at_ms, "event": "transcript", "speaker": speaker, "text": text, "end_ms": at_ms + 900})
}

fn tool(at_ms: i64, name: &str, status: &str) -> [Value; 2] {
    let arguments = json!({"day": "Monday", "bikes": 2});
    [
        json!({"t_ms": at_ms, "event": "tool_call", "id": name, "name": name, "arguments": arguments}),
        json!({"t_ms": at_ms + 200, "event": "tool_result", "id": name, "status": status}),
    ]
}

fn bike_hire() -> Vec<Value> {
    let mut events = vec![
        json!({"t_ms": 0, "event": "call_start", "labels": {"scenario": "hire", "build": "7"}}),
        json!({"t_ms": 0, "event": "state_enter", "state_id": "greet"}),
        said(100, "agent", "Harbour Bikes. This call is"),
        said(1000, "agent", "being recorded."),
        said(2000, "caller", "Two bikes for Monday, please."),
        json!({"t_ms": 3000, "event": "state_enter", "state_id": "reserve"}),
        said(7000, "agent", "Done. Do you need helmets?"),
        json!({"t_ms": 9000, "event": "assessment", "name": "polite", "value": true}),
        json!({"t_ms": 9000, "event": "assessment", "name": "upsold", "value": "fail"}),
        json!({"t_ms": 9000, "event": "assessment", "name": "score", "value": 4}),
        json!({"t_ms": 9000, "event": "call_end"}),
    ];
    events.extend(tool(3100, "find_stock", "ok"));
    events.extend(tool(4000, "take_deposit", "error"));
    events.extend(tool(5000, "reserve_bikes", "ok"));
    events.extend(tool(6000, "send_text", "unknown"));
    events
}

pub fn evidence(events: &[Value]) -> Evidence {
    let lines: Vec<String> = events.iter().map(Value::to_string).collect();
    let mut call = earwitness_import::native::read(Path::new("events.jsonl"), &lines.join("\n")).unwrap();
    call.sort();
    crate::evidence::join_pieces(&mut call);
    let config = earwitness_model::config::Config::default();
    let lexicon = crate::wording::Lexicon::new(&config.phrases).unwrap();
    Evidence::gather(CallParts { call: Some(call), ..CallParts::default() }, &config, &lexicon)
}

fn outcome(keys: &str, events: &[Value], is_unfinished: bool) -> String {
    let rules = file::parse(Path::new("rules.toml"), &format!("[[rule]]\nid = 'r'\n{keys}")).unwrap();
    match rules[0].judge(&evidence(events), is_unfinished) {
        RuleOutcome::DoesNotApply => "does not apply".to_owned(),
        RuleOutcome::Applies(Err(Missing(what))) => format!("needs {what}"),
        RuleOutcome::Applies(Ok(hits)) => hits.first().map_or("kept".to_owned(), |hit| hit.message.clone()),
    }
}

#[track_caller]
fn assert_outcomes(events: &[Value], expected: &[(&str, &str)]) {
    for (keys, words) in expected {
        let outcome = outcome(keys, events, false);
        assert!(outcome.contains(words), "{keys}: {outcome}");
    }
}

#[test]
fn rules_about_words() {
    let expected = [
        ("must_say = 'call is being recorded'", "kept"),
        ("must_say = ['helmet*']\nbefore_call = 'reserve_*'", "called at 0:05.0; it was said at 0:07.0"),
        ("must_say = ['helmet*']\nbefore_call = 'cancel_*'", "does not apply"),
        ("must_say = 'recorded'\nafter_caller_says = 'bikes'", "did not say \"recorded\" after the caller said"),
        ("must_say = 'price'\nafter_caller_says = 'how much'", "does not apply"),
        ("never_say = 'monday'", "kept"),
        ("never_say = 'monday'\nspeaker = 'caller'", "the caller said \"Two bikes"),
        ("never_say = 'helmets'", "the agent said \"Do you need helmets?\""),
        ("never_say = 'helmets'\nstate = 'greet'", "kept"),
        ("never_say = 'helmets'\nstate = 'reserve'\nabout = 'We have none.'", " in reserve. We have none."),
        ("never_say = 'helmets'\nstate = 'pay'", "does not apply"),
    ];
    assert_outcomes(&bike_hire(), &expected);
}

#[test]
fn rules_about_tools() {
    let expected = [
        ("must_call = 'find_*'\nbefore_call = 'reserve_bikes'", "kept"),
        ("must_call = 'reserve_*'\nbefore_call = 'find_stock'", "no call of reserve_* succeeded before find_stock"),
        ("must_call = 'take_deposit'", "ended as error"),
        ("must_call = 'send_text'", "needs the result of send_text"),
        ("must_call = 'reserve_bikes'\narguments = { day = 'monday', bikes = 2 }", "kept"),
        ("must_call = 'reserve_bikes'\narguments = { bikes = 3 }", "had bikes = 2"),
        ("never_call = 'takeDeposit'", "called take_deposit"),
        ("never_call = 'take_*'", "called take_deposit (error)"),
        ("never_call = 'take_*'\narguments = { day = 'Sunday' }", "kept"),
    ];
    assert_outcomes(&bike_hire(), &expected);
}

#[test]
fn a_rule_with_a_time_limit_counts_from_the_end_of_the_callers_words() {
    let expected = [
        ("must_say = 'helmets'\nafter_caller_says = 'bikes'\nwithin_s = 5", "kept"),
        ("must_say = 'helmets'\nafter_caller_says = 'bikes'\nwithin_s = 3", "it was said at 0:07.0"),
        ("must_call = 'reserve_*'\nafter_caller_says = 'bikes'\nwithin_s = 1.5", "succeeded within 1.5 s after"),
        ("never_say = 'helmets'\nafter_caller_says = 'bikes'\nwithin_s = 3", "kept"),
    ];
    assert_outcomes(&bike_hire(), &expected);
    assert!(outcome(expected[1].0, &bike_hire(), true).contains("did not say"), "its time has run out already");
}

#[test]
fn rules_about_grades_and_labels() {
    let expected = [
        ("assessment = 'polite'", "kept"),
        ("assessment = 'upsold'\nlabels = { scenario = 'hire', build = 7 }", "the grade upsold is fail"),
        ("assessment = 'upsold'\nlabels = { scenario = 'repair' }", "does not apply"),
        ("assessment = 'score'", "needs a grade score that is true or false"),
        ("assessment = 'brief'", "needs a logged grade"),
    ];
    assert_outcomes(&bike_hire(), &expected);
}

#[test]
fn missing_evidence_is_never_a_pass() {
    let expected = [
        ("never_say = 'sorry'", "needs a transcript of the agent"),
        ("never_call = 'refund'", "needs a log that declares or calls a tool"),
        ("never_say = 'sorry'\nspeaker = 'caller'\nstate = 'pay'", "needs a log with states"),
        ("must_call = 'refund'\nafter_caller_says = 'refund'\nbefore_call = 'x'", "does not apply"),
    ];
    assert_outcomes(&[said(0, "caller", "Hello?")], &expected);
}

#[test]
fn an_unfinished_call_may_still_keep_a_rule() {
    assert_eq!(outcome("must_say = 'goodbye'", &bike_hire(), true), "needs a call that has ended");
}

#[test]
fn a_phrase_runs_on_under_a_listeners_noise() {
    let events = [said(0, "agent", "This call is"), said(1000, "caller", "Mhm."), said(2000, "agent", "recorded.")];
    assert_outcomes(&events, &[("must_say = 'call is recorded'", "kept")]);
}
