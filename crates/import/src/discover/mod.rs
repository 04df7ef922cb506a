//! Finds the calls under the paths that the user named, reading as little as it can.
//!
//! `walk` lists the files, `classify` tells what each is, `readers` reads the logs, `recordings` groups the audio, `pairing` finds which files
//! belong together, and `calls` makes a call of each set.

mod calls;
mod carrier;
mod classify;
mod names;
mod naming;
mod neighbours;
mod pairing;
mod readers;
mod recordings;
mod resemblance;
mod sorting;
mod sound;
#[cfg(test)]
mod tests;
mod transcripts;
mod walk;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use calls::Calls;
pub(super) use carrier::is_named_as_carriers;
use classify::Classifier;
use earwitness_model::config::mapping::Mapping;
use earwitness_model::error::FileError;
use earwitness_model::files::folder_of;
use earwitness_model::left_out::LeftOut;
use earwitness_model::source::{Source, Unpacked};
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
    /// Every other file, unless a call lists it.
    pub left_out: Vec<LeftOut>,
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
    found.left_out.extend(listing.skipped.iter().cloned());
    found.account_for_side_files(&files);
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
        self.left_out.iter_mut().for_each(|file| show(&mut file.path));
        for source in self.sources.iter_mut().filter(|source| source.path().starts_with(&unpacked.copy)) {
            (source.home, source.unpacked) = (unpacked.home().to_owned(), Some(unpacked.clone()));
            source.left_out.iter_mut().for_each(|file| show(&mut file.path));
        }
    }

    /// A recogniser's words are read with their recording. Those that no recording has are left out.
    fn account_for_side_files(&mut self, files: &SortedFiles) {
        let unread =
            files.side_files.iter().chain(self.left_out.iter().filter(|it| it.could_matter).map(|it| &it.path));
        let folders: HashSet<&Path> = unread.map(|path| folder_of(path)).collect();
        let near =
            self.sources.iter().filter(|source| source.paths().iter().any(|path| folders.contains(folder_of(path))));
        let read: HashSet<PathBuf> = near.flat_map(crate::transcripts::beside).map(|file| file.path).collect();
        self.left_out.retain(|file| !read.contains(&file.path));
        let unread = files.side_files.iter().filter(|path| !read.contains(*path) && files.is_asked_for(path));
        self.left_out.extend(unread.map(|path| {
            LeftOut::missed(path, "it is named as the words of a recording, and none beside it takes them")
        }));
    }
}
