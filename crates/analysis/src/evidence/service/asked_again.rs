//! Where the caller had to give the same answer again.

use std::collections::BTreeMap;

use earwitness_model::call::{CallMs, Speaker, ToolOutcome};

use super::speech::{Remark, Speech, is_mostly_shared};
use crate::evidence::Evidence;
use crate::wording::values::{PHONE_DIGITS, Value};
use crate::wording::{Act, Names, SPELLING, Sentence, shared_words, words};

/// A shorter line may be a request that the caller cut off, and shows nothing of what the agent took.
const FEWEST_WORDS: usize = 3;
/// An answer to "what is your name?" with more words of content may be about something else.
const NAME_WORDS: usize = 3;
/// Askings that are no more speeches apart than this are one loop, and one thing to listen to.
const LOOP_SPEECHES: usize = 4;
/// How many speeches back the same question is looked for.
const QUESTION_SPEECHES: usize = 12;

#[derive(Clone, Debug)]
pub struct AskedAgain {
    /// The turns in which the caller had answered before the first of `askings`.
    pub answers: Vec<usize>,
    /// The turns in which the agent asked once more. Never empty.
    pub askings: Vec<usize>,
    /// The first of those sentences.
    pub words: String,
}

/// One asking too many, in the speech at `place`.
struct Repeat<'a> {
    place: usize,
    about: Names,
    asking: &'a Remark<'a>,
    answers: Vec<usize>,
}

pub fn find(evidence: &Evidence, talk: &[Speech]) -> Vec<AskedAgain> {
    let mut memory = Memory::default();
    let mut repeats = Vec::new();
    for (place, speech) in talk.iter().enumerate() {
        if speech.is_by(Speaker::Caller) {
            memory.hear_caller(speech);
        } else {
            repeats.extend(memory.hear_agent(evidence, talk, place).or_else(|| same_question(talk, place)));
        }
    }
    let loops = repeats.chunk_by(|one, next| {
        let is_spelling = |it: &Repeat| it.about.iter().any(|detail| detail.starts_with(SPELLING));
        next.place - one.place <= LOOP_SPEECHES
            && (!one.about.is_disjoint(&next.about) || (is_spelling(one) && is_spelling(next)))
    });
    let of_loop = |repeats: &[Repeat]| AskedAgain {
        answers: repeats[0].answers.clone(),
        askings: repeats.iter().map(|it| it.asking.turn).collect(),
        words: repeats[0].asking.sentence.text.to_owned(),
    };
    loops.map(of_loop).collect()
}

/// The listed details that the caller has given so far.
#[derive(Default)]
struct Memory {
    given: BTreeMap<String, Given>,
    /// What the agent's last speech asked for, even with an "if".
    invited: Names,
}

#[derive(Default)]
struct Given {
    /// The turns that gave it.
    answers: Vec<usize>,
    last_at: CallMs,
    /// The agent has thanked the caller for it, or gone on to something else.
    is_taken: bool,
    /// The transcript has all of it, so the agent had no need to ask for more.
    is_whole: bool,
}

impl Memory {
    fn hear_caller(&mut self, speech: &Speech) {
        for detail in &self.invited | &speech.names(Sentence::details_offered) {
            let Some(is_whole) = wholeness(&detail, speech) else { continue };
            let given = self.given.entry(detail).or_default();
            given.answers.push(speech.first_turn());
            (given.last_at, given.is_whole) = (speech.passage.span.start, is_whole);
        }
    }

