//! Puts logs and recordings together as calls, each with the doubts about it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use earwitness_model::files::{file_name, folder_of};
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::source::{Media, Rule, Source};

use super::Discovery;
use super::classify::FoundLog;
use super::naming::id_of;
use super::pairing::{Pair, Seeker, Sharing, pair};
use super::recordings::{RecordingFiles, SAME_SOUND};
use super::resemblance::{Resembles, Unreadable};
use super::sorting::{SortedFiles, session_id};
use super::sound::Sound;
use crate::{homemade, native};

/// A call, which may have been put together only because its files lie beside one that was asked for.
pub struct FoundCall {
    pub source: Source,
    pub is_asked_for: bool,
}

pub struct Calls<'a> {
    pub files: &'a SortedFiles,
    pub recordings: &'a [RecordingFiles],
    /// Folders in which nothing is known to be alone.
    pub partly_listed: &'a HashSet<PathBuf>,
    pub found: Vec<FoundCall>,
    /// By recording: the call that has it.
    pub call_of: Vec<usize>,
    /// Its errors and the files left out. The calls are added at the end.
    discovery: Discovery,
}

impl<'a> Calls<'a> {
    /// A call for each log, and one for each recording that no log takes.
    pub fn of(files: &'a SortedFiles, recordings: &'a [RecordingFiles], partly_listed: &'a HashSet<PathBuf>) -> Self {
        let mut calls = Self {
            files,
            recordings,
            partly_listed,
            found: Vec::new(),
            call_of: Vec::new(),
            discovery: Discovery::default(),
        };
        let seekers: Vec<Seeker> = files.logs.iter().map(|found| found.seeker.clone()).collect();
        let pairing = pair(&seekers, recordings, Sharing::Exclusive, &calls.folders_with_unknown_logs());
        for (at, found) in files.logs.iter().enumerate() {
            calls.add_log(found, pairing.pairs[at], &pairing.ties[at]);
        }
        for (recording, owner) in recordings.iter().zip(pairing.owners) {
            calls.add_recording(recording, owner);
        }
        for file in &files.left_out {
            calls.leave_out(file.clone());
        }
        calls
    }

    pub fn add_call(&mut self, source: Source, is_asked_for: bool) {
        self.found.push(FoundCall { source, is_asked_for });
    }

    /// For a file that belongs to no call.
    pub fn leave_out(&mut self, file: LeftOut) {
        if self.files.is_asked_for(&file.path) {
            self.discovery.left_out.push(file);
        }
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
        let pairing_doubts = match &own_audio {
            Some(_) => Vec::new(),
            None => self.tie_doubt(&found.log.path, tie).into_iter().chain(stand_in_doubt(found, paired)).collect(),
        };
        let source = Source {
            log: Some(found.log.clone()),
            paired_by: own_audio.as_ref().map(|_| Rule::Declared).or(pair.map(|pair| pair.rule)),
            media: own_audio.map(Media::One).or(paired.cloned()),
            pairing_doubts,
            ..Source::new(session_id(found), folder_of(&found.log.path))
        };
        self.add_call(source, self.files.is_asked_for(&found.log.path));
    }

    fn tie_doubt(&self, log: &Path, tie: &[usize]) -> Option<String> {
        let names: Vec<String> = tie.iter().map(|&at| self.recordings[at].files[0].display().to_string()).collect();
        let (log, names) = (file_name(log), names.join(" and "));
        (!tie.is_empty()).then(|| format!("{names} fit {log} equally; choose one with --recording"))
    }

    fn add_recording(&mut self, recording: &RecordingFiles, owner: Option<usize>) {
        let call = owner.unwrap_or(self.found.len());
        if owner.is_none() {
            let source = Source::new(id_of(&recording.stem, &recording.folder), &recording.folder);
            self.add_call(Source { media: Some(recording.media.clone()), ..source }, false);
        }
        let FoundCall { source, is_asked_for } = &mut self.found[call];
        *is_asked_for |= recording.files.iter().any(|file| self.files.is_asked_for(file));
        source.carrier = source.carrier.take().or(recording.carrier.clone());
        source.left_out.extend(recording.left_out.iter().cloned());
        let names = |media: &Media| media.files().iter().map(|file| file_name(&file.path)).collect::<Vec<_>>();
        match &source.media {
            Some(used)
                if *used == recording.media
                    || (source.paired_by == Some(Rule::Declared) && names(used) == names(&recording.media)) =>
            {
                source.only_speaker = recording.only_side.as_ref().map(|(speaker, _)| *speaker);
                source.pairing_doubts.extend(recording.only_side.iter().map(|(_, why)| why.clone()));
            }
            // The log declares one of this recording's other files.
            Some(used) if source.paired_by == Some(Rule::Declared) => {
                source.left_out.retain(|file| !names(used).contains(&file_name(&file.path)));
                let unread =
                    recording.media.files().into_iter().filter(|file| !names(used).contains(&file_name(&file.path)));
                source.left_out.extend(unread.map(|file| LeftOut::harmless(&file.path, SAME_SOUND)));
            }
            used => {
                let is_held = used.as_ref().is_some_and(|used| Sound::of(used).holds(&Sound::of(&recording.media)));
                let cause = if is_held {
                    SAME_SOUND
                } else {
                    "it is named after the call, and has sound that the recording lacks"
                };
                let unread = recording.media.files().into_iter();
                source.left_out.extend(unread.map(|file| LeftOut::new(&file.path, Part::File, cause, !is_held)));
            }
        }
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
            let lacking = source.filter(|source| may_lack(source, file.resembles));
            let is_error =
                file.resembles == Resembles::Export || (file.resembles == Resembles::Call && lacking.is_none());
            if is_error && self.files.is_asked_for(&file.error.path) {
                self.discovery.errors.push(file.error.clone());
            }
            match lacking {
                Some(source) => source.left_out.push(file.error.clone().into()),
                None if is_error => {}
                // Its call has a log that says at least as much.
                None if pair.is_some() => self.leave_out(LeftOut::harmless(&file.error.path, &file.error.cause)),
                None => self.leave_out(file.error.clone().into()),
            }
        }
    }

    /// With the calls that were asked for, in the order of their paths.
    pub fn finish(self) -> Discovery {
        let asked_for = self.found.into_iter().filter(|call| call.is_asked_for);
        let mut discovery = Discovery { sources: asked_for.map(|call| call.source).collect(), ..self.discovery };
        discovery.sources.sort_by_cached_key(|source| source.path().to_owned());
        discovery.left_out.sort_by(|a, b| a.path.cmp(&b.path));
        discovery.left_out.dedup();
        discovery
    }
}

/// Whether an unreadable file of this kind could have told more than the call's other files do.
fn may_lack(source: &Source, resembles: Resembles) -> bool {
    let format = source.log.as_ref().map(|log| log.format);
    match resembles {
        Resembles::Call => true,
        Resembles::Export | Resembles::Log => format.is_none_or(|format| format == homemade::NAME),
        Resembles::BareLog | Resembles::Transcript => format.is_none(),
    }
}

/// The log declares a recording that is missing, and a file of another name was paired with it.
fn stand_in_doubt(found: &FoundLog, paired: Option<&Media>) -> Option<String> {
    // An export's paths are only where its platform usually puts the audio.
    let declared = found.hint.paths.first().filter(|_| found.log.format == native::NAME)?;
    let used = &paired?.files()[0].path;
    (declared.file_name() != used.file_name()).then(|| {
        let (log, declared, used) = (file_name(&found.log.path), declared.display(), file_name(used));
        format!("{log} names {declared}, which is missing, so {used} was used; confirm it with --recording")
    })
}
