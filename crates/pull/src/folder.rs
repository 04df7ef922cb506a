//! The folder that calls are pulled into. A call appears in it whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use earwitness_analysis::marks::safe_name;
use earwitness_model::error::{FileError, Result};
use earwitness_model::output::{write_file, write_json};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::vendors::Listed;

/// Hidden, so that no command takes what is half written for a call.
const OWN_FOLDER: &str = ".earwitness-pull";

pub struct Folder {
    path: PathBuf,
    /// Where a call is put together.
    unfinished: PathBuf,
    progress_file: PathBuf,
    /// The system lets go of it however the program ends.
    _lock: File,
}

/// What the last complete run saw. It only saves requests: without it, the next run lists everything again.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// Every call from then to `newest` is saved or is in `waiting`. `None` is from the first.
    pub since: Option<Timestamp>,
    pub newest: Option<Newest>,
    /// The ids of the calls that had not finished, or could not be fetched.
    pub waiting: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Newest {
    pub id: String,
    pub at: Timestamp,
}

impl Progress {
    pub fn after<'a>(since: Option<Timestamp>, listed: impl Iterator<Item = &'a Listed>) -> Self {
        let now = Timestamp::now();
        let dated = listed
            .filter_map(|call| Some(Newest { id: call.id.clone(), at: call.started_at.filter(|&at| at <= now)? }));
        Self { since, newest: dated.max_by_key(|call| call.at), waiting: Vec::new() }
    }
}

impl Folder {
    pub fn open(path: &Path, vendor: &str) -> Result<Self> {
        let own = path.join(OWN_FOLDER);
        let io_error = |error| FileError::io(path, &error);
        fs::create_dir_all(&own).map_err(io_error)?;
        let lock = File::create(own.join(format!("{vendor}.lock"))).map_err(io_error)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(FileError::new(path, "another pull is still writing to it")),
            // Some network file systems have no locks. Two runs then fetch a call twice, and still save it once.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        let unfinished = own.join(vendor);
        if unfinished.exists() {
            fs::remove_dir_all(&unfinished).map_err(io_error)?;
        }
        Ok(Self { path: path.to_owned(), unfinished, progress_file: own.join(format!("{vendor}.json")), _lock: lock })
    }

    pub fn has(&self, id: &str) -> bool {
        self.path.join(safe_name(id)).is_dir()
    }

    /// `files` are names and contents.
    pub fn save(&self, id: &str, files: &[(String, Vec<u8>)]) -> Result<()> {
        let (draft, whole) = (self.unfinished.join(safe_name(id)), self.path.join(safe_name(id)));
        let write = || -> io::Result<()> {
            fs::create_dir_all(&draft)?;
            for (name, bytes) in files {
                let mut file = File::create(draft.join(safe_name(name)))?;
                file.write_all(bytes)?;
                // After a power cut, a renamed folder must not hold empty files.
                file.sync_data()?;
            }
            fs::rename(&draft, &whole)
        };
        write().map_err(|error| FileError::io(&whole, &error))
    }

    pub fn progress(&self) -> Progress {
        fs::read(&self.progress_file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn note(&self, progress: &Progress) -> Result<()> {
        write_file(&self.progress_file, |out| write_json(out, progress))
    }
}
