//! The account of what was not read. Every file, and every line or entry of a file that is read, is either part of a
//! call or is one of these.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::call::CallMs;
use crate::error::FileError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    pub path: PathBuf,
    pub part: Part,
    /// A clause for the user, with the remedy if there is one.
    pub cause: String,
    /// It could hold speech, a tool call, a rule or audio, so a call that is judged without it lacks evidence.
    pub could_matter: bool,
    /// The time of the last usable line before it.
    pub after: Option<CallMs>,
}

/// Lines and entries count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    File,
    Line(usize),
    /// An item of a JSON list, or a value of JSON Lines.
    Entry(usize),
    /// In words, such as "the list `script`".
    Named(String),
}

impl LeftOut {
    pub fn new(path: &Path, part: Part, cause: impl Into<String>, could_matter: bool) -> Self {
        Self { path: path.to_owned(), part, cause: cause.into(), could_matter, after: None }
    }

    /// A whole file that no verdict can depend on.
    pub fn harmless(path: &Path, cause: impl Into<String>) -> Self {
        Self::new(path, Part::File, cause, false)
    }

    /// A whole file that could hold a call, or a part of one.
    pub fn missed(path: &Path, cause: impl Into<String>) -> Self {
        Self::new(path, Part::File, cause, true)
    }
}

impl From<FileError> for LeftOut {
    fn from(error: FileError) -> Self {
        Self::missed(&error.path, error.cause)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File => out.write_str("the file"),
            Self::Line(number) => write!(out, "line {number}"),
            Self::Entry(number) => write!(out, "entry {number}"),
            Self::Named(words) => out.write_str(words),
        }
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.part {
            Part::File => write!(out, "{}: {}", self.path.display(), self.cause),
            part => write!(out, "{}, {part}: {}", self.path.display(), self.cause),
        }
    }
}
