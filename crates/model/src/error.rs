//! The error that every unusable input or output becomes.

use std::io;
use std::path::{Path, PathBuf};

/// Names the file and the cause. `cause` gives the line or JSON path where there is one, then the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub cause: String,
}

impl FileError {
    pub fn new(path: impl AsRef<Path>, cause: impl Into<String>) -> Self {
        Self { path: path.as_ref().to_owned(), cause: cause.into() }
    }

    pub fn io(path: impl AsRef<Path>, error: &io::Error) -> Self {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "no such file or folder; check the path".to_owned(),
            io::ErrorKind::PermissionDenied => "permission denied; check its owner and mode".to_owned(),
            io::ErrorKind::StorageFull => "the disk is full; free some space and try again".to_owned(),
            io::ErrorKind::FileTooLarge => "it would pass the limit on a file's size; raise `ulimit -f`".to_owned(),
            _ => error.to_string(),
        };
        Self::new(path, cause)
    }
}

pub type Result<T, E = FileError> = std::result::Result<T, E>;
