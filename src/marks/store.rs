//! Marks on disk: a file for each call and reviewer, so that folders merge in git.

use std::collections::{HashMap, HashSet};
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sha2::{Digest, Sha256};

use super::mark::{Mark, VERSION};
use crate::error::{FileError, Result};
use crate::import::document::read_text;
use crate::import::openable;

const SUFFIX: &str = ".marks.jsonl";
const LONGEST_NAME: usize = 100;

/// One path component that stands for `name` on any system. A changed name gets a hash, so two never collide.
pub fn safe_name(name: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.+@=,".contains(c) || (c == ':' && cfg!(unix));
    let mut safe: String =
        name.chars().map(|c| if is_safe(c) { c } else { '_' }).collect::<String>().replace("..", "__");
    safe.truncate(safe.floor_char_boundary(LONGEST_NAME));
    if safe.starts_with('.') {
        safe.replace_range(..1, "_");
    }
    if safe == name && !name.is_empty() {
        safe
    } else {
        format!("{safe}-{}", crate::text::hex(&Sha256::digest(name)[..4]))
    }
}

/// Finds and appends marks. Each folder is listed once, since one may hold thousands of calls.
#[derive(Debug, Default)]
pub struct Shelf {
    /// Where new marks go instead of beside their calls.
    folder: Option<PathBuf>,
    listings: Mutex<HashMap<PathBuf, Arc<Vec<String>>>>,
}

#[derive(Default)]
pub struct Stored {
    /// In the order in which they were made.
    pub marks: Vec<Mark>,
    pub notices: Vec<String>,
}

impl Shelf {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, listings: Mutex::default() }
    }

    /// Makes the next read see files that others have added.
    pub fn refresh(&self) {
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn listing(&self, folder: &Path) -> Arc<Vec<String>> {
        let list = || {
            let entries = fs::read_dir(openable(folder)).into_iter().flatten().flatten();
            let mut names: Vec<_> = entries
                .filter_map(|entry| entry.file_name().into_string().ok())
                // Opening a pipe would wait for ever. A dangling link is kept, to be reported.
                .filter(|name| {
                    name.ends_with(SUFFIX) && folder.join(name).metadata().ok().is_none_or(|it| it.is_file())
                })
                .collect();
            names.sort_unstable();
            Arc::new(names)
        };
        self.listings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(folder.to_owned())
            .or_insert_with(list)
            .clone()
    }

    /// Every reviewer's marks on one call, from beside it and from the marks folder.
    pub fn read(&self, home: &Path, session_id: &str) -> Result<Stored> {
        let (mut stored, prefix) = (Stored::default(), format!("{}.", safe_name(session_id)));
        for folder in [Some(home), self.folder.as_deref()].into_iter().flatten() {
            let names = self.listing(folder);
            for name in names[names.partition_point(|name| *name < prefix)..]
                .iter()
                .take_while(|name| name.starts_with(&prefix))
            {
                parse(&read_text(&folder.join(name))?, name, &mut stored);
            }
        }
        // A merge may bring a line in twice, and out of order.
        let mut seen = HashSet::new();
        stored.marks.retain(|mark| mark.session_id == session_id && seen.insert(mark.id.clone()));
        stored.marks.sort_by_key(|mark| mark.at);
        Ok(stored)
    }

    /// Returns once the mark is on disk.
    pub fn append(&self, home: &Path, mark: &Mark) -> Result<()> {
        let folder = self.folder.as_deref().unwrap_or(home);
        let path = folder.join(format!("{}.{}{SUFFIX}", safe_name(&mark.session_id), safe_name(&mark.reviewer)));
        let written = fs::create_dir_all(folder).and_then(|()| append_line(&path, &serde_json::to_vec(mark)?));
        self.refresh();
        written.map_err(|error| {
            let cause = FileError::io(&path, &error).cause;
            FileError::new(
                &path,
                format!("the mark was NOT saved ({cause}); give --marks-dir a folder that you can write to"),
            )
        })
    }
}

fn parse(text: &str, file_name: &str, stored: &mut Stored) {
    let is_merge_marker =
        |line: &str| ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker));
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !is_merge_marker(line)) {
        match serde_json::from_str::<Mark>(line) {
            Ok(mark) if mark.v == VERSION => stored.marks.push(mark),
            Ok(mark) => stored
                .notices
                .push(format!("{file_name} line {number} was skipped: version {} needs a newer earwitness.", mark.v)),
            Err(error) => stored.notices.push(format!("{file_name} line {number} was skipped: {error}.")),
        }
    }
}

fn append_line(path: &Path, json: &[u8]) -> io::Result<()> {
    // A folder from elsewhere could hold a link that points a marks file at something else.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = OpenOptions::new().create(true).read(true).append(true).open(path)?;
    // Appending is atomic on a local disk; the lock covers network ones, where it is available.
    let _ = file.lock();
    let (is_new, mut last) = (file.metadata()?.len() == 0, *b"\n");
    if !is_new {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    // A line torn by a crash must not swallow this one.
    let lead: &[u8] = if last == *b"\n" { b"" } else { b"\n" };
    file.write_all(&[lead, json, b"\n"].concat())?;
    file.sync_data()?;
    if is_new && let Some(Ok(folder)) = path.parent().map(|folder| fs::File::open(openable(folder))) {
        // Not every system can sync a folder, and the mark itself is safe already.
        let _ = folder.sync_all();
    }
    Ok(())
}

#[cfg(test)]
mod tests;
