//! The search of `--find` and of the interface: which calls hold every term, and where in a call.

mod searchable;
mod term;
#[cfg(test)]
mod tests;

use std::ops::Range;

use jiff::ZonedDateTime;
pub use searchable::{Place, Searchable};
use term::Term;

/// Some of the terms, for a line of help.
pub const EXAMPLES: &str = "word \"a phrase\" -word tool:book code:dead_air outcome:not_done since:yesterday";

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// As it was typed.
    text: String,
    wanted: Vec<Term>,
    unwanted: Vec<Term>,
}

impl Filter {
    /// Times are read as of `now`. The error is a sentence that lists what is known in place of the unknown term.
    pub fn parse(text: &str, now: &ZonedDateTime) -> Result<Self, String> {
        let mut filter = Self { text: text.to_owned(), ..Self::default() };
        for token in tokens(text) {
            match token.strip_prefix('-') {
                Some(rest) if rest.starts_with('-') => {
                    return Err(format!("{token} is no term; to search for those characters, put them in quotes"));
                }
                Some(rest) => filter.unwanted.extend(Term::parse(rest, now)?),
                None => filter.wanted.extend(Term::parse(token, now)?),
            }
        }
        Ok(filter)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    pub fn takes(&self, call: &Searchable) -> bool {
        self.wanted.iter().all(|term| term.holds(call)) && !self.unwanted.iter().any(|term| term.holds(call))
    }

    /// For a call of which nothing is known but its names, since it is unreadable or has not been read yet.
    pub fn takes_call_named(&self, names: &str) -> bool {
        self.wanted.iter().all(|term| term.is_in(names)) && !self.unwanted.iter().any(|term| term.is_in(names))
    }

    /// The places in the call that any term points at, in order.
    pub fn found_in<'a>(&'a self, call: &'a Searchable) -> impl Iterator<Item = &'a Place> {
        call.places.iter().filter(|place| self.terms_at(place) > 0)
    }

    /// Those at which the most terms point, so that two words lead to the turn that has both.
    pub fn best_in<'a>(&'a self, call: &'a Searchable) -> impl Iterator<Item = &'a Place> {
        let most = call.places.iter().map(|place| self.terms_at(place)).max().unwrap_or(0).max(1);
        call.places.iter().filter(move |place| self.terms_at(place) == most)
    }

    fn terms_at(&self, place: &Place) -> usize {
        self.wanted.iter().filter(|term| term.points_at(place)).count()
    }

    /// Where the wanted words are in `text`, in order and apart from each other.
    pub fn words_in(&self, text: &str) -> Vec<Range<usize>> {
        let patterns = self.wanted.iter().filter_map(Term::words);
        let mut ranges: Vec<_> = patterns.flat_map(|words| words.find_iter(text).map(|it| it.range())).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        ranges
    }
}

/// Split at spaces outside quotes. A quote that is not closed runs to the end, as it does while it is being typed.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = text.split(move |c: char| {
        is_quoted ^= term::QUOTES.contains(&c);
        c.is_whitespace() && !is_quoted
    });
    parts.filter(|part| !part.is_empty())
}
