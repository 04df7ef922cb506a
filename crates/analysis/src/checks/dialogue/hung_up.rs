//! The agent ended the call on a caller who had not finished.

use earwitness_model::call::{Channel, Party, Span, Speaker};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::conversation::Passage;
use crate::wording::{Act, words};

pub const CHECK: Check = Check {
    code: Code::HungUpOnCaller,
    title: "The agent hung up on the caller",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent ended the call while the caller was speaking or waiting for an answer.",
    evidence: "Who ended the call, or the agent's goodbye, against the caller's last words.",
    false_alarms: "The agent's last reply is missing from the log, or it was right to end a nuisance call.",
    fix: "End the call only after the caller has said that they are finished, and cancel the hang-up when they speak.",
    run,
};

/// A shorter remark with no question in it asks for no answer.
const FEWEST_WORDS: usize = 5;
/// A caller whose speech reaches this near to the end of the call was cut off.
const CUT_OFF_MS: i64 = 200;
/// A shorter sound may be a goodbye.
const SHORTEST_SPEECH_MS: i64 = 1500;

fn run(evidence: &Evidence) -> Outcome {
    let ended_by = evidence.call.ended_by();
    if matches!(ended_by, Some(Party::Caller | Party::System)) || evidence.was_handed_over() {
        return Ok(Vec::new());
    }
    // A test caller's transcript has its own lines even when none of them reached the line.
    let is_caller_recorded = evidence.separate_audio().is_none_or(|audio| !audio.caller().sound.is_empty());
    needs::that(is_caller_recorded, "a recording that holds the caller's voice")?;
    let by_agent = ended_by == Some(Party::Agent);
    if let Err(missing) = needs::phrases(evidence, &Speaker::BOTH) {
        return cut_off_by_ear(evidence).filter(|_| by_agent).map(|hit| vec![hit]).ok_or(missing);
    }
    let last_of = |speaker| evidence.conversation.passages.iter().rfind(|passage| passage.speaker == speaker);
    let (Some(agent), Some(caller)) = (last_of(Speaker::Agent), last_of(Speaker::Caller)) else {
        return Ok(Vec::new());
    };
    let is_known = by_agent || agent.acts.has(Act::Farewell) || caller.acts.has(Act::Finished);
    needs::that(is_known, "a log that says who ended the call, or a goodbye")?;
    Ok(is_left_waiting(agent, caller, by_agent).then(|| hit(agent, caller)).into_iter().collect())
}

/// Judges the last passage of each side.
fn is_left_waiting(agent: &Passage, caller: &Passage, by_agent: bool) -> bool {
    if agent.span.start > caller.span.start || caller.acts.has(Act::Finished) {
        return false;
    }
    let objects = caller.acts.has(Act::WantsMore);
    let is_mid_call = by_agent && !agent.acts.has(Act::Farewell);
    objects || (is_mid_call && words(&caller.text).len() >= FEWEST_WORDS)
}

fn hit(agent: &Passage, caller: &Passage) -> Hit {
    // The start of a long reply is no part of the hang-up.
    const LEAD_IN_MS: i64 = 4000;
    let start = agent.span.start.max(agent.span.end - LEAD_IN_MS).min(caller.span.start);
    let span = Span::new(start, agent.span.end.max(caller.span.end));
    let message = format!("The agent ended the call, and left {} unanswered.", quote(&caller.text));
    Hit::new(span, Channel::Both, &[Basis::Transcript], message).about(Subject::words(&caller.text))
}

/// With no words to read, only speech that runs into the end of the call shows it.
fn cut_off_by_ear(evidence: &Evidence) -> Option<Hit> {
    let ended = evidence.call.end.as_ref()?.at?;
    let audio = evidence.separate_audio()?;
    let turn = *audio.caller().turns.touching(Span::new(ended - CUT_OFF_MS, ended)).first()?;
    let message = "The agent ended the call while the caller was speaking.".to_owned();
    (ended - turn.start >= SHORTEST_SPEECH_MS)
        .then(|| Hit::new(turn, Channel::Both, &[Basis::Log, Basis::Recording], message))
}
