//! An agent that starts in the middle of the caller's turn.

use earwitness_model::call::{Channel, Speaker};
use earwitness_model::text::duration;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage};
use crate::evidence::Evidence;
use crate::evidence::overlap::{Overlap, OverlapKind};

pub const CHECK: Check = Check {
    code: Code::AgentTalkedOverCaller,
    title: "The agent talked over the caller",
    severity: Severity::Warning,
    owner: "end-of-turn detection",
    stages: &[Stage::TurnDetection],
    meaning: "The agent began while the caller was speaking, and both went on for over 1 s.",
    evidence: "Speech on both channels, the agent's beginning over 1 s into the caller's.",
    false_alarms: "A recorder that shifted one channel against the other.",
    fix: "Wait longer for the end of the caller's turn, and stop when they go on.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let hit = |overlap: Overlap| {
        let message = format!(
            "Both spoke for {} after the agent began {} into the caller's turn{}",
            duration(overlap.both.len_ms()),
            duration(overlap.agent.start - overlap.caller.start),
            super::quoting(evidence, Speaker::Caller, overlap.caller)
        );
        Hit::new(overlap.both, Channel::Both, &[Basis::Recording], message)
    };
    Ok(super::long_overlaps(evidence, OverlapKind::AgentCutIn)?.into_iter().map(hit).collect())
}
