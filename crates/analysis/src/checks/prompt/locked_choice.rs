//! A locked choice that turns a real request away.

use earwitness_model::call::{Channel, MatchStatus, PromptKind, Span, Speaker};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::wording::{Act, has_words, words};

pub const CHECK: Check = Check {
    code: Code::LockedChoiceRejectedIntent,
    title: "The caller's request was turned away",
    severity: Severity::Warning,
    owner: "flow/choice spec",
    stages: &[Stage::Flow],
    meaning: "A state that accepts only a few answers gave no_match to a real request.",
    evidence: "A route_decision in a locked_choice state, and the caller's words: more than a filler, a noise or a request to repeat.",
    false_alarms: "Words that the recogniser made up from noise.",
    fix: "Let the choice hand other intents to the router.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    super::has_prompt_states(evidence)?;
    let locked = || {
        evidence
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| row.state.expected_speech.kind == Some(PromptKind::LockedChoice))
    };
    needs::that(locked().next().is_none() || !evidence.call.routes.is_empty(), "a log of route decisions")?;
    let mut hits = Vec::new();
    for (index, row) in locked() {
        for route in evidence.routes(index).iter().filter(|route| route.match_status == Some(MatchStatus::NoMatch)) {
            let before = Span::new(row.span.start, route.at.max(row.span.start + 1));
            let spoken = evidence.conversation.said_in(before).rfind(|turn| turn.is_by(Speaker::Caller));
            let Some(input) = route.input.as_deref().or(spoken.map(|line| line.text.as_str())) else { continue };
            if is_request(evidence, input) {
                let measured =
                    evidence.audio_by_speaker().and_then(|audio| audio.caller().turns.within(before).next_back());
                let span = spoken.map(|line| line.span).or(measured).unwrap_or(row.span);
                let accepts =
                    row.state.expects.as_ref().map_or(String::new(), |expects| format!(" accepts only {expects} and"));
                let message = format!("The state{accepts} gave no_match to {}", quote(input));
                let hit = Hit::new(span, Channel::Caller, &[Basis::Log, Basis::Transcript], message);
                hits.push(hit.about(Subject::words(input)).in_row(index));
            }
        }
    }
    Ok(hits)
}

fn is_request(evidence: &Evidence, input: &str) -> bool {
    /// A longer line asks for more than a repeat: "Hello? I want to move my order".
    const REPEAT_REQUEST_WORDS: usize = 6;
    let acts = evidence.conversation.acts_of(input);
    let asks_nothing =
        acts.is_listening_noise() || (acts.has(Act::AsksRepeat) && words(input).len() <= REPEAT_REQUEST_WORDS);
    let is_long_enough = words(input).len() > 1 || input.chars().filter(|c| c.is_alphabetic()).count() >= 5;
    has_words(input) && is_long_enough && !asks_nothing
}
