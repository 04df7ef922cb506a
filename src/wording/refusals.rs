//! Finds where a sentence says that something failed, or that the speaker cannot look something up.

use super::deed::{Names, READ};
use super::list::List;
use super::sentence::{Mark, Sentence};

/// How far after "I cannot" its verb may stand.
const VERB_WORDS: usize = 4;

/// What the speaker says it cannot look up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable<'a> {
    pub things: Names<'a>,
    /// The words after the verb, for things that no list knows.
    pub words: Vec<String>,
}

impl<'a> Sentence<'a, '_> {
    /// Whether it says that something went wrong or was not done.
    pub fn admits_failure(&self) -> bool {
        let real = |mark: &Mark| !self.is_conditional(mark.words.start);
        // "No errors" is no admission, but "could not book it because of an error" is one by its first words.
        let stated = |mark: &Mark| real(mark) && !self.is_negated(mark.words.start);
        self.marked(List::Failures).chain(self.marked(List::Inabilities)).any(stated)
            || self
                .marked(List::Done)
                .chain(self.marked(List::Did))
                .any(|verb| real(verb) && self.is_negated(verb.words.start))
    }

    /// Whether it apologises or says no. Straight after a failure that is an admission, whatever its other words.
    pub fn brings_bad_news(&self) -> bool {
        let apologises = self.marked(List::Apologies).any(|sorry| !self.covers(&[List::Idioms], sorry.words.start));
        let refuses =
            (0..self.tokens.len()).any(|at| self.says(List::Negations, at..at + 1) && !self.is_conditional(at));
        (apologises || refuses) && !self.asks()
    }

    /// An outright "I cannot look that up". One that names what it would need is not outright.
    pub fn unreadable(&self) -> Option<Unreadable<'a>> {
        if self.has(List::Provisos) {
            return None;
        }
        self.marked(List::Inabilities).find_map(|cannot| {
            let at = cannot.words.start;
            let verb = self.marked_in(List::Verbs, at..self.part(at).end.min(cannot.words.end + VERB_WORDS)).next()?;
            let reads = verb.names.iter().any(|name| name == READ) && !self.is_conditional(at) && !self.is_asked(at);
            let object = &self.tokens[verb.words.end..self.part(verb.words.end - 1).end];
            reads.then(|| Unreadable {
                things: self.object(&verb.words).iter().flat_map(|noun| noun.names).map(String::as_str).collect(),
                words: object.iter().take(VERB_WORDS).map(|token| token.word.clone()).collect(),
            })
        })
    }
}
