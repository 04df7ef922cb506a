//! A transfer was announced or begun, and the caller reached nobody.

use earwitness_model::call::{Channel, Speaker};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::service::{FailedTransfer, Handover};

pub const CHECK: Check = Check {
    code: Code::TransferFailed,
    title: "The caller was not put through",
    severity: Severity::Warning,
    owner: "orchestration",
    stages: &[Stage::Flow, Stage::Tool, Stage::Carrier],
    meaning: "A transfer was announced or begun, and was cancelled, failed or never made.",
    evidence: "A transfer that failed in the log; or one that the agent announced, followed by its hanging up, by no call \
               of its transfer tool, by a mailbox or a short recording, or by the caller calling out to nobody.",
    false_alarms: "The transfer is made outside the log, which then shows only that the agent left the call.",
    fix: "Call the transfer tool in the turn that announces it, check its destination, and give the agent words for a failure.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    match &evidence.service.handover {
        Handover::Failed(failed) if !failed.is_admitted => Ok(vec![hit(evidence, failed)]),
        Handover::None => needs::phrases(evidence, &[Speaker::Agent]).map(|_| Vec::new()),
        _ => Ok(Vec::new()),
    }
}

fn hit(evidence: &Evidence, failed: &FailedTransfer) -> Hit {
    let hit = |basis| Hit::new(failed.span, Channel::Both, &[basis], failed.story.clone());
    match (failed.announcement, failed.tool_call.map(|call| &evidence.call.tool_calls[call])) {
        (Some(turn), _) => hit(Basis::Transcript).about(Subject::words(&evidence.conversation.turns[turn].text)),
        (None, Some(call)) => hit(Basis::Log).about(Subject::tool_call(call)).with_tool(Some(&call.name)),
        (None, None) => hit(Basis::Log),
    }
}
