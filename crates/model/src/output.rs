//! Writing files: whole or not at all, and never over an input.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use crate::error::{FileError, Result};
use crate::files::openable;
use crate::text::printable_json;

/// Writes beside `path` and renames, so a full disk leaves the old file, and a link is replaced, not followed.
/// A file that is replaced keeps its permissions.
pub fn write_file(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let write = || {
        let fill_and_flush = |file: &File| {
            let mut out = BufWriter::new(file);
            fill(&mut out).and_then(|()| out.flush())
        };
        // A device or a pipe that the user named, such as /dev/stdout, cannot be replaced.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            return fill_and_flush(&std::fs::OpenOptions::new().write(true).open(path)?);
        }
        let folder = openable(path.parent().unwrap_or(Path::new("")));
        std::fs::create_dir_all(folder)?;
        let replaced = path.metadata().ok().filter(Metadata::is_file);
        let create = |beside: &Path| create_like(beside, replaced.as_ref());
        let file = tempfile::Builder::new().prefix(".earwitness").make_in(folder, create)?;
        fill_and_flush(file.as_file())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| FileError::io(path, &error))
}

fn create_like(path: &Path, replaced: Option<&Metadata>) -> io::Result<File> {
    let Some(replaced) = replaced else { return File::create_new(path) };
    let mut options = File::options();
    // Nobody else may open it before it has the old file's group and permissions.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).write(true).create_new(true).open(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(&file, Some(replaced.uid()), None);
        let _ = fchown(&file, None, Some(replaced.gid()));
    }
    // Some file systems have no permissions to set.
    let _ = file.set_permissions(replaced.permissions());
    Ok(file)
}

/// `value` on one line.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(out, "{}", printable_json(serde_json::to_string(value)?))
}

pub fn refuse_inputs<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let Ok(real) = path.canonicalize() else { return Ok(()) };
    let mut same_name = inputs.into_iter().filter(|input| input.file_name() == real.file_name() || input.is_symlink());
    if same_name.any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        return Err(FileError::new(
            path,
            "this is one of the inputs, and those are never changed; write somewhere else",
        ));
    }
    Ok(())
}

/// Refuses to replace a file with content, unless it `is_earlier_output` of the same `kind`. A list of the files that
/// were read would miss a recording's copies, its transcripts, marks, rules and settings, and the files of other calls.
pub fn refuse_other_files(path: &Path, kind: &str, is_earlier_output: impl FnOnce(&Path) -> bool) -> Result<()> {
    let has_content = path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
    if has_content && !is_earlier_output(path) {
        let cause = format!("it is not {kind}, and inputs are never changed; write somewhere else, or remove it first");
        return Err(FileError::new(path, cause));
    }
    Ok(())
}
