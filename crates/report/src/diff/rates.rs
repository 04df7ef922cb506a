//! Compares the share of calls that have something.
//!
//! The test is exact: Fisher's for two groups, McNemar's for pairs, and their common form for scenarios of any size.

use super::pairing::Grouped;
use super::{Change, Sides, Test, Verdict};
use crate::stats::chance::{Dealt, Share, Z_95};

pub fn compare(name: String, calls: &Grouped<bool>) -> Change<Share> {
    let groups: Vec<Sides<Share>> = calls.groups.iter().map(shares).collect();
    let points = |difference: f64| (difference.clamp(-1.0, 1.0) * 1000.0).round() / 10.0;
    let is_compared = !groups.is_empty();
    Change {
        name,
        key: None,
        verdict: Verdict::NotCompared,
        figures: shares(&calls.all),
        change: is_compared.then(|| points(difference(&groups))),
        interval_95: is_compared.then(|| interval(&groups).map(points)),
        test: calls.test(exact_test),
    }
}

fn shares(group: &Sides<Vec<bool>>) -> Sides<Share> {
    group.each().map(|side| side.iter().copied().collect())
}

fn exact_test(groups: &[Sides<Vec<bool>>]) -> Test {
    let groups: Vec<Sides<Share>> = groups.iter().map(shares).collect();
    let by_chance = Dealt::sum(groups.iter().map(|group| Dealt::between(group.after, group.before)));
    let found = groups.iter().map(|group| group.after.count).sum();
    Test { p: 2.0 * by_chance.at_least(found).min(by_chance.at_most(found)), least_p: 2.0 * by_chance.rarest_end() }
}

/// A group's counts as `[with it before, calls before, with it after, calls after]`.
fn cells(Sides { before, after }: &Sides<Share>) -> [f64; 4] {
    [before.count, before.of, after.count, after.of].map(|count| count as f64)
}

fn total_weight(groups: &[Sides<Share>]) -> f64 {
    groups.iter().map(cells).map(|[_, n0, _, n1]| n0 * n1 / (n0 + n1)).sum()
}

/// Mantel and Haenszel's weighted mean of the groups' differences.
fn difference(groups: &[Sides<Share>]) -> f64 {
    let weighted = groups.iter().map(cells).map(|[x0, n0, x1, n1]| (x1 * n0 - x0 * n1) / (n0 + n1));
    weighted.sum::<f64>() / total_weight(groups)
}

/// By Sato's variance. One pair that got better and one that got worse are added first, as Bonett and Price do, so that
/// a few calls that all agree do not give an interval of no width.
fn interval(groups: &[Sides<Share>]) -> [f64; 2] {
    let pair = |before, after| Sides { before, after }.map(|count| Share { count, of: 1 });
    let padded = [groups, &[pair(0, 1), pair(1, 0)]].concat();
    let middle = difference(&padded);
    let spread = |[x0, n0, x1, n1]: [f64; 4]| {
        let n = n0 + n1;
        let p = (n1 * n1 * x0 - n0 * n0 * x1 + n0 * n1 * (n0 - n1) / 2.0) / (n * n);
        let q = (x1 * (n0 - x0) + x0 * (n1 - x1)) / (2.0 * n);
        middle * p + q
    };
    let reach = Z_95 * padded.iter().map(cells).map(spread).sum::<f64>().max(0.0).sqrt() / total_weight(&padded);
    let found = difference(groups);
    [(middle - reach).min(found), (middle + reach).max(found)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(before: usize, after: usize, of: usize) -> Sides<Share> {
        Sides { before, after }.map(|count| Share { count, of })
    }

    #[test]
    fn two_large_groups_have_the_textbook_interval() {
        let [low, high] = interval(&[group(300, 400, 1000)]);
        assert!((low - 0.0584).abs() < 0.001 && (high - 0.1416).abs() < 0.001, "{low} {high}");
    }

    #[test]
    fn no_case_on_either_side_still_leaves_room_for_a_change() {
        let [low, high] = interval(&[group(0, 0, 20)]);
        assert!(low < -0.1 && high > 0.1);
    }
}
