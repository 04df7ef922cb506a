//! A lookup backs only what it returned.

use earwitness_model::text::plain;

use super::Reason;
use super::judge::ClaimInContext;
use crate::evidence::actions::contents::fields;
use crate::evidence::actions::ids::squeezed;
use crate::evidence::actions::matching::could_show;
use crate::wording::{CHANGE, Force, SLOT, UNDO, numbers};

const HOURS_ON_A_CLOCK: u64 = 12;

impl ClaimInContext<'_> {
    /// The lookup from which the agent may have learnt that it is so.
    pub(super) fn lookup_that_shows_it(&self) -> Option<usize> {
        let force = self.statement.force;
        // What the caller has just asked for cannot have been in an earlier lookup.
        let must_be_new = force == Force::JustDone || (force == Force::Change && self.was_just_proposed());
        let mut lookups = self.successes(|tool| tool.is_lookup() && !tool.meaning.things.contains(SLOT));
        lookups.retain(|&lookup| !self.toolbox.found_nothing(lookup) && (!must_be_new || self.is_in_this_turn(lookup)));
        match force {
            Force::Act => None,
            Force::JustDone => lookups.into_iter().rfind(|&lookup| self.reports_the_action(lookup)),
            Force::Change | Force::State => {
                lookups.into_iter().rfind(|&lookup| self.reports_the_action(lookup) || self.returns_the_record(lookup))
            }
        }
    }

    /// Its result has a status such as "cancelled".
    fn reports_the_action(&self, lookup: usize) -> bool {
        let (said, result) = (&self.statement.meaning, &self.toolbox.contents(lookup).result);
        let is_own_verb = |action: &String| self.toolbox.writes().any(|tool| tool.own_verb.as_ref() == Some(action));
        said.actions.iter().any(|action| result.does(action) || (is_own_verb(action) && result.things.contains(action)))
    }

    /// It returned a record of the kind that the action makes, such as a booking for "is booked".
    fn returns_the_record(&self, lookup: usize) -> bool {
        let (said, tool) = (&self.statement.meaning, self.toolbox.tool_of(lookup));
        let is_of_state = said.actions.is_empty() && self.statement.force == Force::State;
        let kinds = if is_of_state { &said.things } else { &said.actions };
        let is_named_for_it = !kinds.is_disjoint(&tool.meaning.things);
        let Some(result) = self.toolbox.result(lookup) else {
            return is_named_for_it || (could_show(tool, said) && !self.dialogue.was_raised(said));
        };
        let holds_it =
            !said.does_any(&[UNDO, CHANGE]) && !kinds.is_disjoint(&self.toolbox.contents(lookup).result.things);
        if !self.was_just_proposed() && !self.dialogue.was_asked_for(said) {
            return is_named_for_it || holds_it;
        }
        // Once a new one has been asked for, the record may be an old one.
        let agrees = has_most_numbers(&plain(result), self.statement.spoken.sentence.text);
        (is_named_for_it || holds_it) && agrees.unwrap_or_else(|| self.is_in_this_turn(lookup))
    }

    /// What the lookup after a lost response says of the write.
    pub(super) fn after_lost_response(&self, write: usize) -> Reason {
        let is_begun = |&later: &usize| self.toolbox.calls[later].started <= self.statement.spoken.until;
        let Some(later) = self.uses[write].settled_by.filter(is_begun) else { return Reason::NoResult(write) };
        if self.toolbox.calls[later].name == self.toolbox.calls[write].name {
            return self.outcome_of(later);
        }
        let lookup = later;
        let undoes = self.toolbox.tool_of(write).meaning.does(UNDO);
        match (self.toolbox.found_nothing(lookup), undoes) {
            (true, false) => Reason::NotFound { write, lookup },
            (true, true) => Reason::Verified { write, lookup },
            (false, _) if self.reports_the_action(lookup) => Reason::Verified { write, lookup },
            (false, false) if self.returns_the_arguments(lookup, write) => Reason::Verified { write, lookup },
            (false, _) => Reason::NoResult(write),
        }
    }

    /// Whether a lookup's result has most of the values that a write was given.
    fn returns_the_arguments(&self, lookup: usize, write: usize) -> bool {
        let Some(result) = self.toolbox.result(lookup) else { return false };
        let result = squeezed(&plain(result));
        let mut given = fields(self.toolbox.calls[write].arguments.as_ref());
        given.retain(|field| field.value.is_string() || field.value.is_number());
        let returned = given.iter().filter(|field| result.contains(&squeezed(&plain(field.value)))).count();
        returned * 2 > given.len()
    }
}

/// Whether `result` has more than half of the dates, times and other numbers in `sentence`; `None` if it has none.
fn has_most_numbers(result: &str, sentence: &str) -> Option<bool> {
    let held = numbers(result);
    let said: Vec<_> = numbers(sentence).into_iter().filter(|&number| number > 0).collect();
    let shared = said
        .iter()
        .filter(|&&number| held.contains(&number) || held.contains(&number.saturating_add(HOURS_ON_A_CLOCK)));
    (!said.is_empty()).then(|| shared.count() * 2 > said.len())
}
