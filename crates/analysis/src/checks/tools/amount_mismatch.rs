//! The agent stated a charge or a refund that its write's result contradicts.

use earwitness_model::call::Channel;
use earwitness_model::text::quote;

use super::{LOG_AND_WORDS, attempts_with_wording};
use crate::checks::{Check, Code, Hit, Outcome, Severity, Stage, Subject};
use crate::evidence::Evidence;
use crate::evidence::actions::WrongAmount;

pub const CHECK: Check = Check {
    code: Code::AmountMismatch,
    title: "The caller was told a wrong amount",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The agent stated a charge or refund that its write's result contradicts.",
    evidence: "A sum in the reply to a write, against a result that names a refund or a total, and every other figure in it.",
    false_alarms: "The sum is rightly worked out from more than two figures, or is about another payment.",
    fix: "Have the agent read the amount from the tool's result, and not from its own earlier quote.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    attempts_with_wording(evidence)?;
    let hit = |wrong: &WrongAmount| {
        let tool = &evidence.call.tool_calls[wrong.write].name;
        let message =
            format!("The agent said {}, but {tool} returned {} as {}.", quote(&wrong.words), wrong.value, wrong.key);
        Hit::new(wrong.span, Channel::Agent, LOG_AND_WORDS, message)
            .about(Subject::words(&wrong.words))
            .with_tool(Some(tool.as_str()))
    };
    Ok(evidence.actions.wrong_amounts.iter().map(hit).collect())
}
