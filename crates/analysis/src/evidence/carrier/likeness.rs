//! Whether two recordings hold the same words at a place, from the rise and fall of their syllables.
//!
//! Turns of two different calls overlap by chance, but their syllables do not.

use earwitness_audio::{Envelope, FRAME_MS};
use earwitness_model::call::{RecMs, Span};

/// A jitter buffer moves one turn against the next by up to this much.
const JITTER_MS: i64 = 120;
/// The least correlation of one turn's loudness on two recordings.
const SAME_TURN: f32 = 0.7;

pub fn is_same_speech(first: (&Envelope, Span<RecMs>), second: (&Envelope, RecMs)) -> bool {
    let ((envelope, turn), (other, start)) = (first, second);
    let own = amplitudes(envelope, turn);
    let around = amplitudes(other, Span::new(start - JITTER_MS, start + turn.len_ms() + JITTER_MS));
    (0..=(2 * JITTER_MS / FRAME_MS) as usize)
        .any(|shift| correlation(&own, around.get(shift..).unwrap_or_default()) >= SAME_TURN)
}

/// Decibels would give most weight to the pauses, where each recording has its own noise.
fn amplitudes(envelope: &Envelope, span: Span<RecMs>) -> Vec<f32> {
    envelope.level_db[envelope.frames(span)].iter().map(|db| 10_f32.powf(db / 20.0)).collect()
}

/// Pearson's, over the length of the shorter. Not a number when either is level.
fn correlation(first: &[f32], second: &[f32]) -> f32 {
    let len = first.len().min(second.len());
    let mean = |values: &[f32]| values[..len].iter().sum::<f32>() / len as f32;
    let (first_mean, second_mean) = (mean(first), mean(second));
    let deviations = || first.iter().zip(second).map(|(a, b)| (a - first_mean, b - second_mean));
    let sum_of = |product: fn((f32, f32)) -> f32| deviations().map(product).sum::<f32>();
    sum_of(|(a, b)| a * b) / (sum_of(|(a, _)| a * a) * sum_of(|(_, b)| b * b)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Syllables of these lengths in frames, each with a dip after it.
    fn spoken(syllables: &[usize], level_db: f32) -> Envelope {
        let syllable = |&frames: &usize| [vec![level_db; frames], vec![level_db - 25.0; 6]].concat();
        Envelope { level_db: syllables.iter().flat_map(syllable).collect(), ..Envelope::default() }
    }

    #[test]
    fn a_quieter_and_later_copy_is_the_same_speech_and_other_words_are_not() {
        let words = [30, 12, 20, 9, 25, 14, 10, 22, 17, 30];
        let (own, turn) = (spoken(&words, -15.0), Span::new(RecMs(300), RecMs(2200)));
        assert!(is_same_speech((&own, turn), (&spoken(&words, -27.0), RecMs(380))));
        let other_words = [11, 26, 15, 15, 30, 8, 21, 12, 28, 20];
        assert!(!is_same_speech((&own, turn), (&spoken(&other_words, -15.0), RecMs(300))));
    }
}
