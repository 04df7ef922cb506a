//! Did the conversation work? Each call opens well, and the caller's request ends at 3.8 s.

use serde_json::json;

use crate::checks::Case;
use crate::common::call::Call;
use crate::common::stock::{self, opening};
use crate::common::tape::Sound::{self, Hiss, Pitches};
use crate::common::tape::Speaker::{Agent, Caller};

const QUESTION: &str = "Which day suits you?";
pub const SPEECH: &str = "We open at nine, and most repairs are ready on the same day, unless we must order a part.";
const GOODBYE: &str = "Thank you for calling the workshop, and have a lovely day. Goodbye.";
const GERMAN: &str = "Das sehen wir uns gern an, wenn Sie das Rad morgen früh zu uns bringen.";
const KEY: Sound = Pitches(&[770.0, 1336.0]);
const RING: Sound = Pitches(&[400.0, 450.0]);
const OUTBOUND: &str = "This is the cycle workshop. Have you got a minute?";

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

/// The line rings twice, until 4 s, and the callee's hello is over by 5.6 s.
fn rung(end_ms: i64) -> Call {
    let rings = [0..400, 600..1000, 3000..3400, 3600..4000];
    rings.into_iter().fold(Call::new(end_ms), |call, ring| call.sound(Caller, ring, RING)).caller(5000..5600, "Hello?")
}

/// The other side says `words`, and the agent asks a question from 4.5 s to 7 s.
fn answered_with(words: &str) -> Call {
    Call::new(13_000).caller(300..3000, words).agent(4500..7000, OUTBOUND)
}

/// The caller's first digits end at 8 s, and they go on from 8.9 s to 10.2 s.
fn dictated(first: &str, rest: &str) -> Call {
    opening(11_000).agent(4500..6000, "What is the frame number?").caller(6600..8000, first).caller(8900..10_200, rest)
}

#[test]
fn a_reply_that_is_held_up_after_it_was_sent_is_blamed_on_the_way_out() {
    let call = opening(11_500).sends(4500..6000, QUESTION).sound(Agent, 9500..11_000, Sound::VOICE);
    let reports = crate::common::workdir::Workdir::with(&[call]).reports("calls");
    let finding = &reports[0]["summary"]["findings"][0];
    assert_eq!(
        (&finding["code"], &finding["stage_candidates"]),
        (&json!("DEAD_AIR"), &json!(["transport", "carrier"]))
    );
}

