//! Tells what a file is, by its content.

use std::path::{Path, PathBuf};

use earwitness_audio as audio;
use earwitness_audio::{Container, has_audio_extension};
use earwitness_model::call::{LooseTranscript, RecordingHint};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{self, folder_of, has_extension, without_gz};
use earwitness_model::left_out::LeftOut;
use earwitness_model::source::Log;

use super::Readers;
use super::pairing::Seeker;
use super::readers::{Keeper, Reader, Text};
use super::resemblance::{self, Resembles, Unreadable};
use super::sorting::OTHER_FORM;
use super::walk::Interest;
use crate::document::Document;
use crate::fit::Fit;
use crate::{homemade, native, timeline, transcripts};

/// Enough to tell audio and archives from text.
const HEAD_BYTES: u64 = 8192;
/// A longer file is read whole only if this much of its start gives a reason to.
const SAMPLE_BYTES: u64 = 4 << 20;
const LOG_EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "log", "txt"];
const ARCHIVE_EXTENSIONS: [&str; 7] = ["tar", "tgz", "7z", "rar", "bz2", "xz", "zst"];
const ARCHIVE: &str = "it is an archive of a kind that is not opened; unpack it, or make a zip";
const NO_TURNS: &str = "it is not JSON, and no turns were found in it; write each turn as `Speaker: words`";
const NO_ROWS: &str = "no turns were found in it; it needs a row for each, under the headings `speaker` and `text`";
const NOT_TEXT: &str = "it is not audio, or text in a known encoding; if it is text, save it as UTF-8";

pub enum Kind {
    Audio,
    Logs {
        calls: Vec<FoundLog>,
        companions: Vec<PathBuf>,
    },
    Unreadable(Unreadable),
    Transcripts(Vec<FoundLog>),
    /// The words of one recording, which are read with it.
    SideFile,
    LeftOut(LeftOut),
}

pub struct FoundLog {
    pub log: Log,
    pub seeker: Seeker,
    pub hint: RecordingHint,
}

impl FoundLog {
    pub fn new(log: Log, session_id: Option<String>, hint: RecordingHint) -> Self {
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
    /// Where two fit a file equally, the earlier is tried first.
    readers: Vec<Reader<'a>>,
    is_forced: bool,
    keeper: Keeper,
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
        Self { readers: Reader::all(readers), is_forced: readers.forced_format.is_some(), keeper: Keeper::default() }
    }

    pub fn classify(&self, path: &Path, interest: Interest) -> Kind {
        let is_named = interest == Interest::Named;
        let is_bare_samples = is_named && audio::flags_for_bare_samples(path).is_some();
        if let Some(kind) = (!is_named).then(|| by_name(path)).flatten() {
            return kind;
        }
        if (has_audio_extension(path) || is_bare_samples) && without_gz(path) == path {
            return Kind::Audio;
        }
        let has_reserved_name =
            [native::LOG_FILE, timeline::FILE_NAME].iter().any(|name| without_gz(path).ends_with(name));
        let file = Candidate { path, must_be_read: is_named || has_reserved_name };
        let kind = earwitness_model::panics::contained(path, || self.by_content(file));
        let names_speakers = |found: &FoundLog| found.log.loose_transcript().is_some_and(LooseTranscript::has_speakers);
        match kind.unwrap_or_else(|error| unreadable(error, Resembles::Export)) {
            Kind::Unreadable(file) if is_named => unreadable(file.error, Resembles::Export),
            Kind::Transcripts(found) if found.iter().any(names_speakers) => Kind::Transcripts(found),
            // Captions with no speakers are a recogniser's.
            _ if !is_named && transcripts::is_subtitles(path) => Kind::SideFile,
            kind => kind,
        }
    }

