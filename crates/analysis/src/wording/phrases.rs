//! One language's phrase lists, indexed so that a sentence is read once for all of them.

use super::list::List;
use super::pattern::Pattern;
use super::sentence::{self, Match, Sentence, Token};
use super::sieve::Sieve;
use super::words::{into_folded, lower, split};

/// Stems are indexed by at most this many of their first characters.
const STEM_KEY_CHARS: usize = 3;
/// Room for this much is seldom outgrown, and growing a list takes longer than filling it.
const BYTES_PER_WORD: usize = 4;
const MATCHES_PER_WORD: usize = 2;

/// Every word of a call is looked up several times. No call chooses the keys, so a quick hash is safe.
type ByText<T> = std::collections::HashMap<String, T, foldhash::fast::RandomState>;

#[derive(Debug, Default)]
pub struct Phrases {
    pub(super) code: String,
    /// What a contraction or a variant stands for.
    spellings: ByText<Vec<String>>,
    pub(super) participle_endings: Vec<String>,
    entries: Vec<Entry>,
    by_word: ByText<Vec<Candidate>>,
    by_stem: ByText<Vec<Candidate>>,
}

#[derive(Debug)]
struct Entry {
    list: List,
    names: Vec<String>,
    pattern: Pattern,
}

/// An entry that can begin with some word. Hundreds begin with "I", and the next word rules out nearly all of them.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    entry: usize,
    second_words: Sieve,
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
        let candidate = Candidate { entry: self.entries.len(), second_words: pattern.second_words() };
        for form in pattern.first_forms() {
            let found = if form.is_stem {
                self.by_stem.entry(form.letters.chars().take(STEM_KEY_CHARS).collect()).or_default()
            } else {
                self.by_word.entry(form.letters.clone()).or_default()
            };
            if found.last().is_none_or(|last| last.entry != candidate.entry) {
                found.push(candidate);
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
        let mut entries = self.by_word.get(word)?.iter().map(|it| &self.entries[it.entry]);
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
        let mut tokens = Vec::with_capacity(sentence.len() / BYTES_PER_WORD + 1);
        for clause in sentence.split([',', ';', ':', '—', '–', '¿', '¡', '…']).flat_map(|part| part.split(" - "))
        {
            let first = tokens.len();
            for written in split(clause).map(lower) {
                let token = |word, accented| Token { word, accented, opens_clause: false };
                if let Some(meant) = self.spellings.get(&written) {
                    tokens.extend(meant.iter().map(|word| token(word.clone(), None)));
                } else {
                    let accented = (!written.is_ascii()).then(|| written.clone());
                    tokens.push(token(into_folded(written), accented));
                }
            }
            if let Some(token) = tokens.get_mut(first) {
                token.opens_clause = true;
            }
        }
        tokens
    }

    fn matches(&self, tokens: &[Token]) -> Vec<Match<'_>> {
        let mut matches = Vec::with_capacity(MATCHES_PER_WORD * tokens.len());
        for (start, token) in tokens.iter().enumerate() {
            let stems = token.word.char_indices().take(STEM_KEY_CHARS).map(|(at, c)| &token.word[..at + c.len_utf8()]);
            let candidates =
                self.by_word.get(&token.word).into_iter().chain(stems.filter_map(|key| self.by_stem.get(key)));
            let next = tokens.get(start + 1).map_or(Sieve::ANYTHING, |next| Sieve::of_word(&next.word));
            for candidates in candidates {
                for candidate in candidates.iter().filter(|it| it.second_words.may_share_a_word_with(next)) {
                    let entry = &self.entries[candidate.entry];
                    if let Some(end) = entry.pattern.end(tokens, start) {
                        matches.push(Match { list: entry.list, names: &entry.names, words: start..end });
                    }
                }
            }
        }
        without_outranked(matches)
    }
}

/// Of the verbs and nouns at one place the longest phrase counts: "text message" is no message, "fully booked" no booking.
fn without_outranked(mut matches: Vec<Match>) -> Vec<Match> {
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
    let mut is_outranked = matches.iter().map(outranked).collect::<Vec<_>>().into_iter();
    matches.retain(|_| is_outranked.next() == Some(false));
    matches
}
