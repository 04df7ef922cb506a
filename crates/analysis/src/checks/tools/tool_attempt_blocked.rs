//! A guard refused a tool call.

use earwitness_model::call::ToolOutcome;
use earwitness_model::text::clock;

use super::attempts;
use crate::checks::{Basis, Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::ToolAttemptBlocked,
    title: "A guard refused a tool call",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "A guard refused a tool call, and nothing changed. It is only information when the same tool later succeeded.",
    evidence: "A tool result with the status `blocked`.",
    false_alarms: "A refusal that the business intends, such as a change to an order that has shipped.",
    fix: "Tell the model what the guard requires before it calls the tool, in the prompt or the tool's description.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::ended(evidence)?;
    let attempts = attempts(evidence)?;
    let blocked = attempts.iter().filter(|attempt| attempt.call.outcome == ToolOutcome::Blocked);
    let hits = blocked.map(|attempt| {
        let refused = format!("A guard refused {}{}, and nothing changed.", attempt.named(), attempt.with_code());
        match attempt.usage.settled_by.map(|later| attempts[later].call.started) {
            Some(at) => attempt
                .hit(&[Basis::Log], format!("{refused} It succeeded at {}.", clock(at)))
                .with_severity(Severity::Info),
            None => attempt.hit(&[Basis::Log], format!("{refused} It never succeeded afterwards.")),
        }
    });
    Ok(hits.collect())
}
