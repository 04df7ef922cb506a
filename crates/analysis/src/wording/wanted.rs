//! A phrase that a user's rule looks for, in the notation of the phrase lists.

use super::Phrases;
use super::list::List;
use super::pattern::Pattern;
use super::sentence::{Sentence, Token};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantedPhrase(String);

/// A phrase made ready for the calls of one language.
pub struct PhraseFinder<'a> {
    language: Option<&'a Phrases>,
    /// With the language's spellings, so that "can't" finds "cannot".
    respelled: Option<Pattern>,
    as_written: Option<Pattern>,
}

impl WantedPhrase {
    /// The error says what is wrong with the notation.
    pub fn new(text: &str) -> Result<Self, String> {
        pattern(text, &Phrases::default())?;
        Ok(Self(text.to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn finder<'a>(&self, language: Option<&'a Phrases>) -> PhraseFinder<'a> {
        PhraseFinder {
            language,
            respelled: language.and_then(|language| pattern(&self.0, language).ok()),
            as_written: pattern(&self.0, &Phrases::default()).ok(),
        }
    }
}

impl PhraseFinder<'_> {
    pub fn is_in(&self, text: &str) -> bool {
        let finds = |pattern: Option<&Pattern>, language: Option<&Phrases>| {
            let (Some(pattern), Some(language)) = (pattern, language) else { return false };
            let holds_it = |tokens: Vec<Token>| (0..tokens.len()).any(|start| pattern.end(&tokens, start).is_some());
            holds_it(tokens(text, language)) || holds_it(plain_tokens(text, language))
        };
        finds(self.respelled.as_ref(), self.language) || finds(self.as_written.as_ref(), Some(&Phrases::default()))
    }
}

fn tokens(text: &str, language: &Phrases) -> Vec<Token> {
    language.read(text).into_iter().flat_map(|sentence| sentence.tokens).collect()
}

/// Without hesitations and possessive endings, so that "my manager" is found in "my, uh, manager's".
fn plain_tokens(text: &str, language: &Phrases) -> Vec<Token> {
    let text = text.replace("'s", "").replace("’s", "");
    let spoken = |sentence: Sentence| {
        sentence.unexplained(&[List::Hesitations]).into_iter().map(|at| sentence.tokens[at].clone()).collect::<Vec<_>>()
    };
    language.read(&text).into_iter().flat_map(spoken).collect()
}

/// Plain words are cut up as speech is, so that "$4.50" in a rule finds "$4.50" in a call.
fn pattern(phrase: &str, language: &Phrases) -> Result<Pattern, String> {
    let mut elements = Vec::new();
    for element in phrase.split([' ', '-']).filter(|element| !element.is_empty()) {
        if is_notation(element) {
            elements.push(element.to_owned());
        } else {
            elements.extend(tokens(element, language).into_iter().map(|token| token.word));
        }
    }
    Pattern::parse(elements.iter().map(String::as_str))
}

fn is_notation(element: &str) -> bool {
    matches!(element, "..." | "^" | "$") || element.contains('|') || element.ends_with(['*', '?', '!'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(phrase: &str, text: &str) -> bool {
        WantedPhrase::new(phrase).unwrap().finder(Phrases::built_in("en")).is_in(text)
    }

    #[test]
    fn a_phrase_is_found_however_it_is_spelled_and_punctuated() {
        assert!(finds("can't breathe", "I cannot breathe!"));
        assert!(finds("can't|won't help", "I won't help."));
        assert!(finds("costs $4.50", "It costs $4.50 a day."));
        assert!(finds("chest pain*", "Chest pains, yes."));
        assert!(finds("date ... birth", "Your date of birth?"));
        assert!(finds("my manager", "That is my, uh, manager's decision."));
    }

    #[test]
    fn part_of_a_word_is_not_the_word() {
        assert!(!finds("as an ai", "Such as an aisle seat."));
    }

    #[test]
    fn a_language_with_no_lists_is_read_as_written() {
        assert!(WantedPhrase::new("geburtsdatum").unwrap().finder(None).is_in("Ihr Geburtsdatum, bitte."));
    }

    #[test]
    fn a_phrase_with_no_word_is_refused() {
        assert!(WantedPhrase::new("").is_err() && WantedPhrase::new("a||b").is_err());
    }
}
