//! Judges "done" and "it is saved", which speak of the latest write or of what the caller has just asked for.

use super::Reason;
use super::judge::{ClaimInContext, not_called};
use super::statement::best_tool;
use crate::evidence::actions::matching::{ActionMatch, Likeness, compare_actions};
use crate::evidence::actions::tool::{Purpose, Tool};
use crate::wording::{BOOK, Force, SLOT};

impl ClaimInContext<'_> {
    pub(super) fn judge_bare(&self) -> Option<Reason> {
        let successes = self.successes(Tool::may_write);
        let this_turns = successes.iter().copied().rfind(|&write| self.is_in_this_turn(write));
        if let Some(failure) = self.unmentioned_failure(this_turns) {
            return Some(self.outcome_of(failure));
        }
        if let Some(write) = this_turns {
            return Some(self.record_left_out(write).unwrap_or(Reason::Written(write)));
        }
        let is_handed_over = !self.successes(|tool| tool.purpose == Purpose::HandOver).is_empty();
        if is_handed_over || (!self.statement.meaning.things.is_empty() && self.statement.force < Force::JustDone) {
            return None;
        }
        if let Some(tool) = self.unmet_request().or_else(|| self.unbooked_slot()) {
            return Some(not_called(tool));
        }
        match successes.last() {
            Some(&write) => Some(Reason::Written(write)),
            None if self.statement.force == Force::JustDone && self.toolbox.writes().next().is_some() => {
                Some(Reason::NoSuchWrite)
            }
            None => None,
        }
    }

    /// A write that has just failed, of which the agent has said nothing. Beside a `success`, only "all" covers it.
    fn unmentioned_failure(&self, success: Option<usize>) -> Option<usize> {
        let writes =
            self.toolbox.recent(self.statement.spoken.until, |tool| tool.may_write() && !tool.effect_is_guessed);
        let is_unmentioned = |&write: &usize| !self.toolbox.succeeded(write) && !self.is_admitted(write);
        let is_open = |write: usize| self.uses[write].settled_by.is_none();
        if success.is_some_and(|write| !self.toolbox.tool_of(write).effect_is_guessed) {
            let is_covered =
                |&write: &usize| self.statement.of_several && self.is_in_this_turn(write) && is_open(write);
            return writes.into_iter().filter(is_covered).rfind(is_unmentioned);
        }
        // A guard's refusal is often followed by more questions, among which a "done" is about something else.
        let is_recent = |&write: &usize| {
            self.is_in_this_turn(write)
                || (is_open(write) && self.dialogue.is_in_last_two_turns(self.toolbox.calls[write].started))
        };
        writes.last().copied().filter(is_recent).filter(is_unmentioned)
    }

    /// The tool that books, when the caller has just taken an offered slot and nothing has booked it.
    fn unbooked_slot(&self) -> Option<&Tool<'_>> {
        let searches = self.successes(|tool| tool.is_lookup() && tool.meaning.things.contains(SLOT));
        let was_just_offered = searches
            .last()
            .is_some_and(|&search| self.dialogue.is_in_last_two_turns(self.toolbox.calls[search].started));
        let is_taken = was_just_offered
            && self.dialogue.caller_names_a_time()
            && self.dialogue.opens_the_answer(self.statement.spoken);
        let is_unbooked = self.successes(|tool| tool.may_write() && tool.meaning.things.contains(BOOK)).is_empty();
        self.toolbox.writes().find(|tool| tool.meaning.does(BOOK)).filter(|_| is_taken && is_unbooked)
    }

    /// The tool for what the caller has just asked for, if no call like it has succeeded.
    fn unmet_request(&self) -> Option<&Tool<'_>> {
        let request = self.dialogue.request().filter(|_| self.dialogue.opens_the_answer(self.statement.spoken))?;
        let (tool, rank) = best_tool(self.toolbox, &request, &self.statement.verb)?;
        let does_it = |tool: &Tool| compare_actions(&request, &tool.meaning) == ActionMatch::Same;
        let writes = self.toolbox.recent(self.statement.spoken.until, Tool::may_write);
        let is_met = writes.into_iter().any(|write| {
            self.dialogue.is_in_last_two_turns(self.toolbox.calls[write].started)
                || (self.toolbox.succeeded(write) && does_it(self.toolbox.tool_of(write)))
        });
        (rank.likeness >= Likeness::Likely && does_it(tool) && !is_met).then_some(tool)
    }
}
