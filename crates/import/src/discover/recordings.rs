//! Groups audio files into recordings: one file, copies of one, or a file for each speaker.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use earwitness_audio::must_be_converted;
use earwitness_model::files::{file_name, folder_of, has_extension, stem_of};
use earwitness_model::source::Media;

use super::names::Name;
use crate::labels::Role;

const SEPARATORS: [char; 4] = ['.', '-', '_', ' '];
const TWO_CHANNEL_WORDS: [&str; 5] = ["stereo", "dual", "multi", "multichannel", "2ch"];
const ONE_CHANNEL_WORDS: [&str; 5] = ["mono", "mix", "mixed", "combined", "1ch"];
/// They follow the word that matters, as in `agent-side` and `dual_channel`.
const FILLER_WORDS: [&str; 6] = ["side", "track", "channel", "only", "leg", "audio"];
/// Folders that hold the same recordings in another form.
const FORMAT_FOLDERS: [&str; 4] = ["wav", "mp3", "ogg", "flac"];
/// The stem of a file that is named only for its speaker or its layout.
const BARE_STEM: &str = "call";

/// One recording, with every file that is a copy or a part of it.
pub struct RecordingFiles {
    pub folder: PathBuf,
    /// Without a speaker's name.
    pub stem: String,
    /// The stem without a word for the layout either.
    pub base: String,
    pub name: Name,
    pub media: Media,
    /// A second recording of the call, from the carrier.
    pub carrier: Option<Media>,
    pub files: Vec<PathBuf>,
}

/// What a name says of a file's channels. The better evidence comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    TwoChannels,
    Unstated,
    OneChannel,
}

impl Layout {
    fn of_word(word: &str) -> Self {
        match word.to_lowercase().as_str() {
            word if TWO_CHANNEL_WORDS.contains(&word) => Self::TwoChannels,
            word if ONE_CHANNEL_WORDS.contains(&word) => Self::OneChannel,
            _ => Self::Unstated,
        }
    }

    pub fn of_stem(stem: &str) -> Self {
        stem.split(SEPARATORS).map(Self::of_word).find(|&layout| layout != Self::Unstated).unwrap_or(Self::Unstated)
    }
}

struct AudioPath {
    path: PathBuf,
    layout: Layout,
    /// The word of its name that may say whose side it is.
    speaker: Option<String>,
}

impl AudioPath {
    fn role(&self) -> Option<Role> {
        self.speaker.as_deref().map(Role::of)
    }

    /// `agent` and `caller` always name a side. Other words do so only beside the other side's file.
    fn is_surely_a_side(&self) -> bool {
        matches!(self.speaker.as_deref(), Some("agent" | "caller"))
    }
}

pub fn group(audio: &[PathBuf], is_named: impl Fn(&Path) -> bool) -> Vec<RecordingFiles> {
    let mut groups: BTreeMap<(PathBuf, String), Vec<AudioPath>> = BTreeMap::new();
    for path in audio {
        let (place, file) = describe(path.clone());
        groups.entry(place).or_default().push(file);
    }
    let mut recordings = Vec::new();
    for ((_, base), mut files) in groups {
        // Of two copies, the lossless one is the better evidence, unless the user named the other.
        let is_lossless = |path: &Path| has_extension(path, &["wav", "flac"]);
        files.sort_by_key(|AudioPath { path, layout, speaker }| {
            (speaker.is_some(), !is_named(path), must_be_converted(path), *layout, !is_lossless(path))
        });
        if sides(&files).is_none() {
            let others = files.extract_if(.., |file| file.speaker.is_some() && !file.is_surely_a_side());
            recordings.extend(group_by_whole_stem(others.collect()));
        }
        recordings.extend(recording(base, files));
    }
    recordings
}

fn group_by_whole_stem(files: Vec<AudioPath>) -> impl Iterator<Item = RecordingFiles> {
    let mut groups: BTreeMap<String, Vec<AudioPath>> = BTreeMap::new();
    for file in files {
        groups.entry(stem_of(&file.path)).or_default().push(AudioPath { speaker: None, ..file });
    }
    groups.into_iter().filter_map(|(stem, files)| recording(stem, files))
}

