//! Finds the calls under the paths that the user named, reading as little as it can.
//!
//! `walk` lists the files, `classify` tells what each is, `recordings` groups the audio, `pairing` finds which files
//! belong together, and `calls` makes a call of each set.

mod calls;
mod classify;
mod names;
mod naming;
mod pairing;
mod recordings;
mod resemblance;
mod sorting;
#[cfg(test)]
mod tests;
mod walk;

use std::path::PathBuf;

use calls::Calls;
use classify::Classifier;
use sorting::SortedFiles;
pub use walk::CLIPS_FOLDER;
use walk::{Interest, Listing};

use super::source::Source;
use crate::error::FileError;

#[derive(Default)]
pub struct Discovery {
    pub sources: Vec<Source>,
    /// Files that are, or may be, calls and cannot be read.
    pub errors: Vec<FileError>,
}

pub fn discover(paths: &[PathBuf], forced_format: Option<&'static str>) -> Discovery {
    let listing = Listing::of(paths);
    let files = SortedFiles::of(&listing, &Classifier::new(forced_format));
    let recordings = recordings::group(&files.audio, |path| listing.files.get(path) == Some(&Interest::Named));
    let mut calls = Calls::of(&files, &recordings, &listing.partial);
    calls.add_unreadable_files();
    let (sources, unreadable) = calls.finish();
    Discovery { sources, errors: listing.errors.into_iter().chain(unreadable).collect() }
}
