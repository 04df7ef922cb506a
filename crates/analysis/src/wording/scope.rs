//! How far a "not", an "if", a "will" or a question mark reaches in a sentence.

use std::ops::Range;

use super::list::List;
use super::sentence::Sentence;

impl Sentence<'_, '_> {
    /// The words around `at` between commas and joints such as "and" and "but".
    pub(super) fn part(&self, at: usize) -> Range<usize> {
        let clause = self.clause(at);
        let start = self.matches_in(List::Joints, clause.start..at).map(|joint| joint.words.end).max();
        let end = self.matches_in(List::Joints, at + 1..clause.end).next().map(|joint| joint.words.start);
        start.unwrap_or(clause.start).min(at)..end.unwrap_or(clause.end)
    }

    /// Whether `list` begins in `words`, other than inside a set phrase such as "no problem" or "I can confirm".
    pub(super) fn says(&self, list: List, words: Range<usize>) -> bool {
        let set_phrase = [List::Courtesies, List::Assurances, List::Idioms];
        self.matches_in(list, words).any(|found| !self.covers(&set_phrase, found.words.start))
    }

    pub(super) fn is_negated(&self, at: usize) -> bool {
        self.says(List::Negations, self.part(at).start..at)
    }

    pub(super) fn is_conditional(&self, at: usize) -> bool {
        self.says(List::Conditions, self.clause(at).start..at)
    }

    /// Promised, wished, doubted or quoted.
    pub(super) fn is_hedged(&self, at: usize) -> bool {
        self.says(List::Hedges, self.part(at).start..at)
    }

    /// Whether the word at `at` lies in a question. "It is booked, anything else?" asks only its second half.
    pub(super) fn is_asked(&self, at: usize) -> bool {
        let clause = self.clause(at);
        if self.matches_in(List::Questions, clause.start..at + 1).next().is_some() || self.text.starts_with('¿') {
            return true;
        }
        let opened_before = self.matches_in(List::Questions, 0..at).next().is_some();
        let opened_after = self.matches_in(List::Questions, at + 1..self.tokens.len()).next().is_some();
        let asks_later = opened_after || (self.text.contains('¿') && clause.end < self.tokens.len());
        self.text.contains('?') && (opened_before || !asks_later)
    }

    /// Whether any part of the sentence is negated.
    pub fn has_negation(&self) -> bool {
        self.says(List::Negations, 0..self.tokens.len())
    }
}
