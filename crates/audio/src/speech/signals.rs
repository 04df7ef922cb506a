//! One second of each of a few plain sounds, for unit tests.

use std::f32::consts::TAU;

use super::RATE_HZ;

fn second(sample: impl FnMut(f32) -> f32) -> Vec<f32> {
    (0..RATE_HZ).map(|n| n as f32 / RATE_HZ as f32).map(sample).collect()
}

pub fn tone(pitch_hz: f32) -> Vec<f32> {
    second(|t| 0.3 * (TAU * pitch_hz * t).sin())
}

/// A pitch with its harmonics, as a vowel has.
pub fn buzz(pitch_hz: f32) -> Vec<f32> {
    let harmonics = (3400.0 / pitch_hz) as u16;
    second(|t| (1..=harmonics).map(f32::from).map(|k| 0.15 * (TAU * k * pitch_hz * t).sin() / k).sum())
}

pub fn hiss() -> Vec<f32> {
    let mut state = 1_u32;
    second(|_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as f32 / u32::MAX as f32 - 0.5
    })
}