    fn by_content(&self, file: Candidate) -> Result<Kind> {
        let path = file.path;
        let head = match files::read_start(path, HEAD_BYTES) {
            Ok(head) => head,
            Err(error) if file.must_be_read || has_extension(path, &["json", "jsonl"]) => return Err(error),
            Err(error) if has_extension(path, &LOG_EXTENSIONS) => return Ok(damaged(file, "", error)),
            Err(error) => return Ok(Kind::LeftOut(error.into())),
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
        if is_tar(&head) || has_extension(path, &ARCHIVE_EXTENSIONS) {
            let error = FileError::new(path, ARCHIVE);
            return if file.must_be_read { Err(error) } else { Ok(Kind::LeftOut(error.into())) };
        }
        let may_be_log = has_extension(path, &LOG_EXTENSIONS)
            || has_extension(path, &homemade::EXTENSIONS)
            // A notebook is JSON, and may print calls.
 || (files::decode(&head).trim_start().starts_with(['{', '[']) && !has_extension(path, &["ipynb"]));
        if file.must_be_read || may_be_log { self.by_readers(file) } else { Ok(unrelated(path)) }
    }

    /// Each reader scores the file's start. The best is given all of it, then the next, until one takes it.
    fn by_readers(&self, file: Candidate) -> Result<Kind> {
        let start = files::read_start(file.path, SAMPLE_BYTES)?;
        let is_whole = (start.len() as u64) < SAMPLE_BYTES;
        let text = Text::new(file.path, start, is_whole, file.must_be_read);
        if let Some(cause) = resemblance::stand_in_cause(&text.sample) {
            return Ok(damaged(file, &text.sample, FileError::new(file.path, cause)));
        }
        let is_forced = self.is_forced && file.must_be_read;
        let score = |reader: &Reader| if is_forced { Fit::Declared } else { reader.score(&text) };
        let mut scored: Vec<(Fit, &Reader)> = self.readers.iter().map(|reader| (score(reader), reader)).collect();
        scored.retain(|(fit, _)| *fit > Fit::No);
        scored.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        for (_, reader) in &scored {
            if let Some(kind) = reader.read(&text, is_forced, &self.keeper)? {
                return Ok(kind);
            }
        }
        if scored.is_empty() && !text.is_worth_reading() {
            return Ok(unrelated(file.path));
        }
        let is_json = homemade::is_json(&text.sample) || has_extension(file.path, &["json", "jsonl"]);
        Ok(match text.document() {
            Ok(document) => unknown(file, document),
            Err(_) if text.is_binary() && is_whole => damaged(file, "\0", FileError::new(file.path, NOT_TEXT)),
            Err(error) if is_json || !is_whole => damaged(file, &text.sample, error.clone()),
            Err(_) if has_extension(file.path, &["csv", "tsv"]) => {
                damaged(file, &text.sample, FileError::new(file.path, NO_ROWS))
            }
            Err(_) => damaged(file, &text.sample, FileError::new(file.path, NO_TURNS)),
        })
    }
}

/// The files that earwitness writes, and those that are opened only when the user names them.
fn by_name(path: &Path) -> Option<Kind> {
    let is_our_own = [".marks.jsonl", ".judge.jsonl"].iter().any(|suffix| path.to_string_lossy().ends_with(suffix));
    Some(Kind::LeftOut(if transcripts::is_side_name(path) {
        return Some(Kind::SideFile);
    } else if is_our_own || ["rules.toml", "earwitness.toml"].iter().any(|name| path.ends_with(name)) {
        LeftOut::harmless(path, "it holds marks, answers, rules or settings, which are read apart from the calls")
    } else if path.ends_with(Path::new(timeline::FILE_NAME).with_extension("md")) {
        LeftOut::harmless(path, OTHER_FORM)
    } else if has_extension(path, &["zip"]) {
        LeftOut::missed(path, "it is a zip archive; name it to open it")
    } else if is_stray_video(path) {
        LeftOut::missed(path, "it is a video with no log beside it; name it to open its sound")
    } else {
        return None;
    }))
}

fn is_tar(head: &[u8]) -> bool {
    const SIGNATURE_AT: usize = 257;
    head.get(SIGNATURE_AT..).is_some_and(|rest| rest.starts_with(b"ustar"))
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

fn unrelated(path: &Path) -> Kind {
    Kind::LeftOut(LeftOut::harmless(path, "it is not part of a call"))
}

fn unreadable(error: FileError, resembles: Resembles) -> Kind {
    Kind::Unreadable(Unreadable { error, resembles })
}

fn damaged(file: Candidate, text: &str, error: FileError) -> Kind {
    let resembles = if file.must_be_read { Some(Resembles::Export) } else { resemblance::of_damaged(file.path, text) };
    resembles.map_or_else(|| unrelated(file.path), |resembles| unreadable(error, resembles))
}

/// Sound JSON that no reader took.
fn unknown(file: Candidate, document: &Document) -> Kind {
    match resemblance::of_unknown(document) {
        Some((Resembles::BareLog, cause)) => unreadable(FileError::new(file.path, cause), Resembles::BareLog),
        Some((Resembles::Log, cause)) if file.must_be_read => {
            unreadable(FileError::new(file.path, cause), Resembles::Call)
        }
        _ if file.must_be_read => {
            let cause = "not a call in any known format; name one with --input-format";
            unreadable(FileError::new(file.path, cause), Resembles::Export)
        }
        Some((resembles, cause)) => unreadable(FileError::new(file.path, cause), resembles),
        None => unrelated(file.path),
    }
}
