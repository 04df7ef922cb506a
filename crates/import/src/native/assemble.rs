//! Builds a call from its events.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use earwitness_model::call::{
    Call, CallEnd, CallMs, Generation, Push, RecMs, ReplayedTurn, Route, Signal, SignalKind, Span, Stage, StageTiming,
    State, Synthesis, Timing, ToolCall, ToolDeclaration, ToolOutcome, Utterance,
};
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::text::clock;
use serde::Deserialize;
use serde_json::Value;

use super::event::{Entry, Event, Reason, Scalar, Start, StateTool, ToolResult};
use super::line::timestamp;

/// An event with what every line may carry.
pub struct Timed {
    pub at: CallMs,
    pub reply_id: Option<String>,
    pub event: Event,
}

/// `events` are in time order; among those of one instant the order is not relied on.
pub fn call(events: impl IntoIterator<Item = Timed>) -> Call {
    let mut parts =
        Parts { call: Call { logs_barge_ins: true, logs_its_end: true, ..Call::default() }, ..Parts::default() };
    events.into_iter().for_each(|event| parts.add(event));
    let Parts { mut call, exits, results } = parts;
    close_states(&mut call, exits);
    describe_state_tools(&mut call);
    attach_results(&mut call, results);
    call
}

/// Exits and results wait until every state and tool call is known.
#[derive(Default)]
struct Parts {
    call: Call,
    exits: Vec<CallMs>,
    results: Vec<(CallMs, ToolResult)>,
}

impl Parts {
    fn add(&mut self, Timed { at, reply_id, event }: Timed) {
        let call = &mut self.call;
        let signal = |kind, Reason { reason }| Signal {
            reply_id: reply_id.clone(),
            ..Signal::new(at, kind, reason.map(Into::into))
        };
        match event {
            Event::EndOfTurn {} => call.signals.push(signal(SignalKind::EndOfTurn, Reason { reason: None })),
            Event::ModelRequest {} => call.signals.push(signal(SignalKind::ModelRequest, Reason { reason: None })),
            Event::AudioDone(reason) => call.signals.push(signal(SignalKind::AudioDone, reason)),
            Event::BargeIn(reason) => call.signals.push(signal(SignalKind::BargeIn, reason)),
            Event::Stall(reason) => call.signals.push(signal(SignalKind::Stall, reason)),
            Event::Transfer(reason) => call.signals.push(signal(SignalKind::Transfer, reason)),
            Event::Dtmf { digit } => call.signals.push(signal(SignalKind::Dtmf, Reason { reason: digit })),
            Event::Error { reason, stage } => {
                let stage = stage.and_then(|stage| Stage::deserialize(stage).ok());
                call.signals.push(Signal { stage, ..signal(SignalKind::Error, Reason { reason }) });
            }
            Event::CallStart(start) => begin(call, start),
            Event::Labels { labels } => {
                for (key, value) in with_values(labels) {
                    call.labels.entry(key).or_insert(value);
                }
            }
            Event::StateEnter(entry) => call.states.push(state(at, entry)),
            Event::StateExit { .. } => self.exits.push(at),
            Event::ModelOutput { text, chunks, suppressed } => {
                let (chunks, suppressed) = (whole(chunks), suppressed == Some(true));
                call.generations.push(Generation { at, streamed_ms: 0, text, chunks, suppressed, reply_id });
            }
            Event::TtsOutput { duration_ms, peak_dbfs, sample_rate } => {
                let (duration_ms, sample_rate_hz) = (length_ms(duration_ms), whole(sample_rate));
                call.syntheses.push(Synthesis { at, duration_ms, peak_dbfs, sample_rate_hz, reply_id });
            }
            Event::StageTiming { stage, duration_ms } => {
                let span = length_ms(Some(duration_ms)).map(|ms| Span::new(at - ms, at));
                call.stage_timings.extend(span.map(|span| StageTiming { stage, span, reply_id }));
            }
            Event::AudioPushed { chunks, duration_ms, source, state_id } => {
                let (duration_ms, chunks, state_id) = (length_ms(duration_ms), whole(chunks), state_id.map(Into::into));
                call.pushes.push(Push { at, duration_ms, chunks, source, state_id, reply_id });
            }
            Event::Transcript { speaker, text, end_ms, source } => {
                let end = end_ms.and_then(CallMs::from_logged).filter(|&end| end > at);
                let timing = end.map_or(Timing::Starts(at), |end| Timing::Spoken(Span::new(at, end)));
                let source = source.unwrap_or_default();
                call.utterances.push(Utterance { source, ..Utterance::live(speaker, text, timing) });
            }
            Event::RouteDecision { match_status, input, target, guards } => {
                let (input, target) = (input.map(Into::into), target.map(Into::into));
                call.routes.push(Route { at, match_status, input, target, guards });
            }
            Event::ToolCall { id, name, arguments, idempotency_key } => {
                let (arguments, idempotency_key) = (arguments.map(unquoted), idempotency_key.map(Into::into));
                let tool = ToolCall { id: id.into(), name, arguments, idempotency_key, ..ToolCall::default() };
                call.tool_calls.push(ToolCall { started: at, ..tool });
            }
            Event::ToolResult(result) => self.results.push((at, result)),
            Event::Assessment(assessment) => call.assessments.push(assessment),
            Event::ReplayedTurn { recording_ms, original_ms } => {
                let times = length_ms(Some(recording_ms)).zip(CallMs::from_logged(original_ms));
                call.replayed_turns.extend(times.map(|(at_ms, original)| ReplayedTurn { at: RecMs(at_ms), original }));
            }
            Event::CallEnd { by, reason } => {
                call.end = Some(CallEnd { at: Some(at), by, reason: reason.map(Into::into) });
            }
        }
    }
}

