//! Gives each word to the span of speech at which the model looked, and drops text that the audio cannot hold.

use std::ops::Range;

use earwitness_model::call::Span;
use earwitness_model::source::Segment;

use super::batch::Batch;
use super::decode::{Heard, Word};
use super::network::POSITION_MS;
use crate::could_be_said_in;

/// A pause this long may part two prompts, so it ends a segment whatever the punctuation.
const LONG_PAUSE_MS: i64 = 400;
const SENTENCE_ENDS: [char; 6] = ['.', '?', '!', '。', '？', '！'];
/// Speech this long with no words is more than a breath or a click, so it is tried again.
const WORTH_RETRY_MS: i64 = 600;
/// The least mean log probability of a segment's words.
const LEAST_CONFIDENCE: f32 = -2.5;
/// Over hiss and tones the model suspects that nobody speaks, yet writes fluent guesses. Then it must be surer.
const DOUBTFUL_NO_SPEECH: f32 = 0.3;
const LEAST_CONFIDENCE_IN_DOUBT: f32 = -1.0;

/// The batch's segments, and the speech that the model passed over, when that is worth hearing on its own.
pub fn segments(batch: &Batch, heard: &Heard) -> (Vec<Segment>, Option<Batch>) {
    let (spans, words) = (&batch.0, &heard.words);
    let needed = if heard.no_speech > DOUBTFUL_NO_SPEECH { LEAST_CONFIDENCE_IN_DOUBT } else { LEAST_CONFIDENCE };
    let placed: Vec<_> = words.iter().zip(places(batch, words)).collect();
    let pause_after = |index: usize| spans[index + 1].start - spans[index].end;
    let continues = |&(word, at): &(&Word, usize), &(_, next): &(&Word, usize)| {
        at == next || !(word.text.ends_with(SENTENCE_ENDS) || (at..next).any(|at| pause_after(at) >= LONG_PAUSE_MS))
    };

    let mut segments = Vec::new();
    let mut worded = vec![false; spans.len()];
    for sentence in placed.chunk_by(continues) {
        let (first, last) = (sentence[0].1, sentence[sentence.len() - 1].1);
        worded[first..=last].fill(true);
        let text: String = sentence.iter().map(|(word, _)| word.text.as_str()).collect();
        let span = Span::new(spans[first].start, spans[last].end);
        let confidence = sentence.iter().map(|(word, _)| word.log_probability).sum::<f32>() / sentence.len() as f32;
        if confidence >= needed && could_be_said_in(span, &text) {
            let sureness_percent =
                sentence.iter().map(|(word, _)| (word.log_probability.exp() * 100.0) as u8).collect();
            segments.push(Segment { span, text: text.trim().to_owned(), sureness_percent });
        }
    }

    let passed_over = spans.iter().zip(worded).filter(|(span, worded)| !worded && span.len_ms() >= WORTH_RETRY_MS);
    let retry = Batch(passed_over.map(|(&span, _)| span).collect());
    // A retry is smaller than its batch, so they end; a batch of mere noise gets none.
    let retry = (!segments.is_empty() && !retry.0.is_empty()).then_some(retry);
    (segments, retry)
}

/// For each word the index of its span: of all assignments that keep order, the one with the most attention.
fn places(batch: &Batch, words: &[Word]) -> Vec<usize> {
    let mut at_ms = 0;
    let positions: Vec<Range<usize>> = (batch.clips().iter())
        .map(|clip| {
            at_ms += clip.len_ms();
            ((at_ms - clip.len_ms()) / POSITION_MS) as usize..(at_ms / POSITION_MS) as usize
        })
        .collect();

    // `totals[word][span]`: the best sum up to this word, with this word in that span.
    let mut totals: Vec<Vec<f32>> = Vec::new();
    for word in words {
        let mut best_before = 0.0_f32;
        let row = positions.iter().enumerate().map(|(index, range)| {
            best_before = best_before.max(totals.last().map_or(0.0, |before| before[index]));
            best_before + word.attention.get(range.clone()).unwrap_or_default().iter().sum::<f32>()
        });
        totals.push(row.collect());
    }
    let mut latest = positions.len().saturating_sub(1);
    let backwards = totals.iter().rev().map(|row| {
        latest = (0..=latest).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or_default();
        latest
    });
    let mut places: Vec<_> = backwards.collect();
    places.reverse();
    places
}

#[cfg(test)]
mod tests {
    use super::super::batch::batch;
    use super::*;

    /// Words at which the model looked at the given times, counted along the packed audio.
    fn words(looks: &[(&str, i64)]) -> Heard {
        let word = |&(text, at_ms): &(&str, i64)| {
            let mut attention = vec![0.0; 1500];
            attention[(at_ms / POSITION_MS) as usize] = 1.0;
            Word { text: format!(" {text}"), log_probability: -0.2, attention }
        };
        Heard { words: looks.iter().map(word).collect(), no_speech: 0.0 }
    }

    fn lines(batch: &Batch, heard: &Heard) -> Vec<String> {
        segments(batch, heard).0.iter().map(|it| format!("{}-{} {}", it.span.start.0, it.span.end.0, it.text)).collect()
    }

    #[test]
    fn segments_end_at_a_sentence_or_a_long_pause_and_take_the_measured_times() {
        let speech = batch(&[(1000, 2000), (2200, 3000), (3200, 4000), (60_000, 61_000)]);
        let said = words(&[("Good", 500), ("morning.", 1800), ("It", 2700), ("is", 3000), ("Ann", 4200)]);
        assert_eq!(lines(&speech, &said), ["1000-3000 Good morning.", "3200-4000 It is", "60000-61000 Ann"]);
    }

    #[test]
    fn one_stray_look_does_not_break_the_order() {
        let speech = batch(&[(1000, 2000), (9000, 10_000)]);
        let said = words(&[("a", 400), ("b", 2400), ("c", 800), ("d", 1000), ("e", 2000)]);
        assert_eq!(lines(&speech, &said), ["1000-2000 a b c d", "9000-10000 e"]);
    }

    #[test]
    fn guesses_and_text_too_long_for_its_sound_are_dropped() {
        let click = batch(&[(1000, 1150)]);
        assert!(lines(&click, &words(&[("Thanks", 350), ("for", 350), ("watching!", 350)])).is_empty());
        let mut guess = words(&[("you", 350)]);
        for (log_probability, no_speech, kept) in [(-1.8, 0.0, 1), (-4.0, 0.0, 0), (-1.8, 0.5, 0), (-0.5, 0.5, 1)] {
            (guess.words[0].log_probability, guess.no_speech) = (log_probability, no_speech);
            assert_eq!(lines(&click, &guess).len(), kept, "{log_probability} {no_speech}");
        }
    }

    #[test]
    fn speech_that_was_passed_over_is_tried_again_unless_nothing_was_heard() {
        let speech = batch(&[(1000, 2000), (5000, 5150), (9000, 11_000)]);
        assert_eq!(segments(&speech, &words(&[("Hello.", 500)])).1, Some(batch(&[(9000, 11_000)])));
        assert_eq!(segments(&speech, &words(&[])), (Vec::new(), None));
    }
}
