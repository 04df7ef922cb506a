//! Groups audio files into recordings: one file, copies of one, a file for each speaker, or a call and clips of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use earwitness_audio::must_be_converted;
use earwitness_model::call::Speaker;
use earwitness_model::files::{file_name, folder_of, has_extension, stem_of};
use earwitness_model::left_out::LeftOut;
use earwitness_model::source::Media;
use earwitness_model::text::{length, name_words};
use rayon::prelude::*;

use super::names::Name;
use super::sound::Sound;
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

/// What went into the agent and what came out, as benchmarks and Asterisk name a call's sides.
const DIRECTIONS: [(&str, Role); 4] =
    [("input", Role::Caller), ("in", Role::Caller), ("output", Role::Agent), ("out", Role::Agent)];
const CLIP_WORDS: [&str; 6] = ["turn", "clip", "chunk", "segment", "utterance", "reply"];
/// A recorder may stop one side this much sooner than the other.
const ORDINARY_DIFFERENCE_MS: i64 = 5000;
/// One party seldom speaks for more of a call than this.
const LEAST_LENGTH_PERCENT: i64 = 60;
pub const SAME_SOUND: &str = "its sound is in the call's recording";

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
    /// Those of its files that are not read.
    pub left_out: Vec<LeftOut>,
    /// The one party that `media` holds when the other's side is not on its clock, with a sentence that says so.
    pub only_side: Option<(Speaker, String)>,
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
    sound: Sound,
    layout: Layout,
    /// The word of its name that may say whose side it is.
    speaker: Option<String>,
}

impl AudioPath {
    fn role(&self) -> Option<Role> {
        self.speaker.as_deref().map(role_of)
    }

    /// `agent` and `caller` always name a side. Other words do so only beside the other side's file.
    fn is_surely_a_side(&self) -> bool {
        matches!(self.speaker.as_deref(), Some("agent" | "caller"))
    }

    /// The same stem in another format needs no listening to. One that cannot be decoded has been converted.
    fn is_copy_of(&self, best: &Self) -> bool {
        if stem_of(&self.path) == stem_of(&best.path) {
            must_be_converted(&self.path) || self.sound.is_as_long_as(&best.sound)
        } else {
            self.sound.is_copy_of(&best.sound)
        }
    }
}

fn role_of(word: &str) -> Role {
    DIRECTIONS.iter().find(|(direction, _)| *direction == word).map_or_else(|| Role::of(word), |(_, role)| *role)
}

pub fn group(audio: &[PathBuf], is_named: impl Fn(&Path) -> bool + Sync) -> Vec<RecordingFiles> {
    let mut groups: BTreeMap<(PathBuf, String), Vec<AudioPath>> = BTreeMap::new();
    for path in audio {
        let (place, file) = describe(path.clone());
        groups.entry(place).or_default().push(file);
    }
    let recordings =
        groups.into_par_iter().flat_map_iter(|((_, base), files)| recordings_among(&base, files, &is_named));
    without_clips(recordings.collect())
}

/// The folder and stem that a file shares with its copies and its other side, and what sets it apart from them.
fn describe(path: PathBuf) -> ((PathBuf, String), AudioPath) {
    let (stem, folder) = (stem_of(&path), folder_of(&path));
    let (mut base, mut last) = split_last_word(&stem);
    if FILLER_WORDS.contains(&last.as_str()) {
        (base, last) = split_last_word(base);
    }
    let (own_layout, folder_name) = (Layout::of_word(&last), file_name(folder));
    let speaker = Some(last).filter(|word| role_of(word) != Role::Unknown);
    let base = if speaker.is_some() || own_layout != Layout::Unstated { base } else { &stem };
    let folder_layout = Layout::of_word(&folder_name);
    let holds_copies = folder_layout != Layout::Unstated || FORMAT_FOLDERS.contains(&folder_name.as_str());
    let place = (if holds_copies { folder_of(folder) } else { folder }.to_owned(), base.to_owned());
    let layout = if own_layout == Layout::Unstated { folder_layout } else { own_layout };
    (place, AudioPath { sound: Sound::of_file(&path), path, layout, speaker })
}

fn split_last_word(stem: &str) -> (&str, String) {
    let (base, last) = stem.rsplit_once(SEPARATORS).unwrap_or((BARE_STEM, stem));
    (base, last.to_lowercase())
}

