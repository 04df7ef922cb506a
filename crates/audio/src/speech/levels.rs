//! What is quiet and what is loud on one channel, whatever the recording's gain.

use serde::{Deserialize, Serialize};

use super::Sensitivity;
use super::room::{self, Room, Seconds};
use crate::{FRAME_MS, SILENCE_DB};

/// Fixed levels are meant for a channel that peaks here. In a quieter one they are lowered by as much.
const USUAL_PEAK_DBFS: f32 = -18.0;
/// But by no more than this, or an empty line's noise would be raised into sound.
const MOST_LOWERING_DB: f32 = 25.0;
/// A channel that peaks further under the other holds no party of its own, and gets the other's levels.
const QUIETEST_PARTY_DB: f32 = 36.0;
/// A channel that is noise from end to end has no floor of its own, and must still count as loud.
const HIGHEST_FLOOR_DBFS: f32 = -28.0;
/// Sound that stays under this level, or this far under its channel's peak, may be typing or breath.
const WEAK_DBFS: f32 = -38.0;
const WEAK_UNDER_PEAK_DB: f32 = 15.0;
const BLOCK_FRAMES: usize = 10;
/// Speech dips between syllables; whatever stays up for this long is a steady sound under it.
const STEADY_MS: i64 = 2000;
/// The steady level is a minimum, so it lies this far under the noise's own level.
const STEADY_MARGIN_DB: f32 = 2.0;
/// However loud the room, its level is taken to be this far under the peak, so that the speaker still counts.
const LOUDEST_ROOM_DB: f32 = 16.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Levels {
    /// The 10th percentile.
    pub floor_db: f32,
    /// The 99th percentile.
    pub peak_db: f32,
    /// Over this, a frame is audible and near enough to the peak to be the speaker's.
    pub clear_db: f32,
    /// Over this, sound is too loud to be typing or breath.
    pub strong_db: f32,
    /// How far fixed levels are moved for this channel's gain: zero or less.
    pub gain_db: f32,
    /// For each block of frames, the level over which a frame can be heard at all.
    audible_db: Vec<f32>,
    room: Room,
}

impl Levels {
    /// The levels of both channels, each of which tells when the other's speaker is listening.
    pub fn of_pair(channels: [&[f32]; 2], sensitivity: Sensitivity) -> [Self; 2] {
        let ranges = channels.map(floor_and_peak);
        let loudest_db = ranges[0].1.max(ranges[1].1);
        let seconds = [0, 1].map(|side| Seconds::of(channels[side], ranges[side].1));
        [0, 1].map(|own| {
            let peak_db = ranges[own].1;
            let gain_db = gain_db(if peak_db >= loudest_db - QUIETEST_PARTY_DB { peak_db } else { loudest_db });
            Self::new(channels[own], ranges[own], gain_db, Room::of(&seconds[own], &seconds[1 - own]), sensitivity)
        })
    }

    /// With no room, since a mix has no second channel by which to measure it.
    pub fn of_mix(levels_db: &[f32], sensitivity: Sensitivity) -> Self {
        let range = floor_and_peak(levels_db);
        Self::new(levels_db, range, gain_db(range.1), Room::Unknown, sensitivity)
    }

    fn new(
        frames: &[f32],
        (floor_db, peak_db): (f32, f32),
        gain_db: f32,
        room: Room,
        sensitivity: Sensitivity,
    ) -> Self {
        let over_floor_db = floor_db.min(HIGHEST_FLOOR_DBFS) + sensitivity.over_floor_db;
        let quietest_db = over_floor_db.max(sensitivity.audible_dbfs + gain_db);
        let audible = |steady_db: f32| quietest_db.max(steady_db + STEADY_MARGIN_DB + sensitivity.over_floor_db);
        Self {
            floor_db,
            peak_db,
            clear_db: quietest_db.max(peak_db - sensitivity.under_peak_db),
            strong_db: quietest_db.max(WEAK_DBFS + gain_db).max(peak_db - WEAK_UNDER_PEAK_DB),
            gain_db,
            audible_db: steady_levels(frames).into_iter().map(audible).collect(),
            room,
        }
    }

    /// With a room that is `room_db` throughout.
    pub fn in_room(&self, room_db: f32) -> Self {
        let seconds = (self.audible_db.len() * BLOCK_FRAMES).div_ceil(room::BLOCK_FRAMES);
        Self { room: Room::Measured(vec![room_db; seconds]), ..self.clone() }
    }

    /// A mix's levels, with the peak of the one party whose speech has these frames.
    pub fn of_one_party(&self, spoken_db: &[f32]) -> Self {
        Self { peak_db: floor_and_peak(spoken_db).1, ..self.clone() }
    }

