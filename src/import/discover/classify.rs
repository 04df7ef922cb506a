//! Tells what a file is, by its content.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::walk::Interest;
use crate::audio::{has_audio_extension, sniff_is_audio};
use crate::call::{Call, RecordingHint};
use crate::error::{FileError, Result};
use crate::import::document::{Document, read_text};
use crate::import::source::{Log, read_document};
use crate::import::{formats, native, timeline, transcripts};

const HEAD_BYTES: u64 = 8192;
const LOG_EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "log", "txt"];
const PROBED_LINES: usize = 200;

pub enum Kind {
    Audio,
    Logs { calls: Vec<Found>, companions: Vec<PathBuf> },
    Unrelated,
}

/// A call's log, with as much of it as pairing needs.
pub struct Found {
    pub log: Log,
    pub session_id: Option<String>,
    pub hint: RecordingHint,
}

pub fn classify(path: &Path, interest: Interest, forced: Option<&'static str>) -> Result<Kind> {
    if has_audio_extension(path) {
        return Ok(Kind::Audio);
    }
    let must_read = interest == Interest::Named
        || path.file_name().is_some_and(|name| name == native::LOG_FILE || name == timeline::FILE_NAME);
    if interest != Interest::Named
        && (transcripts::is_side_name(path) || path.to_string_lossy().ends_with(".marks.jsonl"))
    {
        return Ok(Kind::Unrelated);
    }
    let may_be_log = path
        .extension()
        .is_some_and(|extension| LOG_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)));
    let mut head = Vec::new();
    if let Err(error) = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)) {
        let may_be_call =
            must_read || path.extension().is_some_and(|extension| extension == "json" || extension == "jsonl");
        return if may_be_call { Err(FileError::io(path, &error)) } else { Ok(Kind::Unrelated) };
    }
    if sniff_is_audio(&head) {
        return Ok(Kind::Audio);
    }
    let head = String::from_utf8_lossy(&head);
    let head = head.trim_start_matches('\u{feff}').trim_start();
    if forced.is_none_or(|format| format == native::NAME) {
        // The usual log begins with `call_start`, and need not be read further until it is judged.
        if let Some(header) = native::header(head) {
            return Ok(native_log(path, Some(header)));
        }
    }
    if must_read || may_be_log || head.starts_with(['{', '[']) {
        read_whole(path, must_read, forced)
    } else {
        Ok(Kind::Unrelated)
    }
}

fn native_log(path: &Path, header: Option<Call>) -> Kind {
    let header = header.unwrap_or_default();
    let log = Log { path: path.to_owned(), format: native::NAME, parsed: None };
    Kind::Logs {
        calls: vec![Found { log, session_id: header.session_id, hint: header.recording }],
        companions: Vec::new(),
    }
}

fn read_whole(path: &Path, must_read: bool, forced: Option<&'static str>) -> Result<Kind> {
    let text = match read_text(path) {
        Err(_) if !must_read => return Ok(Kind::Unrelated),
        text => text?,
    };
    let opening = &text[..text.match_indices('\n').nth(PROBED_LINES).map_or(text.len(), |(at, _)| at)];
    let native = || Ok(native_log(path, native::header(&text)));
    if forced.map_or_else(
        || native::is_certain(opening),
        |format| format == native::NAME && (must_read || native::is_possible(opening)),
    ) {
        return native();
    }
    let document = Document::read(path);
    let importers = || formats::ALL.iter().filter(|importer| forced.is_none_or(|format| format == importer.name));
    if let Ok(document) = &document {
        if let Some(importer) =
            importers().find(|importer| (importer.probe)(document) || (forced.is_some() && must_read))
        {
            return logs(document, importer.name, (importer.companions)(document));
        }
        let is_timeline = document.values.first().is_some_and(timeline::probe);
        if forced.map_or(is_timeline, |format| format == timeline::NAME && (is_timeline || must_read)) {
            return logs(document, timeline::NAME, Vec::new());
        }
    }
    let named_as_log = path.file_name().is_some_and(|name| name == native::LOG_FILE);
    if forced.is_none() && (named_as_log || native::is_possible(opening)) {
        return native();
    }
    match document {
        Err(error) if must_read || formats::looks_like_export(&text) => Err(error),
        Ok(_) if must_read => Err(FileError::new(path, "not a call in any known format; name one with --input-format")),
        _ => Ok(Kind::Unrelated),
    }
}

fn logs(document: &Document, format: &'static str, companions: Vec<PathBuf>) -> Result<Kind> {
    let calls = read_document(document, format)?;
    let shares_file = calls.len() > 1;
    let found = |(call, number): (Call, usize)| Found {
        session_id: call
            .session_id
            .clone()
            .or_else(|| shares_file.then(|| format!("{}-{number}", super::name_of(&document.path)))),
        hint: call.recording.clone(),
        log: Log { path: document.path.clone(), format, parsed: shares_file.then(|| Arc::new(call)) },
    };
    Ok(Kind::Logs { calls: calls.into_iter().zip(1..).map(found).collect(), companions })
}
