//! Joins what a log wrote in pieces. Nothing after this step can tell how a line was split into events.

use std::collections::HashMap;

use earwitness_model::call::{
    Call, CallMs, Generation, Signal, SignalKind, Span, Speaker, Timing, TranscriptSource, Utterance,
};

use super::deliveries::{self, any_between};
use super::pace::estimated_span;
use crate::wording::Phrases;

/// Streamed text comes in pieces no further apart than this.
const SAME_TEXT_MS: i64 = 1500;
/// No model is asked again and answers this soon, so such pieces are one text even if the caller begins between them.
const SAME_BREATH_MS: i64 = 300;
/// Transcript lines with less than a consonant's silence between them are one line.
const SAME_LINE_MS: i64 = 100;
/// Pieces of a line may overlap this much by rounding. Lines that overlap by more were said or logged twice.
const MOST_OVERLAP_MS: i64 = 50;

pub fn join(call: &mut Call) {
    let generations = std::mem::take(&mut call.generations);
    let pieces = pieces_of_each_text(call, generations);
    let keeps_spaces = pieces.iter().any(|pieces| has_own_spaces(pieces.iter().filter_map(|it| it.text.as_deref())));
    for generation in pieces.into_iter().filter_map(|pieces| whole_text(pieces, keeps_spaces)) {
        if is_empty_completion(&generation) {
            let signal = Signal::new(generation.at, SignalKind::EmptyCompletion, None);
            call.signals.push(Signal { reply_id: generation.reply_id, ..signal });
        } else {
            call.generations.push(generation);
        }
    }
    call.utterances = whole_lines(call);
    call.sort();
}

/// By `reply_id`, or else for as long as nothing makes the agent begin anew.
fn pieces_of_each_text(call: &Call, generations: Vec<Generation>) -> Vec<Vec<Generation>> {
    let (prompts, caller_starts) = (deliveries::prompts_to_speak(call), deliveries::caller_starts(call));
    let audio_ends = deliveries::times(call, SignalKind::AudioDone);
    let continues = |last: &Generation, piece: &Generation| {
        let (after, gap_ms) = (last.span().end, piece.at - last.span().end);
        let is_fresh = any_between(&prompts, after, piece.at)
            || (gap_ms > SAME_BREATH_MS
                && [&caller_starts, &audio_ends].iter().any(|times| any_between(times, after, piece.at)));
        last.reply_id.is_none() && last.suppressed == piece.suppressed && gap_ms <= SAME_TEXT_MS && !is_fresh
    };
    let (mut texts, mut by_id) = (Vec::<Vec<Generation>>::new(), HashMap::new());
    for piece in generations {
        let index = match &piece.reply_id {
            Some(id) => *by_id.entry((id.clone(), piece.suppressed)).or_insert(texts.len()),
            None if texts.last().and_then(|it| it.last()).is_some_and(|last| continues(last, &piece)) => {
                texts.len() - 1
            }
            None => texts.len(),
        };
        texts.resize_with(texts.len().max(index + 1), Vec::new);
        texts[index].push(piece);
    }
    texts
}

fn whole_text(pieces: Vec<Generation>, keeps_spaces: bool) -> Option<Generation> {
    pieces.into_iter().reduce(|mut whole, piece| {
        whole.streamed_ms = piece.span().end - whole.at;
        whole.chunks = whole.chunks.zip(piece.chunks).map(|(earlier, later)| earlier.saturating_add(later));
        if let Some(words) = &piece.text {
            append(whole.text.get_or_insert_default(), words, keeps_spaces);
        }
        whole
    })
}

/// A model that makes audio may log chunks of it with no text.
fn is_empty_completion(generation: &Generation) -> bool {
    let is_blank = generation.text.as_ref().is_some_and(|text| !text.contains(char::is_alphanumeric));
    is_blank && !generation.suppressed && generation.chunks.unwrap_or(0) == 0
}

fn whole_lines(call: &Call) -> Vec<Utterance> {
    let tool_starts: Vec<CallMs> = call.tool_calls.iter().map(|tool| tool.started).collect();
    let entries: Vec<CallMs> = call.states.iter().map(|state| state.entered).collect();
    // What the agent says after a tool or in a new state is another reply.
    let is_divided = |line: &Utterance, next: &Utterance| {
        let (from, until) = (line.timing.span().start, next.timing.span().start);
        line.speaker == Speaker::Agent && (any_between(&tool_starts, from, until) || any_between(&entries, from, until))
    };
    let continues = |line: &Utterance, next: &Utterance| runs_into(line, next) && !is_divided(line, next);
    let lines: Vec<&[Utterance]> = call.utterances.chunk_by(continues).collect();
    let keeps_spaces = lines.iter().any(|pieces| has_own_spaces(pieces.iter().map(|it| it.text.as_str())));
    let whole = |pieces: &[Utterance]| {
        pieces.iter().cloned().reduce(|mut line, piece| {
            if let (Timing::Spoken(span), Timing::Spoken(next)) = (line.timing, piece.timing) {
                line.timing = Timing::Spoken(Span::new(span.start, next.end));
            }
            line.interrupted = piece.interrupted;
            append(&mut line.text, &piece.text, keeps_spaces);
            line
        })
    };
    lines.into_iter().filter_map(whole).collect()
}

