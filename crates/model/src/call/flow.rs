//! The flow's states and the decisions that move between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CallMs, Stage, ToolDeclaration};

/// One visit to a state. It lasts until `exited`, the next state or the call's end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub id: String,
    pub entered: CallMs,
    pub exited: Option<CallMs>,
    pub expected_speech: ExpectedSpeech,
    pub audio_policy: AudioPolicy,
    pub expects: Option<String>,
    /// Interruptible unless logged otherwise.
    pub interruptible: Option<bool>,
    /// The tools in force from here on; `None` leaves them as they were.
    pub tools: Option<Vec<ToolDeclaration>>,
    /// Set by a format that has no events.
    pub totals: Option<StateTotals>,
}

/// What a timeline says of a state as a whole. It does not say when in the state anything happened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateTotals {
    pub generated: Option<bool>,
    pub generated_chunks: Option<u32>,
    pub suppressed: Option<bool>,
    pub sent: Option<bool>,
    pub sent_ms: Option<i64>,
    pub sent_chunks: Option<u32>,
    pub audio_done: Option<bool>,
    pub agent_active_ms: Option<i64>,
    pub caller_active_ms: Option<i64>,
    pub silent_ms: Option<i64>,
    pub caller_words: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct ExpectedSpeech {
    pub kind: Option<PromptKind>,
    pub text: Option<String>,
    pub asset: Option<String>,
}

impl ExpectedSpeech {
    pub fn owes_prompt(&self) -> bool {
        self.kind.map_or(self.text.is_some() || self.asset.is_some(), |kind| kind != PromptKind::None)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PromptKind {
    Static,
    Dynamic,
    LockedChoice,
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AudioPolicy {
    pub live_audio_allowed: Option<bool>,
    pub deterministic_audio_required: Option<bool>,
    pub deterministic_audio_available: Option<bool>,
    pub suppression_reason: Option<String>,
}

impl AudioPolicy {
    /// Neither the model's audio nor a recorded prompt can reach the caller.
    pub fn has_no_path(&self) -> bool {
        self.live_audio_allowed == Some(false) && self.deterministic_audio_available == Some(false)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub at: CallMs,
    pub match_status: Option<MatchStatus>,
    pub input: Option<String>,
    pub target: Option<String>,
    pub guards: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatchStatus {
    Matched,
    NoMatch,
    Timeout,
}

/// Something that happened at an instant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    pub at: CallMs,
    pub kind: SignalKind,
    /// The logged reason, or the key of a key press.
    pub detail: Option<String>,
    /// Where an error arose.
    pub stage: Option<Stage>,
    pub reply_id: Option<String>,
}

impl Signal {
    pub fn new(at: CallMs, kind: SignalKind, detail: Option<String>) -> Self {
        Self { at, kind, detail, stage: None, reply_id: None }
    }

    /// The logged reason, or words that say that there is none.
    pub fn reason(&self) -> &str {
        self.detail.as_deref().unwrap_or("no reason given")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalKind {
    /// The pipeline decided that the caller had finished.
    EndOfTurn,
    ModelRequest,
    /// The model finished with no words.
    EmptyCompletion,
    AudioDone,
    BargeIn,
    Stall,
    Transfer,
    Error,
    Dtmf,
}
