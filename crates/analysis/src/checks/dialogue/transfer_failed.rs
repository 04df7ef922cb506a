//! A transfer was announced or begun, and the caller reached nobody.

use earwitness_model::call::{CallMs, Channel, Party, Span, Speaker, ToolOutcome};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::transfers::{self, has_failed};
use crate::evidence::{Evidence, Turn};
use crate::wording::{Act, Phrases, words};

pub const CHECK: Check = Check {
    code: Code::TransferFailed,
    title: "The caller was not put through",
    severity: Severity::Warning,
    owner: "orchestration",
    stages: &[Stage::Flow, Stage::Tool, Stage::Carrier],
    meaning: "A transfer was announced or begun, and was cancelled, failed or never made.",
    evidence: "A transfer that failed in the log; or one that the agent announced, followed by its hanging up, \
               by no call of its transfer tool, or by a greeting that only says goodbye.",
    false_alarms: "The transfer is made outside the log, which then shows only that the agent left the call.",
    fix: "Call the transfer tool in the turn that announces it, check its destination, and give the agent words for a failure.",
    run,
};

/// What to listen to after an attempt.
const AFTERMATH_MS: i64 = 4000;
/// A caller who hangs up sooner than this left no time to make the transfer.
const TIME_TO_TRANSFER_MS: i64 = 10_000;
/// A recorded message that turns the caller away is no longer than this.
const DEAD_END_WORDS: usize = 30;

fn run(evidence: &Evidence) -> Outcome {
    if evidence.was_handed_over() {
        return Ok(left_calling_out(evidence).into_iter().collect());
    }
    if let Some(hit) = failed_attempt(evidence) {
        return Ok((!agent_says_so(evidence, hit.span.start)).then_some(hit).into_iter().collect());
    }
    let phrases = needs::phrases(evidence, &[Speaker::Agent])?;
    let announces = |line: &Turn| line.is_by(Speaker::Agent) && line.does(Act::AnnouncesTransfer);
    let Some(at) = evidence.conversation.turns.iter().rposition(announces) else { return Ok(Vec::new()) };
    let announcement = &evidence.conversation.turns[at];
    let hit = what_came_instead(evidence, phrases, &evidence.conversation.turns[at..]).map(|(until, instead)| {
        let message = format!("The agent said {}, but {instead}.", quote(&announcement.text));
        Hit::new(Span::new(announcement.span.start, until), Channel::Both, &[Basis::Transcript], message)
            .about(Subject::words(&announcement.text))
    });
    Ok(hit.into_iter().collect())
}

fn failed_attempt(evidence: &Evidence) -> Option<Hit> {
    let hit = |span: Span, message| Hit::new(span.padded(0, AFTERMATH_MS), Channel::Both, &[Basis::Log], message);
    if let Some(call) = evidence.last_handover().filter(|call| has_failed(call)) {
        let code = call.code.as_ref().map(|code| format!(" ({code})")).unwrap_or_default();
        let message = format!("The transfer by {} was not made{code}, and the agent never said so.", call.name);
        return Some(hit(call.span(), message).about(Subject::tool_call(call)).with_tool(Some(call.name.as_str())));
    }
    let event = transfers::events(&evidence.call).pop().filter(|last| last.has_failed)?;
    let message = format!("A transfer was begun and ended as {}.", quote(event.reason.unwrap_or("failed")));
    Some(hit(Span::new(event.at, event.at), message))
}

/// A transfer that never answered, after which the caller is still on the line and alone.
fn left_calling_out(evidence: &Evidence) -> Option<Hit> {
    let call = evidence.last_handover().filter(|call| call.outcome == ToolOutcome::Pending)?;
    let last = evidence
        .conversation
        .said()
        .next_back()
        .filter(|last| last.is_by(Speaker::Caller) && last.at > call.started)?;
    let is_alone = evidence.call.ended_by() == Some(Party::Caller) && last.does(Act::AsksIfAnyoneIsThere);
    let message = format!("{} never answered, and the caller said {} and hung up.", call.name, quote(&last.text));
    let hit =
        Hit::new(Span::new(call.started, last.span.end), Channel::Both, &[Basis::Log, Basis::Transcript], message);
    is_alone.then(|| hit.about(Subject::tool_call(call)).with_tool(Some(call.name.as_str())))
}

fn agent_says_so(evidence: &Evidence, since: CallMs) -> bool {
    let mut later = evidence.conversation.said_by(Speaker::Agent).filter(|line| line.at + line.slack_ms > since);
    later.any(|line| line.does(Act::TellsOfTrouble))
}

/// How an announced transfer with no attempt in the log went wrong, and when that was plain. `lines` begin with the announcement.
fn what_came_instead(evidence: &Evidence, phrases: &Phrases, lines: &[Turn]) -> Option<(CallMs, &'static str)> {
    let announced = lines.first()?.span;
    let agents: Vec<_> = lines.iter().filter(|line| line.is_by(Speaker::Agent) && line.words().is_some()).collect();
    let last_word = agents.last()?.span.end;
    let text = agents.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
    let after = phrases.after_transfer(&text);
    if phrases.does(&after, Act::TellsOfTrouble) {
        return None;
    }
    let is_brief = words(&after).len() <= DEAD_END_WORDS;
    if is_brief && phrases.greets(&after) && phrases.has_farewell(&after) {
        return Some((last_word, "the caller got only a greeting and a goodbye"));
    }
    // A tool of any name, or the next state, may be what passes the call on.
    let call = &evidence.call;
    let mut later_tools =
        call.tool_calls.iter().zip(&evidence.actions.uses).filter(|(tool, _)| tool.started >= announced.start);
    if later_tools.any(|(_, usage)| usage.saves()) || phrases.greets(&after) {
        return None;
    }
    if is_brief && call.ended_by() == Some(Party::Agent) {
        return Some((last_word, "it ended the call with no transfer"));
    }
    let had_time = call.end.is_some() && evidence.end - announced.end >= TIME_TO_TRANSFER_MS;
    let changed_state = call.states.last().is_some_and(|state| state.entered > announced.start);
    (evidence.actions.can_hand_over && had_time && !changed_state)
        .then_some((announced.end + AFTERMATH_MS, "it never called its transfer tool"))
}
