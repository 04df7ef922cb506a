//! An agent that talks on when the caller takes the floor.

use earwitness_model::call::{Channel, Speaker};
use earwitness_model::text::duration;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage};
use crate::evidence::Evidence;
use crate::evidence::overlap::{Overlap, OverlapKind};

pub const CHECK: Check = Check {
    code: Code::AgentDidNotYield,
    title: "The caller could not interrupt",
    severity: Severity::Warning,
    owner: "turn-taking",
    stages: &[Stage::TurnDetection, Stage::Transport, Stage::Carrier],
    meaning: "The caller took the floor and both spoke for over 1.5 s.",
    evidence: "Speech on both channels, the caller's beginning over 1 s into the agent's. Backchannels and states that are not interruptible are passed over.",
    false_alarms: "A notice that must be read out, in a call whose log does not say so.",
    fix: "Stop the agent on a barge-in, and clear the audio queued at the carrier.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let hit = |overlap: Overlap| {
        let (went_on, words) =
            (overlap.agent.end - overlap.caller.start, super::quoting(evidence, Speaker::Caller, overlap.caller));
        let message = format!("The agent went on for {} after the caller cut in{words}", duration(went_on));
        Hit::new(overlap.both, Channel::Both, &[Basis::Recording], message)
    };
    Ok(super::long_overlaps(evidence, OverlapKind::CallerTookFloor)?.into_iter().map(hit).collect())
}
