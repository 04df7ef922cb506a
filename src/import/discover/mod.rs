//! Finds the calls under the paths that the user named, reading as little as it can.

mod classify;
mod pair;
mod takes;
mod walk;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use classify::{Found, Kind, classify};
use pair::Pairing;
use rayon::prelude::*;
pub use walk::{CLIPS_FOLDER, openable};
use walk::{Interest, Listing, folder_of};

use super::source::Source;
use super::timeline;
use crate::error::FileError;
use crate::panics::contained;

#[derive(Default)]
pub struct Discovery {
    pub sources: Vec<Source>,
    /// Files that are, or may be, calls and cannot be read.
    pub errors: Vec<FileError>,
}

pub fn discover(paths: &[PathBuf], forced_format: Option<&'static str>) -> Discovery {
    let mut listing = Listing::of(paths);
    let mut errors = std::mem::take(&mut listing.errors);
    let mut kinds: Vec<_> = (listing.files.par_iter())
        .map(|(path, &interest)| (path, interest, contained(path, || classify(path, interest, forced_format))))
        .collect();
    // Asking for any file of a bundle asks for its call.
    let is_asked_for = |path: &Path| listing.files.get(path).is_some_and(|&interest| interest > Interest::Neighbour);
    let (mut absorbed, mut asked_through_companion) = (HashSet::new(), HashSet::new());
    for (path, _, kind) in &kinds {
        if let Ok(Kind::Logs { companions, .. }) = kind {
            absorbed.extend(companions.iter().cloned());
            asked_through_companion.extend(companions.iter().any(|file| is_asked_for(file)).then_some(path.as_path()));
        }
    }
    kinds.retain(|(path, ..)| !absorbed.contains(*path));

    let (mut logs, mut audio, mut unreadable_in) = (Vec::new(), Vec::new(), HashSet::new());
    for (path, interest, kind) in kinds {
        match kind {
            Ok(Kind::Audio) => audio.push(path.clone()),
            Ok(Kind::Logs { calls, .. }) => logs.extend(calls),
            Err(error) if interest > Interest::Neighbour => {
                unreadable_in.insert(folder_of(path).to_owned());
                errors.push(error);
            }
            Ok(Kind::Unrelated) | Err(_) => {}
        }
    }
    let wants =
        |found: &Found| is_asked_for(&found.log.path) || asked_through_companion.contains(found.log.path.as_path());
    drop_superseded_timelines(&mut logs, wants);
    let takes = takes::group(audio, |path| listing.files.get(path) == Some(&Interest::Named));
    unreadable_in.extend(listing.partial.iter().cloned());
    let Pairing { media, owner, .. } = Pairing::of(&logs, &takes, &unreadable_in);

    let (mut sources, mut asked_through_audio) = (Vec::new(), HashSet::new());
    for (take, owner) in takes.iter().zip(owner).filter(|(take, _)| take.files.iter().any(|file| is_asked_for(file))) {
        match owner {
            Some(log) => drop(asked_through_audio.insert(log)),
            None => sources.push(Source {
                session_id: name(&take.stem, &take.folder),
                log: None,
                media: Some(take.media.clone()),
                home: take.folder.clone(),
                doubts: Vec::new(),
            }),
        }
    }
    for (index, (found, media)) in logs.into_iter().zip(media).enumerate() {
        if wants(&found) || asked_through_audio.contains(&index) {
            let (session_id, home) = (session_id(&found), folder_of(&found.log.path).to_owned());
            sources.push(Source { session_id, log: Some(found.log), media, home, doubts: Vec::new() });
        }
    }
    sources.sort_by_cached_key(|source| source.path().to_owned());
    Discovery { sources, errors }
}

/// A log says more than a timeline made from it.
fn drop_superseded_timelines(logs: &mut Vec<Found>, is_wanted: impl Fn(&Found) -> bool) {
    let is_timeline = |found: &Found| found.log.format == timeline::NAME;
    if logs.iter().any(is_timeline) {
        let ids = |wanted: bool| -> HashSet<_> {
            logs.iter().filter(|found| is_wanted(found) && is_timeline(found) != wanted).map(session_id).collect()
        };
        let (logged, asked_as_timeline) = (ids(true), ids(false));
        logs.retain(|found| {
            let id = session_id(found);
            if is_timeline(found) {
                !logged.contains(&id)
            } else {
                is_wanted(found) || !asked_as_timeline.contains(&id)
            }
        });
    }
}

fn session_id(found: &Found) -> String {
    found.session_id.clone().filter(|id| !id.trim().is_empty()).unwrap_or_else(|| name_of(&found.log.path))
}

fn name_of(path: &Path) -> String {
    name(&takes::stem_of(path), folder_of(path))
}

/// A stem that every call has says nothing, so the folder names the call.
fn name(stem: &str, folder: &Path) -> String {
    let folder_name = || Some(openable(folder).canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
    is_generic(stem).then(folder_name).flatten().unwrap_or_else(|| stem.to_owned())
}

fn is_generic(stem: &str) -> bool {
    ["call", "events", "audio", "recording", "log", "state_audio_timeline"]
        .iter()
        .any(|generic| stem.eq_ignore_ascii_case(generic))
}
