//! How unlikely it is that a line was spoken on a stretch of speech. A cost of 1 is about one ordinary surprise.

use earwitness_model::call::{Span, Speaker};

use super::stamps::Expected;
use super::track::Piece;

/// A line's length differs from what its letters suggest by about this much, and this share of itself.
const LENGTH_SPREAD_MS: f32 = 250.0;
const LENGTH_SPREAD_SHARE: f32 = 0.16;
/// Lines begin and end at pauses. One this long is as good as any.
const CLEAR_PAUSE_MS: f32 = 600.0;
const EDGE_WITHOUT_PAUSE: f32 = 2.5;
/// A longer pause inside a line costs this much a second, up to a limit.
const ORDINARY_PAUSE_MS: f32 = 800.0;
const INNER_PAUSE_PER_S: f32 = 1.2;
const DEAREST_INNER_PAUSE: f32 = 6.0;
/// The other party took a turn inside the line.
const INNER_TURN: f32 = 2.0;
/// The transcript and the recording disagree on whether the other party spoke just before the line.
pub const WRONG_ORDER: f32 = 1.5;
/// Live transcripts miss speech, and hold lines that were never spoken.
const UNWRITTEN_SPEECH_PER_S: f32 = 0.9;
const UNSPOKEN_LINE: f32 = 4.0;
const UNSPOKEN_LINE_PER_S: f32 = 0.9;
/// With no limit, the wordier party would be given the only channel that has any speech.
const DEAREST_UNSPOKEN_LINE: f32 = 6.0;
/// Dearer than leaving the speech unwritten, so that a line takes the other voice only when it has no other place.
const WRONG_VOICE_PER_S: f32 = 1.5;
const STAMP_SPREAD_MS: f32 = 800.0;
const STAMP_WEIGHT: f32 = 1.5;
/// What a stamp costs when nothing can be said of it.
const UNUSED_STAMP: f32 = 2.5;

/// What is known of a line before it is placed.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub speaker: Speaker,
    pub speech_ms: f32,
    /// Whether the line before it is the other party's.
    pub follows_other: bool,
    pub stamp: Option<Expected>,
}

impl Wanted {
    /// No stretch with more speech than this is tried.
    pub fn longest_ms(self) -> f32 {
        self.speech_ms + 5.0 * self.spread_ms()
    }

    fn spread_ms(self) -> f32 {
        LENGTH_SPREAD_MS + LENGTH_SPREAD_SHARE * self.speech_ms
    }

    pub fn starting_at(self, piece: &Piece) -> f32 {
        let is_out_of_order = piece.follows_other.is_some_and(|follows| follows != self.follows_other);
        edge(piece.pause_before_ms) + if is_out_of_order { WRONG_ORDER } else { 0.0 }
    }

    #[inline]
    pub fn lasting(self, speech_ms: f32) -> f32 {
        let spreads = (speech_ms - self.speech_ms).abs() / self.spread_ms();
        // Beyond two spreads the cost grows slowly, since a line may have been cut short or partly transcribed.
        if spreads < 2.0 { spreads * spreads / 2.0 } else { 2.0 * spreads - 2.0 }
    }

    /// What its stamp says against `span`.
    pub fn stamped_on(self, span: Span) -> f32 {
        self.stamp.map_or(0.0, |stamp| missed_stamp(stamp.error_ms(span)))
    }

    pub fn unspoken(self) -> f32 {
        let line = (UNSPOKEN_LINE + UNSPOKEN_LINE_PER_S * self.speech_ms / 1000.0).min(DEAREST_UNSPOKEN_LINE);
        line + self.stamp.map_or(0.0, |_| UNUSED_STAMP)
    }
}

/// For a line of `speaker` to take `piece`.
pub fn holding(speaker: Speaker, piece: &Piece) -> f32 {
    let is_wrong_voice = piece.voice == Some(speaker.other());
    if is_wrong_voice { WRONG_VOICE_PER_S * piece.span.len_ms() as f32 / 1000.0 } else { 0.0 }
}

pub fn unused_stamps(count: usize) -> f32 {
    UNUSED_STAMP * count as f32
}

fn missed_stamp(error_ms: i64) -> f32 {
    let spreads = error_ms as f32 / STAMP_SPREAD_MS;
    // `ln_1p` is more exact than a cost needs, and much slower.
    STAMP_WEIGHT * (1.0 + spreads * spreads).ln()
}

pub fn edge(pause_ms: i64) -> f32 {
    EDGE_WITHOUT_PAUSE * (1.0 - pause_ms as f32 / CLEAR_PAUSE_MS).max(0.0)
}

/// For running on into `piece`.
pub fn inner_pause(piece: &Piece) -> f32 {
    let excess_s = (piece.pause_before_ms as f32 - ORDINARY_PAUSE_MS).max(0.0) / 1000.0;
    (excess_s * INNER_PAUSE_PER_S).min(DEAREST_INNER_PAUSE)
        + if piece.follows_other == Some(true) { INNER_TURN } else { 0.0 }
}

pub fn unwritten(piece: &Piece) -> f32 {
    UNWRITTEN_SPEECH_PER_S * piece.span.len_ms() as f32 / 1000.0
}
