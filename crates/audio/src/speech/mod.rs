//! Where each channel holds sound, which of that sound is its speaker's speech, and what it sounds like.
//!
//! This is the only place where a diagnosis reads samples. Each channel goes through these steps:
//!
//! 1. [`levels`] and [`room`] find what is quiet and what is loud, and [`echo`] takes out the other channel's copy.
//! 2. [`burst`] finds the stretches that stand out from the room. [`timbre`] and [`waveform`] measure their samples,
//!    and [`interleaving`] their levels.
//! 3. [`voicing`] says which parts of a burst are a voice, and [`words`] which of those are the speaker's.
//! 4. [`noise`] finds the loud sound that is left, and [`tones`] the keys, rings and beeps.
//! 5. Once both channels' speech is known, [`unsure`] looks in the silences for a quiet word that may have been missed.

mod burst;
mod echo;
mod frames;
mod interleaving;
mod levels;
mod noise;
mod room;
mod sensitivity;
#[cfg(test)]
mod signals;
mod speed;
mod timbre;
mod tones;
mod unsure;
mod voicing;
mod waveform;
mod words;

use std::sync::Arc;

pub use burst::Burst;
use earwitness_model::call::{RecMs, Side, Span, Spans};
use earwitness_model::error::Result;
use earwitness_model::panics::contained;
pub use echo::Echo;
use frames::Frames;
pub use interleaving::Interleaved;
pub use levels::Levels;
pub use sensitivity::Sensitivity;
use serde::{Deserialize, Serialize};
pub use speed::{Manner, WrongSpeed};
use timbre::TimbreMeter;
pub use tones::Tones;
use voicing::{LEAD_MS, VoiceFinder};
use waveform::Peaks;

use crate::voices::Leanings;
use crate::{Lane, LaneReader, Recording};

/// Samples are measured at the rate of a phone line, so that a wider recording gives the same answer.
pub(crate) const RATE_HZ: u32 = 8000;
/// A stop consonant's silence. A gap this short is inside speech.
const CONSONANT_MS: i64 = 120;
/// The network gets this much audio after a burst, in which a word's end may be hidden under the room.
const TAIL_MS: i64 = 150;
/// Level sound is hiss when no more than this share of it has a pitch. This much of it is enough to tell.
const HISS_PITCHED_SHARE: f32 = 0.2;
const HISS_SAMPLE_MS: i64 = 4000;
/// From this length on, a recording's two channels are measured at once.
const TWO_THREADS_MS: i64 = 60_000;

/// All that is measured of one channel, on the recording's clock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activity {
    pub levels: Levels,
    /// Speech, and whatever else is about as loud, except echo.
    pub sound: Spans<RecMs>,
    pub speech: Spans<RecMs>,
    /// Sound that may or may not be this speaker's speech. No wait that it touches can be measured.
    pub unsure: Spans<RecMs>,
    /// The bursts that are mostly speech, in order.
    pub spoken_bursts: Vec<Burst>,
    /// Loud sound that goes on with hardly a gap and is not speech: a tone, music, hiss.
    pub steady: Spans<RecMs>,
    /// Loud, level sound that has no pitch.
    pub hiss: Spans<RecMs>,
    pub tones: Tones,
    /// In order. Such sound may or may not pass for speech.
    pub interleaved: Vec<Interleaved>,
    /// The other channel's copy on this one, and where it would have passed for speech.
    pub echo: Option<(Echo, Spans<RecMs>)>,
}

/// A recording with the activity of its channels, which depends on neither its log nor its layout.
#[derive(Debug)]
pub struct Measured {
    pub recording: Arc<Recording>,
    /// The left and the right channel's; the same twice for a mix.
    pub activity: [Arc<Activity>; 2],
    /// Set for a mix in which two voices take turns.
    pub leanings: Option<Leanings>,
    /// The mix that its two lanes were made from, if they were.
    pub mix: Option<Arc<Self>>,
}

impl Measured {
    /// Fails if the file can no longer be read.
    pub fn of(mut recording: Recording, sensitivity: Sensitivity) -> Result<Self> {
        let activity = detect(&recording, sensitivity)?.map(Arc::new);
        let mix = recording.is_mixed().then(|| recording.lane(Side::Left));
        let leanings = mix.map(|mix| Leanings::of(mix, &activity[0].speech)).transpose()?.flatten();
        recording.forget_samples();
        Ok(Self { recording: Arc::new(recording), activity, leanings, mix: None })
    }
}

fn detect(recording: &Recording, sensitivity: Sensitivity) -> Result<[Activity; 2]> {
    let [left, right] = [Side::Left, Side::Right].map(|side| recording.lane(side));
    if recording.is_mixed() {
        let mix = activity_of_mix(left, sensitivity)?;
        return Ok([mix.clone(), mix]);
    }
    let recorded = [left, right].map(|lane| lane.envelope.level_db.as_slice());
    let mut levels = Levels::of_pair(recorded, sensitivity);
    let frames = [0, 1].map(|side| Frames { level_db: recorded[side], levels: &levels[side] });
    let echoes = [0, 1].map(|side| Echo::find(frames[1 - side], frames[side]));
    let without_echo = [0, 1].map(|side| echoes[side].map(|echo| echo.removed(recorded[1 - side], recorded[side])));
    let own = [0, 1].map(|side| without_echo[side].as_deref().unwrap_or(recorded[side]));
    if echoes.iter().any(Option::is_some) {
        levels[0].remeasure_room(own[0], own[1]);
        levels[1].remeasure_room(own[1], own[0]);
    }
    let channel = |side: usize, lane: &Lane| -> Result<Activity> {
        let frames = Frames { level_db: own[side], levels: &levels[side] };
        let echo = echoes[side].map(|echo| (echo, audible_echo(recorded[side], frames, sensitivity)));
        Ok(Activity { echo, ..contained(&lane.file.path, || activity(lane, frames, sensitivity))? })
    };
    let (left, right) = if recording.duration_ms < TWO_THREADS_MS {
        (channel(0, left), channel(1, right))
    } else {
        at_once(|| channel(0, left), || channel(1, right))
    };
    let mut both = [left?, right?];
    let anyones_speech = both[0].speech.union(&both[1].speech);
    for side in [Side::Left, Side::Right] {
        let frames = Frames { level_db: own[side as usize], levels: &levels[side as usize] };
        both[side as usize].unsure = unsure::find(recording.lane(side), frames, &anyones_speech)?;
    }
    Ok(both)
}

