//! Gives each log its recording. Surer rules go first, over all logs, so a guess never takes another's audio.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use super::classify::Found;
use super::takes::{Take, stem_of};
use super::walk::folder_of;
use crate::audio::Media;
use crate::import::native;

/// A shorter session id could be part of any file's name by chance.
const DISTINCT_ID_LEN: usize = 8;

pub struct Pairing<'a> {
    logs: &'a [Found],
    takes: &'a [Take],
    /// By log.
    pub media: Vec<Option<Media>>,
    /// By take: the log that has it.
    pub owner: Vec<Option<usize>>,
}

fn index<K: Hash + Eq>(keys: impl Iterator<Item = (K, usize)>) -> HashMap<K, Vec<usize>> {
    let mut index: HashMap<K, Vec<usize>> = HashMap::new();
    keys.for_each(|(key, at)| index.entry(key).or_default().push(at));
    index
}

impl<'a> Pairing<'a> {
    pub fn of(logs: &'a [Found], takes: &'a [Take], partly_listed: &HashSet<PathBuf>) -> Self {
        let mut pairing = Self { logs, takes, media: vec![None; logs.len()], owner: vec![None; takes.len()] };
        let own_stem = |found: &Found| found.log.parsed.is_none().then(|| stem_of(&found.log.path));
        let folder = |found: &Found| folder_of(&found.log.path).to_owned();
        let place = |take: &Take| Some((take.folder.clone(), take.stem.to_lowercase()));
        pairing.by_hint();
        pairing.by_key(|found| Some((folder(found), own_stem(found)?.to_lowercase())), place);
        pairing.by_key(
            |found| found.log.path.ends_with(native::LOG_FILE).then(|| (folder(found), "call".to_owned())),
            place,
        );
        pairing.by_key(|found| Some((folder(found), found.session_id.as_ref()?.to_lowercase())), place);
        pairing.by_id_in_name();
        pairing.only_in_folder(partly_listed);
        let distinct = |stem: String| Some(stem).filter(|stem| !super::is_generic(stem));
        pairing.by_key(|found| distinct(own_stem(found)?), |take| distinct(take.stem.clone()));
        // The same stem may recur under each day's folder, with its partner next door.
        let above = |folder: &Path| folder_of(folder).to_owned();
        pairing.by_key(
            |found| Some((above(&folder(found)), distinct(own_stem(found)?)?)),
            |take| Some((above(&take.folder), take.stem.clone())),
        );
        pairing.by_key(|found| distinct(found.session_id.clone()?), |take| Some(take.stem.clone()));
        pairing
    }

    fn waiting(&self) -> Vec<usize> {
        (0..self.logs.len()).filter(|&log| self.media[log].is_none()).collect()
    }

    fn free(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.takes.len()).filter(|&take| self.owner[take].is_none())
    }

    fn join(&mut self, log: usize, take: usize) {
        self.media[log] = Some(self.takes[take].media.clone());
        self.owner[take] = Some(log);
    }

    fn by_hint(&mut self) {
        let mut by_real_path = None;
        for (log, found) in self.logs.iter().enumerate() {
            let mut hinted = found.hint.paths.iter().map(|path| folder_of(&found.log.path).join(path));
            let Some(file) = found.hint.embedded.clone().or_else(|| hinted.find(|path| path.is_file()).map(Into::into))
            else {
                continue;
            };
            let by_real_path = by_real_path.get_or_insert_with(|| {
                let files =
                    self.takes.iter().enumerate().flat_map(|(at, take)| take.files.iter().map(move |file| (file, at)));
                index(files.filter_map(|(file, at)| Some((file.canonicalize().ok()?, at))))
            });
            for &take in file.path.canonicalize().ok().and_then(|real| by_real_path.get(&real)).into_iter().flatten() {
                self.owner[take] = Some(log);
            }
            self.media[log] = Some(Media::One(file));
        }
    }

    /// Joins a log and a take that are alone in having their key.
    fn by_key<K: Hash + Eq>(&mut self, of_log: impl Fn(&Found) -> Option<K>, of_take: impl Fn(&Take) -> Option<K>) {
        let logs = index(self.waiting().into_iter().filter_map(|log| Some((of_log(&self.logs[log])?, log))));
        let takes = index(self.free().filter_map(|take| Some((of_take(&self.takes[take])?, take))));
        for (key, logs) in logs {
            if let ([log], Some([take])) = (&logs[..], takes.get(&key).map(Vec::as_slice)) {
                self.join(*log, *take);
            }
        }
    }

    /// Platforms name downloads after the call, and offer several: the stereo one is wanted.
    fn by_id_in_name(&mut self) {
        for log in self.waiting() {
            let Some(id) = self.logs[log].session_id.as_ref().filter(|id| id.len() >= DISTINCT_ID_LEN) else {
                continue;
            };
            let names_id = |stem: &str| {
                stem.match_indices(id.as_str()).any(|(at, _)| !stem[at + id.len()..].starts_with(char::is_alphanumeric))
            };
            let mut named: Vec<_> = self.free().filter(|&take| names_id(&self.takes[take].stem)).collect();
            named.sort_by_key(|&take| {
                ["stereo", "multi", "dual"].iter().any(|word| self.takes[take].stem.contains(word))
            });
            for take in named {
                self.join(log, take);
            }
        }
    }

    fn only_in_folder(&mut self, partly_listed: &HashSet<PathBuf>) {
        let logs = index(self.logs.iter().enumerate().map(|(log, found)| (folder_of(&found.log.path), log)));
        let takes = index(self.takes.iter().enumerate().map(|(at, take)| (take.folder.as_path(), at)));
        for (folder, logs) in logs.into_iter().filter(|(folder, _)| !partly_listed.contains(*folder)) {
            if let ([log], Some([take])) = (&logs[..], takes.get(folder).map(Vec::as_slice))
                && self.media[*log].is_none()
                && self.owner[*take].is_none()
            {
                self.join(*log, *take);
            }
        }
    }
}
