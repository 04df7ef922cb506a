//! A prompt state that has no way to reach the caller.

use crate::checks::{Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::{Cause, Evidence};

pub const CHECK: Check = Check {
    code: Code::BrokenAudioContract,
    title: "The agent had no way to speak",
    severity: Severity::Error,
    owner: "compiler/playback",
    stages: &[Stage::Flow],
    meaning: "The agent should speak in a state, but its policy allows no live audio and it has no audio file to play.",
    evidence: "The state's audio_policy. The log alone proves it; a recording that holds the speech overrules it.",
    false_alarms: "A state that needs no speech, and declares some by mistake.",
    fix: "Give the state an audio file, allow live audio in it, or have it expect no speech.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::that(
        evidence.call.states.iter().any(|state| state.audio_policy.live_audio_allowed.is_some()),
        needs::AUDIO_POLICY,
    )?;
    let hit = |(index, _)| {
        let generated = if evidence.totals(index).generated == Some(true) {
            "was generated and never sent"
        } else {
            "could not be sent"
        };
        super::silent_row(
            evidence,
            index,
            &format!("The reply {generated}: the state allows no live audio and has no audio file to play."),
        )
    };
    Ok(super::with_cause(evidence, Cause::BrokenContract).map(hit).collect())
}
