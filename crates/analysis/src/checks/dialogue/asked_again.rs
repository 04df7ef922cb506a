//! The caller had to give the same answer again.

use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::{clock, count, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::service::AskedAgain;

pub const CHECK: Check = Check {
    code: Code::AskedAgain,
    title: "The caller was asked the same again",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent asked, with no reason, for a detail that the caller had given, or asked for anything a third time.",
    evidence: "A request for a name, its spelling, a date of birth, a number or an address after the caller gave it; \
               or any question after the caller twice gave it the same answer.",
    false_alarms: "The second request is about another person, or a new agent has taken over the call.",
    fix: "Keep what the caller has given in the context when the state changes, and tell the model to use it.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::phrases(evidence, &Speaker::BOTH)?;
    Ok(evidence.service.asked_again.iter().filter_map(|asked| hit(evidence, asked)).collect())
}

fn hit(evidence: &Evidence, asked: &AskedAgain) -> Option<Hit> {
    let turns = &evidence.conversation.turns;
    let (first, last) = (&turns[*asked.askings.first()?], &turns[*asked.askings.last()?]);
    let answers: Vec<String> = asked.answers.iter().take(2).map(|&turn| clock(turns[turn].span.start)).collect();
    let more = asked.askings.len() - 1;
    let more = if more > 0 { format!(" It asked {} after that.", count(more, "more time")) } else { String::new() };
    let message = format!(
        "The agent asked {}, but the caller had answered that at {}.{more}",
        quote(&asked.words),
        answers.join(", and again at ")
    );
    let channel = if asked.askings.len() > 1 { Channel::Both } else { Channel::Agent };
    let hit = Hit::new(Span::new(first.span.start, last.span.end), channel, &[Basis::Transcript], message);
    Some(hit.about(Subject::words(&first.text)).shown_by(asked.answers.iter().chain(&asked.askings).copied(), evidence))
}
