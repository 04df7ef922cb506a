//! Whether something that a reader did not use could matter. Its content decides, and not the reader.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use earwitness_model::call::Call;
use earwitness_model::left_out::{LeftOut, Part};

/// Two recognisers agree on most pairs of words in one call. Two calls to one agent share about a fifth.
const SAME_TALK_PERCENT: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Nothing,
    /// What somebody may have said.
    Words(String),
    ToolCall,
}

#[derive(Clone, Debug)]
pub struct Leftover {
    pub part: Part,
    pub content: Content,
}

impl Leftover {
    /// `read` is what the call has. `remedy` ends the cause of one that could matter.
    pub fn weighed(self, path: &Path, read: &Wording, remedy: &str) -> LeftOut {
        let (cause, could_matter) = match &self.content {
            Content::Nothing => ("it is not a turn or a tool call".to_owned(), false),
            Content::Words(words) if read.has(words) => ("its words are in the call already".to_owned(), false),
            Content::Words(_) => (format!("it may be speech; {remedy}"), true),
            Content::ToolCall => {
                ("it may be a tool call; log it as JSON, in a message list or an event log".to_owned(), true)
            }
        };
        LeftOut::new(path, self.part, cause, could_matter)
    }
}

/// The words of a call and their neighbours, which tell whether another text is the same talk.
#[derive(Default)]
pub struct Wording(HashSet<u64>);

impl Wording {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let words: Vec<String> = texts.into_iter().flat_map(words_in).collect();
        Self(words.chunks(1).chain(words.windows(2)).map(hash).collect())
    }

    /// Whether `text` is this talk, or a part of it, as another recogniser or logger might have it.
    pub fn has(&self, text: &str) -> bool {
        self.percent_of(text) >= SAME_TALK_PERCENT
    }

    pub fn has_all(&self, text: &str) -> bool {
        !text.is_empty() && self.percent_of(text) == 100
    }

    fn percent_of(&self, text: &str) -> usize {
        let words: Vec<String> = words_in(text).collect();
        let pairs = words.windows(words.len().clamp(1, 2));
        (100 * pairs.clone().filter(|pair| self.0.contains(&hash(pair))).count())
            .checked_div(pairs.len())
            .unwrap_or(100)
    }
}

/// Everything that the call has either party say or set out to say.
pub fn texts_of(call: &Call) -> impl Iterator<Item = &str> {
    let written = call.loose_transcript.iter().flat_map(|transcript| &transcript.lines).map(|line| line.text.as_str());
    let generated = call.generations.iter().filter_map(|generation| generation.text.as_deref());
    call.utterances.iter().map(|line| line.text.as_str()).chain(written).chain(generated)
}

fn words_in(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

fn hash(words: &[String]) -> u64 {
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    hasher.finish()
}
