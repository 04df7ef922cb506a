//! The agent said that it cannot do what one of its tools does.

use earwitness_model::call::Channel;
use earwitness_model::text::quote;

use super::{LOG_AND_WORDS, attempts_with_wording, named};
use crate::checks::{Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::ToolAvailableButDenied,
    title: "The agent denied having a tool",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The agent said that it cannot look something up, though a declared read does so and was never called.",
    evidence: "The agent's words against the names and descriptions of the tools in force at that moment.",
    false_alarms: "The tool shows less than its name suggests, or the prompt forbids it for this caller.",
    fix: "Say in the prompt when to use the tool, and in its description what it needs and returns.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    attempts_with_wording(evidence)?;
    needs::that(evidence.call.declares_tools(), needs::DECLARED_TOOLS)?;
    let hits = evidence.actions.denials.iter().map(|denial| {
        let tool = named(&denial.tool, evidence);
        let message = format!("The agent said {}, but {tool} was declared and never called.", quote(&denial.words));
        Hit::new(denial.span, Channel::Agent, LOG_AND_WORDS, message)
            .about(Subject::words(&denial.words))
            .with_tool(Some(&denial.tool))
    });
    Ok(hits.collect())
}
