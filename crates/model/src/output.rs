//! Writing files: whole or not at all, and never over an input.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use crate::error::{FileError, Result};
use crate::files::openable;
use crate::text::printable_json;

/// Writes beside `path` and renames, so a full disk leaves the old file, and a link is replaced, not followed.
pub fn write_file(path: &Path, fill: impl FnOnce(&mut BufWriter<&std::fs::File>) -> io::Result<()>) -> Result<()> {
    let write = || {
        let fill_and_flush = |file: &std::fs::File| {
            let mut out = BufWriter::new(file);
            fill(&mut out).and_then(|()| out.flush())
        };
        // A device or a pipe that the user named, such as /dev/stdout, cannot be replaced.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            return fill_and_flush(&std::fs::OpenOptions::new().write(true).open(path)?);
        }
        let folder = openable(path.parent().unwrap_or(Path::new("")));
        std::fs::create_dir_all(folder)?;
        let file =
            tempfile::Builder::new().prefix(".earwitness").make_in(folder, |path| std::fs::File::create_new(path))?;
        fill_and_flush(file.as_file())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| FileError::io(path, &error))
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
