//! Figures as small pictures made of characters.

use serde::Serialize;

use super::chance::Share;

/// The tallest stops short of the cell's top, so that the bars of two rows do not join.
const BARS: [char; 7] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇'];
/// Stands for "checked, and none", which the lowest bar would overstate.
const NONE: char = '·';
pub const BIN_MS: i64 = 500;
/// Up to 10 s, by when a caller has given up. The last bin also holds all that is longer.
pub const BINS: usize = 20;
/// The scale under a histogram has a number every so many bins.
const BINS_PER_NUMBER: usize = 4;

/// How many waits fall in each half second.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Histogram(pub [usize; BINS]);

impl Histogram {
    pub fn of(waits_ms: impl IntoIterator<Item = i64>) -> Self {
        let mut bins = [0; BINS];
        waits_ms.into_iter().for_each(|ms| bins[((ms.max(0) / BIN_MS) as usize).min(BINS - 1)] += 1);
        Self(bins)
    }

    pub fn bars(&self) -> String {
        bars(self.0.iter().map(|&count| Some(count as f64)))
    }

    /// To go under the bars.
    pub fn scale() -> String {
        let number = |bin: usize| format!("{:<BINS_PER_NUMBER$}", bin as i64 * BIN_MS / 1000);
        let numbers: String = (0..=BINS).step_by(BINS_PER_NUMBER).map(number).collect();
        format!("{} s", numbers.trim_end())
    }
}

/// A bar for each share, and a space where no call was checked.
pub fn trend(shares: &[Share]) -> String {
    bars(shares.iter().map(|share| share.rate()))
}

/// A bar for each value, the greatest at full height.
pub fn bars(values: impl Iterator<Item = Option<f64>> + Clone) -> String {
    let greatest = values.clone().flatten().fold(0.0, f64::max);
    let bar = |value: Option<f64>| match value {
        None => ' ',
        Some(value) if value <= 0.0 => NONE,
        Some(value) => BARS[((value / greatest * BARS.len() as f64).ceil() as usize).clamp(1, BARS.len()) - 1],
    };
    values.map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_with_no_call_is_not_a_day_with_no_fault() {
        let days = [(0, 4), (0, 0), (1, 4), (4, 4)].map(|(count, of)| Share { count, of });
        assert_eq!(trend(&days), "· ▂▇");
    }

    #[test]
    fn a_wait_stands_over_its_second_and_a_very_long_one_at_the_end() {
        assert_eq!(Histogram::of([2100, 2200, 60_000]).bars(), "····▇··············▄");
        assert_eq!(Histogram::scale(), "0   2   4   6   8   10 s");
    }
}
