//! What a call is known by.

use std::collections::HashMap;
use std::path::Path;

use super::names::{self, Part};
use crate::files::{file_name, folder_of, openable, stem_of};
use crate::import::Source;

/// Marks are kept under the session id, so a change to this list would part calls from their marks.
const GENERIC_STEMS: [&str; 6] = ["call", "events", "audio", "recording", "log", "state_audio_timeline"];

/// Enough of an id to tell apart calls that would share a name.
const SHORT_ID_CHARS: usize = 8;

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

/// Names each call whose session id means nothing to a person after its files or their folder.
pub fn give_names(sources: &mut [Source]) {
    let names: Vec<Option<String>> = sources.iter().map(readable_name).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in names.iter().flatten() {
        *uses.entry(name).or_default() += 1;
    }
    for (source, name) in sources.iter_mut().zip(&names) {
        let Some(name) = name else { continue };
        let short_id: String = source.session_id.chars().take(SHORT_ID_CHARS).collect();
        source.name = if uses[name.as_str()] == 1 { name.clone() } else { format!("{name} {short_id}") };
    }
}

fn readable_name(source: &Source) -> Option<String> {
    let id_parts = names::parts(&source.session_id);
    let has_long_id = id_parts.iter().any(|part| matches!(part, Part::Id(_)));
    if !id_parts.is_empty() && !has_long_id {
        return None;
    }
    // A file that holds several calls names none of them.
    if source.log.as_ref().is_some_and(|log| log.shares_file) {
        return without_ids(&source.session_id);
    }
    let own_folder = || folder_name(&source.home).and_then(|name| without_ids(&name));
    let log_stem = || source.log.as_ref().and_then(|log| without_ids(&stem_of(&log.path)));
    let of_id = without_ids(&source.session_id);
    // A file's name stands for the call only where it has the id in it; `report.json` does not.
    let log_has_id = source
        .log
        .as_ref()
        .is_some_and(|log| names::parts(&stem_of(&log.path)).iter().any(|part| id_parts.contains(part)));
    of_id.or_else(|| log_stem().filter(|_| log_has_id)).or_else(own_folder).or_else(log_stem)
}

/// `None` when nothing that tells calls apart is left.
fn without_ids(name: &str) -> Option<String> {
    let mut rest = name.to_owned();
    for part in names::parts(name) {
        if let Part::Id(id) = part
            && let Some(at) = rest.to_ascii_lowercase().find(&id)
        {
            rest.replace_range(at..at + id.len(), "");
        }
    }
    let rest = rest.trim_matches(['-', '_', '.', ' ']);
    names::parts(rest).iter().any(Part::is_readable).then(|| rest.to_owned())
}
