//! Calls that many tests use.

use super::call::Call;
use super::tape::Sound::Whistle;
use super::tape::Speaker::{Agent, Caller};

/// A greeting and a request, which are over by 3.8 s.
pub fn opening(end_ms: i64) -> Call {
    Call::new(end_ms)
        .state(0, "greet")
        .agent(100..1700, "Cycle workshop, how can I help?")
        .caller(2300..3800, "My back brake is rubbing.")
}

pub fn healthy() -> Call {
    opening(6500).named("healthy").state(4400, "ask").agent(4500..6000, "Which day suits you?")
}

/// Its one finding is an error: `MODEL_GENERATED_BUT_NOT_SENT` in `ask`, from 4.4 s to 6.4 s.
pub fn unsent() -> Call {
    opening(6400).named("unsent").state(4400, "ask").generates(4500, "Which day suits you?")
}

/// Its one finding is a warning: `DEAD_AIR`, from 3.8 s to 8.8 s.
pub fn slow() -> Call {
    opening(10_800).named("slow").state(4400, "ask").agent(8800..10_300, "Which day suits you?")
}

/// Each speaker has a pitch of their own in each state: `greet` to 2 s, `ask` to 4.4 s, and `greet` again to 6 s.
pub fn whistled() -> Call {
    let turns = [
        (0, "greet", "Cycle workshop.", (300.0, 100..900), (500.0, 1200..1800)),
        (2000, "ask", "Which day suits you?", (400.0, 2200..3200), (700.0, 3500..4200)),
        (4400, "greet", "What else can I do?", (600.0, 4500..5100), (900.0, 5400..5900)),
    ];
    turns.into_iter().fold(Call::new(6000).named("whistled"), |call, (at_ms, state, text, agent, caller)| {
        call.state(at_ms, state)
            .sends(agent.1.clone(), text)
            .sound(Agent, agent.1, Whistle(agent.0))
            .transcribes(caller.1.clone(), "Friday, please.")
            .sound(Caller, caller.1, Whistle(caller.0))
    })
}
