//! Matched pairs compared as pairs. A difference is named only when its 95% interval supports it.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::Verdict;
use earwitness_analysis::diagnosis::scorecard::passes;
use earwitness_model::numbers::percentile;
use earwitness_model::text::word;
use serde::Serialize;

use super::chance::Z_95;
use crate::report::Report;

const TAIL: f64 = 0.025;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Quantity {
    /// With its definition, which both calls of a pair must share.
    Latency(String, String),
    Passes(String),
}

/// The little that is kept of a call that belongs to a pair.
pub struct Arm(BTreeMap<Quantity, f64>);

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// The values of the other `--by` labels; empty for all pairs together.
    pub within: String,
    pub what: String,
    pub arms: [String; 2],
    pub pairs: usize,
    /// The first arm less the second: a median of differences in ms, or a difference of pass rates in points.
    pub difference: f64,
    pub unit: &'static str,
    /// Null when the pairs are too few for one.
    pub interval_95: Option<[f64; 2]>,
    /// Null unless the interval supports a difference.
    pub higher: Option<String>,
}

impl Arm {
    pub fn of(report: &Report) -> Self {
        let latency = report.latency.iter().filter_map(|(measure, own)| {
            Some((Quantity::Latency(word(measure), own.definition.clone()), own.median_ms? as f64))
        });
        let is_ok = (report.summary.verdict != Verdict::Unavailable)
            .then_some(("verdict ok".to_owned(), report.summary.verdict == Verdict::Ok));
        let grades =
            super::tally::grades(report).into_iter().filter_map(|(name, value)| Some((name, passes(&value.into())?)));
        Self(
            latency
                .chain(grades.chain(is_ok).map(|(name, passes)| (Quantity::Passes(name), f64::from(u8::from(passes)))))
                .collect(),
        )
    }
}

pub fn compare(within: &str, arms: &[String; 2], pairs: &[[&Arm; 2]]) -> Vec<Comparison> {
    let mut differences: BTreeMap<&Quantity, Vec<f64>> = BTreeMap::new();
    for [first, second] in pairs {
        for (quantity, value) in &first.0 {
            second
                .0
                .get(quantity)
                .into_iter()
                .for_each(|other| differences.entry(quantity).or_default().push(value - other));
        }
    }
    let comparison = |(quantity, mut differences): (&Quantity, Vec<f64>)| {
        differences.sort_by(f64::total_cmp);
        let (what, unit, (difference, interval_95, is_supported)) = match quantity {
            Quantity::Latency(name, _) => (name, "ms", of_medians(&differences)),
            Quantity::Passes(name) => (name, "points", of_rates(&differences)),
        };
        let higher = is_supported.then(|| arms[usize::from(difference < 0.0)].clone());
        Comparison {
            within: within.to_owned(),
            what: what.clone(),
            arms: arms.clone(),
            pairs: differences.len(),
            difference,
            unit,
            interval_95,
            higher,
        }
    };
    differences.into_iter().map(comparison).collect()
}

/// How many of `n` fair coin flips can be set aside at each end, with at most [`TAIL`] in that tail; 0 if none.
fn tail_count(n: usize) -> usize {
    let (mut log_term, mut below) = (n as f64 * 0.5_f64.ln(), 0.0);
    let fits = |&k: &usize| {
        below += log_term.exp();
        log_term += ((n - k) as f64 / (k + 1) as f64).ln();
        below <= TAIL
    };
    (0..n).take_while(fits).count()
}

/// The median difference, with the sign test's interval, which assumes nothing of the distribution.
fn of_medians(sorted: &[f64]) -> (f64, Option<[f64; 2]>, bool) {
    let interval = tail_count(sorted.len()).checked_sub(1).map(|k| [sorted[k], sorted[sorted.len() - 1 - k]]);
    (percentile(sorted, 50.0).unwrap_or(0.0), interval, interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0))
}

/// Agresti and Min's interval. It is too bold with few pairs, so the exact McNemar test must agree.
fn of_rates(differences: &[f64]) -> (f64, Option<[f64; 2]>, bool) {
    let (up, down) =
        (differences.iter().filter(|&&d| d > 0.0).count(), differences.iter().filter(|&&d| d < 0.0).count());
    let (n, net) = (differences.len() as f64 + 2.0, up as f64 - down as f64);
    let half_width = Z_95 * ((up + down + 1) as f64 - net * net / n).sqrt() / n;
    let [low, high] =
        [net / n - half_width, net / n + half_width].map(|edge| (edge.clamp(-1.0, 1.0) * 1000.0).round() / 10.0);
    let is_supported = (low > 0.0 || high < 0.0) && up.min(down) < tail_count(up + down);
    ((net / differences.len() as f64 * 1000.0).round() / 10.0, Some([low, high]), is_supported)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_test_has_its_tabulated_ranks() {
        assert_eq!([5, 6, 9, 25, 30, 2000].map(tail_count), [0, 1, 2, 8, 10, 956]);
    }

    #[test]
    fn five_pairs_never_name_a_winner_and_six_can() {
        assert_eq!(of_medians(&[10.0, 20.0, 30.0, 40.0, 50.0]), (30.0, None, false));
        assert_eq!(of_medians(&[10.0, 20.0, 30.0, 40.0, 50.0, 60.0]), (35.0, Some([10.0, 60.0]), true));
        assert!(!of_medians(&[-10.0, 20.0, 30.0, 40.0, 50.0, 60.0]).2);
        assert!(!of_rates(&[1.0; 5]).2 && of_rates(&[1.0; 6]).2);
    }
}