/// The room shows only once the speech is known, so a mix from a noisy one is measured twice.
fn activity_of_mix(mix: &Lane, sensitivity: Sensitivity) -> Result<Activity> {
    let (level_db, mut levels) = (&mix.envelope.level_db, Levels::of_mix(&mix.envelope.level_db, sensitivity));
    let mut heard = activity(mix, Frames { level_db, levels: &levels }, sensitivity)?;
    let room_db = room::of_mix_db(Frames { level_db, levels: &levels }, &heard);
    if let Some(room_db) = room_db.filter(|&room_db| room_db + frames::WELL_OVER_ROOM_DB > levels.clear_db) {
        levels = levels.in_room(room_db);
        let over_room = activity(mix, Frames { level_db, levels: &levels }, sensitivity)?;
        // Soft syllables under the room's level are still the speaker's, when they lie inside a burst.
        let inside = heard.speech.intersection(&over_room.speech.bridged(burst::PAUSE_MS));
        heard =
            Activity { speech: over_room.speech.union(&inside), sound: over_room.sound.union(&inside), ..over_room };
    }
    Ok(Activity { unsure: unsure::find(mix, Frames { level_db, levels: &levels }, &heard.speech)?, ..heard })
}

/// On a thread of its own, since the shared pool may be busy with a whole folder while someone waits for this call.
fn at_once<T: Send>(first: impl FnOnce() -> T + Send, second: impl FnOnce() -> T) -> (T, T) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// Where what was cut out of `recorded_db` would have passed for speech.
fn audible_echo(recorded_db: &[f32], own: Frames, sensitivity: Sensitivity) -> Spans<RecMs> {
    let recorded = Frames { level_db: recorded_db, ..own };
    let cut_out = recorded.over(recorded.whole(), |frame| own.level_db[frame].max(own.levels.clear_db));
    cut_out.filtered(|run| run.len_ms() >= sensitivity.min_speech_ms.into())
}

fn activity(lane: &Lane, frames: Frames, sensitivity: Sensitivity) -> Result<Activity> {
    let (mut reader, mut meter) = (lane.reader_for_measuring()?, TimbreMeter::new());
    let mut finder = VoiceFinder::default();
    let (mut phrases, mut bursts, mut interleaved) = (Vec::new(), Vec::new(), Vec::new());
    for span in burst::find(frames) {
        let samples = reader.read_at_rate(span.padded(LEAD_MS, TAIL_MS), RATE_HZ)?;
        let (own_samples, levels_db) = (&samples[sample_count(LEAD_MS)..], frames.within(span));
        let burst = Burst::new(span, levels_db, meter.measure(own_samples, levels_db));
        interleaved.extend(Interleaved::of(&burst, frames));
        let spoken = words::find(span, &finder.voiced(&burst, &samples, frames), frames, sensitivity);
        if !spoken.is_empty() {
            bursts.push(burst.with_damage(&Peaks::of(own_samples), &spoken, frames.levels.floor_db));
            phrases.extend(spoken);
        }
    }
    let hiss = hiss(&mut reader, frames, &mut meter)?;
    let speech = Spans::joined(phrases, CONSONANT_MS).without(&hiss);
    let steady = noise::steady(frames, &speech);
    let tones = Tones::find(lane, frames, &speech)?;
    // The two pitches of a ring beat, which also moves its level back and forth.
    interleaved.retain(|sound| tones.rings.covered_ms(sound.span) == 0);
    let spoken_bursts = bursts.into_iter().filter_map(|burst| burst.spoken_part(&speech, frames)).collect();
    let sound = speech.union(&steady).union(&hiss).union(&strong_sound(frames, sensitivity));
    Ok(Activity {
        levels: frames.levels.clone(),
        sound,
        speech,
        unsure: Spans::default(),
        spoken_bursts,
        steady,
        hiss,
        tones,
        interleaved,
        echo: None,
    })
}

fn sample_count(ms: i64) -> usize {
    ms as usize * RATE_HZ as usize / 1000
}

fn hiss(reader: &mut LaneReader, frames: Frames, meter: &mut TimbreMeter) -> Result<Spans<RecMs>> {
    let mut hiss = Vec::new();
    for (sound, unbroken) in noise::level_sounds(frames) {
        let sample = Span::new(unbroken.start, unbroken.end.min(unbroken.start + HISS_SAMPLE_MS));
        let timbre = meter.measure(&reader.read_at_rate(sample, RATE_HZ)?, frames.within(sample));
        if timbre.pitched_share <= HISS_PITCHED_SHARE {
            hiss.push(sound);
        }
    }
    Ok(Spans::joined(hiss, 0))
}

/// Sound of any kind that is as long as a syllable and about as loud as the speaker.
fn strong_sound(frames: Frames, sensitivity: Sensitivity) -> Spans<RecMs> {
    let runs = frames.over_room(frames.whole(), frames.levels.clear_db);
    runs.filtered(|&run| {
        run.len_ms() >= sensitivity.min_speech_ms.into() && frames.top_db(run) > frames.levels.strong_db
    })
}
