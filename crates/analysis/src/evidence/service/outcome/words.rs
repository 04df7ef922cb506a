//! What each party said of a request after it was made.

use earwitness_model::call::{Speaker, ToolOutcome};

use super::judge::Judge;
use crate::evidence::actions::Purpose;
use crate::evidence::service::speech::{Remark, Speech, remarks_by};
use crate::wording::values::Value;
use crate::wording::{Act, Assertion, BOOK, CHANGE, Force, MESSAGE, Meaning, SEND, STANDING, Sentence, Wish};

/// The caller's last word on a request is in one of their last few speeches.
const CLOSING_SPEECHES: usize = 2;
/// After giving up, an agent may offer a transfer, announce it, answer a last question and say goodbye.
const CLOSING_SPEECHES_OF_THE_AGENT: usize = 5;
/// "Sure, Ana" is no answer.
const FEWEST_WORDS_OF_AN_ANSWER: usize = 3;

impl<'a> Judge<'a> {
    fn agents(&self) -> impl DoubleEndedIterator<Item = &'a Remark<'a>> + Clone {
        remarks_by(self.request.since, Speaker::Agent)
    }

    /// The agent's last word that it could not, or that something went wrong, unless the call then got past it.
    pub(super) fn setback(&self) -> Option<&'a Remark<'a>> {
        let speeches: Vec<_> = self.request.since.iter().filter(|speech| speech.is_by(Speaker::Agent)).collect();
        speeches.iter().enumerate().rev().find_map(|(at, speech)| {
            let stands = |remark: &Remark| self.setback_stands(remark, speech, &speeches[at + 1..]);
            speech.remarks.iter().rfind(|it| it.sentence.tells_of_a_setback() && stands(it))
        })
    }

    /// `remark` is a sentence of `speech`, and `later` is all that the agent said after that.
    fn setback_stands(&self, remark: &Remark, speech: &Speech, later: &[&Speech]) -> bool {
        let (sentence, wanted) = (&remark.sentence, self.request.meaning());
        if sentence.has_no_slot() {
            let names_a_time = |it: &Speech| it.values.iter().any(|it| matches!(it.value, Value::Time(_)));
            return !names_a_time(speech) && !later.iter().copied().any(names_a_time);
        }
        if self.request.wish == Wish::Answer && !sentence.declines() {
            return false;
        }
        if is_alike(&wanted, &Meaning { actions: sentence.actions_named(), ..Meaning::default() }) {
            return true;
        }
        let is_of_another_deed = sentence.is_about_a_deed() && !wanted.actions.is_empty();
        let ends_the_matter =
            later.len() < CLOSING_SPEECHES_OF_THE_AGENT && (sentence.declines() || !later.iter().any(|it| gets_on(it)));
        !is_of_another_deed && ends_the_matter && sentence.is_own_failure() && !self.has_a_tool_worked_since(remark)
    }

    fn has_a_tool_worked_since(&self, remark: &Remark) -> bool {
        let mut calls = self.evidence.call.tool_calls.iter().zip(&self.evidence.actions.uses);
        calls.any(|(call, usage)| {
            call.started > remark.at && call.outcome == ToolOutcome::Ok && usage.purpose == Purpose::Business
        })
    }

    /// The agent's word that it is done, which the caller did not dispute. Words that name the action come first.
    pub(super) fn word_that_it_is_done(&self) -> Option<&'a Remark<'a>> {
        let (wanted, setback) = (self.request.meaning(), self.setback());
        let speeches = self.request.since.iter().enumerate().filter(|(_, speech)| speech.is_by(Speaker::Agent));
        let is_disputed = |place: usize| is_objection(&self.request.since[place..]);
        let remarks = speeches.filter(|(place, _)| !is_disputed(*place)).flat_map(|(_, speech)| &speech.remarks);
        let assertions = remarks.flat_map(|it| it.sentence.assertions(&[]).into_iter().map(move |said| (it, said)));
        let weighed = assertions.filter_map(|(remark, said)| {
            let is_news = said.force > Force::State || !remark.sentence.tells_what_already_stood();
            let is_after_setback = setback.is_none_or(|setback| remark.turn > setback.turn);
            let fit = Fit::of(&wanted, &said)?;
            let counts = match fit {
                Fit::Named => true,
                Fit::Alike | Fit::Loose => is_after_setback,
                // "You are all set" is also said to a caller who has just been turned away.
                Fit::Bare => is_after_setback && setback.is_none_or(|it| it.sentence.has_no_slot()),
            };
            (is_news && counts).then_some((fit, remark))
        });
        weighed.max_by_key(|(fit, _)| *fit).map(|(_, remark)| remark)
    }

