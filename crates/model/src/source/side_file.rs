//! Timed text that a recogniser made from a call's audio, in a file beside it.

use std::path::PathBuf;

use crate::call::{RecMs, Side, Span, Speaker};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SideFile {
    pub path: PathBuf,
    pub of: Track,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// Its name says who speaks, whatever the layout.
    Speaker(Speaker),
    /// A physical channel, so it follows the audio when a reviewer swaps the channels.
    /// With a file for each speaker, the caller's is the left and the agent's the right.
    Side(Side),
    /// Both speakers, not told apart.
    Mix,
}

impl Track {
    /// The physical channel under a layout; `None` for a mix.
    pub fn side(self, agent_side: Side) -> Option<Side> {
        match self {
            Self::Speaker(Speaker::Agent) => Some(agent_side),
            Self::Speaker(Speaker::Caller) => Some(agent_side.other()),
            Self::Side(side) => Some(side),
            Self::Mix => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub span: Span<RecMs>,
    pub text: String,
    /// How sure the recogniser was of each word that spaces part. Empty when it does not say.
    pub sureness_percent: Vec<u8>,
}

impl Segment {
    pub fn new(span: Span<RecMs>, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), sureness_percent: Vec::new() }
    }
}
