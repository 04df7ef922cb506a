//! What sets a problem's cases apart: from the healthy turns of the same calls, and from the calls that are free of it.
//!
//! Every test counts calls or keeps within them, since their turns are not independent. The risk of naming something that is only
//! chance is shared out between all that is tried for one problem.

mod between_calls;
mod feature;
mod longer_waits;
mod turns;
mod within_calls;

use std::collections::BTreeMap;

pub use feature::Feature;
use feature::Kind;
use serde::Serialize;
pub use turns::{Turn, Turns};

use crate::stats::chance::Share;

/// The most that chance may be risked, for one problem, of naming anything at all.
const RISK: f64 = 0.05;
/// Fewer calls than this show no pattern, whatever the arithmetic says.
pub const FEWEST_CALLS: usize = 3;
/// With thousands of calls a slight difference is sure, and still of no help. The odds must differ by this factor.
const LEAST_ODDS_RATIO: f64 = 2.0;
/// Of each of the two sorts.
const MOST_NAMED: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    #[serde(flatten)]
    pub feature: Feature,
    pub unit: Unit,
    /// Those with the feature, of the turns or calls that have the problem.
    pub cases: Share,
    /// The same of the healthy ones.
    pub healthy: Share,
    /// How likely chance is to give as much, corrected for the number of features tried.
    pub p: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Turn,
    Call,
}

/// One way of comparing the cases with what is healthy.
trait Comparison {
    const UNIT: Unit;

    /// Each feature that can be tried, with its uncorrected p, among what has none of the `named` features.
    fn trials(&self, named: &[Feature]) -> Vec<(Feature, f64)>;

    /// How many of the cases, and of the healthy, have the feature.
    fn counts(&self, feature: &Feature) -> [Share; 2];
}

pub fn find(turns: &Turns) -> Vec<Contrast> {
    if turns.checked.iter().filter(|(_, has_it)| *has_it).count() < FEWEST_CALLS {
        return Vec::new();
    }
    let between = between_calls::Calls(turns.checked);
    let (of_turns, of_calls) = (turns.trials(&[]), between.trials(&[]));
    let risks = Risks::over(of_turns.iter().chain(&of_calls).map(|(feature, _)| feature));
    let mut contrasts = strongest(turns, of_turns, &risks);
    contrasts.extend(strongest(&between, of_calls, &risks));
    contrasts
}

/// Each kind of feature has an equal part of the risk, so that a hundred questions do not drown one label.
struct Risks(BTreeMap<Kind, usize>);

impl Risks {
    fn over<'a>(features: impl Iterator<Item = &'a Feature>) -> Self {
        let mut tried = BTreeMap::new();
        features.for_each(|feature| *tried.entry(feature.kind()).or_default() += 1);
        Self(tried)
    }

    fn corrected(&self, feature: &Feature, p: f64) -> f64 {
        self.0.get(&feature.kind()).map_or(1.0, |&of_its_kind| p * (self.0.len() * of_its_kind) as f64)
    }
}

/// Names the strongest feature and looks again without it, so that what merely goes along with it is not named too.
fn strongest<C: Comparison>(comparison: &C, mut trials: Vec<(Feature, f64)>, risks: &Risks) -> Vec<Contrast> {
    let mut contrasts: Vec<Contrast> = Vec::new();
    while let Some(contrast) = best(comparison, trials, risks) {
        contrasts.push(contrast);
        if contrasts.len() == MOST_NAMED {
            break;
        }
        trials = comparison.trials(&contrasts.iter().map(|it| it.feature.clone()).collect::<Vec<_>>());
    }
    contrasts
}

/// Of the features that chance does not explain, the one that parts the cases from the healthy the widest.
fn best<C: Comparison>(comparison: &C, trials: Vec<(Feature, f64)>, risks: &Risks) -> Option<Contrast> {
    let clear = trials.into_iter().filter(|(feature, p)| risks.corrected(feature, *p) <= RISK);
    let contrast = |(feature, p): (Feature, f64)| {
        let [cases, healthy] = comparison.counts(&feature);
        Contrast { p: risks.corrected(&feature, p), feature, unit: C::UNIT, cases, healthy }
    };
    let large = clear.map(contrast).filter(|it| it.healthy.of > 0 && it.odds_ratio() >= LEAST_ODDS_RATIO);
    large.min_by(|one, other| other.gap().total_cmp(&one.gap()))
}

impl Contrast {
    /// Half a count is added to each cell, so that an empty one gives a number too.
    fn odds_ratio(&self) -> f64 {
        let odds = |share: Share| (share.count as f64 + 0.5) / ((share.of - share.count) as f64 + 0.5);
        odds(self.cases) / odds(self.healthy)
    }

    fn gap(&self) -> f64 {
        self.cases.rate().unwrap_or(0.0) - self.healthy.rate().unwrap_or(0.0)
    }
}
