//! What a call is known by.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use earwitness_model::files::{file_name, folder_of, openable, stem_of};
use earwitness_model::pattern::built_in;
use earwitness_model::source::Source;
use regex::{Captures, Regex};

use super::names::{self, Part};
use crate::homemade;

/// Marks are kept under the session id, so a change to this list would part calls from their marks.
const GENERIC_STEMS: [&str; 6] = ["call", "events", "audio", "recording", "log", "state_audio_timeline"];

/// Enough of an id to tell apart calls that would share a name.
const SHORT_ID_CHARS: usize = 8;
/// More small letters in a row than this are a word.
const LONGEST_RUN_IN_ID: usize = 5;

/// A UUID, or a long run of letters and digits with any prefix that platforms give their ids.
static LONG_ID: LazyLock<Regex> = LazyLock::new(|| {
    built_in(Regex::new(
        "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|(?:(?:sess|conv|call|RM|AJ)_)?(?<random>[[:alnum:]]{12,})",
    ))
});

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
    let mut calls_in: HashMap<&Path, usize> = HashMap::new();
    for source in sources.iter() {
        *calls_in.entry(&source.home).or_default() += 1;
    }
    let name = |source: &Source| readable_name(source, calls_in[source.home.as_path()] == 1);
    let names: Vec<Option<String>> = sources.iter().map(name).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in names.iter().flatten() {
        *uses.entry(name).or_default() += 1;
    }
    for (source, name) in sources.iter_mut().zip(&names) {
        let Some(name) = name else { continue };
        source.name =
            if uses[name.as_str()] == 1 { name.clone() } else { format!("{name} {}", short_id(&source.session_id)) };
    }
    // Ids that count the time may all begin alike.
    let mut ids_by_name: HashMap<String, HashSet<String>> = HashMap::new();
    for source in sources.iter() {
        ids_by_name.entry(source.name.clone()).or_default().insert(source.session_id.clone());
    }
    for source in sources.iter_mut().filter(|source| ids_by_name[&source.name].len() > 1) {
        source.name.clone_from(&source.session_id);
    }
    tell_namesakes_apart(sources);
}

/// Calls in folders of their own may all have a file of the same name.
fn tell_namesakes_apart(sources: &mut [Source]) {
    let mut homes: HashMap<String, HashSet<PathBuf>> = HashMap::new();
    for source in sources.iter() {
        homes.entry(source.name.clone()).or_default().insert(source.home.clone());
    }
    let is_named_by_a_file = |source: &Source| source.log.as_ref().is_none_or(|log| log.format == homemade::NAME);
    for source in sources.iter_mut().filter(|source| is_named_by_a_file(source) && homes[&source.name].len() > 1) {
        let folder = folder_name(&source.home).unwrap_or_default();
        let own = without_ids(&folder).unwrap_or_else(|| short_id(&folder));
        source.name = if names::parts(&source.name).is_empty() { own } else { format!("{own}/{}", source.name) };
    }
}

/// The start of the part of a session id that differs from call to call.
fn short_id(session_id: &str) -> String {
    let mut found = LONG_ID.captures_iter(session_id).filter(is_id);
    let id = found.next().and_then(|found| found.name("random").or(found.get(0))).map(|id| id.as_str());
    id.or(session_id.rsplit('_').next()).unwrap_or_default().chars().take(SHORT_ID_CHARS).collect()
}

fn is_id(found: &Captures) -> bool {
    found.name("random").is_none_or(|id| looks_random(id.as_str()))
}

fn readable_name(source: &Source, has_own_folder: bool) -> Option<String> {
    let (id, id_parts) = (&source.session_id, names::parts(&source.session_id));
    if !id_parts.is_empty() && without_ids(id).as_ref() == Some(id) {
        return None;
    }
    let log = source.log.as_ref();
    // A file that holds several calls names none of them.
    if log.is_some_and(|log| log.shares_file) {
        return without_ids(id);
    }
    // A file's name stands for the call where it has the id in it; `report.json` does not.
    let has_id = |stem: &String| names::parts(stem).iter().any(|part| id_parts.contains(part));
    let stem = log.map(|log| stem_of(&log.path));
    let folder = folder_name(&source.home);
    let candidates =
        [Some(id.clone()), folder.clone().filter(|_| has_own_folder), stem.clone().filter(has_id), folder, stem];
    candidates.iter().flatten().find_map(|name| without_ids(name))
}

/// The name without its UUIDs and platform ids; `None` when nothing that tells calls apart is left.
fn without_ids(name: &str) -> Option<String> {
    let rest =
        LONG_ID.replace_all(name, |found: &Captures| if is_id(found) { String::new() } else { found[0].to_owned() });
    let rest = if rest == name { name } else { rest.trim_matches(['-', '_', '.', ' ']) };
    names::parts(rest).iter().any(Part::is_readable).then(|| rest.to_owned())
}

/// Words in camel case change between small letters, capitals and digits far less often than an id does.
fn looks_random(id: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let runs = id.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).count();
    let has_long_word = id.split(|c: char| !c.is_ascii_lowercase()).any(|word| word.len() > LONGEST_RUN_IN_ID);
    let is_hex = id.bytes().skip(2).all(|byte| byte.is_ascii_hexdigit()) && runs > 2;
    is_hex || (3 * runs >= id.len() && !has_long_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_id_is_taken_from_the_id_wherever_that_stands() {
        assert_eq!(short_id("refill_CA24afb2b30adb28ae4ca250be7754b65a_dual"), "CA24afb2");
        assert_eq!(short_id("sess_DuddYIJsTH6fSEEfYdLpj"), "DuddYIJs");
    }

    #[test]
    fn ids_are_taken_out_of_a_name_and_words_stay() {
        for (name, rest) in [
            ("refill-605be7ff-3872-46f2-b6b4-d509876a8d79", Some("refill")),
            ("CA24afb2b30adb28ae4ca250be7754b65a_late_reply", Some("late_reply")),
            ("sess_DuddYIJsTH6fSEEfYdLpj", None),
            ("call_AppointmentRequest2", Some("call_AppointmentRequest2")),
            ("recordings", None),
        ] {
            assert_eq!(without_ids(name).as_deref(), rest, "{name}");
        }
    }
}
