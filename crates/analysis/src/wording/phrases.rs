//! One language's phrase lists, indexed so that a sentence is read once for all of them.

use std::collections::HashMap;

use super::list::List;
use super::pattern::Pattern;
use super::sentence::{self, Match, Sentence, Token};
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

    /// Without these phrases, every caller would seem to ask for nothing.
    pub fn knows_requests(&self) -> bool {
        self.entries.iter().any(|entry| entry.list == List::Wishes)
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
        let elements = phrase.split([' ', '-']).filter(|element| !element.is_empty()).flat_map(|element| {
            self.spellings
                .get(&lower(element))
                .map_or_else(|| vec![element], |meant| meant.iter().map(String::as_str).collect())
        });
        let pattern = Pattern::parse(elements)?;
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

    /// Whether some sentence of `text` has a phrase of `list`.
    pub(super) fn finds(&self, list: List, text: &str) -> bool {
        self.read(text).iter().any(|sentence| sentence.has(list))
    }

    /// Which of `lists` has an entry that begins with the folded `word`, and that entry's name.
    pub(super) fn name_of(&self, lists: &[List], word: &str) -> Option<(List, &str)> {
        let mut entries = self.by_word.get(word)?.iter().map(|&index| &self.entries[index]);
        let entry = entries.find(|entry| lists.contains(&entry.list))?;
        Some((entry.list, entry.names.first()?))
    }

    /// The sentences of `text` that hold a word.
    pub fn read<'a, 't>(&'a self, text: &'t str) -> Vec<Sentence<'a, 't>> {
        let read = |text| {
            let tokens = self.tokens(&sentence::without_notes(text));
            (!tokens.is_empty()).then(|| Sentence { text, phrases: self, matches: self.matches(&tokens), tokens })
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

    fn matches(&self, tokens: &[Token]) -> Vec<Match<'_>> {
        let mut matches = Vec::new();
        for (start, token) in tokens.iter().enumerate() {
            let stems = token.word.char_indices().take(STEM_KEY_CHARS).map(|(at, c)| &token.word[..at + c.len_utf8()]);
            let candidates =
                self.by_word.get(&token.word).into_iter().chain(stems.filter_map(|key| self.by_stem.get(key)));
            for entry in candidates.flatten().map(|&index| &self.entries[index]) {
                matches.extend(entry.pattern.end(tokens, start).map(|end| Match {
                    list: entry.list,
                    names: &entry.names,
                    words: start..end,
                }));
            }
        }
        without_outranked(matches)
    }
}

/// Of the verbs and nouns at one place the longest phrase counts: "text message" is no message, "fully booked" no booking.
fn without_outranked(matches: Vec<Match>) -> Vec<Match> {
    let rivals = |list| match list {
        List::ActionNouns | List::Things => &[List::ActionNouns, List::Things][..],
        List::Verbs => &[List::Verbs],
        List::Done | List::Did => &[List::Done, List::Did],
        _ => &[],
    };
    let inside =
        |inner: &Match, outer: &Match| outer.words.start <= inner.words.start && inner.words.end <= outer.words.end;
    let outranked = |found: &Match| {
        let rivals = rivals(found.list);
        let beats =
            |other: &Match| other.list == List::Idioms || (rivals.contains(&other.list) && other.words != found.words);
        (!rivals.is_empty() || found.list == List::Failures)
            && matches.iter().any(|other| inside(found, other) && beats(other))
    };
    let kept: Vec<_> = matches.iter().map(|found| !outranked(found)).collect();
    matches.into_iter().zip(kept).filter_map(|(found, kept)| kept.then_some(found)).collect()
}
