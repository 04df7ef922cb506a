//! A sentence as words, with the stretches of it that phrase lists name.

use std::borrow::Cow;
use std::ops::Range;

use super::Phrases;
use super::list::List;

/// Unpunctuated speech is cut into sentences of about this length, which keeps all rules linear.
const LONGEST_BYTES: usize = 800;

#[derive(Clone, Debug)]
pub struct Token {
    pub word: String,
    /// The word with its accents, when it has any.
    pub accented: Option<String>,
    /// It is the first of its sentence, or follows a comma or the like.
    pub opens_clause: bool,
}

/// Words that a list's entry matched.
#[derive(Clone, Debug)]
pub struct Match<'a> {
    pub list: List,
    /// What stands before the entry's `=`.
    pub names: &'a [String],
    pub words: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Sentence<'a, 't> {
    pub text: &'t str,
    pub(super) phrases: &'a Phrases,
    pub(super) tokens: Vec<Token>,
    /// In order of their first word.
    pub(super) matches: Vec<Match<'a>>,
}

impl<'a> Sentence<'a, '_> {
    pub(super) fn matches_of(&self, list: List) -> impl DoubleEndedIterator<Item = &Match<'a>> {
        self.matches.iter().filter(move |found| found.list == list)
    }

    /// The matches of `list` that begin in `words`.
    pub(super) fn matches_in(&self, list: List, words: Range<usize>) -> impl DoubleEndedIterator<Item = &Match<'a>> {
        let from = |at: usize| self.matches.partition_point(|found| found.words.start < at);
        self.matches[from(words.start)..from(words.end.max(words.start))].iter().filter(move |found| found.list == list)
    }

    /// Whether one of `lists` accounts for the word at `at`.
    pub(super) fn covers(&self, lists: &[List], at: usize) -> bool {
        self.matches.iter().any(|found| found.words.contains(&at) && lists.contains(&found.list))
    }

    /// The lists of its language.
    pub fn phrases(&self) -> &'a Phrases {
        self.phrases
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().map(|token| token.word.as_str())
    }

    /// How many of its words some list knows.
    pub fn known_words(&self) -> usize {
        (0..self.tokens.len()).filter(|at| self.matches.iter().any(|found| found.words.contains(at))).count()
    }

    pub(super) fn has(&self, list: List) -> bool {
        self.matches_of(list).next().is_some()
    }

    /// The positions of the words that none of `lists` accounts for.
    pub(super) fn unexplained(&self, lists: &[List]) -> Vec<usize> {
        let mut explained = vec![false; self.tokens.len()];
        for found in self.matches.iter().filter(|found| lists.contains(&found.list)) {
            explained[found.words.clone()].fill(true);
        }
        (0..explained.len()).filter(|&at| !explained[at]).collect()
    }

    pub(super) fn is_only(&self, lists: &[List]) -> bool {
        self.unexplained(lists).is_empty()
    }

    /// The words between the commas around `at`.
    pub(super) fn clause(&self, at: usize) -> Range<usize> {
        let opens = |&at: &usize| self.tokens.get(at).is_none_or(|token| token.opens_clause);
        (0..=at).rev().find(opens).unwrap_or(0)..(at + 1..self.tokens.len()).find(opens).unwrap_or(self.tokens.len())
    }

    /// Whether it is a question: by its punctuation where it has any, else by its words.
    pub fn asks(&self) -> bool {
        self.text.contains(['?', '¿', '？', '؟']) || (!self.text.ends_with('!') && self.has(List::Questions))
    }
}

/// The sentences of `text`, each with its closing punctuation.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let (sentence, after) = rest.split_at(first_end(rest));
        rest = after.trim_start();
        (!sentence.is_empty()).then(|| sentence.trim())
    })
}

fn first_end(text: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    let mut word_start = 0;
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map(|&(_, next)| next);
        let ends = match c {
            '\n' | '。' | '！' | '？' => true,
            '?' | '!' => !matches!(next, Some('?' | '!' | '"' | ']')),
            '.' => {
                let word = &text[word_start..at];
                let runs_on = |next: char| next.is_uppercase() && word.len() > 1;
                next.is_none_or(|next| next.is_whitespace() || runs_on(next)) && !is_cut(word)
            }
            _ => at > LONGEST_BYTES && (c.is_whitespace() || at > LONGEST_BYTES + 100),
        };
        if ends {
            return at + c.len_utf8();
        }
        if c.is_whitespace() {
            word_start = at + c.len_utf8();
        }
    }
    text.len()
}

/// Whether a full stop after `word` marks an abbreviation or a trailing off.
fn is_cut(word: &str) -> bool {
    word.ends_with('.') || ["Dr", "Dra", "Mr", "Mrs", "Ms", "Sr", "Sra", "St", "Str", "Dl", "Dna", "nr"].contains(&word)
}

/// `text` without what recognisers put in brackets: `[noise]`, `<unk>`, `(coughs)`, `*laughs*`.
pub fn without_tags(text: &str) -> String {
    without_brackets(text, &['[', '<', '(', '*'])
}

/// `text` without a transcriber's notes, such as `[cut off]`. Round brackets may hold words that were said.
pub(super) fn without_notes(text: &str) -> Cow<'_, str> {
    if text.contains('[') { without_brackets(text, &['[']).into() } else { text.into() }
}

fn without_brackets(text: &str, openers: &[char]) -> String {
    const LONGEST_TAG: usize = 40;
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, from)) = rest.find(openers).map(|at| rest.split_at(at)) {
        let (opener, inside) = from.split_at(1);
        let closer = [("[", b']'), ("<", b'>'), ("(", b')')].iter().find(|pair| pair.0 == opener).map_or(b'*', |p| p.1);
        let tag = inside.bytes().take(LONGEST_TAG).take_while(|b| !b.is_ascii_digit()).position(|b| b == closer);
        kept.push_str(before);
        kept.push(' ');
        rest = tag.map_or(inside, |end| &inside[end + 1..]);
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_and_figures_end_no_sentence() {
        let sentences: Vec<_> = split("Dr. Lee, M.D., costs $4.50... okay.Next? Yes").collect();
        assert_eq!(sentences, ["Dr. Lee, M.D., costs $4.50... okay.", "Next?", "Yes"]);
    }

    #[test]
    fn endless_speech_is_cut() {
        for text in ["booked and ".repeat(1000), "é,".repeat(5000)] {
            assert!(split(&text).all(|sentence| sentence.len() < 2 * LONGEST_BYTES));
        }
    }
}
