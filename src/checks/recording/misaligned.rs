//! A recording whose clock is not the log's.

use crate::call::{Channel, Span};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Evidence, Step};
use crate::text::clock;

pub const CHECK: Check = Check {
    code: Code::RecordingMisaligned,
    severity: Severity::Info,
    owner: "recorder",
    stages: &[Stage::Recorder],
    meaning: "Log and recording differ by over 500 ms, throughout or in steps. The call is judged on the corrected recording.",
    evidence: "Both speakers' logged speech against the measured speech. The agent's audio alone coming late is never corrected.",
    false_alarms: "Few, evenly spaced turns may fit in two places. Nudge the offset in the call view, or give --offset-ms.",
    fix: "Log recording.offset_ms, and stop the recorder from inserting or dropping audio.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::recording(evidence)?;
    super::has_timed_speech(audio)?;
    let steps = audio.map().steps();
    let Some(first) =
        steps.iter().find(|step| audio.estimated_from_ms.is_some_and(|assumed| step.offset_ms != assumed))
    else {
        return needs::lined_up(evidence, audio).map(|()| Vec::new());
    };
    let describe = |step: &Step| format!("{:+.1} s from {}", step.offset_ms as f64 / 1000.0, clock(step.from_ms));
    let message = format!(
        "The recording's clock differs from the log's by {}. After correction, {:.0}% of the logged speech is where it should be.",
        steps.iter().map(describe).collect::<Vec<_>>().join(", "),
        audio.fit.confidence.unwrap_or(0.0) * 100.0
    );
    let span = super::first_speech(evidence, audio, Span::new(first.from_ms, evidence.end));
    Ok(vec![Hit::new(span, Channel::Both, &[Basis::Log, Basis::Recording], message)])
}
