//! Takes a call from disk to a diagnosis, and a mark back to disk.

mod neighbours;
pub mod reports_only;
mod rules;
mod saved;
mod selection;
mod side_texts;
mod still_going;

use std::sync::Arc;

use earwitness_analysis::diagnosis::{Analysis, Detection, Diagnosis, Overrides, correction};
use earwitness_analysis::evidence::{CallParts, Clues, Evidence, OffsetStep, join_pieces};
use earwitness_analysis::marks::{Mark, MarkStore, MarkedCall};
use earwitness_analysis::opinions::OpinionStore;
use earwitness_analysis::rules::RuleBook;
use earwitness_analysis::wording::Lexicon;
use earwitness_audio::cache::{self, Cache};
use earwitness_audio::speech::Measured;
use earwitness_model::call::{Call, CallMs, RecordingId};
use earwitness_model::config::Config;
use earwitness_model::error::{FileError, Result};
use earwitness_model::left_out::LeftOut;
use earwitness_model::panics::contained;
use earwitness_model::source::{Media, Source};
pub use neighbours::KnownFolders;
pub use selection::Selection;
use side_texts::SideTexts;
pub use still_going::was_written_lately;

/// A call's main recording, and its carrier's.
type Recordings = [Option<Arc<Measured>>; 2];

pub struct Diagnoser {
    pub config: Config,
    pub lexicon: Lexicon,
    pub overrides: Overrides,
    pub selection: Selection,
    pub mark_store: MarkStore,
    pub opinion_store: OpinionStore,
    pub rule_book: RuleBook,
    pub cache: Option<Cache>,
    pub known_folders: KnownFolders,
}

impl Diagnoser {
    /// Under no config file and no flags, and with no cache.
    pub fn with_defaults() -> Result<Self> {
        let config = Config::default();
        let lexicon =
            Lexicon::new(&config.phrases).map_err(|cause| FileError::new("the built-in phrase lists", cause))?;
        let (overrides, selection, mark_store, opinion_store, rule_book, known_folders) = Default::default();
        Ok(Self {
            config,
            lexicon,
            overrides,
            selection,
            mark_store,
            opinion_store,
            rule_book,
            cache: None,
            known_folders,
        })
    }

    /// Makes the next diagnosis see the marks, opinions and rules that others have saved.
    pub fn refresh(&self) {
        self.mark_store.refresh();
        self.opinion_store.refresh();
        self.rule_book.refresh();
    }

    /// `None` for a call that the selection leaves out.
    pub fn diagnose(&self, source: &Source) -> Result<Option<Diagnosis>> {
        let call = contained(source.path(), || earwitness_import::read_call(source))?;
        if !self.selection.takes(&call) {
            return Ok(None);
        }
        let recording = self.main_recording(source, &call)?;
        let carrier = source.carrier.as_ref().map(|media| self.measure(media)).transpose()?;
        let diagnosis = self.judge(source, call, [recording, carrier])?;
        Ok(self.selection.finds(&diagnosis).then_some(diagnosis))
    }

    fn measure(&self, media: &Media) -> Result<Arc<Measured>> {
        cache::measure(media, &self.config.thresholds, self.cache.as_ref())
    }

    fn main_recording(&self, source: &Source, call: &Call) -> Result<Option<Arc<Measured>>> {
        let Some(media) = &source.media else { return Ok(None) };
        let measured = self.measure(media)?;
        if let Some(wanted) = &call.recording.sha256
            && !measured.recording.digests()?.iter().any(|digest| digest.eq_ignore_ascii_case(wanted))
        {
            let log = source.path().display();
            let cause = format!("its SHA-256 is not the one that {log} gives; download it again, or move it away");
            return Err(FileError::new(&media.files()[0].path, cause));
        }
        Ok(Some(measured))
    }

    /// Judges a call again without decoding its audio again: after a correction, or with new transcripts.
    pub fn rejudge(&self, diagnosis: &Diagnosis) -> Result<Diagnosis> {
        let source = &diagnosis.analysis.source;
        self.judge(source, earwitness_import::read_call(source)?, recordings_of(diagnosis))
    }

