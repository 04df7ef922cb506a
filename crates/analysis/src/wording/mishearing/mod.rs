//! Where two recognisers' accounts of one turn differ in a way that changes the request.

mod sounds;
#[cfg(test)]
mod tests;

use std::ops::Range;

use earwitness_model::digits::{self, BesideLetters, Number, Piece};
use earwitness_model::stand_in;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use self::sounds::sound_unlike;
use super::list::List;
use super::values::{Agreement, Mention, Value};
use super::{Phrases, comparable, words};

/// Whisper's belief in a word is shared among the ways to write it, such as a number with and without dashes.
/// So it is mostly right from here on.
const SURE_PERCENT: u8 = 40;
/// A name has still more spellings.
const SURE_OF_A_NAME_PERCENT: u8 = 30;
/// A recogniser turns a name that it does not know into a common word, so it must be surer to deny one.
const SURE_OF_NO_NAME_PERCENT: u8 = 75;
/// Where more words in a row differ, it cannot be said which stands for which.
const MOST_REPLACED_WORDS: usize = 3;
/// A request has at least this many words. Another account that has less than this share of them is of something else.
const FEWEST_WORDS: usize = 4;
const LEAST_SHARED_PERCENT: usize = 25;

/// What a second recogniser made of a turn.
#[derive(Default)]
pub struct Recognised {
    pub text: String,
    /// Each word's place in `text`, and how sure the recogniser was of it.
    words: Vec<(Range<usize>, u8)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    /// What differs, worded to follow "another".
    pub noun: &'static str,
    pub live: String,
    pub recognised: String,
}

impl Difference {
    fn of(noun: &'static str, live: &str, recognised: &str) -> Self {
        let [live, recognised] =
            [live, recognised].map(|words| words.trim_matches(|c: char| !c.is_alphanumeric()).to_owned());
        Self { noun, live, recognised }
    }
}

impl Recognised {
    /// A recogniser that does not say how sure it is, is believed. Where the words were edited, each gets the lowest figure.
    pub fn add(&mut self, line: &str, sureness_percent: &[u8]) {
        let is_by_word = line.split_whitespace().count() == sureness_percent.len();
        let lowest = sureness_percent.iter().copied().min().unwrap_or(100);
        for (at, word) in line.split_whitespace().enumerate() {
            self.text.extend((!self.text.is_empty()).then_some(' '));
            let place = self.text.len()..self.text.len() + word.len();
            self.words.push((place, if is_by_word { sureness_percent[at] } else { lowest }));
            self.text.push_str(word);
        }
    }

    fn lowest_sureness_percent(&self, bytes: &Range<usize>) -> u8 {
        let touched = self.words.iter().filter(|(word, _)| word.start < bytes.end && bytes.start < word.end);
        touched.map(|&(_, percent)| percent).min().unwrap_or(0)
    }

    /// Whether it is sure of a whole request, of which `live` has next to nothing.
    pub fn is_mostly_missing_from(&self, live: &str) -> bool {
        let live: Vec<String> = words(live).iter().map(|word| comparable(word)).collect();
        let sure = self.words.iter().filter(|(_, percent)| *percent >= SURE_PERCENT);
        // Numbers are written in too many ways to be compared word by word.
        let plain = sure.flat_map(|(word, _)| words(&self.text[word.clone()])).map(|word| comparable(&word));
        let plain: Vec<String> = plain.filter(|word| !word.contains(char::is_numeric)).collect();
        let shared = plain.iter().filter(|word| live.contains(word)).count();
        plain.len() >= FEWEST_WORDS.max(self.words.len().div_ceil(2))
            && shared * 100 < plain.len() * LEAST_SHARED_PERCENT
    }
}

impl Phrases {
    /// Whether a slip in these words would change the request. A very short line may be all that is left of a long one.
    pub fn matters_if_misheard(&self, text: &str) -> bool {
        let written: Vec<&str> = text.split_whitespace().collect();
        written.len() < FEWEST_WORDS
            || !self.values(text).is_empty()
            || (0..written.len()).any(|at| self.answer(&written, at).is_some() || self.is_name(&written, at, false))
            || self.read(text).iter().any(|sentence| sentence.has(List::OwnDetails))
    }

