//! The manual is true of the program. The tutorial needs a terminal and sound, so its test is in `terminal::by_ear`.

mod examples;
mod findings;
mod links;

use std::fs;
use std::path::{Path, PathBuf};

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn manuals_pages() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path())
}

fn all_pages() -> impl Iterator<Item = PathBuf> {
    let others = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "integrations/python/README.md"];
    manuals_pages().chain(others.map(in_project))
}

/// A fenced block of code, or the text between two of them.
pub struct Part {
    /// None for text.
    pub language: Option<String>,
    pub text: String,
}

impl Part {
    pub fn is_in(&self, language: &str) -> bool {
        self.language.as_deref() == Some(language)
    }
}

pub fn parts_of(page: &Path) -> Vec<Part> {
    let part = |(index, text): (usize, &str)| match text.split_once('\n').filter(|_| index % 2 == 1) {
        Some((language, code)) => Part { language: Some(language.to_owned()), text: code.to_owned() },
        None => Part { language: None, text: text.to_owned() },
    };
    fs::read_to_string(page).unwrap().split("\n```").enumerate().map(part).collect()
}
