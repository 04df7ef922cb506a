//! How loud a speaker's surroundings are.
//!
//! People take turns and a room does not. So what a channel holds while the other side speaks is mostly its room.

use earwitness_model::numbers::{median_by_weight, percentile_by_weight};
use serde::{Deserialize, Serialize};

use super::Activity;
use super::burst::vowel_level_db;
use super::frames::Frames;
use crate::{FRAME_MS, SILENCE_DB};

/// The room is measured by the second.
pub const BLOCK_FRAMES: usize = (1000 / FRAME_MS) as usize;
/// Someone is speaking in a second that comes this near to their channel's peak.
const SPEAKING_DB: f32 = 9.0;
/// With fewer seconds of listening, one interruption would pass for the room.
const FEWEST_SECONDS: usize = 6;
/// The room changes, so only this many of the nearest count.
const NEAREST_SECONDS: usize = 31;
/// The room's level is the one that this share of those seconds stay under.
const ROOM_SHARE: f32 = 0.85;
/// A second that is this much louder than the channel is while it listens holds its speaker, who is quieter than their peak.
const LOUDER_IN_PAUSES_DB: f32 = 15.0;
/// A voice peaks about this far over the level of its vowels.
const PEAK_OVER_VOWEL_DB: f32 = 4.0;
/// A channel that is at its peak in this share of the other side's speech, of which there is this much, is all room.
const DROWNED_SHARE: f32 = 0.8;
const FEWEST_DROWNED_SECONDS: usize = 15;

/// One channel, by the second.
#[expect(clippy::struct_field_names, reason = "the unit belongs in each name")]
pub struct Seconds<'a> {
    levels_db: &'a [f32],
    loudest_db: Vec<f32>,
    peak_db: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Room {
    /// The level that it reaches around each second.
    Measured(Vec<f32>),
    /// It is as loud as the speaker, who cannot be told from it by level.
    Drowning,
    /// The other side says too little to tell.
    Unknown,
}

impl<'a> Seconds<'a> {
    pub fn of(levels_db: &'a [f32], peak_db: f32) -> Self {
        let loudest = |second: &[f32]| second.iter().fold(SILENCE_DB, |top, &db| if db > top { db } else { top });
        Self { levels_db, loudest_db: levels_db.chunks(BLOCK_FRAMES).map(loudest).collect(), peak_db }
    }

    fn sustained_db(&self, second: usize) -> f32 {
        sustained_db(self.levels_db.chunks(BLOCK_FRAMES).nth(second).unwrap_or_default())
    }

    fn is_loud(&self, second: usize) -> bool {
        self.loudest_db.get(second).is_some_and(|&db| db > self.peak_db - SPEAKING_DB)
    }

    /// A word that begins or ends next door reaches into this second.
    fn is_near_loud(&self, second: usize) -> bool {
        (second.saturating_sub(1)..=second + 1).any(|near| self.is_loud(near))
    }
}

impl Room {
    pub fn of(own: &Seconds, other: &Seconds) -> Self {
        let seconds = own.loudest_db.len();
        let spoken_to: Vec<usize> = (0..seconds).filter(|&second| other.is_loud(second)).collect();
        let talked_through = spoken_to.iter().filter(|&&second| own.is_loud(second)).count();
        // A channel with nothing but line noise is always at its peak, and says nothing of when its side speaks.
        let other_pauses = spoken_to.len() * 10 < seconds * 9;
        if other_pauses
            && talked_through >= FEWEST_DROWNED_SECONDS
            && talked_through as f32 >= DROWNED_SHARE * spoken_to.len() as f32
        {
            return Self::Drowning;
        }
        let mut listening: Vec<usize> = spoken_to.iter().copied().filter(|&second| !own.is_near_loud(second)).collect();
        if listening.len() < FEWEST_SECONDS {
            // In a quick exchange the room shows only in the pauses.
            let while_spoken_to = spoken_to.iter().map(|&second| (own.sustained_db(second), 1.0));
            let usual_db = median_by_weight(while_spoken_to);
            let is_room =
                |second| usual_db.is_none_or(|usual_db| own.sustained_db(second) <= usual_db + LOUDER_IN_PAUSES_DB);
            listening = (0..seconds).filter(|&second| !own.is_near_loud(second) && is_room(second)).collect();
        }
        if listening.len() < FEWEST_SECONDS { Self::Unknown } else { Self::Measured(levels_around(&listening, own)) }
    }
}

