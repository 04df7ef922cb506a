//! Puts a zip archive or standard input into a private temporary folder, where it is found like any other files.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{file_name, read_start};
use earwitness_model::scratch::Scratch;
use earwitness_model::source::{STANDARD_INPUT, Unpacked};
use zip::ZipArchive;

const STANDARD_INPUT_NAME: &str = "stdin";
const ZIP_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// A small archive can claim to hold any amount.
const MAX_BYTES: u64 = 8 << 30;
const TOO_LARGE: &str = "the archive holds over 8 GiB; unpack it yourself";
const MAX_FILES: usize = 100_000;
/// macOS adds a shadow of every file here.
const MAC_METADATA: &str = "__MACOSX";

/// `None` for an input that can be opened as it is.
pub fn unpack(input: &Path) -> Result<Option<Unpacked>> {
    let is_piped = input == Path::new(STANDARD_INPUT);
    if !is_piped && !is_zip(input) {
        return Ok(None);
    }
    let io_error = |error: io::Error| FileError::io(input, &error);
    let folder = Scratch::new("earwitness-").map_err(io_error)?;
    let mut copy = input.to_owned();
    if is_piped {
        copy = folder.path().join(STANDARD_INPUT_NAME);
        save_standard_input(&folder, &copy).map_err(io_error)?;
    }
    if is_zip(&copy) {
        let target = folder.path().join("unpacked").join(file_name(&copy.with_extension("")));
        extract(&copy, &folder, &target).map_err(|cause| FileError::new(input, cause))?;
        copy = target;
    }
    Ok(Some(Unpacked::new(input.to_owned(), copy, folder)))
}

fn is_zip(path: &Path) -> bool {
    path.is_file() && read_start(path, 4).is_ok_and(|start| ZIP_SIGNATURES.contains(&start.as_slice()))
}

fn save_standard_input(folder: &Scratch, path: &Path) -> io::Result<()> {
    if io::stdin().is_terminal() {
        return Err(io::Error::other("standard input is a terminal; pipe a log, a recording or a zip into it"));
    }
    let copied = io::copy(&mut io::stdin().lock().take(MAX_BYTES + 1), &mut folder.create(path)?)?;
    if copied > MAX_BYTES { Err(io::Error::other("it is over 8 GiB; save it to disk first")) } else { Ok(()) }
}

fn extract(zip: &Path, folder: &Scratch, target: &Path) -> Result<(), String> {
    let damaged = |error: &dyn std::error::Error| {
        format!("the archive cannot be unpacked ({error}); unpack it yourself, or download it again")
    };
    let mut archive =
        ZipArchive::new(File::open(zip).map_err(|error| damaged(&error))?).map_err(|error| damaged(&error))?;
    if archive.len() > MAX_FILES {
        return Err(format!("the archive holds over {MAX_FILES} files; unpack it yourself"));
    }
    if archive.decompressed_size().is_some_and(|declared| declared > MAX_BYTES.into()) {
        return Err(TOO_LARGE.to_owned());
    }
    folder.create_folder(target).map_err(|error| damaged(&error))?;
    let mut room = MAX_BYTES;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let name = entry.enclosed_name().ok_or("the archive has a path that leads out of it; make it again")?;
        if !entry.is_file() || name.starts_with(MAC_METADATA) {
            continue;
        }
        let mut file = folder.create(&target.join(name)).map_err(|error| damaged(&error))?;
        let written = io::copy(&mut entry.by_ref().take(room + 1), &mut file).map_err(|error| damaged(&error))?;
        room = room.checked_sub(written).ok_or(TOO_LARGE)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;
    use std::path::PathBuf;

    use tempfile::TempDir;
    use zip::write::SimpleFileOptions;

    use super::*;

    fn zip_of(folder: &TempDir, name: &str) -> PathBuf {
        let path = folder.path().join("export.zip");
        let mut archive = zip::ZipWriter::new(File::create(&path).unwrap());
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(b"words").unwrap();
        archive.finish().unwrap();
        path
    }

    #[test]
    fn an_archive_is_unpacked_for_as_long_as_it_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let zip = zip_of(&folder, "a/call.txt");
        let unpacked = unpack(&zip).unwrap().unwrap();
        let file = unpacked.copy.join("a/call.txt");
        assert_eq!((fs::read(&file).unwrap(), unpacked.shown(&file)), (b"words".to_vec(), zip.join("a/call.txt")));
        drop(unpacked);
        assert!(!file.exists());
    }

    #[test]
    fn a_cut_archive_or_a_path_out_of_it_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let zip = zip_of(&folder, "../call.txt");
        assert!(unpack(&zip).unwrap_err().cause.contains("leads out"));
        fs::write(&zip, &fs::read(&zip).unwrap()[..40]).unwrap();
        assert!(unpack(&zip).unwrap_err().cause.contains("cannot be unpacked"));
    }
}
