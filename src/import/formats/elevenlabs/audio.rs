//! The `post_call_audio` webhook, which holds the whole recording as base64.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::call::{AudioFile, Call, Tap};
use crate::error::{FileError, Result};
use crate::import::document::Document;
use crate::import::formats::shared::{Json, records};

pub fn is_webhook(value: &Value) -> bool {
    value.has("conversation_id") && value.at("full_audio").is_string()
}

/// Gives each call the audio that `document` holds for it.
pub fn attach(document: &Document, calls: &mut [Call]) -> Result<()> {
    let webhooks: HashMap<_, _> =
        records(document, is_webhook).into_iter().map(|hook| (hook.text("conversation_id"), hook)).collect();
    for call in calls {
        if let Some(payload) = webhooks.get(&call.session_id.as_deref()).and_then(|hook| hook.text("full_audio")) {
            let cause = "data.full_audio is not base64; save the webhook's body unchanged";
            let bytes = STANDARD.decode(payload.trim()).map_err(|_| FileError::new(&document.path, cause))?;
            call.recording.embedded = Some(AudioFile { path: document.path.clone(), bytes: Some(bytes.into()) });
            call.recording.tap = Some(Tap::Server);
        }
    }
    Ok(())
}

/// The files beside `log` that hold only the audio of one of its conversations.
pub fn webhooks_beside(log: &Path, ids: &[&str]) -> Vec<PathBuf> {
    // Looking into every file for every call would be quadratic, so in a large folder the name must have the id.
    const SMALL_FOLDER: usize = 100;
    let folder = log.with_file_name("");
    let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths
        .retain(|path| path != log && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")));
    let names_one = |text: &str| ids.iter().any(|id| text.contains(id));
    let is_small = paths.len() <= SMALL_FOLDER;
    paths.retain(|path| {
        let is_audio = |ends: String| {
            ends.contains("\"full_audio\"")
                && !ends.contains("\"transcript\"")
                && ids.iter().any(|id| ends.contains(&format!("\"{id}\"")))
        };
        !ids.is_empty()
            && (is_small || names_one(&path.to_string_lossy()))
            && path.is_file()
            && both_ends(path).is_ok_and(is_audio)
    });
    paths.sort();
    paths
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
