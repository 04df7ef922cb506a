//! A recorder that lost the agent's channel while the call went on.

use earwitness_model::call::{Channel, Span};
use earwitness_model::text::clock;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::ChannelLost,
    title: "The recording lost the agent",
    severity: Severity::Warning,
    owner: "recorder",
    stages: &[Stage::Recorder],
    meaning: "The agent's channel goes dead and stays so, while the log has it speaking and the caller goes on answering. Whether the agent was heard from there on is unknown.",
    evidence: "No agent sound to the end of the recording, and at least two logged replies there that the caller answers without asking whether anyone is there.",
    false_alarms: "A caller, or a test bot, who keeps talking into a silence in step with the log.",
    fix: "Keep recording the agent's track after a transfer, a reconnection or a change of voice.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    super::has_timed_speech(audio)?;
    let hit = |lost: Span| {
        let message = format!(
            "The agent's channel is dead from {} on, yet the caller goes on answering its logged replies. What the agent said there is not checked.",
            clock(lost.start)
        );
        Hit::new(lost, Channel::Both, &[Basis::Log, Basis::Recording], message)
    };
    Ok(audio.lost_agent.into_iter().map(hit).collect())
}
