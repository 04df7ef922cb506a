//! Marks on disk: a file for each call and reviewer, so that folders merge in git.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{openable, read_text};

use super::file::{SUFFIX, append_line, parse, safe_name};
use super::mark::{Digests, Mark};
use super::owner::MarkedCall;

/// Finds and appends marks. Each folder is listed once, since one may hold thousands of calls.
#[derive(Debug, Default)]
pub struct MarkStore {
    /// Where new marks go instead of beside their calls.
    folder: Option<PathBuf>,
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
}

/// One call's marks.
#[derive(Default)]
pub struct Stored {
    /// In the order in which they were made.
    pub marks: Vec<Mark>,
    pub digests: Digests,
    pub notices: Vec<String>,
}

impl MarkStore {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, listings: Mutex::default() }
    }

    /// Makes the next read see files that others have added.
    pub fn refresh(&self) {
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn listing(&self, folder: &Path) -> Arc<Listing> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry(folder.to_owned()).or_insert_with(|| Arc::new(Listing::of(folder))).clone()
    }

    /// Every reviewer's marks on one call, from beside it and from the marks folder.
    pub fn read(&self, call: &MarkedCall) -> Result<Stored> {
        let mut stored = Stored::default();
        for folder in [Some(call.home), self.folder.as_deref()].into_iter().flatten() {
            let listing = self.listing(folder);
            let names = listing.names_for(call)?;
            if names.is_empty() {
                continue;
            }
            stored.digests = call.digests()?;
            let files = call.files_from(folder);
            for name in names {
                let (marks, notices) = parse(&read_text(&folder.join(name))?, name);
                stored.marks.extend(marks.into_iter().filter(|mark| call.owns(mark, folder, &files, &stored.digests)));
                stored.notices.extend(notices);
            }
        }
        // A merge may bring a line in twice, and out of order.
        let mut seen = HashSet::new();
        stored.marks.retain(|mark| seen.insert(mark.id.clone()));
        stored.marks.sort_by_key(|mark| mark.at);
        Ok(stored)
    }

    /// Ties `mark` to the call's files, and returns once it is on disk.
    pub fn append(&self, call: &MarkedCall, mark: Mark) -> Result<()> {
        // Making the folder again would leave the mark where no call is.
        if !call.files.iter().all(|file| file.exists()) {
            let cause = "the mark was NOT saved: the call is no longer here; open it again where it is now";
            return Err(FileError::new(openable(call.home), cause));
        }
        let folder = self.folder.as_deref().unwrap_or(call.home);
        let path = folder.join(format!("{}.{}{SUFFIX}", safe_name(&mark.session_id), safe_name(&mark.reviewer)));
        let audio = call.audio(mark.target.recording)?;
        let written = self.folder.iter().try_for_each(fs::create_dir_all).and_then(|()| {
            append_line(&path, &serde_json::to_vec(&Mark { audio, files: call.files_from(folder), ..mark })?)
        });
        self.refresh();
        written.map_err(|error| {
            let cause = FileError::io(&path, &error).cause;
            let cause = format!("the mark was NOT saved ({cause}); give --marks-dir a folder that you can write to");
            FileError::new(&path, cause)
        })
    }
}

/// The marks files of one folder.
#[derive(Debug)]
struct Listing {
    folder: PathBuf,
    /// Sorted.
    names: Vec<String>,
    /// The names of those with marks on each audio file. It is made only for a call that may have been renamed.
    by_digest: OnceLock<HashMap<String, BTreeSet<String>>>,
}

impl Listing {
    fn of(folder: &Path) -> Self {
        // Opening a pipe would wait for ever. A dangling link is kept, to be reported.
        let is_marks_file =
            |name: &String| name.ends_with(SUFFIX) && folder.join(name).metadata().ok().is_none_or(|it| it.is_file());
        let entries = fs::read_dir(openable(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(is_marks_file).collect();
        names.sort_unstable();
        Self { folder: folder.to_owned(), names, by_digest: OnceLock::new() }
    }

    /// The files that may hold marks on `call`.
    fn names_for(&self, call: &MarkedCall) -> Result<BTreeSet<&String>> {
        let prefix = format!("{}.", safe_name(call.session_id));
        let from_prefix = &self.names[self.names.partition_point(|name| *name < prefix)..];
        let mut names: BTreeSet<_> = from_prefix.iter().take_while(|name| name.starts_with(&prefix)).collect();
        if call.is_named_by_its_path && names.len() < self.names.len() {
            let by_digest = self.by_digest.get_or_init(|| self.index_by_digest());
            names.extend(call.digests()?.main.iter().filter_map(|digest| by_digest.get(digest)).flatten());
        }
        Ok(names)
    }

    /// A file that cannot be read is left out here, and reported with the call that it is named after.
    fn index_by_digest(&self) -> HashMap<String, BTreeSet<String>> {
        let mut index: HashMap<_, BTreeSet<_>> = HashMap::new();
        for name in &self.names {
            let (marks, _) = parse(&read_text(&self.folder.join(name)).unwrap_or_default(), name);
            for audio in marks.into_iter().flat_map(|mark| mark.audio) {
                index.entry(audio.sha256).or_default().insert(name.clone());
            }
        }
        index
    }
}

#[cfg(test)]
mod tests;
