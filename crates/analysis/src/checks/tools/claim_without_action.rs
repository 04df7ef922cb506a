//! The agent said that something was done, and no write had done it.

use earwitness_model::call::Channel;
use earwitness_model::text::{clock, quote};

use super::{LOG_AND_WORDS, attempts_with_wording, named};
use crate::checks::needs;
use crate::checks::{Check, Code, Hit, Missing, Outcome, Severity, Stage, Subject};
use crate::evidence::Evidence;
use crate::evidence::actions::{Claim, Truth};

pub const CHECK: Check = Check {
    code: Code::ClaimWithoutAction,
    title: "The agent claimed what was not done",
    severity: Severity::Error,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "The agent said that an action was done, and no matching write had succeeded. It is a warning when the words do not plainly name one tool's work.",
    evidence: "The agent's words, read with the language's phrase lists, against the tool calls before them.",
    false_alarms: "The action is done outside the logged tools, a write is taken for a read because of its name, \
                   or the transcript is wrong.",
    fix: "Let the agent confirm an action only from its tool's result, and give it words for a failure.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    attempts_with_wording(evidence)?;
    let (claims, calls) = (&evidence.actions.claims, &evidence.call.tool_calls);
    let mut false_claims: Vec<_> = claims.iter().filter(|claim| claim.is_false()).collect();
    // "It is booked. You are all set." is one thing to listen to, and its surest sentence stands for it.
    false_claims.sort_by_key(|claim| (claim.span.start, claim.doubt.is_some()));
    false_claims.dedup_by(|next, kept| {
        next.span == kept.span && next.reason.tool(calls).is_none_or(|tool| kept.reason.tool(calls) == Some(tool))
    });
    let unclear = claims.iter().find(|claim| claim.truth() == Truth::Unclear);
    if let Some(claim) = unclear.filter(|_| false_claims.is_empty()) {
        // The words stay out of this text, which is not redacted.
        return Err(Missing::new(format!(
            "{} at {}: {}",
            needs::CLAIM_EVIDENCE,
            clock(claim.span.start),
            claim.explanation(calls)
        )));
    }
    Ok(false_claims.into_iter().map(|claim| hit(evidence, claim)).collect())
}

fn hit(evidence: &Evidence, claim: &Claim) -> Hit {
    let calls = &evidence.call.tool_calls;
    let instead = claim.reason.describe(calls, |tool| named(tool, evidence));
    let caveat = claim.doubt.map(|doubt| format!(" This is not sure: {}.", doubt.describe())).unwrap_or_default();
    let message = format!("The agent said {}, but {instead}.{caveat}", quote(&claim.words));
    let hit = Hit::new(claim.span, Channel::Agent, LOG_AND_WORDS, message)
        .about(Subject::words(&claim.words))
        .with_tool(claim.reason.tool(calls));
    if claim.doubt.is_some() { hit.with_severity(Severity::Warning) } else { hit }
}
