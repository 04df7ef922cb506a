//! Cuts text into words that compare equal whatever their case, accents and punctuation.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::numbers::number_named;

/// The words of `text` in any script: lower-cased, without diacritics or punctuation.
pub fn words(text: &str) -> Vec<String> {
    split(text).map(|word| into_folded(lower(word))).filter(|word| !word.is_empty()).collect()
}

/// One written word as recognisers' spellings of it compare: "Two," equals "2".
pub fn comparable(word: &str) -> String {
    let word = words(word).concat();
    number_named(&word).map_or(word, |number| number.to_string())
}

/// The share of the distinct words of `part` that `whole` has too.
pub fn shared_words(part: &str, whole: &str) -> f32 {
    let distinct = |text| words(text).iter().map(|word| comparable(word)).collect::<HashSet<_>>();
    let (part, whole) = (distinct(part), distinct(whole));
    part.intersection(&whole).count() as f32 / part.len().max(1) as f32
}

/// The letters and digits of `text` that are spoken: not those of tags such as `[noise]` and `<break/>`.
pub fn spoken_characters(text: &str) -> impl Iterator<Item = char> {
    let mut depth = 0_usize;
    text.chars().filter(move |c| {
        match c {
            '[' | '<' | '(' | '{' => depth += 1,
            ']' | '>' | ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && c.is_alphanumeric()
    })
}

pub fn has_words(text: &str) -> bool {
    spoken_characters(text).next().is_some()
}

/// A word without its ending, so that "renewed" equals "renewal" and "bags" equals "baggage".
///
/// The endings are English, as most tools' names are. They also cover Spanish plurals.
pub fn stem(word: &str) -> String {
    const ENDINGS: [&str; 12] = ["ation", "ment", "age", "ing", "ied", "ate", "ed", "ie", "al", "ar", "e", "y"];
    const SHORTEST_STEM: usize = 3;
    let singular = word.strip_suffix('s').filter(|rest| rest.len() >= SHORTEST_STEM).unwrap_or(word);
    let without = |ending| singular.strip_suffix(ending).filter(|rest: &&str| rest.len() >= SHORTEST_STEM);
    let mut letters: Vec<char> =
        without("ated").or_else(|| ENDINGS.into_iter().find_map(without)).unwrap_or(singular).chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

/// The words as written. An apostrophe stays inside its word.
pub(super) fn split(text: &str) -> impl DoubleEndedIterator<Item = &str> {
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
    into_folded(word.to_owned())
}

/// As [`fold`], without copying a word that is plain already.
pub(super) fn into_folded(word: String) -> String {
    if word.bytes().all(|byte| byte.is_ascii() && byte != b'\'') {
        return word;
    }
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
    fn forms_of_one_word_share_a_stem() {
        for forms in [
            ["renew", "renewed", "renewal"],
            ["activate", "activated", "activations"],
            ["policy", "policies", "policy"],
        ] {
            assert_eq!(forms.map(stem), [stem(forms[0]), stem(forms[0]), stem(forms[0])]);
        }
        assert_ne!(stem("car"), stem("card"));
    }

    #[test]
    fn other_scripts_keep_their_letters() {
        assert_eq!(words("Привет, नमस्ते 안녕 你好"), ["привет", "नमस्ते", "안녕", "你", "好"]);
    }
}
