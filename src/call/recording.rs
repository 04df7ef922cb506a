//! What a log says about its recording.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordingHint {
    /// Where the audio may be, best first, relative to the log's folder. The first that exists is used;
    /// with none, the recording is found by its folder, its stem or the session id in its name.
    pub paths: Vec<PathBuf>,
    /// A whole audio file that came inside the export.
    pub embedded: Option<AudioFile>,
    /// The hex digest that the audio file must have.
    pub sha256: Option<String>,
    /// Only when the log declares it: a platform's custom is the default anyway, and may be overruled.
    pub agent_channel: Option<Side>,
    /// The position in the recording at which the call's clock reads 0, when the log declares it.
    pub offset_ms: Option<i64>,
    pub tap: Option<Tap>,
    /// Shown when no audio is found: what to download and where to put it. Never holds a URL.
    pub how_to_get: Option<String>,
}

/// Audio on disk, or held in memory and known by the file it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AudioFile {
    pub path: PathBuf,
    pub bytes: Option<Arc<[u8]>>,
}

impl From<PathBuf> for AudioFile {
    fn from(path: PathBuf) -> Self {
        Self { path, bytes: None }
    }
}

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tap {
    Carrier,
    Server,
}
