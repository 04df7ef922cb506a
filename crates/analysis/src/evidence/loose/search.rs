//! Finds the cheapest way to lay lines on a track, in order and using no speech twice.

use earwitness_model::call::Span;

use super::costs::{self, Wanted};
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
    let mut after_line = vec![start];
    for &line in lines {
        let next = after_line[after_line.len() - 1].followed_by(line, track);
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

    fn cost_to(&self, boundary: usize) -> f32 {
        self.ways.get(boundary - self.first).unwrap_or(&NO_WAY).cost
    }

    fn cost_limit(&self) -> f32 {
        self.ways.iter().map(|way| way.cost).fold(f32::INFINITY, f32::min) + HOPELESS
    }

    fn followed_by(&self, line: Wanted, track: &Track) -> Self {
        let limit = self.cost_limit();
        let hopeful = || (self.first..).zip(&self.ways).filter(|(_, way)| way.cost <= limit);
        let mut next = Self { first: hopeful().next().map_or(self.first, |(boundary, _)| boundary), ways: Vec::new() };
        for (from, way) in hopeful() {
            next.offer(from, Way { cost: way.cost + line.unspoken(), from, to: from });
            next.offer_each_length(line, track, from, way.cost);
        }
        next.pass_unwritten_speech(track);
        next
    }

    fn offer_each_length(&mut self, line: Wanted, track: &Track, from: usize, cost_before: f32) {
        let Some(first) = track.pieces.get(from) else { return };
        let (mut cost, mut speech_ms) = (cost_before + line.starting_at(first), 0.0);
        let longest_ms = line.longest_ms();
        for last in from..track.pieces.len() {
            let piece = &track.pieces[last];
            if last > from {
                cost += costs::inner_pause(piece);
            }
            cost += line.holding(piece);
            speech_ms += piece.span.len_ms() as f32;
            let unstamped_cost = cost + line.lasting(speech_ms) + costs::edge(track.pause_after_ms(last));
            // A stamp only adds to the cost, and takes longest to work out.
            if unstamped_cost < self.cost_to(last + 1) {
                let span = Span { start: first.span.start, end: piece.span.end };
                self.offer(last + 1, Way { cost: unstamped_cost + line.stamped_on(span), from, to: last + 1 });
            }
            if speech_ms > longest_ms {
                break;
            }
        }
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
