//! The best offset for every anchor at once: a Viterbi search in which each change of offset has a price.

use std::ops::RangeInclusive;

use super::anchor::{Anchor, GRID_MS};

/// In units of one perfectly fitting anchor.
const CHANGE_COST: f32 = 0.8;
const COST_PER_S: f32 = 0.04;
/// Bounds time and memory: beyond this many anchors times offsets, the grid gets coarser.
const MOST_CELLS: i64 = 30_000_000;

/// One offset for each anchor. `assumed_ms` is free to start from; every other offset must earn its place.
pub fn best_offsets(
    anchors: &[Anchor],
    range_ms: &RangeInclusive<i64>,
    assumed_ms: i64,
    score: impl Fn(&Anchor, i64) -> f32,
) -> Vec<i64> {
    let step_ms = GRID_MS.max((range_ms.end() - range_ms.start()) * anchors.len() as i64 / MOST_CELLS);
    let (below, above) = ((assumed_ms - range_ms.start()) / step_ms, (range_ms.end() - assumed_ms) / step_ms);
    let offset_ms = |state: usize| assumed_ms + (state as i64 - below) * step_ms;
    let (states, step_cost) = ((below + above + 1) as usize, COST_PER_S * step_ms as f32 / 1000.0);
    let change_cost =
        |from: usize, to: usize| if from == to { 0.0 } else { CHANGE_COST + step_cost * from.abs_diff(to) as f32 };

    let mut totals: Vec<f32> = (0..states).map(|state| -change_cost(below as usize, state)).collect();
    let mut came_from: Vec<u16> = Vec::with_capacity(states * anchors.len());
    let mut previous: Option<&Anchor> = None;
    for anchor in anchors {
        let mut origins: Vec<usize> = (0..states).collect();
        if let Some(previous) = previous {
            // The offset may rise freely, but fall only by the pause between the two, or audio would be used twice.
            let pause_ms = anchor.span.start - previous.span.end + anchor.slack_ms + previous.slack_ms;
            let most_fall = (pause_ms.max(0) / step_ms) as usize;
            let value = |from: usize, to: usize| totals[from] - change_cost(from, to);
            let mut sweep = |order: &mut dyn Iterator<Item = usize>, reach: usize| {
                let mut best = None;
                for state in order {
                    let rival = best.filter(|&best: &usize| {
                        best.abs_diff(state) <= reach
                            && totals[best] - step_cost * best.abs_diff(state) as f32 > totals[state]
                    });
                    if let Some(rival) = rival.filter(|&rival| value(rival, state) > value(origins[state], state)) {
                        origins[state] = rival;
                    }
                    best = rival.or(Some(state));
                }
            };
            sweep(&mut (0..states), states);
            sweep(&mut (0..states).rev(), most_fall);
        }
        let total =
            |(state, &from): (usize, &usize)| totals[from] - change_cost(from, state) + score(anchor, offset_ms(state));
        totals = origins.iter().enumerate().map(total).collect();
        came_from.extend(origins.iter().map(|&from| from as u16));
        previous = Some(anchor);
    }

    let mut state = (0..states).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or_default();
    let mut offsets_ms = Vec::with_capacity(anchors.len());
    for origins in came_from.chunks(states).rev() {
        offsets_ms.push(offset_ms(state));
        state = origins[state].into();
    }
    offsets_ms.reverse();
    offsets_ms
}
