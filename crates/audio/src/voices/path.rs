//! Chooses a speaker for each stretch, knowing that speakers mostly change at a pause.

use earwitness_model::call::{RecMs, Span};

/// What a change of speaker with no pause costs: about what half a second of clear speech gives.
const CHANGE: f32 = 0.08;
/// After a pause this long, a change is free.
const FREE_AFTER_MS: f32 = 800.0;

/// Each stretch comes with its score for each speaker. This gives the choices with the best total (Viterbi's algorithm).
pub fn likeliest(stretches: &[(Span<RecMs>, Vec<f32>)]) -> Vec<usize> {
    let Some((_, first)) = stretches.first() else { return Vec::new() };
    let (mut totals, mut came_from) = (first.clone(), Vec::new());
    for pair in stretches.windows(2) {
        let pause_ms = pair[1].0.start - pair[0].0.end;
        let leader = best(&totals);
        let after_change = totals[leader] - CHANGE * (1.0 - pause_ms as f32 / FREE_AFTER_MS).max(0.0);
        let before = |(speaker, &total): (usize, &f32)| if total >= after_change { speaker } else { leader };
        came_from.push(totals.iter().enumerate().map(before).collect::<Vec<usize>>());
        // Only the differences matter, and keeping them small keeps them exact on a long call.
        totals = totals.iter().zip(&pair[1].1).map(|(total, score)| (total - after_change).max(0.0) + score).collect();
    }
    let mut path = vec![best(&totals)];
    for before in came_from.iter().rev() {
        path.push(before[path[path.len() - 1]]);
    }
    path.reverse();
    path
}

fn best(scores: &[f32]) -> usize {
    (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
}
