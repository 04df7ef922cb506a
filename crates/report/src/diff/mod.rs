//! What got better or worse between two sets of calls.
//!
//! `pairing` matches the calls by scenario, `quantities` lists what is compared, `rates` and `times` test each, and
//! `verdict` says which changes are clear once the number of comparisons is allowed for.

mod pairing;
mod quantities;
mod rates;
#[cfg(test)]
mod tests;
mod times;
mod verdict;
pub mod write;

use std::collections::BTreeSet;

use pairing::{Paired, Pairing};
use serde::Serialize;
pub use verdict::Verdict;

use crate::problems::ProblemKey;
use crate::stats::chance::Share;
use crate::stats::digest::CallDigest;
use crate::stats::outcomes::Outcomes;

/// With fewer calls on a side, finding no change says little.
const FEW_CALLS: usize = 20;

/// Something of the calls before, and the same of those after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sides<T> {
    pub before: T,
    pub after: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { before: change(self.before), after: change(self.after) }
    }

    pub fn each(&self) -> Sides<&T> {
        Sides { before: &self.before, after: &self.after }
    }
}

#[derive(Debug, Serialize)]
pub struct Diff {
    pub schema: &'static str,
    pub verdict: Verdict,
    /// How each side was chosen.
    pub names: Sides<String>,
    pub calls: Sides<usize>,
    /// The share that was not done is tested among the `problems`.
    pub outcomes: Sides<Outcomes>,
    /// Null when the calls were compared as two groups.
    pub paired: Option<Paired>,
    /// The settings under which only one side was judged. They may be the whole of a change.
    pub settings_only: Sides<Vec<String>>,
    /// One model has not judged every call, so what only a model found is not compared.
    pub leaves_out_the_judge: bool,
    pub problems: Vec<Change<Share>>,
    pub rules: Vec<Change<Share>>,
    /// The calls that failed each grade.
    pub grades: Vec<Change<Share>>,
    pub latency: Vec<Change<Median>>,
}

/// One quantity on both sides. More is always worse.
#[derive(Debug, Serialize)]
pub struct Change<T> {
    pub name: String,
    #[serde(flatten)]
    pub key: Option<ProblemKey>,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub figures: Sides<T>,
    /// After less before: in percentage points for a rate, and in milliseconds for a time.
    pub change: Option<f64>,
    /// For this quantity alone. The verdict also allows for how many were compared.
    pub interval_95: Option<[f64; 2]>,
    #[serde(skip)]
    test: Option<Test>,
}

/// The median of the calls' own figures.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Median {
    pub median_ms: Option<i64>,
    pub calls: usize,
}

/// A two-sided test of "nothing changed".
#[derive(Clone, Copy, Debug)]
struct Test {
    p: f64,
    /// The least `p` that these calls could have given.
    least_p: f64,
}

impl Diff {
    /// A fault that was looked for on one side only would pass for a change.
    pub fn of(names: Sides<String>, calls: Sides<&[CallDigest]>) -> Self {
        let judged = calls.before.iter().chain(calls.after).filter_map(|call| call.judged.as_ref());
        if judged.map(|it| &it.model).collect::<BTreeSet<_>>().len() <= 1 {
            return Self::of_alike(names, calls);
        }
        let by_checks: Sides<Vec<_>> = calls.map(|side| side.iter().map(CallDigest::without_appraisal).collect());
        Self { leaves_out_the_judge: true, ..Self::of_alike(names, by_checks.each().map(Vec::as_slice)) }
    }

    fn of_alike(names: Sides<String>, calls: Sides<&[CallDigest]>) -> Self {
        let calls = calls.map(|side| {
            let mut sorted: Vec<&CallDigest> = side.iter().collect();
            sorted.sort_by(|one, other| one.order(other));
            sorted
        });
        let pairing = Pairing::of(&calls);
        let (mut problems, mut rules) = quantities::problems_and_rules(&pairing);
        let (mut grades, mut latency) = (quantities::grades(&pairing), quantities::latency(&pairing));
        verdict::of_rates(problems.iter_mut().chain(&mut rules).chain(&mut grades).collect());
        verdict::of_times(latency.iter_mut().collect());
        for changes in [&mut problems, &mut rules, &mut grades] {
            changes.sort_by_key(|change| (change.verdict, std::cmp::Reverse(change.figures.after.count)));
        }
        let mut diff = Self {
            schema: "earwitness.diff/1",
            verdict: Verdict::NoClearChange,
            names,
            calls: calls.each().map(Vec::len),
            outcomes: calls.each().map(|side| side.iter().map(|call| call.outcome).collect()),
            settings_only: settings_only(&calls),
            leaves_out_the_judge: false,
            paired: pairing.paired,
            problems,
            rules,
            grades,
            latency,
        };
        diff.verdict = diff.overall();
        diff
    }

    /// Each quantity's name and verdict.
    fn verdicts(&self) -> impl Iterator<Item = (&str, Verdict)> {
        let rates = self.problems.iter().chain(&self.rules).chain(&self.grades);
        let times = self.latency.iter().map(|change| (change.name.as_str(), change.verdict));
        rates.map(|change| (change.name.as_str(), change.verdict)).chain(times)
    }

    /// An improvement in one thing does not make up for a regression in another.
    fn overall(&self) -> Verdict {
        if self.verdicts().any(|(_, verdict)| verdict.is_worse()) {
            Verdict::Worse
        } else if self.verdicts().any(|(_, verdict)| verdict.is_better()) {
            Verdict::Better
        } else if self.calls.before.min(self.calls.after) < FEW_CALLS {
            Verdict::TooFewCalls
        } else {
            Verdict::NoClearChange
        }
    }
}

fn settings_only(calls: &Sides<Vec<&CallDigest>>) -> Sides<Vec<String>> {
    let Sides { before, after } =
        calls.each().map(|side| side.iter().flat_map(|call| call.settings.clone()).collect::<BTreeSet<_>>());
    Sides { before: before.difference(&after).cloned().collect(), after: after.difference(&before).cloned().collect() }
}
