//! Takes a call from disk to a diagnosis, and a mark back to disk.

pub mod reports_only;
mod rules;
mod saved;
mod selection;
mod side_texts;
mod sides;

use std::sync::Arc;

use earwitness_analysis::diagnosis::{Analysis, Detection, Diagnosis, Overrides, correction};
use earwitness_analysis::evidence::{CallParts, ChannelBasis, Correction, Evidence, OffsetStep, RoleHints};
use earwitness_analysis::marks::{Mark, MarkStore, MarkedCall, Stored};
use earwitness_analysis::rules::RuleBook;
use earwitness_analysis::wording::Lexicon;
use earwitness_audio::cache::{self, Cache};
use earwitness_audio::speech::Measured;
use earwitness_model::call::{Call, CallMs, RecordingId};
use earwitness_model::code::Code;
use earwitness_model::config::Config;
use earwitness_model::error::{FileError, Result};
use earwitness_model::panics::contained;
use earwitness_model::source::{Doubt, Media, Source};
pub use selection::Selection;
use side_texts::SideTexts;

/// A call's main recording, and its carrier's.
type Recordings = [Option<Arc<Measured>>; 2];

pub struct Diagnoser {
    pub config: Config,
    pub lexicon: Lexicon,
    pub overrides: Overrides,
    pub selection: Selection,
    pub mark_store: MarkStore,
    pub rule_book: RuleBook,
    pub cache: Option<Cache>,
}

impl Diagnoser {
    /// Under no config file and no flags, and with no cache.
    pub fn with_defaults() -> Result<Self> {
        let config = Config::default();
        let lexicon =
            Lexicon::new(&config.phrases).map_err(|cause| FileError::new("the built-in phrase lists", cause))?;
        let (overrides, selection, mark_store, rule_book) = Default::default();
        Ok(Self { config, lexicon, overrides, selection, mark_store, rule_book, cache: None })
    }

    /// `None` for a call that the selection leaves out.
    pub fn diagnose(&self, source: &Source) -> Result<Option<Diagnosis>> {
        let call = contained(source.path(), || earwitness_import::read_call(source))?;
        if !self.selection.takes(&call) {
            return Ok(None);
        }
        let mut recording = self.main_recording(source, &call)?;
        let one_sided = recording.as_ref().and_then(|measured| sides::without_short_side(source, &measured.recording));
        if let Some(source) = &one_sided {
            recording = self.main_recording(source, &call)?;
        }
        let source = one_sided.as_ref().unwrap_or(source);
        let carrier = source.carrier.as_ref().map(|media| self.measure(media)).transpose()?;
        self.judge(source, call, [recording, carrier]).map(Some)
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
        let [recording, carrier_recording] = recordings;
        let sides = recording.as_ref().map(|it| SideTexts::read(&self.overrides.transcripts, &it.recording));
        let SideTexts { texts: mut side_texts, unreadable, notices } = sides.transpose()?.unwrap_or_default();
        crate::secrets::hide_in_call(&mut call, &mut side_texts);
        let hint = &mut call.recording;
        hint.tap = self.overrides.tap.or(hint.declared_tap).or(self.config.recording.tap).or(hint.tap);
        let saved = call.saved_report.take().map(|json| saved::SavedReport::read(json, source)).transpose()?;
        let by_default = self.swaps_roles_by_default(source, &mut call);
        let correction =
            self.correction(source, &stored, by_default, saved.as_ref().and_then(saved::SavedReport::offsets));
        let source = &with_unreadable(source, unreadable);
        let parts = CallParts {
            call: source.log.is_some().then_some(call),
            recording,
            carrier_recording,
            side_texts,
            correction,
        };
        let mut analysis = contained(source.path(), || {
            self.hold_to_rules(match saved {
                Some(saved) => saved.analysis(source, self.gather(source, parts), self),
                None => self.analyse(source, parts),
            })
        })?;
        analysis.notices.extend(notices);
        Ok(Diagnosis::new(Arc::new(analysis), crate::secrets::hidden_in_notes(stored)))
    }

    /// By the settings, or else by the labels of a transcript beside the log, which the call's notices then mention.
    fn swaps_roles_by_default(&self, source: &Source, call: &mut Call) -> bool {
        if let Some(setting) = self.config.recording.swap_roles {
            return setting;
        }
        let Some(transcript) = earwitness_import::sign_of_test_caller(source, call) else { return false };
        let transcript = earwitness_model::files::file_name(transcript);
        call.notices.push(format!(
            "The labels in {transcript} make the log's caller the agent, so a test caller wrote the log."
        ));
        true
    }

    /// The command line outranks what reviewers saved, and that outranks what a saved report says.
    fn correction(
        &self,
        source: &Source,
        stored: &Stored,
        swaps_by_default: bool,
        reported: Option<Vec<OffsetStep>>,
    ) -> Correction {
        let by_reviewers = correction(&stored.marks, &stored.digests);
        let by_flag = self.overrides.offset_ms.map(|offset_ms| vec![OffsetStep { from_ms: CallMs(0), offset_ms }]);
        let swaps_roles = self.overrides.swap_roles || by_reviewers.swap_roles.unwrap_or(swaps_by_default);
        // The flag gives the side of the party to judge, and a correction that of the log's own agent.
        let is_judged_other = self.overrides.swap_roles || swaps_by_default;
        let side_by_flag = self.overrides.agent_channel.map(|side| if is_judged_other { side.other() } else { side });
        Correction {
            // A saved report is about the party that was chosen when it was made.
            swap_roles: Some(swaps_roles && !source.is_timeline()),
            agent_channel: side_by_flag.or(by_reviewers.agent_channel),
            offsets: by_flag.or(by_reviewers.offsets).or(reported).filter(|_| source.log.is_some()),
        }
    }

    fn gather(&self, source: &Source, parts: CallParts) -> Evidence {
        let corrected_by =
            if self.overrides.agent_channel.is_some() { ChannelBasis::Flag } else { ChannelBasis::Reviewer };
        let hints = RoleHints { corrected_by, only_speaker: source.only_speaker };
        Evidence::of_judged_party(parts, hints, &self.config, &self.lexicon)
    }

    pub fn analyse(&self, source: &Source, parts: CallParts) -> Analysis {
        let evidence = self.gather(source, parts);
        let mut detection = Detection::of(&evidence);
        if self.overrides.may_be_unfinished && evidence.call.logs_its_end && evidence.call.end.is_none() {
            detection.withdraw(Code::LogDamaged, "a call that has ended");
        }
        if source.only_speaker.is_some() {
            detection.withdraw(Code::DeadAir, "both sides of the call on one clock");
        }
        Analysis::new(source.clone(), evidence, detection, &self.config, self.overrides.clone())
    }
}

/// A call that is judged again has its doubts from the first time.
fn with_unreadable(source: &Source, errors: Vec<FileError>) -> Source {
    let mut source = source.clone();
    for doubt in errors.into_iter().map(Doubt::Unreadable) {
        if !source.doubts.contains(&doubt) {
            source.doubts.push(doubt);
        }
    }
    source
}

fn recordings_of(diagnosis: &Diagnosis) -> Recordings {
    [RecordingId::Main, RecordingId::Carrier]
        .map(|id| diagnosis.evidence().recording(id).map(|audio| audio.measured.clone()))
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