/// `files` have names that suggest one call. Each that proves to be no copy or side of the others is a call of its own.
fn recordings_among(base: &str, mut files: Vec<AudioPath>, is_named: impl Fn(&Path) -> bool) -> Vec<RecordingFiles> {
    if files.len() > 1 {
        // Two channels and then a lossless copy are the better evidence, unless the user named the other.
        let is_lossless = |path: &Path| has_extension(path, &["wav", "flac"]);
        files.sort_by_key(|AudioPath { path, sound, layout, speaker }| {
            let is_mono = sound.channels() == 1;
            (speaker.is_some(), !is_named(path), must_be_converted(path), is_mono, *layout, !is_lossless(path))
        });
    }
    let mut recordings = Vec::new();
    if let Some(sides) = sides(&files) {
        recordings.push(of_sides(base, &mut files, sides));
    }
    while !files.is_empty() {
        let best = files.remove(0);
        // A name that only ends in a role, as `angry_customer` does, is whole.
        let is_whole_name = |file: &AudioPath| file.speaker.is_some() && !file.is_surely_a_side();
        let is_copy = |file: &mut AudioPath| {
            (file.speaker == best.speaker && file.is_copy_of(&best))
                || (best.speaker.is_none() && file.is_surely_a_side() && best.sound.holds(&file.sound))
        };
        let copies: Vec<AudioPath> = files.extract_if(.., is_copy).collect();
        let stem = stem_of(&best.path);
        let base = if is_whole_name(&best) || !recordings.is_empty() { &stem } else { base };
        recordings.push(RecordingFiles::new(base, &stem, Media::One(best.path.into()), &copies));
    }
    recordings
}

/// The indexes of the agent's file and the caller's.
fn sides(files: &[AudioPath]) -> Option<[usize; 2]> {
    let named = (0..files.len()).filter(|&at| files[at].speaker.is_some());
    let found = [named.clone().rev().max_by_key(|&at| files[at].role())?, named.min_by_key(|&at| files[at].role())?];
    let [agent, caller] = found.map(|at| &files[at]);
    let names_directions = DIRECTIONS.iter().any(|(word, _)| agent.speaker.as_deref() == Some(word));
    let are_sides = agent.role() > caller.role()
        && agent.role() > Some(Role::Unknown)
        && ![agent, caller].iter().any(|side| side.sound.has_two_parties())
        // `check-in` and `check-out` are two calls, and a filter's output is a copy of its input.
        && (!names_directions || (agent.sound.is_as_long_as(&caller.sound) && agent.sound.begins_like(&caller.sound) != Some(true)));
    are_sides.then_some(found)
}

/// Takes the two sides out of `files`, with the copies of them and of their mix.
fn of_sides(base: &str, files: &mut Vec<AudioPath>, [agent, caller]: [usize; 2]) -> RecordingFiles {
    let [agent, caller] = [agent, caller].map(|at| &files[at]);
    let both = Media::Two { agent: agent.path.clone().into(), caller: caller.path.clone().into() };
    let (are_named_surely, longer_side) =
        (agent.is_surely_a_side() && caller.is_surely_a_side(), longer_side(agent, caller));
    let (sides, sound) = ([agent, caller].map(|side| stem_of(&side.path)), Sound::of(&both));
    let is_part = |file: &mut AudioPath| match file.speaker {
        Some(_) => sides.contains(&stem_of(&file.path)) || sound.holds(&file.sound),
        None => file.sound.is_copy_of(&sound) || file.sound.holds(&sound),
    };
    let parts: Vec<AudioPath> = files.extract_if(.., is_part).collect();
    // Sides that are shorter than the whole are each party's lines end to end. Those on its clock show more than a mix.
    let is_better = |whole: &&AudioPath| {
        longer_side.is_some() || !whole.sound.is_as_long_as(&sound) || (!are_named_surely && whole.sound.channels() > 1)
    };
    match (parts.iter().find(|file| file.speaker.is_none()).filter(is_better), longer_side.clone()) {
        (Some(whole), _) => {
            RecordingFiles::new(base, &stem_of(&whole.path), Media::One(whole.path.clone().into()), &parts)
        }
        (None, Some((path, speaker, why))) => RecordingFiles {
            only_side: Some((speaker, why)),
            ..RecordingFiles::new(base, base, Media::One(path.into()), &parts)
        },
        (None, None) => RecordingFiles::new(base, base, both, &parts),
    }
}

/// The longer side, if the other is far shorter. Such a file holds one party's lines end to end, and laid beside the
/// other it would counterfeit talk-over.
fn longer_side(agent: &AudioPath, caller: &AudioPath) -> Option<(PathBuf, Speaker, String)> {
    let mut sides =
        [(agent.sound.duration_ms()?, Speaker::Agent, agent), (caller.sound.duration_ms()?, Speaker::Caller, caller)];
    sides.sort_by_key(|(length_ms, ..)| Reverse(*length_ms));
    let [(long_ms, speaker, long), (short_ms, _, short)] = sides;
    let (short, kept, short_length, long_length) =
        (file_name(&short.path), file_name(&long.path), length(short_ms), length(long_ms));
    let why = format!(
        "{short} lasts {short_length} and {kept} {long_length}, so they are not on one clock and only {kept} was used"
    );
    (100 * short_ms < LEAST_LENGTH_PERCENT * long_ms && long_ms - short_ms > ORDINARY_DIFFERENCE_MS)
        .then(|| (long.path.clone(), speaker, why))
}

