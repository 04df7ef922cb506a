//! Was the prompt heard? Each call opens well, and enters the state under test at 4.4 s.

use serde_json::json;

use crate::checks::Case;
use crate::common::call::Call;
use crate::common::stock::{self, opening};
use crate::common::tape::Sound::{self, Voice};
use crate::common::tape::Speaker::Agent;

const QUESTION: &str = "Which day suits you?";

fn asking(end_ms: i64) -> Call {
    opening(end_ms).state(4400, "ask")
}

fn without_live_audio(has_recorded_prompt: bool) -> Call {
    let policy = json!({"live_audio_allowed": false, "deterministic_audio_available": has_recorded_prompt});
    let call = opening(6500).state_with(4400, "ask", json!({"audio_policy": policy}));
    call.log(4450, "model_output", json!({"text": QUESTION, "suppressed": true}))
}

fn then_listening(call: Call, at_ms: i64) -> Call {
    call.state_with(at_ms, "listen", json!({"expected_speech": {"kind": "none"}}))
}

fn yes_or_no(answer: &str) -> Call {
    opening(8800)
        .state_with(4400, "confirm", json!({"expected_speech": {"kind": "locked_choice"}, "expects": "yes_or_no"}))
        .agent(4500..6000, "Is that the blue tourer?")
        .caller(6600..7800, answer)
        .log(8200, "route_decision", json!({"match_status": "no_match", "input": answer}))
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    vec![
        Case::fires("BROKEN_AUDIO_CONTRACT", 5000, "no live audio and none recorded", without_live_audio(false)),
        Case::quiet("BROKEN_AUDIO_CONTRACT", "a recorded prompt plays instead",
            without_live_audio(true).pushes(4500..6000).sound(Agent, 4500..6000, Sound::VOICE)),

        Case::fires("AUDIO_AFTER_STATE_EXIT", 5200, "heard in a state that owes no prompt",
            then_listening(asking(7500).generates(4450, QUESTION), 5000).pushes(5100..6800).sound(Agent, 5100..6800, Sound::VOICE)),
        Case::quiet("AUDIO_AFTER_STATE_EXIT", "only its tail is in the next state",
            then_listening(asking(7000).agent(4500..6300, QUESTION), 6000)),

        Case::fires("MODEL_GENERATED_BUT_NOT_SENT", 5000, "nothing is pushed", stock::unsent()),
        Case::fires("MODEL_GENERATED_BUT_NOT_SENT", 7000, "the last prompt's tail is not this one",
            asking(8500).agent(4500..6300, QUESTION).state(6000, "price").generates(6050, "It costs twenty.")),
        Case::quiet("MODEL_GENERATED_BUT_NOT_SENT", "the caller goes on, which cancels the prompt",
            asking(9000).generates(4400, QUESTION).caller(4500..6000, "And the chain slips.").log(4700, "barge_in", json!({}))
                .state(6600, "again").agent(6700..8400, "We can look at both.")),

        Case::fires("AUDIO_SENT_BUT_SILENT", 5000, "pushed at almost no level",
            asking(6500).sends(4500..6000, QUESTION).sound(Agent, 4500..6000, Voice(-70.0))),
        Case::quiet("AUDIO_SENT_BUT_SILENT", "a soft prompt",
            asking(6500).sends(4500..6000, QUESTION).sound(Agent, 4500..6000, Voice(-15.0))),

        Case::fires("STATE_ENTERED_NO_AUDIO", 5000, "nothing happens", asking(6500)),
        Case::fires("STATE_ENTERED_NO_AUDIO", 5000, "the prompt is 9 s late", asking(15_500).agent(13_400..15_000, QUESTION)),
        Case::quiet("STATE_ENTERED_NO_AUDIO", "a state that owes no prompt", then_listening(opening(6500), 4400)),

        Case::fires("CALLER_SPOKE_DURING_SILENCE", 6500, "they ask if anyone is there",
            asking(8000).caller(6000..7300, "Are you still there?")).with("STATE_ENTERED_NO_AUDIO", 5000),
        Case::quiet("CALLER_SPOKE_DURING_SILENCE", "they answer a prompt that was heard",
            asking(8500).agent(4500..6000, QUESTION).caller(6600..7800, "Friday, please.")),

        Case::fires("LOCKED_CHOICE_REJECTED_INTENT", 7000, "a real request", yes_or_no("I need a new tyre as well.")),
        Case::fires("LOCKED_CHOICE_REJECTED_INTENT", 7000, "a request after a hello", yes_or_no("Hello? I need a new tyre as well.")),
        Case::quiet("LOCKED_CHOICE_REJECTED_INTENT", "a filler", yes_or_no("Um, uh.")),
    ]
}
