//! An agent channel that is loud and is not speech.

use earwitness_model::call::{RecMs, Span, Speaker};
use earwitness_model::text::duration;

use crate::checks::{Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::GarbledAudio,
    title: "The agent's voice was noise",
    severity: Severity::Warning,
    owner: "codec negotiation",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport],
    meaning: "The agent channel is loud but is not speech. A codec mismatch gives such hiss.",
    evidence: "A second or more of loud, level sound that has no pitch. Voices, tones and music have one.",
    false_alarms: "A loud ambience track, such as rain or traffic.",
    fix: "Send the encoding and the sample rate that the carrier negotiated.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    let hit = |&hiss: &Span<RecMs>| {
        let level_db = audio.lane(Speaker::Agent).envelope.peak_db(hiss)?;
        let message =
            format!("The agent channel holds {} of hiss at {level_db:.0} dBFS, not speech.", duration(hiss.len_ms()));
        let hit = super::agent_hit(audio, hiss, message)?;
        // On a mix, only the log can say that hiss is the agent's.
        let was_sent =
            evidence.deliveries.iter().any(|delivery| delivery.span.overlap_ms(hit.span) * 2 > hit.span.len_ms());
        if audio.has_channels() || was_sent {
            return Some(hit);
        }
        let message = format!("The mix holds {} of hiss, which may be either party's.", duration(hiss.len_ms()));
        evidence.deliveries.is_empty().then(|| Hit { message, ..hit }.with_severity(Severity::Info))
    };
    Ok(audio.agent().activity.hiss.iter().filter_map(hit).collect())
}
