//! Takes every text of a call through the vault.

use std::sync::Arc;

use earwitness_analysis::evidence::SideText;
use earwitness_model::call::{Call, RawEvent, Side, SignalKind, ToolCall, ToolDeclaration, TranscriptSource};
use earwitness_model::source::Track;
use earwitness_model::stand_in::Unshown;
use serde_json::Value;

use super::data::Place;
use super::keys::{Key, holds_entry, takes_a_code};
use super::talk::{Line, Voice};
use super::vault::Vault;

/// `side_texts` are the transcripts of its recording, in which the caller may answer what the log's agent asked.
pub fn hide_in_call(call: &mut Call, side_texts: &mut [SideText]) {
    let logged: Vec<_> = call.tool_calls.iter().map(|tool| tool.arguments.clone()).collect();
    // The conversation comes first, so that its stand-ins keep their numbers when the log grows.
    Vault::default().hide_everywhere(|vault| {
        in_talk(vault, call, side_texts);
        call.tool_calls.iter_mut().for_each(|tool| in_tool_call(vault, tool));
        in_other_fields(vault, call);
        call.raw.iter_mut().for_each(|event| in_raw_event(vault, event));
        if let Some(report) = &mut call.saved_report {
            vault.hide_in_value(Arc::make_mut(report), Place::ENTRY);
        }
    });
    for (tool, logged) in call.tool_calls.iter_mut().zip(logged).filter(|(tool, logged)| tool.arguments != *logged) {
        tool.secret_arguments = logged.map(Unshown);
    }
    let of_changes = call.tool_changes.iter_mut().map(|change| &mut change.tools);
    let of_states = call.states.iter_mut().filter_map(|state| state.tools.as_mut());
    call.declared_tools.iter_mut().chain(of_changes).chain(of_states).flatten().for_each(hide_in_declaration);
}

/// With a numbering of its own, so that the same declaration stays the same from call to call.
pub fn hide_in_declaration(tool: &mut ToolDeclaration) {
    let mut vault = Vault::default();
    tool.parameters.iter_mut().for_each(|schema| vault.hide_in_value(schema, Place::DATA));
    tool.description.iter_mut().for_each(|text| vault.hide_in_text(text, Key::Plain));
}

fn in_talk(vault: &mut Vault, call: &mut Call, side_texts: &mut [SideText]) {
    // A state's name may be all that says what the keys which are pressed in it are for.
    let mut names: Vec<String> = call
        .states
        .iter()
        .map(|state| format!("{} {}", state.id, state.expects.as_deref().unwrap_or_default()))
        .collect();
    let mut timed: Vec<(i64, Line)> = Vec::new();
    let mut add = |at_ms: i64, voice, text| timed.push((at_ms, Line { voice, text }));
    for (state, name) in call.states.iter_mut().zip(&mut names) {
        *name = earwitness_analysis::wording::name_words(name);
        add(state.entered.0, Voice::Flow, name);
        state.expected_speech.text.iter_mut().for_each(|text| add(state.entered.0, Voice::Flow, text));
        if let Some(text) = state.totals.as_mut().and_then(|totals| totals.caller_words.as_mut()) {
            add(state.exited.unwrap_or(state.entered).0, Voice::Routed, text);
        }
    }
    for generation in &mut call.generations {
        generation.text.iter_mut().for_each(|text| add(generation.at.0, Voice::Generated, text));
    }
    for line in &mut call.utterances {
        let is_live = line.source == TranscriptSource::Live;
        let voice = if is_live { Voice::Live(line.speaker) } else { Voice::Recognised(Some(line.speaker)) };
        add(line.timing.span().start.0, voice, &mut line.text);
    }
    for signal in call.signals.iter_mut().filter(|signal| signal.kind == SignalKind::Dtmf) {
        signal.detail.iter_mut().for_each(|text| add(signal.at.0, Voice::Keypad, text));
    }
    for route in &mut call.routes {
        route.input.iter_mut().for_each(|text| add(route.at.0, Voice::Routed, text));
    }
    // The recording's clock is near enough to the call's to put a question before its answer.
    let (agent_side, offset_ms) = (call.recording.agent_channel.unwrap_or(Side::Right), call.recording.offset_ms);
    for (track, segments) in side_texts {
        let voice = Voice::Recognised(speaker_of(*track, agent_side));
        for segment in segments {
            add(segment.span.start.0.saturating_sub(offset_ms.unwrap_or(0)), voice, &mut segment.text);
        }
    }
    timed.sort_by_key(|(at_ms, _)| *at_ms);
    let loose = call.loose_transcript.iter_mut().flat_map(|transcript| &mut transcript.lines);
    let loose = loose.map(|line| Line { voice: Voice::Loose(line.speaker), text: &mut line.text });
    vault.hide_in_talk(&mut loose.chain(timed.into_iter().map(|(_, line)| line)).collect::<Vec<_>>());
}

