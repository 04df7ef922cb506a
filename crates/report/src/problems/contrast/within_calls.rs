//! Compares a problem's turns with the other turns of the same calls.
//!
//! Each call has one vote: its longest case. If a feature has nothing to do with the problem, that case has it as often
//! as the call's turns do. So neither a call with many cases nor a call that is slow throughout can make a pattern.

use std::collections::BTreeMap;

use earwitness_analysis::checks::{self, Code};
use earwitness_model::call::Stage;

use super::feature::Kind;
use super::{Comparison, FEWEST_CALLS, Feature, Turn, Turns, Unit};
use crate::problems::key::CaseOf;
use crate::stats::chance::{Share, binomial_tail};

/// These come late in a call by their nature.
const ENDS_A_CALL: [Code; 6] = [
    Code::TransferFailed,
    Code::RequestNotMet,
    Code::HungUpOnCaller,
    Code::ClaimWithoutAction,
    Code::FailureNotReported,
    Code::OutcomeUnverified,
];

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
        votes
            .into_iter()
            .map(|(feature, votes)| {
                let p = self.p(&feature, &votes, named);
                (feature, p)
            })
            .collect()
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

    /// A finding about a tool call follows that call, and a problem of one state lies beside that state's neighbours.
    fn goes_without_saying(&self, feature: &Feature) -> bool {
        match feature {
            Feature::State(_) => self.key.state.is_some(),
            _ if feature.kind() == Kind::Place => ENDS_A_CALL.contains(&self.key.code),
            _ => feature.is_about_tools() && self.key.tool.is_some() && self.key.code != Code::DeadAir,
        }
    }

    /// A silence is only a wait that passed a limit, so a few calls with silences can get support from the waits of
    /// every call. The problem's own cases must still lean the same way, and each test gets half the risk.
    fn p(&self, feature: &Feature, own: &Votes, named: &[Feature]) -> f64 {
        match own.p() {
            own if self.key.code != Code::DeadAir || own >= 1.0 => own,
            // These cases were chosen by their tool, so they cannot vouch for it.
            _ if self.key.tool.is_some() && feature.is_about_tools() => self.p_of_longer_waits(feature, named),
            own => 2.0 * own.min(self.p_of_longer_waits(feature, named)),
        }
    }

    /// `cases` are those of one call.
    fn vote(&self, cases: &[CaseOf], named: &[Feature], votes: &mut BTreeMap<Feature, Votes>) {
        let is_unexplained = |turn: &Turn| !turn.has_any(named);
        let placed = cases.iter().filter_map(|it| Some((it.case.span.len_ms(), self.of_case(it)?)));
        let longest = placed.filter(|(_, turn)| is_unexplained(turn)).max_by_key(|(len_ms, _)| *len_ms);
        let Some((_, longest)) = longest else { return };
        let turns: Vec<Turn> = self.comparable_in(self.calls[cases[0].call]).filter(is_unexplained).collect();
        let mut counts: BTreeMap<Feature, usize> = BTreeMap::new();
        for feature in turns.iter().flat_map(|turn| turn.features()) {
            *counts.entry(feature).or_default() += 1;
        }
        for (feature, count) in counts {
            let has_it = longest.has(&feature);
            votes.entry(feature).or_default().add(has_it, Share { count, of: turns.len() });
        }
    }
}

impl Votes {
    /// `turns` are those of the call that have the feature. A call in which all or none do shows nothing.
    fn add(&mut self, has_feature: bool, turns: Share) {
        if 0 < turns.count && turns.count < turns.of {
            self.with_feature.add(has_feature);
            self.expected += turns.count as f64 / turns.of as f64;
        }
    }

    /// The calls' chances differ. Taking their mean for all errs on the safe side from one above the expected count.
    fn p(&self) -> f64 {
        let Share { count, of } = self.with_feature;
        if count < FEWEST_CALLS || (count as f64) < self.expected + 1.0 {
            return 1.0;
        }
        binomial_tail(self.with_feature, self.expected / of as f64)
    }
}
