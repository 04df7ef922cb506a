//! The model called a tool that it was never given.

use earwitness_model::call::{Call, ToolCall, ToolOutcome};

use super::{Attempt, attempts};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::PhantomToolCall,
    title: "The agent called a tool that it lacks",
    severity: Severity::Error,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The model called a tool that was not declared, or that the dispatcher did not route.",
    evidence: "The call's name against the tools in force at that moment, or a result with the status `unrouted`.",
    false_alarms: "A tool that was added during the call, and is missing from the logged declarations.",
    fix: "Make the prompt name only declared tools, and declare a tool for each action that it asks for.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let attempts = attempts(evidence)?;
    let hits: Vec<_> = attempts.into_iter().filter_map(|attempt| hit(evidence, attempt)).collect();
    needs::that(!hits.is_empty() || evidence.call.declares_tools(), needs::DECLARED_TOOLS)?;
    Ok(hits)
}

fn hit(evidence: &Evidence, attempt: Attempt) -> Option<Hit> {
    let is_unrouted = attempt.call.outcome == ToolOutcome::Unrouted;
    let why = match (is_undeclared(&evidence.call, attempt.call), is_unrouted) {
        (true, true) => "was not declared, and the dispatcher never ran it",
        (true, false) if tools_vary(&evidence.call) => "was not declared at that point",
        (true, false) => "was not declared",
        (false, true) => "the dispatcher never ran",
        (false, false) => return None,
    };
    Some(attempt.hit(&[Basis::Log], format!("The model called {}, which {why}.", attempt.named())))
}

fn tools_vary(call: &Call) -> bool {
    call.tool_changes.len() > 1 || call.states.iter().any(|state| state.tools.is_some())
}

fn is_undeclared(call: &Call, tool_call: &ToolCall) -> bool {
    let lacks_it =
        |at| call.tools_in_force(at).is_some_and(|tools| tools.iter().all(|tool| tool.name != tool_call.name));
    // A call that moves the flow on may be stamped at the very moment at which the next state's tools replace its own.
    !tool_call.built_in && lacks_it(tool_call.started) && lacks_it(tool_call.started - 1)
}
