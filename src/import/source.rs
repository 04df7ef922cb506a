//! Where one call is on disk, and how to read it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discover::{Rule, is_carriers};
use super::document::Document;
use super::{Unpacked, beside, formats, homemade, native, timeline};
use crate::audio::Media;
use crate::call::{Call, Speaker, Tap};
use crate::error::{FileError, Result};
use crate::files::file_name;

/// Every claim is compared with every tool.
const MAX_TOOLS: usize = 1000;

/// A log, a recording, or both.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The log's session id, else the name of its file or folder.
    pub session_id: String,
    /// What to show it as: the session id, unless that means nothing to a person.
    pub name: String,
    pub log: Option<Log>,
    /// A home-made transcript that lies beside the log.
    pub transcript: Option<Log>,
    pub media: Option<Media>,
    /// A second recording, from the carrier.
    pub carrier: Option<Media>,
    /// The one party that `media` holds, when the other's side could not be used.
    pub only_speaker: Option<Speaker>,
    pub paired_by: Option<Rule>,
    /// Other forms of its recording or its transcript, which are not read.
    pub copies: Vec<PathBuf>,
    /// Set when its files are temporary copies.
    pub unpacked: Option<Arc<Unpacked>>,
    /// The folder in which the call lies.
    pub home: PathBuf,
    /// Why the call may be incomplete or wrongly put together. Each is missing evidence at the gate.
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// A file that looks like part of the call and cannot be read.
    Unreadable(FileError),
    /// Why the recording may not be the log's, in a sentence that names the files.
    Pairing(String),
}

#[derive(Clone, Debug)]
pub struct Log {
    pub path: PathBuf,
    pub format: &'static str,
    /// The file holds other calls too.
    pub shares_file: bool,
    /// Kept from discovery, so that an export is parsed only once.
    pub parsed: Option<Arc<Call>>,
}

impl Source {
    /// A call that has no files yet.
    pub fn new(session_id: String, home: &Path) -> Self {
        Self { name: session_id.clone(), session_id, home: home.to_owned(), ..Self::default() }
    }

    /// One of its files, as the user knows it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        self.unpacked.as_ref().map_or_else(|| path.to_owned(), |unpacked| unpacked.shown(path))
    }

    /// The call as its log has it; empty for a recording alone.
    pub fn read_call(&self) -> Result<Call> {
        let mut call = match &self.log {
            None => Call::default(),
            Some(Log { parsed: Some(call), .. }) => Call::clone(call),
            Some(Log { path, format: native::NAME, .. }) => native::read_file(path)?,
            Some(Log { path, format, .. }) => (read_document(&Document::read(path)?, format)?.into_iter().next())
                .ok_or_else(|| FileError::new(path, "it no longer holds a call"))?,
        };
        if let Some(transcript) = self.transcript_in_place_of(&call) {
            call = transcript;
        }
        let declared = call.declared_tools.iter().flatten().map(|tool| &tool.name);
        let tools: HashSet<_> = declared.chain(call.tool_calls.iter().map(|tool| &tool.name)).collect();
        if tools.len() > MAX_TOOLS {
            let cause = format!("it names over {MAX_TOOLS} tools; log each tool's name, without a call's id in it");
            return Err(FileError::new(self.path(), cause));
        }
        if matches!(&self.media, Some(Media::One(file)) if is_carriers(&file.path)) {
            call.recording.tap = Some(Tap::Carrier);
        }
        call.sort();
        Ok(call)
    }

    /// The transcript as the call, when the log has no words, states or tools. A native log's sent audio counts too.
    fn transcript_in_place_of(&self, logged: &Call) -> Option<Call> {
        let (log, transcript) = (self.log.as_ref()?, self.transcript.as_ref()?);
        let tracks_audio = log.format == native::NAME && !logged.pushes.is_empty();
        if tracks_audio || self.is_timeline() || !beside::has_nothing_to_judge(logged) {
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

    /// The transcript beside the log, if its labels show that a test caller wrote the log.
    pub fn sign_of_test_caller(&self, logged: &Call) -> Option<&Path> {
        let transcript = self.transcript.as_ref().filter(|_| !self.is_timeline())?;
        let written = transcript.parsed.as_ref()?.loose_transcript.as_ref()?;
        beside::is_test_callers_log(logged, written).then_some(&transcript.path)
    }

    pub fn is_timeline(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.format == timeline::NAME)
    }

    pub fn paths(&self) -> Vec<&Path> {
        let audio = self.media.iter().chain(&self.carrier).flat_map(Media::files).map(|file| file.path.as_path());
        let mut paths: Vec<_> = self.log.iter().map(|log| log.path.as_path()).chain(audio).collect();
        paths.extend(self.transcript.iter().map(|transcript| transcript.path.as_path()));
        paths.extend(self.unpacked.as_deref().and_then(Unpacked::archive));
        paths.dedup();
        paths
    }

    /// The file to name in a message about the whole call.
    pub fn path(&self) -> &Path {
        self.paths().first().copied().unwrap_or(&self.home)
    }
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
