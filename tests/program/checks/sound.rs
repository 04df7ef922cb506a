//! Did the call sound right? Each call opens well, and the caller's request ends at 3.8 s.

use crate::checks::Case;
use crate::checks::conversation::{SPEECH, speech};
use crate::common::call::Call;
use crate::common::stock::opening;
use crate::common::tape::Sound::{self, Clipped, Dead, Dropout, Echo, Hiss, Voice, VoiceAtSpeed};
use crate::common::tape::Speaker::{Agent, Caller};

/// An ordinary reply, and then one from 10 s to 13 s that sounds like this.
fn second_reply(sound: Sound) -> Call {
    opening(13_500).agent(4500..9000, SPEECH).sends(10_000..13_000, "Shall I book you in?").sound(
        Agent,
        10_000..13_000,
        sound,
    )
}

/// The agent asks twice, and the caller says nothing.
fn unanswered() -> Call {
    Call::new(9000).state(0, "greet").agent(100..2000, "Cycle workshop.").agent(6500..8500, "Is anyone there?")
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let with_holes = |starts: &[i64]| starts.iter().fold(speech(), |call, &at| call.sound(Agent, at..at + 100, Dropout));
    let clicking = (4700..8800).step_by(320).fold(speech(), |call, at| call.sound(Agent, at..at + 3, Hiss(6.0)));
    vec![
        Case::fires("WRONG_SPEED", 11_500, "twice as fast", second_reply(VoiceAtSpeed(2.0))),
        Case::fires("WRONG_SPEED", 11_500, "a third of the speed", second_reply(VoiceAtSpeed(1.0 / 3.0))),
        Case::quiet("WRONG_SPEED", "a quick, high voice", second_reply(VoiceAtSpeed(1.25))),
        Case::quiet("WRONG_SPEED", "a slow, deep voice", second_reply(VoiceAtSpeed(0.8))),

        Case::fires("DISTORTED_AUDIO", 11_500, "clipped", second_reply(Clipped)),
        Case::quiet("DISTORTED_AUDIO", "loud and clean", second_reply(Voice(5.0))),

        Case::fires("FAINT_AUDIO", 11_500, "21 dB down", second_reply(Voice(-21.0))),
        Case::quiet("FAINT_AUDIO", "10 dB down", second_reply(Voice(-10.0))),

        Case::fires("NO_CALLER_AUDIO", 4000, "one-way audio", unanswered().sound(Caller, 0..9000, Dead)),
        Case::quiet("NO_CALLER_AUDIO", "an open line on which nobody speaks", unanswered()),

        Case::fires("CHOPPY_AUDIO", 6000, "a stutter, which is no wrong speed",
            (4600..8900).step_by(130).fold(speech(), |call, at| call.sound(Agent, at..at + 60, Sound::Dropout))),
        Case::fires("CHOPPY_AUDIO", 6500, "a click at each chunk's edge", clicking),
        Case::fires("CHOPPY_AUDIO", 6500, "a hole every 400 ms", with_holes(&[5000, 5400, 5800, 6200, 6600, 7000, 7400, 7800, 8200])),
        Case::fires("CHOPPY_AUDIO", 11_500, "two replies share the line", second_reply(Sound::Interleaved)),
        Case::quiet("CHOPPY_AUDIO", "two stops", with_holes(&[5400, 7400])),

        Case::fires("GARBLED_AUDIO", 6000, "hiss", opening(8000).sends(4500..7500, SPEECH).sound(Agent, 4500..7500, Hiss(-3.0))),
        Case::quiet("GARBLED_AUDIO", "steady noise on the caller's line", speech().sound(Caller, 0..9500, Hiss(-30.0))),

        Case::fires("AGENT_ECHO", 7000, "12 dB down", speech().sound(Caller, 0..9300, Echo(-12.0))),
        Case::fires("AGENT_ECHO", 7000, "almost as loud", speech().sound(Caller, 0..9300, Echo(-4.0))),
        Case::quiet("AGENT_ECHO", "faint leakage", speech().sound(Caller, 0..9300, Echo(-40.0))),
    ]
}
