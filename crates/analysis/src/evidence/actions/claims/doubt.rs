//! How sure it is that a claim which nothing backs is false. It is sure only when the words and the tool are both plain.

use super::Reason;
use super::judge::ClaimInContext;
use super::statement::{Rank, Statement};
use crate::evidence::actions::matching::{ActionMatch, Likeness, compare_actions, equivalent, likeness};
use crate::evidence::actions::tool::Tool;
use crate::wording::{BOOK, CHANGE, Force, STANDING, UNDO};

/// What may yet excuse words that nothing in the log backs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// "It is paid" may be an old fact, and "I have confirmed your name" no action at all.
    MayDescribe,
    /// "The table is booked for two" may be read back for a yes.
    MayPropose,
    MayMeanOtherWrite,
    /// The words plainly tell of an action, and do not say which tool's.
    NoToolSingledOut,
    /// The words plainly tell of this tool's action, just after another write succeeded.
    BesideOtherWrite,
    /// The words do not say who did it or when, and follow a lookup whose record may say it in other words.
    BesideLookup,
}

impl Doubt {
    /// Whether the words may as well be true as false.
    pub fn leaves_it_open(self) -> bool {
        matches!(self, Self::MayDescribe | Self::MayPropose | Self::MayMeanOtherWrite)
    }

    /// The doubt as a clause.
    pub fn describe(self) -> &'static str {
        match self {
            Self::MayDescribe => "the words may only tell how things stand",
            Self::MayPropose => "the words may tell what was about to be done",
            Self::MayMeanOtherWrite => "the words may tell of another write",
            Self::NoToolSingledOut => "the words single out no tool",
            Self::BesideOtherWrite => "another write had just succeeded",
            Self::BesideLookup => "a lookup had just returned a record",
        }
    }
}

