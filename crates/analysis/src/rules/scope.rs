//! The part of a call to which a rule applies, and the lines and tool calls in it.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, Span, ToolCall};
use earwitness_model::text::{clock, duration, quote};

use super::{Conditions, Speech};
use crate::checks::{Missing, needs};
use crate::evidence::conversation::Passage;
use crate::evidence::{Evidence, Turn};

pub struct Scope<'a> {
    evidence: &'a Evidence,
    /// The rule's state, and its visits.
    state: Option<(&'a str, Vec<Span>)>,
    /// The caller's line from which the rule applies.
    pub trigger: Option<&'a Turn>,
    /// How long after that line's end it applies.
    within_ms: Option<i64>,
    /// The tool call before which it applies.
    pub deadline: Option<&'a ToolCall>,
}

impl<'a> Scope<'a> {
    /// `None` when the rule does not apply. One condition that fails settles that, whatever the others lack.
    pub fn of(conditions: &'a Conditions, evidence: &'a Evidence) -> Result<Option<Self>, Missing> {
        if conditions.labels.iter().any(|(key, value)| evidence.call.labels.get(key) != Some(value)) {
            return Ok(None);
        }
        let mut scope = Self { evidence, state: None, trigger: None, within_ms: conditions.within_ms, deadline: None };
        let met = [scope.find_state(conditions), scope.find_trigger(conditions), scope.find_deadline(conditions)];
        if met.contains(&Ok(false)) {
            return Ok(None);
        }
        met.into_iter().try_for_each(|condition| condition.map(drop))?;
        Ok(Some(scope))
    }

    fn find_state(&mut self, conditions: &'a Conditions) -> Result<bool, Missing> {
        let Some(state) = &conditions.state else { return Ok(true) };
        let rows = &self.evidence.rows;
        if self.evidence.call.states.is_empty() || rows.iter().any(|row| row.turn.is_some()) {
            return Err(Missing::new("a log with states"));
        }
        let visits: Vec<Span> = rows.iter().filter(|row| row.state.id == *state).map(|row| row.span).collect();
        let was_visited = !visits.is_empty();
        self.state = Some((state, visits));
        Ok(was_visited)
    }

    fn find_trigger(&mut self, conditions: &Conditions) -> Result<bool, Missing> {
        let Some(speech) = &conditions.after else { return Ok(true) };
        self.trigger = turns_saying(speech, self.evidence, Turn::possibly_said)?.into_iter().next();
        let Some(trigger) = self.trigger else { return Ok(false) };
        needs::that(self.within_ms.is_none() || trigger.timed, "the time at which each line was spoken")?;
        let is_still_to_come = |visit: &Span| visit.end > began(trigger);
        Ok(self.state.as_ref().is_none_or(|(_, visits)| visits.iter().any(is_still_to_come)))
    }

    fn find_deadline(&mut self, conditions: &Conditions) -> Result<bool, Missing> {
        let Some(tool) = &conditions.before else { return Ok(true) };
        let from = self.trigger.map(began);
        let is_deadline = |call: &&ToolCall| tool.has_name_of(call) && from.is_none_or(|from| call.started >= from);
        self.deadline = tool_calls(self.evidence)?.iter().find(is_deadline);
        Ok(self.deadline.is_some())
    }

    /// When the time that the rule allows runs out.
    fn time_limit(&self) -> Option<CallMs> {
        Some(self.trigger?.span.end + self.within_ms?)
    }

    /// Whether more could happen in it, if the call went on.
    pub fn outlasts_the_log(&self) -> bool {
        self.deadline.is_none() && self.time_limit().is_none_or(|limit| limit > self.evidence.end)
    }

    /// Whether the scope has any moment within `slack_ms` of `at`. A negative slack asks for all of them.
    fn holds(&self, at: CallMs, slack_ms: i64) -> bool {
        let is_in_visit = |visit: &Span| visit.start <= at + slack_ms.max(0) && at - slack_ms.max(0) < visit.end;
        self.trigger.is_none_or(|trigger| at + slack_ms >= began(trigger))
            && self.time_limit().is_none_or(|limit| at - slack_ms <= limit)
            && self.deadline.is_none_or(|deadline| at - slack_ms <= deadline.started)
            && self.state.as_ref().is_none_or(|(_, visits)| visits.iter().any(is_in_visit))
    }

