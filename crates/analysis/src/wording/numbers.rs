//! Numbers and ids as people say them: "forty-five dollars", "K as in king, four, seven".

use std::collections::HashMap;
use std::sync::LazyLock;

use super::words::words;

const HUNDRED: u64 = 100;
const THOUSAND: u64 = 1000;

/// The number that one folded word names, in any built-in language.
pub(super) fn number_named(word: &str) -> Option<u64> {
    static NUMBERS: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
        let lines = include_str!("../../phrases/numbers.txt").lines().filter_map(|line| line.split_once(' '));
        let lines = lines.filter_map(|(digits, names)| Some((digits.parse::<u64>().ok()?, names)));
        lines.flat_map(|(number, names)| names.split(' ').map(move |name| (name, number))).collect()
    });
    NUMBERS.get(word).copied()
}

/// The number that `words` begin with, and how many words it takes: "two hundred and five" is `(205, 4)`.
pub(super) fn leading_number(words: &[String]) -> Option<(u64, usize)> {
    let (mut thousands, mut rest, mut taken) = (0, 0, 0);
    // The next word must be worth less than this to belong to the same number.
    let mut room = u64::MAX;
    for (at, word) in words.iter().enumerate() {
        match number_named(word) {
            None if word == "and" && (HUNDRED..=THOUSAND).contains(&room) && taken == at => continue,
            Some(THOUSAND) if thousands == 0 => (thousands, rest, room) = (rest.max(1) * THOUSAND, 0, THOUSAND),
            Some(HUNDRED) if rest < HUNDRED => (rest, room) = (rest.max(1) * HUNDRED, HUNDRED),
            Some(number) if number < room && (number > 0 || at == 0) => {
                rest += number;
                room = if number >= 20 { 10 } else { 0 };
            }
            _ => break,
        }
        taken = at + 1;
    }
    (taken > 0).then_some((thousands + rest, taken))
}

/// The words of `text`, with each number that is said in words put in digits.
pub(super) fn with_digits(text: &str) -> Vec<String> {
    let words = words(text);
    let mut rest = words.as_slice();
    let mut converted = Vec::new();
    while let Some(first) = rest.first() {
        let (word, taken) =
            leading_number(rest).map_or((first.clone(), 1), |(number, taken)| (number.to_string(), taken));
        converted.push(word);
        rest = &rest[taken..];
    }
    converted
}

/// Every whole number in `text`, in digits or in words.
pub fn numbers(text: &str) -> Vec<u64> {
    let words = with_digits(text);
    words
        .iter()
        .flat_map(|word| word.split(|c: char| !c.is_ascii_digit()))
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

/// What each word of `text` adds to an id that is being read out: "K as in king, double four" is `k`, `44`.
pub fn characters(text: &str) -> Vec<String> {
    const BETWEEN_CHARACTERS: [&str; 11] =
        ["dash", "hyphen", "underscore", "dot", "slash", "space", "and", "then", "the", "number", "letter"];
    let words = with_digits(text);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let mut rest = words.as_slice();
    let mut pieces = Vec::new();
    loop {
        rest = match rest {
            [] => return pieces,
            [letter, "as", "in", _, after @ ..] | [letter, "for" | "like", _, after @ ..] if letter.len() == 1 => {
                pieces.push((*letter).to_owned());
                after
            }
            [times @ ("double" | "triple"), character, after @ ..] if character.len() == 1 => {
                pieces.push(character.repeat(if *times == "double" { 2 } else { 3 }));
                after
            }
            [word, after @ ..] => {
                pieces.extend((!BETWEEN_CHARACTERS.contains(word)).then(|| (*word).to_owned()));
                after
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_from_words_and_digits() {
        assert_eq!(numbers("one thousand four hundred and five, or forty-five on the 3rd"), [1405, 45, 3]);
        assert_eq!(numbers("two one zero, twenty twenty"), [2, 1, 0, 20, 20]);
    }

    #[test]
    fn an_id_is_put_together_from_its_spelling() {
        assert_eq!(characters("K as in king, dash, double four, and the number twenty-nine").concat(), "k4429");
    }
}
