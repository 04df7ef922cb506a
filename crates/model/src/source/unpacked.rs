//! The temporary copy of a zip archive or of standard input.

use std::path::{Path, PathBuf};

use crate::files::folder_of;
use crate::scratch::Scratch;

pub const STANDARD_INPUT: &str = "-";

/// The temporary copy of one input. It is deleted when this is dropped.
#[derive(Debug)]
pub struct Unpacked {
    /// As the user gave it.
    pub input: PathBuf,
    /// The file or folder to open in its place.
    pub copy: PathBuf,
    _folder: Scratch,
}

impl Unpacked {
    /// `copy` lies in `folder`.
    pub fn new(input: PathBuf, copy: PathBuf, folder: Scratch) -> Self {
        Self { input, copy, _folder: folder }
    }

    /// A file of the copy as the user knows it: `export.zip/a/call.wav`. Any other path is returned as it is.
    pub fn shown(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.copy) {
            Ok(inside) if inside.as_os_str().is_empty() => self.input.clone(),
            Ok(inside) => self.input.join(inside),
            Err(_) => path.to_owned(),
        }
    }

    /// The input, unless it was standard input.
    pub fn archive(&self) -> Option<&Path> {
        Some(self.input.as_path()).filter(|input| *input != Path::new(STANDARD_INPUT))
    }

    /// Where marks outlive the copy.
    pub fn home(&self) -> &Path {
        folder_of(&self.input)
    }
}
