//! The conversation as sentences.

use earwitness_model::call::{CallMs, Span, Speaker};

use crate::evidence::Conversation;
use crate::wording::Sentence;

/// One sentence, and where it can be heard.
pub struct SpokenSentence<'a> {
    pub speaker: Speaker,
    pub sentence: Sentence<'a, 'a>,
    pub span: Span,
    /// The latest moment at which it may have been spoken: a tool that ended by then may be what it speaks of.
    pub until: CallMs,
    /// The earliest moment at which it may have begun.
    pub from: CallMs,
    /// How many times the caller has taken the floor, this sentence included.
    pub turn: usize,
}

/// None in a language that has no phrase lists.
pub fn sentences(conversation: &Conversation) -> Vec<SpokenSentence<'_>> {
    let Some(phrases) = conversation.phrases() else { return Vec::new() };
    let mut said: Vec<SpokenSentence> = Vec::new();
    for passage in &conversation.passages {
        for sentence in phrases.read(&passage.text) {
            let start = passage.place_of(sentence.text);
            let from_first = &passage.turns[passage.turns.partition_point(|(_, place)| place.end <= start)..];
            let own = &from_first[..from_first.partition_point(|(_, place)| place.start < start + sentence.text.len())];
            let Some(((first, _), (last, _))) = own.first().zip(own.last()) else { continue };
            let (first, last) = (&conversation.turns[*first], &conversation.turns[*last]);
            let takes_floor =
                passage.speaker == Speaker::Caller && said.last().is_none_or(|last| last.speaker == Speaker::Agent);
            said.push(SpokenSentence {
                speaker: passage.speaker,
                sentence,
                span: Span::new(first.span.start, last.span.end),
                until: (last.at.max(last.span.end) + last.slack_ms).max(said.last().map_or(last.at, |said| said.until)),
                from: first.at - first.slack_ms,
                turn: said.last().map_or(0, |last| last.turn) + usize::from(takes_floor),
            });
        }
    }
    said
}

/// `said`, with the sentences that were generated and never played in the places where they would have been.
pub fn with_unsaid<'a>(mut said: Vec<SpokenSentence<'a>>, conversation: &'a Conversation) -> Vec<SpokenSentence<'a>> {
    let Some(phrases) = conversation.phrases() else { return said };
    for turn in &conversation.turns {
        for sentence in phrases.read(turn.unsaid().unwrap_or_default()) {
            let place = said.partition_point(|it| it.span.start <= turn.span.start);
            let floor = said[..place].last().map_or(0, |before| before.turn);
            let (span, from, until) = (turn.span, turn.at, turn.span.end);
            said.insert(place, SpokenSentence { speaker: Speaker::Agent, sentence, span, until, from, turn: floor });
        }
    }
    said
}
