//! Follows each value from the caller's mouth to the read-back to the tool's arguments.

mod arguments;
mod saved;
mod stated;
mod weekday;

use earwitness_model::call::{CallMs, Speaker};
use jiff::civil::Weekday;

use super::speech::{Remark, Speech};
use crate::evidence::Evidence;
use crate::wording::values::{Mention, Value};
use crate::wording::words;

/// One value in the three places where it may differ. Each is `None` where it did not occur.
#[derive(Clone, Debug)]
pub struct WrongDetail {
    /// Such as "date".
    pub noun: &'static str,
    pub fault: DetailFault,
    pub said: Option<Quote>,
    pub read_back: Option<Quote>,
    pub saved: Option<SavedValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DetailFault {
    /// A write was given another value than the one that was said.
    Saved,
    /// A write was given an e-mail address in words.
    SavedAsSpoken,
    /// The agent read back another value than the caller's.
    ReadBack { is_mended: bool, is_confirmed: bool },
    /// The caller said that what the agent stated was wrong.
    Disputed { is_mended: bool },
    /// The agent named another day of the week than this, on which the date falls.
    Weekday(Weekday),
}

#[derive(Clone, Debug)]
pub struct Quote {
    pub turn: usize,
    pub words: String,
    /// The digits, when the words are a number that was read out.
    pub digits: Option<String>,
}

impl Quote {
    pub fn new(turn: usize, words: impl Into<String>) -> Self {
        Self { turn, words: words.into(), digits: None }
    }
}

#[derive(Clone, Debug)]
pub struct SavedValue {
    pub tool_call: usize,
    pub argument: String,
    pub value: String,
}

/// A value that somebody said, in the speech at `place`.
#[derive(Clone, Copy)]
struct Said<'a> {
    place: usize,
    speech: &'a Speech<'a>,
    mention: &'a Mention,
}

impl<'a> Said<'a> {
    fn value(self) -> &'a Value {
        &self.mention.value
    }

    fn is_by(self, speaker: Speaker) -> bool {
        self.speech.is_by(speaker)
    }

    fn remark(self) -> Option<&'a Remark<'a>> {
        self.speech.remark_with(self.mention)
    }

    fn at(self) -> CallMs {
        self.remark().map_or(self.speech.passage.span.start, |remark| remark.at)
    }

    fn quote(self) -> Quote {
        let (passage, bytes) = (self.speech.passage, &self.mention.bytes);
        let digits = if let Value::Digits(digits) = self.value() { Some(digits.clone()) } else { None };
        Quote { digits, ..Quote::new(passage.turn_at(bytes.start), passage.text[bytes.clone()].replace('\n', " ")) }
    }
}

/// A value is compared with only so many before it, which keeps a long call linear.
const RECENT_VALUES: usize = 100;

fn recent<T>(earlier: &[T]) -> &[T] {
    &earlier[earlier.len().saturating_sub(RECENT_VALUES)..]
}

pub fn find(evidence: &Evidence, talk: &[Speech]) -> Vec<WrongDetail> {
    let of_speech = |(place, speech): (usize, _)| values_of(place, speech);
    let said: Vec<Said> = talk.iter().enumerate().flat_map(of_speech).collect();
    let arguments = arguments::of_writes(evidence);
    let mut wrong = saved::find(evidence, talk, &said, &arguments);
    for stated in stated::find(talk, &said, &arguments) {
        let turn = |detail: &WrongDetail| detail.read_back.as_ref().map(|quote| quote.turn);
        if !wrong.iter().any(|saved| turn(saved) == turn(&stated) && saved.noun == stated.noun) {
            wrong.push(stated);
        }
    }
    wrong.extend(weekday::find(evidence, &said));
    wrong
}

fn values_of<'a>(place: usize, speech: &'a Speech<'a>) -> impl Iterator<Item = Said<'a>> {
    let values = speech.values.iter().filter(|mention| !is_amended(speech, mention));
    values.map(move |mention| Said { place, speech, mention })
}

/// In "four one five, no sorry, one six" the words do not hold the number that is meant.
fn is_amended(speech: &Speech, mention: &Mention) -> bool {
    /// "No, sorry" or "I mean".
    const CORRECTION_WORDS: usize = 2;
    let (Value::Digits(digits), Some(remark)) = (&mention.value, speech.remark_with(mention)) else { return false };
    let is_a_piece = |next: &&Mention| match &next.value {
        Value::Count(..) => true,
        Value::Digits(piece) => piece.len() < digits.len(),
        _ => false,
    };
    let is_close =
        |next: &&Mention| words(&speech.passage.text[mention.bytes.end..next.bytes.start]).len() <= CORRECTION_WORDS;
    let next =
        speech.values.iter().find(|next| next.bytes.start >= mention.bytes.end).filter(is_a_piece).filter(is_close);
    let end = next.map_or(mention.bytes.end, |next| next.bytes.start);
    remark.sentence.phrases().corrects(&speech.passage.text[mention.bytes.start..end])
}
