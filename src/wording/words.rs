//! Cuts text into words that compare equal whatever their case, accents and punctuation.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// The words of `text` in any script: lower-cased, without diacritics or punctuation.
pub fn words(text: &str) -> Vec<String> {
    split(text).map(|word| fold(&lower(word))).filter(|word| !word.is_empty()).collect()
}

/// One written word as recognisers' spellings of it compare: "Two," equals "2".
pub fn comparable(word: &str) -> String {
    const NUMBERS: &str = include_str!("../../assets/phrases/numbers.txt");
    let word = words(word).concat();
    let spellings = NUMBERS.lines().filter_map(|line| line.split_once(' '));
    spellings
        .into_iter()
        .find(|(_, names)| names.split(' ').any(|name| name == word))
        .map_or(word, |(digits, _)| digits.to_owned())
}

/// The words as written. An apostrophe stays inside its word.
pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.unicode_words().flat_map(|word| word.split(['.', ':', ',', ';', '_'])).filter(|word| !word.is_empty())
}

/// Lower-cased, with one spelling for each apostrophe and accent.
pub(super) fn lower(word: &str) -> String {
    if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        word.to_lowercase().replace(['’', 'ʼ'], "'").nfc().collect()
    }
}

/// A lower-cased word without accents and apostrophes. The vowel signs of other scripts are letters, and stay.
pub(super) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.replace('\'', "");
    }
    word.nfd().filter(|c| !matches!(c, '\'' | '\u{300}'..='\u{36f}')).nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_punctuation_do_not_count() {
        assert_eq!(
            words("¿Qué? I’ve booked.Your  Ședință, şedinţă!"),
            ["que", "ive", "booked", "your", "sedinta", "sedinta"]
        );
        assert!(words(" ... — ").is_empty());
    }

    #[test]
    fn other_scripts_keep_their_letters() {
        assert_eq!(words("Привет, नमस्ते 안녕 你好"), ["привет", "नमस्ते", "안녕", "你", "好"]);
    }
}
