//! Says which changes are clear. Between two sets that differ only by chance, the risk that anything at all is called
//! better or worse is 3% at most: low enough for a check that runs on every pull request.

use serde::Serialize;

use super::{Change, Median, Sides};
use crate::stats::chance::Share;

/// Rates get most of the risk, since a call tells less of a rate than of a time.
const RISK_OF_RATES: f64 = 0.02;
const RISK_OF_TIMES: f64 = 0.01;
/// An interval that is wider than these cannot rule out a large change.
const WIDE_POINTS: f64 = 40.0;
const WIDE_MS: f64 = 1000.0;

/// In the order in which changes are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    New,
    Worse,
    Gone,
    Better,
    TooFewCalls,
    NoClearChange,
    /// One side has no call that was checked for it. Of a whole comparison: the later side lacks its evidence.
    NotCompared,
}

impl Verdict {
    pub fn is_worse(self) -> bool {
        matches!(self, Self::New | Self::Worse)
    }

    pub fn is_better(self) -> bool {
        matches!(self, Self::Gone | Self::Better)
    }

    pub fn is_clear(self) -> bool {
        self.is_worse() || self.is_better()
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Worse => "worse",
            Self::Gone => "gone",
            Self::Better => "better",
            Self::TooFewCalls | Self::NoClearChange => "may be chance",
            Self::NotCompared => "not compared",
        }
    }
}

pub fn of_rates(mut changes: Vec<&mut Change<Share>>) {
    let most_p = most_p_that_is_clear(&changes, RISK_OF_RATES);
    for change in &mut changes {
        let Sides { before, after } = change.figures;
        change.verdict = match verdict(change, most_p, WIDE_POINTS) {
            Verdict::Worse if before.count == 0 => Verdict::New,
            Verdict::Better if after.count == 0 => Verdict::Gone,
            verdict => verdict,
        };
    }
}

pub fn of_times(mut changes: Vec<&mut Change<Median>>) {
    let most_p = most_p_that_is_clear(&changes, RISK_OF_TIMES);
    for change in &mut changes {
        change.verdict = match verdict(change, most_p, WIDE_MS) {
            Verdict::Worse | Verdict::Better if change.is_slight() => Verdict::NoClearChange,
            verdict => verdict,
        };
    }
}

fn verdict<T>(change: &Change<T>, most_p: Option<f64>, wide: f64) -> Verdict {
    let (Some(test), Some(difference)) = (change.test, change.change) else { return Verdict::NotCompared };
    if most_p.is_some_and(|most_p| test.p <= most_p) {
        return if difference > 0.0 { Verdict::Worse } else { Verdict::Better };
    }
    match change.interval_95 {
        // An interval that leaves out zero, from a test that is not clear, hints at a change that more calls would show.
        Some([low, high]) if high - low <= wide && low <= 0.0 && high >= 0.0 => Verdict::NoClearChange,
        _ => Verdict::TooFewCalls,
    }
}

/// Holm's correction. As Tarone showed, a test that has too few cases ever to be clear need not be counted.
fn most_p_that_is_clear<T>(changes: &[&mut Change<T>], risk: f64) -> Option<f64> {
    let mut tests: Vec<_> = changes.iter().filter_map(|change| change.test).collect();
    let can_reach = |bar: f64| tests.iter().filter(|test| test.least_p <= bar).count();
    let counted = (1..=tests.len()).find(|&count| can_reach(risk / count as f64) <= count)?;
    tests.retain(|test| test.least_p <= risk / counted as f64);
    tests.sort_by(|one, other| one.p.total_cmp(&other.p));
    let clear = tests.iter().enumerate().take_while(|(nth, test)| test.p <= risk / (counted - nth) as f64);
    clear.last().map(|(_, test)| test.p)
}
