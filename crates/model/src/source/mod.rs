//! Where one call is on disk, as plain data.

mod media;
mod pairing;
mod side_file;
mod unpacked;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use media::Media;
pub use pairing::Rule;
pub use side_file::{Segment, SideFile, Track};
pub use unpacked::{STANDARD_INPUT, Unpacked};

use crate::call::{Call, LooseTranscript, Speaker};
use crate::left_out::LeftOut;

/// The [`Log::format`] of a `state_audio_timeline.json`.
pub const TIMELINE_FORMAT: &str = "timeline";

/// A log, a recording, or both.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The log's session id, else the name of its file or folder.
    pub session_id: String,
    /// What to show it as: the session id, unless that means nothing to a person.
    pub name: String,
    pub log: Option<Log>,
    /// A home-made transcript that lies beside the log.
    pub transcript: Option<Log>,
    pub media: Option<Media>,
    /// A second recording, from the carrier.
    pub carrier: Option<Media>,
    /// The one party that `media` holds, when the other's side could not be used.
    pub only_speaker: Option<Speaker>,
    pub paired_by: Option<Rule>,
    /// The files that belong to it and are not read, such as another copy of its recording.
    pub left_out: Vec<LeftOut>,
    /// Set when its files are temporary copies.
    pub unpacked: Option<Arc<Unpacked>>,
    /// The folder in which the call lies.
    pub home: PathBuf,
    /// A sample of the calls that were opened from its folder, which may include itself. They all share one list.
    pub neighbours: Arc<[Source]>,
    /// Why the recording may not be the log's, each in a sentence that names the files. It is missing evidence at the gate.
    pub pairing_doubts: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Log {
    pub path: PathBuf,
    pub format: &'static str,
    /// The file holds other calls too.
    pub shares_file: bool,
    /// Kept from discovery, so that an export is parsed only once.
    pub parsed: Option<Arc<Call>>,
}

impl Log {
    pub fn loose_transcript(&self) -> Option<&LooseTranscript> {
        self.parsed.as_ref()?.loose_transcript.as_ref()
    }
}

impl Source {
    /// A call that has no files yet.
    pub fn new(session_id: String, home: &Path) -> Self {
        Self { name: session_id.clone(), session_id, home: home.to_owned(), ..Self::default() }
    }

    /// One of its files, as the user knows it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        self.unpacked.as_ref().map_or_else(|| path.to_owned(), |unpacked| unpacked.shown(path))
    }

    pub fn is_timeline(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.format == TIMELINE_FORMAT)
    }

    pub fn paths(&self) -> Vec<&Path> {
        let audio = self.media.iter().chain(&self.carrier).flat_map(Media::files).map(|file| file.path.as_path());
        let mut paths: Vec<_> = self.log.iter().map(|log| log.path.as_path()).chain(audio).collect();
        paths.extend(self.transcript.iter().map(|transcript| transcript.path.as_path()));
        paths.extend(self.unpacked.as_deref().and_then(Unpacked::archive));
        paths.dedup();
        paths
    }

    /// The file to name in a message about the whole call.
    pub fn path(&self) -> &Path {
        self.paths().first().copied().unwrap_or(&self.home)
    }
}
