//! The values in some words, however each is spoken or written: numbers, dates, times, spellings and e-mail addresses.

mod atoms;
mod calendar;
mod letters;
#[cfg(test)]
mod tests;

use std::ops::Range;

use earwitness_model::digits::{self, BesideLetters, Number, Piece};
use jiff::civil::Weekday;

use self::atoms::{Atom, Kind, Part};
pub use self::calendar::{Date, Time};
use super::{Phrases, stem};

/// A shorter run of digits is a count, a price or a year.
const FEWEST_DIGITS: usize = 5;
/// A phone number has at least this many digits, so a match of this many is no accident.
pub const PHONE_DIGITS: usize = 7;
/// What a count of guests, diners or the like is a count of.
pub const PEOPLE: &str = "people";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A phone number, a postcode or another number that is read out.
    Digits(String),
    Date(Date),
    /// A day with no date: one of the week, or else one such as "tomorrow".
    Day(Option<Weekday>),
    Time(Time),
    /// Letters that were spelled out, in lower case.
    Spelled(String),
    /// In lower case. A spoken one may begin with words that are no part of it.
    Email(String),
    /// Any other number, with the stem of the word after it.
    Count(u64, Option<String>),
}

/// A value, and where it is in its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub value: Value,
    pub bytes: Range<usize>,
}

/// How one value stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    OtherKind,
    /// They are of one kind, and may well be two different facts.
    Unrelated,
    /// One is likely to be the other, gone wrong.
    Near,
    Same,
}

impl Value {
    pub fn compare(&self, other: &Self) -> Agreement {
        match (self, other) {
            (Self::Digits(one), Self::Digits(other)) => compare_digits(one, other),
            (Self::Date(one), Self::Date(other)) => one.compare(*other),
            (Self::Date(date), Self::Day(day)) | (Self::Day(day), Self::Date(date)) => date.compare_with_day(*day),
            (Self::Day(Some(one)), Self::Day(Some(other))) if one == other => Agreement::Same,
            (Self::Time(one), Self::Time(other)) if one.may_be(*other) => Agreement::Same,
            (Self::Time(_), Self::Time(_)) => Agreement::Near,
            (Self::Spelled(one), Self::Spelled(other)) => letters::compare_spellings(one, other),
            (Self::Email(one), Self::Email(other)) => letters::compare_emails(one, other),
            (Self::Count(one, _), Self::Count(other, _)) if one == other => Agreement::Same,
            (Self::Count(_, Some(one)), Self::Count(_, Some(other))) if one == other => Agreement::Near,
            (Self::Count(..), Self::Count(..)) | (Self::Day(_), Self::Day(_)) => Agreement::Unrelated,
            _ => Agreement::OtherKind,
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.compare(other) == Agreement::Same
    }

    /// Whether the digits or letters of one all stand together in the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Digits(one), Self::Digits(other)) | (Self::Spelled(one), Self::Spelled(other)) => {
                one.contains(other) || other.contains(one)
            }
            _ => false,
        }
    }

    /// It belongs to a person, as a phone number or a date of birth does, and is not a matter of choice.
    pub fn is_personal(&self) -> bool {
        match self {
            Self::Digits(_) | Self::Spelled(_) | Self::Email(_) => true,
            Self::Date(date) => date.is_long_past(),
            Self::Day(_) | Self::Time(_) | Self::Count(..) => false,
        }
    }

    /// What to call it in a sentence.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Digits(_) | Self::Count(..) => "number",
            Self::Date(_) | Self::Day(_) => "date",
            Self::Time(_) => "time",
            Self::Spelled(_) => "spelling",
            Self::Email(_) => "e-mail address",
        }
    }
}

/// A country code may stand in place of a leading zero, or be left out.
fn compare_digits(one: &str, other: &str) -> Agreement {
    /// People mishear up to about one digit in three. Two numbers that differ in more are two numbers.
    const DIGITS_PER_SLIP: usize = 3;
    let (shorter, longer) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let national = shorter.strip_prefix('0').unwrap_or(shorter);
    if shorter == longer || (national.len() >= PHONE_DIGITS && longer.ends_with(national)) {
        return Agreement::Same;
    }
    let end_of_longer = longer.get(longer.len() - shorter.len()..).unwrap_or(longer);
    let slips = strsim::osa_distance(shorter, longer).min(strsim::osa_distance(shorter, end_of_longer).max(1));
    if slips * DIGITS_PER_SLIP <= shorter.len() { Agreement::Near } else { Agreement::Unrelated }
}