/// Only exact times can show it.
fn runs_into(line: &Utterance, next: &Utterance) -> bool {
    let is_exact = |it: &Utterance| it.source == TranscriptSource::Live && it.slack_ms == 0;
    let is_unbroken = match (line.timing, next.timing) {
        (Timing::Spoken(span), Timing::Spoken(next)) => {
            (-MOST_OVERLAP_MS..SAME_LINE_MS).contains(&(next.start - span.end))
        }
        // With no end to go by, a piece that comes while the last is still being said must finish its sentence.
        (Timing::Starts(at), Timing::Starts(next)) => {
            let is_unfinished = line.speaker == Speaker::Agent && !ends_sentence(&line.text);
            next - at < SAME_LINE_MS || (is_unfinished && next < estimated_span(line).end)
        }
        _ => false,
    };
    line.speaker == next.speaker && is_exact(line) && is_exact(next) && !line.interrupted && is_unbroken
}

pub fn ends_sentence(text: &str) -> bool {
    text.trim_end().ends_with(['.', '!', '?'])
}

/// Whether the pieces bring the spaces between them, as a model's tokens do. Many loggers trim them.
fn has_own_spaces<'a>(pieces: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut joints = pieces.clone().zip(pieces.skip(1));
    joints.any(|(before, after)| before.ends_with(' ') || after.starts_with(' '))
}

fn append(text: &mut String, piece: &str, keeps_spaces: bool) {
    let is_open = text.ends_with(|c: char| !c.is_whitespace()) && piece.starts_with(char::is_alphanumeric);
    let opens_sentence = ends_sentence(text) && piece.starts_with(char::is_uppercase);
    if is_open
        && !piece.starts_with(has_no_spaces)
        && (opens_sentence || !(keeps_spaces || is_inside_word(text, piece)))
    {
        text.push(' ');
    }
    text.push_str(piece);
}

/// A letter of Thai, Japanese or Chinese, which put no spaces between words.
fn has_no_spaces(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}')
}

/// For pieces that may have been trimmed: the two ends make a known word, and are not both words themselves.
fn is_inside_word(text: &str, piece: &str) -> bool {
    let is_break = |c: char| !c.is_alphabetic() && !matches!(c, '\'' | '’');
    let (head, tail) = (text.rsplit(is_break).next().unwrap_or(""), piece.split(is_break).next().unwrap_or(""));
    let is_known = |word: &str| Phrases::built_in("en").is_some_and(|english| english.known_percent(word) == 100);
    let is_whole = || is_known(&format!("{head}{tail}")) && !(is_known(head) && is_known(tail));
    !head.is_empty() && piece.starts_with(char::is_lowercase) && (head.ends_with(['\'', '’']) || is_whole())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(pieces: &str) -> String {
        let piece = |(text, at_ms): (&str, i64)| Generation {
            at: CallMs(at_ms),
            text: Some(text.into()),
            ..Generation::default()
        };
        let mut call = Call { generations: pieces.split('|').zip(0..).map(piece).collect(), ..Call::default() };
        join(&mut call);
        call.generations.into_iter().filter_map(|it| it.text).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn tokens_words_and_sentences_all_give_the_same_text() {
        for pieces in [
            "I've| cancel|led| it|.| |That| is| $|4|.|50|.",
            "I've cancelled it.|That is $4.50.",
            "I've|cancelled|it.|That|is $4.50.",
            "I've canc|elled it. That is $4.50.",
            "I'|ve cancelled it. That is $4.50.",
        ] {
            assert_eq!(joined(pieces), "I've cancelled it. That is $4.50.", "{pieces}");
        }
    }

    #[test]
    fn a_script_with_no_spaces_gets_none() {
        assert_eq!(joined("本次|通话|将被|录音。"), "本次通话将被录音。");
    }

    #[test]
    fn a_completion_with_no_words_is_no_text() {
        assert_eq!([joined("| |..."), joined("|Hello.|")], ["", "Hello."]);
    }
}
