//! What a log says about its recording.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{FileError, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordingHint {
    /// Where the audio may be, best first, relative to the log's folder. The first that exists is used;
    /// with none, the recording is found by its folder, its stem or the session id in its name.
    pub paths: Vec<PathBuf>,
    /// Audio that is inside the export, or in pieces beside it.
    pub embedded: Option<AudioFile>,
    /// The hex digest that the audio file must have.
    pub sha256: Option<String>,
    /// Only when the log declares it: a platform's custom is the default anyway, and may be overruled.
    pub agent_channel: Option<Side>,
    /// The position in the recording at which the call's clock reads 0, when the log declares it.
    pub offset_ms: Option<i64>,
    /// Where the platform records, by custom. The config outranks it.
    pub tap: Option<Tap>,
    /// Where the log itself says that it was recorded. It outranks the config.
    pub declared_tap: Option<Tap>,
    /// Shown when no audio is found: what to download and where to put it. Never holds a URL.
    pub how_to_get: Option<String>,
}

/// Audio on disk, or audio that is inside another file and is known by that file's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AudioFile {
    pub path: PathBuf,
    /// A whole audio file, once it is unpacked.
    pub bytes: Option<Arc<[u8]>>,
    unpacker: Option<Unpacker>,
}

impl AudioFile {
    /// Audio that `unpack` makes when its call is judged, so that a folder's calls can be listed without it.
    pub fn packed(path: PathBuf, unpack: impl Fn() -> Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { path, bytes: None, unpacker: Some(Unpacker(Arc::new(unpack))) }
    }

    /// The same audio, ready to decode.
    pub fn unpacked(&self) -> Result<Self> {
        let Some(Unpacker(unpack)) = &self.unpacker else { return Ok(self.clone()) };
        Ok(Self { path: self.path.clone(), bytes: Some(unpack()?.into()), unpacker: None })
    }

    /// Gives all its bytes to `take`, a block at a time.
    pub fn read_blocks(&self, mut take: impl FnMut(&[u8])) -> Result<()> {
        if let Some(bytes) = &self.unpacked()?.bytes {
            take(bytes);
            return Ok(());
        }
        let io_error = |error| FileError::io(&self.path, &error);
        let mut reader = BufReader::with_capacity(1 << 16, self.open()?);
        while let block @ [_, ..] = reader.fill_buf().map_err(io_error)? {
            take(block);
            let len = block.len();
            reader.consume(len);
        }
        Ok(())
    }

    /// Its file on disk. Audio is read more than once, and opening a pipe may wait for ever, so that is refused.
    pub fn open(&self) -> Result<File> {
        let io_error = |error| FileError::io(&self.path, &error);
        if !self.path.metadata().map_err(io_error)?.is_file() {
            return Err(FileError::new(&self.path, "not a regular file; save it to disk first"));
        }
        File::open(&self.path).map_err(io_error)
    }
}

impl From<PathBuf> for AudioFile {
    fn from(path: PathBuf) -> Self {
        Self { path, bytes: None, unpacker: None }
    }
}

#[derive(Clone)]
struct Unpacker(Arc<dyn Fn() -> Result<Vec<u8>> + Send + Sync>);

impl std::fmt::Debug for Unpacker {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Unpacker")
    }
}

/// The file's path says which audio it is; each reading of a log makes a new function for it.
impl PartialEq for Unpacker {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Unpacker {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// Where the audio was recorded. Only the carrier's side shows what reached the caller's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Tap {
    Carrier,
    Server,
}

/// One of a call's recordings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RecordingId {
    /// The one that the log is judged against.
    #[default]
    Main,
    /// A second one, from the carrier.
    Carrier,
}

impl RecordingId {
    pub fn is_main(&self) -> bool {
        *self == Self::Main
    }
}