#[test]
fn reasoning_is_spoken_only_if_the_audio_had_room_for_it() {
    let text = "<thinking>A brake job takes an hour, so any free day will do.</thinking> Which day suits you?";
    let calls = [opening(10_000).agent(4500..9500, text).named("a"), opening(6500).agent(4500..6000, text).named("b")];
    let reports = crate::common::workdir::Workdir::with(&calls).reports("calls");
    let is_found = |nth: usize| {
        crate::common::column(&reports[nth]["summary"]["findings"], "code").contains(&"TOOL_SYNTAX_SPOKEN")
    };
    assert_eq!([is_found(0), is_found(1)], [true, false]);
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
        Case::fires("DEAD_AIR", 9000, "a key that only the recording has, pressed twice",
            asked(18_000).sound(Caller, 6600..6750, KEY).sound(Caller, 11_500..11_650, KEY).agent(16_200..17_600, "Friday it is.")),
        Case::quiet("DEAD_AIR", "keys pressed slowly, and then answered",
            [6600, 9000, 11_400].into_iter().fold(asked(14_000), |call, at| call.sound(Caller, at..at + 150, KEY)).agent(12_200..13_600, "Friday it is.")),
        Case::quiet("DEAD_AIR", "a beep in the caller's room",
            asked(12_500).sound(Caller, 6600..6900, Pitches(&[1000.0])).caller(11_200..12_200, "Friday, please.")),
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
        Case::fires("AGENT_TALKED_OVER_CALLER", 8600, "it cuts into a number",
            dictated("It's eight five zero", "3316.").agent(8600..9300, "Too short.")),
        Case::quiet("AGENT_TALKED_OVER_CALLER", "it murmurs along with a number",
            dictated("It's eight five zero", "3316.").agent(8600..9100, "Okay.")),
        Case::quiet("AGENT_TALKED_OVER_CALLER", "an afterthought follows a number",
            dictated("It's eight five zero", "I think so, anyway.").agent(8600..9300, "Too short.")),
        Case::quiet("AGENT_TALKED_OVER_CALLER", "it stops at once",
            asked(10_500).caller(6600..10_000, "Friday would do, or else early next week.").agent(8200..8600, "So")),
        Case::quiet("AGENT_TALKED_OVER_CALLER", "both begin together",
            asked(9500).caller(6600..9000, "Friday would do, or else Monday.").agent(7000..9000, "We have room all week.")),

        Case::fires("FALSE_BARGE_IN", 6100, "a rustle", barged_in().sound(Caller, 5950..6040, Hiss(0.0))),
        Case::fires("FALSE_BARGE_IN", 6100, "a murmur, and the reply is dropped for another",
            barged_in().caller(5700..6200, "Uh-huh.").agent(7000..8500, QUESTION)),
        Case::quiet("FALSE_BARGE_IN", "an early yes", barged_in().caller(5700..6200, "Yes.").agent(7000..8500, QUESTION)),
        Case::quiet("FALSE_BARGE_IN", "a hesitation that opens a turn",
            barged_in().caller(5700..6200, "Um.").caller(7200..8600, "I meant the front one.")),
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

        Case::fires("CALLER_MISHEARD", 7500, "words in silence",
            asked(12_500).transcribes(7200..8000, "Monday.").agent(8600..10_000, "Monday it is.").caller(10_600..12_000, "I have not said yet.")),
        Case::quiet("CALLER_MISHEARD", "a line that is stamped late",
            asked(13_500).sound(Caller, 6600..7400, Sound::VOICE).transcribes(7900..8700, "Monday.").agent(9400..10_800, "Monday it is.").caller(11_400..13_000, "That suits me well.")),
        Case::fires("CALLER_MISHEARD", 9000, "one word of a long turn",
            asked(14_000).sound(Caller, 6600..11_600, Sound::VOICE).transcribes(11_000..11_600, "Monday").agent(12_200..13_600, "Monday it is.")),
        Case::quiet("CALLER_MISHEARD", "a slowly dictated number",
            asked(14_000).caller(6600..11_600, "0117496").agent(12_200..13_600, "I will ring you.")),

        Case::fires("WRONG_LANGUAGE", 6000, "for no reason", opening(9500).agent(4500..9000, GERMAN)),
        Case::quiet("WRONG_LANGUAGE", "on request", asked(13_000).caller(6600..8000, "Do you speak German?").agent(8500..12_500, GERMAN)),

        Case::fires("SPOKE_TO_NOBODY", 2000, "it greets the ringing", rung(8000).agent(700..3200, OUTBOUND).agent(6200..7600, QUESTION)),
        Case::quiet("SPOKE_TO_NOBODY", "it waits for the hello", rung(9200).agent(6200..8700, OUTBOUND)),
        Case::fires("SPOKE_TO_NOBODY", 6000, "it questions a mailbox",
            answered_with("It's Odile, leave a message.").sound(Caller, 3500..3900, Pitches(&[850.0])).agent(11_000..12_500, "Is anyone there?")),
        Case::quiet("SPOKE_TO_NOBODY", "a message with a question in it",
            answered_with("Leave a message after the beep.").agent(7600..9400, "Ring us when you can. Goodbye.")),
        Case::quiet("SPOKE_TO_NOBODY", "a person who falls silent",
            answered_with("Odile is not available today.").agent(11_000..12_500, "Is anyone there?")),
    ]
}
