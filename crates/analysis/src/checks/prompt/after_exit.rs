//! A prompt that is heard only once its state is over.

use earwitness_model::call::{Channel, Speaker};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject};
use crate::evidence::{Cause, Evidence, Row};

pub const CHECK: Check = Check {
    code: Code::AudioAfterStateExit,
    title: "The agent spoke one state too late",
    severity: Severity::Warning,
    owner: "playback boundary",
    stages: &[Stage::Flow],
    meaning: "A state was silent, and its speech played in the next state. It fails the gate unless allowed.",
    evidence: "Agent audio in the next state that its own speech does not explain, or that a push's state_id or a transcript ties to this state.",
    false_alarms: "A flow that queues its speech and moves on by design.",
    fix: "Hold the state until its audio is done, or move the speech to the state in which it plays.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    super::has_prompt_states(evidence)?;
    let hit = |(index, row): (usize, &Row)| {
        let Some(Cause::AfterExit(late)) = row.prompt.cause else { return None };
        let words = evidence.conversation.recognised_words_in(Speaker::Agent, late);
        let (basis, verb): (&[Basis], _) = match (evidence.audio_by_speaker(), &words) {
            (None, _) => (&[Basis::Log], "was pushed"),
            (Some(_), None) => (&[Basis::Log, Basis::Recording], "began"),
            (Some(_), Some(_)) => (&[Basis::Log, Basis::Recording, Basis::Transcript], "began"),
        };
        let message = format!(
            "The state had no audio in its {}. Its speech {verb} {} after it ended, in {}{}",
            duration(row.span.len_ms()),
            duration((late.start - row.span.end).max(0)),
            evidence.rows[evidence.row_at(late.start.max(row.span.end))].name(),
            words.map_or(".".to_owned(), |words| format!(": {}", quote(&words))),
        );
        Some(
            Hit::new(earwitness_model::call::Span::new(row.span.start, late.end), Channel::Agent, basis, message)
                .about(Subject::row(row))
                .in_row(index),
        )
    };
    super::judged(evidence, evidence.rows.iter().enumerate().filter_map(hit).collect(), false)
}
