//! Sorts the listed files by what they are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::classify::{Classifier, FoundLog, Kind};
use super::naming::id_of_file;
use super::resemblance::Unreadable;
use super::walk::{Interest, Listing};
use crate::import::timeline;

#[derive(Default)]
pub struct SortedFiles {
    pub audio: Vec<PathBuf>,
    pub logs: Vec<FoundLog>,
    pub unreadable: Vec<Unreadable>,
    /// The files that the user asked for, by name, by folder, or through another file of the same export.
    asked_for: HashSet<PathBuf>,
}

impl SortedFiles {
    pub fn of(listing: &Listing, classifier: &Classifier) -> Self {
        let kinds: Vec<(&PathBuf, Kind)> =
            listing.files.par_iter().map(|(path, &interest)| (path, classifier.classify(path, interest))).collect();
        let asked_for = listing.files.iter().filter(|(_, interest)| **interest > Interest::Neighbour);
        let mut sorted = Self { asked_for: asked_for.map(|(path, _)| path.clone()).collect(), ..Self::default() };
        let absorbed = sorted.absorb_companions(&kinds);
        for (path, kind) in kinds.into_iter().filter(|(path, _)| !absorbed.contains(*path)) {
            match kind {
                Kind::Audio => sorted.audio.push(path.clone()),
                Kind::Logs { calls, .. } => sorted.logs.extend(calls),
                Kind::Unreadable(file) => sorted.unreadable.push(file),
                Kind::Attachment | Kind::Unrelated => {}
            }
        }
        sorted.drop_superseded_reports();
        sorted
    }

    pub fn is_asked_for(&self, path: &Path) -> bool {
        self.asked_for.contains(path)
    }

    /// The files that are read as part of another. Asking for one of them asks for that other.
    fn absorb_companions(&mut self, kinds: &[(&PathBuf, Kind)]) -> HashSet<PathBuf> {
        let mut absorbed = HashSet::new();
        for (path, kind) in kinds {
            let Kind::Logs { companions, .. } = kind else { continue };
            if companions.iter().any(|companion| self.is_asked_for(companion)) {
                self.asked_for.insert((*path).clone());
            }
            absorbed.extend(companions.iter().cloned());
        }
        absorbed
    }

    /// A log says more than a report made from it, unless only the report was asked for.
    fn drop_superseded_reports(&mut self) {
        let is_report = |found: &FoundLog| found.log.format == timeline::NAME;
        if !self.logs.iter().any(is_report) {
            return;
        }
        let is_wanted = |found: &FoundLog| self.asked_for.contains(&found.log.path);
        let (reports, logs): (Vec<_>, Vec<_>) =
            self.logs.iter().filter(|found| is_wanted(found)).partition(|found| is_report(found));
        let [wanted_reports, wanted_logs] =
            [reports, logs].map(|found| found.into_iter().map(session_id).collect::<HashSet<_>>());
        self.logs.retain(|found| {
            if is_report(found) {
                !wanted_logs.contains(&session_id(found))
            } else {
                is_wanted(found) || !wanted_reports.contains(&session_id(found))
            }
        });
    }
}

pub fn session_id(found: &FoundLog) -> String {
    found.seeker.session_id.clone().unwrap_or_else(|| id_of_file(&found.log.path))
}
