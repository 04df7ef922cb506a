//! Words and audio: what was generated, what was sent, and what a transcript says was spoken.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallMs, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Agent,
    Caller,
}

impl Speaker {
    pub const BOTH: [Self; 2] = [Self::Agent, Self::Caller];

    pub fn other(self) -> Self {
        match self {
            Self::Agent => Self::Caller,
            Self::Caller => Self::Agent,
        }
    }
}

/// Whose audio a window concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Agent,
    Caller,
    Both,
}

impl Channel {
    pub fn speakers(self) -> &'static [Speaker] {
        match self {
            Self::Agent => &[Speaker::Agent],
            Self::Caller => &[Speaker::Caller],
            Self::Both => &Speaker::BOTH,
        }
    }
}

impl From<Speaker> for Channel {
    fn from(speaker: Speaker) -> Self {
        match speaker {
            Speaker::Agent => Self::Agent,
            Speaker::Caller => Self::Caller,
        }
    }
}

/// A transcript's line. A live agent line with a logged start or end owes audio on the recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Utterance {
    pub speaker: Speaker,
    pub text: String,
    pub timing: Timing,
    /// How far either way the logged times may be from the truth: 0 for exact, 1000 for whole seconds.
    pub slack_ms: i64,
    pub source: TranscriptSource,
    /// The other side cut it short.
    pub interrupted: bool,
    /// As a recogniser's segment has it.
    pub sureness_percent: Vec<u8>,
}

impl Utterance {
    /// A line of the pipeline's own transcript, exactly timed and not interrupted.
    pub fn live(speaker: Speaker, text: impl Into<String>, timing: Timing) -> Self {
        let (text, source) = (text.into(), TranscriptSource::Live);
        Self { speaker, text, timing, slack_ms: 0, source, interrupted: false, sureness_percent: Vec::new() }
    }
}

/// What a log really knows about when words were spoken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Spoken(Span),
    Starts(CallMs),
    Ends(CallMs),
    /// The time puts the line in order and says nothing reliable about its audio.
    Ordered(CallMs),
    /// Worked out from the recording, so it says where to listen and cannot show that audio is missing.
    Placed(Span),
}

impl Timing {
    /// The logged times as a span, empty when only one instant is known.
    pub fn span(self) -> Span {
        match self {
            Self::Spoken(span) | Self::Placed(span) => span,
            Self::Starts(at) | Self::Ends(at) | Self::Ordered(at) => Span::new(at, at),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TranscriptSource {
    /// The pipeline's own.
    #[default]
    Live,
    /// Recognised afterwards from the recording.
    Recording,
}

/// What the model generated. Unsuppressed, it stands in for a missing agent transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generation {
    pub at: CallMs,
    /// From its first piece to its last, once streamed pieces have been joined.
    pub streamed_ms: i64,
    pub text: Option<String>,
    pub chunks: Option<u32>,
    pub suppressed: bool,
    /// Joins the events of one reply; without it they are joined by order.
    pub reply_id: Option<String>,
}

impl Generation {
    pub fn span(&self) -> Span {
        Span::new(self.at, self.at + self.streamed_ms)
    }
}

/// Audio sent to the carrier.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Push {
    pub at: CallMs,
    pub duration_ms: Option<i64>,
    pub chunks: Option<u32>,
    pub source: Option<AudioSource>,
    /// The state whose prompt it is, when that is not the current one.
    pub state_id: Option<String>,
    pub reply_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AudioSource {
    Live,
    Deterministic,
}
