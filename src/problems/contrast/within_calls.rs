//! Compares a problem's turns with the other turns of the same calls.
//!
//! Each call has one vote: its longest case. If a feature has nothing to do with the problem, that case has it as often
//! as the call's turns do. So neither a call with many cases nor a call that is slow throughout can make a pattern.

use std::collections::BTreeMap;

use super::{Comparison, FEWEST_CALLS, Feature, Turn, Turns, Unit};
use crate::call::Stage;
use crate::checks::{self, Code};
use crate::problems::key::CaseOf;
use crate::stats::chance::{Share, binomial_tail};

#[derive(Default)]
struct Votes {
    /// The calls whose longest case has the feature, of those in which some turns have it and some do not.
    with_feature: Share,
    /// How many of them chance would give.
    expected: f64,
}

impl Comparison for Turns<'_> {
    const UNIT: Unit = Unit::Turn;

    fn trials(&self, named: &[Feature]) -> Vec<(Feature, f64)> {
        if !self.lies_in_turns() {
            return Vec::new();
        }
        let mut votes: BTreeMap<Feature, Votes> = BTreeMap::new();
        for cases in self.cases.chunk_by(|one, next| one.call == next.call) {
            self.vote(cases, named, &mut votes);
        }
        votes.retain(|feature, votes| votes.with_feature.of >= FEWEST_CALLS && !self.goes_without_saying(feature));
        votes.into_iter().map(|(feature, votes)| (feature, votes.p())).collect()
    }

    fn counts(&self, feature: &Feature) -> [Share; 2] {
        let has_it = |turn: Turn| turn.has(feature);
        [self.with_cases().map(has_it).collect(), self.healthy().map(has_it).collect()]
    }
}

impl Turns<'_> {
    /// A damaged file or a broken rule belongs to the call, and its window may begin anywhere.
    fn lies_in_turns(&self) -> bool {
        let is_of_the_files = checks::of(self.key.code).stages == [Stage::Recorder];
        !is_of_the_files && !matches!(self.key.code, Code::RuleBroken | Code::LogDamaged)
    }

    /// A finding about a tool call follows that call.
    fn goes_without_saying(&self, feature: &Feature) -> bool {
        self.key.tool.is_some()
            && self.key.code != Code::DeadAir
            && matches!(feature, Feature::Tool(_) | Feature::AnyTool)
    }

    /// `cases` are those of one call.
    fn vote(&self, cases: &[CaseOf], named: &[Feature], votes: &mut BTreeMap<Feature, Votes>) {
        let is_unexplained = |turn: &Turn| !named.iter().any(|feature| turn.has(feature));
        let placed = cases.iter().filter_map(|it| Some((it.case.span.len_ms(), self.of_case(it)?)));
        let longest = placed.filter(|(_, turn)| is_unexplained(turn)).max_by_key(|(len_ms, _)| *len_ms);
        let Some((_, longest)) = longest else { return };
        let turns: Vec<Turn> = self.comparable_in(self.calls[cases[0].call]).filter(is_unexplained).collect();
        let mut counts: BTreeMap<Feature, usize> = BTreeMap::new();
        for feature in turns.iter().flat_map(|turn| turn.features()) {
            *counts.entry(feature).or_default() += 1;
        }
        for (feature, count) in counts.into_iter().filter(|&(_, count)| count < turns.len()) {
            let has_it = longest.has(&feature);
            let votes = votes.entry(feature).or_default();
            votes.with_feature.add(has_it);
            votes.expected += count as f64 / turns.len() as f64;
        }
    }
}

impl Votes {
    /// The calls' chances differ. Taking their mean for all errs on the safe side from one above the expected count.
    fn p(&self) -> f64 {
        let Share { count, of } = self.with_feature;
        if count < FEWEST_CALLS || (count as f64) < self.expected + 1.0 {
            return 1.0;
        }
        binomial_tail(self.with_feature, self.expected / of as f64)
    }
}
