//! The lines of the native event log. These types are also its JSON Schema.

use std::collections::BTreeMap;

use earwitness_model::call::{
    Assessment, AudioPolicy, AudioSource, ExpectedSpeech, MatchStatus, Party, Plane, Side, Speaker, Stage, Tap,
    ToolDeclaration, ToolOutcome, TranscriptSource,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Number, Value};

/// One line of an event log. Unknown events and keys are allowed, and null equals absent.
#[derive(Deserialize, JsonSchema)]
pub struct Stamp {
    /// Milliseconds from the call's start. Either this or `ts` is required.
    pub t_ms: Option<f64>,
    /// RFC 3339, or a Unix time in seconds or milliseconds; `call_start` is zero.
    pub ts: Option<Scalar>,
    /// Joins the events of one reply. Without it they are joined by order.
    pub reply_id: Option<Scalar>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(tag = "event")]
pub enum Event {
    CallStart(Start),
    /// Labels that were learned after the start. A key's first value counts.
    Labels {
        labels: BTreeMap<String, Option<Scalar>>,
    },
    StateEnter(Entry),
    StateExit {
        #[expect(dead_code, reason = "it is in the schema, and shown with the raw events")]
        reason: Option<Scalar>,
    },
    EndOfTurn {},
    ModelRequest {},
    ModelOutput {
        text: Option<String>,
        chunks: Option<f64>,
        suppressed: Option<bool>,
    },
    TtsOutput {
        duration_ms: Option<f64>,
        peak_dbfs: Option<f32>,
        sample_rate: Option<f64>,
    },
    /// Stamped when the stage ended.
    StageTiming {
        stage: Stage,
        duration_ms: f64,
    },
    AudioPushed {
        chunks: Option<f64>,
        duration_ms: Option<f64>,
        source: Option<AudioSource>,
        state_id: Option<Scalar>,
    },
    AudioDone(Reason),
    BargeIn(Reason),
    Stall(Reason),
    Transfer(Reason),
    Error {
        reason: Option<Scalar>,
        /// One of the stages; any other word leaves the stage unknown.
        stage: Option<Value>,
    },
    Dtmf {
        digit: Option<Scalar>,
    },
    Transcript {
        speaker: Speaker,
        text: String,
        end_ms: Option<f64>,
        source: Option<TranscriptSource>,
    },
    RouteDecision {
        match_status: Option<MatchStatus>,
        input: Option<Scalar>,
        target: Option<Scalar>,
        guards: Option<Value>,
    },
    ToolCall {
        id: Scalar,
        name: String,
        arguments: Option<Value>,
        idempotency_key: Option<Scalar>,
    },
    ToolResult(ToolResult),
    Assessment(Assessment),
    /// `earwitness replay` writes one where each of the caller's turns begins.
    ReplayedTurn {
        /// The position in this call's recording.
        recording_ms: f64,
        /// The time on the first call's clock.
        original_ms: f64,
    },
    CallEnd {
        by: Option<Party>,
        reason: Option<Scalar>,
    },
}

#[derive(Deserialize, JsonSchema)]
pub struct Start {
    pub session_id: Option<Scalar>,
    pub flow_id: Option<Scalar>,
    /// RFC 3339.
    pub started_at: Option<Scalar>,
    pub labels: Option<BTreeMap<String, Option<Scalar>>>,
    /// The agent's system prompt, as a text.
    pub instructions: Option<serde_json::Value>,
    pub target_tool: Option<String>,
    pub plane: Option<Plane>,
    pub recording: Option<Recording>,
    pub tools: Option<Vec<ToolDeclaration>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Recording {
    /// Relative to the log.
    pub path: Option<String>,
    pub agent_channel: Option<Side>,
    /// The position in the recording at which the call's clock reads 0.
    pub offset_ms: Option<f64>,
    pub tap: Option<Tap>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Entry {
    pub state_id: Scalar,
    pub expected_speech: Option<ExpectedSpeech>,
    pub audio_policy: Option<AudioPolicy>,
    pub expects: Option<Scalar>,
    pub interruptible: Option<bool>,
    /// The tools in force from here on.
    pub tools: Option<Vec<StateTool>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a tool's name or its declaration")]
pub enum StateTool {
    Name(String),
    Declaration(ToolDeclaration),
}

#[derive(Deserialize, JsonSchema)]
pub struct Reason {
    pub reason: Option<Scalar>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ToolResult {
    pub id: Scalar,
    pub status: Option<ToolOutcome>,
    pub code: Option<Scalar>,
    pub result: Option<Value>,
    pub changed: Option<bool>,
    /// It returned nothing but the next agent or node.
    pub handoff: Option<bool>,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// Text. A number or a boolean is read as its spelling.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text")]
pub enum Scalar {
    Text(String),
    Number(Number),
    Flag(bool),
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Text(text) => text,
            Scalar::Number(number) => number.to_string(),
            Scalar::Flag(flag) => flag.to_string(),
        }
    }
}
