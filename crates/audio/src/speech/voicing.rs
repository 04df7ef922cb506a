//! Which parts of a burst are a human voice. The network is asked only where it could change the answer.

use std::collections::VecDeque;

use earwitness_model::call::{RecMs, Span, Spans};

use super::RATE_HZ;
use super::burst::Burst;
use super::frames::Frames;
use super::speed::Manner;
use crate::signal::silero::{STEP_MS, speech_probabilities};

/// The network gets this much audio before a burst, to learn the background.
pub const LEAD_MS: i64 = 250;
/// Every burst is brought to this level first, so that gain makes no difference.
const NETWORK_LEVEL_DBFS: f32 = -16.0;
/// Speech is a run of steps over the first probability that somewhere reaches the second.
const MAYBE_SPEECH: f32 = 0.4;
const SPEECH: f32 = 0.6;
/// Sound far under the channel's peak must reach this one.
const WEAK_SPEECH: f32 = 0.85;
/// The network takes this long to recognise speech.
const REACTION_MS: i64 = 130;
/// Shorter sound says too little of its speed.
const SHORTEST_AT_WRONG_SPEED_MS: i64 = 400;

/// A burst is taken for a known voice when it is like this many of the last bursts that the network confirmed.
const ALIKE_BURSTS: usize = 2;
const REMEMBERED_BURSTS: usize = 24;
const ALIKE_LEVEL_DB: f32 = 7.0;
const ALIKE_PITCH_OCTAVES: f32 = 0.3;
const ALIKE_BRIGHTNESS_OCTAVES: f32 = 0.6;
/// It must also be this far over the room, and no less like speech than they are, or than these limits.
const QUIET_ROOM_DB: f32 = 30.0;
const SPEECH_SYLLABLES_PER_S: std::ops::Range<f32> = 2.5..9.0;
const MOSTLY_PITCHED: f32 = 0.6;
const ALIKE_SYLLABLES_PER_S: f32 = 0.5;
/// A burst is confirmed when this much of it is voiced.
const CONFIRMED_PERCENT: i64 = 70;
/// In such a burst the voice is its syllables and the consonants beside them. A key press is shorter.
const SYLLABLE_MS: i64 = 80;
const CONSONANT_MS: i64 = 160;

/// Finds the voice in one channel's bursts, which it is given in order.
#[derive(Default)]
pub struct VoiceFinder {
    confirmed: VecDeque<Burst>,
}

impl VoiceFinder {
    /// `samples` begin [`LEAD_MS`] before the burst.
    pub fn voiced(&mut self, burst: &Burst, samples: &[f32], frames: Frames) -> Spans<RecMs> {
        if is_clear_of_room(burst, frames) && self.is_known_voice(burst) {
            let sound = frames.over_room(burst.span, frames.levels.clear_db);
            let syllables = sound.iter().filter(|run| run.len_ms() >= SYLLABLE_MS);
            return Spans::joined(syllables.map(|run| run.padded(CONSONANT_MS, CONSONANT_MS)), 0);
        }
        let voiced = ask_network(burst, samples, frames);
        if voiced.covered_ms(burst.span) * 100 >= burst.span.len_ms() * CONFIRMED_PERCENT {
            self.confirmed.truncate(REMEMBERED_BURSTS - 1);
            self.confirmed.push_front(burst.clone());
        }
        voiced
    }

    fn is_known_voice(&self, burst: &Burst) -> bool {
        self.confirmed.iter().filter(|known| are_alike(known, burst) && is_as_like_speech(burst, known)).count()
            >= ALIKE_BURSTS
    }
}

fn is_clear_of_room(burst: &Burst, frames: Frames) -> bool {
    burst.level_db > frames.levels.strong_db.max(frames.room_db(burst.span.start) + QUIET_ROOM_DB)
}

/// A creaky voice has little pitch, so it is held only to what the network has accepted of it before.
fn is_as_like_speech(burst: &Burst, known: &Burst) -> bool {
    let (tempo, timbre) = (burst.rhythm.syllables_per_s(), burst.timbre);
    (SPEECH_SYLLABLES_PER_S.contains(&tempo) || (tempo - known.rhythm.syllables_per_s()).abs() <= ALIKE_SYLLABLES_PER_S)
        && (timbre.pitch_moves() || !known.timbre.pitch_moves())
        && timbre.pitched_share >= known.timbre.pitched_share.min(MOSTLY_PITCHED)
        && timbre.longest_unpitched <= known.timbre.longest_unpitched.max(1)
}

