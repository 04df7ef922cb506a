//! Loud sound that is not speech: hiss, tones and music.

use earwitness_model::call::{RecMs, Span, Spans};

use super::frames::Frames;
use crate::Envelope;

/// Loud enough to be a codec's hiss, at the usual gain.
const LOUD_DBFS: f32 = -32.0;
/// No consonant holds its level for this many frames, to within this many decibels.
const LEVEL_FRAMES: usize = 30;
const LEVEL_SPREAD_DB: f32 = 8.0;
/// Level stretches this close are one sound, which counts when they add up to this long.
const SAME_SOUND_MS: i64 = 700;
const SHORTEST_LEVEL_MS: i64 = 900;
/// Music and tones are over this level at the usual gain, for this long, with few gaps. Typing is mostly gaps.
const STEADY_DBFS: f32 = -38.0;
const SHORTEST_STEADY_MS: i64 = 1500;
const STEADY_GAP_MS: i64 = 300;
const STEADY_PERCENT: i64 = 70;

/// Loud sound that hardly changes its level. Each comes with its longest unbroken part, which shows what it is.
pub fn level_sounds(frames: Frames) -> Vec<(Span<RecMs>, Span<RecMs>)> {
    let loud_db = LOUD_DBFS + frames.levels.gain_db;
    let is_level = |window: &[f32]| {
        let (low, high) = window.iter().fold((f32::MAX, f32::MIN), |(low, high), &db| (low.min(db), high.max(db)));
        low > loud_db && high - low <= LEVEL_SPREAD_DB
    };
    let windows = frames.level_db.windows(LEVEL_FRAMES).enumerate().step_by(LEVEL_FRAMES / 3);
    let level = windows.filter(|(_, window)| window[0] > loud_db && is_level(window));
    let level = Spans::joined(level.map(|(first, _)| Envelope::span_of(first..first + LEVEL_FRAMES)), 0);
    (level.bridged(SAME_SOUND_MS).iter())
        .filter(|&&sound| level.covered_ms(sound) >= SHORTEST_LEVEL_MS)
        .filter_map(|&sound| Some((sound, level.within(sound).max_by_key(|run| run.len_ms())?)))
        .collect()
}

/// Sound that goes on with hardly a gap, outside `speech`.
pub fn steady(frames: Frames, speech: &Spans<RecMs>) -> Spans<RecMs> {
    let lowest_db = frames.levels.clear_db.max(STEADY_DBFS + frames.levels.gain_db);
    let sound = frames.over(frames.whole(), |_| lowest_db).without(speech);
    let is_steady = |span: &Span<RecMs>| {
        span.len_ms() >= SHORTEST_STEADY_MS && sound.covered_ms(*span) * 100 >= span.len_ms() * STEADY_PERCENT
    };
    sound.bridged(STEADY_GAP_MS).filtered(is_steady)
}

#[cfg(test)]
mod tests {
    use super::super::levels::Levels;
    use super::*;
    use crate::speech::Sensitivity;

    /// Ten seconds, of which the third to the fifth hold sound in this many frames of every twenty.
    fn found(sounding_frames: usize) -> (usize, usize) {
        let level =
            |frame: usize| if (200..500).contains(&frame) && frame % 20 < sounding_frames { -20.0 } else { -80.0 };
        let level_db: Vec<f32> = (0..1000).map(level).collect();
        let frames = Frames { level_db: &level_db, levels: &Levels::of_mix(&level_db, Sensitivity::default()) };
        (level_sounds(frames).len(), steady(frames, &Spans::default()).len())
    }

    #[test]
    fn a_tone_is_level_and_steady_music_only_steady_and_typing_neither() {
        assert_eq!([found(20), found(16), found(4)], [(1, 1), (0, 1), (0, 0)]);
    }
}
