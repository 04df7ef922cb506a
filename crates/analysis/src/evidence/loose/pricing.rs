//! Prices one line on every stretch of a track that it could take. This is most of the work of judging a transcript.
//!
//! All the stretches of one length are priced together, from plain lists of numbers, so that the compiler uses vectors.

use earwitness_model::call::Speaker;

use super::costs::{self, Wanted};
use super::stamps::Edge;
use super::track::{Piece, Track};

/// What each piece of a track adds to a stretch, whatever the line.
pub struct Pricing<'a> {
    pub track: &'a Track,
    speech_ms: Vec<f32>,
    /// By the line's speaker.
    holding: [Vec<f32>; 2],
    ending_with: Vec<f32>,
    running_on_from: Vec<f32>,
}

/// Stretches of one length, each of which begins a piece later than the one before.
struct Stretches {
    /// Without what depends on where each ends. Infinite once it has more speech than the line could make.
    costs: Vec<f32>,
    speech_ms: Vec<f32>,
}

impl<'a> Pricing<'a> {
    pub fn of(track: &'a Track) -> Self {
        let pieces = &track.pieces;
        Self {
            track,
            speech_ms: pieces.iter().map(|piece| piece.span.len_ms() as f32).collect(),
            holding: Speaker::BOTH.map(|speaker| pieces.iter().map(|piece| costs::holding(speaker, piece)).collect()),
            ending_with: (0..pieces.len()).map(|piece| costs::edge(track.pause_after_ms(piece))).collect(),
            running_on_from: pieces.iter().skip(1).map(costs::inner_pause).chain([0.0]).collect(),
        }
    }

    /// For each boundary from `first` on, the least cost of ending `line` there, and how many pieces it then takes.
    /// `before` are the costs of reaching those boundaries without it.
    pub fn cheapest(&self, line: Wanted, first: usize, before: &[f32]) -> impl Iterator<Item = (f32, u32)> {
        let pieces = &self.track.pieces[first..];
        let mut least: Vec<f32> = before.iter().map(|cost| cost + line.unspoken()).collect();
        let mut lengths = vec![0; least.len()];
        let costs: Vec<f32> = before.iter().zip(pieces).map(|(cost, piece)| cost + line.starting_at(piece)).collect();
        let mut stretches = Stretches { speech_ms: vec![0.0; costs.len()], costs };
        // A stamp marks one edge, so its cost is that of a stretch's first piece or of its last.
        let is_stamped_at_end = line.stamp.is_some_and(|stamp| stamp.edge == Edge::End);
        let (mut stamped, stamp_on) = (Vec::new(), |piece: &Piece| line.stamped_on(piece.span));
        let mut totals = Vec::new();
        for length in 1..=pieces.len() {
            stretches.costs.truncate(pieces.len() + 1 - length);
            if stretches.costs.iter().all(|cost| cost.is_infinite()) {
                break;
            }
            let count = stretches.costs.len();
            let stamped_from = if is_stamped_at_end { length - 1 } else { 0 };
            stamped.extend(pieces[..stamped_from + count].iter().skip(stamped.len()).map(stamp_on));
            totals.resize(count, 0.0);
            self.lengthen(&mut stretches, line, first + length - 1, &mut totals);
            least.resize(least.len().max(length + count), f32::INFINITY);
            lengths.resize(least.len(), 0);
            keep_cheaper(
                &mut least[length..],
                &mut lengths[length..],
                &totals,
                &stamped[stamped_from..],
                length as u32,
            );
        }
        least.into_iter().zip(lengths)
    }

    /// Adds a piece to each stretch, beginning with piece `added`, and writes what the line costs if it ends there.
    fn lengthen(&self, stretches: &mut Stretches, line: Wanted, added: usize, totals: &mut [f32]) {
        let (count, longest_ms) = (totals.len(), line.longest_ms());
        let (costs, speech_ms) = (&mut stretches.costs[..count], &mut stretches.speech_ms[..count]);
        let (added_ms, holding) =
            (&self.speech_ms[added..][..count], &self.holding[line.speaker as usize][added..][..count]);
        let (ending, running_on) = (&self.ending_with[added..][..count], &self.running_on_from[added..][..count]);
        for at in 0..count {
            let (cost, so_far_ms) = (costs[at] + holding[at], speech_ms[at] + added_ms[at]);
            totals[at] = cost + line.lasting(so_far_ms) + ending[at];
            speech_ms[at] = so_far_ms;
            costs[at] = cost + running_on[at] + if so_far_ms > longest_ms { f32::INFINITY } else { 0.0 };
        }
    }
}

/// Of two stretches that end together and cost the same, the longer is kept.
fn keep_cheaper(least: &mut [f32], lengths: &mut [u32], totals: &[f32], stamped: &[f32], length: u32) {
    let count = totals.len();
    let (least, lengths, stamped) = (&mut least[..count], &mut lengths[..count], &stamped[..count]);
    for at in 0..count {
        let (known, cost) = (least[at], totals[at] + stamped[at]);
        // Lengths only rise, so this needs no branch.
        lengths[at] = lengths[at].max(if cost <= known { length } else { 0 });
        least[at] = if cost < known { cost } else { known };
    }
}
