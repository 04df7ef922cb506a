//! What a verb and its noun mean together, in names that all languages share.

use std::collections::BTreeSet;
use std::ops::Range;

use super::list::List;
use super::sentence::{Match, Sentence};
use super::words::stem;

/// A verb that takes its action from its noun, if there is one: "processed your refund".
const ANY: &str = "any";
/// A verb that means nothing without such a noun: "taken a message", but not "taken a look".
const LIGHT: &str = "light";

// The actions that the rules name. The phrase lists have others.
pub const READ: &str = "read";
pub const BOOK: &str = "book";
pub const ORDER: &str = "order";
pub const CHANGE: &str = "change";
pub const UNDO: &str = "undo";
pub const BLOCK: &str = "block";
pub const ACTIVATE: &str = "activate";
pub const SEND: &str = "send";
pub const MESSAGE: &str = "message";
pub const PAY: &str = "pay";
pub const REFUND: &str = "refund";
pub const TRANSFER: &str = "transfer";
/// Steering the call itself, which saves nothing.
pub const CONTROL: &str = "control";
/// Passing the call to someone else. It comes with [`CONTROL`].
pub const HAND_OVER: &str = "handover";
/// Keeping the agent's own records of the call, which saves nothing for the caller.
pub const HOUSEKEEPING: &str = "housekeeping";

// The things that the rules name.
/// Free time in a diary: "that slot is booked" is no booking.
pub const SLOT: &str = "slot";
/// A noun too general to say what a lookup would show.
pub const DETAILS: &str = "details";
/// A fee or a cost.
pub const PRICE: &str = "price";
/// A lookup of the account may show anything on it.
pub const ACCOUNT: &str = "account";
/// What a caller may have from before the call, and an agent may know of without a lookup.
pub const STANDING: [&str; 2] = [BOOK, ORDER];

pub(super) const NOUNS: &[List] = &[List::ActionNouns, List::Things];
/// Words that say nothing of what a phrase is about.
const FUNCTION_WORDS: &[List] =
    &[List::Pointers, List::Owners, List::Prepositions, List::Joints, List::Adverbs, List::Hesitations, List::Wholes];
/// The most words that an object may have.
const OBJECT_WORDS: usize = 8;
const SHORTEST_WORD: usize = 3;

pub type Names = BTreeSet<String>;

/// An action, and what it is done to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meaning {
    /// What the action may be; empty for "done" and "saved", which could be anything.
    pub actions: Names,
    pub things: Names,
}

impl Meaning {
    /// The meaning of a verb with these names, and its nouns.
    pub(super) fn of(verb: &[String], nouns: &[&Match]) -> Self {
        let own: Names = verb.iter().filter(|name| ![ANY, LIGHT].contains(&name.as_str())).cloned().collect();
        let takes_from_noun = own.len() < verb.len();
        let from_nouns = actions_named_by(nouns);
        let actions = if !takes_from_noun {
            own
        } else if own.is_disjoint(&from_nouns) {
            &own | &from_nouns
        } else {
            &own & &from_nouns
        };
        Self { actions, things: names_of(nouns) }
    }

    /// What nouns mean without a verb.
    pub(super) fn of_nouns(nouns: &[&Match]) -> Self {
        Self { actions: actions_named_by(nouns), things: names_of(nouns) }
    }

    pub fn extend(&mut self, other: Self) {
        self.actions.extend(other.actions);
        self.things.extend(other.things);
    }

    /// Whether the action may be `action`.
    pub fn does(&self, action: &str) -> bool {
        self.actions.contains(action)
    }

    pub fn does_any(&self, actions: &[&str]) -> bool {
        actions.iter().any(|action| self.does(action))
    }
}

fn actions_named_by(nouns: &[&Match]) -> Names {
    nouns.iter().filter(|noun| noun.list == List::ActionNouns).filter_map(|noun| noun.names.first()).cloned().collect()
}

pub(super) fn names_of(nouns: &[&Match]) -> Names {
    nouns.iter().flat_map(|noun| noun.names).cloned().collect()
}

/// Whether a verb with these names means nothing without a noun.
pub(super) fn is_light(verb: &[String]) -> bool {
    verb.iter().any(|name| name == LIGHT)
}

