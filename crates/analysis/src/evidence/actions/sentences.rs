//! The call's lines as sentences, with fragments put back together.

use std::ops::Range;

use earwitness_model::call::{CallMs, Span, Speaker, ToolCall};

use crate::evidence::Line;
use crate::wording::{Phrases, Sentence};

/// A longer pause ends a sentence, punctuated or not.
const FRAGMENT_GAP_MS: i64 = 4000;
const MOST_FRAGMENTS: usize = 40;
/// The lists know about half of what an agent says in their language, and few words of another.
const KNOWN_PERCENT: usize = 15;
const WORDS_TO_TELL: usize = 20;
const SENTENCES_SAMPLED: usize = 40;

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

/// Lines of one speaker that belong together.
pub struct JoinedLines<'a> {
    text: String,
    /// Each line, and its place in the text.
    lines: Vec<(&'a Line, Range<usize>)>,
}

/// Joins each agent line that stops mid-sentence to the next, across the caller's listening noises.
pub fn join_lines<'a>(lines: &'a [Line], calls: &[ToolCall], phrases: &Phrases) -> Vec<JoinedLines<'a>> {
    let mut groups: Vec<JoinedLines> = Vec::new();
    for line in lines {
        let unfinished = groups.last_mut().filter(|group| {
            group.lines.last().is_some_and(|(last, _)| {
                let tools_before = |at| calls.partition_point(|call| call.started <= at);
                last.speaker == Speaker::Agent
                    && !last.interrupted
                    && !last.text.trim_end().ends_with(['.', '!', '?'])
                    && line.span.start - last.span.end < FRAGMENT_GAP_MS
                    && tools_before(last.at) == tools_before(line.at)
                    && group.lines.len() < MOST_FRAGMENTS
            })
        });
        match unfinished {
            Some(group) if line.speaker == Speaker::Agent => {
                group.text.push(' ');
                let start = group.text.len();
                group.text.push_str(line.text.trim());
                group.lines.push((line, start..group.text.len()));
            }
            Some(group) if phrases.is_backchannel(&line.text) && !phrases.is_question(&group.text) => {}
            _ => groups.push(JoinedLines {
                text: line.text.trim().to_owned(),
                lines: vec![(line, 0..line.text.trim().len())],
            }),
        }
    }
    groups
}

pub fn sentences<'a>(groups: &'a [JoinedLines], phrases: &'a Phrases) -> Vec<SpokenSentence<'a>> {
    let mut said: Vec<SpokenSentence> = Vec::new();
    for group in groups {
        for sentence in phrases.read(&group.text) {
            let start = sentence.text.as_ptr().addr() - group.text.as_ptr().addr();
            let holds =
                |(_, place): &&(&Line, Range<usize>)| place.start < start + sentence.text.len() && start < place.end;
            let mut lines = group.lines.iter().filter(holds).map(|(line, _)| *line);
            let Some(first) = lines.next() else { continue };
            let last = lines.next_back().unwrap_or(first);
            let takes_floor =
                first.speaker == Speaker::Caller && said.last().is_none_or(|last| last.speaker == Speaker::Agent);
            said.push(SpokenSentence {
                speaker: first.speaker,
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

/// Whether the agent speaks another language than the call's. Its words would then seem to admit nothing.
pub fn is_foreign(said: &[SpokenSentence]) -> bool {
    let sample = || said.iter().filter(|said| said.speaker == Speaker::Agent).take(SENTENCES_SAMPLED);
    let words: usize = sample().map(|said| said.sentence.words().count()).sum();
    let known: usize = sample().map(|said| said.sentence.known_words()).sum();
    words >= WORDS_TO_TELL && known * 100 < words * KNOWN_PERCENT
}
