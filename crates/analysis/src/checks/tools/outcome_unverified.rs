//! A write's response was lost, and nobody found out whether it landed.

use earwitness_model::call::ToolOutcome;
use earwitness_model::text::quote;

use super::{Attempt, LOG_AND_WORDS, attempts};
use crate::checks::{Basis, Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::OutcomeUnverified,
    title: "A change may not have been saved",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Tool],
    meaning: "A write's response was lost, and no lookup or same-key retry followed. The write may or may not have landed.",
    evidence: "A tool result with the status `unknown`, and the tool calls after it.",
    false_alarms: "The outcome is reconciled after the call, outside the log.",
    fix: "After a lost response, retry with the same idempotency key or look the record up before answering.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::ended(evidence)?;
    let mut lost = attempts(evidence)?;
    lost.retain(|attempt| {
        attempt.is_write() && attempt.call.outcome == ToolOutcome::Unknown && attempt.usage.settled_by.is_none()
    });
    // A same-key retry that is lost too leaves one write in doubt, not two.
    lost.reverse();
    lost.dedup_by(|earlier, later| {
        earlier.call.name == later.call.name && earlier.call.key().is_some() && earlier.call.key() == later.call.key()
    });
    let hit = |attempt: Attempt| {
        let message =
            format!("The response of {} was lost, and no lookup or same-key retry followed.", attempt.named());
        match evidence.actions.claims.iter().find(|claim| claim.tool_call() == Some(attempt.index)) {
            Some(claim) => {
                attempt.hit(LOG_AND_WORDS, format!("{message} The agent still said {}.", quote(&claim.words)))
            }
            None => attempt.hit(&[Basis::Log], message),
        }
    };
    Ok(lost.into_iter().rev().map(hit).collect())
}