impl<'a> Sentence<'a, '_> {
    /// The nouns that begin in `words`.
    pub(super) fn nouns(&self, words: Range<usize>) -> Vec<&Match<'a>> {
        let mut nouns: Vec<_> = NOUNS.iter().flat_map(|&list| self.matches_in(list, words.clone())).collect();
        nouns.sort_by_key(|noun| noun.words.start);
        nouns
    }

    /// The stems of those of `words` that may name a thing and that no list of nouns has.
    pub(super) fn other_words(&self, words: Range<usize>) -> Names {
        let unlisted = words.filter(|&at| !self.covers(NOUNS, at) && !self.covers(FUNCTION_WORDS, at));
        let words = unlisted.map(|at| self.tokens[at].word.as_str());
        words.filter(|word| word.len() >= SHORTEST_WORD && word.chars().all(char::is_alphabetic)).map(stem).collect()
    }

    /// The first noun phrase of `words`: in "you a message about your order", up to "message".
    pub(super) fn first_phrase(&self, words: Range<usize>) -> Range<usize> {
        let first_content = words.clone().find(|&at| !self.covers(FUNCTION_WORDS, at)).unwrap_or(words.end);
        let ends_it = |&at: &usize| self.covers(&[List::Prepositions], at) && !self.covers(NOUNS, at);
        let end = (first_content..words.end).find(ends_it).unwrap_or(words.end);
        words.start..end.min(words.start + OBJECT_WORDS)
    }

    /// The words that the verb at `verb` acts on. They include a noun inside it, as in "sent you a message".
    pub(super) fn object_phrase(&self, verb: &Range<usize>) -> Range<usize> {
        let part_end = self.part(verb.end - 1).end.max(verb.end);
        verb.start + 1..self.first_phrase(verb.end..part_end).end
    }

    /// What `verb` does to its object; `None` for a light verb with no noun that names an action.
    pub(super) fn meaning_of(&self, verb: &Match) -> Option<Meaning> {
        let meaning = Meaning::of(verb.names, &self.nouns(self.object_phrase(&verb.words)));
        (!is_light(verb.names) || !meaning.actions.is_empty()).then_some(meaning)
    }

    /// Every listed thing that the sentence names.
    pub fn things(&self) -> Names {
        names_of(&self.nouns(0..self.tokens.len()))
    }

    /// The days of the week that the sentence names.
    pub fn weekdays(&self) -> Names {
        self.matches_of(List::Weekdays).flat_map(|day| day.names).cloned().collect()
    }

    /// Every listed thing, and the stem of every other word that may name one.
    pub fn topics(&self) -> Names {
        &self.things() | &self.other_words(0..self.tokens.len())
    }

    /// Whether the speaker talks of something that is already theirs: "when is my appointment?".
    pub fn has_owner(&self) -> bool {
        self.has(List::Owners)
    }

    /// The actions that the sentence asks for, offers or promises.
    pub fn proposals(&self) -> impl DoubleEndedIterator<Item = Meaning> {
        let is_meant = |verb: &&Match| {
            let at = verb.words.start;
            !self.is_negated(at) && !self.is_conditional(at) && !self.is_used_as_noun(at)
        };
        let meanings = self.matches_of(List::Verbs).filter(is_meant).filter_map(|verb| self.meaning_of(verb));
        meanings.filter(|meaning| !meaning.actions.is_empty() && !meaning.does(READ))
    }

    /// The actions that the sentence tells of as done, at any time and by anyone.
    pub fn past_actions(&self) -> Names {
        let is_told = |verb: &&Match| {
            let at = verb.words.start;
            !self.is_negated(at) && !self.is_conditional(at) && !self.is_hedged(at) && !self.is_asked(at)
        };
        self.matches_of(List::Done).filter(is_told).flat_map(|verb| Meaning::of(verb.names, &[]).actions).collect()
    }

    /// "My order" orders nothing.
    fn is_used_as_noun(&self, at: usize) -> bool {
        let follows_article = at > 0 && self.covers(&[List::Pointers, List::Owners], at - 1);
        follows_article && self.covers(NOUNS, at) && self.nouns(self.object_phrase(&(at..at + 1))).is_empty()
    }
}
