//! A recogniser's single words, joined into phrases.

use earwitness_model::call::{CallMs, RecMs, Span};
use earwitness_model::source::Segment;

use super::WrittenTurn;
use super::stamp::Stamp;

/// On one speaker's channel a segment often runs across the other's whole turn. Word times show where.
const LONGEST_PAUSE_MS: f64 = 700.0;
/// No word lasts this many seconds, so words that do are counted in milliseconds.
const LONGEST_WORD_S: f64 = 20.0;

fn are_single_words(turns: &[WrittenTurn]) -> bool {
    let is_one_word = |turn: &WrittenTurn| turn.text.split_whitespace().nth(1).is_none() && turn.tool_steps.is_empty();
    turns.iter().all(|turn| turn.start.is_some() && turn.end.is_some() && is_one_word(turn))
}

pub fn join_if_single_words(turns: &mut Vec<WrittenTurn>) {
    if are_single_words(turns) && turns.is_sorted_by_key(|turn| turn.start.map(Stamp::number)) {
        join(turns);
    }
}

/// Joins each speaker's words up to a long pause.
fn join(words: &mut Vec<WrittenTurn>) {
    let is_long = |word: &&WrittenTurn| matches!((word.start, word.end), (Some(Stamp::Count(start)), Some(Stamp::Count(end))) if end - start > LONGEST_WORD_S);
    let ms_per_count = if 2 * words.iter().filter(is_long).count() > words.len() { 1.0 } else { 1000.0 };
    let ms = |stamp: Option<Stamp>| stamp.map(|stamp| stamp.in_unit(ms_per_count).number());
    // Whisper's words carry their own spaces; others' do not.
    let space = if words.iter().any(|word| word.text.starts_with(' ')) { "" } else { " " };
    words.dedup_by(|word, phrase| {
        let pause_ms = ms(word.start).zip(ms(phrase.end)).map(|(start, end)| (start - end).round());
        let joins = word.label == phrase.label && pause_ms.is_some_and(|ms| ms <= LONGEST_PAUSE_MS);
        if joins {
            phrase.end = if ms(word.end) > ms(phrase.end) { word.end } else { phrase.end };
            phrase.text.extend([space, &word.text]);
            phrase.sureness_percent.append(&mut word.sureness_percent);
        }
        joins
    });
}

/// `whole` as the phrases that its `words` make. Someone who corrects a transcript edits its text and leaves its
/// words, so the text is what counts.
pub fn split(whole: WrittenTurn, mut words: Vec<WrittenTurn>) -> Vec<WrittenTurn> {
    let letters = |text: &str| text.chars().filter(|c| !c.is_whitespace()).collect::<String>();
    let spelt: String = words.iter().map(|word| letters(&word.text)).collect();
    if words.is_empty() || !are_single_words(&words) || spelt != letters(&whole.text) {
        return vec![whole];
    }
    for word in &mut words {
        (word.label, word.place) = (whole.label.clone(), whole.place.clone());
    }
    join(&mut words);
    words
}

/// For a recogniser's output, whose numbers are seconds.
pub fn segment(turn: WrittenTurn) -> Result<Segment, String> {
    let at = |stamp: Option<Stamp>| CallMs::from_logged(stamp?.in_unit(1000.0).number()).map(|ms| RecMs(ms.0.max(0)));
    let (start, end) = at(turn.start).zip(at(turn.end)).ok_or_else(|| {
        format!("{}: give each entry `text`, and `start` and `end` in seconds from the recording's start", turn.place)
    })?;
    let text = turn.text.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Segment { sureness_percent: turn.sureness_percent, ..Segment::new(Span::new(start, end), text) })
}
