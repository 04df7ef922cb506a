//! The model called a tool that it was never given.

use super::attempts;
use crate::call::ToolOutcome;
use crate::checks::{Basis, Check, Code, Missing, Outcome, Severity, Stage};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::PhantomToolCall,
    severity: Severity::Error,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The model called a tool that was not declared, or that the dispatcher did not route.",
    evidence: "The call's name against the declared tools, or a result with the status `unrouted`.",
    false_alarms: "A tool that was added during the call, and is missing from the logged declarations.",
    fix: "Make the prompt name only declared tools, and declare a tool for each action that it asks for.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let attempts = attempts(evidence)?;
    let declared = evidence.call.declared_tools.as_deref();
    let hits: Vec<_> = (attempts.iter())
        .filter_map(|attempt| {
            let undeclared = !attempt.call.built_in
                && declared.is_some_and(|tools| tools.iter().all(|tool| tool.name != attempt.call.name));
            let why = match (undeclared, attempt.call.outcome == ToolOutcome::Unrouted) {
                (true, true) => "was not declared, and the dispatcher never ran it",
                (true, false) => "was not declared",
                (false, true) => "the dispatcher never ran",
                (false, false) => return None,
            };
            Some(attempt.hit(&[Basis::Log], format!("The model called {}, which {why}.", attempt.named())))
        })
        .collect();
    if hits.is_empty() && declared.is_none() { Err(Missing::new("the declared tools")) } else { Ok(hits) }
}
