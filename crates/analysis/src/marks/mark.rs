//! One line of a marks file.

use earwitness_model::call::{CallMs, Channel, RecMs, RecordingId, Span};
use earwitness_model::text::word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checks::Identity;
use crate::evidence::Correction;
use crate::evidence::latency::Measure;

pub const VERSION: u32 = 1;

/// One line of `<session>.<reviewer>.marks.jsonl`. Lines are appended and never rewritten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    pub v: u32,
    pub id: String,
    pub session_id: String,
    pub reviewer: String,
    #[schemars(with = "String")]
    pub at: jiff::Timestamp,
    pub target: Target,
    /// Null on a note, a correction or an undo.
    pub verdict: Option<Judgement>,
    pub note: Option<String>,
    /// The id of the mark that this one undoes.
    pub retracts: Option<String>,
    /// The layout and clock that the reviewer chose for the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub correction: Option<Correction>,
    #[serde(default)]
    pub audio: Vec<AudioDigest>,
    /// The call's files, as paths from the folder of the marks. They tell apart calls that share a session id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// What was really played of the target.
    #[serde(default)]
    pub listened: Vec<Listened>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Target {
    pub kind: TargetKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// What the finding was about. Without it, a mark goes by its code and its place alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visit: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
    /// The language model whose finding or pass was marked, and the user's question that it answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    /// A latency sample's two boundaries as they were measured, before the reviewer moved them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured_ms: Option<[CallMs; 2]>,
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    pub channel: Option<Channel>,
    /// The recording that `recording_ms`, and the mark's `audio` and `listened`, are of.
    #[serde(skip_serializing_if = "RecordingId::is_main")]
    pub recording: RecordingId,
    /// The window that had to be heard, on the recording's clock; null when it was not recorded.
    pub recording_ms: Option<[RecMs; 2]>,
}

impl Target {
    /// What was marked, in a word.
    pub fn name(&self) -> String {
        let names = [
            self.code.clone(),
            self.question.map(|question| word(&question)),
            self.measure.map(|measure| word(&measure)),
        ];
        let state = self.state_id.clone().filter(|_| self.kind == TargetKind::State);
        names.into_iter().flatten().next().or(state).unwrap_or_else(|| word(&self.kind))
    }

    pub fn span(&self) -> Span {
        Span::new(self.start_ms, self.end_ms)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    State,
    Finding,
    Span,
    #[default]
    Call,
    Boundary,
}

/// What a listener can say of a whole call. Confirmed is a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    SpokenTruth,
    SpokenConsent,
    CallerFidelity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    Confirmed,
    Rejected,
    Unsure,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AudioDigest {
    pub file: String,
    pub sha256: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Listened {
    pub channel: Physical,
    pub from_ms: RecMs,
    pub to_ms: RecMs,
    pub via: Via,
}

/// With a file for each speaker, the caller's is the left and the agent's the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Physical {
    Left,
    Right,
    Mono,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Device,
    External,
}

/// The SHA-256 of each audio file that a call has now. They are left empty while there is no mark to compare them with.
#[derive(Clone, Debug, Default)]
pub struct Digests {
    pub main: Vec<String>,
    pub carrier: Vec<String>,
}

impl Digests {
    pub fn of(&self, recording: RecordingId) -> &[String] {
        match recording {
            RecordingId::Main => &self.main,
            RecordingId::Carrier => &self.carrier,
        }
    }
}

impl Mark {
    /// Whether the call's audio files, by their digests, are those that it was made on.
    pub fn was_made_on(&self, digests: &Digests) -> bool {
        self.audio.iter().map(|audio| &audio.sha256).eq(digests.of(self.target.recording))
    }

    /// Unique without a source of randomness: no two processes share a clock tick, a pid and a reviewer.
    pub fn new_id(reviewer: &str, at: jiff::Timestamp) -> String {
        use std::sync::atomic::{AtomicU64, Ordering};

        use sha2::{Digest, Sha256};
        static MADE: AtomicU64 = AtomicU64::new(0);
        let seed = format!("{reviewer} {at} {} {}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        earwitness_model::text::hex(&Sha256::digest(seed)[..8])
    }
}
