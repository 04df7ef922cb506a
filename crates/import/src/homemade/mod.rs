//! Home-made transcripts: turns in text, Markdown, a table or JSON, with any kind of stamp or none.
//!
//! `text`, `table`, `json` and `captions` find the turns as they are written. `assemble` sorts them into two parties
//! and puts their stamps on one scale. What the stamps mean, and who is judged, is left to the evidence.

mod assemble;
mod captions;
mod header;
mod json;
mod line;
mod parties;
mod record;
mod stamp;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;

use earwitness_model::call::Call;
use earwitness_model::files::{file_name, folder_of, stem_of};
use header::About;
use stamp::Stamp;

use super::document::Document;

pub const NAME: &str = "transcript";
pub const EXTENSIONS: [&str; 6] = ["txt", "text", "md", "markdown", "csv", "tsv"];

/// A file with one of these words in its name or title is about calls, and may quote one.
const DOCUMENT_WORDS: &str = "analysis architecture bug bugs evaluation example examples findings issues notes prompt \
    prompts readme report review summary";
/// One with these only ever quotes, however long the quotation.
const QUOTING_WORDS: &str = "bug bugs readme";
/// So many turns under a heading that calls them the transcript are the whole call, whatever else the file holds.
const TURNS_OF_A_WHOLE_CALL: usize = 8;
/// The share of a file's letters that its turns must hold, and the same for a file that is named like a document.
const SPOKEN_SHARE: f64 = 0.25;
const SPOKEN_SHARE_OF_DOCUMENT: f64 = 0.7;

/// A turn as its file has it.
#[derive(Clone, Debug, PartialEq)]
struct WrittenTurn {
    label: Option<String>,
    text: String,
    start: Option<Stamp>,
    end: Option<Stamp>,
}

#[derive(Debug, Default)]
struct Written {
    turns: Vec<WrittenTurn>,
    about: About,
    /// Entries of the list that hold no words.
    other_entries: usize,
}

/// A call's transcript, with what it says of the call for pairing.
pub struct Transcript {
    pub call: Call,
    pub call_id: Option<String>,
    /// The stem of the audio file that it names.
    pub recording: Option<String>,
}

impl Transcript {
    pub fn has_both_speakers(&self) -> bool {
        self.call.loose_transcript.as_ref().is_some_and(|transcript| transcript.labels.iter().all(Option::is_some))
    }
}

/// The transcripts in a file: usually one, and none when it is something else. `document` is its JSON, if it has any.
/// A file that `is_stated` to be a transcript is not asked to look like one.
pub fn read(path: &Path, content: &str, document: Option<&Document>, is_stated: bool) -> Vec<Transcript> {
    let is_stated = is_stated || is_named_transcript(path);
    let mut found = document.map(|document| json::read(&document.values)).unwrap_or_default();
    let skipped = document.filter(|_| !found.is_empty()).map_or(&[][..], |document| &document.skipped_lines);
    if found.is_empty() && !is_json(content) {
        let content = content.replace("\r\n", "\n").replace('\r', "\n");
        found = captions::read(&content).map_or_else(|| table::read(&content), |written| vec![written]);
        if found.is_empty() {
            let is_transcript = |written: &Written| {
                is_stated || is_mostly_speech(written, path, &content) || is_whole_call(written, path, &content)
            };
            found.extend(text::read(&content).filter(is_transcript));
        }
    }
    let is_document = is_named_like_a_document(&stem_of(path));
    let mut transcripts: Vec<Transcript> = found.into_iter().filter_map(assemble::transcript).collect();
    transcripts.retain(|transcript| is_stated || assemble::is_dialogue(&transcript.call, is_document));
    for transcript in &mut transcripts {
        transcript.call.skipped_lines.extend(skipped.iter().cloned());
    }
    transcripts
}

/// The transcript in a file of captions, if they name both speakers.
pub fn read_captions(content: &str) -> Option<Transcript> {
    captions::read(content).and_then(assemble::transcript).filter(Transcript::has_both_speakers)
}

/// A stamp or a label in brackets begins a line as a JSON array does.
pub fn is_json(content: &str) -> bool {
    let content = content.trim_start();
    let inside_array = content.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    inside_array.starts_with('{') || (content.starts_with('[') && inside_array.starts_with('"'))
}

fn is_named_like_a_document(name: &str) -> bool {
    has_word_of(name, DOCUMENT_WORDS)
}

fn has_word_of(text: &str, list: &str) -> bool {
    earwitness_model::text::name_words(text).iter().any(|word| list.split(' ').any(|listed| listed == word))
}

/// By its own name, or by its folder's unless it is that folder's README or the like.
pub fn is_named_transcript(path: &Path) -> bool {
    let says_so = |name: &str| name.to_lowercase().contains("transcript");
    let stem = stem_of(path);
    says_so(&stem) || (says_so(&file_name(folder_of(path))) && !is_named_like_a_document(&stem))
}

fn is_whole_call(written: &Written, path: &Path, content: &str) -> bool {
    let is_heading =
        |line: &str| earwitness_model::text::name_words(line).last().is_some_and(|last| last == "transcript");
    let name_and_title = format!("{} {}", stem_of(path), content.lines().next().unwrap_or_default());
    written.turns.len() >= TURNS_OF_A_WHOLE_CALL
        && !has_word_of(&name_and_title, QUOTING_WORDS)
        && content.lines().any(is_heading)
}

fn is_mostly_speech(written: &Written, path: &Path, content: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count() as f64;
    let title = content.lines().find(|line| line.contains(char::is_alphabetic)).filter(|line| line.starts_with('#'));
    let is_document = is_named_like_a_document(&stem_of(path)) || title.is_some_and(is_named_like_a_document);
    let spoken: f64 = written.turns.iter().map(|turn| letters(&turn.text)).sum();
    spoken >= letters(content) * if is_document { SPOKEN_SHARE_OF_DOCUMENT } else { SPOKEN_SHARE }
}
