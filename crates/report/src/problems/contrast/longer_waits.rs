//! Whether the waits that have a feature are the longer ones of their calls, silences or not.

use super::{Feature, RISK, Turn, Turns};
use crate::stats::chance::normal_tail;

/// One call's waits with the feature, ranked against its others.
struct Ranked {
    /// Above zero when those with the feature are the longer.
    excess: f64,
    variance: f64,
}

impl Turns<'_> {
    /// Van Elteren's test, with each call as a block. That takes a call's turns to be interchangeable, so the calls must
    /// also agree with each other in a test that takes nothing for granted but that calls are independent.
    pub(super) fn p_of_longer_waits(&self, feature: &Feature, named: &[Feature]) -> f64 {
        let (mut excess, mut variance, mut squares) = (0.0, 0.0, 0.0);
        for &(call, _) in self.checked {
            let ranked = Ranked::of(self.comparable_in(call).filter(|turn| !turn.has_any(named)), feature);
            excess += ranked.excess;
            variance += ranked.variance;
            squares += ranked.excess * ranked.excess;
        }
        let calls_agree = excess > 0.0 && normal_tail(excess / squares.sqrt()) <= RISK;
        if calls_agree { normal_tail(excess / variance.sqrt()) } else { 1.0 }
    }
}

impl Ranked {
    fn of<'a>(turns: impl Iterator<Item = Turn<'a>>, feature: &Feature) -> Self {
        let (mut with_ms, mut without_ms) = (Vec::new(), Vec::new());
        for turn in turns {
            let waits_ms = if turn.has(feature) { &mut with_ms } else { &mut without_ms };
            waits_ms.extend(turn.exchange().wait.map(|wait| wait.total_ms));
        }
        let longer_less_shorter = |ms: &i64| without_ms.iter().map(|other: &i64| (ms - other).signum()).sum::<i64>();
        let ranks = (with_ms.len() + without_ms.len() + 1) as f64;
        Self {
            excess: with_ms.iter().map(longer_less_shorter).sum::<i64>() as f64 / 2.0 / ranks,
            variance: (with_ms.len() * without_ms.len()) as f64 / 12.0 / ranks,
        }
    }
}
