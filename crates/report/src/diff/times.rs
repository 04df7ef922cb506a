//! Compares a time, of which each call gives one figure.
//!
//! The test goes by ranks, so one very slow call counts as one call: Mann and Whitney's for two groups, and van
//! Elteren's form of it across scenarios. The change is the shift at which that test finds the sides most alike.

use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::numbers::median;

use super::pairing::Grouped;
use super::{Change, Median, Sides, Test, Verdict};
use crate::stats::chance::{Z_95, normal_tail};

/// No two times differ by this much.
const FAR_MS: i64 = 4 * MAX_CALL_MS;

pub fn compare(name: String, calls: &Grouped<i64>) -> Change<Median> {
    let ranks = (!calls.groups.is_empty()).then(|| Ranks::of(&calls.groups));
    let figure = |ms: &Vec<i64>| Median { median_ms: median(ms.clone()).map(|ms| ms.round() as i64), calls: ms.len() };
    Change {
        name,
        key: None,
        verdict: Verdict::NotCompared,
        figures: calls.all.each().map(figure),
        change: ranks.as_ref().map(Ranks::shift_ms),
        interval_95: ranks.as_ref().and_then(Ranks::interval_ms),
        test: calls.test(|groups| Ranks::of(groups).test()),
    }
}

/// Groups of times, with those before in order.
struct Ranks(Vec<Sides<Vec<i64>>>);

impl Ranks {
    fn of(groups: &[Sides<Vec<i64>>]) -> Self {
        let mut groups = groups.to_vec();
        for group in &mut groups {
            group.before.sort_unstable();
        }
        Self(groups)
    }

    /// By how many standard errors the times after are the longer, once `shift_ms` and half a millisecond are taken off
    /// them. The half leaves no ties.
    fn z(&self, shift_ms: i64) -> f64 {
        let (mut excess, mut variance) = (0.0, 0.0);
        for Sides { before, after } in &self.0 {
            let shorter_less_longer = |&ms: &i64| {
                let shorter = before.partition_point(|&other| other < ms - shift_ms);
                shorter as i64 - (before.len() - shorter) as i64
            };
            let ranks = (before.len() + after.len() + 1) as f64;
            excess += after.iter().map(shorter_less_longer).sum::<i64>() as f64 / 2.0 / ranks;
            variance += (before.len() * after.len()) as f64 / 12.0 / ranks;
        }
        excess / variance.sqrt()
    }

    fn test(&self) -> Test {
        let unshifted = self.z(-1).midpoint(self.z(0));
        Test { p: 2.0 * normal_tail(unshifted.abs()), least_p: 2.0 * normal_tail(self.z(-FAR_MS)) }
    }

    /// The least shift whose `z` is low enough. A larger shift never has a higher one.
    fn first_shift(&self, is_low_enough: impl Fn(f64) -> bool) -> i64 {
        let (mut too_small, mut enough) = (-FAR_MS, FAR_MS);
        while enough - too_small > 1 {
            let middle = too_small.midpoint(enough);
            if is_low_enough(self.z(middle)) {
                enough = middle;
            } else {
                too_small = middle;
            }
        }
        enough
    }

    fn shift_ms(&self) -> f64 {
        const ROUNDING: f64 = 1e-9;
        self.first_shift(|z| z <= ROUNDING).midpoint(self.first_shift(|z| z < -ROUNDING)) as f64
    }

    /// `None` when the calls are too few to rule out any shift.
    fn interval_ms(&self) -> Option<[f64; 2]> {
        let edges = || [self.first_shift(|z| z <= Z_95), self.first_shift(|z| z < -Z_95)].map(|ms| ms as f64);
        (self.z(-FAR_MS) > Z_95).then(edges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_is_found_whatever_one_call_does() {
        let before: Vec<i64> = (0..21).map(|nth| 1000 + nth * 10).collect();
        let mut after: Vec<i64> = before.iter().map(|ms| ms + 500).collect();
        after[20] = 60_000;
        let ranks = Ranks::of(&[Sides { before, after }]);
        let [low, high] = ranks.interval_ms().unwrap();
        assert!((ranks.shift_ms() - 500.0).abs() <= 10.0 && low > 440.0 && high < 560.0, "{low} {high}");
    }

    #[test]
    fn two_calls_a_side_give_no_interval() {
        let ranks = Ranks::of(&[Sides { before: vec![900, 1000], after: vec![5000, 6000] }]);
        assert_eq!(ranks.interval_ms(), None);
    }
}
