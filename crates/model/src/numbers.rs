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

/// The value under which `share` of the weight lies, of pairs of a value and its weight. `None` of no values.
pub fn percentile_by_weight(weighted: impl IntoIterator<Item = (f32, f32)>, share: f32) -> Option<f32> {
    let mut sorted: Vec<(f32, f32)> = weighted.into_iter().collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * sorted.iter().map(|(_, weight)| weight).sum::<f32>();
    let reaches = |(_, weight): &&(f32, f32)| {
        left -= weight;
        left <= 0.0
    };
    sorted.iter().find(reaches).or(sorted.last()).map(|(value, _)| *value)
}

pub fn median_by_weight(weighted: impl IntoIterator<Item = (f32, f32)>) -> Option<f32> {
    percentile_by_weight(weighted, 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heavy_value_outweighs_several_light_ones() {
        assert_eq!(median_by_weight([(9.0, 5.0), (1.0, 1.0), (2.0, 1.0)]), Some(9.0));
        assert_eq!(percentile_by_weight([(9.0, 5.0), (1.0, 1.0), (2.0, 1.0)], 0.2), Some(2.0));
        assert_eq!(median_by_weight([]), None);
    }

    #[test]
    fn no_values_have_no_median() {
        assert_eq!([median(vec![]), median(vec![5]), median(vec![9, 1, 4, 2])], [None, Some(5.0), Some(3.0)]);
        assert_eq!(percentile(&[0.0, 100.0], 95.0), Some(95.0));
    }
}
