//! The rules by which a file finds its recording, surest first.

use earwitness_model::source::Rule;

use super::Seeker;
use crate::discover::names::{self, Part};
use crate::discover::recordings::RecordingFiles;
use crate::native;

#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Clone, Copy)]
pub enum Reach {
    SameFolder,
    /// Anywhere in the opened tree, the nearest first.
    Nearest,
}

pub enum Method {
    SessionIdInName,
    /// The files have a key in common.
    Keys {
        reach: Reach,
        of_seeker: fn(&Seeker) -> Vec<Key>,
        of_recording: fn(&RecordingFiles) -> Vec<Key>,
    },
}

pub struct Step {
    pub rule: Rule,
    pub method: Method,
}

const fn by_keys(
    rule: Rule,
    reach: Reach,
    of_seeker: fn(&Seeker) -> Vec<Key>,
    of_recording: fn(&RecordingFiles) -> Vec<Key>,
) -> Step {
    Step { rule, method: Method::Keys { reach, of_seeker, of_recording } }
}

/// For files that declare no recording.
pub const STEPS: &[Step] = &[
    by_keys(Rule::SameStem, Reach::SameFolder, |seeker| text(seeker.stem()), stems),
    by_keys(Rule::SameName, Reach::SameFolder, usual_recording_name, stems),
    by_keys(Rule::SessionId, Reach::SameFolder, |seeker| text(seeker.session_id.clone()), stems),
    Step { rule: Rule::SessionId, method: Method::SessionIdInName },
    by_keys(Rule::SameName, Reach::SameFolder, |seeker| of_name(seeker, whole), |audio| whole(&audio.name.parts)),
    by_keys(Rule::Alone, Reach::SameFolder, folder_if_it_counts, |_| whole(&[])),
    by_keys(Rule::SameStem, Reach::Nearest, |seeker| distinctive(seeker.stem()), stems),
    by_keys(Rule::SessionId, Reach::Nearest, |seeker| distinctive(seeker.session_id.clone()), stems),
    by_keys(Rule::SameName, Reach::Nearest, |seeker| of_name(seeker, whole), |audio| whole(&audio.name.parts)),
    by_keys(Rule::SharedId, Reach::Nearest, |seeker| of_name(seeker, ids), |audio| ids(&audio.name.parts)),
    by_keys(Rule::Mentioned, Reach::Nearest, |seeker| distinctive(seeker.mentioned.clone()), stems),
    by_keys(Rule::SharedTime, Reach::Nearest, |seeker| of_name(seeker, times), |audio| times(&audio.name.parts)),
    by_keys(Rule::Suffix, Reach::Nearest, |seeker| of_name(seeker, prefixes), |audio| whole(&audio.name.parts)),
    by_keys(Rule::Suffix, Reach::Nearest, |seeker| of_name(seeker, whole), |audio| prefixes(&audio.name.parts)),
    by_keys(Rule::SharedWords, Reach::Nearest, |seeker| of_name(seeker, readable), |audio| readable(&audio.name.parts)),
    by_keys(Rule::SharedNumber, Reach::Nearest, |seeker| of_name(seeker, number), |audio| number(&audio.name.parts)),
    by_keys(Rule::SharedWords, Reach::Nearest, |seeker| of_name(seeker, words), |audio| unnumbered(&audio.name.parts)),
    by_keys(Rule::SharedWords, Reach::Nearest, |seeker| of_name(seeker, unnumbered), |audio| words(&audio.name.parts)),
];

fn text(text: Option<String>) -> Vec<Key> {
    text.map(|text| Key::Text(text.to_lowercase())).into_iter().collect()
}

/// A stem that every call has, such as `call`, says nothing outside its folder.
fn distinctive(stem: Option<String>) -> Vec<Key> {
    text(stem.filter(|stem| !names::parts(stem).is_empty()))
}

fn stems(recording: &RecordingFiles) -> Vec<Key> {
    let base = Some(recording.base.clone()).filter(|base| *base != recording.stem);
    text(Some(recording.stem.clone())).into_iter().chain(text(base)).collect()
}

fn usual_recording_name(seeker: &Seeker) -> Vec<Key> {
    text(seeker.path.ends_with(native::LOG_FILE).then(|| "call".to_owned()))
}

/// Everything in a folder has this one key.
fn folder_if_it_counts(seeker: &Seeker) -> Vec<Key> {
    if seeker.pairs_when_alone { whole(&[]) } else { Vec::new() }
}

fn of_name(seeker: &Seeker, keys: fn(&[Part]) -> Vec<Key>) -> Vec<Key> {
    seeker.parts().map(keys).unwrap_or_default()
}

fn whole(parts: &[Part]) -> Vec<Key> {
    vec![Key::Parts(parts.to_vec())]
}

/// The name itself is among them, so that a file of exactly that name keeps a longer one from being unique.
fn prefixes(parts: &[Part]) -> Vec<Key> {
    (1..=parts.len()).rev().flat_map(|length| whole(&parts[..length])).collect()
}

fn each(parts: &[Part], is_wanted: fn(&Part) -> bool) -> impl Iterator<Item = Key> {
    parts.iter().filter(move |part| is_wanted(part)).map(|part| Key::Parts(vec![part.clone()]))
}

fn ids(parts: &[Part]) -> Vec<Key> {
    each(parts, |part| matches!(part, Part::Id(_))).collect()
}

fn times(parts: &[Part]) -> Vec<Key> {
    each(parts, |part| matches!(part, Part::Time(_))).collect()
}

/// The first number counts the calls; a later one counts attempts.
fn number(parts: &[Part]) -> Vec<Key> {
    each(parts, |part| matches!(part, Part::Number(_))).take(1).collect()
}

/// A recording is often saved a moment after its transcript, or under an id of its own.
fn readable(parts: &[Part]) -> Vec<Key> {
    let readable: Vec<Part> = parts.iter().filter(|part| part.is_readable()).cloned().collect();
    if readable.is_empty() { Vec::new() } else { whole(&readable) }
}

fn words(parts: &[Part]) -> Vec<Key> {
    readable(&parts.iter().filter(|part| matches!(part, Part::Word(_))).cloned().collect::<Vec<_>>())
}

/// Only one of two names may have a number: `refill-1` is not `refill-2`'s.
fn unnumbered(parts: &[Part]) -> Vec<Key> {
    if number(parts).is_empty() { words(parts) } else { Vec::new() }
}
