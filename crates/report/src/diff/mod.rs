//! What got better or worse between two sets of calls.
//!
//! `pairing` matches the calls by scenario, `quantities` lists what is compared, `rates` and `times` test each, and
//! `verdict` says which changes are clear once the number of comparisons is allowed for. `evidence`, `rules` and
//! `unpaired` find what such a comparison would miss or mistake.

mod evidence;
mod figure;
mod pairing;
mod quantities;
mod rates;
mod rules;
mod sentences;
#[cfg(test)]
mod tests;
mod times;
mod unpaired;
mod verdict;
pub mod write;

use std::collections::BTreeSet;

use earwitness_analysis::diagnosis::GapKind;
use evidence::Loss;
use figure::{Figure, Median};
use pairing::{Paired, Pairing};
use rules::UncomparedRules;
use serde::Serialize;
use unpaired::Unpaired;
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
    /// What many more of the later calls lack. With any, the verdict is `worse` or `not_compared`.
    pub lost_evidence: Vec<Loss>,
    /// Some call could not be read, which bears on the verdict as lost evidence does.
    pub has_unread_calls: bool,
    /// What at least half the calls of a side lack.
    pub common_gaps: Sides<Vec<GapKind>>,
    pub unpaired: Sides<Unpaired>,
    pub uncompared_rules: UncomparedRules,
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

impl<T: Figure> Change<T> {
    /// How far it moved either way, in the unit of `change`.
    fn size(&self) -> f64 {
        self.change.map_or(0.0, f64::abs)
    }

    fn is_slight(&self) -> bool {
        self.size() < T::LEAST_CHANGE
    }

    /// Whether to show it though it is not clear. In mere noise, the change and the two figures may even disagree.
    fn has_moved(&self) -> bool {
        let Sides { before, after } = self.figures.each().map(T::value);
        !self.is_slight() && before != after && (after > before) == (self.change > Some(0.0))
    }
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
        let uncompared_rules = UncomparedRules::of(&pairing);
        problems.extend(unpaired::new_failures(&pairing, &uncompared_rules.reworded));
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
            lost_evidence: evidence::losses(&pairing),
            has_unread_calls: false,
            common_gaps: pairing.sides().map(evidence::common_gaps),
            unpaired: pairing.unpaired().map(|calls| Unpaired::of(&calls, &uncompared_rules.reworded)),
            uncompared_rules,
            problems,
            rules,
            grades,
            latency,
        };
        diff.verdict = diff.overall();
        diff
    }

    /// The calls that could not be read may be the very ones that broke.
    pub fn with_unread_calls(mut self) -> Self {
        self.has_unread_calls = true;
        self.verdict = self.overall();
        self
    }

    /// The first reason why nothing can be called unchanged or better, as a clause.
    pub fn what_is_lacking(&self) -> Option<String> {
        let unread = || self.has_unread_calls.then(|| "some calls could not be read".to_owned());
        self.lost_evidence.first().map(Loss::in_words).or_else(unread)
    }

    fn has_its_evidence(&self) -> bool {
        self.lost_evidence.is_empty() && !self.has_unread_calls
    }

    /// Whether the verdict is about only a part of what the calls might have shown.
    fn has_blind_spots(&self) -> bool {
        let rules = &self.uncompared_rules;
        let gaps = self.common_gaps.before.len() + self.common_gaps.after.len();
        let unpaired_failures = self.unpaired.before.failed.count + self.unpaired.after.failed.count;
        gaps + rules.reworded.len() + rules.untested.len() + unpaired_failures > 0
    }

    fn rates(&self) -> impl Iterator<Item = &Change<Share>> {
        self.problems.iter().chain(&self.rules).chain(&self.grades)
    }

    /// Each quantity's name and verdict.
    fn verdicts(&self) -> impl Iterator<Item = (&str, Verdict)> {
        let times = self.latency.iter().map(|change| (change.name.as_str(), change.verdict));
        self.rates().map(|change| (change.name.as_str(), change.verdict)).chain(times)
    }

    /// An improvement in one thing does not make up for a regression in another.
    fn overall(&self) -> Verdict {
        if self.verdicts().any(|(_, verdict)| verdict.is_worse()) {
            Verdict::Worse
        } else if !self.has_its_evidence() {
            Verdict::NotCompared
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
