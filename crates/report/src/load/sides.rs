//! A file for each side, when the two cannot be on one clock.

use earwitness_audio::{FRAME_MS, Recording};
use earwitness_model::call::{Side, Speaker};
use earwitness_model::files::file_name;
use earwitness_model::source::{Doubt, Media, Source};
use earwitness_model::text::length;

/// A recorder may stop one side this much sooner than the other.
const ORDINARY_DIFFERENCE_MS: i64 = 5000;
/// One party seldom speaks for more of a call than this.
const LEAST_LENGTH_PERCENT: i64 = 60;

/// The call with only its longer side, if the other is far shorter. Such a file holds one party's lines end to
/// end, and laid beside the other it would counterfeit talk-over.
pub fn without_short_side(source: &Source, recording: &Recording) -> Option<Source> {
    let Media::Two { agent, caller } = &recording.media else { return None };
    let length_ms = |side| recording.lane(side).envelope.level_db.len() as i64 * FRAME_MS;
    let mut sides = [(length_ms(Side::Right), Speaker::Agent, agent), (length_ms(Side::Left), Speaker::Caller, caller)];
    sides.sort_by_key(|(length_ms, ..)| *length_ms);
    let [(short_ms, _, short), (long_ms, speaker, long)] = sides;
    if 100 * short_ms >= LEAST_LENGTH_PERCENT * long_ms || long_ms - short_ms <= ORDINARY_DIFFERENCE_MS {
        return None;
    }
    let (short, kept) = (file_name(&short.path), file_name(&long.path));
    let (short_length, long_length) = (length(short_ms), length(long_ms));
    let why = format!(
        "{short} lasts {short_length} and {kept} {long_length}, so they are not on one clock and only {kept} was used"
    );
    let mut source = Source { media: Some(Media::One(long.clone())), only_speaker: Some(speaker), ..source.clone() };
    source.doubts.push(Doubt::Pairing(why));
    Some(source)
}
