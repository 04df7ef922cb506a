//! The call ended with the caller's request not done and not handed over.

use earwitness_model::call::{Channel, Speaker};
use earwitness_model::text::quote_as_sentence;

use crate::checks::{Basis, Check, Code, Hit, Missing, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::{Evidence, service};

pub const CHECK: Check = Check {
    code: Code::RequestNotMet,
    title: "The caller's request was not met",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Tool, Stage::Flow],
    meaning: "The caller asked for something, and the call ended with it not done and not handed over, however honestly. Where the agent claimed that it was done, the finding is CLAIM_WITHOUT_ACTION.",
    evidence: "The request, and then no write or word that did it, with one of these: a write that failed, the agent \
               saying that it cannot, a transfer that reached nobody, or the caller still asking as the call ends.",
    false_alarms: "It was done in words that no phrase list knows, or after the transcript ends, or the agent was right to refuse.",
    fix: "Find what stopped the agent, and give it a way to finish or to hand the request to a person.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::phrases(evidence, &Speaker::BOTH)?;
    let outcome = &evidence.service.outcome;
    if outcome.outcome == service::Outcome::Unknown {
        return Err(Missing::new(needs::OUTCOME));
    }
    let (service::Outcome::NotDone, Some(request), Some(span)) = (outcome.outcome, &outcome.request, outcome.span)
    else {
        return Ok(Vec::new());
    };
    // To a listener, "it is booked" when nothing was is one thing to hear and to mark.
    if evidence.actions.claims.iter().any(|claim| claim.is_false() && claim.span.overlap_ms(span) > 0) {
        return Ok(Vec::new());
    }
    let message = format!("The caller said {} {}", quote_as_sentence(&request.words), outcome.why);
    let tool = outcome.tool_calls.first().map(|&call| evidence.call.tool_calls[call].name.as_str());
    let basis: &[Basis] = if tool.is_some() { &[Basis::Log, Basis::Transcript] } else { &[Basis::Transcript] };
    let hit = Hit::new(span, Channel::Both, basis, message).about(Subject::words(&request.words)).with_tool(tool);
    Ok(vec![hit.shown_by(outcome.turns.iter().copied().chain([request.turn]), evidence)])
}
