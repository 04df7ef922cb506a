//! Builds a call from its events.

use std::collections::HashMap;

use serde_json::Value;

use super::event::{Entry, Event, Reason, Start, ToolResult};
use super::line::timestamp;
use crate::call::{
    Call, CallEnd, CallMs, Generation, Push, Route, Signal, SignalKind, Span, State, Timing, ToolCall, ToolOutcome,
    Utterance,
};

/// `events` are in time order; among those of one instant the order is not relied on.
pub fn call(events: impl IntoIterator<Item = (CallMs, Event)>) -> Call {
    let mut call = Call { logs_barge_ins: true, ..Call::default() };
    let (mut exits, mut results) = (Vec::new(), Vec::new());
    let count = |chunks: Option<f64>| chunks.map(|chunks| chunks as u32);
    for (at, event) in events {
        let mut signal =
            |kind, Reason { reason }| call.signals.push(Signal { at, kind, detail: reason.map(Into::into) });
        match event {
            Event::AudioDone(reason) => signal(SignalKind::AudioDone, reason),
            Event::BargeIn(reason) => signal(SignalKind::BargeIn, reason),
            Event::Stall(reason) => signal(SignalKind::Stall, reason),
            Event::Transfer(reason) => signal(SignalKind::Transfer, reason),
            Event::Error(reason) => signal(SignalKind::Error, reason),
            Event::Dtmf { digit } => signal(SignalKind::Dtmf, Reason { reason: digit }),
            Event::CallStart(start) => begin(&mut call, start),
            Event::StateEnter(entry) => call.states.push(state(at, entry)),
            Event::StateExit { .. } => exits.push(at),
            Event::ModelOutput { text, chunks, suppressed } => {
                call.generations.push(Generation {
                    at,
                    text,
                    chunks: count(chunks),
                    suppressed: suppressed == Some(true),
                });
            }
            Event::AudioPushed { chunks, duration_ms, source, state_id } => {
                let duration_ms = duration_ms.and_then(CallMs::from_logged).map(|ms| ms.0).filter(|&ms| ms >= 0);
                call.pushes.push(Push {
                    at,
                    duration_ms,
                    chunks: count(chunks),
                    source,
                    state_id: state_id.map(Into::into),
                });
            }
            Event::Transcript { speaker, text, end_ms, source } => {
                let end = end_ms.and_then(CallMs::from_logged).filter(|&end| end > at);
                let timing = end.map_or(Timing::Starts(at), |end| Timing::Spoken(Span::new(at, end)));
                call.utterances
                    .push(Utterance { source: source.unwrap_or_default(), ..Utterance::live(speaker, text, timing) });
            }
            Event::RouteDecision { match_status, input, target, guards } => {
                call.routes.push(Route {
                    at,
                    match_status,
                    input: input.map(Into::into),
                    target: target.map(Into::into),
                    guards,
                });
            }
            Event::ToolCall { id, name, arguments, idempotency_key } => {
                let (arguments, idempotency_key) = (arguments.map(unquoted), idempotency_key.map(Into::into));
                call.tool_calls.push(ToolCall {
                    id: id.into(),
                    name,
                    arguments,
                    idempotency_key,
                    started: at,
                    ..ToolCall::default()
                });
            }
            Event::ToolResult(result) => results.push((at, result)),
            Event::Assessment(assessment) => call.assessments.push(assessment),
            Event::CallEnd { by, reason } => {
                call.end = Some(CallEnd { at: Some(at), by, reason: reason.map(Into::into) });
            }
        }
    }
    for at in exits {
        // An exit stamped with the next state's entry closes the state before it.
        let entered_before = call.states.partition_point(|state| state.entered < at);
        if let Some(state) = call.states[..entered_before].last_mut() {
            state.exited.get_or_insert(at);
        }
    }
    attach_results(&mut call, results);
    call
}

fn begin(call: &mut Call, start: Start) {
    call.session_id = start.session_id.map(Into::into);
    call.flow_id = start.flow_id.map(Into::into);
    call.started_at = start.started_at.and_then(|text| timestamp(&String::from(text)));
    call.labels = start.labels.into_iter().flatten().filter_map(|(key, value)| Some((key, value?.into()))).collect();
    call.target_tool = start.target_tool;
    call.plane = start.plane.unwrap_or_default();
    call.declared_tools = start.tools;
    if let Some(recording) = start.recording {
        call.recording.paths.extend(recording.path.map(Into::into));
        call.recording.agent_channel = recording.agent_channel;
        call.recording.offset_ms = recording.offset_ms.and_then(CallMs::from_logged).map(|offset| offset.0);
        call.recording.tap = recording.tap;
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
    let mut orphans = 0;
    for (at, result) in results {
        // An id may be used again, so a result goes to the latest call that had begun.
        let same_id = by_id.get(&String::from(result.id)).map_or(&[][..], Vec::as_slice);
        let begun = same_id.partition_point(|&index| call.tool_calls[index].started <= at);
        let Some(&index) = same_id.get(begun.saturating_sub(1)) else {
            orphans += 1;
            continue;
        };
        let tool = &mut call.tool_calls[index];
        tool.ended = Some(at.max(tool.started));
        // A response with no status arrived, so it was not lost; its body is all there is to go by.
        let failed = result.result.as_ref().and_then(crate::import::formats::failure).is_some();
        tool.outcome = result.status.unwrap_or(if failed { ToolOutcome::Error } else { ToolOutcome::Ok });
        (tool.code, tool.result, tool.changed) = (result.code.map(Into::into), result.result, result.changed);
        (tool.before, tool.after) = (result.before, result.after);
    }
    if orphans > 0 {
        call.notices.push(format!("{} had no tool_call with the same id.", crate::text::count(orphans, "tool_result")));
    }
}
