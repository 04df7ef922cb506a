//! Tells speech that is played at the wrong sample rate from a fast, slow, high or deep voice.
//!
//! A wrong rate moves tempo, pitch and brightness together. A speaker's manner moves one of them.

use earwitness_model::numbers::median_by_weight;

use super::burst::{Burst, Rhythm};

/// Each pair is a tempo in syllables a second and a pitch, both of which no voice exceeds at once.
const TOO_FAST: [(f32, f32); 2] = [(6.9, 180.0), (5.2, 360.0)];
/// Slowed speech is under this tempo, and either very deep or both low and dull.
const SLOW_SYLLABLES_PER_S: f32 = 3.8;
const VERY_DEEP_HZ: f32 = 66.0;
/// Half the pitch of a high adult voice. Over it, a slow and dull voice is someone speaking slowly.
const LOW_HZ: f32 = 140.0;
/// Tempo times brightness, which falls with the square of the speed.
const SLOW_AND_DULL: f32 = 1600.0;
/// Under this, the pitch may be too low to measure and is not asked for.
const VERY_SLOW_AND_DULL: f32 = 1100.0;
/// Under this pitch single pulses pass for syllables, so the tempo is not asked for if the sound is this dull.
const RATTLE_HZ: f32 = 50.0;
const RATTLE_BRIGHTNESS_HZ: f32 = 350.0;
/// Over this tempo the pitch moves too fast to measure, so it is not asked for if the sound is this bright.
const CHIRP_SYLLABLES_PER_S: f32 = 9.0;
const CHIRP_BRIGHTNESS_HZ: f32 = 1150.0;
/// A pitch that fewer of a burst's windows have may be a hiss's.
const TRUSTED_PITCH_SHARE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrongSpeed {
    Fast,
    Slow,
}

/// The way that one or more bursts are spoken.
#[derive(Clone, Copy, Debug)]
pub struct Manner {
    pub syllables_per_s: f32,
    pub pitch_hz: Option<f32>,
    pub brightness_hz: f32,
    /// How much sound this rests on.
    pub sounding_ms: i64,
}

impl Manner {
    pub fn of<'a>(bursts: impl Iterator<Item = &'a Burst> + Clone) -> Self {
        let weight = |burst: &Burst| burst.rhythm.sounding_ms as f32;
        let pitched = bursts.clone().filter(|burst| burst.timbre.pitched_share >= TRUSTED_PITCH_SHARE);
        let pitches = pitched.filter_map(|burst| Some((burst.timbre.pitch_hz?, weight(burst))));
        let brightnesses = bursts.clone().map(|burst| (burst.timbre.brightness_hz, weight(burst)));
        let rhythm = Rhythm {
            syllables: bursts.clone().map(|burst| burst.rhythm.syllables).sum(),
            sounding_ms: bursts.map(|burst| burst.rhythm.sounding_ms).sum(),
        };
        Self {
            syllables_per_s: rhythm.syllables_per_s(),
            pitch_hz: median_by_weight(pitches),
            brightness_hz: median_by_weight(brightnesses).unwrap_or(0.0),
            sounding_ms: rhythm.sounding_ms,
        }
    }

    /// `None` when a person could speak so.
    pub fn wrong_speed(self) -> Option<WrongSpeed> {
        if self.is_too_fast() { Some(WrongSpeed::Fast) } else { self.is_too_slow().then_some(WrongSpeed::Slow) }
    }

    fn is_too_fast(self) -> bool {
        TOO_FAST.iter().any(|&(tempo, pitch_hz)| self.syllables_per_s > tempo && self.pitch_hz > Some(pitch_hz))
            || self.is_chirp()
    }

    /// Whether it is a voice sped up until its pitch cannot be followed.
    pub fn is_chirp(self) -> bool {
        self.syllables_per_s > CHIRP_SYLLABLES_PER_S && self.brightness_hz > CHIRP_BRIGHTNESS_HZ
    }

    fn is_too_slow(self) -> bool {
        let is_under = |limit_hz: f32| self.pitch_hz.is_some_and(|pitch_hz| pitch_hz < limit_hz);
        let dullness = self.syllables_per_s * self.brightness_hz;
        let is_low =
            is_under(VERY_DEEP_HZ) || (is_under(LOW_HZ) && dullness < SLOW_AND_DULL) || dullness < VERY_SLOW_AND_DULL;
        (self.syllables_per_s < SLOW_SYLLABLES_PER_S && is_low) || self.is_rattle()
    }

    /// Whether it is a voice slowed until it has no pitch, only separate pulses.
    pub fn is_rattle(self) -> bool {
        self.brightness_hz < RATTLE_BRIGHTNESS_HZ && self.pitch_hz < Some(RATTLE_HZ)
    }
}

impl WrongSpeed {
    /// The speeds that mixing up 8, 16, 24 and 48 kHz most often gives.
    pub fn likely_factors(self) -> [f32; 2] {
        match self {
            Self::Fast => [2.0, 3.0],
            Self::Slow => [1.0 / 2.0, 1.0 / 3.0],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(syllables_per_s: f32, pitch_hz: f32, brightness_hz: f32) -> Option<WrongSpeed> {
        Manner { syllables_per_s, pitch_hz: Some(pitch_hz), brightness_hz, sounding_ms: 5000 }.wrong_speed()
    }

    #[test]
    fn a_voice_that_is_unusual_in_one_way_is_a_voice() {
        let [fast, slow, high, deep] =
            [(7.5, 105.0, 900.0), (3.0, 105.0, 790.0), (5.5, 310.0, 880.0), (4.3, 72.0, 400.0)];
        for (tempo, pitch_hz, brightness_hz) in [fast, slow, high, deep] {
            assert_eq!(judged(tempo, pitch_hz, brightness_hz), None, "{tempo} a second at {pitch_hz} Hz");
        }
    }

    #[test]
    fn a_slow_soft_voice_at_an_ordinary_pitch_is_a_voice() {
        assert_eq!(judged(2.9, 165.0, 420.0), None);
    }

    #[test]
    fn a_doubled_deep_voice_and_a_halved_high_one_are_told_by_their_tempo() {
        assert_eq!(judged(8.5, 210.0, 900.0), Some(WrongSpeed::Fast));
        assert_eq!(judged(3.0, 110.0, 390.0), Some(WrongSpeed::Slow));
    }

    #[test]
    fn a_voice_sped_to_a_chirp_is_fast_with_no_pitch() {
        let chirp = Manner { syllables_per_s: 10.5, pitch_hz: None, brightness_hz: 1380.0, sounding_ms: 1000 };
        assert_eq!(chirp.wrong_speed(), Some(WrongSpeed::Fast));
    }

    #[test]
    fn a_voice_slowed_to_a_rattle_is_slow_whatever_its_tempo_seems() {
        assert_eq!(judged(5.3, 36.0, 280.0), Some(WrongSpeed::Slow));
    }
}