    /// Saves `mark`, and only then returns the diagnosis that shows it, with any marks that others have made.
    pub fn mark(&self, diagnosis: &Diagnosis, mark: Mark) -> Result<Diagnosis> {
        let recordings = recordings_of(diagnosis);
        let call = marked_call(&diagnosis.analysis.source, &diagnosis.evidence().call, &recordings);
        self.mark_store.append(&call, mark)?;
        let stored = self.mark_store.read(&call)?;
        if correction(&stored.marks, &stored.digests) != diagnosis.correction() {
            return self.rejudge(diagnosis);
        }
        Ok(Diagnosis::new(diagnosis.analysis.clone(), crate::secrets::hidden_in_notes(stored)))
    }

    fn judge(&self, source: &Source, mut call: Call, recordings: Recordings) -> Result<Diagnosis> {
        let stored = self.mark_store.read(&marked_call(source, &call, &recordings))?;
        let correction = correction(&stored.marks, &stored.digests);
        let [recording, carrier_recording] = recordings;
        let SideTexts { texts: mut side_texts, unreadable, notices } =
            SideTexts::read(&self.overrides.transcripts, source, recording.as_deref())?;
        // A secret and the question that asks for it can be known only in whole words.
        join_pieces(&mut call);
        crate::secrets::hide_in_call(&mut call, &mut side_texts);
        let saved = call.saved_report.take().map(|json| saved::SavedReport::read(json, source)).transpose()?;
        let source = &with_unreadable(source, unreadable);
        let folder = self.folder_of(source);
        let mut parts = CallParts { carrier_recording, side_texts, ..self.parts(source, call, recording) };
        parts.clues = Clues { correction: Some(&correction), neighbours: Some(&folder), ..parts.clues };
        let reported = saved.as_ref().and_then(saved::SavedReport::offsets);
        parts.offsets = parts.offsets.or(correction.offsets.clone()).or(reported).filter(|_| source.log.is_some());
        let mut analysis = contained(source.path(), || {
            let evidence = Evidence::gather(parts, &self.config, &self.lexicon);
            let mut analysis = match saved {
                Some(saved) => saved.analysis(source, evidence, self),
                None => self.analyse(source, evidence),
            };
            let (opinions, skipped) = self.opinion_store.read(source, &analysis.evidence)?;
            analysis.notices.extend(skipped);
            self.hold_to_rules(analysis.with_opinions(opinions))
        })?;
        analysis.notices.extend(notices);
        Ok(Diagnosis::new(Arc::new(analysis), crate::secrets::hidden_in_notes(stored)))
    }

    /// The call under the flags and the settings alone.
    fn parts<'a>(&self, source: &'a Source, mut call: Call, recording: Option<Arc<Measured>>) -> CallParts<'a> {
        let flags = &self.overrides;
        call.recording.tap = flags.tap_of(&call, &self.config);
        CallParts {
            language: flags.language_of(&call, &self.config),
            is_still_being_written: still_going::is_still_going(source, &call, flags.progress),
            call: source.log.is_some().then_some(call),
            recording,
            offsets: flags.offset_ms.map(|offset_ms| vec![OffsetStep { from_ms: CallMs(0), offset_ms }]),
            clues: Clues {
                swaps_by_flag: flags.swap_roles,
                side_by_flag: flags.agent_channel,
                is_party_settled: source.is_timeline(),
                only_speaker: source.only_speaker,
                transcript: source.transcript.as_ref(),
                ..Clues::default()
            },
            ..CallParts::default()
        }
    }

    fn analyse(&self, source: &Source, evidence: Evidence) -> Analysis {
        let detection = Detection::of(&evidence);
        Analysis::new(source.clone(), evidence, detection, &self.config, self.overrides.clone())
    }
}

/// A call that is judged again has these from the first time.
fn with_unreadable(source: &Source, errors: Vec<FileError>) -> Source {
    let mut source = source.clone();
    for file in errors.into_iter().map(LeftOut::from) {
        if !source.left_out.contains(&file) {
            source.left_out.push(file);
        }
    }
    source
}

fn recordings_of(diagnosis: &Diagnosis) -> Recordings {
    [RecordingId::Main, RecordingId::Carrier]
        .map(|id| diagnosis.evidence().recording(id).map(|audio| audio.as_recorded().clone()))
}

fn marked_call<'a>(source: &'a Source, call: &Call, recordings: &'a Recordings) -> MarkedCall<'a> {
    let [recording, carrier_recording] = recordings.each_ref().map(|it| it.as_ref().map(|it| &*it.recording));
    MarkedCall {
        session_id: &source.session_id,
        is_named_by_its_path: call.session_id.is_none(),
        home: &source.home,
        files: source.paths(),
        recording,
        carrier_recording,
    }
}
