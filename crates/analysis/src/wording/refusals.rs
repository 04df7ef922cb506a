//! Finds where a sentence says that something failed, or that the speaker cannot look something up.

use super::list::List;
use super::meaning::{Names, PRICE, READ, names_of};
use super::sentence::{Match, Sentence};

/// How far after "I cannot" its verb may stand.
const VERB_WORDS: usize = 4;

/// What the speaker says it cannot look up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub things: Names,
    /// The stems of the words that no list knows.
    pub other_words: Names,
}

impl Sentence<'_, '_> {
    /// Whether it says that something went wrong or was not done.
    pub fn admits_failure(&self) -> bool {
        let real = |found: &Match| !self.is_conditional(found.words.start);
        // "No errors" is no admission, but "could not book it because of an error" is one by its first words.
        let stated = |found: &Match| real(found) && !self.is_negated(found.words.start);
        self.matches_of(List::Failures).chain(self.matches_of(List::Inabilities)).any(stated)
            || self
                .matches_of(List::Done)
                .chain(self.matches_of(List::Did))
                .any(|verb| real(verb) && self.is_negated(verb.words.start) && !self.is_of_a_price(verb))
    }

    /// "No fee was applied" is good news.
    fn is_of_a_price(&self, verb: &Match) -> bool {
        names_of(&self.nouns(self.part(verb.words.start).start..verb.words.start)).contains(PRICE)
    }

    /// Whether it apologises or says no. Straight after a failure that is an admission, whatever its other words.
    pub fn brings_bad_news(&self) -> bool {
        let apologises = self.matches_of(List::Apologies).any(|sorry| !self.covers(&[List::Idioms], sorry.words.start));
        let refuses =
            |at: usize| self.says(List::Negations, at..at + 1) && !self.is_conditional(at) && !self.is_asked(at);
        (apologises && !self.asks()) || (0..self.tokens.len()).any(refuses)
    }

    /// An outright "I cannot look that up". One that names what it would need is not outright.
    pub fn unreadable(&self) -> Option<Unreadable> {
        if self.has(List::Provisos) {
            return None;
        }
        self.matches_of(List::Inabilities).find_map(|cannot| {
            let at = cannot.words.start;
            let verb = self.matches_in(List::Verbs, at..self.part(at).end.min(cannot.words.end + VERB_WORDS)).next()?;
            let reads = verb.names.iter().any(|name| name == READ) && !self.is_conditional(at) && !self.is_asked(at);
            reads.then(|| self.object_of_lookup(verb))
        })
    }

    fn object_of_lookup(&self, verb: &Match) -> Unreadable {
        let object = self.object_phrase(&verb.words);
        let mut nouns = self.nouns(object.clone());
        if nouns.is_empty() {
            // In "the status of your order" the thing is in the second phrase.
            nouns = self.nouns(self.first_phrase(object.end..self.part(verb.words.end - 1).end.max(object.end)));
        }
        Unreadable { things: names_of(&nouns), other_words: self.other_words(object) }
    }
}
