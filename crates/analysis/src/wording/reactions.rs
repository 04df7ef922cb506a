//! How a request fares: the caller disputes or withdraws it, and the agent declines it or tells of a setback.

use super::list::List;
use super::meaning::{Names, READ, SLOT};
use super::sentence::Sentence;

impl Sentence<'_, '_> {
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

    /// Straight after a statement, it says that this is not so: "That is wrong", "It did not work".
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

    pub fn asks_when(&self) -> bool {
        self.has(List::TimeQuestions)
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
