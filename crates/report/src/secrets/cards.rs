//! Whether digits are a payment card's number.

pub const FEWEST_DIGITS: usize = 13;
pub const USUAL_DIGITS: usize = 16;
pub const MOST_DIGITS: usize = 19;
/// A bank's card begins with one of these.
pub const FIRST_DIGITS: [char; 5] = ['2', '3', '4', '5', '6'];

/// One number in ten passes the check digit, so the issuer's prefix and length must fit too.
pub fn is_card(digits: &str) -> bool {
    let prefix = digits.get(..2).and_then(|prefix| prefix.parse::<u8>().ok());
    let fits_an_issuer = matches!(
        (prefix, digits.len()),
        // Mastercard, Mir, JCB, Visa, Maestro, Discover, UnionPay and RuPay.
        (Some(22..=27 | 35 | 40..=69 | 81 | 82), USUAL_DIGITS)
            | (Some(40..=49 | 60..=67), MOST_DIGITS)
            // American Express, and Diners Club.
            | (Some(34 | 37), 15)
            | (Some(30 | 36 | 38 | 39), 14)
    );
    fits_an_issuer && passes_luhn(digits)
}

fn passes_luhn(digits: &str) -> bool {
    let worth = |(place, digit): (usize, char)| {
        let digit = digit.to_digit(10)?;
        Some(if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 })
    };
    digits.chars().rev().enumerate().map(worth).sum::<Option<u32>>().is_some_and(|sum| sum % 10 == 0)
}

/// The card in a number that may run on into an expiry date or a code. `starts` are where its groups begin.
pub fn card_in<'a>(digits: &'a str, starts: &[usize]) -> Option<&'a str> {
    /// A word or two before it may be read as digits, as in "oh, the Visa one, four one one one".
    const MOST_STRAY_DIGITS: usize = 2;
    const DIGITS_IN_A_GROUP: usize = 4;
    if digits.len() < FEWEST_DIGITS {
        return None;
    }
    let is_edge = |at: usize| at == digits.len() || starts.binary_search(&at).is_ok();
    let may_begin = |&start: &usize| start <= MOST_STRAY_DIGITS || !(1..DIGITS_IN_A_GROUP).any(|n| is_edge(start + n));
    let from = |start: usize| (start + FEWEST_DIGITS..=start + MOST_DIGITS).map(move |end| start..end);
    let windows = starts.iter().copied().filter(may_begin).flat_map(from).filter(|window| is_edge(window.end));
    windows.filter_map(|window| digits.get(window)).find(|digits| is_card(digits))
}
