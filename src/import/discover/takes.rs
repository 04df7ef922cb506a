//! Groups audio files into recordings: one file, or one for each speaker.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::walk::folder_of;
use crate::audio::Media;
use crate::call::Speaker;

/// One recording, with every file that is a copy or a part of it.
pub struct Take {
    pub folder: PathBuf,
    /// The files' stem without a speaker's name; `call` for a bare `agent.wav`.
    pub stem: String,
    pub media: Media,
    pub files: Vec<PathBuf>,
}

/// Files, each with the speaker that its name gives.
type Parts = Vec<(Option<Speaker>, PathBuf)>;

pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// `order-7.agent` is the agent's part of `order-7`.
fn split_speaker(stem: &str) -> (&str, Option<Speaker>) {
    let (base, last) = stem.rsplit_once(['.', '-', '_']).unwrap_or(("call", stem));
    match last.to_ascii_lowercase().as_str() {
        "agent" => (base, Some(Speaker::Agent)),
        "caller" => (base, Some(Speaker::Caller)),
        _ => (stem, None),
    }
}

pub fn group(audio: Vec<PathBuf>, is_named: impl Fn(&Path) -> bool) -> Vec<Take> {
    let mut groups: BTreeMap<(PathBuf, String), Parts> = BTreeMap::new();
    for path in audio {
        let stem = stem_of(&path);
        let (base, speaker) = split_speaker(&stem);
        groups.entry((folder_of(&path).to_owned(), base.to_owned())).or_default().push((speaker, path));
    }
    let take = |((folder, stem), mut files): ((PathBuf, String), Parts)| {
        // Of two copies, the lossless one is the better witness, unless the user named the other.
        let is_lossless =
            |path: &Path| path.extension().is_some_and(|ext| ext.eq_ignore_ascii_case("wav") || ext == "flac");
        files.sort_by_key(|(speaker, path)| (speaker.is_some(), !is_named(path), !is_lossless(path)));
        let part =
            |wanted| files.iter().find(|(speaker, _)| *speaker == Some(wanted)).map(|(_, path)| path.clone().into());
        let (stem, media) = match (part(Speaker::Agent), part(Speaker::Caller), files.first()?) {
            (Some(agent), Some(caller), _) => (stem, Media::Two { agent, caller }),
            (.., (_, path)) => (stem_of(path), Media::One(path.clone().into())),
        };
        Some(Take { folder, stem, media, files: files.into_iter().map(|(_, path)| path).collect() })
    };
    groups.into_iter().filter_map(take).collect()
}
