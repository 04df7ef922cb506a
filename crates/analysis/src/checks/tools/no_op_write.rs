//! A write succeeded and changed nothing.

use std::collections::HashSet;

use earwitness_model::call::ToolOutcome;

use super::attempts;
use crate::checks::{Basis, Check, Code, Outcome, Severity, Stage};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::NoOpWrite,
    title: "A save changed nothing",
    severity: Severity::Info,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "A write succeeded and changed nothing.",
    evidence: "A successful write whose result has `changed` false, or equal `before` and `after`.",
    false_alarms: "The logged state leaves out what the write changed. A same-key retry is not reported.",
    fix: "Have the agent compare a correction with what is saved before it writes.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let mut keys = HashSet::new();
    let mut hits = Vec::new();
    for attempt in attempts(evidence)? {
        let may_have_landed =
            matches!(attempt.call.outcome, ToolOutcome::Ok | ToolOutcome::Unknown | ToolOutcome::Pending);
        let replays = may_have_landed && attempt.call.key().is_some_and(|key| !keys.insert((&attempt.call.name, key)));
        if attempt.is_write() && attempt.call.outcome == ToolOutcome::Ok && attempt.changed_nothing() && !replays {
            hits.push(attempt.hit(&[Basis::Log], format!("{} succeeded and changed nothing.", attempt.named())));
        }
    }
    Ok(hits)
}
