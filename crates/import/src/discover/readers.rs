//! Everything that can read a log. Each scores the start of a file, and reads all of it only when its turn comes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use earwitness_model::call::{Call, RecordingHint};
use earwitness_model::config::mapping::Mapping;
use earwitness_model::error::Result;
use earwitness_model::files;
use earwitness_model::source::Log;

use super::classify::{FoundLog, Kind};
use super::naming::id_of_file;
use super::{Readers, resemblance};
use crate::document::Document;
use crate::fit::Fit;
use crate::formats::{self, Importer};
use crate::read::read_document;
use crate::{homemade, mapping, native, timeline};

/// A file up to this size is parsed on the off chance.
const SMALL_FILE_BYTES: usize = 1 << 20;
/// Exports are kept parsed until their files add up to this. Later ones are parsed again when they are judged.
const KEPT_BYTES: usize = 32 << 20;

/// A file that may be a log. No more than its start is read until a reader asks.
pub struct Text<'a> {
    path: &'a Path,
    pub sample: String,
    /// The file's bytes, when the sample is all of them.
    bytes: Option<Vec<u8>>,
    must_be_read: bool,
    is_worth_reading: OnceCell<bool>,
    document: OnceCell<Result<Document>>,
}

impl<'a> Text<'a> {
    pub fn new(path: &'a Path, start: Vec<u8>, is_whole: bool, must_be_read: bool) -> Self {
        let (sample, (is_worth_reading, document)) = (files::decode(&start), Default::default());
        Self { path, sample, bytes: is_whole.then_some(start), must_be_read, is_worth_reading, document }
    }

    /// Whether to parse all of it for a reader that cannot tell from its start.
    pub fn is_worth_reading(&self) -> bool {
        *self.is_worth_reading.get_or_init(|| {
            self.must_be_read || self.sample.len() <= SMALL_FILE_BYTES || resemblance::has_keys_of_a_call(&self.sample)
        })
    }

    /// Text has no NUL, though a crash can leave a run of them in a log.
    pub fn is_binary(&self) -> bool {
        /// Every binary format has one in its header.
        const HEADER_BYTES: usize = 64;
        self.sample.bytes().take(HEADER_BYTES).any(|byte| byte == 0)
    }

    pub fn document(&self) -> &Result<Document> {
        self.document.get_or_init(|| match &self.bytes {
            Some(bytes) => Document::parse(self.path, bytes.clone()),
            None => Document::read(self.path),
        })
    }
}

#[derive(Clone, Copy)]
pub enum Reader<'a> {
    Mapping(&'a Mapping),
    Export(&'static Importer),
    SavedReport,
    Native,
    Transcript,
}

impl<'a> Reader<'a> {
    /// The transcript reader takes the most shapes, so it is last.
    pub fn all(readers: &'a Readers) -> Vec<Self> {
        let all = readers.mappings.iter().map(Self::Mapping).chain(formats::ALL.iter().map(Self::Export));
        let all = all.chain([Self::SavedReport, Self::Native, Self::Transcript]);
        all.filter(|reader| readers.forced_format.is_none_or(|forced| forced == reader.name())).collect()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mapping(_) => mapping::NAME,
            Self::Export(importer) => importer.name,
            Self::SavedReport => timeline::NAME,
            Self::Native => native::NAME,
            Self::Transcript => homemade::NAME,
        }
    }

    pub fn score(self, text: &Text) -> Fit {
        let sample = &text.sample;
        match self {
            Self::Native => native::score(sample),
            Self::Mapping(mapping) if mapping::adds_meaning(mapping, sample) => Fit::Declared,
            Self::Export(importer) if importer.is_marked_in(sample) => Fit::Likely,
            Self::Transcript if text.is_binary() => Fit::No,
            _ if text.is_worth_reading() => Fit::Possible,
            Self::Transcript if homemade::begins_with_turns(sample) => Fit::Possible,
            _ => Fit::No,
        }
    }

    /// `None` when the file turns out not to be this reader's. One that `is_forced` on it does not look first.
    pub fn read(self, text: &Text, is_forced: bool, keeper: &Keeper) -> Result<Option<Kind>> {
        let json = || text.document().as_ref().ok();
        match self {
            Self::Native => native_log(text).map(Some),
            Self::Transcript => transcripts(text),
            Self::Mapping(mapping) => {
                json().filter(|it| mapping::fits(mapping, it)).map(|it| mapped(mapping, it)).transpose()
            }
            Self::Export(importer) => (json().filter(|it| is_forced || (importer.probe)(it)))
                .map(|it| keeper.logs(it, importer.name, (importer.companions)(it)))
                .transpose(),
            Self::SavedReport => (json().filter(|it| is_forced || it.values.first().is_some_and(timeline::probe)))
                .map(|it| keeper.logs(it, timeline::NAME, Vec::new()))
                .transpose(),
        }
    }
}