    /// The first value, yes or no, or name that the two have differently.
    /// `prompt` is what the agent said before.
    pub fn difference(&self, live: &str, recognised: &Recognised, prompt: &str) -> Option<Difference> {
        // A stand-in cannot be compared, and what the other account has in its place must not be quoted.
        if stand_in::is_in(live) || stand_in::is_in(&recognised.text) {
            return None;
        }
        let is_a_name = |detail: &String| detail.ends_with("name");
        let was_name_asked = self.read(prompt).iter().any(|sentence| sentence.details().iter().any(is_a_name));
        other_digits(live, recognised)
            .or_else(|| self.other_value(live, recognised))
            .or_else(|| self.other_word(live, recognised, was_name_asked))
            .or_else(|| self.other_sense(live, recognised))
    }

    fn other_value(&self, live: &str, recognised: &Recognised) -> Option<Difference> {
        let is_same =
            |one: &Mention, other: &Mention| one.value.is_same(&other.value) || one.value.overlaps(&other.value);
        let (ours, theirs) = unpaired(self.values(live), self.values(&recognised.text), is_same);
        // One recogniser may group the same digits otherwise, and so read another value in them.
        let has_same_digits = all_digits(live) == all_digits(&recognised.text);
        let is_comparable = |value: &Value| match value {
            // Letters sound too alike on a phone line for one recogniser to overrule another.
            Value::Spelled(_) | Value::Email(_) | Value::Day(None) => false,
            Value::Day(Some(_)) | Value::Date(_) | Value::Time(_) => true,
            Value::Digits(_) | Value::Count(..) => !has_same_digits,
        };
        let differs = |(one, other): &(&Mention, &Mention)| {
            // A recogniser loses its place in a number that is read out slowly, and then has it far too long or short.
            let has_lost_its_place = matches!((&one.value, &other.value), (Value::Digits(a), Value::Digits(b)) if a.len().abs_diff(b.len()) > 1);
            !has_lost_its_place
                && is_comparable(&one.value)
                && is_comparable(&other.value)
                && one.value.compare(&other.value) != Agreement::OtherKind
                && recognised.lowest_sureness_percent(&other.bytes) >= SURE_PERCENT
        };
        let (one, other) = pairs(&ours, &theirs).find(differs)?;
        Some(Difference::of(one.value.noun(), &live[one.bytes.clone()], &recognised.text[other.bytes.clone()]))
    }

    /// Whether the word is a yes or a no. A "no" counts only on its own, unlike that of "no idea".
    fn answer(&self, written: &[&str], at: usize) -> Option<bool> {
        let is = |list| self.read(written[at]).first().is_some_and(|it| it.is_only(&[list]));
        let stands_apart = at == 0 || !written[at].ends_with(char::is_alphabetic);
        if is(List::Yeses) { Some(true) } else { (stands_apart && is(List::Negations)).then_some(false) }
    }

