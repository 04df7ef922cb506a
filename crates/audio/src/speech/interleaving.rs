//! Two sounds that take turns on one channel, a packet each.
//!
//! A voice is more like itself one packet later than two. When two take turns, it is the other way round.

use earwitness_model::call::{RecMs, Span};
use serde::{Deserialize, Serialize};

use super::Burst;
use super::frames::Frames;
use crate::FRAME_MS;

/// Each usual length of a packet in frames, and how many times further the level must move over one than over two.
/// In 1,368 stretches of recorded speech it was at most 0.88, 1.15 and 1.25 times; syllables come near longer packets.
const PACKETS: [(usize, f32); 3] = [(2, 1.15), (3, 1.4), (4, 1.45)];
/// A word or two can have any rhythm.
const FEWEST_FRAMES: usize = 150;
/// Pauses are taken to be no deeper than this, so that the line's noise has no say.
const RANGE_DB: f32 = 40.0;
/// A level that moves less than this from packet to packet is one held sound, whose ripple can have any period.
const LEAST_STEP_DB: f32 = 3.0;
/// A tone has its pitch nearly throughout. Voices that are cut this finely often show none.
const TONE_PITCHED_SHARE: f32 = 0.8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Interleaved {
    pub span: Span<RecMs>,
    pub packet_ms: i64,
}

impl Interleaved {
    /// Only for sound that is as loud as the speaker, and is no tone or hum.
    pub(super) fn of(burst: &Burst, frames: Frames) -> Option<Self> {
        let is_tone = burst.timbre.pitched_share >= TONE_PITCHED_SHARE && !burst.timbre.pitch_moves();
        if burst.level_db <= frames.levels.strong_db || is_tone {
            return None;
        }
        Some(Self { span: burst.span, packet_ms: packet_ms(frames.within(burst.span))? })
    }
}

/// The length of the packets, if the sound with these frames is two that alternate.
fn packet_ms(levels_db: &[f32]) -> Option<i64> {
    if levels_db.len() < FEWEST_FRAMES {
        return None;
    }
    let lowest_db = levels_db.iter().copied().fold(f32::MIN, f32::max) - RANGE_DB;
    let step_db = |frames: usize| {
        let steps =
            levels_db.iter().zip(&levels_db[frames..]).map(|(a, b)| (a.max(lowest_db) - b.max(lowest_db)).abs());
        steps.sum::<f32>() / (levels_db.len() - frames) as f32
    };
    let alternates = |&(frames, ratio): &(usize, f32)| step_db(frames) > LEAST_STEP_DB.max(ratio * step_db(2 * frames));
    PACKETS.into_iter().find(alternates).map(|(frames, _)| frames as i64 * FRAME_MS)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The level of a voice whose syllables are this many frames long.
    fn voice(syllable_frames: f32, frame: usize) -> f32 {
        -30.0 + 12.0 * (std::f32::consts::TAU * frame as f32 / syllable_frames).sin()
    }

    fn two_voices(packet_frames: usize) -> Vec<f32> {
        let level = |frame: usize| voice([25.0, 33.0][frame / packet_frames % 2], frame / 2);
        (0..400).map(level).collect()
    }

    #[test]
    fn two_voices_in_turn_give_their_packets_length_and_one_voice_gives_none() {
        assert_eq!([packet_ms(&two_voices(2)), packet_ms(&two_voices(4))], [Some(20), Some(40)]);
        assert_eq!(packet_ms(&(0..400).map(|frame| voice(19.0, frame)).collect::<Vec<_>>()), None);
    }
}
