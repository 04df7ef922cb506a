//! The finding that the user's own rules make.

use super::{Check, Code, Severity};

pub const CHECK: Check = Check {
    code: Code::RuleBroken,
    title: "The call broke one of your rules",
    severity: Severity::Error,
    owner: "agent prompt or flow",
    stages: &[],
    meaning: "The call broke one of your own rules. The rule sets the severity.",
    evidence: "The transcript, the tool calls or a logged grade, as the rule asks.",
    false_alarms: "The agent used words that the rule does not list, or the transcript has them wrong.",
    fix: "Change the prompt or the flow, or widen the rule if the agent did right.",
    // Which rules there are depends on the call's folder, so `rules/` makes these hits.
    run: |_| Ok(Vec::new()),
};
