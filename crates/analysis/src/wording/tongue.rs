//! The language of a single line, where it has enough words to show one.

use whatlang::Lang;

use super::lexicon::OWN_KNOWN_PERCENT;
use super::{Phrases, words};

/// Fewer words than this may be a borrowed phrase or a recogniser's slip.
const FEWEST_WORDS: usize = 7;
/// A language's name begins alike in most others: "francés", "français", "franceză".
const NAME_LETTERS: usize = 4;
/// How the names begin that are like neither the English one nor the language's own.
const OTHER_NAMES: [(Lang, &[&str]); 5] = [
    (Lang::Eng, &["ingl", "angl"]),
    (Lang::Deu, &["alem", "alle"]),
    (Lang::Cmn, &["chin", "cant"]),
    (Lang::Pes, &["fars"]),
    (Lang::Tgl, &["fili"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tongue(Lang);

impl Tongue {
    /// `phrases` are those of the call's language. Lists know a short line, which letter statistics cannot tell.
    pub fn of(line: &str, phrases: Option<&Phrases>) -> Option<Self> {
        if let Some(own) = phrases.filter(|phrases| know(phrases, line)) {
            return Lang::from_code(isolang::Language::from_639_1(&own.code)?.to_639_3()).map(Self);
        }
        if Self::is_shown_by(line) {
            let guess = whatlang::detect(line)?;
            // The statistics waver between related languages, and a language's own lists can settle it.
            return Some(Self(guess.lang())).filter(|tongue| guess.is_reliable() || tongue.lists_know(line));
        }
        // A call that began in English is taken for another language once most of it is in that one.
        Some(Self(Lang::Eng)).filter(|english| !phrases.is_some_and(Phrases::is_english) && english.lists_know(line))
    }

    /// Whether `line` has enough words to prove its language. Names and numbers belong to none.
    pub fn is_shown_by(line: &str) -> bool {
        let common = line.split(' ').filter(|word| !word.starts_with(|c: char| c.is_uppercase() || c.is_numeric()));
        common.map(|word| words(word).len()).sum::<usize>() >= FEWEST_WORDS
    }

    fn lists_know(self, line: &str) -> bool {
        let code = isolang::Language::from_639_3(self.0.code()).and_then(|language| language.to_639_1());
        code.and_then(Phrases::built_in).is_some_and(|phrases| know(phrases, line))
    }

    /// In English.
    pub fn name(self) -> &'static str {
        self.0.eng_name()
    }

    pub fn is_named_in(self, line: &str) -> bool {
        let start = |name| words(name).concat().chars().take(NAME_LETTERS).collect::<String>();
        let others =
            OTHER_NAMES.iter().filter(|(lang, _)| *lang == self.0).flat_map(|(_, names)| names.iter().copied());
        let names: Vec<String> = [self.0.eng_name(), self.0.name()].into_iter().chain(others).map(start).collect();
        words(line).iter().any(|word| names.iter().any(|name| word.starts_with(name)))
    }
}

fn know(phrases: &Phrases, line: &str) -> bool {
    phrases.known_percent(line) >= OWN_KNOWN_PERCENT
}
