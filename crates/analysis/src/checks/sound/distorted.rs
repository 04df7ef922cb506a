//! A reply that is heavily clipped.

use earwitness_audio::speech::Burst;
use earwitness_model::text::duration;

use crate::checks::{Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::DistortedAudio,
    title: "The agent's voice was distorted",
    severity: Severity::Warning,
    owner: "audio gain",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport],
    meaning: "A reply is heavily clipped.",
    evidence: "Most of the reply's peaks are flattened against one level, whatever that level is. A loud clean voice reaches its peak only now and then.",
    false_alarms: "A recorder that clipped audio which the caller got clean.",
    fix: "Lower the gain after synthesis, and check conversions between floats and integers.",
    run,
};

/// Less than this cut flat may be one loud vowel, or a beep after a word.
const LEAST_FLAT_MS: i64 = 400;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    let clipped: Vec<&Burst> =
        audio.agent().activity.spoken_bursts.iter().filter(|burst| burst.flatness.is_clipped()).collect();
    let hit = |group: &[&Burst]| {
        let span = super::extent(group);
        let message = format!("The agent's voice is clipped for {}: its peaks are cut flat.", duration(span.len_ms()));
        super::agent_hit(audio, span, message)
    };
    let is_enough = |group: &[&Burst]| group.iter().map(|burst| burst.flatness.flat_ms).sum::<i64>() >= LEAST_FLAT_MS;
    Ok(super::groups(&clipped).filter(|group| is_enough(group)).filter_map(hit).collect())
}