    /// Measures the room again, once an echo that passed for it or for the other speaker has been cut out.
    pub fn remeasure_room(&mut self, own: &[f32], other: &[f32]) {
        let [own, other] = [own, other].map(|levels_db| Seconds::of(levels_db, floor_and_peak(levels_db).1));
        self.room = Room::of(&own, &other);
    }

    /// Over this, a frame stands out from the line's noise and from any steady sound.
    pub fn audible_at(&self, frame: usize) -> f32 {
        self.audible_db[frame / BLOCK_FRAMES]
    }

    /// Up to this, a frame may be the room: a television, traffic, other people.
    pub fn room_at(&self, frame: usize) -> f32 {
        let measured_db = match &self.room {
            Room::Measured(by_second) => by_second.get(frame / room::BLOCK_FRAMES).copied().unwrap_or(SILENCE_DB),
            Room::Drowning => self.peak_db,
            Room::Unknown => SILENCE_DB,
        };
        measured_db.min(self.peak_db - LOUDEST_ROOM_DB)
    }

    /// Whether the channel is about as loud while the other side speaks as it ever is.
    pub fn is_drowned(&self) -> bool {
        matches!(self.room, Room::Drowning)
    }
}

fn gain_db(peak_db: f32) -> f32 {
    (peak_db - USUAL_PEAK_DBFS).clamp(-MOST_LOWERING_DB, 0.0)
}

/// To half a decibel, by counting, which needs no copy of a long call's levels.
fn floor_and_peak(levels_db: &[f32]) -> (f32, f32) {
    let mut counts = [0_usize; 256];
    for level in levels_db {
        counts[usize::from(((level - SILENCE_DB) * 2.0) as u8)] += 1;
    }
    let percentile = |share: f32| {
        let mut below = 0;
        let reaches = |count: &usize| {
            below += count;
            below as f32 >= share * levels_db.len() as f32
        };
        SILENCE_DB + counts.iter().position(reaches).unwrap_or(0) as f32 / 2.0
    };
    (percentile(0.10), percentile(0.99))
}

/// For each block, the highest level that some whole window around it stays above.
fn steady_levels(levels_db: &[f32]) -> Vec<f32> {
    let window = (STEADY_MS / FRAME_MS) as usize / BLOCK_FRAMES;
    let lowest = |levels: &[f32]| levels.iter().fold(f32::MAX, |low, &level| if level < low { level } else { low });
    let blocks: Vec<f32> = levels_db.chunks(BLOCK_FRAMES).map(lowest).collect();
    let mut steady = vec![SILENCE_DB; blocks.len()];
    for (first, level) in blocks.windows(window).map(lowest).enumerate() {
        // A block's minimum misses the part of it in which the sound starts or stops, so the edges get it too.
        for block in &mut steady[first.saturating_sub(1)..blocks.len().min(first + window + 1)] {
            *block = if level > *block { level } else { *block };
        }
    }
    steady
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten seconds in which every other tenth of a second is at `loud_db`.
    fn pulsing(loud_db: f32, quiet_db: f32) -> Vec<f32> {
        (0..1000).map(|frame| if frame / 10 % 2 == 0 { loud_db } else { quiet_db }).collect()
    }

    #[test]
    fn a_quiet_recording_gets_lower_thresholds_by_as_much() {
        let [usual, quiet] =
            [0.0, -20.0].map(|gain| Levels::of_mix(&pulsing(gain - 18.0, -100.0), Sensitivity::default()));
        assert_eq!([usual.audible_at(0), quiet.audible_at(0)].map(|db| db as i32), [-55, -75]);
    }

    #[test]
    fn a_quiet_party_is_raised_and_a_channel_far_under_the_other_is_not() {
        let [quiet, _] = Levels::of_pair([&pulsing(-45.0, -100.0), &pulsing(-15.0, -100.0)], Sensitivity::default());
        assert_eq!(quiet.audible_at(0) as i32, -80);
        let [faint, _] = Levels::of_pair([&pulsing(-75.0, -100.0), &pulsing(-15.0, -100.0)], Sensitivity::default());
        assert!(faint.audible_at(0) > faint.peak_db);
    }

    #[test]
    fn a_steady_sound_raises_the_threshold_only_while_it_lasts() {
        let mut frames = pulsing(-18.0, -80.0);
        frames[500..800].fill(-40.0);
        let levels = Levels::of_mix(&frames, Sensitivity::default());
        assert_eq!([100, 600, 900].map(|frame| levels.audible_at(frame) as i32), [-55, -30, -55]);
    }
}
