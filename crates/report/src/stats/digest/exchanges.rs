//! A call cut into exchanges, each with what might explain a fault in it.

use earwitness_analysis::wording::words;
use earwitness_model::call::{CallMs, Speaker};

use super::timings::{self, Wait};
use crate::report::{Report, TurnReport};

/// A model words a question anew each time, but its last words, which name what is asked for, mostly stay.
const QUESTION_WORDS: usize = 3;

/// The caller's turn and all that the agent does about it. The first may be the agent's greeting alone.
#[derive(Clone, Debug, Default)]
pub struct Exchange {
    pub start: CallMs,
    /// The tools called in it, each once.
    pub tools: Vec<String>,
    /// The logged states that it passes through, each once.
    pub states: Vec<String>,
    /// The last words of the question that the caller is answering.
    pub question: Option<String>,
    /// `None` with no transcript of that speaker.
    pub caller_words: Option<usize>,
    pub reply_characters: Option<usize>,
    /// The longest wait for a reply in it.
    pub wait: Option<Wait>,
}

pub fn of(report: &Report) -> Vec<Exchange> {
    let opens_next =
        |turn: &TurnReport, next: &TurnReport| turn.speaker != next.speaker && next.speaker == Some(Speaker::Caller);
    let mut exchanges = Vec::new();
    let mut question = None;
    for turns in report.turns.chunk_by(|turn, next| !opens_next(turn, next)) {
        let reply = text_of(Speaker::Agent, turns);
        exchanges.push(Exchange {
            start: if exchanges.is_empty() { CallMs(0) } else { turns[0].start_ms },
            question: std::mem::replace(&mut question, reply.as_deref().and_then(end_of_question)),
            caller_words: text_of(Speaker::Caller, turns).map(|text| text.split_whitespace().count()),
            reply_characters: reply.map(|text| text.chars().count()),
            ..Exchange::default()
        });
    }
    add_what_happened(&mut exchanges, report);
    exchanges.shrink_to_fit();
    exchanges
}

fn add_what_happened(exchanges: &mut [Exchange], report: &Report) {
    for tool in &report.tool_calls {
        for exchange in between(exchanges, tool.started_ms, tool.started_ms) {
            add_once(&mut exchange.tools, &tool.name);
        }
    }
    for state in report.states.iter().filter(|state| state.is_logged) {
        for exchange in between(exchanges, state.started_ms, state.started_ms.max(state.ended_ms - 1)) {
            add_once(&mut exchange.states, &state.state_id);
        }
    }
    for (began, wait) in timings::waits(report) {
        for exchange in between(exchanges, began, began) {
            exchange.wait = exchange.wait.into_iter().chain([wait]).max_by_key(|wait| wait.total_ms);
        }
    }
}

/// The exchanges from the one that is under way at `from` to the one that is at `to`.
fn between(exchanges: &mut [Exchange], from: CallMs, to: CallMs) -> &mut [Exchange] {
    let under_way = |at: CallMs| exchanges.partition_point(|exchange| exchange.start <= at).saturating_sub(1);
    let places = under_way(from)..=under_way(to);
    exchanges.get_mut(places).unwrap_or_default()
}

fn add_once(names: &mut Vec<String>, name: &str) {
    if names.iter().all(|known| known != name) {
        // Most exchanges have one name, and thousands of calls are kept.
        names.reserve_exact(1);
        names.push(name.to_owned());
    }
}

fn text_of(speaker: Speaker, turns: &[TurnReport]) -> Option<String> {
    let own = turns.iter().filter(|turn| turn.speaker == Some(speaker));
    let texts: Vec<&str> = own.filter_map(|turn| turn.text.as_deref()).collect();
    (!texts.is_empty()).then(|| texts.join(" "))
}

fn end_of_question(reply: &str) -> Option<String> {
    let (up_to_the_mark, _) = reply.rsplit_once(['?', '？', '؟'])?;
    let question = words(up_to_the_mark.rsplit(['.', '!', '?']).next()?);
    let ending = &question[question.len().saturating_sub(QUESTION_WORDS)..];
    (!ending.is_empty()).then(|| ending.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_known_by_its_last_words() {
        let ending = end_of_question("Thanks. May I have your Date of Birth? Take your time.");
        assert_eq!(ending.as_deref(), Some("date of birth"));
        assert_eq!(end_of_question("It is booked. Anything else?").as_deref(), Some("anything else"));
        assert_eq!(end_of_question("It is booked."), None);
    }
}
