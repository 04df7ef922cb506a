//! Reads the log of a call that was found on disk.

use std::cell::LazyCell;
use std::collections::HashSet;

use earwitness_model::call::{Call, Speaker, Tap};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::file_name;
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::source::{Log, Media, Source};
use earwitness_model::text::name_words;
use serde_json::Value;

use super::discover::is_named_as_carriers;
use super::document::Document;
use super::leftovers::{Content, Leftover, Wording, texts_of};
use super::{formats, homemade, native, timeline};

/// Every claim is compared with every tool.
const MAX_TOOLS: usize = 1000;

/// The call as its log has it; empty for a recording alone.
pub fn read_call(source: &Source) -> Result<Call> {
    let mut call = match &source.log {
        None => Call::default(),
        Some(Log { parsed: Some(call), .. }) => Call::clone(call),
        Some(Log { path, format: native::NAME, .. }) => native::read_file(path)?,
        Some(Log { path, format, .. }) => (read_document(&Document::read(path)?, format)?.into_iter().next())
            .ok_or_else(|| FileError::new(path, "it no longer holds a call"))?,
    };
    call = with_transcript(source, call);
    let declared = call.declared_tools.iter().flatten().map(|tool| &tool.name);
    let tools: HashSet<_> = declared.chain(call.tool_calls.iter().map(|tool| &tool.name)).collect();
    if tools.len() > MAX_TOOLS {
        let cause = format!("it names over {MAX_TOOLS} tools; log each tool's name, without a call's id in it");
        return Err(FileError::new(source.path(), cause));
    }
    if is_named_as_carriers(source) {
        call.recording.tap = Some(Tap::Carrier);
    }
    call.sort();
    Ok(call)
}

/// The transcript beside the log is the call when the log has no words, states or tools. A native log's sent audio
/// counts too. Otherwise the log is, and lacks any tool calls that only the transcript has.
fn with_transcript(source: &Source, mut logged: Call) -> Call {
    let (Some(log), Some(file @ Log { parsed: Some(transcript), .. })) = (&source.log, &source.transcript) else {
        return logged;
    };
    let tracks_audio = log.format == native::NAME && !logged.pushes.is_empty();
    let (log_name, transcript_name) = (file_name(&log.path), file_name(&file.path));
    let is_other_partys = is_other_partys(&logged, transcript, source);
    if !is_other_partys && (tracks_audio || source.is_timeline() || !has_nothing_to_judge(&logged)) {
        if logged.tool_calls.is_empty() && !transcript.tool_calls.is_empty() {
            let cause = format!("the call is read from {log_name}; open {transcript_name} alone to have them judged");
            logged.left_out.push(LeftOut::new(&file.path, Part::Named("the tool calls".into()), cause, true));
        }
        return logged;
    }
    let mut call = Call { session_id: logged.session_id, labels: logged.labels, ..Call::clone(transcript) };
    call.started_at = logged.started_at.or(call.started_at);
    call.recording.tap = logged.recording.tap;
    call.left_out.extend(logged.left_out);
    let why = if is_other_partys { "is the other party's log" } else { "holds no words" };
    call.notices.push(format!("{log_name} {why}, so {transcript_name} was read in its place."));
    call
}

/// Whether a test caller wrote the log: its caller says what the transcript's agent does, and the agent's own audio
/// file is named as in the transcript.
fn is_other_partys(log: &Call, transcript: &Call, source: &Source) -> bool {
    let (Some(Media::Two { agent, .. }), Some(written)) = (&source.media, &transcript.loose_transcript) else {
        return false;
    };
    let [Some(label), _] = &written.labels else { return false };
    let lines = written.lines.iter().filter(|line| line.speaker == Some(Speaker::Agent));
    let words = lines.map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
    let says_them = |speaker| {
        Wording::of(log.utterances.iter().filter(|it| it.speaker == speaker).map(|it| it.text.as_str())).has(&words)
    };
    name_words(&file_name(&agent.path)).contains(&label.to_lowercase())
        && says_them(Speaker::Caller)
        && !says_them(Speaker::Agent)
}

/// Whether the log says so little that a transcript is the better account of the call.
fn has_nothing_to_judge(log: &Call) -> bool {
    let has_words = !log.utterances.is_empty() || !log.generations.is_empty() || log.loose_transcript.is_some();
    !has_words && log.states.is_empty() && log.tool_calls.is_empty()
}

pub fn format_names() -> Vec<&'static str> {
    [native::NAME, timeline::NAME, homemade::NAME]
        .into_iter()
        .chain(formats::ALL.iter().map(|importer| importer.name))
        .collect()
}

pub(super) fn read_document(document: &Document, format: &str) -> Result<Vec<Call>> {
    let mut calls = match formats::ALL.iter().find(|importer| importer.name == format) {
        Some(importer) => (importer.read)(document)?,
        None => timeline::read(document)?,
    };
    let mut left_out = document.left_out.clone();
    if format != timeline::NAME {
        left_out.extend(unread_entries(document, &calls));
    }
    for call in &mut calls {
        for part in call.left_out.iter_mut().filter(|part| part.path.as_os_str().is_empty()) {
            part.path.clone_from(&document.path);
        }
        call.left_out.extend(left_out.iter().cloned());
    }
    Ok(calls)
}

/// An importer takes the entries that it knows. Any other that has talk in it may be a call in another format.
fn unread_entries(document: &Document, calls: &[Call]) -> Vec<LeftOut> {
    let entries = document.entries();
    if entries.len() <= calls.len() {
        return Vec::new();
    }
    let raw = calls.iter().flat_map(|call| &call.raw).map(|event| event.json.as_str());
    let read = LazyCell::new(|| Wording::of(calls.iter().flat_map(texts_of).chain(raw)));
    let weigh = |(entry, number): (&Value, usize)| {
        let leftover = Leftover { part: Part::Entry(number), content: Content::Words(homemade::dialogue_in(entry)?) };
        Some(leftover.weighed(&document.path, &read, "keep each format in a file of its own"))
    };
    entries.iter().zip(1..).filter_map(weigh).filter(|entry| entry.could_matter).collect()
}
