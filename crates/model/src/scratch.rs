//! Temporary folders that only the user can read, and that the program can remove however it ends.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use crate::files::folder_of;

/// A signal drops no values, so the folders are also listed here.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It is removed when this is dropped, or by [`remove_all_and`].
#[derive(Debug)]
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new(prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut listed = folders();
        let folder = builder.prefix(prefix).tempdir()?;
        listed.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Makes the folder `path`, which lies in this one, with any folders above it.
    pub fn create_folder(&self, path: &Path) -> io::Result<()> {
        // Without the lock, this could bring back a folder that is being removed.
        let _listed = folders();
        fs::create_dir_all(path)
    }

    /// The same for a file.
    pub fn create(&self, path: &Path) -> io::Result<File> {
        self.create_folder(folder_of(path))?;
        let _listed = folders();
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create(true).truncate(true).open(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut listed = folders();
        remove(self.path());
        listed.retain(|path| path != self.path());
    }
}

/// Removes every such folder, and lets no thread fill one until `end` returns.
pub fn remove_all_and<T>(end: impl FnOnce() -> T) -> T {
    let mut listed = folders();
    listed.drain(..).for_each(|path| remove(&path));
    end()
}

fn remove(folder: &Path) {
    // Nothing more can be done about a folder that will not go.
    let _ = fs::remove_dir_all(folder);
}