fn whole(number: Option<f64>) -> Option<u32> {
    number.map(|number| number as u32)
}

fn length_ms(ms: Option<f64>) -> Option<i64> {
    ms.and_then(CallMs::from_logged).map(|ms| ms.0).filter(|&ms| ms >= 0)
}

fn close_states(call: &mut Call, exits: Vec<CallMs>) {
    for at in exits {
        // An exit stamped with the next state's entry closes the state before it.
        let entered_before = call.states.partition_point(|state| state.entered < at);
        if let Some(state) = call.states[..entered_before].last_mut() {
            state.exited.get_or_insert(at);
        }
    }
}

/// A state that only names a tool means the one that the call declares under that name.
fn describe_state_tools(call: &mut Call) {
    let declared: HashMap<_, _> = call.declared_tools.iter().flatten().map(|tool| (&tool.name, tool)).collect();
    for tool in call.states.iter_mut().flat_map(|state| state.tools.iter_mut().flatten()) {
        let is_name_only = tool.description.is_none() && tool.parameters.is_none() && tool.effect.is_none();
        if is_name_only && let Some(&declaration) = declared.get(&tool.name) {
            tool.clone_from(declaration);
        }
    }
}

fn with_values(labels: BTreeMap<String, Option<Scalar>>) -> impl Iterator<Item = (String, String)> {
    labels.into_iter().filter_map(|(key, value)| Some((key, value?.into())))
}

fn begin(call: &mut Call, start: Start) {
    call.session_id = start.session_id.map(Into::into);
    call.flow_id = start.flow_id.map(Into::into);
    call.started_at = start.started_at.and_then(|text| timestamp(&String::from(text)));
    call.labels.extend(with_values(start.labels.unwrap_or_default()));
    call.instructions = start.instructions.as_ref().map(earwitness_model::text::plain);
    call.target_tool = start.target_tool;
    call.plane = start.plane.unwrap_or_default();
    call.declared_tools = start.tools;
    if let Some(recording) = start.recording {
        call.recording.paths.extend(recording.path.map(Into::into));
        call.recording.agent_channel = recording.agent_channel;
        call.recording.offset_ms = recording.offset_ms.and_then(CallMs::from_logged).map(|offset| offset.0);
        call.recording.declared_tap = recording.tap;
    }
}

fn state(entered: CallMs, entry: Entry) -> State {
    State {
        id: entry.state_id.into(),
        entered,
        exited: None,
        expected_speech: entry.expected_speech.unwrap_or_default(),
        audio_policy: entry.audio_policy.unwrap_or_default(),
        expects: entry.expects.map(Into::into),
        interruptible: entry.interruptible,
        totals: None,
        tools: entry.tools.map(|tools| tools.into_iter().map(declaration).collect()),
    }
}

fn declaration(tool: StateTool) -> ToolDeclaration {
    match tool {
        StateTool::Name(name) => ToolDeclaration { name, ..ToolDeclaration::default() },
        StateTool::Declaration(declaration) => declaration,
    }
}

/// Model APIs hand arguments over as JSON inside a string, and loggers pass that on.
fn unquoted(arguments: Value) -> Value {
    arguments.as_str().and_then(|text| serde_json::from_str(text).ok()).filter(Value::is_object).unwrap_or(arguments)
}

fn attach_results(call: &mut Call, results: Vec<(CallMs, ToolResult)>) {
    let mut by_id: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, tool) in call.tool_calls.iter().enumerate() {
        by_id.entry(tool.id.clone()).or_default().push(index);
    }
    for (at, result) in results {
        // An id may be used again, so a result goes to the latest call that had begun.
        let id = String::from(result.id);
        let same_id = by_id.get(&id).map_or(&[][..], Vec::as_slice);
        let begun = same_id.partition_point(|&index| call.tool_calls[index].started <= at);
        let Some(&index) = same_id.get(begun.saturating_sub(1)) else {
            let part = Part::Named(format!("the tool_result at {}", clock(at)));
            let orphan = LeftOut::new(Path::new(""), part, "no tool_call has its id", true);
            call.left_out.push(LeftOut { after: Some(at), ..orphan });
            continue;
        };
        let tool = &mut call.tool_calls[index];
        tool.ended = Some(at.max(tool.started));
        // Many loggers write `ok` for any response that arrived, so a body that tells of a failure outranks it.
        let failed = result.result.as_ref().and_then(crate::formats::failure).is_some();
        tool.outcome = match result.status.unwrap_or(ToolOutcome::Ok) {
            ToolOutcome::Ok if failed => ToolOutcome::Error,
            status => status,
        };
        (tool.code, tool.result, tool.changed) = (result.code.map(Into::into), result.result, result.changed);
        (tool.before, tool.after, tool.hands_off) = (result.before, result.after, result.handoff == Some(true));
    }
}
