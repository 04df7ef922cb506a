use earwitness_model::call::ToolOutcome;
use earwitness_model::testing::seeded;
use proptest::prelude::*;

use super::*;

fn call(text: &str) -> Call {
    read(Path::new("events.jsonl"), text).unwrap()
}

const LOG: [&str; 7] = [
    r#"{"t_ms":0,"event":"call_start","session_id":7,"labels":{"try":2,"x":null}}"#,
    r#"{"t_ms":0,"event":"state_enter","state_id":"a"}"#,
    r#"{"t_ms":500,"event":"state_exit"}"#,
    r#"{"t_ms":500,"event":"state_enter","state_id":"b","expected_speech":null}"#,
    r#"{"t_ms":600,"event":"tool_call","id":1,"name":"book","arguments":"{\"day\":3}"}"#,
    r#"{"t_ms":600,"event":"tool_result","id":"1","status":"blocked"}"#,
    r#"{"t_ms":700.4,"event":"jitter","buffer":3}"#,
];

#[test]
fn a_bad_line_is_reported_with_its_number_and_key() {
    let bad = r#"{"t_ms":9,"event":"state_enter","state_id":"c","audio_policy":{"live_audio_allowed":"no"}}"#;
    let skipped = call(&format!("{}\n\n{bad}\n{{\"t_ms\":1,\"ev", LOG[1])).left_out;
    assert!(skipped[0].cause.starts_with("state_enter.audio_policy.live_audio_allowed"), "{skipped:?}");
    assert_eq!(
        (skipped[0].part.to_string(), skipped[1].to_string()),
        ("line 3".into(), "events.jsonl, line 4: it is cut short".into())
    );
    assert!(skipped.iter().all(|line| line.could_matter));
}

#[test]
fn an_unknown_value_is_reported_but_an_unknown_event_is_kept() {
    let call =
        call(&format!("{}\n{}\n{}", LOG[1], LOG[6], r#"{"t_ms":1,"event":"transcript","speaker":"bot","text":"hi"}"#));
    assert_eq!(call.raw[1].name, "jitter");
    let skipped = &call.left_out[..];
    assert!(matches!(skipped, [only] if only.cause.contains("transcript.speaker")), "{skipped:?}");
}

#[test]
fn other_spellings_of_a_value_are_read_and_call_text_is_left_alone() {
    let call = call(concat!(
        r#"{"t_ms":"5","event":"audio_pushed","source":" LIVE","duration_ms":"1200","chunks":NaN,"state_id":"Ask"}"#,
        "\n\u{feff}",
        r#"{"t_ms":6,"event":"model_output","text":"NaN 12","suppressed":"True"}"#,
    ));
    let (push, said) = (&call.pushes[0], &call.generations[0]);
    assert_eq!((push.at, push.duration_ms, push.chunks), (CallMs(5), Some(1200), None));
    assert_eq!((push.state_id.as_deref(), said.text.as_deref(), said.suppressed), (Some("Ask"), Some("NaN 12"), true));
    assert!(call.left_out.is_empty(), "{:?}", call.left_out);
}

#[test]
fn an_array_of_events_is_read_whole() {
    assert_eq!(read(Path::new("x"), &format!("[\n{}\n]", LOG.join(",\n"))).unwrap().raw.len(), LOG.len());
}

#[test]
fn wall_clock_times_count_from_call_start_in_any_zone() {
    let call = call(
        r#"{"ts":"2026-07-09T12:00:01.5Z","event":"state_enter","state_id":"a"}
           {"ts":"2026-07-09T07:00:00-05:00","event":"call_start"}"#,
    );
    assert_eq!(call.states[0].entered, CallMs(1500));
    assert_eq!(call.started_at.unwrap().to_string(), "2026-07-09T12:00:00Z");
}

#[test]
fn a_body_that_tells_of_a_failure_outranks_a_status_of_ok() {
    let result = r#"{"t_ms":700,"event":"tool_result","id":1,"status":"ok","result":{"success":false}}"#;
    assert_eq!(call(&[LOG[4], result].join("\n")).tool_calls[0].outcome, ToolOutcome::Error);
}

#[test]
fn two_calls_in_one_log_are_refused() {
    let text =
        [r#"{"t_ms":0,"event":"call_start","session_id":"a"}"#, r#"{"t_ms":0,"event":"call_start","session_id":"b"}"#];
    assert!(read(Path::new("x"), &text.join("\n")).unwrap_err().cause.contains("more than one call"));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_order_of_lines_does_not_matter(lines in Just(LOG.to_vec()).prop_shuffle()) {
        let call = call(&lines.join("\r\n"));
        prop_assert_eq!(call.session_id.as_deref(), Some("7"));
        prop_assert_eq!(call.states.iter().map(|state| state.exited).collect::<Vec<_>>(), [Some(CallMs(500)), None]);
        prop_assert_eq!(call.tool_calls[0].outcome, ToolOutcome::Blocked);
        prop_assert_eq!(&call.tool_calls[0].arguments, &Some(json!({"day": 3})));
    }

    #[test]
    fn a_damaged_line_costs_at_most_itself(which in 0..LOG.len(), at in 0..100_usize, junk in "[^\n]{0,6}") {
        let mut lines = LOG.map(str::to_owned);
        let at = at % lines[which].len();
        lines[which].replace_range(at..=at, &junk);
        let call = call(&lines.join("\n"));
        let skipped = call.left_out.iter().filter(|it| matches!(it.part, earwitness_model::left_out::Part::Line(_))).count();
        prop_assert!(skipped <= 1);
        prop_assert_eq!(call.raw.len() + skipped, LOG.len());
    }
}