    /// A word with a capital that does not begin a sentence, or that does and is followed by another, or is the whole answer.
    fn is_name(&self, written: &[&str], at: usize, was_name_asked: bool) -> bool {
        let has_capital = |at: usize| {
            let mut letters = written.get(at).copied().unwrap_or_default().chars();
            letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase)
        };
        let opens_sentence = at == 0 || written[at - 1].ends_with(['.', '?', '!']);
        let is_before_a_name = has_capital(at + 1) && written[at].ends_with(char::is_alphabetic);
        let is_the_answer = was_name_asked && !written[at].ends_with(char::is_alphabetic);
        let is_small_talk = || self.acts(written[at]).says_nothing_yet();
        has_capital(at) && (!opens_sentence || is_before_a_name || is_the_answer) && !is_small_talk()
    }

    /// One has a "not" that the other lacks, and they are otherwise the same sentence.
    fn other_sense(&self, live: &str, recognised: &Recognised) -> Option<Difference> {
        let (ours, theirs) = (words(live), words(&recognised.text));
        let kept = ours.iter().filter(|word| theirs.contains(word)).count();
        let is_same_sentence = kept >= FEWEST_WORDS && ours.len().max(theirs.len()) <= kept + 1;
        // A "no" before the sentence may be an answer or a false start, and changes nothing in it.
        let is_negated = |words: &[String]| words.get(1..).is_some_and(|rest| self.negates(&rest.join(" ")));
        let is_sure = recognised.lowest_sureness_percent(&(0..recognised.text.len())) >= SURE_PERCENT;
        (is_same_sentence && is_sure && ours.first() == theirs.first() && is_negated(&ours) != is_negated(&theirs))
            .then(|| Difference::of("meaning", live, &recognised.text))
    }

    /// In the same place among the same words: a yes for a no, another ordinal, or a name for something that sounds quite unlike.
    fn other_word(&self, live: &str, recognised: &Recognised, was_name_asked: bool) -> Option<Difference> {
        let [ours, theirs] = [live, &recognised.text].map(|text| text.split_whitespace().collect::<Vec<_>>());
        let [our_keys, their_keys] =
            [&ours, &theirs].map(|words| words.iter().map(|it| comparable(it)).collect::<Vec<_>>());
        let difference = |(old, new): (Range<usize>, Range<usize>)| {
            let sureness_percent = recognised.words[new.clone()].iter().map(|(_, percent)| *percent).min()?;
            let answer = |written, mut places: Range<usize>| places.find_map(|at| self.answer(written, at));
            let is_other_answer =
                answer(&ours, old.clone()).zip(answer(&theirs, new.clone())).is_some_and(|(a, b)| a != b);
            let has_name =
                |written, mut places: Range<usize>| places.any(|at| self.is_name(written, at, was_name_asked));
            let has_sure_name = (has_name(&theirs, new.clone()) && sureness_percent >= SURE_OF_A_NAME_PERCENT)
                || (has_name(&ours, old.clone()) && sureness_percent >= SURE_OF_NO_NAME_PERCENT);
            let is_other_name = has_sure_name && sound_unlike(&our_keys[old.clone()], &their_keys[new.clone()]);
            let ordinals =
                self.ordinal(&our_keys[old.clone()].join(" ")).zip(self.ordinal(&their_keys[new.clone()].join(" ")));
            let is_sure = sureness_percent >= SURE_PERCENT;
            let kinds = [
                ("answer", is_sure && is_other_answer),
                ("number", is_sure && ordinals.is_some_and(|(a, b)| a != b)),
                ("name", is_other_name),
            ];
            let (noun, _) = kinds.into_iter().find(|(_, differs)| *differs)?;
            Some(Difference::of(noun, &ours[old].join(" "), &theirs[new].join(" ")))
        };
        let edits = capture_diff_slices(Algorithm::Myers, &our_keys, &their_keys);
        let replaced = edits.iter().filter(|edit| matches!(edit, DiffOp::Replace { .. }));
        let places = replaced.map(|edit| (edit.old_range(), edit.new_range()));
        places.filter(|(old, new)| old.len().max(new.len()) <= MOST_REPLACED_WORDS).find_map(difference)
    }
}

/// A number of the same length with other digits, wherever it stands: in a code, or read out as if it were a time.
fn other_digits(live: &str, recognised: &Recognised) -> Option<Difference> {
    let is_same = |one: &Number, other: &Number| one.digits == other.digits;
    let (ours, theirs) = unpaired(numbers_in(live), numbers_in(&recognised.text), is_same);
    let differs = |(one, other): &(&Number, &Number)| {
        let is_near =
            Value::Digits(one.digits.clone()).compare(&Value::Digits(other.digits.clone())) == Agreement::Near;
        // Words such as "one" are often no number, so a short one must be in numerals, and be the only one that differs.
        let is_the_only_one = ours.len() == 1 && theirs.len() == 1 && !one.has_words && !other.has_words;
        one.digits.len() == other.digits.len()
            && (is_near || is_the_only_one)
            && recognised.lowest_sureness_percent(&other.bytes) >= SURE_PERCENT
    };
    let (one, other) = pairs(&ours, &theirs).find(differs)?;
    Some(Difference::of("number", &live[one.bytes.clone()], &recognised.text[other.bytes.clone()]))
}

fn pairs<'a, T>(ours: &'a [T], theirs: &'a [T]) -> impl Iterator<Item = (&'a T, &'a T)> {
    ours.iter().flat_map(move |one| theirs.iter().map(move |other| (one, other)))
}

/// What is left of each when every one of `ours` has taken away one of `theirs` that is the same.
fn unpaired<T>(mut ours: Vec<T>, mut theirs: Vec<T>, is_same: impl Fn(&T, &T) -> bool) -> (Vec<T>, Vec<T>) {
    ours.retain(|one| theirs.iter().position(|other| is_same(one, other)).map(|at| theirs.remove(at)).is_none());
    (ours, theirs)
}

/// Those of prices, dates and times too.
fn all_digits(text: &str) -> String {
    let digits = |piece| match piece {
        Piece::Number(number) => number.digits,
        Piece::Other(bytes, _) => text[bytes].chars().filter(char::is_ascii_digit).collect(),
    };
    digits::pieces(text, BesideLetters::AreNumerals).into_iter().map(digits).collect()
}

fn numbers_in(text: &str) -> Vec<Number> {
    let number = |piece| if let Piece::Number(number) = piece { Some(number) } else { None };
    digits::pieces(text, BesideLetters::AreNumerals).into_iter().filter_map(number).collect()
}
