//! Reads the log of a call that was found on disk.

use std::collections::HashSet;

use earwitness_model::call::{Call, Tap};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::file_name;
use earwitness_model::source::{Log, Media, Source};

use super::discover::is_carriers;
use super::document::Document;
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
    if let Some(transcript) = transcript_in_place_of(source, &call) {
        call = transcript;
    }
    let declared = call.declared_tools.iter().flatten().map(|tool| &tool.name);
    let tools: HashSet<_> = declared.chain(call.tool_calls.iter().map(|tool| &tool.name)).collect();
    if tools.len() > MAX_TOOLS {
        let cause = format!("it names over {MAX_TOOLS} tools; log each tool's name, without a call's id in it");
        return Err(FileError::new(source.path(), cause));
    }
    if matches!(&source.media, Some(Media::One(file)) if is_carriers(&file.path)) {
        call.recording.tap = Some(Tap::Carrier);
    }
    call.sort();
    Ok(call)
}

/// The transcript as the call, when the log has no words, states or tools. A native log's sent audio counts too.
fn transcript_in_place_of(source: &Source, logged: &Call) -> Option<Call> {
    let (log, transcript) = (source.log.as_ref()?, source.transcript.as_ref()?);
    let tracks_audio = log.format == native::NAME && !logged.pushes.is_empty();
    if tracks_audio || source.is_timeline() || !has_nothing_to_judge(logged) {
        return None;
    }
    let mut call = Call::clone(transcript.parsed.as_ref()?);
    call.session_id.clone_from(&logged.session_id);
    call.labels.clone_from(&logged.labels);
    call.started_at = logged.started_at.or(call.started_at);
    call.skipped_lines.extend(logged.skipped_lines.iter().cloned());
    let (log, transcript) = (file_name(&log.path), file_name(&transcript.path));
    call.notices.push(format!("{log} holds no words, so {transcript} was read in its place."));
    Some(call)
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
    for call in &mut calls {
        call.notices.extend(document.notices.iter().cloned());
        call.skipped_lines.extend(document.skipped_lines.iter().filter(|line| line.could_change_verdict).cloned());
    }
    Ok(calls)
}