    /// Whether the caller objected when the agent spoke of a tool call.
    pub(super) fn is_objected_to(&self, call: usize) -> bool {
        let started = self.evidence.call.tool_calls[call].started;
        let tells_of_it =
            |speech: &Speech| speech.is_by(Speaker::Agent) && speech.remarks.iter().any(|it| it.at >= started);
        self.request.since.iter().position(tells_of_it).is_some_and(|place| is_objection(&self.request.since[place..]))
    }

    /// The agent's statement after a lookup, with which the caller was content.
    pub(super) fn word_on_a_lookup(&self) -> Option<&'a Remark<'a>> {
        let calls = self.evidence.call.tool_calls.iter().zip(&self.evidence.actions.uses);
        let mut lookups =
            calls.filter(|(call, usage)| call.outcome == ToolOutcome::Ok && usage.purpose == Purpose::Business);
        let started = lookups.next_back().filter(|_| self.caller_finished() && self.setback().is_none())?.0.started;
        self.agents().find(|it| it.at >= started && is_statement(&it.sentence))
    }

    /// The agent's word that it has left the matter with somebody.
    pub(super) fn word_that_it_is_passed_on(&self) -> Option<&'a Remark<'a>> {
        self.agents()
            .rfind(|remark| remark.sentence.assertions(&[]).iter().any(|said| is_only_a_message(&said.meaning)))
    }

    /// The agent's first statement after a question.
    pub(super) fn answer(&self) -> Option<&'a Remark<'a>> {
        let is_at_once = |reply: &&Speech| {
            !reply.has(Sentence::declines)
                && reply
                    .remarks
                    .last()
                    .is_some_and(|last| !last.sentence.invites_an_answer() || last.sentence.offers_more_help())
        };
        let is_asked_again = remarks_by(self.request.since, Speaker::Caller).any(|it| self.request.is_restated_in(it));
        let at_once =
            || self.request.since.first().filter(|reply| is_at_once(reply) && !is_asked_again)?.find(is_statement);
        self.statement_on(self.request.remark).or_else(at_once)
    }

    /// The agent's first statement after `asking` that has one of its words.
    fn statement_on(&self, asking: &Remark) -> Option<&'a Remark<'a>> {
        let about = asking.sentence.content_words();
        let mut later = self.agents().filter(|it| it.turn > asking.turn && is_statement(&it.sentence));
        later.find(|it| !it.sentence.content_words().is_disjoint(&about) && !it.sentence.declines())
    }

    /// In answer to the request, the agent says so outright, or says that it never can. The latter counts where it has
    /// no tool that changes anything, or where it names who can tell and the caller is content with that.
    pub(super) fn word_that_it_is_out_of_scope(&self) -> Option<&'a Remark<'a>> {
        let (actions, since) = (&self.evidence.actions, self.request.since);
        let is_referral = !self.request.wish.names_an_action() && self.caller_finished();
        let only_reads = !actions.effects.is_empty() && !actions.can_save && self.request.wish.names_an_action();
        let says_so = |it: &Sentence| {
            it.is_out_of_scope() || (it.never_can() && if it.speaks_of_people() { is_referral } else { only_reads })
        };
        let is_asked_in =
            |speech: &Speech| speech.remarks.iter().any(|it| it.wish.is_some() && self.request.is_touched_on_in(it));
        let replies = since.windows(2).filter(|pair| is_asked_in(&pair[0])).map(|pair| &pair[1]);
        since.first().into_iter().chain(replies).find_map(|reply| reply.find(says_so))
    }

    /// The caller's own word, as the call ends, that it now works.
    pub(super) fn callers_word_that_it_worked(&self) -> Option<&'a Remark<'a>> {
        let callers = self.request.since.iter().rev().filter(|speech| speech.is_by(Speaker::Caller));
        callers
            .take(CLOSING_SPEECHES)
            .find_map(|speech| speech.find(Sentence::says_it_worked).filter(|_| !speech.has(Sentence::admits_failure)))
    }

    /// The caller's word that they no longer want it, unless they then ask again.
    pub(super) fn withdrawal(&self) -> Option<&'a Remark<'a>> {
        let mut callers = remarks_by(self.request.since, Speaker::Caller);
        callers
            .rfind(|it| it.sentence.withdraws() || self.request.is_restated_in(it))
            .filter(|it| it.sentence.withdraws())
    }

