//! Finds the cheapest way to lay lines on a track, in order and using no speech twice.

use earwitness_model::call::Span;

use super::costs::{self, Wanted};
use super::pricing::Pricing;
use super::track::Track;

/// A partial layout that is this much dearer than the best is given up. It keeps the work linear in the call's length.
const HOPELESS: f32 = 45.0;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// By line; `None` for one that is not on the track.
    pub spans: Vec<Option<Span>>,
    pub cost: f32,
}

/// The best way to have placed the lines so far, using or passing the pieces before some boundary.
#[derive(Clone, Copy)]
struct Way {
    cost: f32,
    /// The boundary at which the latest line began, and at which it ended. They are equal if it was not spoken.
    from: usize,
    to: usize,
}

const NO_WAY: Way = Way { cost: f32::INFINITY, from: 0, to: 0 };

/// The ways to each boundary from `first` on. Boundary `n` lies before piece `n`.
struct Ways {
    first: usize,
    ways: Vec<Way>,
}

pub fn lay(lines: &[Wanted], track: &Track) -> Layout {
    let mut start = Ways { first: 0, ways: vec![Way { cost: 0.0, from: 0, to: 0 }] };
    start.pass_unwritten_speech(track);
    let (pricing, mut after_line) = (Pricing::of(track), vec![start]);
    for &line in lines {
        let next = after_line[after_line.len() - 1].followed_by(line, &pricing);
        after_line.push(next);
    }
    let (mut boundary, cost) = after_line[lines.len()].best_ending(track);
    let mut spans = Vec::new();
    for ways in after_line[1..].iter().rev() {
        let Way { from, to, .. } = ways.ways[boundary - ways.first];
        spans.push((from < to).then(|| Span::new(track.pieces[from].span.start, track.pieces[to - 1].span.end)));
        boundary = from;
    }
    spans.reverse();
    Layout { spans, cost }
}

impl Ways {
    fn offer(&mut self, boundary: usize, way: Way) {
        let at = boundary - self.first;
        if at >= self.ways.len() {
            self.ways.resize(at + 1, NO_WAY);
        }
        if way.cost < self.ways[at].cost {
            self.ways[at] = way;
        }
    }

    fn cost_limit(&self) -> f32 {
        self.ways.iter().map(|way| way.cost).fold(f32::INFINITY, f32::min) + HOPELESS
    }

    fn followed_by(&self, line: Wanted, pricing: &Pricing) -> Self {
        let limit = self.cost_limit();
        let is_hopeful = |way: &Way| way.cost <= limit;
        let skipped = self.ways.iter().position(is_hopeful).unwrap_or(0);
        let hopeful = &self.ways[skipped..=self.ways.iter().rposition(is_hopeful).unwrap_or(skipped)];
        let before: Vec<f32> = hopeful.iter().map(|way| if is_hopeful(way) { way.cost } else { NO_WAY.cost }).collect();
        let first = self.first + skipped;
        let way = |(to, (cost, pieces)): (usize, (f32, u32))| Way { cost, from: to - pieces as usize, to };
        let mut next = Self { first, ways: (first..).zip(pricing.cheapest(line, first, &before)).map(way).collect() };
        next.pass_unwritten_speech(pricing.track);
        next
    }

    fn pass_unwritten_speech(&mut self, track: &Track) {
        let limit = self.cost_limit();
        for (boundary, piece) in track.pieces.iter().enumerate().skip(self.first) {
            let Some(&way) = self.ways.get(boundary - self.first) else { break };
            if way.cost <= limit {
                self.offer(boundary + 1, Way { cost: way.cost + costs::unwritten(piece), ..way });
            }
        }
    }

    /// The boundary after which all speech is best left unwritten, and the whole cost.
    fn best_ending(&self, track: &Track) -> (usize, f32) {
        let mut rest: f32 = track.pieces[self.first..].iter().map(costs::unwritten).sum();
        let mut best = (self.first, f32::INFINITY);
        for (boundary, way) in (self.first..).zip(&self.ways) {
            if way.cost + rest < best.1 {
                best = (boundary, way.cost + rest);
            }
            rest -= track.pieces.get(boundary).map_or(0.0, costs::unwritten);
        }
        best
    }
}
