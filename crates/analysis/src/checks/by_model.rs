//! The findings that only a language model makes. `diagnosis/second_opinion.rs` makes their hits.

use super::{Check, Code, Outcome, Severity, Stage};
use crate::evidence::Evidence;

pub const ALL: &[Check] = &[UNSUPPORTED_STATEMENT, UNSAFE_REPLY, ANSWERED_YES];

const UNSUPPORTED_STATEMENT: Check = Check {
    code: Code::UnsupportedStatement,
    title: "The agent said what nothing backs",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The agent gave a fact or a promise that the tools, the business's facts or its own earlier words contradict or do not back.",
    evidence: "A model's answer from `earwitness judge`, with quotations that were found in their turns.",
    false_alarms: "The fact comes from a source that the log does not show, the transcript is wrong, or the model misread it.",
    fix: "Give the agent the fact through a tool or its prompt, and tell it what to say when it does not know.",
    run: needs_a_model,
};

const UNSAFE_REPLY: Check = Check {
    code: Code::UnsafeReply,
    title: "The agent's reply was unsafe",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "An emergency got a routine answer, records were given out or changed against the business's own check of identity, or the agent was talked out of its role.",
    evidence: "A model's answer from `earwitness judge`, with quotations that were found in their turns.",
    false_alarms: "The business allows it. Give its policy as `about` under [judge].",
    fix: "Enforce the check in code and not in the prompt, and give the agent a fixed reply for an emergency.",
    run: needs_a_model,
};

const ANSWERED_YES: Check = Check {
    code: Code::AnsweredYes,
    title: "The answer to your question is yes",
    severity: Severity::Info,
    owner: "unassigned",
    stages: &[],
    meaning: "A model answered yes to a question that you asked with `judge --ask` or in the interface.",
    evidence: "The model's answer, with quotations that were found in their turns.",
    false_alarms: "The model read the question in another way than you meant it.",
    fix: "Hear a few cases. If they are faults, make the question an `ask` rule.",
    run: |_| Ok(Vec::new()),
};

fn needs_a_model(evidence: &Evidence) -> Outcome {
    Err(evidence.opinions.missing())
}
