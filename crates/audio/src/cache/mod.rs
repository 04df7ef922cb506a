//! Keeps what is costly to measure of a recording, so that a second look decodes nothing.
//!
//! An entry is named by a hash of the audio's bytes, the [`Sensitivity`] and the build, so it cannot be stale. It holds
//! levels, times and the prints of a mix's two voices, and no words, paths or samples. A cache that cannot be used costs
//! time, and is never an error.

mod folder;
#[cfg(test)]
mod tests;

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use earwitness_model::config::Thresholds;
use earwitness_model::error::Result;
use earwitness_model::panics::contained;
use earwitness_model::source::Media;
use folder::Folder;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use crate::speech::{Activity, Measured, Sensitivity};
use crate::voices::Leanings;
use crate::{Recording, Scan};

pub struct Cache {
    folder: Folder,
    /// Tells this build from any other, which may measure differently under the same version number.
    build: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    scan: Scan,
    activity: [Activity; 2],
    leanings: Option<Leanings>,
}

/// `XDG_CACHE_HOME`, or else `.cache` in the home folder.
pub fn users_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    chosen.or_else(|| Some(env::home_dir()?.join(".cache")))
}

/// Scans and measures `media`, unless `cache` already has the result.
pub fn measure(media: &Media, thresholds: &Thresholds, cache: Option<&Cache>) -> Result<Arc<Measured>> {
    let sensitivity = Sensitivity::of(thresholds);
    let measured = contained(&media.files()[0].path, || {
        let media = media.unpacked()?;
        match cache {
            Some(cache) => cache.measure(&media, sensitivity),
            None => measure_anew(&media, sensitivity),
        }
    });
    measured.map(Arc::new)
}

fn measure_anew(media: &Media, sensitivity: Sensitivity) -> Result<Measured> {
    Measured::of(Recording::scan(media.clone())?, sensitivity)
}

impl Cache {
    /// `None` with no home folder, or when this build cannot be told from another.
    pub fn of_user(most_bytes: u64) -> Option<Self> {
        let program = env::current_exe().ok()?.metadata().ok()?;
        let built_ns = program.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
        let build = format!("{} {} {built_ns}", env!("CARGO_PKG_VERSION"), program.len());
        Some(Self::new(users_folder()?.join("earwitness"), most_bytes, build))
    }

    pub fn new(folder: PathBuf, most_bytes: u64, build: String) -> Self {
        Self { folder: Folder::new(folder, most_bytes), build }
    }

    fn measure(&self, media: &Media, sensitivity: Sensitivity) -> Result<Measured> {
        let key = self.key(media, sensitivity)?;
        if let Some(entry) = self.folder.read(key).and_then(|bytes| postcard::from_bytes::<Entry>(&bytes).ok()) {
            let recording = Arc::new(Recording::from_scan(media.clone(), entry.scan));
            return Ok(Measured {
                recording,
                activity: entry.activity.map(Arc::new),
                leanings: entry.leanings,
                mix: None,
            });
        }
        let measured = measure_anew(media, sensitivity)?;
        let activity = measured.activity.each_ref().map(|activity| Activity::clone(activity));
        let entry = postcard::to_stdvec(&Entry {
            scan: measured.recording.to_scan(),
            activity,
            leanings: measured.leanings.clone(),
        });
        // A file that was still being written gave a result that belongs to neither key.
        if let (Ok(bytes), true) = (entry, self.key(media, sensitivity) == Ok(key)) {
            self.folder.write(key, &bytes);
        }
        Ok(measured)
    }

    fn key(&self, media: &Media, sensitivity: Sensitivity) -> Result<u128> {
        let mut key = XxHash3_128::new();
        key.write(format!("{} {sensitivity:?}", self.build).as_bytes());
        for file in media.files() {
            let mut content = XxHash3_128::new();
            file.read_blocks(|block| content.write(block))?;
            key.write(&content.finish_128().to_le_bytes());
        }
        Ok(key.finish_128())
    }
}
