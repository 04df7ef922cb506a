//! An agent who is on the left.

use earwitness_model::call::{Channel, Side};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Evidence, Roles};

pub const CHECK: Check = Check {
    code: Code::ChannelsSwapped,
    title: "The agent is on the other channel",
    severity: Severity::Info,
    owner: "recorder",
    stages: &[Stage::Recorder],
    meaning: "No layout was declared, and the agent's logged speech clearly fits the left channel. The call is judged that way round.",
    evidence: "Both speakers' logged speech fits the opposite channels better than the usual ones.",
    false_alarms: "A log written from the other side of the call.",
    fix: "Declare recording.agent_channel in the log or in earwitness.toml.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    super::has_timed_speech(audio)?;
    let message = "The agent's logged speech fits the left channel, so the channels were swapped before judging.";
    let span = super::first_speech(evidence, audio, evidence.span());
    let Roles { is_side_from_timing, are_swapped, agent_side, .. } = evidence.roles;
    Ok((is_side_from_timing && !are_swapped && agent_side == Some(Side::Left))
        .then(|| Hit::new(span, Channel::Agent, &[Basis::Log, Basis::Recording], message.to_owned()))
        .into_iter()
        .collect())
}