impl Phrases {
    /// The values in `text`, in order.
    pub fn values(&self, text: &str) -> Vec<Mention> {
        let atoms = self.atoms(text);
        let mut mentions = letters::emails(text, &atoms);
        let is_free =
            |mentions: &[Mention], atom: &Atom| mentions.iter().all(|it| !it.bytes.contains(&atom.bytes.start));
        let emails = mentions.len();
        let mut at = 0;
        while at < atoms.len() {
            let found = calendar::starting_at(&atoms, at).or_else(|| letters::spelling(&atoms[at..]));
            let found = found.filter(|_| is_free(&mentions[..emails], &atoms[at]));
            let length = found.as_ref().map_or(1, |(_, length)| *length);
            let bytes = atoms[at].bytes.start..atoms[at + length - 1].bytes.end;
            mentions.extend(found.map(|(value, _)| Mention { value, bytes }));
            at += length;
        }
        if atoms.iter().any(|atom| atom.number().is_some()) {
            mentions.extend(runs_of_digits(text, &mentions));
            let counts =
                (0..atoms.len()).filter_map(|at| count(&atoms[at..]).filter(|_| is_free(&mentions, &atoms[at])));
            mentions.extend(counts.collect::<Vec<_>>());
        }
        mentions.sort_by_key(|mention| mention.bytes.start);
        mentions
    }

    /// The number, when `text` is an ordinal and nothing else.
    pub fn ordinal(&self, text: &str) -> Option<u64> {
        if let [Atom { kind: Kind::Ordinal(number), .. }] = self.atoms(text)[..] { Some(number) } else { None }
    }

    /// What a count is of, when `word` names it.
    pub fn counted_thing(&self, word: &str) -> String {
        self.atoms(word).first().map(thing).unwrap_or_default()
    }
}

/// The digits of the values that are already `known` belong to no run.
fn runs_of_digits(text: &str, known: &[Mention]) -> Vec<Mention> {
    let mut rest = text.to_owned();
    for mention in known {
        rest.replace_range(mention.bytes.clone(), &"x".repeat(mention.bytes.len()));
    }
    let numbers = digits::pieces(&rest, BesideLetters::AreMixed).into_iter().filter_map(|piece| match piece {
        Piece::Number(number) if number.digits.len() >= FEWEST_DIGITS => Some(number),
        _ => None,
    });
    numbers.flat_map(|number| runs_in(text, number)).collect()
}

/// A long unbroken group of numerals is a whole number, whatever stands beside it: "item 5052031777 (13 inch)".
fn runs_in(text: &str, Number { bytes, digits, .. }: Number) -> Vec<Mention> {
    let whole_groups =
        text[bytes.clone()].split(|c: char| !c.is_ascii_digit()).filter(|group| group.len() > PHONE_DIGITS + 1);
    let mention = |group: &str| {
        let start = group.as_ptr().addr() - text.as_ptr().addr();
        Mention { value: Value::Digits(group.to_owned()), bytes: start..start + group.len() }
    };
    let groups: Vec<Mention> = whole_groups.map(mention).collect();
    let has_bracket = text[..bytes.start].ends_with('(') && text[bytes.clone()].contains(')');
    let bytes = bytes.start - usize::from(has_bracket)..bytes.end;
    if groups.is_empty() { vec![Mention { value: Value::Digits(digits), bytes }] } else { groups }
}

fn count(atoms: &[Atom]) -> Option<Mention> {
    let first = atoms.first()?;
    let (Kind::Number(number) | Kind::Ordinal(number)) = first.kind else { return None };
    let noun = atoms.get(1).filter(|next| {
        first.number().is_some() && matches!(next.kind, Kind::Word | Kind::Part(Part::People | Part::Relative))
    });
    let bytes = first.bytes.start..noun.unwrap_or(first).bytes.end;
    Some(Mention { value: Value::Count(number, noun.map(thing)), bytes })
}

fn thing(noun: &Atom) -> String {
    if noun.is(Part::People) { PEOPLE.to_owned() } else { stem(&noun.word) }
}
