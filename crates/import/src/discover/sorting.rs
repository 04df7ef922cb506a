//! Sorts the listed files by what they are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use earwitness_model::left_out::LeftOut;
use rayon::prelude::*;

use super::classify::{Classifier, FoundLog, Kind};
use super::naming::id_of_file;
use super::resemblance::Unreadable;
use super::walk::{Interest, Listing};
use crate::timeline;

pub const OTHER_FORM: &str = "it is another form of the same call";

#[derive(Default)]
pub struct SortedFiles {
    pub audio: Vec<PathBuf>,
    pub logs: Vec<FoundLog>,
    pub transcripts: Vec<FoundLog>,
    pub unreadable: Vec<Unreadable>,
    /// The files that the user asked for, by name, by folder, or through another file of the same export.
    asked_for: HashSet<PathBuf>,
    named: HashSet<PathBuf>,
    /// Those that are named as the words of one recording.
    pub side_files: Vec<PathBuf>,
    pub left_out: Vec<LeftOut>,
}

impl SortedFiles {
    pub fn of(listing: &Listing, classifier: &Classifier) -> Self {
        let kinds: Vec<(&PathBuf, Kind)> =
            listing.files.par_iter().map(|(path, &interest)| (path, classifier.classify(path, interest))).collect();
        let with_interest = |least: Interest| {
            listing.files.iter().filter(|(_, interest)| **interest >= least).map(|(path, _)| path.clone()).collect()
        };
        let mut sorted = Self {
            asked_for: with_interest(Interest::InFolder),
            named: with_interest(Interest::Named),
            ..Self::default()
        };
        let absorbed = sorted.absorb_companions(&kinds);
        for (path, kind) in kinds {
            match kind {
                _ if absorbed.contains(path) => {
                    sorted.left_out.push(LeftOut::harmless(path, "it is part of an export, which says what it uses"));
                }
                Kind::Audio => sorted.audio.push(path.clone()),
                Kind::Logs { calls, .. } => sorted.logs.extend(calls),
                Kind::Transcripts(transcripts) => sorted.transcripts.extend(transcripts),
                Kind::Unreadable(file) => sorted.unreadable.push(file),
                Kind::SideFile => sorted.side_files.push(path.clone()),
                Kind::LeftOut(file) => sorted.left_out.push(file),
            }
        }
        sorted.drop_superseded_reports();
        sorted
    }

    pub fn is_asked_for(&self, path: &Path) -> bool {
        self.asked_for.contains(path)
    }

    pub fn is_named(&self, path: &Path) -> bool {
        self.named.contains(path)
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
        let is_superseded = |found: &mut FoundLog| {
            if is_report(found) {
                wanted_logs.contains(&session_id(found))
            } else {
                !is_wanted(found) && wanted_reports.contains(&session_id(found))
            }
        };
        let superseded = self.logs.extract_if(.., is_superseded);
        self.left_out.extend(superseded.map(|found| LeftOut::harmless(&found.log.path, OTHER_FORM)));
    }
}

pub fn session_id(found: &FoundLog) -> String {
    found.seeker.session_id.clone().unwrap_or_else(|| id_of_file(&found.log.path))
}
