//! Opinions on disk: a file for each call, named after its session and its words.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{openable, read_text};
use earwitness_model::source::Source;

use super::{Opinions, Record, VERSION, short_digest, words_digest};
use crate::evidence::Evidence;
use crate::marks::file::{append_line, parse_lines};
use crate::marks::safe_name;

pub const SUFFIX: &str = ".judge.jsonl";

/// Finds and appends opinions. Each folder is listed once, since one may hold thousands of calls.
#[derive(Debug, Default)]
pub struct OpinionStore {
    /// Where new opinions go instead of beside their calls.
    folder: Option<PathBuf>,
    /// The digest of the business's facts, if the settings give any.
    facts: Option<String>,
    /// Output is masked, as by `--redact`.
    is_masked: bool,
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
}

/// The answers files of one folder.
#[derive(Debug, Default)]
struct Listing {
    /// A call finds its files by its words, so they outlast a new name for it or its folder.
    names_by_words: HashMap<String, BTreeSet<String>>,
    sessions: BTreeSet<String>,
}

impl OpinionStore {
    pub fn new(folder: Option<PathBuf>, facts: Option<&str>, is_masked: bool) -> Self {
        Self { folder, facts: facts.map(short_digest), is_masked, listings: Mutex::default() }
    }

    pub fn facts_digest(&self) -> Option<&str> {
        self.facts.as_deref()
    }

    /// Makes the next read see files that others have added.
    pub fn refresh(&self) {
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn listing(&self, folder: &Path) -> Arc<Listing> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry(folder.to_owned()).or_insert_with(|| Arc::new(Listing::of(folder))).clone()
    }

    /// The opinions from beside the call and from the marks folder, with a notice for each line that is none.
    pub fn read(&self, source: &Source, evidence: &Evidence) -> Result<(Opinions, Vec<String>)> {
        let (mut records, mut has_stale, mut notices) = (Vec::new(), false, Vec::new());
        for folder in [Some(source.home.as_path()), self.folder.as_deref()].into_iter().flatten() {
            let listing = self.listing(folder);
            if listing.sessions.is_empty() {
                continue;
            }
            let words = words_digest(evidence);
            let names = listing.names_by_words.get(&words);
            has_stale |= names.is_none() && listing.sessions.contains(&safe_name(&source.session_id));
            for name in names.into_iter().flatten() {
                let text = read_text(&folder.join(name))?;
                let (saved, skipped) = parse_lines(&text, name, VERSION, |record: &Record| record.v);
                let (fitting, stale): (Vec<_>, Vec<_>) =
                    saved.into_iter().partition(|it| it.words == words && self.accepts_facts(it.facts.as_deref()));
                records.extend(fitting);
                has_stale |= !stale.is_empty();
                notices.extend(skipped);
            }
        }
        Ok((Opinions::new(records, has_stale, self.is_masked, evidence), notices))
    }

    /// A command that is run without the settings still shows what a model said when it had their facts.
    pub fn accepts_facts(&self, digest: Option<&str>) -> bool {
        self.facts.is_none() || digest == self.facts.as_deref()
    }

    /// The file for opinions on a call's words.
    pub fn path_for(&self, source: &Source, words: &str) -> Result<PathBuf> {
        if let (Some(unpacked), None) = (&source.unpacked, &self.folder) {
            let cause = "answers are saved beside the call; unpack it to a folder first, or give --marks-dir";
            return Err(FileError::new(&unpacked.input, cause));
        }
        let name = format!("{}.{words}{SUFFIX}", safe_name(&source.session_id));
        Ok(self.folder.as_deref().unwrap_or(&source.home).join(name))
    }

    /// Returns once `records` are on disk.
    pub fn append(&self, path: &Path, records: &[Record]) -> Result<()> {
        let written = self.folder.iter().try_for_each(fs::create_dir_all).and_then(|()| {
            let lines: Vec<String> = records.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
            append_line(path, lines.join("\n").as_bytes())
        });
        self.refresh();
        written.map_err(|error| Self::cannot_save(path, &error))
    }

    pub fn cannot_save(path: &Path, error: &std::io::Error) -> FileError {
        let cause = FileError::io(path, error).cause;
        FileError::new(
            path,
            format!("no answer can be saved here ({cause}); give --marks-dir a folder that you can write to"),
        )
    }
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let mut listing = Self::default();
        let entries = fs::read_dir(openable(folder)).into_iter().flatten().flatten();
        for name in entries.filter_map(|entry| entry.file_name().into_string().ok()) {
            let parts = name.strip_suffix(SUFFIX).and_then(|stem| stem.rsplit_once('.'));
            // Opening a pipe would wait for ever.
            if let Some((session, words)) = parts.filter(|_| folder.join(&name).is_file()) {
                listing.sessions.insert(session.to_owned());
                listing.names_by_words.entry(words.to_owned()).or_default().insert(name.clone());
            }
        }
        listing
    }
}
