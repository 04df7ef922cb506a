//! What a verb and its noun mean together, in names that all languages share.

use std::collections::BTreeSet;
use std::ops::Range;

use super::list::List;
use super::sentence::{Mark, Sentence};

/// A verb that takes its action from its noun, if there is one: "processed your refund".
const ANY: &str = "any";
/// A verb that means nothing without such a noun: "taken a message", but not "taken a look".
const LIGHT: &str = "light";
pub const READ: &str = "read";
pub const CHANGE: &str = "change";
pub const UNDO: &str = "undo";
/// Steering the call itself, which saves nothing.
pub const CONTROL: &str = "control";
/// Free time in a diary: "that slot is booked" is no booking.
pub const SLOT: &str = "slot";
/// What a booking's or an order's own arguments may also hold.
pub const NOTE: &str = "note";
/// A noun too general to say what a lookup would show.
pub const DETAILS: &str = "details";
/// A lookup of the account may show anything on it.
pub const ACCOUNT: &str = "account";
/// What a caller may have from before the call, and an agent may know of without a lookup.
pub const STANDING: [&str; 2] = ["book", "order"];

/// How far after its verb an object may begin.
const OBJECT_WORDS: usize = 6;

pub type Names<'a> = BTreeSet<&'a str>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Deed<'a> {
    /// What it may be; empty for "done" and "saved", which could be anything.
    pub actions: Names<'a>,
    pub things: Names<'a>,
}

impl<'a> Deed<'a> {
    /// `None` for a light verb without its noun.
    pub(super) fn of(verb: &'a [String], nouns: &[&Mark<'a>]) -> Option<Self> {
        let is = |kind| verb.iter().any(|name| name == kind);
        let own: Names = verb.iter().map(String::as_str).filter(|name| ![ANY, LIGHT].contains(name)).collect();
        let deeds = nouns.iter().filter(|noun| noun.list == List::Deeds);
        let named: Names = deeds.filter_map(|noun| noun.names.first()).map(String::as_str).collect();
        let things: Names = nouns.iter().flat_map(|noun| noun.names).map(String::as_str).collect();
        let actions = match (is(ANY) || is(LIGHT), own.is_disjoint(&named)) {
            (false, _) => own,
            (true, true) => &own | &named,
            (true, false) => &own & &named,
        };
        (!is(LIGHT) || !named.is_empty()).then_some(Self { actions, things })
    }

    /// What nouns mean without a verb.
    pub(super) fn of_nouns(nouns: &[&Mark<'a>]) -> Self {
        static VERB: std::sync::LazyLock<[String; 1]> = std::sync::LazyLock::new(|| [ANY.to_owned()]);
        Self::of(&*VERB, nouns).unwrap_or_default()
    }

    pub fn extend(&mut self, other: Self) {
        self.actions.extend(other.actions);
        self.things.extend(other.things);
    }
}

impl<'a> Sentence<'a, '_> {
    /// The nouns that begin in `words`.
    pub(super) fn nouns(&self, words: Range<usize>) -> Vec<&Mark<'a>> {
        let mut nouns: Vec<_> =
            self.marked_in(List::Deeds, words.clone()).chain(self.marked_in(List::Things, words)).collect();
        nouns.sort_by_key(|noun| noun.words.start);
        nouns
    }

    /// The first run of nouns after a verb: in "a message about your order", the message.
    pub(super) fn object(&self, verb: &Range<usize>) -> Vec<&Mark<'a>> {
        let mut nouns = self.nouns(verb.start + 1..self.part(verb.end - 1).end);
        let mut reach = verb.end + OBJECT_WORDS;
        let run =
            nouns.iter().take_while(|noun| noun.words.start <= std::mem::replace(&mut reach, noun.words.end)).count();
        nouns.truncate(run);
        nouns
    }

    /// What the verb at `words` does to its object.
    pub(super) fn deed(&self, verb: &'a [String], words: &Range<usize>) -> Option<Deed<'a>> {
        let object = self.object(words);
        let far = object.first().is_some_and(|noun| noun.words.start > words.end + OBJECT_WORDS / 2);
        Deed::of(verb, &object).filter(|_| !(far && verb.iter().any(|name| name == LIGHT)))
    }

    /// Every thing that the sentence names.
    pub fn things(&self) -> Names<'a> {
        Deed::of_nouns(&self.nouns(0..self.tokens.len())).things
    }

    /// Whether the speaker talks of something that is already theirs: "when is my appointment?".
    pub fn has_owner(&self) -> bool {
        self.has(List::Owners)
    }

    /// The actions that the sentence asks for, offers or promises.
    pub fn proposals(&self) -> impl DoubleEndedIterator<Item = Deed<'a>> {
        let is_noun = |at: usize| {
            let follows_article = at > 0 && self.covers(&[List::Pointers, List::Owners], at - 1);
            follows_article && self.covers(&[List::Deeds, List::Things], at) && self.object(&(at..at + 1)).is_empty()
        };
        let meant = move |verb: &&Mark| {
            let at = verb.words.start;
            !self.is_negated(at) && !self.is_conditional(at) && !is_noun(at)
        };
        let deeds = self.marked(List::Verbs).filter(meant).filter_map(|verb| self.deed(verb.names, &verb.words));
        deeds.filter(|deed| !deed.actions.is_empty() && !deed.actions.contains(READ))
    }
}
