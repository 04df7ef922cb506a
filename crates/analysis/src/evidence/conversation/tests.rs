//! Conversations of logs with no recording.

use earwitness_model::call::{CallMs, Speaker};
use earwitness_model::testing::span;
use serde_json::{Value, json};

use super::Turn;
use crate::evidence::Evidence;
use crate::evidence::actions::Purpose;
use crate::rules::tests::{evidence, said};

const NOTICE: &str =
    "Welcome to the workshop, where we mend brakes, chains and wheels all week. This call is recorded.";

fn event(at_ms: i64, name: &str, mut keys: Value) -> Value {
    (keys["t_ms"], keys["event"]) = (at_ms.into(), name.into());
    keys
}

fn reply(at_ms: i64, text: &str, duration_ms: i64) -> [Value; 2] {
    [
        event(at_ms, "model_output", json!({"text": text})),
        event(at_ms, "audio_pushed", json!({"duration_ms": duration_ms})),
    ]
}

fn of(parts: &[&[Value]]) -> Evidence {
    evidence(&[parts.concat(), vec![event(60_000, "call_end", json!({}))]].concat())
}

fn agents(evidence: &Evidence) -> Vec<&Turn> {
    evidence.conversation.turns.iter().filter(|turn| turn.is_by(Speaker::Agent)).collect()
}

#[test]
fn a_barge_in_leaves_the_played_share_as_the_said_words() {
    let evidence =
        of(&[&reply(0, NOTICE, 6000), &[event(2000, "barge_in", json!({})), said(1800, "caller", "Hello.")]]);
    let turn = agents(&evidence)[0];
    assert_eq!(turn.text, "Welcome to the workshop, where");
    assert_eq!(turn.unsaid(), Some("we mend brakes, chains and wheels all week. This call is recorded."));
    assert_eq!(turn.surely_said(), "Welcome to the workshop, ");
    assert_eq!(turn.possibly_said(), "Welcome to the workshop, where we mend brakes, ");
}

#[test]
fn a_log_that_counts_only_what_was_played_is_cut_by_the_length_of_the_words() {
    let evidence =
        of(&[&reply(0, NOTICE, 2000), &[event(2000, "barge_in", json!({})), said(1800, "caller", "Hello.")]]);
    let turn = agents(&evidence)[0];
    assert!(turn.text.starts_with("Welcome to the workshop") && !turn.possibly_said().contains("recorded"), "{turn:?}");
}

#[test]
fn a_transcript_that_the_platform_has_cut_is_taken_as_it_is() {
    let line = json!({"speaker": "agent", "text": "Welcome to the workshop, where we", "end_ms": 2000});
    let evidence = of(&[&reply(0, NOTICE, 2000), &[event(0, "transcript", line), event(2000, "barge_in", json!({}))]]);
    let [turn] = agents(&evidence)[..] else { panic!("{:?}", evidence.conversation.turns) };
    assert_eq!(turn.surely_said(), "Welcome to the workshop, where we");
    assert_eq!(turn.unsaid(), Some("mend brakes, chains and wheels all week. This call is recorded."));
}

#[test]
fn a_reply_that_was_never_sent_is_no_part_of_the_next() {
    let unsent = [event(3000, "model_output", json!({"text": "It is free."})), said(3300, "caller", "And a bell.")];
    let evidence = of(&[&reply(0, "Cycle workshop.", 1000), &unsent, &reply(5000, "Bring it in.", 900)]);
    let turns: Vec<_> = agents(&evidence).iter().map(|turn| (turn.id.as_str(), turn.words(), turn.unsaid())).collect();
    assert_eq!(turns[1..], [("agent-2", None, Some("It is free.")), ("agent-3", Some("Bring it in."), None)]);
}

#[test]
fn a_barge_in_flushes_the_reply_that_is_queued() {
    let with_id = |events: [Value; 2], id: &str| {
        events.map(|mut event| {
            event["reply_id"] = id.into();
            event
        })
    };
    let (first, second) = (with_id(reply(0, NOTICE, 6000), "a"), with_id(reply(500, "It is free.", 900), "b"));
    let evidence = of(&[&first, &second, &[event(2000, "barge_in", json!({})), said(1800, "caller", "Hello.")]]);
    assert!(agents(&evidence).iter().any(|turn| turn.is_unplayed() && turn.unsaid() == Some("It is free.")));
}

#[test]
fn played_words_are_said_though_the_transcript_lacks_them_or_has_others_like_them() {
    let line = |at_ms, text| [said(at_ms, "agent", text)];
    let partly = of(&[&reply(0, "Cycle workshop. This call is recorded.", 2600), &line(0, "Cycle workshop.")]);
    assert_eq!(agents(&partly)[0].text, "Cycle workshop. This call is recorded.");
    let (claim, question) = ("I have cancelled your booking.", "Do you have your booking number?");
    let between = [said(2500, "caller", "Good.")];
    let alike = of(&[&reply(0, claim, 2000), &between, &reply(4000, question, 2000), &line(4000, question)]);
    assert_eq!(agents(&alike).iter().map(|turn| turn.text.as_str()).collect::<Vec<_>>(), [claim, question]);
}

