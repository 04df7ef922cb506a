//! What a caller asks for, and what they say of the agent's words.

use super::list::List;
use super::meaning::{CONTROL, Meaning, NOUNS, Names, READ, SLOT};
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

    pub fn withdraws(&self) -> bool {
        self.matches_of(List::Withdrawals).any(|found| !self.is_conditional(found.words.start)) && !self.asks()
    }

    pub fn says_it_worked(&self) -> bool {
        self.says_outright(List::Successes) && !self.asks() && !self.has_negation()
    }

    /// It says outright that something is untrue.
    pub fn disputes(&self) -> bool {
        self.matches_of(List::Disputes)
            .any(|found| !self.is_conditional(found.words.start) && !self.is_asked(found.words.start))
    }

    /// It opens with "no".
    pub fn denies(&self) -> bool {
        let first = self.unexplained(&[List::Hesitations, List::Apologies, List::Corrections]).first().copied();
        first.is_some_and(|at| self.says(List::Negations, at..at + 1) && self.clause(at).end == at + 1)
    }

    pub fn says_yes_or_no(&self) -> bool {
        self.denies() || self.covers(&[List::Yeses], 0)
    }

    /// It takes something back: "not Tuesday", "actually", "I meant".
    pub fn corrects(&self) -> bool {
        self.has_negation() || self.has(List::Corrections)
    }

    /// Straight after a statement, it says that this is not so: "No, it hasn't", "It did not work".
    pub fn contradicts(&self) -> bool {
        self.disputes() || (self.admits_failure() && !self.asks())
    }

    /// It opens with "no", whatever follows.
    pub fn opens_with_no(&self) -> bool {
        self.says(List::Negations, 0..1)
    }

    pub fn owns_a_mistake(&self) -> bool {
        self.has(List::OwnMistakes)
    }

    pub fn says_already_told(&self) -> bool {
        self.has(List::AlreadyTold)
    }

    pub fn speaks_of_people(&self) -> bool {
        self.has(List::People)
    }

    /// The agent is not there for that: it says so, or it never can and names what it does help with.
    pub fn is_out_of_scope(&self) -> bool {
        self.has(List::OutOfScope) || (self.never_can() && self.names_other_help())
    }

    /// "But I can help with a room." A person who can help is a hand-over, and no other service.
    fn names_other_help(&self) -> bool {
        !self.has(List::People) && self.matches_of(List::OtherHelp).any(|found| !self.is_negated(found.words.start))
    }

    /// It cannot, and not only for now.
    pub fn never_can(&self) -> bool {
        self.declines() && !self.has(List::ForNow)
    }

    pub fn asks_how_to_help(&self) -> bool {
        self.has(List::Invitations)
    }

    pub fn offers(&self) -> bool {
        self.has(List::Offers)
    }

    /// "I cannot tell you that." A plain "we do not" is an answer.
    pub fn declines(&self) -> bool {
        self.says_outright(List::Inabilities)
    }

    /// The speaker says that it cannot do something, that it went wrong, or that nothing is free.
    pub fn tells_of_a_setback(&self) -> bool {
        let is_about_the_line = self.has(List::RepeatRequests) || self.has(List::LineChecks);
        let is_only_asked = self.has(List::Questions) && self.is_asked(0);
        (self.admits_failure() || self.has_no_slot()) && !is_about_the_line && !is_only_asked && !self.is_out_of_scope()
    }

    /// It is the speaker or its system that failed, and not only a detail that did not match.
    pub fn is_own_failure(&self) -> bool {
        self.declines() || (self.has(List::Failures) && !self.has(List::Details))
    }

    pub fn has_no_slot(&self) -> bool {
        let has_none = self.has_negation() && self.things().contains(SLOT);
        (has_none || self.has(List::NoRoom)) && !self.has(List::Conditions)
    }

    /// "You already have one booked."
    pub fn tells_what_already_stood(&self) -> bool {
        self.matches_of(List::Observations).any(|found| !self.covers(&[List::Done], found.words.start))
    }

    /// It names something that changes a record, and not only a lookup.
    pub fn is_about_a_deed(&self) -> bool {
        self.actions_named().iter().any(|action| action != READ)
    }

    /// The actions that it names in any way, even to deny them.
    pub fn actions_named(&self) -> Names {
        let verbs = self.matches_of(List::Verbs).chain(self.matches_of(List::Done));
        verbs.filter_map(|verb| self.meaning_of(verb)).flat_map(|meaning| meaning.actions).collect()
    }
}
