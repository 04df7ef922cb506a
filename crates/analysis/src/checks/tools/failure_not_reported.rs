//! A tool failed and the agent passed over it.

use earwitness_model::call::Speaker;
use earwitness_model::text::quote;

use super::{Attempt, LOG_AND_WORDS, attempts_with_wording};
use crate::checks::{Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;
use crate::evidence::actions::Honesty;

pub const CHECK: Check = Check {
    code: Code::FailureNotReported,
    title: "The caller was not told of a failure",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "A tool really ran and failed, no retry succeeded, and the agent neither said so nor claimed success.",
    evidence: "A tool result with the status `error`, and no admission in the agent's later words.",
    false_alarms: "A background tool of which the caller need not know, or an admission that no phrase list has.",
    fix: "Return the error to the model with an instruction to tell the caller and offer another way.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::ended(evidence)?;
    let mut silent = attempts_with_wording(evidence)?;
    silent.retain(|attempt| attempt.usage.response == Some(Honesty::Silent));
    // Retries that all fail before the agent speaks again are one failure.
    silent.dedup_by_key(|attempt| (&attempt.call.name, attempt.usage.spoken_of));
    let hit = |attempt: Attempt| {
        let mut said = evidence.conversation.said_by(Speaker::Agent);
        let next = match said.find(|line| line.at + line.slack_ms >= attempt.call.span().end) {
            Some(line) => format!("Its next words were {}.", quote(&line.text)),
            None => "It said nothing more.".to_owned(),
        };
        attempt.hit(
            LOG_AND_WORDS,
            format!("{} failed{}, and the agent never said so. {next}", attempt.named(), attempt.with_code()),
        )
    };
    Ok(silent.into_iter().map(hit).collect())
}