#[test]
fn suppressed_text_is_a_turn_with_no_row() {
    let evidence =
        of(&[&[event(0, "model_output", json!({"text": "Hello.", "suppressed": true})), said(900, "caller", "Hi?")]]);
    assert_eq!((agents(&evidence)[0].id.as_str(), agents(&evidence)[0].unsaid()), ("withheld-1", Some("Hello.")));
    assert_eq!(evidence.rows.iter().map(|row| row.state.id.as_str()).collect::<Vec<_>>(), ["caller-1"]);
}

#[test]
fn with_no_log_of_sending_generated_text_is_the_transcript() {
    let evidence =
        of(&[&[event(0, "model_output", json!({"text": "Cycle workshop."})), said(300, "caller", "Hello.")]]);
    assert_eq!(agents(&evidence)[0].surely_said(), "Cycle workshop.");
}

#[test]
fn the_language_is_that_of_the_talk_and_not_of_the_greeting() {
    let greeting = [said(0, "agent", &"Thank you for calling. How can I help you today? ".repeat(10))];
    let spanish = "Quisiera saber a qué hora abren mañana, porque necesito llevar la bicicleta al taller.";
    let talk: Vec<_> = (1..=24).map(|nth| said(2000 * nth, ["agent", "caller"][nth as usize % 2], spanish)).collect();
    assert_eq!(of(&[&greeting, &talk]).conversation.language.code.as_deref(), Some("es"));
}

#[test]
fn only_a_transfer_that_holds_closes_the_call() {
    let transfer = |at_ms, reason: &str| [event(at_ms, "transfer", json!({"reason": reason}))];
    let is_closed = |events: &[&[Value]]| of(events).conversation.closing.is_closed_at(CallMs(20_000));
    let went_on =
        [&[said(9000, "caller", "Then I will ask you, my brake rubs.")][..], &reply(30_000, "I see.", 900)].concat();
    assert!(is_closed(&[&transfer(5000, "wants the manager")]));
    assert!(!is_closed(&[&transfer(5000, "busy")]));
    assert!(!is_closed(&[&transfer(5000, "started"), &transfer(8000, "no-answer")]));
    assert!(!is_closed(&[&transfer(5000, "started"), &went_on]));
    assert!(!is_closed(&[&transfer(5000, "started"), &[event(6000, "error", json!({"reason": "486 Busy Here"}))]]));
}

#[test]
fn a_goodbye_closes_the_call_until_the_caller_takes_it_up_again() {
    let words = [
        said(1000, "agent", "Goodbye."),
        said(3000, "caller", "Thanks."),
        said(9000, "caller", "Wait, one more thing."),
    ];
    let closing = of(&[&words]).conversation.closing;
    assert_eq!([500, 5000, 12_000].map(|at_ms| closing.is_closed_at(CallMs(at_ms))), [false, true, false]);
}

#[test]
fn lines_stamped_when_their_transcript_came_end_at_the_end_of_their_turn() {
    let late = |at_ms: i64, text| {
        [
            event(at_ms, "end_of_turn", json!({})),
            event(at_ms + 1000, "transcript", json!({"speaker": "caller", "text": text})),
        ]
    };
    let evidence = of(&[&late(5000, "My brake rubs."), &reply(5500, "Which day?", 900), &late(9000, "Friday.")]);
    let ids: Vec<_> = evidence.conversation.turns.iter().map(|turn| turn.id.as_str()).collect();
    assert_eq!(ids, ["caller-1", "agent-1", "caller-2"]);
    assert_eq!(evidence.conversation.turns[0].span, span(4160, 5000));
}

#[test]
fn a_tool_that_only_moves_the_flow_serves_no_request() {
    let purpose = |name: &str, arguments: Value| {
        let call = event(1000, "tool_call", json!({"id": "1", "name": name, "arguments": arguments}));
        let next = event(1020, "state_enter", json!({"state_id": "next", "tools": ["take_payment"]}));
        of(&[&[call, event(1010, "tool_result", json!({"id": "1"})), next]]).actions.uses[0].purpose
    };
    assert_eq!(
        ["to_booking", "booking_agent", "go_to_payment"].map(|name| purpose(name, json!({}))),
        [Purpose::FlowStep; 3]
    );
    assert_eq!(purpose("pay_now", json!({})), Purpose::FlowStep);
    assert_eq!(purpose("confirm_booking", json!({})), Purpose::Business);
    assert_eq!(purpose("booking_create", json!({"day": "Friday"})), Purpose::Business);
}
