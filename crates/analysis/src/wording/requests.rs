//! What a caller asks for.

use super::list::List;
use super::meaning::{CONTROL, Meaning, NOUNS, Names, READ};
use super::sentence::{Match, Sentence};
use super::words::stem;

/// Words that say nothing of what a question is about.
const EMPTY_WORDS: &[List] = &[
    List::CommonWords,
    List::Hesitations,
    List::Backchannels,
    List::Courtesies,
    List::Greetings,
    List::Wishes,
    List::Hedges,
    List::Negations,
    List::Conditions,
    List::Pointers,
    List::Owners,
    List::Prepositions,
    List::Joints,
    List::Adverbs,
    List::Wholes,
];
/// Unpunctuated speech runs on from a question into a wish, so a question covers only a wish this near to its start.
const QUESTION_REACH_WORDS: usize = 4;
const SHORTEST_WORD: usize = 3;

/// What a caller wants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wish {
    /// To have something done. It has no actions when no list knows its words.
    Action(Meaning),
    Answer,
    Person,
}

impl Wish {
    pub fn names_an_action(&self) -> bool {
        matches!(self, Self::Action(meaning) if !meaning.actions.is_empty())
    }
}

impl Sentence<'_, '_> {
    pub fn wish(&self) -> Option<Wish> {
        if self.says_outright(List::PersonRequests) && self.asks_for_it_now() {
            return Some(Wish::Person);
        }
        let opens_with_verb = self.matches_of(List::Verbs).any(|verb| self.is_first_word(verb.words.start));
        let is_wish = self.wish_phrase().is_some();
        let only_looks = self.wishes_for_a_lookup();
        if let Some(action) =
            self.wanted_action().filter(|_| !only_looks && (is_wish || (opens_with_verb && !self.asks())))
        {
            return Some(Wish::Action(action));
        }
        let reads = only_looks || self.has(List::Enquiries);
        let is_about_the_line = self.has(List::LineChecks) || self.has(List::RepeatRequests);
        if is_about_the_line || self.content_words().is_empty() {
            return None;
        }
        match (self.asks(), is_wish) {
            (true, _) => Some(Wish::Answer),
            (false, true) if reads || self.has(List::Conditions) => Some(Wish::Answer),
            (false, true) => Some(Wish::Action(Meaning::default())),
            (false, false) => None,
        }
    }

    /// By its verb, or else by a noun for something that the caller does not yet have: "I need a refill".
    fn wanted_action(&self) -> Option<Meaning> {
        self.proposals().find(|meaning| !meaning.does(CONTROL)).or_else(|| {
            let wish = self.wish_phrase()?;
            let object = self.first_phrase(wish.words.end..self.part(wish.words.end - 1).end.max(wish.words.end));
            let has = |list| self.matches_in(list, object.clone()).next().is_some();
            let meaning = Meaning::of_nouns(&self.nouns(object.clone()));
            (!has(List::Owners) && !has(List::Conditions) && !has(List::Enquiries) && !meaning.actions.is_empty())
                .then_some(meaning)
        })
    }

    /// "Can you check what I paid for my last order" orders nothing.
    fn wishes_for_a_lookup(&self) -> bool {
        let verb =
            self.wish_phrase().and_then(|wish| self.matches_in(List::Verbs, wish.words.end..self.tokens.len()).next());
        verb.is_some_and(|verb| self.is_lookup(verb))
    }

    /// To a tool "get" is a lookup, but a caller who wants to get a refill wants something done.
    fn is_lookup(&self, verb: &Match) -> bool {
        verb.names.iter().any(|name| name == READ) && !self.covers(&[List::Obtaining], verb.words.start)
    }

    /// "I was speaking to someone" and "if you cannot, transfer me" ask for nobody.
    fn asks_for_it_now(&self) -> bool {
        let at = self.matches_of(List::PersonRequests).next().map_or(0, |found| found.words.start);
        let is_plain = !self.has(List::States) && !self.has(List::Questions);
        !self.says(List::Conditions, 0..at) && (is_plain || self.wish_phrase().is_some())
    }

    /// "Do I need to book?" wishes for nothing.
    fn wish_phrase(&self) -> Option<&Match<'_>> {
        let begins_a_wish = |at: usize| self.matches_in(List::Wishes, at..at + 1).next().is_some();
        self.matches_of(List::Wishes).find(|wish| {
            let at = wish.words.start;
            let mut questions =
                self.matches_in(List::Questions, self.part(at).start.max(at.saturating_sub(QUESTION_REACH_WORDS))..at);
            !self.is_negated(at)
                && !self.is_conditional(at)
                && questions.all(|it| (it.words.clone()).any(begins_a_wish) && it.words.end <= at)
        })
    }

    fn is_first_word(&self, at: usize) -> bool {
        let leads_in =
            |at| self.covers(&[List::Hesitations, List::Backchannels, List::Courtesies, List::Greetings], at);
        (0..at).all(leads_in) && !self.covers(&[List::States], at + 1)
    }

    /// Whether a phrase of `list` stands in it with no "not" or "if" before it.
    pub(super) fn says_outright(&self, list: List) -> bool {
        self.matches_of(list)
            .any(|found| !self.is_negated(found.words.start) && !self.is_conditional(found.words.start))
    }

    /// The stems of the words that say what it is about.
    pub fn content_words(&self) -> Names {
        let places = self
            .unexplained(EMPTY_WORDS)
            .into_iter()
            .chain(NOUNS.iter().flat_map(|&list| self.matches_of(list)).map(|noun| noun.words.start));
        let words = places.map(|at| self.tokens[at].word.as_str());
        words.filter(|word| word.chars().count() >= SHORTEST_WORD).map(stem).collect()
    }
}