    /// A line's time may be loose, and the doubt goes to the agent: this is for what it had to say.
    pub fn may_hold(&self, line: &Turn) -> bool {
        self.holds(began(line), line.slack_ms) || self.holds(line.span.start, line.slack_ms)
    }

    /// This is for what it must not say.
    pub fn surely_holds(&self, line: &Turn) -> bool {
        self.holds(began(line), -line.slack_ms)
    }

    pub fn tool_calls(&self) -> Result<impl Iterator<Item = &'a ToolCall>, Missing> {
        let is_not_deadline = |call: &&ToolCall| self.deadline.is_none_or(|deadline| !std::ptr::eq(deadline, *call));
        Ok(tool_calls(self.evidence)?.iter().take_while(is_not_deadline).filter(|call| self.holds(call.started, 0)))
    }

    /// What must be heard to know that something never happened in it.
    pub fn span(&self) -> Span {
        let start = self.trigger.map_or(CallMs(0), |trigger| trigger.span.start);
        let end = self.deadline.map_or(self.evidence.end, |deadline| deadline.span().end);
        let whole = Span::new(start, self.time_limit().map_or(end, |limit| limit.min(end)));
        let visits = self.state.iter().flat_map(|(_, visits)| visits);
        visits.into_iter().find_map(|visit| visit.intersect(whole)).unwrap_or(whole)
    }

    /// ` in confirm before book_visit was called at 0:07.0`; empty for a whole call.
    pub fn describe(&self) -> String {
        let parts = [
            self.state.as_ref().map(|(state, _)| format!(" in {state}")),
            self.within_ms.map(|ms| format!(" within {}", duration(ms))),
            self.trigger.map(|line| format!(" after the caller said {}", quote(&line.text))),
            self.deadline.map(|call| format!(" before {} was called at {}", call.name, clock(call.started))),
        ];
        parts.into_iter().flatten().collect()
    }
}

/// A line may be stamped at its end.
fn began(line: &Turn) -> CallMs {
    if line.timed { line.at.min(line.span.start) } else { line.at }
}

fn tool_calls(evidence: &Evidence) -> Result<&[ToolCall], Missing> {
    let call = &evidence.call;
    let declares_tools = call.declared_tools.is_some() || call.states.iter().any(|state| state.tools.is_some());
    if !declares_tools && call.tool_calls.is_empty() {
        return Err(Missing::new(needs::TOOL_LOG));
    }
    Ok(&call.tool_calls)
}

/// The turns in whose `words` one of the phrases begins. A recogniser may cut a phrase in two, so it may end in the next.
pub fn turns_saying<'a>(
    speech: &Speech,
    evidence: &'a Evidence,
    words: fn(&Turn) -> &str,
) -> Result<Vec<&'a Turn>, Missing> {
    let conversation = &evidence.conversation;
    needs::transcript_of(evidence, speech.speaker)?;
    let finders: Vec<_> = speech.phrases.iter().map(|phrase| phrase.finder(conversation.phrases())).collect();
    let has_phrase = |text: &str| finders.iter().any(|finder| finder.is_in(text));
    let continuations: HashMap<usize, usize> = conversation.passages.iter().flat_map(Passage::continuations).collect();
    let begins_phrase = |&(index, turn): &(usize, &Turn)| {
        let next = continuations.get(&index).map(|&next| words(&conversation.turns[next]));
        has_phrase(words(turn))
            || next.is_some_and(|next| has_phrase(&format!("{} {next}", words(turn))) && !has_phrase(next))
    };
    let own = conversation.turns.iter().enumerate().filter(|(_, turn)| turn.is_by(speech.speaker));
    Ok(own.filter(begins_phrase).map(|(_, turn)| turn).collect())
}
