//! The `post_call_audio` webhook, which holds the whole recording as base64.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_model::call::{AudioFile, Call, Tap};
use earwitness_model::error::{FileError, Result};
use serde_json::Value;

use crate::document::Document;
use crate::formats::shared::{Json, records};

pub fn is_webhook(value: &Value) -> bool {
    value.has("conversation_id") && value.at("full_audio").is_string()
}

/// Gives each call its audio, from `document` or from a webhook beside it for one of `transcript_ids`.
pub fn attach(document: &Document, transcript_ids: &[&str], calls: &mut [Call]) {
    let own_ids = records(document, is_webhook).into_iter().filter_map(|webhook| webhook.text("conversation_id"));
    let mut files: HashMap<_, _> = own_ids.map(|id| (id, document.path.clone())).collect();
    files.extend(webhooks_beside(&document.path, transcript_ids));
    for call in calls {
        let Some(id) = call.session_id.clone() else { continue };
        if let Some(path) = files.get(id.as_str()).cloned() {
            call.recording.embedded = Some(AudioFile::packed(path.clone(), move || decode(&path, &id)));
            call.recording.tap = Some(Tap::Server);
        }
    }
}

fn decode(path: &Path, id: &str) -> Result<Vec<u8>> {
    let document = Document::read(path)?;
    let webhook = records(&document, is_webhook).into_iter().rfind(|webhook| webhook.at("conversation_id") == id);
    let payload = webhook.and_then(|webhook| webhook.text("full_audio"));
    payload
        .and_then(|payload| STANDARD.decode(payload.trim()).ok())
        .ok_or_else(|| FileError::new(path, "data.full_audio is not base64; save the webhook's body unchanged"))
}

/// The files beside `log` that hold only the audio of a conversation, each with that one of `ids`.
pub fn webhooks_beside<'a>(log: &Path, ids: &[&'a str]) -> Vec<(&'a str, PathBuf)> {
    if ids.is_empty() {
        return Vec::new();
    }
    let index = index_of(&log.with_file_name(""));
    let ids: HashSet<_> = ids.iter().copied().collect();
    let mut found: Vec<_> = ids.into_iter().filter_map(|id| Some((id, index.get(id)?.clone()))).collect();
    found.retain(|(_, path)| path != log);
    found.sort();
    found
}

/// A folder's audio webhooks, by the id of their conversation.
type WebhookIndex = Arc<HashMap<String, PathBuf>>;

/// Every transcript in a folder asks the same question, and looking into every file for each would be quadratic.
/// So an answer is kept: for a moment, lest a watched folder's new files be missed, and longer if it was slow to get.
fn index_of(folder: &Path) -> WebhookIndex {
    const SHORTEST_LIFE: Duration = Duration::from_millis(500);
    const LIFE_PER_SCAN_TIME: u32 = 20;
    static KEPT: LazyLock<Mutex<HashMap<PathBuf, (WebhookIndex, Instant)>>> = LazyLock::new(Mutex::default);

    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let started = Instant::now();
    if let Some((index, _)) = kept.get(folder).filter(|(_, expires)| started < *expires) {
        return index.clone();
    }
    let index = scan(folder);
    let life = SHORTEST_LIFE.max(started.elapsed() * LIFE_PER_SCAN_TIME);
    kept.insert(folder.to_owned(), (index.clone(), Instant::now() + life));
    index
}

fn scan(folder: &Path) -> WebhookIndex {
    let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let is_json = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).filter(is_json).collect();
    paths.sort();
    Arc::new(paths.into_iter().filter_map(|path| Some((audio_conversation_id(&path)?, path))).collect())
}

/// The conversation whose audio the file holds, if it holds nothing else.
fn audio_conversation_id(path: &Path) -> Option<String> {
    let text = path.is_file().then(|| both_ends(path).ok())??;
    if !text.contains("\"full_audio\"") || text.contains("\"transcript\"") {
        return None;
    }
    let (_, after_key) = text.split_once("\"conversation_id\"")?;
    after_key.split('"').nth(1).map(str::to_owned)
}

/// The text around the payload.
fn both_ends(path: &Path) -> std::io::Result<String> {
    const END_BYTES: u64 = 4096;
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(END_BYTES).read_to_end(&mut bytes)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END_BYTES)))?;
    file.take(END_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
