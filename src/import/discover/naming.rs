//! What a call is known by.

use std::path::Path;

use crate::files::{file_name, folder_of, openable, stem_of};

/// Marks are kept under the session id, so a change to this list would part calls from their marks.
const GENERIC_STEMS: [&str; 6] = ["call", "events", "audio", "recording", "log", "state_audio_timeline"];

/// The session id of a call whose log gives none.
pub fn id_of_file(path: &Path) -> String {
    id_of(&stem_of(path), folder_of(path))
}

/// A stem that every call has says nothing, so the folder's name stands in.
pub fn id_of(stem: &str, folder: &Path) -> String {
    let is_generic = GENERIC_STEMS.iter().any(|generic| stem.eq_ignore_ascii_case(generic));
    is_generic.then(|| folder_name(folder)).flatten().unwrap_or_else(|| stem.to_owned())
}

fn folder_name(folder: &Path) -> Option<String> {
    Some(file_name(&openable(folder).canonicalize().ok()?)).filter(|name| !name.is_empty())
}
