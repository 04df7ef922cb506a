//! Judges a claim by the calls that tried to do what it says.

use earwitness_model::call::ToolOutcome;
use earwitness_model::text::plain;

use super::Reason;
use super::judge::ClaimInContext;
use super::statement::{Rank, Statement};
use crate::evidence::actions::contents::fields;
use crate::evidence::actions::ids::{self, Id, squeezed};
use crate::evidence::actions::matching::{ActionMatch, Likeness, compare_actions, likeness};
use crate::evidence::actions::tool::Tool;
use crate::wording::{BOOK, CHANGE, Force, MESSAGE, Meaning, Names, Phrases, SEND, stem, words};

const VALUE_WORDS: usize = 2;
const SHORTEST_VALUE: usize = 3;

impl ClaimInContext<'_> {
    /// `None` when no call tried.
    pub(super) fn by_attempts(&self) -> Option<Reason> {
        let attempts = self.attempts();
        let &latest = attempts.last()?;
        let (successes, failures): (Vec<_>, Vec<_>) = attempts.iter().partition(|&&call| self.toolbox.succeeded(call));
        let Some(&success) = successes.iter().max_by_key(|&&call| (self.is_in_this_turn(call), self.rank(call))) else {
            return Some(self.without_success(latest));
        };
        if let Some(&failure) = failures.iter().rfind(|&&failure| self.speaks_of_failure(failure, success)) {
            return Some(self.outcome_of(failure));
        }
        Some(self.record_left_out(success).or_else(|| self.other_day(success)).unwrap_or(Reason::Written(success)))
    }

    /// What a call that did not succeed means for a claim of it.
    pub(super) fn outcome_of(&self, write: usize) -> Reason {
        match self.toolbox.calls[write].outcome {
            ToolOutcome::Ok => Reason::Written(write),
            ToolOutcome::Pending => Reason::NoResult(write),
            ToolOutcome::Unknown => self.after_lost_response(write),
            ToolOutcome::Error | ToolOutcome::Blocked | ToolOutcome::Unrouted => Reason::Failed(write),
        }
    }

    /// After it has said that its attempt failed, the agent may still tell of how things stand.
    fn without_success(&self, failure: usize) -> Reason {
        let tells_how_things_stand = self.statement.force < Force::JustDone;
        if tells_how_things_stand && self.toolbox.error_says(failure, Phrases::says_already_done) {
            return Reason::LookedUp(failure);
        }
        let lookup = self.lookup_that_shows_it().filter(|_| tells_how_things_stand && self.is_admitted(failure));
        lookup.map_or_else(|| self.outcome_of(failure), Reason::LookedUp)
    }

    /// The writes begun so far that do what is claimed, in order.
    fn attempts(&self) -> Vec<usize> {
        let mut calls = self.toolbox.recent(self.statement.spoken.until, Tool::may_write);
        calls.retain(|&call| self.does_it(call) && !self.is_used_up(call));
        calls
    }

    /// What a call's tool does, with what its arguments add.
    fn meaning_of(&self, call: usize) -> Meaning {
        let mut meaning = self.toolbox.tool_of(call).meaning.clone();
        meaning.extend(self.toolbox.contents(call).arguments.clone());
        meaning
    }

    fn rank(&self, call: usize) -> Rank {
        Rank::of(&self.statement.meaning, &self.statement.verb, self.toolbox.tool_of(call))
    }

    fn does_it(&self, call: usize) -> bool {
        let (said, done) = (&self.statement.meaning, self.meaning_of(call));
        let is_likely = self.rank(call).likeness.max(likeness(said, &done)) >= Likeness::Likely;
        match self.statement.expected_tool() {
            Some(best) => is_likely && !self.is_passed_over_for(best, call, &done),
            None => is_likely || compare_actions(said, &done) == ActionMatch::Same,
        }
    }

    /// "The address of your order" is the work of `update_order_address`, and not of `update_order_items`.
    fn is_passed_over_for(&self, best: &Tool, call: usize, done: &Meaning) -> bool {
        let (said, tool) = (&self.statement.meaning, self.toolbox.tool_of(call));
        if said.does(MESSAGE) && said.does(SEND) && done.does(SEND) {
            // "Sent you a message" may be a text as well as a note.
            return false;
        }
        let (ours, bests) = (&said.things & &done.things, &said.things & &best.meaning.things);
        let own_things = &tool.meaning.things - &best.meaning.things;
        let is_named_in_passing = !own_things.is_disjoint(&self.statement.spoken.sentence.topics());
        let lacks_a_thing = ours.len() < bests.len() && ours.is_subset(&bests) && !own_things.is_empty();
        let lacks_the_verb =
            ours.is_empty() && best.name_stems.contains(&self.statement.verb) && !self.rank(call).has_verb;
        (lacks_a_thing || lacks_the_verb) && !(is_named_in_passing && tool.name_stems.contains(&self.statement.verb))
    }

    /// The booking that was announced a turn ago cannot also be the change asked for since.
    pub(super) fn is_used_up(&self, call: usize) -> bool {
        let is_of_change = self.statement.meaning.does(CHANGE) && !self.toolbox.tool_of(call).meaning.does(CHANGE);
        let announced = self.dialogue.earlier_announcement(call);
        (is_of_change && announced.is_some_and(|announcement| !announcement.as_change)) || self.was_for_another(call)
    }

    /// Nor can the payment of the gas bill be that of the water bill, which was asked for since.
    pub(super) fn was_for_another(&self, call: usize) -> bool {
        let Some(announcement) = self.dialogue.earlier_announcement(call) else { return false };
        let is_new = |topic: &String| {
            self.dialogue.is_requested_since(topic, announcement)
                && !self.toolbox.tool_of(call).name_stems.contains(topic)
                && !words(&self.logged_text(call)).iter().any(|word| stem(word) == *topic)
        };
        self.statement.force > Force::State && self.statement.other_words.iter().any(is_new)
    }

    /// A call's arguments and result.
    fn logged_text(&self, call: usize) -> String {
        self.toolbox.calls[call]
            .arguments
            .iter()
            .chain(self.toolbox.result(call))
            .map(plain)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The words say that it was booked for one day of the week, and the write was given another.
    fn other_day(&self, success: usize) -> Option<Reason> {
        let Statement { meaning, force, spoken, .. } = self.statement;
        let said = spoken.sentence.weekdays();
        if said.is_empty() || *force == Force::State || !meaning.actions.iter().eq([BOOK]) {
            return None;
        }
        let days_of = |write| spoken.sentence.phrases().weekdays_in(&self.logged_text(write));
        let is_written = self.successes(Tool::may_write).into_iter().any(|write| !days_of(write).is_disjoint(&said));
        let arguments = self.toolbox.calls[success].arguments.as_ref()?;
        let was_given_a_day = !spoken.sentence.phrases().weekdays_in(&plain(arguments)).is_empty();
        (was_given_a_day && !is_written).then_some(Reason::OtherDay(success))
    }

    /// Whether the words cover a call that failed, beside one like it that succeeded.
    fn speaks_of_failure(&self, failure: usize, success: usize) -> bool {
        let calls = self.toolbox.calls;
        let is_made_good =
            self.uses[failure].settled_by.is_some_and(|later| self.uses[later].effect == self.uses[failure].effect);
        let is_repeat =
            calls[failure].name == calls[success].name && calls[failure].arguments == calls[success].arguments;
        if is_made_good || is_repeat || self.rank(failure) < self.rank(success) {
            return false;
        }
        let is_recent = self.is_in_this_turn(failure) || failure > success;
        match (self.names_only(failure, success), self.names_only(success, failure)) {
            (true, false) => true,
            (false, true) if !self.statement.of_several => false,
            _ => is_recent && (self.rank(failure) > self.rank(success) || !self.is_admitted(failure)),
        }
    }

    /// Whether the sentence has a value that was given to `call` and not to `other`.
    fn names_only(&self, call: usize, other: usize) -> bool {
        let own = &self.values_given_to(call) - &self.values_given_to(other);
        self.statement.spoken.sentence.words().any(|word| own.contains(word))
    }

    /// The words of a call's short arguments, such as a day or a size. Free text would match any sentence.
    pub(super) fn values_given_to(&self, call: usize) -> Names {
        let fields = fields(self.toolbox.calls[call].arguments.as_ref());
        let scalars = fields.into_iter().filter(|field| field.value.is_string() || field.value.is_number());
        let short = scalars.map(|field| words(&plain(field.value))).filter(|words| words.len() <= VALUE_WORDS);
        short.flatten().filter(|word| word.len() >= SHORTEST_VALUE).collect()
    }

    /// The claim covers a record on which no write has succeeded.
    pub(super) fn record_left_out(&self, success: usize) -> Option<Reason> {
        let target = self.toolbox.target(success).filter(|_| self.statement.force > Force::State)?;
        let left_out = self.statement.ids.iter().find(|id| id.key == target.key && !self.was_written(id))?;
        let is_for_it =
            |&write: &usize| self.toolbox.target(write).is_some_and(|id| id.characters() == left_out.characters());
        let tried = self.toolbox.recent(self.statement.spoken.until, Tool::may_write).into_iter().rfind(is_for_it);
        let tool = self.toolbox.tool_of(success).name.to_owned();
        Some(
            tried
                .map_or(Reason::NotCalled { tool, id: Some(left_out.written.clone()) }, |write| self.outcome_of(write)),
        )
    }

    /// Whether any successful write was given the id, or returned it.
    fn was_written(&self, id: &Id) -> bool {
        let wanted = id.characters();
        self.successes(Tool::may_write).into_iter().any(|write| {
            ids::given_to(&self.toolbox.calls[write]).iter().any(|given| given.characters() == wanted)
                || self.toolbox.result(write).is_some_and(|result| squeezed(&plain(result)).contains(&wanted))
        })
    }
}
