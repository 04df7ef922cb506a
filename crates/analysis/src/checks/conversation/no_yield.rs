//! An agent that talks on when the caller takes the floor.

use earwitness_model::call::{Channel, RecordingId, Span, Speaker};
use earwitness_model::text::duration;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, with_further};
use crate::evidence::Evidence;
use crate::evidence::carrier::LEAST_LOST_MS;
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
    with_further(on_recording(evidence), kept_playing(evidence))
}

fn on_recording(evidence: &Evidence) -> Outcome {
    let hit = |overlap: Overlap| {
        let (went_on, words) =
            (overlap.agent.end - overlap.caller.start, super::quoting(evidence, Speaker::Caller, overlap.caller));
        let message = format!("The agent went on for {} after the caller cut in{words}", duration(went_on));
        Hit::new(overlap.both, Channel::Both, &[Basis::Recording], message)
    };
    Ok(super::long_overlaps(evidence, OverlapKind::CallerTookFloor)?.into_iter().map(hit).collect())
}

/// Agent speech that went on at the carrier, over the caller, after the server had stopped it.
fn kept_playing(evidence: &Evidence) -> Vec<Hit> {
    let Some((server, carrier)) = evidence.both_recordings() else { return Vec::new() };
    let hit = |&extra: &Span| {
        let caller = *carrier.audio.caller().turns.touching(extra).first()?;
        let agent = carrier.audio.agent().turns.bridged(LEAST_LOST_MS).containing(extra.start)?;
        let overlap = agent.intersect(caller).filter(|both| both.len_ms() > evidence.limits.no_yield_ms.into())?;
        let message = format!(
            "The server stopped the reply when the caller cut in, but it played on at the carrier for {}.",
            duration(agent.end - extra.start)
        );
        let fix = "Send `clear` on every barge-in, and send audio no faster than it plays, so that little is queued.";
        let hit = Hit::new(overlap, Channel::Both, &[Basis::Recording], message).blaming(&[Stage::Carrier]);
        Some(Hit { fix: Some(fix.to_owned()), recording: RecordingId::Carrier, ..hit })
    };
    let extras = carrier.only_at_carrier(Speaker::Agent, server).bridged(LEAST_LOST_MS);
    extras.iter().filter(|extra| extra.len_ms() >= LEAST_LOST_MS).filter_map(hit).collect()
}
