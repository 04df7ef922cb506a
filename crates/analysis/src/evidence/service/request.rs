//! What the caller asked for.

use earwitness_model::call::Speaker;

use super::speech::{Remark, Speech, is_mostly_shared};
use crate::evidence::Evidence;
use crate::wording::{Act, Meaning, Sentence, Wish};

/// With fewer words of content, a sentence is a name, a greeting or a courtesy.
const FEWEST_WORDS: usize = 2;

pub struct Request<'a> {
    pub wish: Wish,
    pub remark: &'a Remark<'a>,
    /// All that was said after the speech that has it.
    pub since: &'a [Speech<'a>],
}

/// What the call was for, and any request for a person. The more telling of the two comes last.
pub fn requests<'a>(evidence: &Evidence, talk: &'a [Speech<'a>]) -> Vec<Request<'a>> {
    let first = |is_wanted: &dyn Fn(usize, &Remark) -> bool| {
        talk.iter().enumerate().find_map(|(place, speech)| {
            let remark = speech.remarks.iter().find(|remark| remark.wish.is_some() && is_wanted(place, remark))?;
            Some(Request { wish: remark.wish.clone()?, remark, since: &talk[place + 1..] })
        })
    };
    let is_for_a_person = |remark: &Remark| remark.wish == Some(Wish::Person);
    let says_enough = |remark: &Remark| remark.sentence.content_words().len() >= FEWEST_WORDS;
    let first_of_any_kind = || {
        let asked = first(&|_, it| !is_for_a_person(it) && (says_enough(it) || it.wish == Some(Wish::Answer)));
        [asked, stated_trouble(talk)].into_iter().flatten().min_by_key(|it| it.remark.turn)
    };
    // People ask a question or two on their way to a booking.
    let main = first(&|_, it| it.wish.as_ref().is_some_and(Wish::names_an_action))
        .or_else(first_of_any_kind)
        .or_else(|| first(&|_, it| !is_for_a_person(it)))
        .or_else(|| reason_for_a_write(evidence, talk));
    // Taking up the agent's own offer of a transfer is not what the caller rang for.
    let offers_a_person = |it: &Speech| {
        it.is_by(Speaker::Agent) && it.has(|it| it.speaks_of_people() && !it.answers_the_phone() && !it.greets())
    };
    let person =
        first(&|place, it| is_for_a_person(it) && (main.is_none() || !talk[..place].iter().any(offers_a_person)));
    let is_before_person = |main: &Request| {
        person.as_ref().is_none_or(|person| main.remark.turn < person.remark.turn || main.wish.names_an_action())
    };
    main.filter(is_before_person).into_iter().chain(person).collect()
}

/// "My boiler is leaking" is a request when it answers "how can I help?".
fn stated_trouble<'a>(talk: &'a [Speech<'a>]) -> Option<Request<'a>> {
    let invites = |speech: &Speech| speech.remarks.last().is_some_and(|last| last.sentence.asks_how_to_help());
    let place = talk.iter().position(|speech| speech.is_by(Speaker::Agent) && invites(speech))? + 1;
    let answer =
        talk.get(place).filter(|it| it.remarks.iter().all(|it| it.wish.is_none()) && !it.does(Act::Finished))?;
    let remark = answer.find(is_of_weight)?;
    Some(Request { wish: Wish::Action(Meaning::default()), remark, since: &talk[place + 1..] })
}

/// Where something was saved, the caller's first words of any weight are taken to have asked for it: "table for four".
fn reason_for_a_write<'a>(evidence: &Evidence, talk: &'a [Speech<'a>]) -> Option<Request<'a>> {
    let (place, remark) =
        talk.iter().enumerate().filter(|(_, speech)| speech.is_by(Speaker::Caller)).find_map(|(place, speech)| {
            Some((place, speech.remarks.iter().find(|it| it.wish.is_none() && is_of_weight(&it.sentence))?))
        })?;
    let mut calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses);
    let is_saved = calls.any(|(call, usage)| usage.saves() && call.started >= remark.at);
    is_saved.then(|| Request { wish: Wish::Action(Meaning::default()), remark, since: &talk[place + 1..] })
}

fn is_of_weight(sentence: &Sentence) -> bool {
    sentence.details_offered().is_empty() && sentence.content_words().len() >= FEWEST_WORDS
}

impl Request<'_> {
    /// What is to be done; it has no actions unless the caller named some.
    pub fn meaning(&self) -> Meaning {
        match &self.wish {
            Wish::Action(meaning) => meaning.clone(),
            Wish::Answer | Wish::Person => Meaning::default(),
        }
    }

    pub fn is_touched_on_in(&self, remark: &Remark) -> bool {
        self.is_restated_in(remark)
            || !self.remark.sentence.content_words().is_disjoint(&remark.sentence.content_words())
    }

    /// "Friday, please" has the word of a wish, but it answers the agent and names nothing to be done.
    pub fn is_pleaded_for_in(&self, remark: &Remark) -> bool {
        let is_a_polite_answer = matches!(&remark.wish, Some(Wish::Action(meaning)) if meaning.actions.is_empty())
            && remark.sentence.content_words().len() < FEWEST_WORDS;
        self.is_restated_in(remark) && !is_a_polite_answer
    }

    /// Whether the caller asks for the same thing in `remark`.
    pub fn is_restated_in(&self, remark: &Remark) -> bool {
        match (&self.wish, &remark.wish) {
            (Wish::Person, Some(Wish::Person)) => true,
            (Wish::Action(own), Some(Wish::Action(other))) if !own.actions.is_empty() => {
                !own.actions.is_disjoint(&other.actions)
            }
            (Wish::Action(_) | Wish::Answer, Some(Wish::Action(_) | Wish::Answer)) => {
                is_mostly_shared(&self.remark.sentence.content_words(), &remark.sentence.content_words())
            }
            _ => false,
        }
    }
}