fn are_alike(one: &Burst, other: &Burst) -> bool {
    let octaves = |a: f32, b: f32| (a / b).log2().abs();
    (one.level_db - other.level_db).abs() <= ALIKE_LEVEL_DB
        && one.timbre.pitch_hz.zip(other.timbre.pitch_hz).is_some_and(|(a, b)| octaves(a, b) <= ALIKE_PITCH_OCTAVES)
        && octaves(one.timbre.brightness_hz, other.timbre.brightness_hz) <= ALIKE_BRIGHTNESS_OCTAVES
}

/// Where the network is as sure of a voice as it must be of a weak one. `samples` begin [`LEAD_MS`] before `span`.
pub fn surely_voiced(span: Span<RecMs>, samples: &[f32], frames: Frames) -> Spans<RecMs> {
    let probabilities = speech_probabilities(&at_network_level(samples, frames.top_db(span)));
    speech_runs(&probabilities, span.start - LEAD_MS, STEP_MS as f32, WEAK_SPEECH)
}

fn at_network_level(samples: &[f32], top_db: f32) -> Vec<f32> {
    let gain = 10_f32.powf((NETWORK_LEVEL_DBFS - top_db) / 20.0);
    samples.iter().map(|sample| sample * gain).collect()
}

/// Speech at the wrong sample rate is still someone speaking, so a burst that seems to be is also tried at the right one.
fn ask_network(burst: &Burst, samples: &[f32], frames: Frames) -> Spans<RecMs> {
    let top_db = frames.top_db(burst.span);
    let samples = at_network_level(samples, top_db);
    let is_strong = top_db > frames.levels.strong_db;
    let (start, certainty) = (burst.span.start - LEAD_MS, if is_strong { SPEECH } else { WEAK_SPEECH });
    let mut voiced = speech_runs(&speech_probabilities(&samples), start, STEP_MS as f32, certainty);

    let is_worth_retrying = is_strong && burst.rhythm.sounding_ms >= SHORTEST_AT_WRONG_SPEED_MS;
    let wrong_speed = Manner::of([burst].into_iter()).wrong_speed().filter(|_| is_worth_retrying);
    for factor in wrong_speed.into_iter().flat_map(super::WrongSpeed::likely_factors) {
        if voiced.covered_ms(burst.span) < burst.rhythm.sounding_ms
            && let Ok(corrected) = crate::resample(&samples, RATE_HZ, rate_at(factor))
        {
            let probabilities = speech_probabilities(&corrected);
            voiced = voiced.union(&speech_runs(&probabilities, start, STEP_MS as f32 / factor, WEAK_SPEECH));
        }
    }
    voiced
}

/// Rounded, because two rates with no common divisor need a very long filter.
fn rate_at(factor: f32) -> u32 {
    const ROUND_HZ: u32 = 50;
    (RATE_HZ as f32 * factor) as u32 / ROUND_HZ * ROUND_HZ
}

/// The runs of likely steps that somewhere reach `certainty`.
fn speech_runs(probabilities: &[f32], start: RecMs, step_ms: f32, certainty: f32) -> Spans<RecMs> {
    let time = |step: usize| start + (step as f32 * step_ms) as i64;
    let (mut runs, mut first) = (Vec::new(), 0);
    for run in probabilities.chunk_by(|a, b| (*a > MAYBE_SPEECH) == (*b > MAYBE_SPEECH)) {
        if run.iter().any(|&probability| probability > certainty) {
            runs.push(Span::new(time(first) - REACTION_MS, time(first + run.len())));
        }
        first += run.len();
    }
    Spans::joined(runs, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_likely_run_is_speech_only_if_it_somewhere_becomes_certain() {
        let probabilities = [0.1, 0.5, 0.5, 0.1, 0.1, 0.5, 0.9, 0.5, 0.1];
        let runs = speech_runs(&probabilities, RecMs(1000), 100.0, SPEECH);
        assert_eq!(*runs, [Span::new(RecMs(1500 - REACTION_MS), RecMs(1800))]);
    }
}
