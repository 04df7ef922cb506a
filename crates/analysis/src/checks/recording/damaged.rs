//! A recording that was not finished, or stops before the call does.

use earwitness_audio::Damage;
use earwitness_model::call::{Channel, Span, Timing};
use earwitness_model::text::{clock, duration};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Evidence, Misfit};

pub const CHECK: Check = Check {
    code: Code::RecordingDamaged,
    title: "The recording is damaged",
    severity: Severity::Warning,
    owner: "recorder",
    stages: &[Stage::Recorder],
    meaning: "The file was never finalised, is cut short, ends over 5 s before the call, or has the agent's replies end to end. It is info when all audio was recovered, and otherwise missing evidence at the gate. States past its end are unknown.",
    evidence: "The file's header against its size, and its length against the log.",
    false_alarms: "A recorder that stops on purpose, at a transfer or for a payment.",
    fix: "Close the recording when the call ends, and copy it only once it is closed.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::recording(evidence)?;
    needs::ended(evidence)?;
    if evidence.roles.transcript_misfit == Some(Misfit::RepliesEndToEnd) {
        let message = "The recorder laid the agent's replies end to end, with no room for the caller's turns. Waits and talk-over are not checked.";
        let fix = "Have the recorder write silence on the agent's track while the agent is not speaking.";
        let hit = Hit::new(
            super::first_speech(evidence, audio, evidence.span()),
            Channel::Both,
            &[Basis::Recording, Basis::Transcript],
            message.to_owned(),
        );
        return Ok(vec![Hit { fix: Some(fix.to_owned()), ..hit }]);
    }
    let end = audio.recorded.last().map_or(evidence.span().start, |recorded| recorded.end).min(evidence.end);
    let lost_ms = evidence.end - end;
    let ends_early = lost_ms > evidence.limits.ends_early_ms.into();
    // A transcript takes its times from the recording, so it cannot say how long the call was.
    let has_own_clock =
        evidence.has_log && !evidence.call.utterances.iter().any(|line| matches!(line.timing, Timing::Placed(_)));
    let fault = match audio.recording.damage {
        Some(Damage::Unfinalised) => "The file's header was never finalised. ",
        Some(Damage::Truncated) => "The file is cut short. ",
        Some(Damage::Holes) => "Parts of the file cannot be decoded, and play as silence. ",
        None if ends_early => "",
        None => return Ok(Vec::new()),
    };
    let (severity, basis, effect): (_, &[Basis], _) = match audio.recording.damage {
        _ if ends_early => (
            Severity::Warning,
            &[Basis::Log, Basis::Recording],
            format!(
                "The recording ends at {}, {} before the call does; what follows is not checked.",
                clock(end),
                duration(lost_ms)
            ),
        ),
        Some(Damage::Unfinalised) => (Severity::Info, &[Basis::Recording], "All its audio was recovered.".to_owned()),
        Some(Damage::Truncated) if has_own_clock => {
            (Severity::Info, &[Basis::Log, Basis::Recording], "What is left covers the call.".to_owned())
        }
        _ => (Severity::Warning, &[Basis::Recording], "What it held there is not checked.".to_owned()),
    };
    let span = Span::new((end - super::SAMPLE_MS).max(evidence.span().start), end);
    Ok(vec![Hit::new(span, Channel::Both, basis, format!("{fault}{effect}")).with_severity(severity)])
}
