//! A recording whose clock is not the log's.

use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::clock;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Evidence, OffsetStep};

pub const CHECK: Check = Check {
    code: Code::RecordingMisaligned,
    title: "The recording is shifted from the log",
    severity: Severity::Info,
    owner: "recorder",
    stages: &[Stage::Recorder],
    meaning: "Log and recording differ by over 500 ms, throughout or in steps. The call is judged on the corrected recording.",
    evidence: "Both speakers' logged speech against the measured speech. The agent's audio alone is corrected when it comes before it was sent, and never when it comes late.",
    false_alarms: "Few, evenly spaced turns may fit in two places. Nudge the offset in the call view, or give --offset-ms.",
    fix: "Log recording.offset_ms, and stop the recorder from inserting or dropping audio.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::recording(evidence)?;
    super::has_timed_speech(audio)?;
    needs::lined_up(evidence, audio)?;
    let steps = audio.map_of(Speaker::Agent).steps();
    let is_shifted =
        |step: &&OffsetStep| audio.estimated_from_ms.is_some_and(|assumed_ms| step.offset_ms != assumed_ms);
    let Some(first) = steps.iter().chain(audio.map().steps()).find(is_shifted) else { return Ok(Vec::new()) };
    let (channel, fault) = if audio.alignment.agent_map.is_some() {
        let caller = describe(audio.map().steps());
        (
            Channel::Agent,
            format!(
                "The recorder moved the agent's track on its own, by {}, against the caller's {caller}.",
                describe(steps)
            ),
        )
    } else {
        (Channel::Both, format!("The recording's clock differs from the log's by {}.", describe(steps)))
    };
    let found_percent = audio.alignment.confidence.unwrap_or(0.0) * 100.0;
    let message = format!("{fault} After correction, {found_percent:.0}% of the logged speech is where it should be.");
    let span = super::first_speech(evidence, audio, Span::new(first.from_ms, evidence.end));
    Ok(vec![Hit::new(span, channel, &[Basis::Log, Basis::Recording], message)])
}

fn describe(steps: &[OffsetStep]) -> String {
    let words = |step: &OffsetStep| format!("{:+.1} s from {}", step.offset_ms as f64 / 1000.0, clock(step.from_ms));
    steps.iter().map(words).collect::<Vec<_>>().join(", ")
}