impl ClaimInContext<'_> {
    /// `None` when `reason` settles the matter.
    pub(super) fn doubt(&self, reason: &Reason) -> Option<Doubt> {
        match *reason {
            Reason::Failed(write) if self.is_in_this_turn(write) => self.doubt_after_failure(write),
            Reason::Failed(_) if self.write_in_other_words().is_some() => Some(Doubt::MayMeanOtherWrite),
            Reason::Failed(write) if self.is_last_word_on_it(write) => None,
            Reason::Failed(write) => self.doubt_without_attempt(Some(self.toolbox.tool_of(write))),
            // The tool did the same for other records, and the words name this one too.
            Reason::NotCalled { id: Some(_), .. } => None,
            Reason::NotCalled { ref tool, .. } => {
                self.doubt_without_attempt(self.toolbox.writes().find(|write| write.name == tool))
            }
            Reason::NoSuchWrite => self.doubt_without_attempt(None),
            _ => None,
        }
    }

    /// Words that follow a failure at once are about it, unless the agent has owned up or has a success to tell of.
    fn doubt_after_failure(&self, failed: usize) -> Option<Doubt> {
        if self.is_singled_out(self.toolbox.tool_of(failed)) {
            return None;
        }
        match (self.is_admitted(failed), self.has_just_written()) {
            (true, true) => Some(Doubt::MayMeanOtherWrite),
            (true, false) if self.statement.force == Force::State => Some(Doubt::MayDescribe),
            (false, true) => Some(Doubt::BesideOtherWrite),
            (_, false) => None,
        }
    }

    /// No write has succeeded, and the agent has never said that this one failed.
    fn is_last_word_on_it(&self, failed: usize) -> bool {
        !self.is_admitted(failed) && self.successes(Tool::may_write).is_empty()
    }

    /// With no attempt in this turn to tie the words to `tool`, they must do that themselves.
    fn doubt_without_attempt(&self, tool: Option<&Tool>) -> Option<Doubt> {
        if self.may_describe(tool) {
            return Some(Doubt::MayDescribe);
        }
        if tool.is_some_and(|tool| self.may_propose(tool)) {
            return Some(Doubt::MayPropose);
        }
        let Some(tool) = tool.filter(|tool| self.is_singled_out(tool)) else { return Some(self.doubt_of_tool(tool)) };
        let has_verb = tool.name_stems.contains(&self.statement.verb);
        if self.has_just_written() && !has_verb {
            return Some(Doubt::BesideOtherWrite);
        }
        (self.statement.force < Force::JustDone && self.has_just_found_a_record()).then_some(Doubt::BesideLookup)
    }

    /// A state is news only at the start of the answer to a request.
    fn may_describe(&self, tool: Option<&Tool>) -> bool {
        let is_news = self.dialogue.opens_the_answer(self.statement.spoken) && self.is_awaited(tool);
        self.statement.force == Force::State && !is_news
    }

    /// The agent went on to do it, and had either asked for a yes or not insisted that it was done.
    fn may_propose(&self, tool: &Tool) -> bool {
        let Statement { force, spoken, asks_for_a_yes, .. } = self.statement;
        (*force < Force::JustDone || *asks_for_a_yes) && self.toolbox.succeeds_after(spoken.until, tool)
    }

    /// Words that fit no one tool are false only if they announce an action, and no write could be that action.
    fn doubt_of_tool(&self, tool: Option<&Tool>) -> Doubt {
        let Statement { meaning, force, spoken, .. } = self.statement;
        let is_saved_later = || self.toolbox.writes().any(|write| self.toolbox.succeeds_after(spoken.until, write));
        if self.successes(Tool::may_write).into_iter().any(|write| self.could_mean(write)) {
            Doubt::MayMeanOtherWrite
        } else if meaning.does(CHANGE) && *force != Force::JustDone && is_saved_later() {
            Doubt::MayPropose
        } else if self.announces_an_action(tool) {
            Doubt::NoToolSingledOut
        } else {
            Doubt::MayDescribe
        }
    }

    /// Passive words may tell of anything that came of this turn's write.
    fn could_mean(&self, write: usize) -> bool {
        let is_alike = likeness(&self.statement.meaning, &self.toolbox.tool_of(write).meaning) >= Likeness::Possible;
        let may_have_followed = self.statement.force != Force::Act;
        (is_alike && !self.is_used_up(write)) || (may_have_followed && self.is_in_this_turn(write))
    }

    fn announces_an_action(&self, tool: Option<&Tool>) -> bool {
        let Statement { meaning, force, .. } = self.statement;
        let fits_the_tool = self.statement.is_bare() || tool.is_none_or(|tool| self.names_action_of(tool));
        match force {
            Force::Act => fits_the_tool || self.dialogue.was_just_proposed(meaning),
            _ if self.dialogue.is_callers_news(meaning) => false,
            Force::JustDone => true,
            Force::Change | Force::State if fits_the_tool => self.is_awaited(tool),
            Force::Change | Force::State => tool.is_some_and(|tool| self.answers_a_request_for(tool)),
        }
    }

    /// "Your address is saved" tells of a change when one was just asked for, and nothing was looked up instead.
    fn answers_a_request_for(&self, tool: &Tool) -> bool {
        let is_for_it = |request| likeness(&request, &tool.meaning) == Likeness::Exact;
        self.dialogue.request().is_some_and(is_for_it) && !self.has_just_found_a_record()
    }

    /// Whether the caller is waiting to hear that it is done.
    fn is_awaited(&self, tool: Option<&Tool>) -> bool {
        let is_wanted = |meaning| self.dialogue.was_raised(meaning);
        is_wanted(&self.statement.meaning)
            || tool.is_some_and(|tool| is_wanted(&tool.meaning))
            || self.dialogue.request().is_some()
            || (tool.is_some_and(|tool| tool.meaning.does(BOOK)) && self.has_looked_for_a_slot())
    }

    /// Whether the words name this tool's work, and no other kind of work as well.
    fn is_singled_out(&self, tool: &Tool) -> bool {
        let Statement { meaning: said, verb, force, is_of_unknown_thing, .. } = self.statement;
        let rank = Rank::of(said, verb, tool);
        // "The alarm is now disabled" is not the work of `disable_card`, but a dinner may well be a booking.
        let is_of_its_thing =
            !is_of_unknown_thing || particular_things(tool).next().is_none() || (*force == Force::Act && rank.has_verb);
        let is_rival = |other: &Tool| Rank::of(said, verb, other) >= rank && !equivalent(tool, other);
        !self.statement.is_bare()
            && rank.likeness >= Likeness::Likely
            && self.names_action_of(tool)
            && is_of_its_thing
            && !self.toolbox.writes().any(is_rival)
    }

    fn names_action_of(&self, tool: &Tool) -> bool {
        let (said, done) = (&self.statement.meaning, &tool.meaning);
        if !said.actions.is_empty() {
            let both_make_one = said.does_any(&STANDING) && done.does_any(&STANDING);
            return both_make_one || compare_actions(said, done) == ActionMatch::Same;
        }
        // "Issued a voucher" is the work of `send_voucher`, and "recorded your address" need not change one.
        let names_all = particular_things(tool).all(|thing| said.things.contains(thing));
        tool.name_stems.contains(&self.statement.verb) || (names_all && !done.does_any(&[CHANGE, UNDO]))
    }

    fn has_just_written(&self) -> bool {
        self.successes(Tool::may_write).into_iter().any(|write| self.is_in_this_turn(write))
    }
}

/// What a tool acts on, apart from bookings and orders, which go by any name.
fn particular_things<'a>(tool: &'a Tool) -> impl Iterator<Item = &'a String> {
    tool.meaning.things.iter().filter(|thing| !STANDING.contains(&thing.as_str()))
}
