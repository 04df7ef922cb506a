//! The work behind each task, done on the calling thread. `workers` chooses that thread.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::Correction;
use earwitness_analysis::marks::portable_name;
use earwitness_analysis::rules::RuleBook;
use earwitness_import::{CLIPS_FOLDER, Discovery, transcripts};
use earwitness_judge::{Asker, DEFAULT_JOBS, DEFAULT_PROMPT_TOKENS, Job, Model, Order, Trouble};
use earwitness_model::call::{Channel, Span};
use earwitness_model::error::{FileError, Result};
use earwitness_model::panics::contained;
use earwitness_model::parallel::each_at_once;
use earwitness_model::source::Source;
use earwitness_report::load::{Diagnoser, was_written_lately};
use earwitness_report::page::{self, PageWriter};
use earwitness_report::report::{Redactor, clip};
use earwitness_transcribe::{Choice, Speech, Transcriber};

use crate::tui::asking::{Asked, Inquiry};
use crate::tui::list::{CallSummary, Fingerprint, Found};
use crate::tui::message::Msg;
use crate::tui::new_mark::{NewMark, blank_mark};
use crate::tui::problems::ProblemsPage;
use crate::tui::settings::Settings;
use crate::tui::task::{CallId, HandOff, RequestId};
use crate::tui::view::Transcribed;

pub struct Services {
    pub diagnoser: Diagnoser,
    pub redactor: Redactor,
    pub discover: Box<dyn Fn() -> Result<Discovery> + Send + Sync>,
    /// The external player's command line.
    pub player: Option<Vec<String>>,
    pub recogniser: Choice,
    /// The language model that a question goes to.
    pub judge: Option<Model>,
}

pub struct Jobs {
    services: Services,
    settings: Settings,
    /// Loaded on first use. The lock also keeps transcriptions from competing for the cores.
    transcriber: Mutex<Option<Transcriber>>,
}

impl Jobs {
    pub fn new(services: Services, settings: Settings) -> Self {
        Self { services, settings, transcriber: Mutex::default() }
    }

    pub fn discover(&self) -> Msg {
        self.services.diagnoser.refresh();
        let found = (self.services.discover)().map(|Discovery { sources, errors, .. }| {
            let found = sources.into_iter().map(Ok).chain(errors.into_iter().map(Err));
            found.map(|source| Found { fingerprint: self.fingerprint(source.as_ref()), source }).collect()
        });
        Msg::Discovered(found)
    }

    fn fingerprint(&self, source: std::result::Result<&Source, &FileError>) -> Fingerprint {
        match source {
            _ if !self.settings.watch => Fingerprint::default(),
            Ok(source) => {
                let audio = source
                    .media
                    .iter()
                    .chain(&source.carrier)
                    .flat_map(|media| media.files())
                    .map(|file| file.path.as_path());
                // The first calls to land are judged again while there are few others to take their roles from.
                let follows_folder = source.log.as_ref().is_none_or(|log| log.loose_transcript().is_some());
                let neighbours = if follows_folder { source.neighbours.len() as u64 } else { 0 };
                let mut beside = RuleBook::files_for(&source.home);
                beside.extend(transcripts::beside(source).into_iter().map(|file| file.path));
                beside.extend(source.left_out.iter().map(|file| file.path.clone()));
                let files = source.paths().into_iter().chain(beside.iter().map(PathBuf::as_path));
                let may_be_going = source.log.as_ref().is_some_and(|log| was_written_lately(&log.path));
                let all_files = hash_of_metadata(files) ^ (neighbours << 1) ^ u64::from(may_be_going);
                Fingerprint { all_files, audio: hash_of_metadata(audio) }
            }
            Err(error) => Fingerprint { all_files: hash_of_metadata([error.path.as_path()]), audio: 0 },
        }
    }

    pub fn summarise(&self, request: RequestId, source: &Source) -> Msg {
        Msg::Summarised(request, CallSummary::of_result(&self.services.diagnoser.diagnose(source), &self.settings))
    }

    pub fn open(&self, source: &Source) -> Result<Option<Diagnosis>> {
        self.services.diagnoser.refresh();
        self.services.diagnoser.diagnose(source)
    }

    pub fn save(&self, new: Box<NewMark>) -> Msg {
        let mark = new.to_mark(&self.settings.reviewer, jiff::Timestamp::now());
        let saved =
            contained(new.diagnosis.analysis.source.path(), || self.services.diagnoser.mark(&new.diagnosis, mark));
        Msg::Saved(new, saved)
    }

    pub fn set_roles(&self, request: RequestId, source: &Source, to_swapped: bool) -> Msg {
        Msg::RolesSet(request, CallSummary::of_result(&self.with_roles(source, to_swapped), &self.settings))
    }

    fn with_roles(&self, source: &Source, to_swapped: bool) -> Result<Option<Diagnosis>> {
        let diagnoser = &self.services.diagnoser;
        let Some(diagnosis) = diagnoser.diagnose(source)? else { return Ok(None) };
        if diagnosis.evidence().roles.are_swapped == to_swapped {
            return Ok(Some(diagnosis));
        }
        let mut mark = blank_mark(&diagnosis, &self.settings.reviewer, jiff::Timestamp::now());
        mark.correction = Some(Correction { swap_roles: Some(to_swapped), ..diagnosis.correction() });
        diagnoser.mark(&diagnosis, mark).map(Some)
    }

