//! Tells the two parties of a mono mix apart by their voices.
//!
//! 1. [`stretch`] cuts the speech into stretches of a second or so, and takes each one's [`Print`].
//! 2. [`grouping`] finds the voices among them, and [`parties`] says which voices are one party's.
//! 3. Each stretch then leans towards a side. That much is cached, since it does not depend on the log.
//! 4. [`Leanings::settle`] adds what the log or the words say, and [`separated`] makes a lane of each side.
//!
//! The sides are named as a stereo file's are by default: the right is the party that seems to have answered the phone.

mod grouping;
mod parties;
mod path;
mod print;
mod separated;
mod stretch;
#[cfg(test)]
mod tests;

use earwitness_model::call::{RecMs, Side, Span, Spans};
use earwitness_model::error::Result;
pub use print::Print;
use serde::{Deserialize, Serialize};

use crate::Lane;

/// A long stretch leans about 0.2 towards its own side. The log or the words add this much, which decides only a close case.
const HINT: f32 = 0.05;
/// A stretch that is only presumed to be a side's leans this much, so that the words can overrule it.
const PRESUMED: f32 = 0.025;
/// A turn that leans less than this in all could be either party's.
const SURE: f32 = 0.02;
/// With more of the speech in doubt than this, the parties have not been told apart.
const MOST_UNSURE_PERCENT: i64 = 15;
/// Stretches of one side with a shorter pause between them are one turn.
const SAME_TURN_MS: i64 = 500;

/// Whose each stretch of a mix sounds like.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leanings {
    /// In order. Each leans to the right by how much more it is like that side, or to the left if that is negative.
    stretches: Vec<(Span<RecMs>, f32)>,
    /// Of each side's main voice, the left first.
    pub prints: [Print; 2],
    /// The speech before or after the talk that is in neither party's voice. It is presumed to be the right side's.
    pub strangers: Spans<RecMs>,
}

/// The speech of a mix, shared out.
#[derive(Clone, Debug, Default)]
pub struct Shares {
    /// The left side's and the right's.
    pub speech: [Spans<RecMs>; 2],
    /// The part of it that may be the other side's.
    pub unsure: Spans<RecMs>,
    /// The part of it whose voice alone is enough to say whose it is.
    pub plain: Spans<RecMs>,
}

impl Leanings {
    /// `None` when the mix does not hold two voices that take turns.
    pub(crate) fn of(mix: &Lane, speech: &Spans<RecMs>) -> Result<Option<Self>> {
        let stretches = stretch::measure(mix, speech)?;
        Ok(parties::leanings(&stretches, grouping::voice_of_each(&stretches)))
    }

    /// `hints` are where the log or the words have the left side and the right speaking, and may be empty.
    pub fn settle(&self, hints: &[Spans<RecMs>; 2]) -> Shares {
        let with_hints = |&(span, leaning): &(Span<RecMs>, f32)| {
            let [left_ms, right_ms] = hints.each_ref().map(|hint| hint.covered_ms(span));
            (span, leaning + HINT * (right_ms - left_ms) as f32 / span.len_ms() as f32)
        };
        let leanings: Vec<(Span<RecMs>, f32)> = self.stretches.iter().map(with_hints).collect();
        let scores: Vec<_> = leanings.iter().map(|&(span, leaning)| (span, vec![0.0, leaning])).collect();
        let sides = path::likeliest(&scores).into_iter().map(|side| [Side::Left, Side::Right][side]);
        let sided: Vec<_> = sides.zip(leanings).map(|(side, (span, leaning))| (side, span, leaning)).collect();
        let of = |side| Spans::joined(sided.iter().filter(|it| it.0 == side).map(|it| it.1), 0);
        let turns = sided.chunk_by(|a, b| a.0 == b.0 && b.1.start - a.1.end < SAME_TURN_MS);
        let unsure = turns.filter(|turn| turn.iter().map(|it| it.2).sum::<f32>().abs() < SURE);
        let plain = self.stretches.iter().filter(|(_, leaning)| leaning.abs() > PRESUMED);
        Shares {
            speech: [of(Side::Left), of(Side::Right)],
            unsure: Spans::joined(unsure.flatten().map(|it| it.1), 0),
            plain: Spans::joined(plain.map(|it| it.0), 0),
        }
    }
}

impl Shares {
    /// Whether each side has speech, and little of it is in doubt.
    pub fn is_clear(&self) -> bool {
        let [left, right] = &self.speech;
        !left.is_empty()
            && !right.is_empty()
            && self.unsure.total_ms() * 100 <= (left.total_ms() + right.total_ms()) * MOST_UNSURE_PERCENT
    }
}
