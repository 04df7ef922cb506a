//! A reply that is there, and far quieter than the agent's others.

use earwitness_audio::speech::Burst;
use earwitness_model::call::Speaker;
use earwitness_model::numbers::percentile_by_weight;

use crate::checks::{Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::{Audio, Evidence};

pub const CHECK: Check = Check {
    code: Code::FaintAudio,
    title: "A reply was too faint",
    severity: Severity::Warning,
    owner: "audio gain",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport],
    meaning: "A reply is about 20 dB or more under the agent's others.",
    evidence: "The level of its vowels against that of the rest of the agent's speech. A call that is quiet throughout is passed over.",
    false_alarms: "A person muttering to themselves, or someone else in their room.",
    fix: "Bring every voice and recorded clip to one loudness.",
    run,
};

/// 20 dB, less the 2 dB by which one sentence differs from the next anyway.
const FAINT_DB: f32 = 18.0;
const SHORTEST_MS: i64 = 700;
/// The usual level is over the median, so that it holds when half of the replies are faint.
const USUAL_SHARE: f32 = 0.65;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    let bursts = &audio.agent().activity.spoken_bursts;
    let Some(usual_db) = level_db(bursts.iter().filter(|burst| !burst.flatness.is_clipped())) else {
        return Ok(Vec::new());
    };
    let is_faint = |burst: &&Burst| burst.level_db <= usual_db - FAINT_DB && !may_be_the_callers_echo(audio, burst);
    let faint: Vec<&Burst> = bursts.iter().filter(is_faint).collect();
    let hit = |group: &[&Burst]| {
        let under_db = usual_db - level_db(group.iter().copied())?;
        super::agent_hit(
            audio,
            super::extent(group),
            format!("This reply is {under_db:.0} dB under the agent's usual level."),
        )
    };
    Ok(super::groups(&faint).filter(|group| sounding_ms(group) >= SHORTEST_MS).filter_map(hit).collect())
}

fn sounding_ms(bursts: &[&Burst]) -> i64 {
    bursts.iter().map(|burst| burst.rhythm.sounding_ms).sum()
}

fn level_db<'a>(bursts: impl Iterator<Item = &'a Burst>) -> Option<f32> {
    percentile_by_weight(bursts.map(|burst| (burst.level_db, burst.rhythm.sounding_ms as f32)), USUAL_SHARE)
}

fn may_be_the_callers_echo(audio: &Audio, burst: &Burst) -> bool {
    audio.voice(Speaker::Caller).activity.speech.covered_ms(burst.span) * 2 > burst.span.len_ms()
}
