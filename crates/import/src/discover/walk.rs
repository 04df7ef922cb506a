//! Lists the files under the paths that the user named.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use earwitness_audio::has_audio_extension;
use earwitness_model::error::FileError;
use earwitness_model::files::{folder_of, openable};
use earwitness_model::left_out::LeftOut;

use super::names::Name;

/// Where evidence is handed off to by default. Its clips are not calls.
pub const CLIPS_FOLDER: &str = "earwitness-clips";
const SKIPPED_FOLDERS: [&str; 2] = [CLIPS_FOLDER, "node_modules"];
/// Beside a named file, more other files than this are not opened to look for its partner.
const FEW_NEIGHBOURS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    /// Beside a named file, and of use only as its partner.
    Neighbour,
    InFolder,
    Named,
}

#[derive(Default)]
pub struct Listing {
    pub files: BTreeMap<PathBuf, Interest>,
    /// Folders of which only a part is listed, so that nothing in them is known to be the only log.
    pub partial: HashSet<PathBuf>,
    pub errors: Vec<FileError>,
    /// Hidden files and folders, and those that never hold calls.
    pub skipped: Vec<LeftOut>,
    followed: HashSet<PathBuf>,
}

impl Listing {
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut listing = Self::default();
        let mut folders_of_named = BTreeSet::new();
        for path in paths {
            match fs::metadata(path) {
                Ok(metadata) if metadata.is_dir() => listing.follow(path),
                Ok(metadata) if metadata.is_file() => {
                    listing.add(path.clone(), Interest::Named);
                    folders_of_named.insert(folder_of(path));
                }
                Ok(_) => listing.errors.push(FileError::new(path, "not a regular file; save it to disk first")),
                Err(error) => listing.errors.push(FileError::io(path, &error)),
            }
        }
        let named = listing.files.iter().filter(|(_, interest)| **interest == Interest::Named);
        let names = named.map(|(path, _)| Name::of_file(path)).collect();
        for folder in folders_of_named {
            listing.add_neighbours(folder, &names);
        }
        listing
    }

    fn add(&mut self, path: PathBuf, interest: Interest) {
        let known = self.files.entry(path).or_insert(interest);
        *known = interest.max(*known);
    }

    /// Walks a folder unless it lies in one already walked, which also ends symlink loops.
    fn follow(&mut self, folder: &Path) {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        if !real.ancestors().any(|above| self.followed.contains(above)) {
            self.followed.insert(real);
            self.walk(folder);
        }
    }

    fn walk(&mut self, folder: &Path) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) => return self.errors.push(FileError::io(folder, &error)),
        };
        for entry in entries.flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            if name.as_encoded_bytes().starts_with(b".") || SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped) {
                self.skipped.push(LeftOut::harmless(&path, "it is hidden or holds no calls; name it to open it"));
                continue;
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => self.walk(&path),
                Ok(kind) if kind.is_file() => self.add(path, Interest::InFolder),
                Ok(kind) if kind.is_symlink() => self.add_link(path),
                _ => {}
            }
        }
    }

    fn add_link(&mut self, link: PathBuf) {
        match fs::metadata(&link) {
            // A link to a folder above this one would list everything again, and much else.
            Ok(target) if target.is_dir() => {
                if link.canonicalize().is_ok_and(|real| !self.followed.iter().any(|walked| walked.starts_with(&real))) {
                    self.follow(&link);
                }
            }
            Ok(target) if !target.is_file() => {}
            // A dangling link is listed, so that one named like a call is reported as unreadable.
            _ => self.add(link, Interest::InFolder),
        }
    }

    fn add_neighbours(&mut self, folder: &Path, names: &HashSet<Name>) {
        let entries = fs::read_dir(openable(folder)).into_iter().flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let files = visible.map(|entry| folder.join(entry.file_name())).filter(|path| path.is_file());
        let (audio, mut others): (Vec<_>, Vec<_>) = files.partition(|path| has_audio_extension(path));
        if others.len() > FEW_NEIGHBOURS {
            self.partial.insert(folder.to_owned());
            others.retain(|path| names.contains(&Name::of_file(path)));
        }
        for path in audio.into_iter().chain(others) {
            self.add(path, Interest::Neighbour);
        }
    }
}
