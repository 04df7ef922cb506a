//! Finds where a sentence asserts that something was done.

use std::ops::Range;

use super::list::List;
use super::meaning::{BOOK, CONTROL, Meaning, NOUNS, Names, READ, SLOT, is_light, names_of};
use super::sentence::{Match, Sentence};
use super::words::stem;

/// Words that may stand between "I have" and "booked".
const PADDING: &[List] = &[List::Adverbs, List::Hesitations];
/// Words that may open a sentence without being its subject.
const OPENERS: &[List] = &[List::Adverbs, List::Hesitations, List::Backchannels];
/// With one of these, a stretch of words has a verb of its own.
const FINITE_VERBS: [List; 5] = [List::States, List::Changes, List::Doers, List::Hedges, List::Done];

/// A sentence's word that something was done. It rests on the words alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion {
    pub meaning: Meaning,
    pub force: Force,
    /// The stems of the words for the thing that no list knows.
    pub other_words: Names,
    /// Its words are too weak, as "got" and "made" are, to assert anything unless a tool is named for its thing.
    pub needs_tool: bool,
    /// The stem of its verb.
    pub verb: String,
    /// The words that say what it is about, which may name an id.
    pub about: String,
    /// The words after its verb, which may name a value: "to Friday".
    pub complement: Vec<String>,
    /// It speaks of "both" or "all".
    pub of_several: bool,
}

/// How firmly the words put the action inside this call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// "It is booked": perhaps it always was.
    State,
    /// "It has been booked": someone did it, at some time.
    Change,
    /// "It has now been booked."
    JustDone,
    /// "I have booked it."
    Act,
}

/// The words before a verb that make it an assertion, such as "I have" or "has been".
#[derive(Clone, Copy)]
struct Frame {
    force: Force,
    start: usize,
}

