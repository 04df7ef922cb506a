//! Gives each log or transcript its recording. Surer rules go first, over all files, so that a guess never takes
//! another's audio. Every rule looks its keys up in a table, so the work grows with the number of files.

mod nearest;
mod rules;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use earwitness_model::files::{folder_of, stem_of};
use earwitness_model::source::Rule;
use rules::{Key, Method, Reach, STEPS, Step};

use super::names::{Name, Part};
use super::recordings::{Layout, RecordingFiles};
use super::sound::Sound;

/// A shorter session id could be part of any file's name by chance.
const SHORTEST_DISTINCT_ID: usize = 8;
const LISTED_TIES: usize = 4;

/// A call's log or transcript, with as much of it as pairing needs.
#[derive(Clone, Debug, Default)]
pub struct Seeker {
    pub path: PathBuf,
    /// `None` when the file holds several calls, so that its name is no one call's.
    pub name: Option<Name>,
    pub session_id: Option<String>,
    /// The file that holds its audio by the log's own word, when that exists.
    pub declared: Option<PathBuf>,
    /// The stem of an audio file that a transcript's header mentions.
    pub mentioned: Option<String>,
    /// Whether being alone with a recording in a folder is reason enough.
    pub pairs_when_alone: bool,
}

impl Seeker {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), name: Some(Name::of_file(path)), pairs_when_alone: true, ..Self::default() }
    }

    fn stem(&self) -> Option<String> {
        self.name.as_ref().map(|_| stem_of(&self.path))
    }

    fn parts(&self) -> Option<&[Part]> {
        self.name.as_ref().map(|name| name.parts.as_slice())
    }
}

/// Whether one recording can be given to several files. It has one log, but its transcript may come in several forms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Exclusive,
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub recording: usize,
    pub rule: Rule,
}

/// Its lists are in the order of the seekers and recordings that it was made from.
pub struct Pairing {
    /// By seeker.
    pub pairs: Vec<Option<Pair>>,
    /// By seeker: the recordings that fit it equally well.
    pub ties: Vec<Vec<usize>>,
    /// By recording: the first seeker that took it, or passed it over as a lesser download of the same call.
    pub owners: Vec<Option<usize>>,
}

/// `partly_listed` are the folders in which nothing is known to be alone.
pub fn pair(
    seekers: &[Seeker],
    recordings: &[RecordingFiles],
    sharing: Sharing,
    partly_listed: &HashSet<PathBuf>,
) -> Pairing {
    let pairing = Pairing {
        pairs: vec![None; seekers.len()],
        ties: vec![Vec::new(); seekers.len()],
        owners: vec![None; recordings.len()],
    };
    let mut matcher = Matcher { seekers, recordings, sharing, partly_listed, pairing };
    matcher.by_declared_path();
    for step in STEPS {
        if matcher.has_work() {
            matcher.run(step);
        }
    }
    matcher.pairing
}

struct Matcher<'a> {
    seekers: &'a [Seeker],
    recordings: &'a [RecordingFiles],
    sharing: Sharing,
    partly_listed: &'a HashSet<PathBuf>,
    pairing: Pairing,
}

/// Seekers and recordings that have the same key.
#[derive(Default)]
struct Group {
    seekers: Vec<usize>,
    recordings: Vec<usize>,
}

