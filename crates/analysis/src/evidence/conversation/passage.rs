//! All that one party says before the other takes the floor.

use std::ops::Range;

use earwitness_model::call::{Span, Speaker, ToolCall};

use super::turn::Turn;
use crate::evidence::pieces::ends_sentence;
use crate::wording::{Act, Acts, Phrases};

/// A longer pause ends a sentence, punctuated or not.
const SENTENCE_PAUSE_MS: i64 = 4000;

#[derive(Clone, Debug)]
pub struct Passage {
    pub speaker: Speaker,
    /// Its turns' said words. A line break parts those that are not one sentence.
    pub text: String,
    pub span: Span,
    pub acts: Acts,
    /// The index of each of its turns, and that turn's place in the text.
    pub turns: Vec<(usize, Range<usize>)>,
}

impl Passage {
    /// Each of its turns that stops in the middle of a sentence, with the turn that goes on with it.
    pub fn continuations(&self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = self.turns.iter().zip(self.turns.iter().skip(1));
        pairs
            .filter(|((_, place), _)| self.text[place.end..].starts_with(' '))
            .map(|((turn, _), (next, _))| (*turn, *next))
    }

    /// Where `part`, which is a slice of its text, begins.
    pub fn place_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The index of the turn that has the text's byte at `place`.
    pub fn turn_at(&self, place: usize) -> usize {
        let begun = self.turns.partition_point(|(_, own)| own.start <= place);
        self.turns[begun.saturating_sub(1)].0
    }

    fn add(&mut self, index: usize, turn: &Turn, separator: &str) {
        self.text.push_str(separator);
        let start = self.text.len();
        self.text.push_str(turn.text.trim());
        self.turns.push((index, start..self.text.len()));
        self.span.end = self.span.end.max(turn.span.end);
    }
}

/// A listening noise in the middle of the other's sentence is in no passage.
pub fn passages(turns: &[Turn], tools: &[ToolCall], phrases: Option<&Phrases>) -> Vec<Passage> {
    let is_one_sentence = |turn: &Turn, next: &Turn| {
        let tools_before = |at| tools.partition_point(|tool| tool.started <= at);
        turn.speaker == next.speaker
            && !turn.interrupted
            && !ends_sentence(&turn.text)
            && next.span.start - turn.span.end < SENTENCE_PAUSE_MS
            && tools_before(turn.at) == tools_before(next.at)
    };
    let said = turns.iter().enumerate().filter(|(_, turn)| turn.words().is_some());
    let mut said = said.filter_map(|(index, turn)| Some((index, turn, turn.speaker?))).peekable();
    let mut passages: Vec<Passage> = Vec::new();
    while let Some((index, turn, speaker)) = said.next() {
        let last = passages.last().and_then(|passage| passage.turns.last()).map(|(last, _)| &turns[*last]);
        let next = said.peek().map(|(_, next, _)| *next);
        let is_talked_through = |last: &Turn| {
            let goes_on = next.is_some_and(|next| is_one_sentence(last, next));
            turn.acts.is_listening_noise() && !last.does(Act::Question) && goes_on
        };
        match passages.last_mut().zip(last) {
            Some((passage, last)) if passage.speaker == speaker => {
                passage.add(index, turn, if is_one_sentence(last, turn) { " " } else { "\n" });
            }
            Some((_, last)) if is_talked_through(last) => {}
            _ => {
                let mut passage =
                    Passage { speaker, text: String::new(), span: turn.span, acts: turn.acts, turns: Vec::new() };
                passage.add(index, turn, "");
                passages.push(passage);
            }
        }
    }
    for passage in passages.iter_mut().filter(|passage| passage.turns.len() > 1) {
        passage.acts = phrases.map(|phrases| phrases.acts(&passage.text)).unwrap_or_default();
    }
    passages
}
