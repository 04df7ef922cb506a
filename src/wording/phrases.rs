//! One language's phrase lists, indexed so that a sentence is read once for all of them.

use std::collections::HashMap;

use super::list::List;
use super::pattern::Pattern;
use super::sentence::{self, Mark, Sentence, Token};
use super::words::{fold, lower, split};

/// Stems are indexed by at most this many of their first characters.
const STEM_KEY_CHARS: usize = 3;

#[derive(Debug, Default)]
pub struct Phrases {
    pub(super) code: String,
    /// What a contraction or a variant stands for.
    spellings: HashMap<String, Vec<String>>,
    pub(super) participle_endings: Vec<String>,
    entries: Vec<Entry>,
    by_word: HashMap<String, Vec<usize>>,
    by_stem: HashMap<String, Vec<usize>>,
}

#[derive(Debug)]
struct Entry {
    list: List,
    names: Vec<String>,
    pattern: Pattern,
}

impl Phrases {
    pub fn is_english(&self) -> bool {
        self.code == "en"
    }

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
        if list == List::ParticipleEndings {
            self.participle_endings.extend(super::words(phrase));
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
        self.entries.push(Entry { list, names: name.split_whitespace().map(str::to_owned).collect(), pattern });
        Ok(())
    }

    /// The sentences of `text` that hold a word.
    pub fn read<'a, 't>(&'a self, text: &'t str) -> Vec<Sentence<'a, 't>> {
        let read = |text| {
            let tokens = self.tokens(text);
            (!tokens.is_empty()).then(|| Sentence { text, phrases: self, marks: self.marks(&tokens), tokens })
        };
        sentence::split(text).filter_map(read).collect()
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

    fn marks(&self, tokens: &[Token]) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for (start, token) in tokens.iter().enumerate() {
            let stems = token.word.char_indices().take(STEM_KEY_CHARS).map(|(at, c)| &token.word[..at + c.len_utf8()]);
            let candidates =
                self.by_word.get(&token.word).into_iter().chain(stems.filter_map(|key| self.by_stem.get(key)));
            for entry in candidates.flatten().map(|&index| &self.entries[index]) {
                marks.extend(entry.pattern.end(tokens, start).map(|end| Mark {
                    list: entry.list,
                    names: &entry.names,
                    words: start..end,
                }));
            }
        }
        without_outranked(marks)
    }
}

/// Of the verbs and nouns at one place the longest phrase counts: "text message" is no message, "fully booked" no booking.
fn without_outranked(marks: Vec<Mark>) -> Vec<Mark> {
    let rivals = |list| match list {
        List::Deeds | List::Things => &[List::Deeds, List::Things][..],
        List::Verbs => &[List::Verbs],
        List::Done | List::Did => &[List::Done, List::Did],
        _ => &[],
    };
    let inside =
        |inner: &Mark, outer: &Mark| outer.words.start <= inner.words.start && inner.words.end <= outer.words.end;
    let outranked = |mark: &Mark| {
        let rivals = rivals(mark.list);
        let beats =
            |other: &Mark| other.list == List::Idioms || (rivals.contains(&other.list) && other.words != mark.words);
        (!rivals.is_empty() || mark.list == List::Failures)
            && marks.iter().any(|other| inside(mark, other) && beats(other))
    };
    let kept: Vec<_> = marks.iter().map(|mark| !outranked(mark)).collect();
    marks.into_iter().zip(kept).filter_map(|(mark, kept)| kept.then_some(mark)).collect()
}