/// Only its header is read until it is judged.
fn native_log(text: &Text) -> Result<Kind> {
    if text.bytes.is_none() {
        native::refuse_too_many_lines(text.path)?;
    }
    let header = native::header(&text.sample).or_else(|| native::header(&native::event_lines(&text.sample)));
    let Call { session_id, recording, .. } = header.unwrap_or_default();
    let log = Log { path: text.path.to_owned(), format: native::NAME, shares_file: false, parsed: None };
    Ok(Kind::Logs { calls: vec![FoundLog::new(log, session_id, recording)], companions: Vec::new() })
}

fn mapped(mapping: &Mapping, document: &Document) -> Result<Kind> {
    let call = mapping::read(mapping, document)?;
    let (session_id, hint) = (call.session_id.clone(), call.recording.clone());
    let log =
        Log { path: document.path.clone(), format: mapping::NAME, shares_file: false, parsed: Some(Arc::new(call)) };
    Ok(Kind::Logs { calls: vec![FoundLog::new(log, session_id, hint)], companions: Vec::new() })
}

fn transcripts(text: &Text) -> Result<Option<Kind>> {
    let Ok(whole) = text.bytes.is_none().then(|| files::read_text(text.path)).transpose() else { return Ok(None) };
    let content = whole.as_ref().unwrap_or(&text.sample);
    let transcripts = homemade::read(text.path, content, text.document().as_ref().ok(), text.must_be_read)?;
    let shares_file = transcripts.len() > 1;
    let found = |(transcript, number): (homemade::Transcript, usize)| {
        let parsed = Some(Arc::new(transcript.call));
        let log = Log { path: text.path.to_owned(), format: homemade::NAME, shares_file, parsed };
        let id = transcript.call_id.or_else(|| shares_file.then(|| numbered(text.path, number)));
        let mut found = FoundLog::new(log, id, RecordingHint::default());
        found.seeker.mentioned = transcript.recording;
        found
    };
    Ok((!transcripts.is_empty()).then(|| Kind::Transcripts(transcripts.into_iter().zip(1..).map(found).collect())))
}

/// The id of one of a file's several calls, when the file gives none.
fn numbered(path: &Path, number: usize) -> String {
    format!("{}-{number}", id_of_file(path))
}

/// Decides which exports stay in memory once they have been parsed.
#[derive(Default)]
pub struct Keeper {
    kept_bytes: AtomicUsize,
}

impl Keeper {
    fn logs(&self, document: &Document, format: &'static str, companions: Vec<PathBuf>) -> Result<Kind> {
        let calls = read_document(document, format)?;
        let shares_file = calls.len() > 1;
        let is_kept = shares_file || self.kept_bytes.fetch_add(document.bytes.len(), Ordering::Relaxed) < KEPT_BYTES;
        let found = |(call, number): (Call, usize)| {
            let session_id = call.session_id.clone().or_else(|| shares_file.then(|| numbered(&document.path, number)));
            let (hint, parsed) = (call.recording.clone(), is_kept.then(|| Arc::new(call)));
            FoundLog::new(Log { path: document.path.clone(), format, shares_file, parsed }, session_id, hint)
        };
        Ok(Kind::Logs { calls: calls.into_iter().zip(1..).map(found).collect(), companions })
    }
}
