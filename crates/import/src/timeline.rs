//! The facts in a `state_audio_timeline.json`: states with their totals, turns and tool calls. The conclusions in one
//! that earwitness saved are read as a report, in `load/saved.rs`.

use std::collections::BTreeMap;
use std::sync::Arc;

use earwitness_model::call::{
    Assessment, AudioPolicy, Call, CallEnd, CallMs, ExpectedSpeech, MatchStatus, PromptKind, Route, Span, Speaker,
    State, StateTotals, Timing, ToolCall, ToolOutcome, TranscriptSource, Utterance,
};
use earwitness_model::error::{FileError, Result};
use serde::Deserialize;
use serde_json::Value;

use super::document::Document;

pub const NAME: &str = earwitness_model::source::TIMELINE_FORMAT;
pub const SCHEMA: &str = "earwitness.timeline/1";
pub const FILE_NAME: &str = "state_audio_timeline.json";

/// Whether earwitness wrote it.
pub fn is_saved_report(value: &Value) -> bool {
    value["schema"] == SCHEMA
}

pub fn probe(value: &Value) -> bool {
    let state = &value["states"][0];
    is_saved_report(value) || (state["state_id"].is_string() && state["started_ms"].is_number())
}

#[derive(Deserialize)]
struct Timeline {
    session_id: Option<String>,
    flow_id: Option<String>,
    started_at: Option<String>,
    duration_ms: Option<Ms>,
    end_reason: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    recording: Option<Value>,
    states: Vec<TimelineState>,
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

#[derive(Deserialize)]
struct TimelineState {
    state_id: String,
    started_ms: Ms,
    ended_ms: Option<Ms>,
    expected_speech: Option<Expected>,
    audio_policy: Option<AudioPolicy>,
    model_generation: Option<Generated>,
    transport_output: Option<Sent>,
    recording_energy: Option<Energy>,
    routing: Option<Routing>,
    caller_whisper: Option<String>,
}

#[derive(Default, Deserialize)]
struct Expected {
    kind: Option<PromptKind>,
    redacted_text: Option<String>,
    asset: Option<String>,
}

#[derive(Default, Deserialize)]
#[expect(clippy::struct_field_names, reason = "the timeline's keys are fixed")]
struct Generated {
    output_transcription_chunks: Option<f64>,
    generated_text_present: Option<bool>,
    suppressed: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Sent {
    telnyx_out_chunks: Option<f64>,
    telnyx_out_duration_ms: Option<Ms>,
    audio_pushed: Option<bool>,
    audio_done: Option<bool>,
}

#[derive(Default, Deserialize)]
#[expect(clippy::struct_field_names, reason = "the timeline's keys are fixed")]
struct Energy {
    agent_active_ms: Option<Ms>,
    caller_active_ms: Option<Ms>,
    silent_ms: Option<Ms>,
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
        serde_path_to_error::deserialize(value)
            .map(|timeline| Call {
                saved_report: is_saved_report(value).then(|| Arc::new(value.clone())),
                ..call(timeline)
            })
            .map_err(|error| {
                FileError::new(&document.path, format!("{error}; see `earwitness schema report` for a timeline's keys"))
            })
    };
    document.values.iter().map(read_one).collect()
}

fn call(timeline: Timeline) -> Call {
    let mut call = Call {
        session_id: timeline.session_id,
        flow_id: timeline.flow_id,
        started_at: timeline.started_at.and_then(|text| text.parse().ok()),
        labels: timeline.labels.unwrap_or_default(),
        assessments: timeline.assessments.unwrap_or_default(),
        end: Some(CallEnd { at: timeline.duration_ms.map(|ms| ms.0), by: None, reason: timeline.end_reason }),
        ..Call::default()
    };
    let recording = timeline.recording.unwrap_or_default();
    call.recording.agent_channel = Deserialize::deserialize(&recording["agent_channel"]).ok();
    call.recording.declared_tap = Deserialize::deserialize(&recording["tap"]).ok();
    call.recording.offset_ms = Ms::deserialize(&recording["offsets"][0]["offset_ms"]).ok().map(|ms| ms.0.0);

    let mut states = timeline.states;
    states.sort_by_key(|state| state.started_ms.0);
    for state in states {
        add_state(&mut call, state);
    }
    call.utterances.extend(timeline.turns.into_iter().flatten().filter_map(|turn| {
        let timing = Timing::Spoken(Span::new(turn.start_ms.0, turn.end_ms.0));
        Some(Utterance {
            source: turn.source.unwrap_or_default(),
            ..Utterance::live(turn.speaker?, turn.text?, timing)
        })
    }));
    call.tool_calls.extend(timeline.tool_calls.into_iter().flatten().map(|tool| ToolCall {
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

fn add_state(call: &mut Call, state: TimelineState) {
    let entered = state.started_ms.0;
    let routing = state.routing.unwrap_or_default();
    let match_status = routing.match_status.and_then(|status| MatchStatus::deserialize(status).ok());
    if match_status.is_some() {
        call.routes.push(Route {
            at: entered,
            match_status,
            input: routing.input,
            target: routing.transition,
            guards: None,
        });
    }
    let Expected { kind, redacted_text: text, asset } = state.expected_speech.unwrap_or_default();
    let totals = totals(
        &state.model_generation.unwrap_or_default(),
        &state.transport_output.unwrap_or_default(),
        &state.recording_energy.unwrap_or_default(),
    );
    call.states.push(State {
        id: state.state_id,
        entered,
        exited: state.ended_ms.map(|ms| ms.0),
        expected_speech: ExpectedSpeech { kind, text, asset },
        audio_policy: state.audio_policy.unwrap_or_default(),
        expects: routing.expected,
        totals: Some(StateTotals { caller_words: state.caller_whisper, ..totals }),
        ..State::default()
    });
}

fn totals(generated: &Generated, sent: &Sent, energy: &Energy) -> StateTotals {
    let length_ms = |ms: Option<Ms>| ms.map(|ms| ms.0.0.max(0));
    let sent_chunks = sent.telnyx_out_chunks.map(|chunks| chunks as u32);
    let sent_ms = length_ms(sent.telnyx_out_duration_ms);
    StateTotals {
        generated: generated.generated_text_present,
        generated_chunks: generated.output_transcription_chunks.map(|chunks| chunks as u32),
        suppressed: generated.suppressed,
        sent: sent.audio_pushed.or(sent_chunks.map(|chunks| chunks > 0)).or(sent_ms.map(|ms| ms > 0)),
        sent_ms,
        sent_chunks,
        audio_done: sent.audio_done,
        agent_active_ms: length_ms(energy.agent_active_ms),
        caller_active_ms: length_ms(energy.caller_active_ms),
        silent_ms: length_ms(energy.silent_ms),
        caller_words: None,
    }
}
