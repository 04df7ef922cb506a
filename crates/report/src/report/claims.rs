//! The report's list of what the agent said was done, each with its judgement.

use earwitness_analysis::evidence::Evidence;
use earwitness_analysis::evidence::actions::{Claim, Truth};
use earwitness_model::call::CallMs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimReport {
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    pub text: String,
    pub truth: Truth,
    /// Why it is backed, unclear or false.
    pub reason: String,
    /// The tool that did, tried or should have done it.
    pub tool: Option<String>,
}

pub fn claims(evidence: &Evidence) -> Vec<ClaimReport> {
    let calls = &evidence.call.tool_calls;
    let report = |claim: &Claim| ClaimReport {
        start_ms: claim.span.start,
        end_ms: claim.span.end,
        text: claim.words.clone(),
        truth: claim.truth(),
        reason: claim.explanation(calls),
        tool: claim.reason.tool(calls).map(str::to_owned),
    };
    let unsaid = |claim| {
        let said = report(claim);
        ClaimReport { truth: Truth::Unsaid, reason: format!("it was never played; {}", said.reason), ..said }
    };
    let mut all: Vec<_> = evidence.actions.claims.iter().map(report).collect();
    all.extend(evidence.actions.unsaid_claims.iter().map(unsaid));
    all.sort_by_key(|claim| claim.start_ms);
    all
}
