//! Tells what a file is, by its content.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use earwitness_audio as audio;
use earwitness_audio::{Container, has_audio_extension};
use earwitness_model::call::{Call, RecordingHint, Speaker};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{self, folder_of, has_extension, without_gz};
use earwitness_model::source::Log;

use super::pairing::Seeker;
use super::resemblance::{self, Resembles, Unreadable};
use super::walk::Interest;
use super::{Readers, Why};
use crate::document::Document;
use crate::read::read_document;
use crate::{formats, homemade, mapping, native, timeline, transcripts};

/// Enough to tell audio, and to find the `call_start` of the usual log.
const HEAD_BYTES: u64 = 8192;
/// A longer file is read whole only if this much of its start gives a reason to.
const SAMPLE_BYTES: u64 = 4 << 20;
const SMALL_FILE_BYTES: usize = 1 << 20;
/// Exports are kept parsed until their files add up to this. Later ones are parsed again when they are judged.
const KEPT_BYTES: usize = 32 << 20;
const LOG_EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "log", "txt"];
const PROBED_LINES: usize = 200;
const NO_TURNS: &str = "it is not JSON, and no turns were found in it; write each turn as `Speaker: words`";
const UNRELATED: Kind = Kind::Other(Why::Unrelated);

pub enum Kind {
    Audio,
    Logs { calls: Vec<FoundLog>, companions: Vec<PathBuf> },
    Unreadable(Unreadable),
    Transcripts(Vec<FoundLog>),
    Other(Why),
}

pub struct FoundLog {
    pub log: Log,
    pub seeker: Seeker,
    pub hint: RecordingHint,
}

impl FoundLog {
    fn new(log: Log, session_id: Option<String>, hint: RecordingHint) -> Self {
        let mut seeker = Seeker::new(&log.path);
        seeker.session_id = session_id.filter(|id| !id.trim().is_empty());
        seeker.name = seeker.name.filter(|_| !log.shares_file);
        let mut beside = hint.paths.iter().map(|path| folder_of(&log.path).join(path));
        let embedded = hint.embedded.as_ref().map(|audio| audio.path.clone());
        seeker.declared = embedded.or_else(|| beside.find(|path| path.is_file()));
        Self { log, seeker, hint }
    }
}

pub struct Classifier<'a> {
    readers: &'a Readers,
    kept_bytes: AtomicUsize,
}

/// The file being classified.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    path: &'a Path,
    /// The user named it, or it has a name that only logs have, so it is an error if it cannot be read.
    must_be_read: bool,
}

impl<'a> Classifier<'a> {
    pub fn new(readers: &'a Readers) -> Self {
        Self { readers, kept_bytes: AtomicUsize::new(0) }
    }

    pub fn classify(&self, path: &Path, interest: Interest) -> Kind {
        let is_named = interest == Interest::Named;
        if !is_named && is_stray_video(path) {
            return Kind::Other(Why::Video);
        }
        let is_bare_samples = is_named && audio::flags_for_bare_samples(path).is_some();
        if (has_audio_extension(path) || is_bare_samples) && without_gz(path) == path {
            return Kind::Audio;
        }
        let is_our_own = [".marks.jsonl", ".judge.jsonl"].iter().any(|suffix| path.to_string_lossy().ends_with(suffix));
        if !is_named && (transcripts::is_side_name(path) || is_our_own) {
            return Kind::Other(Why::Attachment);
        }
        if !is_named && transcripts::is_subtitles(path) {
            return self.captions(path).unwrap_or(Kind::Other(Why::Attachment));
        }
        if !is_named && path.ends_with(Path::new(timeline::FILE_NAME).with_extension("md")) {
            return Kind::Other(Why::OtherForm);
        }
        if has_extension(path, &["zip"]) && !is_named {
            return Kind::Other(Why::Archive);
        }
        let has_reserved_name =
            [native::LOG_FILE, timeline::FILE_NAME].iter().any(|name| without_gz(path).ends_with(name));
        let file = Candidate { path, must_be_read: is_named || has_reserved_name };
        let kind = earwitness_model::panics::contained(path, || self.by_content(file));
        match kind.unwrap_or_else(|error| unreadable(error, Resembles::Export)) {
            Kind::Unreadable(file) if is_named => unreadable(file.error, Resembles::Export),
            kind => kind,
        }
    }

    fn allows(&self, format: &str) -> bool {
        self.readers.forced_format.is_none_or(|forced| forced == format)
    }

    /// Captions that name both speakers are a transcript like any other.
    fn captions(&self, path: &Path) -> Option<Kind> {
        let text = files::read_text(path).ok().filter(|_| self.allows(homemade::NAME))?;
        Some(found_transcripts(path, vec![homemade::read_captions(&text)?]))
    }

