//! Order statistics.

/// The mean of the two middle values when their number is even; `None` of no values.
pub fn median(mut values: Vec<i64>) -> Option<f64> {
    values.sort_unstable();
    percentile(&values.iter().map(|&value| value as f64).collect::<Vec<_>>(), 50.0)
}

/// Interpolates linearly between the two nearest ranks of `sorted`.
pub fn percentile(sorted: &[f64], percent: f64) -> Option<f64> {
    let rank = sorted.len().checked_sub(1)? as f64 * percent / 100.0;
    let (below, above) = (sorted.get(rank.floor() as usize)?, sorted.get(rank.ceil() as usize)?);
    Some(below + (above - below) * rank.fract())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_values_have_no_median() {
        assert_eq!([median(vec![]), median(vec![5]), median(vec![9, 1, 4, 2])], [None, Some(5.0), Some(3.0)]);
        assert_eq!(percentile(&[0.0, 100.0], 95.0), Some(95.0));
    }
}