impl Matcher<'_> {
    fn has_work(&self) -> bool {
        (0..self.seekers.len()).any(|at| self.is_waiting(at)) && (0..self.recordings.len()).any(|at| self.is_free(at))
    }

    fn is_waiting(&self, seeker: usize) -> bool {
        self.pairing.pairs[seeker].is_none() && self.seekers[seeker].declared.is_none()
    }

    fn is_free(&self, recording: usize) -> bool {
        self.sharing == Sharing::Shared || self.pairing.owners[recording].is_none()
    }

    fn join(&mut self, seeker: usize, recording: usize, rule: Rule) {
        self.pairing.pairs[seeker] = Some(Pair { recording, rule });
        self.pairing.ties[seeker].clear();
        self.pairing.owners[recording].get_or_insert(seeker);
    }

    fn run(&mut self, step: &Step) {
        match step.method {
            Method::SessionIdInName => self.by_session_id_in_name(),
            Method::Keys { reach, of_seeker, of_recording } => {
                for group in self.groups(step.rule, of_seeker, of_recording) {
                    for near in self.split_by_folder(&group, reach) {
                        self.settle(near, step.rule);
                    }
                }
            }
        }
    }

    fn by_declared_path(&mut self) {
        if self.seekers.iter().all(|seeker| seeker.declared.is_none()) {
            return;
        }
        let mut by_real_path = HashMap::new();
        for (at, recording) in self.recordings.iter().enumerate() {
            by_real_path.extend(recording.files.iter().filter_map(|file| Some((file.canonicalize().ok()?, at))));
        }
        for (at, seeker) in self.seekers.iter().enumerate() {
            let real_path = seeker.declared.as_ref().and_then(|path| path.canonicalize().ok());
            if let Some(&recording) = real_path.and_then(|path| by_real_path.get(&path)) {
                self.join(at, recording, Rule::Declared);
            }
        }
    }

    /// Platforms name downloads after the call, and offer several: the one with two channels is wanted.
    fn by_session_id_in_name(&mut self) {
        let ids = self.seekers.iter().filter_map(|seeker| seeker.session_id.as_deref());
        let ids: HashSet<&str> = ids.filter(|id| id.len() >= SHORTEST_DISTINCT_ID).collect();
        let mut named_after: HashMap<&str, Vec<usize>> = HashMap::new();
        for (at, recording) in self.recordings.iter().enumerate().filter(|(at, _)| self.is_free(*at)) {
            if let Some(id) = longest_id_in(&recording.stem, &ids) {
                named_after.entry(id).or_default().push(at);
            }
        }
        for (at, seeker) in self.seekers.iter().enumerate() {
            let downloads = seeker.session_id.as_deref().and_then(|id| named_after.get(id));
            if let Some(downloads) = downloads.filter(|downloads| self.is_waiting(at) && self.is_free(downloads[0])) {
                self.take_best_download(at, downloads);
            }
        }
    }

    fn take_best_download(&mut self, seeker: usize, downloads: &[usize]) {
        let layout = |recording: &usize| {
            let recording = &self.recordings[*recording];
            (downloads.len() > 1 && Sound::of(&recording.media).channels() == 1, Layout::of_stem(&recording.stem))
        };
        let best_layout = downloads.iter().map(layout).min();
        let best: Vec<usize> = downloads.iter().copied().filter(|at| Some(layout(at)) == best_layout).collect();
        for &download in downloads {
            self.pairing.owners[download].get_or_insert(seeker);
        }
        self.join(seeker, best[0], Rule::SessionId);
        if best.len() > 1 {
            self.pairing.ties[seeker] = best;
        }
    }

    /// A key that others have too is no evidence, so for a rule that needs a unique one, paired files count as well.
    fn groups(
        &self,
        rule: Rule,
        of_seeker: fn(&Seeker) -> Vec<Key>,
        of_recording: fn(&RecordingFiles) -> Vec<Key>,
    ) -> Vec<Group> {
        let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
        for (at, seeker) in
            self.seekers.iter().enumerate().filter(|(at, _)| rule.needs_unique() || self.is_waiting(*at))
        {
            for key in of_seeker(seeker) {
                let place = *places.entry(key).or_insert(groups.len());
                groups.resize_with(groups.len().max(place + 1), Group::default);
                groups[place].seekers.push(at);
            }
        }
        for (at, recording) in
            self.recordings.iter().enumerate().filter(|(at, _)| rule.needs_unique() || self.is_free(*at))
        {
            for &place in of_recording(recording).iter().filter_map(|key| places.get(key)) {
                groups[place].recordings.push(at);
            }
        }
        groups.retain(|group| !group.recordings.is_empty());
        groups
    }

    fn split_by_folder(&self, group: &Group, reach: Reach) -> Vec<Group> {
        let seekers = group.seekers.iter().map(|&at| (at, folder_of(&self.seekers[at].path)));
        let recordings = group.recordings.iter().map(|&at| (at, self.recordings[at].folder.as_path()));
        match reach {
            Reach::SameFolder => nearest::in_same_folder(seekers, recordings),
            Reach::Nearest => nearest::in_nearest_folder(seekers.collect(), &recordings.collect::<Vec<_>>()),
        }
    }

    fn settle(&mut self, Group { seekers, mut recordings }: Group, rule: Rule) {
        let is_partly_listed = self.partly_listed.contains(folder_of(&self.seekers[seekers[0]].path));
        if !self.are_one_call(&seekers, rule) || (rule == Rule::Alone && is_partly_listed) {
            return;
        }
        if !rule.needs_unique() {
            recordings.retain(|&at| self.is_free(at));
        }
        if !recordings.iter().all(|&at| self.is_free(at)) {
            return;
        }
        for seeker in seekers {
            match recordings[..] {
                _ if !self.is_waiting(seeker) => {}
                [recording] if !self.is_guess_from_folders(seeker, recording, rule) => {
                    self.join(seeker, recording, rule);
                }
                [_, _, ..] if rule.is_sure() || rule == Rule::Alone => {
                    self.pairing.ties[seeker] = recordings.iter().copied().take(LISTED_TIES).collect();
                }
                _ => {}
            }
        }
    }

    fn are_one_call(&self, seekers: &[usize], rule: Rule) -> bool {
        let parts = |at: &usize| self.seekers[*at].parts();
        let are_named_alike = || seekers.iter().all(|at| parts(at).is_some() && parts(at) == parts(&seekers[0]));
        seekers.len() == 1 || (self.sharing == Sharing::Shared && (!rule.needs_unique() || are_named_alike()))
    }

    /// `case-1/events.jsonl` and `tape-1/call.wav` are two calls, each in its own folder.
    fn is_guess_from_folders(&self, seeker: usize, recording: usize, rule: Rule) -> bool {
        let is_folders = self.seekers[seeker].name.as_ref().is_some_and(|name| name.is_folders);
        is_folders && self.recordings[recording].name.is_folders && !rule.is_sure() && rule != Rule::Alone
    }
}

/// The longest of `ids` that stands whole in `stem`, so that `rec-order-27-2` is not taken for `order-27`'s.
fn longest_id_in<'a>(stem: &str, ids: &HashSet<&'a str>) -> Option<&'a str> {
    let separators: Vec<(usize, &str)> = stem.match_indices(|c: char| !c.is_alphanumeric()).collect();
    let starts = separators.iter().map(|(at, separator)| at + separator.len()).chain([0]);
    let ends = separators.iter().map(|(at, _)| *at).chain([stem.len()]);
    let pieces = starts.flat_map(|start| ends.clone().filter_map(move |end| stem.get(start..end)));
    pieces.filter_map(|piece| ids.get(piece).copied()).max_by_key(|id| id.len())
}
