//! A voice in a wait that is too near the room's level to be taken for the speaker's, and too clear to be passed over.

use earwitness_model::call::{RecMs, Span, Spans};
use earwitness_model::error::Result;

use super::frames::Frames;
use super::room::sustained_db;
use super::voicing::{LEAD_MS, surely_voiced};
use super::{RATE_HZ, TAIL_MS, burst};
use crate::Lane;

/// A word that is lost in a shorter silence changes no wait by much.
const SHORTEST_WAIT_MS: i64 = 1500;
/// The edges of the speech on either side reach this far into a silence.
const EDGE_MS: i64 = 200;
/// People drop their voices by up to this much under their own peak.
const QUIETEST_DB: f32 = 28.0;
/// A short word has this much sound, and the network follows its voice for this long.
const SHORTEST_MS: i64 = 150;
const SHORTEST_VOICED_MS: i64 = 300;
/// With a voice in more of the silences than this, the room itself talks. Then only what is this far over it counts.
const TALKING_ROOM_PERCENT: i64 = 10;
const OVER_TALKING_ROOM_DB: f32 = 4.5;

/// `anyones_speech` is that of both channels.
pub fn find(lane: &Lane, frames: Frames, anyones_speech: &Spans<RecMs>) -> Result<Spans<RecMs>> {
    let talk = anyones_speech.extent(frames.whole()).unwrap_or_default();
    let waits = anyones_speech.gaps(talk).into_iter().filter(|gap| gap.len_ms() >= SHORTEST_WAIT_MS);
    let waits = Spans::joined(waits.map(|wait| wait.padded(-EDGE_MS, -EDGE_MS)), 0);
    let lowest_db = frames.levels.peak_db - QUIETEST_DB;
    let sound = frames.over(talk, |frame| frames.levels.audible_at(frame).max(lowest_db)).intersection(&waits);
    let sound = sound.filtered(|run| run.len_ms() >= burst::LEAST_SOUND_MS);
    let (mut reader, mut voiced) = (lane.reader_for_measuring()?, Vec::new());
    for span in sound.bridged(burst::PAUSE_MS).iter().flat_map(|span| span.chunks(burst::LONGEST_MS)) {
        if sound.covered_ms(span) >= SHORTEST_MS {
            let samples = reader.read_at_rate(span.padded(LEAD_MS, TAIL_MS), RATE_HZ)?;
            voiced.extend(surely_voiced(span, &samples, frames).within(span));
        }
    }
    let voiced = Spans::joined(voiced, 0).filtered(|&run| sound.covered_ms(run) >= SHORTEST_MS);
    let room_talks = voiced.total_ms() * 100 > waits.total_ms() * TALKING_ROOM_PERCENT;
    let stands_out =
        |run: Span<RecMs>| sustained_db(frames.within(run)) > frames.room_db(run.start) + OVER_TALKING_ROOM_DB;
    Ok(voiced.filtered(|&run| run.len_ms() >= SHORTEST_VOICED_MS && (!room_talks || stands_out(run))))
}