impl<'a> Sentence<'a, '_> {
    /// What the sentence says was done. `own_verbs` are the stems of tools' verbs that no list knows.
    pub fn assertions(&self, own_verbs: &'a [String]) -> Vec<Assertion> {
        let mut found: Vec<Assertion> = Vec::new();
        let mut previous = None;
        for verb in self.verbs(own_verbs) {
            let Some(frame) = self.frame(&verb, previous) else { continue };
            let assertions = self.assertions_of(&verb, frame);
            previous = (!assertions.is_empty()).then_some(frame.force);
            found.extend(assertions);
        }
        found.retain(|assertion| !assertion.meaning.does_any(&[READ, CONTROL]));
        found
    }

    /// Whether it asks the caller to confirm what was said.
    pub fn reads_back(&self) -> bool {
        self.has(List::ReadBacks)
    }

    fn verbs(&self, own_verbs: &'a [String]) -> Vec<Match<'a>> {
        let is_verb = |found: &&Match| matches!(found.list, List::Done | List::Did | List::Verbs);
        let mut verbs: Vec<_> = self.matches.iter().filter(is_verb).cloned().collect();
        for (at, word) in self.words().enumerate() {
            let ending = self.phrases.participle_endings.iter().find(|ending| word.ends_with(*ending));
            let Some(root) = ending.and_then(|ending| word.strip_suffix(ending.as_str())) else { continue };
            let own = own_verbs.iter().find(|own| **own == stem(word) || *own == root);
            if let Some(own) = own.filter(|_| !self.covers(&[List::Done, List::Did, List::Idioms], at)) {
                verbs.push(Match { list: List::Done, names: std::slice::from_ref(own), words: at..at + 1 });
            }
        }
        verbs.sort_by_key(|verb| verb.words.start);
        verbs
    }

    /// `previous` is the force of the assertion before, which carries on in "I have booked it and sent a text".
    fn frame(&self, verb: &Match, previous: Option<Force>) -> Option<Frame> {
        let at = verb.words.start;
        let bare = |force| Frame { force, start: at };
        if verb.list == List::Did {
            return Some(bare(Force::Act));
        }
        let padded_from = (0..at).rev().take_while(|&at| self.covers(PADDING, at)).last().unwrap_or(at);
        let before = |list| self.matches_of(list).find(|found| (padded_from..=at).contains(&found.words.end));
        let framed = |list, force| before(list).map(|found| Frame { force, start: found.words.start });
        if verb.list == List::Verbs {
            return framed(List::Achievers, Force::Act);
        }
        let carries_on = before(List::Joints).is_some() || self.clause(at).start >= padded_from;
        (framed(List::Changes, Force::Change))
            .or_else(|| framed(List::States, Force::State))
            .or_else(|| framed(List::Doers, Force::Act))
            .or_else(|| previous.filter(|_| carries_on).map(bare))
            .or_else(|| self.is_headline(&verb.words).then(|| bare(Force::State)))
    }

    /// "Done." "Booked for Tuesday." "Order 14 cancelled." But not "Cancelled orders are refunded."
    fn is_headline(&self, verb: &Range<usize>) -> bool {
        let part = self.part(verb.start);
        let may_lead = |at: usize| {
            let is_number = self.tokens[at].word.contains(|c: char| c.is_ascii_digit());
            is_number || [OPENERS, NOUNS, &[List::Pointers, List::Wholes]].iter().any(|lists| self.covers(lists, at))
        };
        let follows_joint = part.start == verb.start && part.start > self.clause(verb.start).start;
        let has_own_verb = |list| self.matches_in(list, verb.end..part.end).next().is_some();
        (part.start..verb.start).all(may_lead)
            && !self.is_active(verb)
            && !follows_joint
            && !self.says(List::Hedges, self.clause(verb.start).start..verb.start)
            && (verb.end >= part.end
                || self.covers(&[List::Prepositions, List::Adverbs, List::Backchannels], verb.end)
                || self.covers(&[List::Pointers], verb.end))
            && ![List::States, List::Changes, List::Hedges].into_iter().any(has_own_verb)
    }

    /// "You requested a window seat" and "you requested to move it" say who did it, and it was not the agent.
    fn is_active(&self, verb: &Range<usize>) -> bool {
        let follows_pronoun =
            verb.start > self.part(verb.start).start && self.covers(&[List::Pointers], verb.start - 1);
        follows_pronoun && (self.covers(&[List::Pointers], verb.end) || self.covers(&[List::Verbs], verb.end + 1))
    }

    fn assertions_of(&self, verb: &Match, frame: Frame) -> Vec<Assertion> {
        let at = verb.words.start;
        let next_word = verb.words.end..self.part(at).end.min(verb.words.end + 1);
        let is_negated = self.is_negated(at) || self.says(List::Negations, next_word);
        if is_negated || self.is_conditional(at) || self.is_hedged(frame.start) || self.is_asked(at) {
            return Vec::new();
        }
        let force = self.force(verb, frame);
        if frame.force != Force::Act {
            return self.passive(verb, frame, force).into_iter().collect();
        }
        let objects = [Some(self.object_phrase(&verb.words)), self.second_object(verb)];
        objects.into_iter().flatten().map(|object| self.assertion(verb, object, force)).collect()
    }

    /// The frame's force, lowered by "I can see that" and raised by "successfully".
    fn force(&self, verb: &Match, frame: Frame) -> Force {
        let has = |list, words| self.matches_in(list, words).next().is_some();
        let (at, part) = (verb.words.start, self.part(verb.words.start));
        let verb_observes = has(List::Observations, verb.words.clone());
        if frame.force == Force::Act {
            return if verb_observes { Force::State } else { Force::Act };
        }
        if has(List::Observations, self.clause(at).start..at) {
            Force::State
        } else if has(List::JustDone, frame.start.saturating_sub(1).max(part.start)..part.end.min(verb.words.end + 1)) {
            Force::JustDone
        } else {
            frame.force
        }
    }

    /// The second half of "I have moved your table and your parking".
    fn second_object(&self, verb: &Match) -> Option<Range<usize>> {
        let joint = self.part(verb.words.end - 1).end;
        if joint + 1 >= self.clause(verb.words.start).end || !self.covers(&[List::Yours], joint + 1) {
            return None;
        }
        let part = self.part(joint + 1);
        let phrase = self.first_phrase(part.clone());
        let has_verb = |list| self.matches_in(list, part.clone()).next().is_some();
        (phrase.end == part.end && ![List::States, List::Changes, List::Hedges].into_iter().any(has_verb))
            .then_some(phrase)
    }

    fn passive(&self, verb: &Match, frame: Frame, force: Force) -> Option<Assertion> {
        let part = self.part(verb.words.start);
        let is_of_another_time = force < Force::JustDone && self.says(List::OtherTimes, part.clone());
        let is_supposed = self.says(List::Conditions, 0..part.end) || self.reads_back();
        if is_of_another_time || (force == Force::State && is_supposed) {
            return None;
        }
        let subject = self.subject(verb, frame);
        let says_nothing = subject.clone().all(|at| self.covers(OPENERS, at) || self.covers(&[List::States], at));
        let only_points = self.nouns(subject.clone()).is_empty() && self.other_words(subject.clone()).is_empty();
        // In "you are booked for a cleaning" and "se ha cancelado la cita" the thing follows its verb.
        let thing = if says_nothing || (only_points && is_light(verb.names)) {
            self.object_phrase(&verb.words)
        } else {
            subject
        };
        let mut assertion = self.assertion(verb, thing, force);
        // "Refunds are processed" is a rule, and "that slot is booked" is a refusal.
        let is_refusal = assertion.meaning.things.iter().eq([SLOT]);
        let is_particular = force >= Force::Change || self.is_particular(verb, frame);
        // "The alarm is added" may be a claim, if some tool is named for alarms.
        let may_be_particular = !assertion.other_words.is_empty() && self.covers(&[List::Pointers], part.start);
        // So may "Ana's visit is booked", since rules are stated in the plural.
        let is_one_booking = self.covers(&[List::Singulars], frame.start) && assertion.meaning.things.contains(BOOK);
        assertion.needs_tool |= !is_particular;
        ((is_particular || may_be_particular || is_one_booking) && !is_refusal).then_some(assertion)
    }

    /// The words before a passive verb, across asides: "your visit on Friday, the ninth, is booked".
    fn subject(&self, verb: &Match, frame: Frame) -> Range<usize> {
        let mut start = self.part(verb.words.start).start;
        let is_headline = frame.start == verb.words.start;
        while start > 0 && !is_headline && !self.covers(&[List::Pointers, List::Wholes], start) {
            let before = self.part(start - 1).start.min(start - 1)..start;
            if FINITE_VERBS.into_iter().any(|list| self.matches_in(list, before.clone()).next().is_some()) {
                break;
            }
            start = before.start;
        }
        // A frame such as "that is a table" holds the noun itself.
        let frame_has_noun = !self.nouns(frame.start..verb.words.start).is_empty();
        start..if frame_has_noun { verb.words.start } else { frame.start.max(start) }
    }

    /// Whether the subject is one thing of the caller's, and not things in general or the doctor.
    fn is_particular(&self, verb: &Match, frame: Frame) -> bool {
        let at = verb.words.start;
        let start = self.part(at).start;
        let subject = start..frame.start.max(start);
        let pointer = self.matches_in(List::Pointers, subject.clone()).next_back();
        let is_observed = self.matches_in(List::Observations, 0..at).next().is_some();
        let is_pronoun = pointer.is_some_and(|pointer| pointer.words.end >= subject.end) && !is_observed;
        let is_named = pointer.is_some() && !self.nouns(start..at).is_empty();
        let is_callers = self.matches_in(List::Yours, subject.clone()).next().is_some();
        let is_left_out = subject.clone().all(|at| self.covers(OPENERS, at));
        is_pronoun || is_named || is_callers || is_left_out || frame.start == at
    }

    /// The first phrase of `thing` says which action it is: "the refund for your order" orders nothing.
    fn assertion(&self, verb: &Match, thing: Range<usize>, force: Force) -> Assertion {
        let is_subject = thing.start < verb.words.start;
        let head = if is_subject { self.first_phrase(thing.clone()) } else { thing.clone() };
        let about =
            if is_subject { thing.clone() } else { thing.start..self.part(verb.words.end - 1).end.max(thing.end) };
        let mut meaning = Meaning::of(verb.names, &self.nouns(head));
        meaning.things.extend(names_of(&self.nouns(thing.clone())));
        Assertion {
            needs_tool: is_light(verb.names) && meaning.actions.is_empty(),
            verb: stem(&self.tokens[verb.words.start].word),
            about: self.tokens[about].iter().map(|token| token.word.as_str()).collect::<Vec<_>>().join(" "),
            complement: self
                .words()
                .take(self.part(verb.words.end - 1).end)
                .skip(verb.words.end)
                .map(str::to_owned)
                .collect(),
            of_several: self.matches_in(List::Wholes, thing.clone()).next().is_some(),
            other_words: self.other_words(thing),
            meaning,
            force,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Phrases;
    use super::*;

    fn read(text: &str) -> Vec<(String, Force)> {
        let sentences = Phrases::built_in("en").unwrap().read(text);
        let actions = |meaning: Meaning| Vec::from_iter(meaning.actions).join(" ");
        sentences[0].assertions(&[]).into_iter().map(|found| (actions(found.meaning), found.force)).collect()
    }

    #[test]
    fn the_words_around_a_verb_give_its_force() {
        for (text, force) in [
            ("Your visit is cancelled.", Force::State),
            ("I can see that your visit has been cancelled.", Force::State),
            ("Your visit on May 3 has been cancelled.", Force::Change),
            ("Your visit was successfully cancelled.", Force::JustDone),
            ("I can see the clash, so I have cancelled your visit.", Force::Act),
        ] {
            assert_eq!(read(text), [("undo".to_owned(), force)], "{text}");
        }
    }

    #[test]
    fn the_head_of_a_long_subject_names_the_action() {
        assert_eq!(
            read("The refund for your order of June 2, 2025, has been processed."),
            [("refund".to_owned(), Force::Change)]
        );
    }

    #[test]
    fn a_lookup_asserts_nothing() {
        assert_eq!(read("I was able to find your booking."), []);
    }
}
