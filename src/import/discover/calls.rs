//! Puts logs and recordings together as calls, each with the doubts about it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::classify::FoundLog;
use super::naming::id_of;
use super::pairing::{Pair, Seeker, Sharing, pair};
use super::recordings::RecordingFiles;
use super::resemblance::{Resembles, Unreadable};
use super::sorting::{SortedFiles, session_id};
use crate::audio::Media;
use crate::error::FileError;
use crate::files::{file_name, folder_of};
use crate::import::native;
use crate::import::source::{Doubt, Source};

/// A call, which may have been put together only because its files lie beside one that was asked for.
struct FoundCall {
    source: Source,
    is_asked_for: bool,
}

pub struct Calls<'a> {
    files: &'a SortedFiles,
    recordings: &'a [RecordingFiles],
    /// Folders in which nothing is known to be alone.
    partly_listed: &'a HashSet<PathBuf>,
    found: Vec<FoundCall>,
    /// By recording: the call that has it.
    call_of: Vec<usize>,
    errors: Vec<FileError>,
}

impl<'a> Calls<'a> {
    /// A call for each log, and one for each recording that no log takes.
    pub fn of(files: &'a SortedFiles, recordings: &'a [RecordingFiles], partly_listed: &'a HashSet<PathBuf>) -> Self {
        let mut calls =
            Self { files, recordings, partly_listed, found: Vec::new(), call_of: Vec::new(), errors: Vec::new() };
        let seekers: Vec<Seeker> = files.logs.iter().map(|found| found.seeker.clone()).collect();
        let pairing = pair(&seekers, recordings, Sharing::Exclusive, &calls.folders_with_unknown_logs());
        for (at, found) in files.logs.iter().enumerate() {
            calls.add_log(found, pairing.pairs[at], &pairing.ties[at]);
        }
        for (recording, owner) in recordings.iter().zip(pairing.owners) {
            calls.add_recording(recording, owner);
        }
        calls
    }

    /// A recording there may be the unreadable log's, so the other log is not alone with it.
    fn folders_with_unknown_logs(&self) -> HashSet<PathBuf> {
        let is_a_call = |file: &&Unreadable| matches!(file.resembles, Resembles::Export | Resembles::Call);
        let folders = self.files.unreadable.iter().filter(is_a_call).map(|file| folder_of(&file.error.path).to_owned());
        folders.chain(self.partly_listed.iter().cloned()).collect()
    }

    fn add_log(&mut self, found: &FoundLog, pair: Option<Pair>, tie: &[usize]) {
        let own_audio = found.hint.embedded.clone().or(found.seeker.declared.clone().map(Into::into));
        let paired = pair.map(|pair| &self.recordings[pair.recording].media);
        let doubts = match &own_audio {
            Some(_) => Vec::new(),
            None => self.tie_doubt(&found.log.path, tie).into_iter().chain(stand_in_doubt(found, paired)).collect(),
        };
        let source = Source {
            carrier: None,
            session_id: session_id(found),
            log: Some(found.log.clone()),
            media: own_audio.map(Media::One).or(paired.cloned()),
            home: folder_of(&found.log.path).to_owned(),
            doubts,
        };
        self.found.push(FoundCall { source, is_asked_for: self.files.is_asked_for(&found.log.path) });
    }

    fn tie_doubt(&self, log: &Path, tie: &[usize]) -> Option<Doubt> {
        let names: Vec<String> = tie.iter().map(|&at| self.recordings[at].files[0].display().to_string()).collect();
        let (log, names) = (file_name(log), names.join(" and "));
        (!tie.is_empty()).then(|| Doubt::Pairing(format!("{names} fit {log} equally; choose one with --recording")))
    }

    fn add_recording(&mut self, recording: &RecordingFiles, owner: Option<usize>) {
        let call = owner.unwrap_or(self.found.len());
        if owner.is_none() {
            let source = Source {
                carrier: None,
                session_id: id_of(&recording.stem, &recording.folder),
                log: None,
                media: Some(recording.media.clone()),
                home: recording.folder.clone(),
                doubts: Vec::new(),
            };
            self.found.push(FoundCall { source, is_asked_for: false });
        }
        self.found[call].is_asked_for |= recording.files.iter().any(|file| self.files.is_asked_for(file));
        self.call_of.push(call);
    }

    /// Makes each unreadable file a doubt about its recording's call, an error, or both.
    pub fn add_unreadable_files(&mut self) {
        let seeker = |file: &Unreadable| Seeker {
            pairs_when_alone: file.resembles != Resembles::Transcript,
            ..Seeker::new(&file.error.path)
        };
        let seekers: Vec<Seeker> = self.files.unreadable.iter().map(seeker).collect();
        let pairing = pair(&seekers, self.recordings, Sharing::Shared, self.partly_listed);
        for (file, pair) in self.files.unreadable.iter().zip(pairing.pairs) {
            let source = pair.map(|pair| &mut self.found[self.call_of[pair.recording]].source);
            let lacking = source.filter(|source| source.log.is_none() || file.resembles == Resembles::Call);
            let is_error = match file.resembles {
                Resembles::Export => true,
                Resembles::Call => lacking.is_none(),
                Resembles::Log | Resembles::Transcript => false,
            };
            if is_error && self.files.is_asked_for(&file.error.path) {
                self.errors.push(file.error.clone());
            }
            if let Some(source) = lacking {
                source.doubts.push(Doubt::Unreadable(file.error.clone()));
            }
        }
    }

    /// The calls that were asked for, in the order of their paths, and the files that could not be read.
    pub fn finish(self) -> (Vec<Source>, Vec<FileError>) {
        let mut sources: Vec<Source> =
            self.found.into_iter().filter(|call| call.is_asked_for).map(|call| call.source).collect();
        sources.sort_by_cached_key(|source| source.path().to_owned());
        (sources, self.errors)
    }
}

/// The log declares a recording that is missing, and a file of another name was paired with it.
fn stand_in_doubt(found: &FoundLog, paired: Option<&Media>) -> Option<Doubt> {
    // An export's paths are only where its platform usually puts the audio.
    let declared = found.hint.paths.first().filter(|_| found.log.format == native::NAME)?;
    let used = &paired?.files()[0].path;
    (declared.file_name() != used.file_name()).then(|| {
        let (log, declared, used) = (file_name(&found.log.path), declared.display(), file_name(used));
        Doubt::Pairing(format!(
            "{log} names {declared}, which is missing, so {used} was used; confirm it with --recording"
        ))
    })
}