    fn by_content(&self, file: Candidate) -> Result<Kind> {
        let path = file.path;
        let head = match files::read_start(path, HEAD_BYTES) {
            Ok(head) => head,
            Err(error) if has_extension(path, &["json", "jsonl"]) => return Err(error),
            Err(error) if has_extension(path, &LOG_EXTENSIONS) => return Ok(damaged(file, "", error)),
            Err(error) => return if file.must_be_read { Err(error) } else { Ok(UNRELATED) },
        };
        // Photos and films share MP4's container, so under any other name such a file is a recording only if it is named.
        if Container::of(&head).is_some_and(|container| container != Container::AnyMedia || file.must_be_read) {
            let is_packed = without_gz(path) != path;
            return if is_packed {
                Err(FileError::new(path, "it is gzipped audio; unpack it"))
            } else {
                Ok(Kind::Audio)
            };
        }
        let head = files::decode(&head);
        // The usual log begins with `call_start`, and need not be read further until it is judged.
        let is_usual_log = self.allows(native::NAME) && self.readers.mappings.is_empty() && head.contains("\"t_ms\"");
        if let Some(header) = native::header(&head).filter(|_| is_usual_log) {
            return Ok(native_log(path, Some(header)));
        }
        let may_be_log = has_extension(path, &LOG_EXTENSIONS)
            || has_extension(path, &homemade::EXTENSIONS)
            || head.trim_start().starts_with(['{', '[']);
        if !file.must_be_read && !may_be_log {
            return Ok(UNRELATED);
        }
        self.by_whole_content(file)
    }

    fn by_whole_content(&self, file: Candidate) -> Result<Kind> {
        let mut bytes = files::read_start(file.path, SAMPLE_BYTES)?;
        let mut text = files::decode(&bytes);
        if !file.must_be_read && bytes.len() > SMALL_FILE_BYTES && !resemblance::may_hold_a_call(&text) {
            return Ok(UNRELATED);
        }
        if bytes.len() as u64 == SAMPLE_BYTES {
            if self.allows(native::NAME) && self.readers.mappings.is_empty() && native::is_possible(first_lines(&text))
            {
                native::refuse_too_many_lines(file.path)?;
            }
            bytes = match files::read_bytes(file.path) {
                Ok(bytes) => bytes,
                Err(error) => return Ok(damaged(file, &text, error)),
            };
            text = files::decode(&bytes);
        }
        if let Some(cause) = resemblance::stand_in_cause(&text) {
            return Ok(damaged(file, &text, FileError::new(file.path, cause)));
        }
        self.by_text(file, &text, bytes)
    }

    /// The surest readers go first, and the transcript reader, which takes the most shapes, last.
    fn by_text(&self, file: Candidate, text: &str, bytes: Vec<u8>) -> Result<Kind> {
        let is_forced = self.readers.forced_format.is_some() && file.must_be_read;
        let document = Document::parse(file.path, bytes);
        let json = document.as_ref().ok();
        let is_native = self.allows(native::NAME) && (is_forced || native::is_certain(first_lines(text)));
        let mapped_or_exported =
            json.and_then(|json| self.mapped(json).or_else(|| self.export(json, is_forced).filter(|_| !is_native)));
        if let Some(kind) = mapped_or_exported {
            return kind;
        }
        let events = native::event_lines(text);
        let is_native = is_native || (self.allows(native::NAME) && native::is_possible(first_lines(&events)));
        let may_be_transcript =
            self.allows(homemade::NAME) && (!is_native || (!is_forced && holds_little(file.path, text)));
        let transcripts =
            if may_be_transcript { homemade::read(file.path, text, json, file.must_be_read) } else { Vec::new() };
        Ok(match document {
            _ if is_native && !transcripts.iter().any(homemade::Transcript::has_both_speakers) => {
                native_log(file.path, native::header(&events))
            }
            _ if !transcripts.is_empty() => found_transcripts(file.path, transcripts),
            Ok(document) => unknown(file, &document),
            Err(error) if homemade::is_json(text) || has_extension(file.path, &["json", "jsonl"]) => {
                damaged(file, text, error)
            }
            Err(_) => damaged(file, text, FileError::new(file.path, NO_TURNS)),
        })
    }

    fn mapped(&self, document: &Document) -> Option<Result<Kind>> {
        let mut mappings = self.readers.mappings.iter().filter(|_| self.readers.forced_format.is_none());
        let mapping = mappings.find(|mapping| mapping::fits(mapping, document))?;
        let found = |call: Call| {
            let (session_id, hint) = (call.session_id.clone(), call.recording.clone());
            let log = Log {
                path: document.path.clone(),
                format: mapping::NAME,
                shares_file: false,
                parsed: Some(Arc::new(call)),
            };
            Kind::Logs { calls: vec![FoundLog::new(log, session_id, hint)], companions: Vec::new() }
        };
        Some(mapping::read(mapping, document).map(found))
    }

