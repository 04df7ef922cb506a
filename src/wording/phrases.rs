//! One language's phrase lists, indexed so that a sentence is read once for all of them.

use std::collections::HashMap;

use super::list::List;
use super::pattern::Pattern;
use super::sentence::{self, Mark, Sentence, Token};
use super::words::{fold, lower, split};

/// Stems are indexed by at most this many of their first characters.
const STEM_KEY_CHARS: usize = 3;
/// Unpunctuated speech is cut into sentences of this many words, which keeps all rules linear.
const LONGEST_SENTENCE: usize = 200;

#[derive(Debug, Default)]
pub struct Phrases {
    /// What a contraction or a variant stands for.
    spellings: HashMap<String, Vec<String>>,
    entries: Vec<Entry>,
    by_word: HashMap<String, Vec<usize>>,
    by_stem: HashMap<String, Vec<usize>>,
}

#[derive(Debug)]
struct Entry {
    list: List,
    pattern: Pattern,
}

impl Phrases {
    /// Adds one entry. Spellings apply to the phrases added after them.
    pub(super) fn add(&mut self, list: List, entry: &str) -> Result<(), String> {
        let (name, phrase) = match entry.split_once('=') {
            Some((name, phrase)) if list.is_keyed() => (name.trim(), phrase),
            None if !list.is_keyed() => ("", entry),
            Some(_) => return Err("this list takes phrases without `=`".into()),
            None => return Err("this list takes entries of the form `name = phrase`".into()),
        };
        if list == List::Spellings {
            let meant = super::words(name);
            self.spellings.extend(phrase.split('|').map(|variant| (lower(variant.trim()), meant.clone())));
            return Ok(());
        }
        let steps = phrase.split([' ', '-']).filter(|step| !step.is_empty()).flat_map(|step| {
            self.spellings
                .get(&lower(step))
                .map_or_else(|| vec![step], |meant| meant.iter().map(String::as_str).collect())
        });
        let pattern = Pattern::parse(steps)?;
        for form in pattern.first_forms() {
            let found = if form.is_stem {
                self.by_stem.entry(form.letters.chars().take(STEM_KEY_CHARS).collect()).or_default()
            } else {
                self.by_word.entry(form.letters.clone()).or_default()
            };
            if found.last() != Some(&self.entries.len()) {
                found.push(self.entries.len());
            }
        }
        self.entries.push(Entry { list, pattern });
        Ok(())
    }

    /// The sentences of `text` that hold a word.
    pub fn read<'a>(&'a self, text: &'a str) -> Vec<Sentence<'a>> {
        let mut sentences = Vec::new();
        for text in sentence::split(text) {
            let mut tokens = self.tokens(text).into_iter().peekable();
            while tokens.peek().is_some() {
                let tokens: Vec<_> = tokens.by_ref().take(LONGEST_SENTENCE).collect();
                sentences.push(Sentence { text, marks: self.marks(&tokens), tokens });
            }
        }
        sentences
    }

    fn tokens(&self, sentence: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        for clause in sentence.split([',', ';', ':', '—', '–', '¿', '¡', '…']).flat_map(|part| part.split(" - "))
        {
            let first = tokens.len();
            for written in split(clause).map(lower) {
                let token = |word, accented| Token { word, accented, opens_clause: false };
                match self.spellings.get(&written) {
                    Some(meant) => tokens.extend(meant.iter().map(|word| token(word.clone(), None))),
                    None => tokens.push(token(fold(&written), (!written.is_ascii()).then_some(written))),
                }
            }
            if let Some(token) = tokens.get_mut(first) {
                token.opens_clause = true;
            }
        }
        tokens
    }

    fn marks(&self, tokens: &[Token]) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (start, token) in tokens.iter().enumerate() {
            let stems = token.word.char_indices().take(STEM_KEY_CHARS).map(|(at, c)| &token.word[..at + c.len_utf8()]);
            let candidates =
                self.by_word.get(&token.word).into_iter().chain(stems.filter_map(|key| self.by_stem.get(key)));
            for entry in candidates.flatten().map(|&index| &self.entries[index]) {
                marks.extend(entry.pattern.end(tokens, start).map(|end| Mark { list: entry.list, words: start..end }));
            }
        }
        marks
    }
}