impl RecordingFiles {
    /// `parts` may include the files of `media`.
    fn new(base: &str, stem: &str, media: Media, parts: &[AudioPath]) -> Self {
        let mut files: Vec<PathBuf> = media.files().iter().map(|file| file.path.clone()).collect();
        let unread: Vec<PathBuf> =
            parts.iter().map(|part| part.path.clone()).filter(|path| !files.contains(path)).collect();
        let left_out = unread.iter().map(|path| LeftOut::harmless(path, SAME_SOUND)).collect();
        let folder = folder_of(&files[0]).to_owned();
        files.extend(unread);
        let (name, stem, base) = (Name::of(base, &folder), stem.to_owned(), base.to_owned());
        Self { folder, stem, base, name, media, carrier: None, files, left_out, only_side: None }
    }

    fn has_word(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        name_words(&stem_of(&self.files[0])).iter().any(|word| is_wanted(word))
    }

    fn is_named_as_a_clip(&self) -> bool {
        self.has_word(|word| CLIP_WORDS.contains(&word))
            || CLIP_WORDS.contains(&file_name(&self.folder).trim_end_matches('s'))
    }

    /// Whether its name says no more than "the call", so that its folder is the call's own.
    fn names_no_call(&self) -> bool {
        self.name.is_folders
    }
}

/// Beside a call's recording may lie a clip of each turn, one party's lines end to end, or another recorder's mix.
fn without_clips(mut recordings: Vec<RecordingFiles>) -> Vec<RecordingFiles> {
    let mut by_base: BTreeMap<(&Path, &str), usize> = BTreeMap::new();
    for (at, recording) in recordings.iter().enumerate() {
        by_base.entry((&recording.folder, if recording.names_no_call() { "" } else { &recording.base })).or_insert(at);
    }
    let whole_of = |part: &RecordingFiles| {
        let folders = part.folder.ancestors().take(if part.is_named_as_a_clip() { 2 } else { 1 });
        let bases = part.stem.match_indices(SEPARATORS).map(|(at, _)| &part.stem[..at]).chain([""]);
        folders
            .flat_map(|folder| bases.clone().map(move |base| (folder, base)))
            .find_map(|key| by_base.get(&key))
            .copied()
    };
    let mut candidates: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (at, recording) in recordings.iter().enumerate().filter(|(_, it)| !it.names_no_call() && it.files.len() == 1) {
        if let Some(whole) = whole_of(recording) {
            candidates.entry(whole).or_default().push(at);
        }
    }
    let found: Vec<(usize, usize, LeftOut)> = (candidates.into_par_iter())
        .flat_map_iter(|(whole, parts)| {
            let (recordings, sound) = (&recordings, Sound::of(&recordings[whole].media));
            parts
                .into_iter()
                .filter_map(move |at| Some((whole, at, as_clip(&recordings[at], &recordings[whole], &sound)?)))
        })
        .collect();
    for (whole, _, clip) in &found {
        recordings[*whole].files.push(clip.path.clone());
        recordings[*whole].left_out.push(clip.clone());
    }
    let clips: std::collections::HashSet<usize> = found.iter().map(|(_, at, _)| *at).collect();
    recordings.into_iter().enumerate().filter(|(at, _)| !clips.contains(at)).map(|(_, recording)| recording).collect()
}

fn as_clip(part: &RecordingFiles, whole: &RecordingFiles, whole_sound: &Sound) -> Option<LeftOut> {
    let (path, sound) = (&part.files[0], Sound::of(&part.media));
    let is_of_a_party = part.is_named_as_a_clip() || part.has_word(|word| Role::of(word) != Role::Unknown);
    // A mix cannot show more than the channels do.
    let may_be_its_mix =
        || whole.names_no_call() && whole_sound.channels() > 1 && whole_sound.is_about_as_long_as(&sound);
    if !(is_of_a_party || may_be_its_mix()) || sound.duration_ms().is_none() || sound.has_two_parties() {
        return None;
    }
    if whole_sound.holds(&sound) || (may_be_its_mix() && whole_sound.begins_like(&sound) != Some(false)) {
        return Some(LeftOut::harmless(path, SAME_SOUND));
    }
    part.is_named_as_a_clip()
        .then(|| LeftOut::missed(path, "it is named as a clip, and its sound is not in the call's recording"))
}
