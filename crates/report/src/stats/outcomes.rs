//! What came of many calls.

use std::collections::BTreeMap;

use earwitness_analysis::evidence::service::Outcome;
use serde::Serialize;

/// How many calls had each outcome.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcomes(BTreeMap<Outcome, usize>);

impl Outcomes {
    pub fn add(&mut self, outcome: Outcome) {
        *self.0.entry(outcome).or_default() += 1;
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.0.get(&outcome).copied().unwrap_or(0)
    }

    /// Those that any call had, in the order in which they are shown.
    pub fn counts(&self) -> impl Iterator<Item = (Outcome, usize)> {
        Outcome::ALL.into_iter().map(|outcome| (outcome, self.count(outcome))).filter(|(_, count)| *count > 0)
    }

    /// "7 done, 2 not done".
    pub fn in_words(&self) -> String {
        self.counts().map(|(outcome, count)| format!("{count} {}", outcome.words())).collect::<Vec<_>>().join(", ")
    }
}

impl FromIterator<Outcome> for Outcomes {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut counted = Self::default();
        outcomes.into_iter().for_each(|outcome| counted.add(outcome));
        counted
    }
}
