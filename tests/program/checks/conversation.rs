//! Did the conversation work? Each call opens well, and the caller's request ends at 3.8 s.

use serde_json::json;

use crate::checks::Case;
use crate::common::call::Call;
use crate::common::stock::{self, opening};
use crate::common::tape::Sound::{self, Hiss};
use crate::common::tape::Speaker::{Agent, Caller};

const QUESTION: &str = "Which day suits you?";
pub const SPEECH: &str = "We open at nine, and most repairs are ready on the same day, unless we must order a part.";
const GOODBYE: &str = "Thank you for calling the workshop, and have a lovely day. Goodbye.";

/// The agent's question is over by 6 s.
fn asked(end_ms: i64) -> Call {
    opening(end_ms).agent(4500..6000, QUESTION)
}

/// The agent speaks from 4.5 s to 9 s.
pub fn speech() -> Call {
    opening(9500).agent(4500..9000, SPEECH)
}

/// The same 4.5 s are sent, and the agent's voice stops at 6.2 s.
fn stopped(end_ms: i64, text: &str) -> Call {
    opening(end_ms).sends(4500..9000, text).sound(Agent, 4500..6200, Sound::VOICE)
}

#[test]
fn a_goodbye_cut_short_by_an_unlogged_hang_up_is_not_checked() {
    let call = stopped(6200, GOODBYE).named("unended");
    let workdir = crate::common::workdir::Workdir::with(std::slice::from_ref(&call));
    let log: String = call.lines().split_inclusive('\n').filter(|line| !line.contains("call_end")).collect();
    workdir.write("calls/unended/events.jsonl", log);
    assert_eq!(workdir.run("gate calls --deny REPLY_CUT_OFF").code, 1);
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let barged_in = || stopped(9000, SPEECH).log(6100, "barge_in", json!({}));
    vec![
        Case::fires("DEAD_AIR", 6000, "after the caller's request", stock::slow()),
        Case::fires("DEAD_AIR", 9000, "an announced wait of 11 s",
            opening(18_000).agent(4400..5400, "One moment, please.").tool(5400..16_000, "find_slots").agent(16_400..17_600, QUESTION)),
        Case::quiet("DEAD_AIR", "an announced wait of 5 s",
            opening(12_000).agent(4400..5400, "One moment, please.").tool(5400..10_000, "find_slots").agent(10_400..11_600, QUESTION)),
        Case::quiet("DEAD_AIR", "the caller thinks", asked(12_500).caller(11_000..12_000, "Friday, please.")),
        Case::quiet("DEAD_AIR", "the line stays open after the goodbyes",
            opening(12_000).agent(4500..6000, GOODBYE).caller(6400..7000, "Bye.")),

        Case::fires("CALLER_NOT_HEARD", 7000, "they must answer twice",
            asked(13_000).sound(Caller, 6600..7600, Sound::VOICE).caller(11_200..12_400, "I said Friday.")),
        Case::quiet("CALLER_NOT_HEARD", "a click",
            asked(13_000).sound(Caller, 6600..6650, Hiss(0.0)).caller(11_200..12_400, "Friday, please.")),

        Case::fires("AGENT_DID_NOT_YIELD", 7000, "the caller cuts in", speech().caller(6000..8400, "Sorry, that is not what I asked about.")),
        Case::quiet("AGENT_DID_NOT_YIELD", "someone else in the caller's room", speech().sound(Caller, 6000..8400, Sound::Voice(-24.0))),
        Case::quiet("AGENT_DID_NOT_YIELD", "a backchannel", speech().caller(6000..6400, "Mhm.")),
        Case::quiet("AGENT_DID_NOT_YIELD", "a notice that must be read out",
            speech().state_with(4400, "notice", json!({"interruptible": false})).caller(6000..8400, "Sorry, that is not what I asked about.")),

        Case::fires("AGENT_TALKED_OVER_CALLER", 9000, "it starts in mid-sentence",
            asked(10_500).caller(6600..10_000, "Friday would do, or else early next week.").agent(8200..10_000, "Friday is free.")),
        Case::quiet("AGENT_TALKED_OVER_CALLER", "it stops at once",
            asked(10_500).caller(6600..10_000, "Friday would do, or else early next week.").agent(8200..8600, "So")),
        Case::quiet("AGENT_TALKED_OVER_CALLER", "both begin together",
            asked(9500).caller(6600..9000, "Friday would do, or else Monday.").agent(7000..9000, "We have room all week.")),

        Case::fires("FALSE_BARGE_IN", 6100, "a rustle", barged_in().sound(Caller, 5950..6040, Hiss(0.0))),
        Case::quiet("FALSE_BARGE_IN", "one real word", barged_in().caller(5800..6200, "Stop.")),

        Case::fires("REPLY_CUT_OFF", 6200, "it stops by itself", stopped(9500, SPEECH)),
        Case::fires("REPLY_CUT_OFF", 6000, "it hangs up on its goodbye", stopped(6200, GOODBYE).ended_by("agent")),
        Case::fires("REPLY_CUT_OFF", 5000, "its first word is lost", opening(9500).sends(4500..9000, SPEECH).sound(Agent, 5400..9000, Sound::VOICE)),
        Case::fires("REPLY_CUT_OFF", 8200, "its last word is lost", opening(9500).sends(4500..9000, SPEECH).sound(Agent, 4500..8100, Sound::VOICE)),
        Case::quiet("REPLY_CUT_OFF", "padding at both ends", opening(9500).sends(4500..9000, SPEECH).sound(Agent, 4900..8600, Sound::VOICE)),
        Case::quiet("REPLY_CUT_OFF", "the caller hangs up", stopped(6200, GOODBYE)),

        Case::fires("REPEATED_LINE", 7000, "for no reason", asked(8500).agent(6600..8100, QUESTION)),
        Case::quiet("REPEATED_LINE", "on request", asked(10_000).caller(6500..7500, "Say that again, please?").agent(8000..9500, QUESTION)),
        Case::quiet("REPEATED_LINE", "after a timeout",
            asked(10_000).log(7900, "route_decision", json!({"match_status": "timeout"})).agent(8000..9500, QUESTION)),
    ]
}
