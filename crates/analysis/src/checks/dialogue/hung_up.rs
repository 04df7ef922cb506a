//! The agent ended the call on a caller who had not finished.

use earwitness_model::call::{Channel, Party, Span, Speaker};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::conversation::Passage;
use crate::evidence::{Evidence, Turn};
use crate::wording::{Act, words};

pub const CHECK: Check = Check {
    code: Code::HungUpOnCaller,
    title: "The agent hung up on the caller",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent ended the call while the caller was speaking or waiting for an answer, or left them no time to answer.",
    evidence: "Who ended the call, or the agent's goodbye, against the caller's last words.",
    false_alarms: "The agent's last reply is missing from the log, or it was right to end a nuisance call.",
    fix: "End the call only after the caller has said that they are finished, and cancel the hang-up when they speak.",
    run,
};

/// A shorter remark with no question in it asks for no answer.
const FEWEST_WORDS: usize = 5;
/// A caller whose speech reaches this near to the end of the call was cut off.
const CUT_OFF_MS: i64 = 200;
/// People begin most answers within this long, even on a phone.
const TIME_TO_ANSWER_MS: i64 = 2000;
/// A shorter sound may be a goodbye.
const SHORTEST_SPEECH_MS: i64 = 1500;

fn run(evidence: &Evidence) -> Outcome {
    let ended_by = evidence.call.ended_by();
    if matches!(ended_by, Some(Party::Caller | Party::System)) || evidence.was_handed_over() {
        return Ok(Vec::new());
    }
    // A test caller's transcript has its own lines even when none of them reached the line.
    let is_caller_recorded = evidence.audio_by_speaker().is_none_or(|audio| !audio.caller().sound.is_empty());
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
    needs::that(is_known, needs::ENDING)?;
    let left_waiting = is_left_waiting(agent, caller, by_agent).then(|| hit(agent, caller));
    Ok(left_waiting.or_else(|| no_time_to_answer(evidence, agent, caller).filter(|_| by_agent)).into_iter().collect())
}

/// The agent asked something in its last passage, and went on to the end with no pause in which to answer.
fn no_time_to_answer(evidence: &Evidence, agent: &Passage, caller: &Passage) -> Option<Hit> {
    let turns: Vec<&Turn> = agent.turns.iter().map(|(turn, _)| &evidence.conversation.turns[*turn]).collect();
    let phrases = evidence.conversation.phrases()?;
    let waits_for_answer =
        |turn: &&Turn| phrases.read(&turn.text).last().is_some_and(|it| it.asks() && !it.offers_more_help());
    let from_question = &turns[turns.iter().position(waits_for_answer)?..];
    let ended = evidence.call.end.as_ref()?.at?;
    let next_starts = from_question.iter().skip(1).map(|turn| turn.span.start).chain([ended]);
    let longest_pause_ms = from_question.iter().zip(next_starts).map(|(turn, next)| next - turn.span.end).max()?;
    let is_measured = from_question.iter().all(|turn| turn.timed && turn.slack_ms == 0) && evidence.audio.is_some();
    let is_rushed = is_measured && agent.span.start > caller.span.start && longest_pause_ms < TIME_TO_ANSWER_MS;
    let question = from_question[0];
    let message = format!(
        "The agent asked {}, left at most {} to answer, and ended the call.",
        quote(&question.text),
        duration(longest_pause_ms.max(0))
    );
    let hit = Hit::new(
        Span::new(question.span.start, agent.span.end),
        Channel::Both,
        &[Basis::Log, Basis::Transcript],
        message,
    );
    (is_rushed && !caller.acts.has(Act::Finished)).then(|| hit.about(Subject::words(&question.text)))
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
    let audio = evidence.audio_by_speaker()?;
    let turn = *audio.caller().turns.touching(Span::new(ended - CUT_OFF_MS, ended)).first()?;
    let message = "The agent ended the call while the caller was speaking.".to_owned();
    (ended - turn.start >= SHORTEST_SPEECH_MS)
        .then(|| Hit::new(turn, Channel::Both, &[Basis::Log, Basis::Recording], message))
}
