//! A folder of entries that stays under a size, and that any number of processes may share.
//!
//! An entry gets its name only when it is whole, and begins with a checksum, since a crash may still leave it cut short.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use twox_hash::XxHash3_128;

const EXTENSION: &str = "levels";
/// The extension of an entry that is being written, or was when its process was killed.
const UNFINISHED: &str = "unfinished";
/// A full folder is emptied down to this share, so that it is not listed again for every entry.
const KEPT_PERCENT: u64 = 90;

pub struct Folder {
    path: PathBuf,
    most_bytes: u64,
    /// What may be written before the folder must be listed again.
    room_bytes: Mutex<u64>,
}

impl Folder {
    pub fn new(path: PathBuf, most_bytes: u64) -> Self {
        Self { path, most_bytes, room_bytes: Mutex::new(0) }
    }

    fn path_of(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}.{EXTENSION}"))
    }

    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let mut file = File::open(self.path_of(key)).ok()?;
        let (mut sum, mut bytes) = ([0; 16], Vec::new());
        file.read_exact(&mut sum).and_then(|()| file.read_to_end(&mut bytes)).ok()?;
        // The entries that were used longest ago are removed first. In a read-only cache this fails, and need not work.
        file.set_modified(SystemTime::now()).ok();
        (sum == checksum(key, &bytes)).then_some(bytes)
    }

    /// Does nothing if the entry cannot be written.
    pub fn write(&self, key: u128, bytes: &[u8]) {
        self.try_to_write(key, bytes).ok();
    }

    fn try_to_write(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        let sum = checksum(key, bytes);
        let size_bytes = (sum.len() + bytes.len()) as u64;
        if size_bytes > self.most_bytes {
            return Ok(());
        }
        self.create()?;
        self.make_room(size_bytes)?;
        let mut file = tempfile::Builder::new().suffix(&format!(".{UNFINISHED}")).tempfile_in(&self.path)?;
        file.write_all(&sum).and_then(|()| file.write_all(bytes))?;
        file.persist(self.path_of(key)).map(drop).map_err(|failed| failed.error)
    }

    fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.path)
    }

    fn make_room(&self, bytes: u64) -> io::Result<()> {
        let mut room_bytes = self.room_bytes.lock().unwrap_or_else(PoisonError::into_inner);
        if *room_bytes < bytes {
            let kept_bytes = self.remove_oldest_over((self.most_bytes / 100 * KEPT_PERCENT).saturating_sub(bytes))?;
            // Other processes write too, so it is listed again well before this one alone would fill it.
            let share_bytes = bytes + self.most_bytes / 100 * (100 - KEPT_PERCENT);
            *room_bytes = self.most_bytes.saturating_sub(kept_bytes).min(share_bytes);
        }
        *room_bytes = room_bytes.saturating_sub(bytes);
        Ok(())
    }

    /// Returns the bytes that are left. Files that it did not write are left alone.
    fn remove_oldest_over(&self, most_bytes: u64) -> io::Result<u64> {
        let describe = |entry: fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok()?);
            let is_ours = path.extension().is_some_and(|extension| extension == EXTENSION || extension == UNFINISHED);
            is_ours.then_some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.path)?.flatten().filter_map(describe).collect();
        entries.sort();
        let mut total_bytes: u64 = entries.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in entries {
            if total_bytes <= most_bytes {
                break;
            }
            // Another process may have removed it first.
            fs::remove_file(path).ok();
            total_bytes -= bytes;
        }
        Ok(total_bytes)
    }
}

fn checksum(key: u128, bytes: &[u8]) -> [u8; 16] {
    (XxHash3_128::oneshot(bytes) ^ key).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_that_is_cut_changed_or_under_another_name_is_not_read() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::new(scratch.path().join("new"), 1000);
        folder.write(1, b"levels");
        assert_eq!(folder.read(1).unwrap(), b"levels");
        let whole = fs::read(folder.path_of(1)).unwrap();
        fs::write(folder.path_of(2), &whole).unwrap();
        assert_eq!(folder.read(2), None);
        for damaged in [&whole[..0], &whole[..10], &whole[..20], &[&whole[..21], b"z"].concat()] {
            fs::write(folder.path_of(1), damaged).unwrap();
            assert_eq!(folder.read(1), None);
        }
    }

    #[test]
    fn a_full_folder_loses_what_was_used_longest_ago_and_nothing_of_the_users() {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, own) = (Folder::new(scratch.path().into(), 1000), scratch.path().join("notes.txt"));
        fs::write(&own, [0; 5000]).unwrap();
        for key in 0..4 {
            folder.write(key, &[0; 184]);
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64);
            File::open(folder.path_of(key)).unwrap().set_modified(written).unwrap();
        }
        folder.read(0).unwrap();
        folder.write(4, &[0; 184]);
        folder.write(5, &[0; 2000]);
        assert!(own.exists() && folder.read(5).is_none());
        assert_eq!([0, 1, 2, 3, 4].map(|key| folder.read(key).is_some()), [true, false, true, true, true]);
    }
}
