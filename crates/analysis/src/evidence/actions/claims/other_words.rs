//! Whether a write that is named for something else may be what the agent means. The claim is then unclear, not false.

use super::judge::ClaimInContext;
use super::statement::{Rank, Statement};
use crate::evidence::actions::matching::{ActionMatch, Likeness, compare_actions, likeness};
use crate::evidence::actions::tool::Tool;
use crate::wording::{CHANGE, Force, PAY, REFUND, SEND, STANDING};

/// How a claim singles out the tool that should have been called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    /// "I've added your luggage" and `add_luggage`. "Booking" and "order" are too general for this.
    ByThing,
    /// "I've exchanged it" and `exchange_item`.
    ByVerb,
    Loosely,
}

impl ClaimInContext<'_> {
    pub(super) fn write_in_other_words(&self) -> Option<usize> {
        let Statement { meaning, force, .. } = self.statement;
        let has_no_tool = self.statement.expected_tool().is_none();
        // "A receipt has been sent" is said of what a business does by itself after a write.
        let may_follow_by_itself = *force < Force::Act && !meaning.does_any(&STANDING);
        let is_common_sequel = *force < Force::JustDone && meaning.does_any(&[SEND, REFUND, PAY]);
        self.successes(Tool::may_write).into_iter().rfind(|&write| {
            let tool = self.toolbox.tool_of(write);
            let is_alike =
                likeness(meaning, &tool.meaning) >= Likeness::Possible || (has_no_tool && tool.own_verb.is_some());
            let may_be_meant = is_alike && self.is_in_this_turn(write) && self.leaves_room_for(write);
            let is_recent = self.dialogue.is_in_last_two_turns(self.toolbox.calls[write].started);
            let may_have_led_to_it = may_follow_by_itself && (has_no_tool || (is_common_sequel && is_recent));
            may_be_meant || (may_have_led_to_it && !tool.effect_is_guessed) || self.is_change_by_another_name(write)
        })
    }

    /// A change to an order may be called an exchange, if the words name nothing that the change left alone.
    fn is_change_by_another_name(&self, write: usize) -> bool {
        let (said, done) = (&self.statement.meaning, &self.toolbox.tool_of(write).meaning);
        self.is_in_this_turn(write)
            && done.does(CHANGE)
            && compare_actions(said, done) == ActionMatch::Different
            && !said.things.is_disjoint(&done.things)
            && (&said.things - &said.actions).is_subset(&done.things)
    }

    fn leaves_room_for(&self, write: usize) -> bool {
        let has_its_value = || self.statement.complement.iter().any(|word| self.values_given_to(write).contains(word));
        // "A charge of $10 has been added to your card" tells what a write cost, and changes no card.
        if self.statement.meaning.does(CHANGE) && self.statement.spoken.sentence.stated_amount().is_some() {
            return true;
        }
        match self.naming() {
            Naming::ByThing => has_its_value(),
            Naming::ByVerb => has_its_value() || !self.is_claimed_apart(write),
            Naming::Loosely => true,
        }
    }

    fn naming(&self) -> Naming {
        let said = &self.statement.meaning;
        // "Processed your request" may be any write, so it singles out none that changes something.
        let has_action = |tool: &&Tool| {
            if said.actions.is_empty() {
                !tool.meaning.does(CHANGE)
            } else {
                compare_actions(said, &tool.meaning) == ActionMatch::Same
            }
        };
        let Some(tool) = self.statement.expected_tool().filter(has_action) else { return Naming::Loosely };
        if said.things.intersection(&tool.meaning.things).any(|thing| !STANDING.contains(&thing.as_str())) {
            Naming::ByThing
        } else if tool.name_stems.contains(&self.statement.verb) {
            Naming::ByVerb
        } else {
            Naming::Loosely
        }
    }

    /// Whether another claim of this turn has the write's own tool as its best.
    fn is_claimed_apart(&self, write: usize) -> bool {
        let name = self.toolbox.tool_of(write).name;
        let is_its_own = |(tool, rank): (&Tool, Rank)| tool.name == name && rank.likeness == Likeness::Exact;
        self.same_turn.iter().any(|other| other.best_tool.is_some_and(is_its_own))
    }
}
