//! Cuts text into numerals, number words, other words and marks.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::pattern::built_in;
use crate::stand_in;

/// Each line has a number and its names in English, Spanish and Romanian.
const NUMBER_NAMES: &str = include_str!("names.txt");
/// What people say between the digits of a number.
const FILLERS: &str = "uh um uhm er erm ah eh hmm mm mhm like sorry then and dash hyphen dot space okay ok yeah yep yes \
    right so y guion este vale sí și şi si ăă da";

static WORDS: LazyLock<HashMap<&str, Token>> = LazyLock::new(|| {
    let others = [
        (FILLERS, Token::Filler),
        ("o", Token::LetterO),
        ("double doble dublu", Token::Times(2)),
        ("triple", Token::Times(3)),
        ("hundred sută sute", Token::Zeros(2)),
        ("thousand mil mii", Token::Zeros(3)),
    ];
    let lists = named_numbers().map(|(number, names)| (names, Token::Named(number))).chain(others);
    lists.flat_map(|(words, token)| words.split(' ').map(move |word| (word, token))).collect()
});

/// Dates, times of day and sums of money, which are no part of any number.
static KEPT: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:[01]?[0-9]|2[0-4]):[0-5][0-9](?::[0-5][0-9])?";
    let stamp = format!(r"(?:[T ]{time}(?:\.[0-9]+)?(?:Z|[+-][01][0-9]:?[0-9]{{2}})?)?");
    let year_first = format!("[12][0-9]{{3}}[-/](?:0[1-9]|1[0-2])[-/][0-3][0-9]{stamp}");
    let year_last = "[0-3]?[0-9][-/.][0-3]?[0-9][-/.](?:19|20)[0-9]{2}";
    let money = r"[$€£][0-9]{1,3}(?:,[0-9]{3}){0,2}(?:\.[0-9]{2})?";
    built_in(Regex::new(&format!(r"(?:(?-u:\b)(?:{year_first}|{year_last}|{time})|{money})(?-u:\b)")))
});

/// Percent-encoding, an HTML entity, or an escape in JSON that is itself inside a string.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| built_in(Regex::new(r"^(?:%[0-9A-Fa-f]{2}|&#?[0-9A-Za-z]{2,6};|\\u[0-9A-Fa-f]{4}|\\[nrt])")));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Numerals,
    /// A word for a number, or an escaped digit.
    Named(u16),
    /// "Hundred" or "thousand".
    Zeros(usize),
    /// "Double" or "triple".
    Times(usize),
    /// A zero, but only inside a number.
    LetterO,
    Space,
    Mark,
    Filler,
    Word,
    /// Letters and numerals with nothing between them.
    Mixed,
    /// A date, a time of day or a sum of money.
    Kept,
    StandIn,
}

/// What to make of numerals that touch a letter, as in `tel4155550123` or `HAT123`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BesideLetters {
    AreNumerals,
    AreMixed,
}

fn named_numbers() -> impl Iterator<Item = (u16, &'static str)> {
    let lines = NUMBER_NAMES.lines().filter_map(|line| line.split_once(' '));
    lines.filter_map(|(number, names)| Some((number.parse().ok()?, names)))
}

pub fn number_words() -> impl Iterator<Item = &'static str> {
    named_numbers().flat_map(|(_, names)| names.split(' ')).chain(["hundred", "double", "triple"])
}

pub fn tokens(text: &str, beside_letters: BesideLetters) -> impl Iterator<Item = (Range<usize>, Token)> {
    let is_mark_before_digit = |pair: &[u8]| pair[1].is_ascii_digit() && (b"-/.:$".contains(&pair[0]) || pair[0] > 127);
    let pattern = text.as_bytes().windows(2).any(is_mark_before_digit).then(|| &*KEPT);
    let mut kept =
        pattern.into_iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range()).peekable();
    let mut at = 0;
    std::iter::from_fn(move || {
        while kept.next_if(|bytes| bytes.start < at).is_some() {}
        let (len, token) = match kept.next_if(|bytes| bytes.start == at) {
            Some(bytes) => (bytes.len(), Token::Kept),
            None => first_token(&text[at..], beside_letters)?,
        };
        at += len;
        Some((at - len..at, token))
    })
}

/// With its length in bytes.
fn first_token(text: &str, beside_letters: BesideLetters) -> Option<(usize, Token)> {
    let first = text.chars().next()?;
    let leading = |is_alike: fn(char) -> bool| text.find(|c| !is_alike(c)).unwrap_or(text.len());
    if text.starts_with(stand_in::SPOKEN) {
        return Some((leading(|c| c.is_ascii_alphanumeric() || c == '-'), Token::StandIn));
    }
    if text.starts_with(stand_in::WRITTEN) {
        let inside = text[1..].find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(text.len() - 1);
        return Some((1 + inside + usize::from(text[1 + inside..].starts_with(']')), Token::StandIn));
    }
    if first.is_alphanumeric() {
        let is_numeral = first.is_numeric();
        let len = leading(if is_numeral { char::is_numeric } else { |c| c.is_alphabetic() && !c.is_numeric() });
        // A script without spaces, such as Chinese, has letters beside every number.
        let is_mixed = first.is_ascii() && text[len..].starts_with(|c: char| c.is_ascii_alphanumeric());
        return Some(match beside_letters {
            BesideLetters::AreMixed if is_mixed => (leading(|c| c.is_ascii_alphanumeric()), Token::Mixed),
            _ if is_numeral => (len, Token::Numerals),
            _ => (len, meaning(&text[..len])),
        });
    }
    Some(match matches!(first, '%' | '&' | '\\').then(|| ESCAPE.find(text)).flatten() {
        Some(escape) => match escape.as_str().as_bytes() {
            [b'%', b'3', digit @ b'0'..=b'9'] => (escape.len(), Token::Named((digit - b'0').into())),
            _ => (escape.len(), Token::Mark),
        },
        None => (first.len_utf8(), if first.is_whitespace() { Token::Space } else { Token::Mark }),
    })
}

fn meaning(word: &str) -> Token {
    let known =
        if word.contains(char::is_uppercase) { WORDS.get(word.to_lowercase().as_str()) } else { WORDS.get(word) };
    known.copied().unwrap_or(Token::Word)
}
