//! The files that hold a call's audio.

use crate::call::{AudioFile, Side};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Media {
    /// Stereo, or a mono mix.
    One(AudioFile),
    Two {
        agent: AudioFile,
        caller: AudioFile,
    },
}

impl Media {
    pub fn files(&self) -> Vec<&AudioFile> {
        match self {
            Self::One(file) => vec![file],
            Self::Two { agent, caller } => vec![caller, agent],
        }
    }

    /// The same audio, ready to decode.
    pub fn unpacked(&self) -> Result<Self> {
        Ok(match self {
            Self::One(file) => Self::One(file.unpacked()?),
            Self::Two { agent, caller } => Self::Two { agent: agent.unpacked()?, caller: caller.unpacked()? },
        })
    }

    pub fn file_of(&self, side: Side) -> &AudioFile {
        match (self, side) {
            (Self::One(file), _)
            | (Self::Two { caller: file, .. }, Side::Left)
            | (Self::Two { agent: file, .. }, Side::Right) => file,
        }
    }
}