/// The folder and stem that a file shares with its copies and its other side, and what sets it apart from them.
fn describe(path: PathBuf) -> ((PathBuf, String), AudioPath) {
    let (stem, folder) = (stem_of(&path), folder_of(&path));
    let (mut base, mut last) = split_last_word(&stem);
    if FILLER_WORDS.contains(&last.as_str()) {
        (base, last) = split_last_word(base);
    }
    let (own_layout, folder_name) = (Layout::of_word(&last), file_name(folder));
    let speaker = Some(last).filter(|word| Role::of(word) != Role::Unknown);
    let base = if speaker.is_some() || own_layout != Layout::Unstated { base } else { &stem };

    let folder_layout = Layout::of_word(&folder_name);
    let holds_copies = folder_layout != Layout::Unstated || FORMAT_FOLDERS.contains(&folder_name.as_str());
    let place = (if holds_copies { folder_of(folder) } else { folder }.to_owned(), base.to_owned());
    let layout = if own_layout == Layout::Unstated { folder_layout } else { own_layout };
    (place, AudioPath { path, layout, speaker })
}

fn split_last_word(stem: &str) -> (&str, String) {
    let (base, last) = stem.rsplit_once(SEPARATORS).unwrap_or((BARE_STEM, stem));
    (base, last.to_lowercase())
}

/// The agent's file and the caller's.
fn sides(files: &[AudioPath]) -> Option<(&AudioPath, &AudioPath)> {
    let sides = files.iter().filter(|file| file.speaker.is_some());
    let (agent, caller) = (sides.clone().rev().max_by_key(|file| file.role())?, sides.min_by_key(|file| file.role())?);
    (agent.role() > caller.role() && agent.role() > Some(Role::Unknown)).then_some((agent, caller))
}

/// `files` are best first.
fn recording(base: String, files: Vec<AudioPath>) -> Option<RecordingFiles> {
    let best = files.first()?;
    // Sides under other names are often just one party's lines end to end, so a whole recording is safer.
    let has_whole = best.speaker.is_none();
    let sides =
        sides(&files).filter(|(agent, caller)| !has_whole || (agent.is_surely_a_side() && caller.is_surely_a_side()));
    let (stem, media) = match sides {
        Some((agent, caller)) => {
            (base.clone(), Media::Two { agent: agent.path.clone().into(), caller: caller.path.clone().into() })
        }
        None => (stem_of(&best.path), Media::One(best.path.clone().into())),
    };
    let folder = folder_of(&best.path).to_owned();
    let (name, files) = (Name::of(&base, &folder), files.into_iter().map(|file| file.path).collect());
    Some(RecordingFiles { folder, stem, base, name, media, carrier: None, files })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The files on which each recording is judged: one, or the caller's and the agent's.
    fn judged(names: &[&str]) -> Vec<String> {
        let recordings = group(&names.iter().map(PathBuf::from).collect::<Vec<_>>(), |_| false);
        let files =
            |media: &Media| media.files().iter().map(|file| file.path.display().to_string()).collect::<Vec<_>>();
        recordings.iter().map(|recording| files(&recording.media).join(" + ")).collect()
    }

    #[test]
    fn of_several_copies_two_channels_and_then_lossless_are_chosen() {
        assert_eq!(judged(&["a.mp3", "a.wav"]), ["a.wav"]);
        assert_eq!(judged(&["a.wav", "a_dual.mp3", "b-mono.wav", "b.mp3"]), ["a_dual.mp3", "b.mp3"]);
        assert_eq!(judged(&["mono/a.wav", "stereo/a.wav"]), ["stereo/a.wav"]);
    }

    #[test]
    fn a_file_for_each_side_is_one_recording() {
        assert_eq!(judged(&["agent.wav", "call.wav", "caller.wav"]), ["caller.wav + agent.wav"]);
        assert_eq!(judged(&["agent-side.mp3", "patient-side.mp3"]), ["patient-side.mp3 + agent-side.mp3"]);
        assert_eq!(judged(&["7_agent.wav", "7_bot.wav"]), ["7_bot.wav + 7_agent.wav"]);
        assert_eq!(judged(&["7_agent.wav", "7_user.wav", "7.wav"]), ["7.wav"]);
    }

    #[test]
    fn a_name_that_only_ends_in_a_role_is_its_own_recording() {
        let names = ["angry_customer.mp3", "angry_patient.mp3", "angry.mp3"];
        assert_eq!(judged(&names), names);
    }
}