    /// The calls of a platform's export or of a saved report.
    fn export(&self, document: &Document, is_forced: bool) -> Option<Result<Kind>> {
        let mut importers = formats::ALL.iter().filter(|importer| self.allows(importer.name));
        if let Some(importer) = importers.find(|importer| is_forced || (importer.probe)(document)) {
            return Some(self.logs(document, importer.name, (importer.companions)(document)));
        }
        let is_report = is_forced || document.values.first().is_some_and(timeline::probe);
        (is_report && self.allows(timeline::NAME)).then(|| self.logs(document, timeline::NAME, Vec::new()))
    }

    fn logs(&self, document: &Document, format: &'static str, companions: Vec<PathBuf>) -> Result<Kind> {
        let calls = read_document(document, format)?;
        let shares_file = calls.len() > 1;
        let size = document.bytes.len();
        let is_kept = shares_file || self.kept_bytes.fetch_add(size, Ordering::Relaxed) < KEPT_BYTES;
        let found = |(call, number): (Call, usize)| {
            let numbered = || shares_file.then(|| format!("{}-{number}", super::naming::id_of_file(&document.path)));
            let (session_id, hint) = (call.session_id.clone().or_else(numbered), call.recording.clone());
            let parsed = is_kept.then(|| Arc::new(call));
            FoundLog::new(Log { path: document.path.clone(), format, shares_file, parsed }, session_id, hint)
        };
        Ok(Kind::Logs { calls: calls.into_iter().zip(1..).map(found).collect(), companions })
    }
}

/// A video is a call's recording only beside a log of its own. Any other is likely a screen recording.
fn is_stray_video(path: &Path) -> bool {
    let has_log = || {
        let named_alike = LOG_EXTENSIONS.map(|extension| path.with_extension(extension));
        named_alike.iter().chain([&path.with_file_name(native::LOG_FILE)]).any(|log| log.is_file())
    };
    audio::may_be_video(path)
        && !has_log()
        && earwitness_model::panics::contained(path, || Ok(audio::has_pictures(path))) == Ok(true)
}

fn first_lines(text: &str) -> &str {
    &text[..text.match_indices('\n').nth(PROBED_LINES).map_or(text.len(), |(at, _)| at)]
}

fn native_log(path: &Path, header: Option<Call>) -> Kind {
    let header = header.unwrap_or_default();
    let log = Log { path: path.to_owned(), format: native::NAME, shares_file: false, parsed: None };
    Kind::Logs { calls: vec![FoundLog::new(log, header.session_id, header.recording)], companions: Vec::new() }
}

/// A home-made log may share an event's name with the native one. Read as native, it then has no more than one
/// party's words, and the transcript reader may do better.
fn holds_little(path: &Path, text: &str) -> bool {
    let Ok(call) = native::read(path, text) else { return true };
    let both_speak = Speaker::BOTH.iter().all(|&speaker| call.utterances.iter().any(|line| line.speaker == speaker));
    call.states.is_empty() && call.pushes.is_empty() && call.tool_calls.is_empty() && !both_speak
}

fn found_transcripts(path: &Path, transcripts: Vec<homemade::Transcript>) -> Kind {
    let shares_file = transcripts.len() > 1;
    let found = |transcript: homemade::Transcript| {
        let log =
            Log { path: path.to_owned(), format: homemade::NAME, shares_file, parsed: Some(Arc::new(transcript.call)) };
        let mut found = FoundLog::new(log, transcript.call_id, RecordingHint::default());
        found.seeker.mentioned = transcript.recording;
        found
    };
    Kind::Transcripts(transcripts.into_iter().map(found).collect())
}

fn unreadable(error: FileError, resembles: Resembles) -> Kind {
    Kind::Unreadable(Unreadable { error, resembles })
}

fn damaged(file: Candidate, text: &str, error: FileError) -> Kind {
    let resembles = if file.must_be_read { Some(Resembles::Export) } else { resemblance::of_damaged(file.path, text) };
    resembles.map_or(UNRELATED, |resembles| unreadable(error, resembles))
}

/// Sound JSON that no reader took.
fn unknown(file: Candidate, document: &Document) -> Kind {
    match resemblance::of_unknown(document) {
        Some((Resembles::Log, cause)) if file.must_be_read => {
            unreadable(FileError::new(file.path, cause), Resembles::Call)
        }
        _ if file.must_be_read => {
            let cause = "not a call in any known format; name one with --input-format";
            unreadable(FileError::new(file.path, cause), Resembles::Export)
        }
        Some((resembles, cause)) => unreadable(FileError::new(file.path, cause), resembles),
        None => UNRELATED,
    }
}