/// A mix has no second channel, so its room is what it holds between the words that were `heard` without knowing it.
/// `None` when there are too few pauses.
pub fn of_mix_db(frames: Frames, heard: &Activity) -> Option<f32> {
    /// Pauses are short, so they are measured in pieces of this length, this far from any word.
    const PIECE_MS: i64 = 500;
    const EDGE_MS: i64 = 100;
    /// This share of the speech is no louder than the quieter party, and a room is at least this far under that.
    const QUIETER_PARTY_SHARE: f32 = 0.15;
    const UNDER_QUIETER_PARTY_DB: f32 = 14.0;
    let talk = heard.speech.extent(frames.whole())?;
    let pauses = heard.speech.union(&heard.steady).union(&heard.hiss).gaps(talk).into_iter();
    let pieces = pauses.flat_map(|pause| pause.padded(-EDGE_MS, -EDGE_MS).chunks(PIECE_MS));
    let pieces: Vec<_> = pieces.filter(|piece| piece.len_ms() == PIECE_MS).collect();
    let room_db =
        percentile_by_weight(pieces.iter().map(|&piece| (sustained_db(frames.within(piece)), 1.0)), ROOM_SHARE)?;
    let spoken = heard.speech.iter().map(|&span| (frames.top_db(span), span.len_ms() as f32));
    let loudest_room_db = percentile_by_weight(spoken, QUIETER_PARTY_SHARE)? - UNDER_QUIETER_PARTY_DB;
    (pieces.len() >= FEWEST_SECONDS).then_some(room_db.min(loudest_room_db))
}

/// The loudest that these frames get, leaving out clicks and knocks, which no word could be mistaken for.
pub fn sustained_db(levels_db: &[f32]) -> f32 {
    levels_db.iter().copied().fold(SILENCE_DB, f32::max).min(vowel_level_db(levels_db) + PEAK_OVER_VOWEL_DB)
}

/// For each second of the call, the room's level in the nearest of the `listening` seconds.
fn levels_around(listening: &[usize], own: &Seconds) -> Vec<f32> {
    let count = NEAREST_SECONDS.min(listening.len());
    let levels_db: Vec<f32> = listening.iter().map(|&second| own.sustained_db(second)).collect();
    let room_db = |window: &[f32]| {
        *window.to_vec().select_nth_unstable_by((count as f32 * ROOM_SHARE) as usize - 1, f32::total_cmp).1
    };
    let by_window: Vec<f32> = levels_db.windows(count).map(room_db).collect();
    let window_around = |second: usize| listening.partition_point(|&at| at < second).saturating_sub(count / 2);
    (0..own.loudest_db.len()).map(|second| by_window[window_around(second).min(by_window.len() - 1)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A minute of ten-second turns.
    fn turns(first_db: f32, second_db: f32) -> Vec<f32> {
        (0..6000).map(|frame| if frame / 1000 % 2 == 0 { first_db } else { second_db }).collect()
    }

    fn room(own: &[f32], other: &[f32]) -> Room {
        let peak_db = |levels: &[f32]| levels.iter().copied().fold(SILENCE_DB, f32::max);
        Room::of(&Seconds::of(own, peak_db(own)), &Seconds::of(other, peak_db(other)))
    }

    #[test]
    fn the_room_is_what_is_heard_while_the_other_side_speaks() {
        let mut caller = turns(-38.0, -15.0);
        // An interruption is not the room.
        caller[300..600].fill(-15.0);
        let Room::Measured(levels_db) = room(&caller, &turns(-15.0, -90.0)) else { panic!("not measured") };
        assert_eq!(levels_db.iter().map(|&db| db as i32).collect::<Vec<_>>(), [-38; 60]);
    }

    #[test]
    fn a_channel_that_never_quietens_is_drowned_and_its_partner_is_not() {
        let (caller, agent) = (turns(-19.0, -15.0), turns(-15.0, -90.0));
        assert!(matches!([room(&caller, &agent), room(&agent, &caller)], [Room::Drowning, Room::Measured(_)]));
    }

    #[test]
    fn a_speaker_who_is_once_far_louder_is_not_their_own_room() {
        let mut own: Vec<f32> = (0..3000).map(|frame| if frame / 100 % 3 == 0 { -80.0 } else { -28.0 }).collect();
        let other: Vec<f32> = (0..3000).map(|frame| if frame % 600 < 100 { -15.0 } else { -80.0 }).collect();
        own[100..300].fill(-8.0);
        let Room::Measured(levels_db) = room(&own, &other) else { panic!("not measured") };
        assert!(levels_db.iter().all(|&db| db < -70.0), "{levels_db:?}");
    }

    #[test]
    fn a_short_call_does_not_tell() {
        assert!(matches!(room(&[-20.0; 800], &[-15.0; 800]), Room::Unknown));
    }
}
