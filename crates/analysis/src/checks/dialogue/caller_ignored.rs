//! The caller kept asking, and the agent did not take it up.

use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::{clock, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::service::Ignored;

pub const CHECK: Check = Check {
    code: Code::CallerIgnored,
    title: "The caller asked and got no response",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "A question or a repeated request for a person got no response.",
    evidence: "A question put three times, or a person asked for twice, while the agent's replies had no word of it.",
    false_alarms: "The agent answered in other words, or the transcript lost its answer.",
    fix: "Let the agent leave its script to answer, to say why it cannot yet, or to hand over.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::phrases(evidence, &Speaker::BOTH)?;
    Ok(evidence.service.ignored.iter().filter_map(|ignored| hit(evidence, ignored)).collect())
}

/// What is heard is the last asking that was passed over, with the reply to it and any asking after that.
fn hit(evidence: &Evidence, ignored: &Ignored) -> Option<Hit> {
    let turns = &evidence.conversation.turns;
    let (&first, &last) = ignored.askings.first().zip(ignored.askings.last())?;
    let passed_over = *ignored.askings.iter().rfind(|&&turn| turn < ignored.passed_over_in)?;
    let message = format!(
        "The caller asked {} {} times from {}, last with {}, and the agent went on with other things.",
        if ignored.is_for_a_person { "for a person" } else { "the same question" },
        ignored.askings.len(),
        clock(turns[first].span.start),
        quote(&ignored.words)
    );
    let span = Span::new(turns[passed_over].span.start, turns[last.max(ignored.passed_over_in)].span.end);
    let hit = Hit::new(span, Channel::Both, &[Basis::Transcript], message).about(Subject::words(&turns[first].text));
    Some(hit.shown_by(ignored.askings.iter().copied().chain([ignored.passed_over_in]), evidence))
}
