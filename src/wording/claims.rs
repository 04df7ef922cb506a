//! Finds where a sentence asserts that something was done.

use std::ops::Range;

use super::deed::{Deed, SLOT};
use super::list::List;
use super::sentence::{Mark, Sentence};

/// Words that may stand between "I have" and "booked".
const PADDING: &[List] = &[List::Adverbs, List::Hesitations];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion<'a> {
    pub deed: Deed<'a>,
    pub force: Force,
}

/// How firmly the words put the action inside this call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// "It is booked": perhaps it always was.
    State,
    /// "It has been booked": someone did it, at some time.
    Change,
    /// "I have booked it."
    Act,
}

/// A verb in the form that says it happened, and the words that frame it.
struct Past<'a> {
    words: Range<usize>,
    names: &'a [String],
    force: Force,
    frame_start: usize,
}

impl<'a> Sentence<'a, '_> {
    /// What the sentence says was done. `own_verbs` are the stems of tools' verbs that no list knows.
    pub fn assertions(&self, own_verbs: &'a [String]) -> Vec<Assertion<'a>> {
        let mut found = Vec::new();
        let mut previous = None;
        for verb in self.past_verbs(own_verbs) {
            let Some((force, frame_start)) = self.frame(&verb, previous) else { continue };
            let assertion = self.assertion(&Past { words: verb.words, names: verb.names, force, frame_start });
            previous = assertion.as_ref().map(|_| (force, frame_start));
            found.extend(assertion);
        }
        found
    }

    fn past_verbs(&self, own_verbs: &'a [String]) -> Vec<Mark<'a>> {
        let listed = |mark: &&Mark| matches!(mark.list, List::Done | List::Did | List::Verbs);
        let mut verbs: Vec<_> = self.marks.iter().filter(listed).cloned().collect();
        for (at, word) in self.words().enumerate() {
            let is_past = || self.phrases.participle_endings.iter().any(|ending| word.ends_with(ending));
            if let Some(stem) = own_verbs.iter().find(|stem| word.starts_with(stem.as_str()) && is_past()) {
                let unlisted = !self.covers(&[List::Done, List::Did, List::Idioms], at);
                verbs.extend(unlisted.then(|| Mark {
                    list: List::Done,
                    names: std::slice::from_ref(stem),
                    words: at..at + 1,
                }));
            }
        }
        verbs.sort_by_key(|verb| verb.words.start);
        verbs
    }

    /// The force that the words before a verb give it, and where those words begin.
    fn frame(&self, verb: &Mark, previous: Option<(Force, usize)>) -> Option<(Force, usize)> {
        let at = verb.words.start;
        if verb.list == List::Did {
            return Some((Force::Act, at));
        }
        let padded_from = (0..at).rev().take_while(|&at| self.covers(PADDING, at)).last().unwrap_or(at);
        let before = |list| self.marked(list).find(|mark| (padded_from..=at).contains(&mark.words.end));
        let framed = |list, force| before(list).map(|mark| (force, mark.words.start));
        if verb.list == List::Verbs {
            return framed(List::Achievers, Force::Act);
        }
        let continues = before(List::Joints).is_some() || self.clause(at).start >= padded_from;
        (framed(List::Changes, Force::Change))
            .or_else(|| framed(List::States, Force::State))
            .or_else(|| framed(List::Doers, Force::Act))
            .or(previous.filter(|_| continues).map(|(force, _)| (force, at)))
            .or_else(|| self.stands_alone(&verb.words).then_some((Force::State, at)))
    }

    /// "Done." "Booked for Tuesday." "Order cancelled." But not "Cancelled orders are refunded."
    fn stands_alone(&self, verb: &Range<usize>) -> bool {
        let part = self.part(verb.start);
        let lead_in = [List::Adverbs, List::Hesitations, List::Backchannels, List::Pointers, List::Deeds, List::Things];
        let has_own_verb = |list| self.marked_in(list, verb.end..part.end).next().is_some();
        (part.start..verb.start).all(|at| self.covers(&lead_in, at))
            && (part.start == self.clause(verb.start).start || part.start < verb.start)
            && self.nouns(verb.end..verb.end + 1).is_empty()
            && ![List::States, List::Changes, List::Hedges].into_iter().any(has_own_verb)
    }

    fn assertion(&self, verb: &Past<'a>) -> Option<Assertion<'a>> {
        let at = verb.words.start;
        let part = self.part(at);
        let negated =
            self.is_negated(at) || self.says(List::Negations, verb.words.end..part.end.min(verb.words.end + 1));
        if negated || self.is_conditional(at) || self.is_hedged(verb.frame_start) || self.is_asked(at) {
            return None;
        }
        let observed = self.marked_in(List::Observations, 0..verb.words.end).next().is_some();
        let observed_before = self.marked_in(List::Observations, 0..at).next().is_some();
        let force = verb.force.min(if observed_before {
            Force::State
        } else if observed {
            Force::Change
        } else {
            Force::Act
        });
        if verb.force == Force::Act {
            return Some(Assertion { deed: self.deed(verb.names, &verb.words)?, force });
        }
        let elsewhen = self.says(List::OtherTimes, part.clone());
        let supposed = self.says(List::Conditions, 0..part.end) || self.has(List::ReadBacks);
        if elsewhen || (force == Force::State && supposed) {
            return None;
        }
        let subject = part.start..verb.frame_start.max(part.start);
        let mut nouns = self.nouns(part.start..at);
        let named = !nouns.is_empty();
        let unsaid = subject.clone().all(|at| self.covers(&[List::Adverbs, List::Backchannels, List::Hesitations], at));
        let pointed = self.marked_in(List::Pointers, subject.clone()).next_back();
        if unsaid && !named {
            // The subject follows its verb, or stands before an aside: "your visit on Friday, the ninth, is booked".
            let before_aside = self.nouns(0..part.start);
            let resumes = verb.frame_start == part.start && verb.frame_start < at && !before_aside.is_empty();
            nouns = self.object(&verb.words);
            if nouns.is_empty() && resumes {
                nouns = before_aside;
            }
        }
        let deed = Deed::of(verb.names, &nouns)?;
        // "Refunds are processed" is a rule, "the doctor is booked" and "that is already booked" are refusals.
        let is_pronoun = pointed.is_some_and(|pointer| pointer.words.end >= subject.end) && !observed_before;
        let headline = verb.frame_start == at;
        let callers = self.marked_in(List::Yours, subject).next().is_some();
        let particular = unsaid || callers || headline || is_pronoun || (named && pointed.is_some());
        let refuses = deed.things.contains(SLOT) && deed.things.len() == 1;
        ((particular || force == Force::Change) && !refuses).then_some(Assertion { deed, force })
    }
}