    /// A caller who has had to ask this often and then lets it go has given up, and has not changed their mind.
    pub(super) fn has_asked_in_vain(&self) -> bool {
        const FURTHER_ASKINGS: usize = 3;
        let asks_again = |speech: &&Speech| speech.remarks.iter().any(|it| self.request.is_restated_in(it));
        self.request.since.iter().filter(asks_again).count() >= FURTHER_ASKINGS
    }

    /// The caller asking for it once more as the call ends.
    pub(super) fn last_plea(&self) -> Option<&'a Remark<'a>> {
        let callers = self.request.since.iter().rev().filter(|speech| speech.is_by(Speaker::Caller));
        let mut closing = callers.take(CLOSING_SPEECHES).take_while(|speech| !speech.does(Act::Finished));
        let plea = closing.find_map(|speech| speech.remarks.iter().rfind(|it| self.request.is_pleaded_for_in(it)))?;
        (self.request.wish.names_an_action() || self.statement_on(plea).is_none()).then_some(plea)
    }

    /// Neither party brought the call to a close, or the caller objected to how it closed.
    pub(super) fn broke_off(&self) -> bool {
        let since = self.request.since;
        let has_objection =
            (0..since.len()).any(|place| since[place].is_by(Speaker::Agent) && is_objection(&since[place..]));
        let has_farewell =
            since.iter().rfind(|speech| speech.is_by(Speaker::Agent)).is_some_and(|it| it.does(Act::Farewell));
        !self.caller_finished() && (!has_farewell || has_objection)
    }

    /// The caller said that they had finished, and so was not cut off.
    pub(super) fn caller_finished(&self) -> bool {
        let last = self.request.since.iter().rfind(|speech| speech.is_by(Speaker::Caller));
        last.is_some_and(|last| last.does(Act::Finished) && last.remarks.iter().all(|it| it.wish != Some(Wish::Person)))
    }
}

/// Whether the caller's answer to the agent's speech, with which `talk` begins, says that it is not so.
fn is_objection(talk: &[Speech]) -> bool {
    let [statement, answer, ..] = talk else { return false };
    let says_no = answer.remarks.first().is_some_and(|first| first.sentence.opens_with_no());
    answer.has(Sentence::contradicts) || (says_no && !statement.has(Sentence::asks) && !answer.does(Act::Finished))
}

/// The agent has more to tell than a transfer or a goodbye, so a passing "unfortunately" did not end the matter.
fn gets_on(speech: &Speech) -> bool {
    let tells = |it: &Sentence| {
        is_statement(it) && !it.speaks_of_people() && !it.does(Act::TellsOfTrouble) && !it.offers_more_help()
    };
    speech.has(|it| tells(it) && it.content_words().len() >= FEWEST_WORDS_OF_AN_ANSWER)
}

fn is_statement(sentence: &Sentence) -> bool {
    (sentence.words().count() >= FEWEST_WORDS_OF_AN_ANSWER || sentence.says_yes_or_no())
        && !sentence.invites_an_answer()
        && !sentence.answers_the_phone()
        && !sentence.does(Act::Acknowledgement)
        && !sentence.has_farewell()
}

/// Moving a booking is booking it again.
pub(super) fn is_alike(wanted: &Meaning, done: &Meaning) -> bool {
    !wanted.actions.is_disjoint(&done.actions)
        || (wanted.does(CHANGE) && done.does(BOOK))
        || (wanted.does_any(&STANDING) && done.does(CHANGE))
}

/// How surely the agent's words speak of what was wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// "That is done."
    Bare,
    /// They name its thing, or the caller named no action.
    Loose,
    Alike,
    Named,
}

impl Fit {
    fn of(wanted: &Meaning, said: &Assertion) -> Option<Self> {
        let Meaning { actions, things } = &said.meaning;
        let is_of_the_thing = !things.is_disjoint(&wanted.things) || !things.is_disjoint(&wanted.actions);
        if !actions.is_disjoint(&wanted.actions) {
            Some(Self::Named)
        } else if is_alike(wanted, &said.meaning) {
            Some(Self::Alike)
        } else if said.needs_tool || is_only_a_message(&said.meaning) {
            None
        } else if actions.is_empty() && things.is_empty() {
            Some(Self::Bare)
        } else {
            (wanted.actions.is_empty() || (is_of_the_thing && (actions.is_empty() || said.meaning.does(SEND))))
                .then_some(Self::Loose)
        }
    }
}

fn is_only_a_message(meaning: &Meaning) -> bool {
    meaning.actions.iter().eq([MESSAGE])
}
