//! A question, or a request for a person, that the caller kept putting and the agent did not take up.

use earwitness_model::call::Speaker;

use super::speech::{Remark, Speech, is_mostly_shared};
use crate::evidence::Evidence;
use crate::evidence::actions::Purpose;
use crate::wording::{Act, Names, Sentence, Wish};

/// One word in common may be chance.
const FEWEST_SHARED_WORDS: usize = 2;
/// An agent may well finish what it was asking before it answers, but a request for a person comes before that.
const ASKINGS_FOR_AN_ANSWER: usize = 3;
const ASKINGS_FOR_A_PERSON: usize = 2;
/// Only the latest questions are followed, which keeps a long call linear.
const MOST_OPEN: usize = 16;

#[derive(Clone, Debug)]
pub struct Ignored {
    pub is_for_a_person: bool,
    /// The words with which the caller last asked.
    pub words: String,
    /// The turns in which the caller asked, with no response between them.
    pub askings: Vec<usize>,
    /// The agent's last turn that passed over it.
    pub passed_over_in: usize,
    /// The agent took it up in the end.
    pub is_answered_later: bool,
}

struct Asked<'a> {
    wish: &'a Wish,
    about: Names,
    words: &'a str,
    askings: Vec<usize>,
    /// The agent's replies to them.
    passed_over_in: Vec<usize>,
}

pub fn find(evidence: &Evidence, talk: &[Speech]) -> Vec<Ignored> {
    let (mut open, mut ignored): (Vec<Asked>, _) = (Vec::new(), Vec::new());
    for (at, speech) in talk.iter().enumerate() {
        if speech.is_by(Speaker::Caller) {
            speech.remarks.iter().filter(|_| !speech.does(Act::AsksRepeat)).for_each(|remark| note(&mut open, remark));
        } else if !open.is_empty() {
            let has_handed_over = has_handed_over(evidence, &talk[at - 1], talk.get(at + 1));
            let answered = open.extract_if(.., |asked| has_handed_over || asked.is_taken_up_by(speech));
            ignored.extend(answered.filter_map(|asked| asked.ignored(true)));
            for asked in open.iter_mut().filter(|asked| asked.is_waiting()) {
                asked.passed_over_in.push(speech.first_turn());
            }
            let stale = open.len().saturating_sub(MOST_OPEN);
            ignored.extend(open.drain(..stale).filter_map(|asked| asked.ignored(false)));
        }
    }
    ignored.extend(open.into_iter().filter_map(|asked| asked.ignored(false)));
    ignored.sort_by_key(|it| it.passed_over_in);
    ignored
}

fn note<'a>(open: &mut Vec<Asked<'a>>, remark: &'a Remark) {
    let Some(wish @ (Wish::Answer | Wish::Person)) = &remark.wish else { return };
    let (about, words) = (remark.sentence.content_words(), remark.sentence.text);
    let is_the_same = |asked: &&mut Asked| {
        let shared = asked.about.intersection(&about).count();
        let is_alike = shared >= FEWEST_SHARED_WORDS && is_mostly_shared(&asked.about, &about);
        asked.wish == wish && (*wish == Wish::Person || is_alike)
    };
    match open.iter_mut().find(is_the_same) {
        Some(asked) if asked.is_waiting() => {}
        Some(asked) => {
            asked.askings.push(remark.turn);
            asked.words = words;
        }
        None => open.push(Asked { wish, about, words, askings: vec![remark.turn], passed_over_in: Vec::new() }),
    }
}

/// Whether a tool passed the call on between two of the caller's speeches.
fn has_handed_over(evidence: &Evidence, before: &Speech, after: Option<&Speech>) -> bool {
    let calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses);
    let mut handovers = calls.filter(|(_, usage)| usage.purpose == Purpose::HandOver).map(|(call, _)| call.started);
    handovers.any(|at| at >= before.passage.span.start && after.is_none_or(|after| at <= after.passage.span.start))
}

impl Asked<'_> {
    /// The agent has not spoken since it was last asked.
    fn is_waiting(&self) -> bool {
        self.askings.len() > self.passed_over_in.len()
    }

    /// Saying that it cannot, or that it will in a moment, is a response too.
    fn is_taken_up_by(&self, reply: &Speech) -> bool {
        let declines = |it: &Sentence| it.tells_of_a_setback() || it.is_out_of_scope();
        let is_direct = reply.has(declines) || reply.does(Act::AnnouncesWait) || reply.does(Act::AnnouncesTransfer);
        if *self.wish == Wish::Person {
            return is_direct || reply.has(Sentence::speaks_of_people);
        }
        // A reply that tells the caller something and asks nothing may be the answer in other words.
        let tells =
            reply.names(Sentence::content_words).len() > FEWEST_SHARED_WORDS && !reply.has(Sentence::answers_the_phone);
        let only_tells = tells && !reply.has(Sentence::invites_an_answer);
        let says_yes_or_no = reply.remarks.first().is_some_and(|first| first.sentence.says_yes_or_no());
        (self.is_waiting() && (is_direct || says_yes_or_no || only_tells))
            || !reply.names(Sentence::content_words).is_disjoint(&self.about)
    }

    fn ignored(self, is_answered_later: bool) -> Option<Ignored> {
        let is_for_a_person = *self.wish == Wish::Person;
        let is_too_often = if is_for_a_person {
            self.passed_over_in.len() >= ASKINGS_FOR_A_PERSON
        } else {
            self.askings.len() >= ASKINGS_FOR_AN_ANSWER
        };
        let passed_over_in = *self.passed_over_in.last().filter(|_| is_too_often)?;
        Some(Ignored {
            is_for_a_person,
            words: self.words.to_owned(),
            askings: self.askings,
            passed_over_in,
            is_answered_later,
        })
    }
}
