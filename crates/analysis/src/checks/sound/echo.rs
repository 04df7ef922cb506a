//! The agent's own voice on the caller's channel.

use earwitness_model::call::Channel;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::AgentEcho,
    title: "The agent's voice echoed back",
    severity: Severity::Warning,
    owner: "echo cancellation",
    stages: &[Stage::Carrier, Stage::Recorder],
    meaning: "The caller channel carries a delayed copy of the agent, strong enough to pass for speech. It is never counted as the caller speaking.",
    evidence: "The caller channel's level follows the agent's at one delay and one loss. Faint leakage is passed over.",
    false_alarms: "A recorder that bleeds one channel into the other, which the agent never hears.",
    fix: "Turn on echo cancellation, or ignore input that matches what the agent is saying.",
    run,
};

/// A fainter copy, or one with no stretch this long, does not pass for speech.
const FAINT_DB: f32 = -26.0;
const SHORTEST_MS: i64 = 600;
/// A shorter pause lies inside one stretch.
const SAME_ECHO_MS: i64 = 400;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    let hit = || {
        let (echo, audible) = audio.caller().activity.echo.as_ref()?;
        let clearest = audible.bridged(SAME_ECHO_MS).iter().copied().max_by_key(|span| span.len_ms())?;
        let message = format!(
            "The agent's voice comes back on the caller channel {} ms later and {:.0} dB down.",
            echo.delay_ms(),
            -echo.gain_db
        );
        let is_strong = echo.gain_db > FAINT_DB && clearest.len_ms() >= SHORTEST_MS;
        Some(Hit::new(
            audio.map().extent_in_call(clearest).filter(|_| is_strong)?,
            Channel::Caller,
            &[Basis::Recording],
            message,
        ))
    };
    Ok(hit().into_iter().collect())
}
