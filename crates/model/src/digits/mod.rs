//! Reads the numbers in text, however they are spaced, encoded or spoken.
//!
//! A number is a run of numerals and number words with only marks and fillers between them.

mod tokens;

use std::ops::Range;

pub use tokens::{BesideLetters, Token, number_words};

/// A number goes on over this many marks and fillers in a row, not counting spaces.
const LONGEST_GAP: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Number {
    pub bytes: Range<usize>,
    /// In ASCII. A numeral of another script is a `?`.
    pub digits: String,
    /// The places in `digits` at which a word or a group of numerals begins, apart from a fraction.
    pub starts: Vec<usize>,
    pub has_words: bool,
}

pub enum Piece {
    Number(Number),
    /// Any token outside a number, except a space.
    Other(Range<usize>, Token),
}

/// All of `text`, in order.
pub fn pieces(text: &str, beside_letters: BesideLetters) -> Vec<Piece> {
    let (mut pieces, mut reader) = (Vec::new(), Reader::default());
    for (bytes, token) in tokens::tokens(text, beside_letters) {
        if token != Token::Space && !reader.takes(text, bytes.clone(), token) {
            std::mem::take(&mut reader).finish(&mut pieces);
            pieces.push(Piece::Other(bytes, token));
        }
    }
    reader.finish(&mut pieces);
    pieces
}

/// The number being read.
#[derive(Default)]
struct Reader {
    number: Number,
    /// The marks and fillers since its last digit.
    gap: Vec<Piece>,
    /// The zeros at its end that the next word may fill, as "five" does after "forty".
    open_zeros: usize,
    /// How often the next digit counts, after "double" or "triple".
    times: Option<usize>,
}

impl Reader {
    fn takes(&mut self, text: &str, bytes: Range<usize>, token: Token) -> bool {
        let is_begun = !self.number.bytes.is_empty();
        match token {
            Token::Mark | Token::Filler if is_begun && self.gap.len() < LONGEST_GAP => {
                self.gap.push(Piece::Other(bytes, token));
                return true;
            }
            Token::Numerals => {
                let is_fraction = is_begun && &text[self.number.bytes.end..bytes.start] == ".";
                self.add(&text[bytes.clone()].chars().map(ascii_digit).collect::<String>(), !is_fraction);
            }
            Token::Named(number) => self.add_named(number, &text[self.number.bytes.end..bytes.start]),
            Token::LetterO if is_begun => self.add("0", true),
            Token::Zeros(count) if self.open_zeros != count => {
                self.add(&"0".repeat(count), false);
                self.open_zeros = count;
            }
            Token::Zeros(_) => {}
            Token::Times(times) => self.times = Some(times),
            _ => return false,
        }
        self.number.bytes = if is_begun { self.number.bytes.start } else { bytes.start }..bytes.end;
        self.number.has_words |= token != Token::Numerals;
        self.gap.clear();
        true
    }

    fn add(&mut self, digits: &str, is_start: bool) {
        self.number.starts.extend(is_start.then_some(self.number.digits.len()));
        let times = self.times.take().filter(|_| digits.len() == 1).unwrap_or(1);
        self.number.digits.extend(std::iter::repeat_n(digits, times));
        self.open_zeros = 0;
    }

    fn add_named(&mut self, number: u16, gap: &str) {
        // After "thousand", a unit is the count of the hundreds.
        let digits = if self.open_zeros == 3 && number < 10 { number * 100 } else { number }.to_string();
        // "Eight hundred five five five" is 800 555, and "eight hundred and five" is 805.
        let is_next_digit = self.open_zeros == 2 && number < 10 && gap.trim() != "and";
        if number > 0 && digits.len() <= self.open_zeros && !is_next_digit && !gap.contains([',', '.']) {
            let kept = self.number.digits.len() - digits.len();
            self.number.digits.replace_range(kept.., &digits);
        } else {
            self.add(&digits, true);
        }
        self.open_zeros =
            if number == 10 || number == 0 { 0 } else { digits.len() - digits.trim_end_matches('0').len() };
    }

    fn finish(self, pieces: &mut Vec<Piece>) {
        pieces.extend((!self.number.digits.is_empty()).then_some(Piece::Number(self.number)));
        pieces.extend(self.gap);
    }
}

fn ascii_digit(numeral: char) -> char {
    /// The zeros of ASCII, and of the Arabic, Persian, Devanagari and full-width numerals.
    const ZEROS: [char; 5] = ['0', '\u{660}', '\u{6f0}', '\u{966}', '\u{ff10}'];
    let digit = |zero: char| char::from_digit(u32::from(numeral).checked_sub(zero.into())?, 10);
    ZEROS.into_iter().find_map(digit).unwrap_or('?')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_the_same_digits_however_it_is_said() {
        for (text, digits) in [
            ("double four, one seven", "4417"),
            ("forty-four seventeen", "4417"),
            ("four thousand four hundred and seventeen", "4417"),
            ("cuarenta y cuatro, diecisiete", "4417"),
            ("４４ - 1%37", "4417"),
            ("seven hundred thirty seven", "737"),
            ("eight hundred five five five", "800555"),
            ("twenty, one, okay, oh six", "20106"),
        ] {
            let pieces = pieces(text, BesideLetters::AreNumerals);
            assert!(matches!(&pieces[..], [Piece::Number(number)] if number.digits == digits), "{text}");
        }
    }
}
