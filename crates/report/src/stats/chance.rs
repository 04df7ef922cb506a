//! How likely chance alone is to give a count.

use serde::Serialize;

/// A 95% interval reaches this many standard errors each way.
pub const Z_95: f64 = 1.959_964;

/// A count with its denominator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Share {
    pub fn add(&mut self, counts: bool) {
        self.count += usize::from(counts);
        self.of += 1;
    }

    /// From 0 to 1; `None` of nothing.
    pub fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| self.count as f64 / self.of as f64)
    }

    /// `22%`. It rounds to 0% or 100% only when it is exactly that.
    pub fn percent(self) -> String {
        match self.rate().map(|rate| (rate * 100.0).round()) {
            None => "-".to_owned(),
            Some(0.0) if self.count > 0 => "<1%".to_owned(),
            Some(100.0) if self.count < self.of => ">99%".to_owned(),
            Some(percent) => format!("{percent}%"),
        }
    }

    /// Wilson's 95% interval of the rate.
    pub fn interval(self) -> Option<[f64; 2]> {
        let (rate, n, z2) = (self.rate()?, self.of as f64, Z_95 * Z_95);
        let middle = (rate + z2 / (2.0 * n)) / (1.0 + z2 / n);
        let reach = Z_95 * (rate * (1.0 - rate) / n + z2 / (4.0 * n * n)).sqrt() / (1.0 + z2 / n);
        Some([(middle - reach).max(0.0), (middle + reach).min(1.0)])
    }
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(items: I) -> Self {
        let mut share = Self::default();
        items.into_iter().for_each(|counts| share.add(counts));
        share
    }
}

fn ln_choose(n: usize, k: usize) -> f64 {
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

/// The chance of `successes.count` or more, when each try succeeds with `chance`, which is neither 0 nor 1.
pub fn binomial_tail(successes: Share, chance: f64) -> f64 {
    let n = successes.of;
    let exactly = |k: usize| (ln_choose(n, k) + k as f64 * chance.ln() + (n - k) as f64 * (1.0 - chance).ln()).exp();
    (successes.count..=n).map(exactly).sum::<f64>().min(1.0)
}

/// The chance of a standard normal value of `z` or more.
pub fn normal_tail(z: f64) -> f64 {
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

/// The chance of each count that a group could have, if the calls that count were dealt at random between it and the
/// others. This is what Fisher's exact test rests on.
pub struct Dealt {
    least: usize,
    /// From `least` upwards.
    chances: Vec<f64>,
}

impl Dealt {
    pub fn between(group: Share, others: Share) -> Self {
        let counted = group.count + others.count;
        let (least, most) = (counted.saturating_sub(others.of), counted.min(group.of));
        let ln_all = ln_choose(group.of + others.of, counted);
        let exactly = |k: usize| (ln_choose(group.of, k) + ln_choose(others.of, counted - k) - ln_all).exp();
        Self { least, chances: (least..=most).map(exactly).collect() }
    }

    /// The chances of the sum of independent counts.
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self { least: 0, chances: vec![1.0] }, Self::plus)
    }

    fn plus(self, other: Self) -> Self {
        let least = self.least + other.least;
        if other.chances.len() == 1 {
            return Self { least, ..self };
        }
        let mut chances = vec![0.0; self.chances.len() + other.chances.len() - 1];
        for (shift, theirs) in other.chances.into_iter().enumerate() {
            chances[shift..].iter_mut().zip(&self.chances).for_each(|(sum, ours)| *sum += ours * theirs);
        }
        Self { least, chances }
    }

    pub fn at_least(&self, count: usize) -> f64 {
        self.chances.iter().skip(count.saturating_sub(self.least)).sum::<f64>().min(1.0)
    }

    pub fn at_most(&self, count: usize) -> f64 {
        self.chances.iter().take((count + 1).saturating_sub(self.least)).sum::<f64>().min(1.0)
    }

    /// The chance of the lowest or of the highest count, whichever is rarer.
    pub fn rarest_end(&self) -> f64 {
        self.at_most(self.least).min(self.at_least(self.least + self.chances.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} is not {expected}");
    }

    #[test]
    fn tails_have_their_tabulated_values() {
        assert_near(binomial_tail(Share { count: 9, of: 10 }, 0.5), 11.0 / 1024.0);
        assert_near(normal_tail(Z_95), 0.025);
        let tea_tasting = Dealt::between(Share { count: 3, of: 4 }, Share { count: 1, of: 4 });
        assert_near(tea_tasting.at_least(3), 17.0 / 70.0);
        assert_near(tea_tasting.rarest_end(), 1.0 / 70.0);
    }

    #[test]
    fn pairs_that_differ_add_up_to_coin_flips_and_pairs_that_agree_add_nothing() {
        let pair = |first, second| Dealt::between(Share { count: first, of: 1 }, Share { count: second, of: 1 });
        let all = Dealt::sum([pair(1, 0), pair(1, 1), pair(0, 0), pair(0, 1), pair(1, 0)]);
        assert_near(all.at_least(4), 1.0 / 8.0);
        assert_near(all.at_most(2), 4.0 / 8.0);
    }

    #[test]
    fn ten_of_ten_leaves_room_for_doubt() {
        let [low, high] = Share { count: 10, of: 10 }.interval().unwrap();
        assert_near(low, 0.7225);
        assert_near(high, 1.0);
        assert_eq!(Share::default().interval(), None);
    }

    #[test]
    fn a_rare_thing_is_never_shown_as_none() {
        let percent = |count| Share { count, of: 1000 }.percent();
        assert_eq!([0, 1, 224, 999, 1000].map(percent), ["0%", "<1%", "22%", ">99%", "100%"]);
    }
}
