//! A `state_audio_timeline.json`, ours or another program's, read back as a call.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::document::Document;
use crate::call::{
    Assessment, AudioPolicy, Call, CallEnd, CallMs, Channel, ExpectedSpeech, Generation, MatchStatus, PriorFinding,
    PriorReport, PriorState, PromptKind, Push, Route, Span, Speaker, State, Timing, ToolCall, ToolOutcome,
    TranscriptSource, Utterance,
};
use crate::error::{FileError, Result};

pub const NAME: &str = "timeline";
pub const SCHEMA: &str = "earwitness.timeline/1";
pub const FILE_NAME: &str = "state_audio_timeline.json";

pub fn probe(value: &Value) -> bool {
    let state = &value["states"][0];
    value["schema"] == SCHEMA || (state["state_id"].is_string() && state["started_ms"].is_number())
}

#[derive(Deserialize)]
struct Artifact {
    schema: Option<String>,
    session_id: Option<String>,
    flow_id: Option<String>,
    started_at: Option<String>,
    duration_ms: Option<Ms>,
    end_reason: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    recording: Option<Value>,
    summary: Option<Summary>,
    states: Vec<ArtifactState>,
    turns: Option<Vec<Turn>>,
    tool_calls: Option<Vec<Tool>>,
    assessments: Option<Vec<Assessment>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Ms(CallMs);

impl TryFrom<f64> for Ms {
    type Error = &'static str;
    fn try_from(ms: f64) -> Result<Self, Self::Error> {
        CallMs::from_logged(ms).map(Self).ok_or("the time is over 48 hours")
    }
}

#[derive(Default, Deserialize)]
struct Summary {
    findings: Option<Vec<Finding>>,
}

#[derive(Deserialize)]
struct Finding {
    code: String,
    severity: Option<String>,
    state_id: Option<String>,
    start_ms: Option<Ms>,
    end_ms: Option<Ms>,
    channel: Option<Channel>,
    message: Option<String>,
}

#[derive(Deserialize)]
struct ArtifactState {
    state_id: String,
    started_ms: Ms,
    ended_ms: Option<Ms>,
    verdict: Option<String>,
    speaker: Option<Speaker>,
    expected_speech: Option<Expected>,
    audio_policy: Option<AudioPolicy>,
    model_generation: Option<Generated>,
    transport_output: Option<Sent>,
    recording_energy: Option<Energy>,
    routing: Option<Routing>,
}

#[derive(Default, Deserialize)]
struct Expected {
    kind: Option<PromptKind>,
    redacted_text: Option<String>,
    asset: Option<String>,
}

#[derive(Deserialize)]
#[expect(clippy::struct_field_names, reason = "the timeline's keys are fixed")]
struct Generated {
    output_transcription_chunks: Option<f64>,
    generated_text_present: Option<bool>,
    suppressed: Option<bool>,
}

#[derive(Deserialize)]
struct Sent {
    telnyx_out_chunks: Option<f64>,
    telnyx_out_duration_ms: Option<Ms>,
    audio_pushed: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Energy {
    agent_active_ms: Option<Ms>,
    caller_active_ms: Option<Ms>,
}

#[derive(Default, Deserialize)]
struct Routing {
    expected: Option<String>,
    match_status: Option<Value>,
    input: Option<String>,
    transition: Option<String>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: Option<Speaker>,
    start_ms: Ms,
    end_ms: Ms,
    text: Option<String>,
    source: Option<TranscriptSource>,
}

#[derive(Deserialize)]
struct Tool {
    id: String,
    name: String,
    arguments: Option<Value>,
    result: Option<Value>,
    outcome: Option<ToolOutcome>,
    code: Option<String>,
    started_ms: Ms,
    ended_ms: Option<Ms>,
}

pub fn read(document: &Document) -> Result<Vec<Call>> {
    let read_one = |value: &Value| {
        serde_path_to_error::deserialize(value).map(|artifact| call(artifact, value)).map_err(|error| {
            FileError::new(&document.path, format!("{error}; see `earwitness schema report` for a timeline's keys"))
        })
    };
    document.values.iter().map(read_one).collect()
}

fn call(artifact: Artifact, json: &Value) -> Call {
    let mut call = Call {
        session_id: artifact.session_id,
        flow_id: artifact.flow_id,
        started_at: artifact.started_at.and_then(|text| text.parse().ok()),
        labels: artifact.labels.unwrap_or_default(),
        assessments: artifact.assessments.unwrap_or_default(),
        end: Some(CallEnd { at: artifact.duration_ms.map(|ms| ms.0), by: None, reason: artifact.end_reason }),
        ..Call::default()
    };
    let recording = artifact.recording.unwrap_or_default();
    call.recording.agent_channel = Deserialize::deserialize(&recording["agent_channel"]).ok();
    call.recording.tap = Deserialize::deserialize(&recording["tap"]).ok();
    call.recording.offset_ms = Ms::deserialize(&recording["offsets"][0]["offset_ms"]).ok().map(|ms| ms.0.0);

    let mut states = artifact.states;
    states.sort_by_key(|state| state.started_ms.0);
    let summary = artifact.summary.unwrap_or_default();
    let findings = summary.findings.into_iter().flatten().map(|finding| PriorFinding {
        code: finding.code,
        severity: finding.severity,
        state_id: finding.state_id,
        span: finding.start_ms.zip(finding.end_ms).map(|(start, end)| Span::new(start.0, end.0)),
        channel: finding.channel,
        message: finding.message,
    });
    call.prior = Some(PriorReport {
        is_ours: artifact.schema.as_deref() == Some(SCHEMA),
        states: states.into_iter().map(|state| add_state(&mut call, state)).collect(),
        findings: findings.collect(),
        json: json.clone(),
    });
    call.utterances.extend(artifact.turns.into_iter().flatten().filter_map(|turn| {
        let timing = Timing::Spoken(Span::new(turn.start_ms.0, turn.end_ms.0));
        Some(Utterance {
            source: turn.source.unwrap_or_default(),
            ..Utterance::live(turn.speaker?, turn.text?, timing)
        })
    }));
    call.tool_calls.extend(artifact.tool_calls.into_iter().flatten().map(|tool| ToolCall {
        id: tool.id,
        name: tool.name,
        arguments: tool.arguments,
        result: tool.result,
        outcome: tool.outcome.unwrap_or_default(),
        code: tool.code,
        started: tool.started_ms.0,
        ended: tool.ended_ms.map(|ms| ms.0),
        ..ToolCall::default()
    }));
    call
}

/// An artifact has totals, not events, so each total becomes one event at the state's entry.
fn add_state(call: &mut Call, state: ArtifactState) -> PriorState {
    let at = state.started_ms.0;
    if let Some(generated) = state.model_generation.filter(|generated| generated.generated_text_present == Some(true)) {
        let chunks = generated.output_transcription_chunks.map(|chunks| chunks as u32);
        let suppressed = generated.suppressed == Some(true);
        call.generations.push(Generation { at, text: None, chunks, suppressed });
    }
    if let Some(sent) =
        state.transport_output.filter(|sent| sent.audio_pushed.is_some() || sent.telnyx_out_chunks.is_some())
    {
        let duration_ms = sent.telnyx_out_duration_ms.map(|ms| ms.0.0.max(0));
        let chunks =
            sent.telnyx_out_chunks.map(|chunks| chunks as u32).or((sent.audio_pushed == Some(false)).then_some(0));
        call.pushes.push(Push { at, duration_ms, chunks, ..Push::default() });
    }
    let routing = state.routing.unwrap_or_default();
    let match_status = routing.match_status.and_then(|status| MatchStatus::deserialize(status).ok());
    if match_status.is_some() {
        call.routes.push(Route { at, match_status, input: routing.input, target: routing.transition, guards: None });
    }
    let Expected { kind, redacted_text: text, asset } = state.expected_speech.unwrap_or_default();
    call.states.push(State {
        id: state.state_id,
        entered: at,
        exited: state.ended_ms.map(|ms| ms.0),
        expected_speech: ExpectedSpeech { kind, text, asset },
        audio_policy: state.audio_policy.unwrap_or_default(),
        expects: routing.expected,
        interruptible: None,
    });
    let energy = state.recording_energy.unwrap_or_default();
    PriorState {
        agent_active_ms: energy.agent_active_ms.map(|ms| ms.0.0),
        caller_active_ms: energy.caller_active_ms.map(|ms| ms.0.0),
        verdict: state.verdict,
        speaker: state.speaker,
    }
}
