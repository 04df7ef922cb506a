//! Masks every number that is long enough to be a phone's or a card's.

use std::ops::Range;

use earwitness_model::digits::{BesideLetters, Number, Piece, pieces};

const FEWEST_PHONE_DIGITS: usize = 7;
const FEWEST_CARD_DIGITS: usize = 13;
/// Where text was cut short, this many digits may be the start or the end of a number.
const FEWEST_CUT_DIGITS: usize = 3;
const CUT: &str = "...";

pub fn mask(text: &str) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for piece in pieces(text, BesideLetters::AreNumerals) {
        if let Piece::Number(number) = piece
            && let Some((bytes, mask)) = to_mask(&number, text)
        {
            masked.extend([&text[copied..bytes.start.max(copied)], mask]);
            copied = bytes.end;
        }
    }
    masked + &text[copied..]
}

/// What to replace, with any plus sign and bracket before it, and with what.
fn to_mask(number: &Number, text: &str) -> Option<(Range<usize>, &'static str)> {
    let (before, after) = (&text[..number.bytes.start], &text[number.bytes.end..]);
    let is_cut = before.ends_with(CUT) || after.trim_start_matches([',', '-', ')']).starts_with(CUT);
    let start = before.trim_end_matches(['+', '(']).len();
    let mask = match number.digits.len() {
        FEWEST_CARD_DIGITS.. if !before[start..].contains('+') => "[card]",
        FEWEST_PHONE_DIGITS.. => "[phone]",
        FEWEST_CUT_DIGITS.. if is_cut => "[phone]",
        _ => return None,
    };
    Some((start..number.bytes.end, mask))
}
