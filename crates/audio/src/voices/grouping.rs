//! Finds the voices among a call's stretches. It would rather split one voice than join two, since a party may have several.

use super::path;
use super::print::Pool;
use super::stretch::{Stretch, pool};

/// A shorter stretch has too poor a print to found a voice.
const SHORTEST_SEED_MS: i64 = 600;
/// Up to this many stretches with shorter pauses than this between them begin as one group.
const SEED_STRETCHES: usize = 3;
const SEED_PAUSE_MS: i64 = 250;
/// The work grows with the cube of this, and a long call's voices show in a sample.
const MOST_SEEDS: usize = 200;
/// Joining two groups of one voice costs about 0.25.
const DEAREST_JOIN: f32 = 0.5;
const MOST_VOICES: usize = 6;
/// The voices hardly move after this many rounds.
const ROUNDS: usize = 3;

/// The number of each stretch's voice.
pub fn voice_of_each(stretches: &[Stretch]) -> Vec<usize> {
    let mut voices = joined(seeds(stretches));
    let mut voice_of = Vec::new();
    for _ in 0..ROUNDS {
        let prints: Vec<_> = voices.iter().map(Pool::print).collect();
        let scores =
            |it: &Stretch| (it.span, prints.iter().map(|voice| it.print.likeness(voice) * it.trust()).collect());
        if prints.is_empty() {
            return vec![0; stretches.len()];
        }
        voice_of = path::likeliest(&stretches.iter().map(scores).collect::<Vec<_>>());
        let members = |voice| stretches.iter().zip(&voice_of).filter(move |(_, of)| **of == voice).map(|(it, _)| it);
        let founded = (0..voices.len()).filter(|&voice| members(voice).any(can_seed));
        voices = founded.filter_map(|voice| pool(members(voice))).collect();
    }
    voice_of
}

fn can_seed(stretch: &Stretch) -> bool {
    stretch.span.len_ms() >= SHORTEST_SEED_MS
}

fn seeds(stretches: &[Stretch]) -> Vec<Pool> {
    let long: Vec<&Stretch> = stretches.iter().filter(|it| can_seed(it)).collect();
    let phrases = long.chunk_by(|a, b| b.span.start - a.span.end < SEED_PAUSE_MS);
    let seeds: Vec<&[&Stretch]> = phrases.flat_map(|phrase| phrase.chunks(SEED_STRETCHES)).collect();
    let sample = seeds.iter().step_by(seeds.len().div_ceil(MOST_SEEDS).max(1));
    sample.filter_map(|seed| pool(seed.iter().copied())).collect()
}

/// Joins the cheapest pair, again and again. Two are always left, since whether they are one voice is asked later.
fn joined(mut groups: Vec<Pool>) -> Vec<Pool> {
    let costs_to = |groups: &[Pool], group: usize| -> Vec<f32> {
        groups[..group].iter().map(|earlier| earlier.cost_of_joining(&groups[group])).collect()
    };
    // Each group has its costs to those before it.
    let mut costs: Vec<Vec<f32>> = (0..groups.len()).map(|group| costs_to(&groups, group)).collect();
    while groups.len() > 2 {
        let pairs = (0..groups.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let Some((earlier, later)) = pairs.min_by(|a, b| costs[a.1][a.0].total_cmp(&costs[b.1][b.0])) else { break };
        if costs[later][earlier] > DEAREST_JOIN && groups.len() <= MOST_VOICES {
            break;
        }
        let [second, first] = [later, earlier].map(|gone| {
            costs.remove(gone);
            costs[gone..].iter_mut().for_each(|row| _ = row.remove(gone));
            groups.remove(gone)
        });
        groups.push(first.with(&second));
        costs.push(costs_to(&groups, groups.len() - 1));
    }
    groups
}
