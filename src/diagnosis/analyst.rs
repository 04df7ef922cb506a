//! Takes a call from disk to a diagnosis.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Analysis, Diagnosis, finding, review};
use crate::audio::Recording;
use crate::call::{Call, CallMs, Side, SignalKind, TranscriptSource};
use crate::config::Config;
use crate::error::{FileError, Result};
use crate::evidence::latency::Measure;
use crate::evidence::{Correction, Evidence, Exhibits, SideText, Step};
use crate::import::Source;
use crate::import::transcripts::{self, SideFile};
use crate::marks::{Mark, Shelf};
use crate::panics::contained;
use crate::text::{clock, quote};
use crate::wording::Lexicon;

const LISTED_ERRORS: usize = 5;

/// What the command line says of the recordings. It outranks saved corrections, logs and the config.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub agent_channel: Option<Side>,
    pub offset_ms: Option<i64>,
    pub transcripts: Vec<SideFile>,
}

/// Which calls are wanted, by what only their logs can tell.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub labels: Vec<(String, String)>,
}

impl Selection {
    pub fn is_narrow(&self) -> bool {
        self.since.is_some() || self.until.is_some() || !self.labels.is_empty()
    }

    pub fn takes(&self, call: &Call) -> bool {
        self.since.is_none_or(|since| call.started_at.is_some_and(|at| at >= since))
            && self.until.is_none_or(|until| call.started_at.is_some_and(|at| at <= until))
            && self.labels.iter().all(|(key, value)| call.labels.get(key) == Some(value))
    }
}

pub struct Analyst {
    pub config: Config,
    pub lexicon: Lexicon,
    pub overrides: Overrides,
    pub selection: Selection,
    pub shelf: Shelf,
}

impl Analyst {
    /// `None` for a call that the selection leaves out.
    pub fn diagnose(&self, source: &Source) -> Result<Option<Diagnosis>> {
        let call = contained(source.path(), || source.read_call())?;
        if !self.selection.takes(&call) {
            return Ok(None);
        }
        let scan = |media: &crate::audio::Media| contained(&media.files()[0].path, || Recording::scan(media.clone()));
        let recording = source.media.as_ref().map(scan).transpose()?.map(Arc::new);
        if let (Some(recording), Some(wanted)) = (&recording, &call.recording.sha256)
            && !recording.digests()?.iter().any(|digest| digest.eq_ignore_ascii_case(wanted))
        {
            let cause = format!(
                "its SHA-256 is not the one that {} gives; download it again, or move it away",
                source.path().display()
            );
            return Err(FileError::new(&recording.media.files()[0].path, cause));
        }
        self.judge(source, call, recording).map(Some)
    }

    /// Judges a call again without decoding its audio again: after a correction, or with new transcripts.
    pub fn rejudge(&self, diagnosis: &Diagnosis) -> Result<Diagnosis> {
        let source = &diagnosis.analysis.source;
        self.judge(
            source,
            source.read_call()?,
            diagnosis.evidence().audio.as_ref().map(|audio| audio.recording.clone()),
        )
    }

    /// Saves `mark`, and only then returns the diagnosis that shows it, with any marks that others have made.
    pub fn mark(&self, diagnosis: &Diagnosis, mut mark: Mark) -> Result<Diagnosis> {
        let (source, recording) =
            (&diagnosis.analysis.source, diagnosis.evidence().audio.as_ref().map(|audio| &audio.recording));
        let digests = recording.map(|recording| recording.digests()).transpose()?.unwrap_or_default().to_vec();
        let names = source
            .media
            .iter()
            .flat_map(|media| media.files())
            .map(|file| file.path.file_name().unwrap_or_default().display().to_string());
        mark.audio = names
            .zip(&digests)
            .map(|(file, sha256)| crate::marks::AudioDigest { file, sha256: sha256.clone() })
            .collect();
        self.shelf.append(&source.home, &mark)?;
        let stored = self.shelf.read(&source.home, &source.session_id)?;
        if review::correction(&stored.marks, &digests) != review::correction(&diagnosis.marks, &digests) {
            return self.rejudge(diagnosis);
        }
        Ok(Diagnosis::new(diagnosis.analysis.clone(), stored.marks, digests, stored.notices))
    }

