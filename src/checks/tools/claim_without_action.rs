//! The agent said that something was done, and no write had done it.

use super::{Attempt, LOG_AND_WORDS, attempts_with_wording, named};
use crate::call::{Channel, ToolOutcome};
use crate::checks::{Check, Code, Hit, Outcome, Severity, Stage, Subject};
use crate::evidence::Evidence;
use crate::evidence::actions::Claim;
use crate::text::{clock, quote};

pub const CHECK: Check = Check {
    code: Code::ClaimWithoutAction,
    severity: Severity::Error,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The agent said that an action was done, and no matching write had succeeded.",
    evidence: "The agent's words, read with the language's phrase lists, against the tool calls before them.",
    false_alarms: "The action is done outside the logged tools, a write is taken for a read because of its name, \
                   or the transcript is wrong.",
    fix: "Let the agent confirm an action only from its tool's result, and give it words for a failure.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let attempts = attempts_with_wording(evidence)?;
    let mut claims: Vec<_> = evidence.actions.claims.iter().filter(|claim| claim.is_false()).collect();
    // "It is booked. You are all set." is one thing to listen to.
    claims.dedup_by(|next, kept| {
        next.span == kept.span && (next.expected_tool == kept.expected_tool || next.expected_tool.is_none())
    });
    let hit = |claim: &Claim| {
        let message = format!("The agent said {}, but {}.", quote(&claim.words), instead(claim, &attempts, evidence));
        Hit::new(claim.span, Channel::Agent, LOG_AND_WORDS, message)
            .about(Subject::words(&claim.words))
            .with_tool(claim.expected_tool.as_deref())
    };
    let is_unanswered = |claim: &Claim| {
        claim.in_doubt && claim.attempt.is_some_and(|index| attempts[index].call.outcome == ToolOutcome::Pending)
    };
    crate::checks::needs::that(
        !claims.is_empty() || !evidence.actions.claims.iter().any(is_unanswered),
        "the result of a write that the agent says is done",
    )?;
    Ok(claims.into_iter().map(hit).collect())
}

fn instead(claim: &Claim, attempts: &[Attempt], evidence: &Evidence) -> String {
    if let Some(attempt) = claim.attempt.map(|index| attempts[index]) {
        let what = match attempt.call.outcome {
            ToolOutcome::Blocked => "was refused",
            ToolOutcome::Unrouted => "was never run",
            _ => "failed",
        };
        return format!("{} {what}{} at {}", attempt.named(), attempt.with_code(), clock(attempt.call.span().end));
    }
    let Some(tool) = &claim.expected_tool else { return "no write that does this had succeeded".to_owned() };
    let when =
        if evidence.actions.never_called.contains(tool) { "was never called" } else { "had not been called for it" };
    format!("{} {when}", named(tool, evidence))
}
