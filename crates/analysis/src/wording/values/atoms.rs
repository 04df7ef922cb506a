//! Cuts text into the pieces that values are made of.

use std::ops::Range;
use std::sync::LazyLock;

use earwitness_model::pattern::built_in;
use jiff::civil::Weekday;
use regex::Regex;
use strum::EnumString;

use crate::wording::Phrases;
use crate::wording::list::List;
use crate::wording::numbers::{leading_number, number_named};
use crate::wording::words::{fold, lower};

/// "a.m." and "p.m.", numerals, a word, or one mark.
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| built_in(Regex::new(r"[aApP]\. ?[mM](?-u:\b)\.?|[0-9]+|\p{L}+(?:['’]\p{L}+)?|\S")));

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// "Two thousand and twenty six" is as long as a spoken number gets here.
const MOST_NUMBER_WORDS: usize = 8;

#[derive(Clone, Debug)]
pub struct Atom {
    pub kind: Kind,
    /// Folded, in lower case.
    pub word: String,
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number(u64),
    Ordinal(u64),
    Month(i8),
    Weekday(Weekday),
    Part(Part),
    Word,
    Mark(char),
}

/// The names in the list `value_words`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    /// It stands before a time, and inside an e-mail address.
    At,
    /// It stands only before a time.
    About,
    Dot,
    Dash,
    Underscore,
    Joiner,
    /// It makes an ordinal of numerals: 3rd.
    Ending,
    Zero,
    OClock,
    Am,
    Pm,
    Noon,
    Half,
    Quarter,
    Past,
    To,
    People,
    /// It names a day by counting from another: "tomorrow", "a week later".
    Relative,
}

impl Atom {
    pub fn number(&self) -> Option<u64> {
        match self.kind {
            Kind::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn is(&self, part: Part) -> bool {
        self.kind == Kind::Part(part)
    }

    /// How many numerals it is written with; none when it is a word.
    pub fn numerals(&self) -> usize {
        self.word.bytes().take_while(u8::is_ascii_digit).count()
    }
}

impl Phrases {
    pub(super) fn atoms(&self, text: &str) -> Vec<Atom> {
        let pieces: Vec<Atom> = PIECE.find_iter(text).map(|piece| self.atom(piece.as_str(), piece.range())).collect();
        let mut atoms = Vec::with_capacity(pieces.len());
        let mut rest = pieces.as_slice();
        while let Some(first) = rest.first() {
            let (kind, length) = joined_number(rest).unwrap_or((first.kind, 1));
            atoms.push(Atom { kind, word: first.word.clone(), bytes: first.bytes.start..rest[length - 1].bytes.end });
            rest = &rest[length..];
        }
        atoms
    }

    fn atom(&self, written: &str, bytes: Range<usize>) -> Atom {
        let mark = written.chars().next().filter(|first| !first.is_alphanumeric());
        let mut word = fold(&lower(written));
        word.retain(|c| mark.is_some() || c.is_alphanumeric());
        let number = || word.parse().ok().or_else(|| number_named(&word)).map(Kind::Number);
        let kind = mark.map(Kind::Mark).or_else(number).or_else(|| self.listed_kind(&word)).unwrap_or(Kind::Word);
        Atom { kind, word, bytes }
    }

    fn listed_kind(&self, word: &str) -> Option<Kind> {
        let (list, name) = self.name_of(&[List::Months, List::Ordinals, List::Weekdays, List::ValueWords], word)?;
        match list {
            List::Months => name.parse().ok().map(Kind::Month),
            List::Ordinals => name.parse().ok().map(Kind::Ordinal),
            List::Weekdays => {
                let from_monday = WEEKDAYS.iter().position(|day| *day == name)?;
                Weekday::from_monday_zero_offset(from_monday as i8).ok().map(Kind::Weekday)
            }
            _ => name.parse().ok().map(Kind::Part),
        }
    }
}

/// The number that `pieces` begin with, and how many it takes: "forty-five", "twenty second", "3rd".
fn joined_number(pieces: &[Atom]) -> Option<(Kind, usize)> {
    let first = pieces.first()?;
    let number = first.number()?;
    if first.numerals() > 0 {
        // A recogniser writes "the twenty-second" as "20 second".
        if let (20 | 30, Some(Kind::Ordinal(unit @ ..10))) = (number, pieces.get(1).map(|next| next.kind)) {
            return Some((Kind::Ordinal(number + unit), 2));
        }
        let has_ending = pieces.get(1).is_some_and(|next| next.is(Part::Ending) && next.bytes.start == first.bytes.end);
        if let [_, comma, hundreds, ..] = pieces
            && comma.kind == Kind::Mark(',')
            && hundreds.numerals() == 3
            && hundreds.bytes.start == first.bytes.end + 1
        {
            return Some((Kind::Number(number.saturating_mul(1000).saturating_add(hundreds.number()?)), 3));
        }
        return has_ending.then_some((Kind::Ordinal(number), 2));
    }
    let spoken = pieces.iter().enumerate().filter(|(_, piece)| piece.kind != Kind::Mark('-'));
    let (places, words): (Vec<usize>, Vec<String>) =
        spoken.take(MOST_NUMBER_WORDS).map(|(at, piece)| (at, piece.word.clone())).unzip();
    let (number, taken) = leading_number(&words)?;
    match places.get(taken).map(|&next| (next, pieces[next].kind)) {
        Some((next, Kind::Ordinal(unit @ ..10))) if [20, 30].contains(&number) => {
            Some((Kind::Ordinal(number + unit), next + 1))
        }
        _ => Some((Kind::Number(number), places[taken - 1] + 1)),
    }
}