fn speaker_of(track: Track, agent_side: Side) -> Option<earwitness_model::call::Speaker> {
    use earwitness_model::call::Speaker::{Agent, Caller};
    track.side(agent_side).map(|side| if side == agent_side { Agent } else { Caller })
}

fn in_tool_call(vault: &mut Vault, tool: &mut ToolCall) {
    if let Some(Value::Object(arguments)) = &mut tool.arguments {
        for (name, value) in arguments.iter_mut().filter(|(name, _)| holds_entry(name) && takes_a_code(&tool.name)) {
            vault.hide_in_value(value, Place::DATA.under(name, Key::Code));
        }
    }
    let values = [&mut tool.arguments, &mut tool.result, &mut tool.before, &mut tool.after];
    values.into_iter().flatten().for_each(|value| vault.hide_in_value(value, Place::DATA));
    tool.code.iter_mut().for_each(|code| vault.hide_in_text(code, Key::Plain));
    tool.idempotency_key.iter_mut().for_each(|key| vault.hide_in_text(key, Key::Record));
}

fn in_other_fields(vault: &mut Vault, call: &mut Call) {
    for (name, text) in &mut call.labels {
        let mut value = Value::String(std::mem::take(text));
        vault.hide_in_value(&mut value, Place::DATA.under(name, Key::named(name)));
        *text = earwitness_model::text::plain(&value);
    }
    let guards = call.routes.iter_mut().filter_map(|route| route.guards.as_mut());
    let grades = call.assessments.iter_mut().map(|assessment| &mut assessment.value);
    guards.chain(grades).for_each(|value| vault.hide_in_value(value, Place::DATA));
    let signals = call.signals.iter_mut().filter(|signal| signal.kind != SignalKind::Dtmf);
    let of_states = call
        .states
        .iter_mut()
        .flat_map(|state| [&mut state.expected_speech.asset, &mut state.audio_policy.suppression_reason]);
    (signals.map(|signal| &mut signal.detail))
        .chain(of_states)
        .chain(call.assessments.iter_mut().map(|assessment| &mut assessment.note))
        .chain(call.end.iter_mut().map(|end| &mut end.reason))
        .chain([&mut call.instructions, &mut call.flow_id])
        .flatten()
        .chain(call.left_out.iter_mut().map(|part| &mut part.cause))
        .chain(&mut call.notices)
        .for_each(|text| vault.hide_in_text(text, Key::Plain));
}

fn in_raw_event(vault: &mut Vault, event: &mut RawEvent) {
    // Python's `NaN` is not JSON, and the native log allows it.
    let parse = |json: &str| serde_json::from_str::<Value>(json).ok();
    let without_nan =
        || parse(&event.json.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null"));
    let Some(mut entry) = parse(&event.json).or_else(without_nan) else {
        return vault.hide_in_text(&mut event.json, Key::Plain);
    };
    let before = vault.replacements;
    vault.hide_in_value(&mut entry, Place::ENTRY);
    if vault.replacements > before {
        event.json = entry.to_string();
    }
}