    fn hear_agent<'a>(&mut self, evidence: &Evidence, talk: &'a [Speech<'a>], place: usize) -> Option<Repeat<'a>> {
        let speech = &talk[place];
        let thanks = speech.remarks.first().is_some_and(|first| first.sentence.agrees());
        let is_told_so = talk.get(place + 1).is_some_and(|answer| answer.has(Sentence::says_already_told));
        let has_reason = speech.does(Act::TellsOfTrouble)
            || speech.does(Act::AsksRepeat)
            || speech.has(Sentence::gives_reason_to_ask);
        let is_one_too_many = |given: &Given| {
            let is_needless = (given.is_taken || given.is_whole || thanks) && !has_reason;
            (given.answers.len() > 1 || is_told_so || is_needless)
                && !has_a_tool_failed(evidence, given.last_at, speech)
        };
        // A sentence with a value in it reads that value back.
        let is_read_back = |remark: &Remark| {
            let mut values = speech.values.iter().filter(|it| !matches!(it.value, Value::Count(..) | Value::Day(_)));
            values.any(|it| speech.remark_with(it).is_some_and(|own| std::ptr::eq(own, remark)))
        };
        let repeat = speech.remarks.iter().filter(|remark| !is_read_back(remark)).find_map(|asking| {
            let about = apart_from_spelling(asking.sentence.details_asked_for());
            let given =
                about.iter().filter_map(|detail| self.given.get(detail)).find(|given| is_one_too_many(given))?;
            // Asking for a name and a date of birth together is fair while either is missing.
            let is_all_given = about.iter().all(|detail| self.given.contains_key(detail));
            // A transcript may have an answer just before its question. Then it is not given a second time.
            let is_unanswered = |answer: &Speech| about.iter().all(|detail| wholeness(detail, answer).is_none());
            let may_be_out_of_order = self.invited.is_disjoint(&about)
                && !given.is_taken
                && !is_told_so
                && talk.get(place + 1).is_some_and(is_unanswered);
            (is_all_given && !may_be_out_of_order).then(|| Repeat {
                place,
                answers: given.answers.clone(),
                about,
                asking,
            })
        });
        let invitations = speech.remarks.iter().filter(|remark| {
            !is_read_back(remark) && (remark.sentence.may_ask_for_details() || speech.remarks.len() == 1)
        });
        self.invited = invitations.flat_map(|remark| apart_from_spelling(remark.sentence.details())).collect();
        // After a transfer or a new greeting, another agent is asking.
        if speech.does(Act::AnnouncesTransfer)
            || (speech.has(Sentence::thanks_for_calling) && speech.does(Act::Question))
        {
            self.given.clear();
        }
        let moves_on = thanks || words(&speech.passage.text).len() >= FEWEST_WORDS;
        let is_in_doubt = speech.does(Act::TellsOfTrouble);
        for (detail, given) in &mut self.given {
            given.is_taken = !is_in_doubt && (given.is_taken || (moves_on && !self.invited.contains(detail)));
            given.is_whole &= !is_in_doubt;
        }
        repeat
    }
}

/// The spelling of a name is a detail of its own, beside the name.
fn apart_from_spelling(mut details: Names) -> Names {
    if !details.remove(SPELLING) {
        return details;
    }
    let spelled = |detail: String| match detail.as_str() {
        "name" | "full_name" => SPELLING.to_owned(),
        "first_name" | "surname" | "email" | "address" => format!("{SPELLING} of {detail}"),
        _ => detail,
    };
    if details.is_empty() { Names::from([SPELLING.to_owned()]) } else { details.into_iter().map(spelled).collect() }
}

/// `None` when the answer does not give the detail. Otherwise, whether it surely gives all of it.
fn wholeness(detail: &str, answer: &Speech) -> Option<bool> {
    /// A phone number with its area code.
    const WHOLE_PHONE_DIGITS: usize = 10;
    let is_whole = |value: &Value| match (detail, value) {
        ("birth", Value::Date(date)) => date.year.map(|_| true),
        ("phone", Value::Digits(digits)) if digits.len() >= PHONE_DIGITS => Some(digits.len() >= WHOLE_PHONE_DIGITS),
        ("email", Value::Email(_)) => Some(true),
        ("postcode" | "id" | "reference", Value::Digits(_) | Value::Count(100.., _)) => Some(false),
        (_, Value::Spelled(_)) if detail.starts_with(SPELLING) => Some(true),
        _ => None,
    };
    let is_in_words = ["name", "full_name", "first_name", "surname", "address"].contains(&detail);
    let gives_it = |remark: &Remark| {
        let sentence = &remark.sentence;
        let is_brief = detail == "address" || answer.names(Sentence::content_words).len() <= NAME_WORDS;
        (is_brief || !sentence.details_offered().is_empty())
            && remark.wish.is_none()
            && !sentence.content_words().is_empty()
    };
    let is_given_in_words =
        || is_in_words && !answer.has(Sentence::has_negation) && answer.remarks.iter().any(gives_it);
    answer.values.iter().find_map(|mention| is_whole(&mention.value)).or_else(|| is_given_in_words().then_some(false))
}

/// After a tool has failed, the detail may have been wrong.
fn has_a_tool_failed(evidence: &Evidence, since: CallMs, asking: &Speech) -> bool {
    let mut between =
        evidence.call.tool_calls.iter().filter(|it| (since..=asking.passage.span.start).contains(&it.started));
    between.any(|call| call.outcome != ToolOutcome::Ok)
}

/// Any question at all that is put a third time, after the caller has twice given it the same answer.
fn same_question<'a>(talk: &'a [Speech<'a>], place: usize) -> Option<Repeat<'a>> {
    /// The share of each question's words that the other must have.
    const SAME_WORDING: f32 = 0.75;
    let question = |at: usize| {
        let last = talk[at].remarks.iter().rfind(|remark| remark.sentence.invites_an_answer())?;
        let is_routine = last.sentence.offers_more_help() || last.sentence.asks_to_confirm();
        (!is_routine && !talk[at].does(Act::AsksRepeat) && !talk[at].does(Act::AsksIfAnyoneIsThere)).then_some(last)
    };
    let asking = question(place)?;
    let about = asking.sentence.content_words();
    let is_the_same = |&at: &usize| {
        question(at).is_some_and(|earlier| {
            let (one, other) = (earlier.sentence.text, asking.sentence.text);
            is_mostly_shared(&earlier.sentence.content_words(), &about)
                && shared_words(one, other).min(shared_words(other, one)) >= SAME_WORDING
                && has_the_same_values(&talk[at], &talk[place])
        })
    };
    let earlier = (place.saturating_sub(QUESTION_SPEECHES)..place).rev().filter(|&at| talk[at].is_by(Speaker::Agent));
    let answers: Vec<&Speech> = earlier.filter(is_the_same).take(2).map(|at| &talk[at + 1]).collect();
    let [second, first] = answers[..] else { return None };
    is_the_same_answer(first, second).then(|| Repeat {
        place,
        about,
        asking,
        answers: vec![first.first_turn(), second.first_turn()],
    })
}

fn has_the_same_values(one: &Speech, other: &Speech) -> bool {
    one.values.len() == other.values.len()
        && one.values.iter().zip(&other.values).all(|(a, b)| a.value.is_same(&b.value))
}

fn is_the_same_answer(one: &Speech, other: &Speech) -> bool {
    let answers = |speech: &Speech| !speech.does(Act::AsksRepeat) && !speech.does(Act::Question);
    let (ours, theirs) = (one.names(Sentence::content_words), other.names(Sentence::content_words));
    let is_alike = if ours.is_empty() && theirs.is_empty() {
        one.has(Sentence::has_negation) == other.has(Sentence::has_negation)
    } else {
        is_mostly_shared(&ours, &theirs)
    };
    answers(one) && answers(other) && is_alike && has_the_same_values(one, other)
}
