//! The secrets of one call, and their stand-ins.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use earwitness_model::pattern::built_in;
use earwitness_model::stand_in;

/// A shorter run of digits is found inside a card number by chance.
pub const FEWEST_PART_DIGITS: usize = 4;
/// Each number of a call is compared with this many cards and keyed codes at most, so that a list of them stays cheap.
const MOST_SOUGHT_IN_PART: usize = 64;

/// Numbers what it hides. Equal secrets get equal stand-ins and others differ, so the checks can still compare them.
#[derive(Default)]
pub struct Vault {
    numbering: HashMap<String, usize>,
    /// The digits of each card, PIN and code.
    numbers: HashSet<String>,
    /// The first of those, in order.
    sought_in_part: Vec<String>,
    /// Keys and passwords that are unlike any ordinary text.
    texts: HashSet<String>,
    finder: Option<AhoCorasick>,
    /// Whether one was said or keyed in, so that the log may also hold it a word or a key at a time.
    pub has_spoken: bool,
    pub replacements: usize,
}

/// A stretch of a text, and what replaces it.
pub type Edit = (Range<usize>, String);

impl Vault {
    /// Runs `pass` again if it learnt a secret, which may also lie in what it had passed by then.
    pub fn hide_everywhere(&mut self, mut pass: impl FnMut(&mut Self)) {
        pass(self);
        if !self.texts.is_empty() {
            let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.texts);
            self.finder = Some(built_in(finder));
        }
        if self.finder.is_some() || self.knows_numbers() {
            pass(self);
        }
    }

    fn number_of(&mut self, secret: &str) -> usize {
        self.replacements += 1;
        let next = self.numbering.len() + 1;
        *self.numbering.entry(secret.to_owned()).or_insert(next)
    }

    pub fn written(&mut self, secret: &str) -> String {
        format!("{}{}]", stand_in::WRITTEN, self.number_of(secret))
    }

    /// For a secret, or one `part` of it. The checks tell how long a line takes to say from its length, so the stand-in
    /// is filled up to `length_chars`.
    pub fn spoken(&mut self, secret: &str, part: Option<usize>, length_chars: usize) -> String {
        self.has_spoken = true;
        let part = part.map(|part| format!("-{part}")).unwrap_or_default();
        let name = format!("{}{}{part}", stand_in::SPOKEN, self.number_of(secret));
        match length_chars.saturating_sub(name.len() + 1) {
            0 | 1 => name,
            filling => format!("{name}-{}", "x".repeat(filling)),
        }
    }

    pub fn learn_number(&mut self, digits: &str) {
        if self.numbers.insert(digits.to_owned()) && self.sought_in_part.len() < MOST_SOUGHT_IN_PART {
            self.sought_in_part.push(digits.to_owned());
        }
    }

    pub fn learn_text(&mut self, text: &str) {
        self.texts.insert(text.to_owned());
    }

    pub fn knows_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    pub fn knows_number(&self, digits: &str) -> bool {
        self.numbers.contains(digits)
    }

    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        self.sought_in_part.iter().map(String::as_str)
    }

    /// Where `text` has a key or a password that was found elsewhere.
    pub fn known_texts_in(&self, text: &str) -> Vec<Range<usize>> {
        let is_whole = |bytes: &Range<usize>| {
            !text[..bytes.start].ends_with(char::is_alphanumeric)
                && !text[bytes.end..].starts_with(char::is_alphanumeric)
        };
        self.finder
            .iter()
            .flat_map(|finder| finder.find_iter(text))
            .map(|found| found.range())
            .filter(is_whole)
            .collect()
    }
}

/// Of two edits that overlap, the first is made and the rest of the second is removed.
pub fn apply(text: &mut String, mut edits: Vec<Edit>) {
    if edits.is_empty() {
        return;
    }
    edits.sort_by_key(|(bytes, _)| bytes.start);
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for (bytes, stand_in) in edits {
        if bytes.start >= copied {
            edited.extend([&text[copied..bytes.start], &stand_in]);
        }
        copied = copied.max(bytes.end);
    }
    *text = edited + &text[copied..];
}
