//! One marks file: its name, its lines, and appending to it safely.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use earwitness_model::files::openable;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::mark::{Mark, VERSION};

pub const SUFFIX: &str = ".marks.jsonl";
pub const LONGEST_NAME: usize = 100;

/// One path component that stands for `name` on this system. A changed name gets a hash, so two never collide.
/// Stored files are found again by it, so it keeps a colon where the system allows one.
pub fn safe_name(name: &str) -> String {
    path_component(name, cfg!(unix))
}

/// As [`safe_name`], for a file that is handed on. Windows and the artifact stores of CI services refuse a colon.
pub fn portable_name(name: &str) -> String {
    path_component(name, false)
}

fn path_component(name: &str, keeps_colons: bool) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.+@=,".contains(c) || (c == ':' && keeps_colons);
    let mut safe: String =
        name.chars().map(|c| if is_safe(c) { c } else { '_' }).collect::<String>().replace("..", "__");
    safe.truncate(safe.floor_char_boundary(LONGEST_NAME));
    if safe.starts_with('.') {
        safe.replace_range(..1, "_");
    }
    if safe == name && !name.is_empty() {
        safe
    } else {
        format!("{safe}-{}", earwitness_model::text::hex(&Sha256::digest(name)[..4]))
    }
}

/// The marks in `text`, and a notice for each line that is not one.
pub fn parse(text: &str, file_name: &str) -> (Vec<Mark>, Vec<String>) {
    parse_lines(text, file_name, VERSION, |mark: &Mark| mark.v)
}

/// The lines of an append-only file that have this `version`, and a notice for each other line.
pub fn parse_lines<T: DeserializeOwned>(
    text: &str,
    file_name: &str,
    version: u32,
    version_of: fn(&T) -> u32,
) -> (Vec<T>, Vec<String>) {
    let is_merge_marker =
        |line: &str| ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker));
    let (mut items, mut notices) = (Vec::new(), Vec::new());
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !is_merge_marker(line)) {
        let mut skip = |cause: String| notices.push(format!("{file_name} line {number} was skipped: {cause}."));
        match serde_json::from_str::<T>(line) {
            Ok(item) if version_of(&item) == version => items.push(item),
            Ok(item) => skip(format!("version {} needs a newer earwitness", version_of(&item))),
            Err(error) => skip(error.to_string()),
        }
    }
    (items, notices)
}

pub fn append_line(path: &Path, json: &[u8]) -> io::Result<()> {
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
