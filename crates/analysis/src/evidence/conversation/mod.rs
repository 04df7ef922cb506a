//! Who said what, and was it played? This is the one answer: checks, rules, claims and screens only read it.

mod agent;
mod closing;
mod measured;
mod passage;
mod played;
#[cfg(test)]
mod tests;
mod transcripts;
mod turn;

use std::collections::HashMap;

pub use closing::Closing;
use earwitness_model::call::{CallMs, Span, Speaker, TranscriptSource};
use earwitness_model::text::word;
pub use passage::Passage;
pub use transcripts::{Transcripts, caller_spoke_at};
pub use turn::{Cut, Turn, touching};

use super::Joined;
use super::replies::Replies;
use crate::wording::{Acts, Language, Phrases};

#[derive(Debug)]
pub struct Conversation {
    /// In order. They are the log's own, or the recording's for a speaker of whom it has none.
    pub turns: Vec<Turn>,
    pub passages: Vec<Passage>,
    /// A second account of the words, recognised from the recording, in order.
    pub recognised: Vec<Turn>,
    pub language: Language,
    pub closing: Closing,
}

impl Conversation {
    /// `unattributed` are a transcript's segments of which the speaker is not known.
    pub fn of(
        joined: Joined,
        transcripts: Transcripts,
        unattributed: Vec<(Span, String)>,
        replies: &Replies,
        language: Language,
    ) -> Self {
        let Transcripts { live, recognised } = transcripts;
        let mut turns = agent::with_played_words(live, &recognised, replies, joined);
        for speaker in Speaker::BOTH {
            if turns.iter().all(|turn| !turn.is_by(speaker) || turn.is_withheld()) {
                turns.extend(measured::turns_of(speaker, &recognised, joined.audio_by_speaker()));
            }
        }
        if let Some(mix) = joined.audio.filter(|audio| audio.is_mixed() && turns.iter().all(Turn::is_withheld)) {
            turns.extend(measured::turns_on_mix(unattributed, mix));
        }
        turns.sort_by_key(|turn| turn.span.start);
        if let Some(last) = turns.last_mut().filter(|_| joined.is_still_being_written) {
            last.take_as_still_playing();
        }
        number(&mut turns);
        Self { recognised, ..Self::of_turns(turns, joined, language) }
    }

    /// From turns whose said words are settled, such as a saved report's.
    pub fn of_turns(mut turns: Vec<Turn>, joined: Joined, language: Language) -> Self {
        let phrases = language.phrases.as_deref();
        for turn in turns.iter_mut().filter(|turn| turn.words().is_some()) {
            turn.acts = phrases.map(|phrases| phrases.acts(&turn.text)).unwrap_or_default();
        }
        Self {
            passages: passage::passages(&turns, &joined.call.tool_calls, phrases),
            closing: Closing::of(&turns, joined),
            recognised: Vec::new(),
            turns,
            language,
        }
    }

    /// `None` in a language that has no phrase lists.
    pub fn phrases(&self) -> Option<&Phrases> {
        self.language.phrases.as_deref()
    }

    /// What words that are no whole turn do. They do nothing in a language that has no phrase lists.
    pub fn acts_of(&self, text: &str) -> Acts {
        self.phrases().map(|phrases| phrases.acts(text)).unwrap_or_default()
    }

    /// The turns that have a speaker and said words.
    pub fn said(&self) -> impl DoubleEndedIterator<Item = &Turn> + Clone {
        self.turns.iter().filter(|turn| is_said(turn))
    }

    pub fn said_by(&self, speaker: Speaker) -> impl DoubleEndedIterator<Item = &Turn> + Clone {
        self.said().filter(move |turn| turn.is_by(speaker))
    }

    /// Those that lie in or touch `span`.
    pub fn said_in(&self, span: Span) -> impl DoubleEndedIterator<Item = &Turn> {
        touching(&self.turns, span).filter(|turn| is_said(turn))
    }

    /// Those begun before `at`, the latest first.
    pub fn said_before(&self, at: CallMs) -> impl Iterator<Item = &Turn> {
        self.turns[..self.turns.partition_point(|turn| turn.span.start < at)].iter().rev().filter(|turn| is_said(turn))
    }

    /// Whether the speaker's words are known, even if none of them was played.
    pub fn has_transcript_of(&self, speaker: Speaker) -> bool {
        self.turns.iter().any(|turn| turn.is_by(speaker) && !turn.logged_text().is_empty())
    }

    /// What `speaker` said in `span`, from the recording's transcript if that has it, else the pipeline's.
    pub fn words_in(&self, speaker: Speaker, span: Span) -> Option<String> {
        self.recognised_words_in(speaker, span)
            .or_else(|| turn::text_within(turn::mostly_in(&self.turns, speaker, span), span))
    }

    pub fn live_words_in(&self, speaker: Speaker, span: Span) -> Option<String> {
        let own = turn::mostly_in(&self.turns, speaker, span);
        turn::text_within(own.filter(|turn| turn.source == TranscriptSource::Live), span)
    }

    pub fn recognised_words_in(&self, speaker: Speaker, span: Span) -> Option<String> {
        turn::text_within(turn::mostly_in(&self.recognised, speaker, span), span)
    }

    /// What `speaker`'s words in `span` do; `None` when there are none.
    pub fn acts_in(&self, speaker: Speaker, span: Span) -> Option<Acts> {
        self.words_in(speaker, span).map(|words| self.acts_of(&words))
    }
}

fn is_said(turn: &Turn) -> bool {
    turn.speaker.is_some() && turn.words().is_some()
}

/// Withheld turns are counted apart, since they have no row and rows are named after their turns.
fn number(turns: &mut [Turn]) {
    let mut ids = TurnIds::default();
    for turn in turns {
        turn.id = if turn.is_withheld() { ids.next("withheld") } else { ids.next_of(turn.speaker) };
    }
}

/// Gives out the ids of a call's turns, in order.
#[derive(Default)]
pub struct TurnIds(HashMap<String, u32>);

impl TurnIds {
    pub fn next_of(&mut self, speaker: Option<Speaker>) -> String {
        self.next(&speaker.map_or("speech".to_owned(), |speaker| word(&speaker)))
    }

    fn next(&mut self, kind: &str) -> String {
        let count = self.0.entry(kind.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        format!("{kind}-{count}")
    }
}
