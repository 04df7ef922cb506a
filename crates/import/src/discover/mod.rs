//! Finds the calls under the paths that the user named, reading as little as it can.
//!
//! `walk` lists the files, `classify` tells what each is, `recordings` groups the audio, `pairing` finds which files
//! belong together, and `calls` makes a call of each set.

mod calls;
mod carrier;
mod classify;
mod names;
mod naming;
mod neighbours;
mod pairing;
mod recordings;
mod resemblance;
mod sorting;
#[cfg(test)]
mod tests;
mod transcripts;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

use calls::Calls;
pub(super) use carrier::is_carriers;
use classify::Classifier;
use earwitness_model::config::mapping::Mapping;
use earwitness_model::error::FileError;
use earwitness_model::source::{Doubt, Source, Unpacked};
use sorting::SortedFiles;
pub use walk::CLIPS_FOLDER;
use walk::Listing;

/// How logs are to be read.
#[derive(Default)]
pub struct Readers {
    /// `None` lets each file's content decide.
    pub forced_format: Option<&'static str>,
    pub mappings: Vec<Mapping>,
}

#[derive(Default)]
pub struct Discovery {
    pub sources: Vec<Source>,
    /// Files that are, or may be, calls and cannot be read.
    pub errors: Vec<FileError>,
    /// The other files, which are no call's log or recording.
    pub passed_over: Vec<PassedOver>,
}

pub struct PassedOver {
    pub path: PathBuf,
    pub why: Why,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Why {
    Unrelated,
    Attachment,
    PartOfExport,
    OtherForm,
    NoRecording,
    /// It resembles no call enough to leave one in doubt.
    Unreadable(String),
    Archive,
    Video,
}

impl std::fmt::Display for Why {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Unrelated => out.write_str("not part of a call"),
            Self::Attachment => out.write_str("marks, or one recording's recognised words; read with their call"),
            Self::PartOfExport => out.write_str("part of an export"),
            Self::OtherForm => out.write_str("another form of the same call; not read"),
            Self::NoRecording => out.write_str("a transcript that pairs with no recording; name it to open it"),
            Self::Unreadable(cause) => write!(out, "not read, and no call lacks it: {cause}"),
            Self::Archive => out.write_str("a zip archive; name it to open it"),
            Self::Video => out.write_str("a video with no log beside it; name it to open its sound"),
        }
    }
}

/// With no `readers`, content decides and there are no mappings.
pub fn discover(paths: &[PathBuf], readers: Option<&Readers>) -> Discovery {
    let listing = Listing::of(paths);
    let files = SortedFiles::of(&listing, &Classifier::new(readers.unwrap_or(&Readers::default())));
    let mut recordings = recordings::group(&files.audio, |path| files.is_named(path));
    carrier::join_recordings(&mut recordings);
    let mut calls = Calls::of(&files, &recordings, &listing.partial);
    calls.add_transcripts();
    calls.add_unreadable_files();
    let mut found = calls.finish();
    carrier::join_calls(&mut found.sources);
    naming::give_names(&mut found.sources);
    neighbours::introduce(&mut found.sources);
    found.errors.splice(..0, listing.errors.iter().cloned());
    found
}

/// The files called `name` wherever [`discover`] would look for calls.
pub fn files_named(name: &str, paths: &[PathBuf]) -> Vec<PathBuf> {
    let folders: Vec<PathBuf> = paths.iter().filter(|path| path.is_dir()).cloned().collect();
    Listing::of(&folders).files.into_keys().filter(|path| path.ends_with(name)).collect()
}

impl Discovery {
    /// Speaks of the files in a temporary copy as the user knows them, and keeps their marks out of it.
    pub fn note_origin(&mut self, unpacked: &Arc<Unpacked>) {
        let show = |path: &mut PathBuf| *path = unpacked.shown(path);
        self.errors.iter_mut().for_each(|error| show(&mut error.path));
        self.passed_over.iter_mut().for_each(|file| show(&mut file.path));
        for source in self.sources.iter_mut().filter(|source| source.path().starts_with(&unpacked.copy)) {
            (source.home, source.unpacked) = (unpacked.home().to_owned(), Some(unpacked.clone()));
            for doubt in &mut source.doubts {
                if let Doubt::Unreadable(error) = doubt {
                    show(&mut error.path);
                }
            }
        }
    }
}
