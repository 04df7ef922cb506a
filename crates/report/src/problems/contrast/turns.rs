//! A problem's turns and the healthy ones that they are compared with.

use std::collections::BTreeSet;

use earwitness_model::code::Code;

use super::feature::{Feature, LONG_REPLY_CHARACTERS, LONG_TURN_WORDS, SHORT_TURN_WORDS};
use crate::problems::key::{CaseOf, ProblemKey};
use crate::stats::digest::{CallDigest, Exchange};

pub struct Turns<'a> {
    pub key: &'a ProblemKey,
    /// Those that stand, in the order of their calls.
    pub cases: &'a [CaseOf<'a>],
    pub calls: &'a [&'a CallDigest],
    /// The calls that were checked for the problem, each with whether it has it.
    pub checked: &'a [(&'a CallDigest, bool)],
}

/// One exchange of one call.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    call: &'a CallDigest,
    nth: usize,
}

impl<'a> Turns<'a> {
    pub fn of_case(&self, it: &CaseOf) -> Option<Turn<'a>> {
        Some(Turn { call: self.calls[it.call], nth: it.case.exchange? })
    }

    /// Each once, however many cases it has.
    pub fn with_cases(&self) -> impl Iterator<Item = Turn<'a>> {
        let places: BTreeSet<_> = self.cases.iter().filter_map(|it| Some((it.call, it.case.exchange?))).collect();
        places.into_iter().map(|(call, nth)| Turn { call: self.calls[call], nth })
    }

    /// Those with no finding of the problem's code.
    pub fn healthy(&self) -> impl Iterator<Item = Turn<'a>> {
        self.checked
            .iter()
            .flat_map(|&(call, _)| self.comparable_in(call))
            .filter(|turn| !turn.has_case_of(self.key.code))
    }

    /// The turns that could have had the problem: those of its state, and for a silence those in which the caller waited.
    pub fn comparable_in(&self, call: &'a CallDigest) -> impl Iterator<Item = Turn<'a>> {
        let needs_wait = self.key.code == Code::DeadAir && call.exchanges.iter().any(|it| it.wait.is_some());
        (0..call.exchanges.len()).map(move |nth| Turn { call, nth }).filter(move |turn| {
            let is_in_state = self.key.state.as_ref().is_none_or(|state| turn.exchange().states.contains(state));
            is_in_state && (!needs_wait || turn.exchange().wait.is_some() || turn.has_case_of(Code::DeadAir))
        })
    }
}

impl<'a> Turn<'a> {
    pub fn exchange(self) -> &'a Exchange {
        &self.call.exchanges[self.nth]
    }

    fn has_case_of(self, code: Code) -> bool {
        self.call.cases.iter().any(|case| case.exchange == Some(self.nth) && case.code == code && case.stands())
    }

    pub fn has_any(self, features: &[Feature]) -> bool {
        features.iter().any(|feature| self.has(feature))
    }

    pub fn has(self, feature: &Feature) -> bool {
        let (exchange, all) = (self.exchange(), self.call.exchanges.len());
        match feature {
            Feature::Tool(name) => exchange.tools.contains(name),
            Feature::AnyTool => !exchange.tools.is_empty(),
            Feature::State(state) => exchange.states.contains(state),
            Feature::Question(ending) => exchange.question.as_ref() == Some(ending),
            Feature::Opening => self.nth == 0,
            Feature::LastTurn => self.nth + 1 == all,
            Feature::FirstThird => self.nth < all / 3,
            Feature::LastThird => self.nth >= all - all / 3,
            Feature::LongReply => exchange.reply_characters.is_some_and(|length| length > LONG_REPLY_CHARACTERS),
            Feature::ShortCallerTurn => exchange.caller_words.is_some_and(|words| words <= SHORT_TURN_WORDS),
            Feature::LongCallerTurn => exchange.caller_words.is_some_and(|words| words > LONG_TURN_WORDS),
            Feature::Label { .. } | Feature::Folder(_) | Feature::Since(_) | Feature::Until(_) => false,
        }
    }

    pub fn features(self) -> impl Iterator<Item = Feature> {
        const PLAIN: [Feature; 8] = [
            Feature::AnyTool,
            Feature::Opening,
            Feature::LastTurn,
            Feature::FirstThird,
            Feature::LastThird,
            Feature::LongReply,
            Feature::ShortCallerTurn,
            Feature::LongCallerTurn,
        ];
        let exchange = self.exchange();
        (PLAIN.into_iter().filter(move |feature| self.has(feature)))
            .chain(exchange.tools.iter().cloned().map(Feature::Tool))
            .chain(exchange.states.iter().cloned().map(Feature::State))
            .chain(exchange.question.clone().map(Feature::Question))
    }
}