    fn judge(&self, source: &Source, call: Call, recording: Option<Arc<Recording>>) -> Result<Diagnosis> {
        let stored = self.shelf.read(&source.home, &source.session_id)?;
        let hashed = recording.as_ref().filter(|_| !stored.marks.is_empty());
        let digests = hashed.map(|recording| recording.digests()).transpose()?.unwrap_or_default().to_vec();
        let saved = review::correction(&stored.marks, &digests);
        let flagged = self.overrides.offset_ms.map(|offset_ms| vec![Step { from_ms: CallMs(0), offset_ms }]);
        let stated = call
            .prior
            .as_ref()
            .and_then(|prior| serde_json::from_value(prior.json["recording"]["offsets"].clone()).ok());
        let correction = Correction {
            agent_channel: self.overrides.agent_channel.or(saved.agent_channel),
            offsets: flagged.or(saved.offsets).or(stated).filter(|_| source.log.is_some()),
        };
        let side_texts = if recording.is_some() { self.side_texts(source)? } else { Vec::new() };
        let exhibits = Exhibits { call: source.log.is_some().then_some(call), recording, side_texts, correction };
        let analysis = contained(source.path(), || Ok(self.analyse(source, exhibits)))?;
        Ok(Diagnosis::new(Arc::new(analysis), stored.marks, digests, stored.notices))
    }

    fn side_texts(&self, source: &Source) -> Result<Vec<SideText>> {
        let audio: Vec<PathBuf> =
            source.media.iter().flat_map(|media| media.files()).map(|file| file.path.clone()).collect();
        let files = self.overrides.transcripts.iter().cloned().chain(transcripts::beside(&audio));
        files.map(|file| Ok((file.of, transcripts::read(&file.path)?))).collect()
    }

    pub fn analyse(&self, source: &Source, exhibits: Exhibits) -> Analysis {
        let evidence = Evidence::gather(exhibits, &self.config, &self.lexicon);
        let (findings, not_checked) = finding::run_checks(&evidence, &self.config);
        let latency = Measure::ALL.map(|measure| (measure, measure.samples(&evidence))).into();
        let mut settings = self.config.changed();
        settings.extend(
            self.overrides
                .agent_channel
                .map(|side| ("recording.agent_channel".to_owned(), crate::text::word(&side).into())),
        );
        settings.extend(self.overrides.offset_ms.map(|ms| ("recording.offset_ms".to_owned(), ms.into())));
        Analysis {
            source: source.clone(),
            overrides: self.overrides.clone(),
            notices: notices(&evidence),
            evidence,
            findings,
            not_checked,
            latency,
            settings,
        }
    }
}

fn notices(evidence: &Evidence) -> Vec<String> {
    let mut notices = evidence.call.notices.clone();
    match (&evidence.audio, &evidence.call.prior) {
        (Some(audio), _) => notices.extend(audio.recording.notices.iter().cloned()),
        (None, Some(_)) => {
            notices.push("This timeline has no recording beside it, so it is judged on the figures it holds.".into());
        }
        (None, None) => {
            let declared = evidence
                .call
                .recording
                .paths
                .first()
                .map(|path| format!("The recording, {}, was not found.", path.display()));
            notices.extend(evidence.call.recording.how_to_get.clone().or(declared));
        }
    }
    let errors = evidence.call.signals.iter().filter(|signal| signal.kind == SignalKind::Error).take(LISTED_ERRORS);
    notices.extend(errors.map(|error| {
        format!(
            "The log has an error at {}: {}",
            clock(error.at),
            quote(error.detail.as_deref().unwrap_or("no reason given"))
        )
    }));
    if evidence.lines.iter().any(|line| line.source == TranscriptSource::Recording) {
        notices.push("Some words are a machine's transcript of the recording; they are not verified by ear.".into());
    }
    notices
}
