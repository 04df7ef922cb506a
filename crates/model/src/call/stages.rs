//! The steps between the caller's last word and the agent's first, as the log tells of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallMs, Span};

/// A part of the stack that can be slow or at fault, in the order in which a reply passes through them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[serde(alias = "end_of_turn", alias = "eou", alias = "vad")]
    TurnDetection,
    #[serde(alias = "stt", alias = "asr")]
    Transcription,
    #[serde(alias = "llm")]
    Model,
    Tool,
    #[serde(alias = "synthesis")]
    Tts,
    /// Whatever lies between synthesis and the transport.
    Pipeline,
    Transport,
    Carrier,
    Flow,
    Recorder,
}

impl Stage {
    /// How a sentence names it.
    pub fn words(self) -> &'static str {
        match self {
            Self::TurnDetection => "end-of-turn detection",
            Self::Transcription => "transcription",
            Self::Model => "the model",
            Self::Tool => "the tool",
            Self::Tts => "speech synthesis",
            Self::Pipeline => "the pipeline after synthesis",
            Self::Transport => "the transport",
            Self::Carrier => "the carrier",
            Self::Flow => "the flow",
            Self::Recorder => "the recorder",
        }
    }
}

/// How long a stage kept the caller waiting, by the framework's own figure, such as the time to a first token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageTiming {
    pub stage: Stage,
    /// When it ran, as nearly as the log tells. Its length is the figure. Stages may overlap.
    pub span: Span,
    pub reply_id: Option<String>,
}

/// What speech synthesis returned. In a log that has these, a reply with none got no audio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Synthesis {
    pub at: CallMs,
    /// 0 when it is known to have returned nothing.
    pub duration_ms: Option<i64>,
    pub peak_dbfs: Option<f32>,
    pub sample_rate_hz: Option<u32>,
    pub reply_id: Option<String>,
}
