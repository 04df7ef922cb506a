//! Replies in logs with no recording, written as the lines of a log.

use std::path::Path;

use earwitness_model::call::Stage;
use earwitness_model::config::Config;

use super::{LossPoint, Reply};
use crate::evidence::{CallParts, Evidence};
use crate::wording::Lexicon;

/// Each event is `time name` and then its other keys, if any.
fn replies(events: &[&str]) -> Vec<Reply> {
    let line = |event: &&str| {
        let mut parts = event.splitn(3, ' ');
        let (at, name, keys) = (parts.next().unwrap(), parts.next().unwrap(), parts.next().unwrap_or(r#""k": 0"#));
        format!(r#"{{"t_ms": {at}, "event": "{name}", {keys}}}"#)
    };
    let text = events.iter().map(line).collect::<Vec<_>>().join("\n");
    let mut call = earwitness_import::native::read(Path::new("events.jsonl"), &text).unwrap();
    call.sort();
    crate::evidence::join_pieces(&mut call);
    let config = Config::default();
    let parts = CallParts { call: Some(call), ..CallParts::default() };
    Evidence::gather(parts, &config, &Lexicon::new(&config.phrases).unwrap()).replies
}

/// A greeting that works, a question that ends at 5 s, then `middle`, and a last reply that works.
fn around(middle: &[&str]) -> Vec<Reply> {
    let before = [
        r#"0 model_output "text": "Cycle workshop.""#,
        r#"200 tts_output "duration_ms": 1000, "peak_dbfs": -6"#,
        r#"200 audio_pushed "duration_ms": 1000"#,
        r#"3000 transcript "speaker": "caller", "text": "When do you open?", "end_ms": 5000"#,
    ];
    let after = [
        r#"20000 transcript "speaker": "caller", "text": "Thanks.", "end_ms": 20500"#,
        "20900 model_request",
        r#"21000 model_output "text": "Goodbye.""#,
        r#"21200 tts_output "duration_ms": 800"#,
        r#"21200 audio_pushed "duration_ms": 800"#,
        "23000 call_end",
    ];
    replies(&[&before, middle, &after].concat())
}

fn losses(replies: &[Reply]) -> Vec<(&str, LossPoint, Vec<Stage>)> {
    let lost = replies.iter().filter_map(|reply| reply.text.as_deref().zip(reply.loss.as_ref()));
    lost.map(|(text, loss)| (text, loss.point, loss.stages.clone())).collect()
}

const AT_NINE: &str = r#"5800 model_output "text": "At nine.""#;

#[test]
fn the_last_step_that_worked_names_the_stage() {
    let lost_in = |stage| vec![("At nine.", LossPoint::BeforeSending, vec![stage])];
    assert_eq!(losses(&around(&[AT_NINE])), lost_in(Stage::Tts));
    assert_eq!(losses(&around(&[AT_NINE, r#"6000 tts_output "duration_ms": 900"#])), lost_in(Stage::Pipeline));
    let refused = r#"6100 error "stage": "transport", "reason": "socket closed""#;
    assert_eq!(
        losses(&around(&[AT_NINE, r#"6000 tts_output "duration_ms": 900"#, refused])),
        lost_in(Stage::Transport)
    );
}

#[test]
fn a_barge_in_excuses_a_reply_only_before_it_was_due() {
    assert_eq!(losses(&around(&[AT_NINE, "6100 barge_in"])), []);
    assert_eq!(losses(&around(&[AT_NINE, "8500 barge_in"])).len(), 1);
}

#[test]
fn a_later_reply_does_not_hide_a_lost_one() {
    let prompt = [r#"12000 model_output "text": "Are you there?""#, r#"12200 audio_pushed "duration_ms": 900"#];
    assert_eq!(losses(&around(&[AT_NINE, prompt[0], prompt[1]])).len(), 1);
}

#[test]
fn an_announcement_does_not_hide_the_loss_of_the_answer_after_it() {
    let replies = around(&[
        r#"5500 model_output "text": "One moment.""#,
        r#"5510 tool_call "id": "1", "name": "hours""#,
        r#"5520 tool_result "id": "1""#,
        "5530 model_request",
        r#"5700 audio_pushed "duration_ms": 700"#,
        r#"6000 model_output "text": "We open at nine on weekdays and at ten on Saturdays.""#,
    ]);
    assert_eq!(losses(&replies).iter().map(|loss| &loss.0[..7]).collect::<Vec<_>>(), ["We open"]);
}

#[test]
fn text_that_is_streamed_queued_or_stamped_late_is_not_lost() {
    let push = r#"6000 audio_pushed "duration_ms": 3000"#;
    let streamed = around(&[r#"5700 model_output "text": "At""#, r#"5750 model_output "text": "nine.""#, push]);
    assert_eq!((streamed.len(), streamed[1].text.as_deref()), (3, Some("At nine.")));
    let queued = around(&[r#"5300 model_output "text": "Well.""#, "5400 model_request", AT_NINE, push]);
    let late = around(&[push, r#"9100 model_output "text": "At nine.""#]);
    assert_eq!([losses(&streamed), losses(&queued), losses(&late)], [[], [], []]);
}

#[test]
fn an_id_joins_what_order_would_not() {
    let replies = around(&[
        r#"5500 model_output "text": "First.", "reply_id": "a""#,
        r#"5600 model_output "text": "Second.", "reply_id": "b""#,
        r#"5800 audio_pushed "duration_ms": 700, "reply_id": "a""#,
    ]);
    assert_eq!(losses(&replies).iter().map(|loss| loss.0).collect::<Vec<_>>(), ["Second."]);
}

#[test]
fn stages_that_overlap_are_counted_once_and_one_that_is_not_logged_is_absent() {
    let replies = around(&[
        r#"5400 stage_timing "stage": "transcription", "duration_ms": 400"#,
        "5500 model_request",
        "5700 end_of_turn",
        r#"6500 model_output "text": "At nine.""#,
        r#"6700 tts_output "duration_ms": 900"#,
        r#"7000 audio_pushed "duration_ms": 900"#,
    ]);
    let wait = replies[1].wait.as_ref().unwrap();
    let parts = [(Stage::TurnDetection, 300), (Stage::Transcription, 400), (Stage::Model, 800), (Stage::Tts, 200)];
    assert_eq!((wait.span.len_ms(), &wait.stage_ms, wait.unexplained_ms()), (2000, &parts.into(), 300));
    assert_eq!(wait.slowest(), Some(Stage::Model));
}
