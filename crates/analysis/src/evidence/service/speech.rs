//! A passage, read once for all that is asked of it.

use earwitness_model::call::{CallMs, Speaker};

use crate::evidence::Conversation;
use crate::evidence::conversation::Passage;
use crate::wording::values::Mention;
use crate::wording::{Act, Names, Sentence, Wish};

pub struct Speech<'a> {
    pub passage: &'a Passage,
    pub remarks: Vec<Remark<'a>>,
    pub values: Vec<Mention>,
}

/// One sentence of a speech.
pub struct Remark<'a> {
    pub sentence: Sentence<'a, 'a>,
    /// The index of the turn in which it begins.
    pub turn: usize,
    /// When that turn began, in the order of the tool calls.
    pub at: CallMs,
    /// Only a caller has one.
    pub wish: Option<Wish>,
    /// Where it begins in its passage's text.
    start_byte: usize,
}

impl<'a> Speech<'a> {
    /// The parties take turns in it. It is empty in a language that has no phrase lists.
    pub fn all(conversation: &'a Conversation) -> Vec<Self> {
        let Some(phrases) = conversation.phrases() else { return Vec::new() };
        let read = |passage: &'a Passage| {
            let remark = |sentence: Sentence<'a, 'a>| {
                let start_byte = passage.place_of(sentence.text);
                let turn = passage.turn_at(start_byte);
                let wish = (passage.speaker == Speaker::Caller).then(|| sentence.wish()).flatten();
                Remark { sentence, turn, at: conversation.turns[turn].at, wish, start_byte }
            };
            let remarks = phrases.read(&passage.text).into_iter().map(remark).collect();
            Self { passage, remarks, values: phrases.values(&passage.text) }
        };
        conversation.passages.iter().map(read).collect()
    }

    pub fn is_by(&self, speaker: Speaker) -> bool {
        self.passage.speaker == speaker
    }

    pub fn does(&self, act: Act) -> bool {
        self.passage.acts.has(act)
    }

    pub fn has(&self, test: impl Fn(&Sentence<'a, 'a>) -> bool) -> bool {
        self.find(test).is_some()
    }

    pub fn find(&self, test: impl Fn(&Sentence<'a, 'a>) -> bool) -> Option<&Remark<'a>> {
        self.remarks.iter().find(|remark| test(&remark.sentence))
    }

    /// All the names that `of` gives for its sentences.
    pub fn names(&self, of: impl Fn(&Sentence<'a, 'a>) -> Names) -> Names {
        self.remarks.iter().flat_map(|remark| of(&remark.sentence)).collect()
    }

    pub fn first_turn(&self) -> usize {
        self.passage.turn_at(0)
    }

    /// The sentence in which a value begins.
    pub fn remark_with(&self, mention: &Mention) -> Option<&Remark<'a>> {
        self.remarks.iter().rfind(|remark| remark.start_byte <= mention.bytes.start)
    }
}

pub fn remarks_by<'s, 'a>(
    talk: &'s [Speech<'a>],
    speaker: Speaker,
) -> impl DoubleEndedIterator<Item = &'s Remark<'a>> + Clone {
    talk.iter().filter(move |speech| speech.is_by(speaker)).flat_map(|speech| &speech.remarks)
}

/// Whether most of the words of the shorter are in the longer too.
pub fn is_mostly_shared(one: &Names, other: &Names) -> bool {
    one.intersection(other).count() * 2 > one.len().min(other.len())
}