    /// Gives `send` one message for each call, in any order.
    pub fn ask(&self, Inquiry { question, calls, stop }: &Inquiry, send: impl Fn(Msg) + Sync) {
        let Services { diagnoser, redactor, judge: Some(model), .. } = &self.services else { return };
        let asker = Asker::new(model, &diagnoser.opinion_store, DEFAULT_PROMPT_TOKENS, stop);
        let order = Order { model: model.name().to_owned(), questions: vec![question.clone()], is_forced: false };
        let ask_about = |source: &Source| -> Result<Asked> {
            let before = diagnoser.diagnose(source)?.ok_or_else(|| self.settings.nothing_found.clone())?;
            let trouble = asker.ask(&Job::plan(&before, &order, diagnoser, redactor)?).err();
            let after = diagnoser.rejudge(&before)?;
            let answered = after.analysis.judged.answer_to(question).filter(|it| it.model == order.model);
            let cause = trouble.as_ref().map_or("its words have changed meanwhile", Trouble::cause);
            let reply = answered.map(|it| it.answer).ok_or_else(|| cause.to_owned());
            Ok(Asked { summary: Some(CallSummary::of(&after, &self.settings)), reply })
        };
        each_at_once(calls, DEFAULT_JOBS, |(request, source)| {
            let asked = contained(source.path(), || ask_about(source));
            send(Msg::Asked(
                *request,
                asked.unwrap_or_else(|error| Asked { summary: None, reply: Err(error.to_string()) }),
            ));
        });
    }

    pub fn write_problems(&self, page: &ProblemsPage) -> Msg {
        Msg::HandedOff(page.write(&self.settings.title, &self.services.diagnoser, &self.services.redactor))
    }

    pub fn hand_off(&self, hand_off: &HandOff) -> Msg {
        Msg::HandedOff(self.write_hand_off(hand_off))
    }

    /// A page of the finding, or with none selected, of the call; and beside it the audio, if there is any.
    fn write_hand_off(&self, HandOff { diagnosis, finding, window, channel }: &HandOff) -> Result<String> {
        let what = match *finding {
            Some(finding) => diagnosis.findings[finding].id.replace('@', "-"),
            None => format!("{}-{}", window.start.0, window.end.0),
        };
        let redactor = &self.services.redactor;
        let name =
            format!("{}.{}.wav", portable_name(&redactor.exported_name(diagnosis.session_id())), portable_name(&what));
        let wav = PathBuf::from(CLIPS_FOLDER).join(name);
        let writer = PageWriter::new(redactor, false);
        let page = match *finding {
            Some(finding) => writer.of_finding(diagnosis, finding)?,
            None => writer.of_call(diagnosis)?,
        };
        let page = page::save(&page, &wav)?;
        let beside = match *finding {
            _ if diagnosis.evidence().audio.is_none() => "",
            Some(finding) => clip::hand_off(diagnosis, finding, Channel::Both, &wav, redactor)
                .map(|_| ", its .wav and its .md note")?,
            None => clip::write(diagnosis, *window, *channel, &wav).map(|()| " and its .wav")?,
        };
        Ok(format!("Wrote {}{beside}.", page.display()))
    }

    pub fn transcribe(&self, call: CallId, diagnosis: &Diagnosis, window: Span) -> Msg {
        Msg::Transcribed(call, contained(diagnosis.analysis.source.path(), || self.words_in(diagnosis, window)))
    }

    fn words_in(&self, diagnosis: &Diagnosis, window: Span) -> Result<Vec<Transcribed>> {
        let audio = clip::audio_of(diagnosis)?;
        self.services.recogniser.check_against(&self.services.redactor)?;
        let mut slot = self.transcriber.lock().unwrap_or_else(PoisonError::into_inner);
        let loaded = slot.take().map_or_else(|| self.services.recogniser.load(&|_, _| ()), Ok)?;
        let transcriber = slot.insert(loaded);
        let language = diagnosis.analysis.declared_language.as_deref();
        let mut lines = Vec::new();
        for &speaker in audio.speakers() {
            let spans: Vec<_> =
                audio.voice(speaker).speech.touching(window).iter().flat_map(|&span| audio.pieces(span)).collect();
            let speech = Speech { recording: &audio.recording, side: audio.side(speaker), spans: &spans, language };
            for segment in transcriber.transcribe(speech, &|_, _| ())? {
                let span = audio.map().extent_in_call(segment.span);
                lines.extend(span.map(|span| Transcribed { speaker, span, text: segment.text }));
            }
        }
        lines.sort_by_key(|line| line.span.start);
        earwitness_report::secrets::hide_in_lines(lines.iter_mut().map(|line| (line.speaker, &mut line.text)));
        Ok(lines)
    }
}

fn hash_of_metadata<'a>(paths: impl IntoIterator<Item = &'a Path>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        (path, path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))).hash(&mut hasher);
    }
    hasher.finish()
}
