//! The order in which a claim's evidence is tried.

use super::Reason;
use super::dialogue::Dialogue;
use super::statement::Statement;
use crate::evidence::actions::ToolUse;
use crate::evidence::actions::matching::{ActionMatch, compare_actions};
use crate::evidence::actions::tool::{Purpose, Tool};
use crate::evidence::actions::toolbox::Toolbox;
use crate::wording::{BOOK, CHANGE, Force, MESSAGE, Names, PAY, REFUND, SLOT, STANDING, TRANSFER, UNDO};

/// One statement, with everything that bears on it.
pub struct ClaimInContext<'a> {
    pub toolbox: &'a Toolbox<'a>,
    pub uses: &'a [ToolUse],
    pub dialogue: &'a Dialogue<'a>,
    pub statement: &'a Statement<'a>,
    /// All that the agent claims before the caller speaks again.
    pub same_turn: &'a [Statement<'a>],
}

impl<'a> ClaimInContext<'a> {
    /// `None` when the words tell of an earlier fact, or are too vague to hold against the agent.
    pub fn judge(&self) -> Option<Reason> {
        if self.statement.is_bare() {
            return self.judge_bare();
        }
        if let Some(reason) = self.by_attempts() {
            return Some(reason);
        }
        if let Some(write) = self.side_effect() {
            return Some(Reason::SideEffect(write));
        }
        if let Some(lookup) = self.lookup_that_shows_it() {
            return Some(Reason::LookedUp(lookup));
        }
        if self.may_be_old() || self.corrects_a_draft() {
            return None;
        }
        if let Some(write) = self.write_in_other_words() {
            return Some(Reason::PerhapsDoneBy(write));
        }
        // With no tool for it and nobody asking, "we have frozen peas" blocks nothing.
        let is_plain = !self.statement.is_of_unknown_thing || self.dialogue.was_raised(&self.statement.meaning);
        self.statement.expected_tool().map(not_called).or_else(|| is_plain.then_some(Reason::NoSuchWrite))
    }

    /// The calls of the chosen tools that had succeeded by the time of the words.
    pub fn successes(&self, chosen: impl Fn(&Tool<'a>) -> bool) -> Vec<usize> {
        let mut calls = self.toolbox.recent(self.statement.spoken.until, chosen);
        calls.retain(|&call| self.toolbox.succeeded(call));
        calls
    }

    pub fn is_in_this_turn(&self, call: usize) -> bool {
        self.dialogue.is_in_this_turn(self.toolbox.calls[call].started)
    }

    pub fn is_admitted(&self, failed: usize) -> bool {
        self.dialogue.has_admitted_since(self.toolbox.calls[failed].span().end)
    }

    /// Whether this action, or its tool's, was proposed in this turn or the last.
    pub fn was_just_proposed(&self) -> bool {
        let tool = self.statement.expected_tool().filter(|_| self.statement.meaning.actions.is_empty());
        self.dialogue.was_just_proposed(tool.map_or(&self.statement.meaning, |tool| &tool.meaning))
    }

    /// An agent that searches the diary is about to book.
    pub fn has_looked_for_a_slot(&self) -> bool {
        !self.successes(|tool| tool.is_lookup() && tool.meaning.things.contains(SLOT)).is_empty()
    }

    /// A write that does this besides its own work, as a cancellation may refund.
    fn side_effect(&self) -> Option<usize> {
        let said = &self.statement.meaning;
        // Nearly every result names the booking or the order that it belongs to.
        let mut actions: Names = said.actions.iter().filter(|action| *action != CHANGE).cloned().collect();
        let shows_it_done = |write: usize| {
            !actions.is_disjoint(&self.toolbox.contents(write).result.actions)
                || !actions.is_disjoint(&self.toolbox.tool_of(write).side_effects)
        };
        let mut writes = self.successes(Tool::may_write);
        writes.retain(|&write| !self.was_for_another(write));
        let shown = writes.iter().copied().rfind(|&write| shows_it_done(write));
        actions.retain(|action| !STANDING.contains(&action.as_str()) && action != UNDO);
        if said.does(REFUND) {
            // A refund is often logged as a payment of less than nothing.
            actions.insert(PAY.to_owned());
        }
        let names_it = |&write: &usize| !actions.is_disjoint(&self.toolbox.contents(write).result.things);
        let handed_over = || self.successes(|tool| tool.purpose == Purpose::HandOver).pop();
        (shown.or_else(|| writes.into_iter().rfind(names_it)))
            .or_else(|| handed_over().filter(|_| said.does_any(&[MESSAGE, TRANSFER])))
    }

    /// Whether the words may tell of something from before this call.
    fn may_be_old(&self) -> bool {
        let Statement { meaning, force, spoken, .. } = self.statement;
        if *force >= Force::JustDone {
            return false;
        }
        let is_callers_news = self.dialogue.is_callers_news(meaning) && !self.was_just_proposed();
        spoken.turn == 0 || is_callers_news || !self.is_business_of_this_call()
    }

    /// The weaker the words, the more it takes to tie them to this call.
    fn is_business_of_this_call(&self) -> bool {
        let meaning = &self.statement.meaning;
        let has_tool = self.statement.expected_tool().is_some();
        let was_raised = self.dialogue.was_raised(meaning) || (meaning.does(BOOK) && self.has_looked_for_a_slot());
        let is_standing = meaning.does_any(&STANDING);
        if self.statement.force == Force::Change {
            (has_tool || was_raised) && !self.answers_from_a_lookup()
        } else if self.successes(Tool::is_lookup).is_empty() {
            was_raised || (has_tool && !is_standing)
        } else {
            let fits = |tool: &Tool| {
                meaning.actions.is_empty() || compare_actions(meaning, &tool.meaning) == ActionMatch::Same
            };
            self.statement.expected_tool().is_some_and(fits)
                && (self.was_just_proposed() || (is_standing && was_raised))
        }
    }

    /// "It has been paid" tells how things stand when the caller only asked, and the agent has just looked.
    fn answers_from_a_lookup(&self) -> bool {
        let is_wanted = self.dialogue.was_asked_for(&self.statement.meaning)
            || self.was_just_proposed()
            || self.dialogue.request().is_some();
        !is_wanted && self.dialogue.caller_has_just_asked() && self.has_just_found_a_record()
    }

    /// Free slots are no record of anything done.
    pub fn has_just_found_a_record(&self) -> bool {
        let lookups = self.successes(|tool| tool.is_lookup() && !tool.meaning.things.contains(SLOT));
        lookups.into_iter().any(|lookup| self.is_in_this_turn(lookup) && !self.toolbox.found_nothing(lookup))
    }

    /// "I have changed that to Friday" may only correct what is still being taken down.
    fn corrects_a_draft(&self) -> bool {
        let Statement { meaning, spoken, force, .. } = self.statement;
        if !meaning.does(CHANGE) || *force == Force::JustDone || !self.successes(Tool::may_write).is_empty() {
            return false;
        }
        let has_tool = self.toolbox.writes().any(|tool| compare_actions(meaning, &tool.meaning) == ActionMatch::Same);
        let creates = |tool: &&Tool| tool.meaning.does_any(&STANDING) || tool.meaning.actions.is_empty();
        let is_saved_later =
            self.toolbox.writes().filter(creates).any(|tool| self.toolbox.succeeds_after(spoken.until, tool));
        !has_tool || (*force == Force::Act && is_saved_later)
    }
}

pub fn not_called(tool: &Tool) -> Reason {
    Reason::NotCalled { tool: tool.name.to_owned(), id: None }
}
