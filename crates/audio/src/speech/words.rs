//! Where in a burst the channel's own speaker is speaking.
//!
//! The network says that there is a voice, to a tenth of a second or so. The level says whose it is, and gives the edges.

use earwitness_model::call::{RecMs, Span, Spans};

use super::Sensitivity;
use super::frames::Frames;

/// Sound with shorter gaps than this is one word or phrase.
const PHRASE_GAP_MS: i64 = 200;
/// A phrase needs this much sound that is too loud to be the room, and reaches this far from it.
const LEAST_OVER_ROOM_MS: i64 = 30;
const REACH_MS: i64 = 300;
/// A phrase that is far under the channel's peak must be this long and this far over the room,
const SHORTEST_WEAK_MS: i64 = 200;
const WEAK_OVER_ROOM_DB: f32 = 10.0;
/// or have this much speech that is too loud to be the room within this long of it,
const SENTENCE_OVER_ROOM_MS: i64 = 400;
const SENTENCE_MS: i64 = 1000;
/// unless it is this near to a strong one: a sentence trails off.
const TRAILING_MS: i64 = 300;
/// A last consonant begins within this long, and is over within that.
const CLOSURE_MS: i64 = 160;
const LAST_CONSONANT_MS: i64 = 250;
/// How far a word's soft start and end may reach under the levels that count elsewhere.
const SOFT_EDGE_MS: i64 = 50;
const SOFT_EDGE_DB: f32 = 8.0;
/// In a noisy room more of its end is hidden, and only the network can follow it.
const HIDDEN_END_MS: i64 = 140;
const NOISY_ROOM_DB: f32 = 26.0;

pub fn find(burst: Span<RecMs>, voiced: &Spans<RecMs>, frames: Frames, sensitivity: Sensitivity) -> Vec<Span<RecMs>> {
    let top_db = frames.top_db(burst);
    let lowest_db = top_db.min(frames.levels.peak_db) - sensitivity.under_peak_db;
    let audible = frames.over_room(burst, lowest_db);
    let sound = audible.intersection(voiced);
    let own = frames.well_over_room(burst).intersection(voiced);
    let phrases: Vec<Span<RecMs>> = (sound.bridged(PHRASE_GAP_MS).iter())
        .filter(|&&phrase| own.covered_ms(phrase) >= LEAST_OVER_ROOM_MS)
        .filter_map(|&phrase| own.extent(phrase)?.padded(REACH_MS, REACH_MS).intersect(phrase))
        .filter(|&phrase| sound.covered_ms(phrase) >= sensitivity.min_speech_ms.into())
        .collect();

    let is_strong = |phrase: Span<RecMs>| frames.top_db(phrase) > frames.levels.strong_db;
    let strong = Spans::joined(phrases.iter().copied().filter(|&phrase| is_strong(phrase)), 0);
    let trails_strong = |phrase: Span<RecMs>| strong.covered_ms(phrase.padded(TRAILING_MS, TRAILING_MS)) > 0;
    let stands_alone = |phrase: Span<RecMs>| {
        let stands_out = frames.top_db(phrase) > frames.room_db(phrase.start) + WEAK_OVER_ROOM_DB;
        let is_in_a_sentence = own.covered_ms(phrase.padded(SENTENCE_MS, SENTENCE_MS)) >= SENTENCE_OVER_ROOM_MS;
        sound.covered_ms(phrase) >= SHORTEST_WEAK_MS && (stands_out || is_in_a_sentence)
    };
    let kept = phrases.into_iter().filter(|&phrase| trails_strong(phrase) || stands_alone(phrase));
    if frames.room_db(burst.start) > top_db - NOISY_ROOM_DB {
        kept.map(|phrase| with_hidden_end(phrase, voiced)).collect()
    } else {
        kept.map(|phrase| with_soft_edges(with_last_consonant(phrase, &audible), frames, lowest_db - SOFT_EDGE_DB))
            .collect()
    }
}

/// The network may let go before a word's last consonant, which can come after a moment's silence.
fn with_last_consonant(phrase: Span<RecMs>, audible: &Spans<RecMs>) -> Span<RecMs> {
    let near = audible.touching(Span::new(phrase.end, phrase.end + CLOSURE_MS));
    let ends = near.iter().map(|run| run.end).filter(|&end| end - phrase.end <= LAST_CONSONANT_MS);
    Span::new(phrase.start, ends.max().unwrap_or(phrase.end))
}

fn with_soft_edges(phrase: Span<RecMs>, frames: Frames, lowest_db: f32) -> Span<RecMs> {
    let reach = phrase.padded(SOFT_EDGE_MS, SOFT_EDGE_MS);
    let soft = frames.over_room(reach, lowest_db);
    let start = soft.containing(phrase.start).map_or(phrase.start, |run| run.start);
    Span::new(start, soft.containing(phrase.end - 1).map_or(phrase.end, |run| run.end))
}

fn with_hidden_end(phrase: Span<RecMs>, voiced: &Spans<RecMs>) -> Span<RecMs> {
    let voice_end = voiced.containing(phrase.end - 1).map_or(phrase.end, |run| run.end);
    Span::new(phrase.start, voice_end.min(phrase.end + HIDDEN_END_MS))
}

#[cfg(test)]
mod tests {
    use super::super::levels::Levels;
    use super::*;

    fn at(start_ms: i64, end_ms: i64) -> Span<RecMs> {
        Span::new(RecMs(start_ms), RecMs(end_ms))
    }

    /// The caller says one word at -15 dBFS and one at `second_db`, and the agent then speaks for half a minute.
    fn words_in_room(room_db: f32, second_db: f32) -> Vec<Span<RecMs>> {
        let mut caller: Vec<f32> = (0..4000).map(|frame| if frame % 20 < 10 { room_db } else { -85.0 }).collect();
        caller[100..200].fill(-15.0);
        caller[400..450].fill(second_db);
        let agent: Vec<f32> =
            (0..4000).map(|frame| if frame >= 1000 && frame % 20 < 10 { -15.0 } else { -85.0 }).collect();
        let sensitivity = Sensitivity::default();
        let [levels, _] = Levels::of_pair([&caller, &agent], sensitivity);
        let frames = Frames { level_db: &caller, levels: &levels };
        // A television is a voice too.
        let voiced = Spans::joined([frames.whole()], 0);
        super::super::burst::find(frames)
            .into_iter()
            .flat_map(|burst| find(burst, &voiced, frames, sensitivity))
            .collect()
    }

    #[test]
    fn a_very_quiet_word_in_a_quiet_room_is_the_speaker() {
        assert_eq!(words_in_room(-80.0, -40.0), [at(1000, 2000), at(4000, 4500)]);
    }

    #[test]
    fn a_voice_at_the_level_of_the_room_is_not() {
        assert_eq!(words_in_room(-38.0, -36.0), [at(1000, 2000 + HIDDEN_END_MS)]);
    }
}
