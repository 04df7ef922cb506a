//! Compares the calls that have a problem with those that do not, by label, folder and time, with Fisher's exact test.

use std::collections::BTreeMap;

use earwitness_model::text::word;
use jiff::Timestamp;

use super::{Comparison, FEWEST_CALLS, Feature, Unit};
use crate::stats::chance::{Dealt, Share};
use crate::stats::digest::CallDigest;
use crate::stats::grouping::{DAY, FOLDER, OUTCOME, WEEK};

/// How many moments are tried as the one at which a problem began or ended.
const MOST_MOMENTS: usize = 40;

/// In order of their start, each with whether it has the problem.
pub struct Calls<'a>(pub &'a [(&'a CallDigest, bool)]);

impl Comparison for Calls<'_> {
    const UNIT: Unit = Unit::Call;

    fn trials(&self, named: &[Feature]) -> Vec<(Feature, f64)> {
        let is_unexplained = |call: &CallDigest| named.iter().all(|feature| has(call, feature) != Some(true));
        let calls: Vec<_> = self.0.iter().copied().filter(|(call, _)| is_unexplained(call)).collect();
        let splits = by_label(&calls).into_iter().chain(by_time(&calls));
        let can_be_tried = |(_, [with, without]): &(Feature, [Share; 2])| with.of.min(without.of) >= FEWEST_CALLS;
        splits.filter(can_be_tried).map(|(feature, [with, without])| (feature, p(with, without))).collect()
    }

    fn counts(&self, feature: &Feature) -> [Share; 2] {
        let among = |has_problem| {
            let calls = self.0.iter().filter(|(_, has_it)| *has_it == has_problem);
            calls.filter_map(|(call, _)| has(call, feature)).collect()
        };
        [among(true), among(false)]
    }
}

fn p(with: Share, without: Share) -> f64 {
    if with.count < FEWEST_CALLS || with.rate() <= without.rate() {
        return 1.0;
    }
    Dealt::between(with, without).at_least(with.count)
}

/// `None` when the call does not tell.
fn has(call: &CallDigest, feature: &Feature) -> Option<bool> {
    match feature {
        Feature::Label { key, value } => Some(call.labels.get(key) == Some(value)),
        Feature::Folder(folder) => Some(call.labels.get(FOLDER) == Some(folder)),
        Feature::Since(moment) => call.started_at.map(|at| at >= *moment),
        Feature::Until(moment) => call.started_at.map(|at| at < *moment),
        _ => None,
    }
}

fn rest(all: Share, part: Share) -> Share {
    Share { count: all.count - part.count, of: all.of - part.of }
}

/// For each label, the problem's share among the calls with it and among the others.
fn by_label(calls: &[(&CallDigest, bool)]) -> Vec<(Feature, [Share; 2])> {
    let all: Share = calls.iter().map(|(_, has_it)| *has_it).collect();
    let mut shares: BTreeMap<(&str, &str), Share> = BTreeMap::new();
    for &(call, has_it) in calls {
        // The outcome follows from the problems, and explains none of them.
        let is_outcome = |key: &str, value: &str| key == OUTCOME && value == word(&call.outcome);
        for (key, value) in
            call.labels.iter().filter(|(key, value)| ![DAY, WEEK].contains(&key.as_str()) && !is_outcome(key, value))
        {
            shares.entry((key, value)).or_default().add(has_it);
        }
    }
    let split = |((key, value), with)| (Feature::of_label(key, value), [with, rest(all, with)]);
    shares.into_iter().map(split).collect()
}

fn by_time(calls: &[(&CallDigest, bool)]) -> Vec<(Feature, [Share; 2])> {
    let timed: Vec<(Timestamp, bool)> =
        calls.iter().filter_map(|&(call, has_it)| Some((call.started_at?, has_it))).collect();
    let share = |calls: &[(Timestamp, bool)]| calls.iter().map(|(_, has_it)| *has_it).collect::<Share>();
    let splits_at = |first_after: usize| {
        let (moment, before, after) =
            (timed[first_after].0, share(&timed[..first_after]), share(&timed[first_after..]));
        [(Feature::Since(moment), [after, before]), (Feature::Until(moment), [before, after])]
    };
    let starts: Vec<Timestamp> = timed.iter().map(|(at, _)| *at).collect();
    cuts(&starts).into_iter().flat_map(splits_at).collect()
}

/// Where to try cutting `starts`: in each stretch of them, after the longest pause, such as a night or a release.
fn cuts(starts: &[Timestamp]) -> Vec<usize> {
    let places: Vec<usize> = (1..starts.len()).filter(|&at| starts[at - 1] < starts[at]).collect();
    let pause = |at: &usize| starts[*at].duration_since(starts[at - 1]);
    let stretches = places.chunks(places.len().div_ceil(MOST_MOMENTS).max(1));
    stretches.filter_map(|stretch| stretch.iter().copied().max_by_key(pause)).collect()
}
