//! The one reader of transcripts: turns in text, Markdown, a table, captions or JSON, with any kind of stamp or none.
//!
//! `text`, `table`, `captions` and `json` find the entries as they are written, and keep what they do not use as
//! leftovers. `assemble` sorts the turns into two parties and puts their stamps on one scale. What the stamps mean, and
//! who is judged, is left to the evidence.

#[cfg(test)]
mod accounting_tests;
mod assemble;
mod captions;
mod header;
mod json;
mod line;
mod parties;
mod phrases;
mod record;
mod stamp;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod tools;

use std::path::Path;

use earwitness_model::call::{Call, ToolDeclaration};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{file_name, folder_of, stem_of};
use earwitness_model::left_out::Part;
use earwitness_model::source::Segment;
use header::About;
pub(crate) use record::content_of;
use serde_json::Value;
use stamp::Stamp;
use tools::ToolStep;

use super::document::Document;
use super::leftovers::Leftover;

pub const NAME: &str = "transcript";
pub const EXTENSIONS: [&str; 8] = ["srt", "vtt", "txt", "text", "md", "markdown", "csv", "tsv"];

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

/// A turn as its file has it. One with no words may only carry steps of tools.
#[derive(Clone, Debug, Default, PartialEq)]
struct WrittenTurn {
    label: Option<String>,
    text: String,
    start: Option<Stamp>,
    end: Option<Stamp>,
    /// How sure a recogniser was of each word.
    sureness_percent: Vec<u8>,
    /// They follow its words.
    tool_steps: Vec<ToolStep>,
    /// The number that its entry gives the turn.
    number: Option<u64>,
    place: Part,
}

#[derive(Debug, Default)]
struct Written {
    turns: Vec<WrittenTurn>,
    about: About,
    /// The keys that lead to its list in a JSON file, outermost first.
    keys: Vec<String>,
    declared_tools: Vec<ToolDeclaration>,
    instructions: Option<String>,
    leftovers: Vec<Leftover>,
}

impl Written {
    fn words(&self) -> String {
        self.turns.iter().map(|turn| turn.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    fn has_labels(&self) -> bool {
        self.turns.iter().any(|turn| turn.label.is_some())
    }

    /// Whether two parties have words in it.
    fn is_dialogue(&self) -> bool {
        let spoken = self.turns.iter().filter(|turn| !turn.text.is_empty());
        let parties = parties::Parties::among(spoken.filter_map(|turn| turn.label.as_deref()));
        parties.is_some_and(|parties| parties.labels.iter().all(Option::is_some))
    }
}

/// A call's transcript, with what it says of the call for pairing.
pub struct Transcript {
    pub call: Call,
    pub call_id: Option<String>,
    /// The stem of the audio file that it names.
    pub recording: Option<String>,
}

/// The transcripts in a file: usually one, and none when it is something else. `document` is its JSON, if it has any.
/// A file that `is_stated` to be a transcript is not asked to look like one.
pub fn read(path: &Path, content: &str, document: Option<&Document>, is_stated: bool) -> Result<Vec<Transcript>> {
    let is_stated = is_stated || is_named_transcript(path);
    let is_transcript = |written: &Written| {
        is_stated || is_mostly_speech(written, path, content) || is_whole_call(written, path, content)
    };
    let found = written(content, document, is_transcript).map_err(|cause| FileError::new(path, cause))?;
    let is_document = is_named_like_a_document(&stem_of(path));
    let mut transcripts = Vec::new();
    for written in found {
        let transcript = assemble::transcript(path, written)?;
        transcripts.extend(transcript.filter(|it| is_stated || assemble::is_dialogue(&it.call, is_document)));
    }
    for transcript in transcripts.iter_mut().filter(|_| is_json(content)) {
        transcript.call.left_out.extend(document.iter().flat_map(|document| &document.left_out).cloned());
    }
    Ok(transcripts)
}

/// Plain text has the least form, so `is_transcript` must agree that it is one.
fn written(
    content: &str,
    document: Option<&Document>,
    is_transcript: impl Fn(&Written) -> bool,
) -> Result<Vec<Written>, String> {
    if let Some(document) = document.filter(|document| is_json(content) || !is_mostly_text(document)) {
        return Ok(json::read(&document.values));
    }
    if is_json(content) {
        return Ok(Vec::new());
    }
    let found = captions::read(content)?.map_or_else(|| table::read(content), |written| vec![written]);
    Ok(if found.is_empty() { text::read(content).filter(is_transcript).into_iter().collect() } else { found })
}

/// A transcript in text may quote JSON, as a log in JSON may have other lines in it.
fn is_mostly_text(document: &Document) -> bool {
    document.left_out.len() > document.values.len() && json::read(&document.values).is_empty()
}

/// Whether the start of a file that is too long to be read on the off chance has turns in text or in a table.
pub fn begins_with_turns(sample: &str) -> bool {
    /// Room for a header and some hundreds of turns.
    const PROBED_BYTES: usize = 64 << 10;
    let start = &sample[..sample.floor_char_boundary(PROBED_BYTES)];
    written(start, None, |_| true).is_ok_and(|found| found.iter().any(Written::is_dialogue))
}

/// A recogniser's words for one recording, each with its times from the recording's start.
pub(crate) fn segments(content: &str, document: Option<&Document>) -> Result<Vec<Segment>, String> {
    let turns = written(content, document, |_| true)?.into_iter().flat_map(|written| written.turns);
    turns.filter(|turn| !turn.text.trim().is_empty()).map(phrases::segment).collect()
}

/// The call in a list of entries that an importer has brought into a usual shape.
pub(crate) fn of_entries(path: &Path, entries: &[Value]) -> Option<Call> {
    Some(assemble::transcript(path, json::read(&[entries.into()]).pop()?).ok()??.call)
}

/// The words of any talk between two parties that lies in `value`.
pub(crate) fn dialogue_in(value: &Value) -> Option<String> {
    let has_list = |value: &Value| {
        value.as_object().is_some_and(|it| it.values().any(|field| field.is_array() || field.is_object()))
    };
    let may_hold_talk =
        value.is_array() || value.get("transcript").is_some() || (has_list(value) && value.get("media").is_none());
    let found = if may_hold_talk { json::read(std::slice::from_ref(value)) } else { Vec::new() };
    found.iter().find(|written| written.is_dialogue()).map(Written::words)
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
