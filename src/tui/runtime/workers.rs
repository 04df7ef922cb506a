//! Carries out effects: whatever needs a file, a clock or a thread.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Wake;
use crate::call::{Channel, Span, Speaker};
use crate::diagnosis::Diagnosis;
use crate::error::Result;
use crate::import::{CLIPS_FOLDER, Discovery, Source};
use crate::load::Diagnoser;
use crate::marks::safe_name;
use crate::playback::Player;
use crate::report::{Redactor, clip};
use crate::transcribe::Transcriber;
use crate::tui::app::{Effect, Msg, Settings};
use crate::tui::list::{Found, Summary};
use crate::tui::wave;

const WATCH_EVERY: Duration = Duration::from_secs(1);

pub struct Services {
    pub diagnoser: Diagnoser,
    pub redactor: Redactor,
    pub discover: Box<dyn Fn() -> Result<Discovery> + Send + Sync>,
    /// The external player's command line.
    pub player: Option<Vec<String>>,
    /// The Whisper model, by name or folder.
    pub model: String,
}

struct Shared {
    services: Services,
    settings: Settings,
    sender: Sender<Wake>,
    /// Loaded on first use. The lock also keeps transcriptions from competing for the cores.
    transcriber: Mutex<Option<Transcriber>>,
}

pub struct Workers {
    shared: Arc<Shared>,
    player: Player,
}

impl Workers {
    pub fn start(services: Services, settings: Settings, sender: Sender<Wake>) -> Self {
        let shared = Arc::new(Shared { services, settings, sender, transcriber: Mutex::default() });
        let (for_player, for_watcher) = (shared.clone(), shared.clone());
        thread::spawn(move || for_watcher.watch());
        let player =
            Player::new(shared.services.player.clone(), move |id, event| for_player.send(Msg::Playback(id, event)));
        Self { shared, player }
    }

    /// Returns the message of an effect that must be done before the next key is read.
    pub fn perform(&self, effect: Effect) -> Option<Msg> {
        let shared = self.shared.clone();
        match effect {
            Effect::Play(request) => self.player.order(Some(request)),
            Effect::Stop => self.player.order(None),
            Effect::Save(diagnosis, draft) => {
                let mark = draft.to_mark(diagnosis.session_id(), &shared.settings.reviewer, jiff::Timestamp::now());
                let saved = shared.services.diagnoser.mark(&diagnosis, mark);
                return Some(Msg::Saved(draft, saved));
            }
            Effect::Summarise(calls) => {
                for (entry, source) in calls {
                    let shared = shared.clone();
                    rayon::spawn_fifo(move || {
                        let diagnosis = shared.services.diagnoser.diagnose(&source);
                        shared.send(Msg::Summarised(
                            entry,
                            diagnosis
                                .map(|diagnosis| diagnosis.map(|diagnosis| Summary::of(&diagnosis, &shared.settings))),
                        ));
                    });
                }
            }
            Effect::Open(entry, source) => drop(thread::spawn(move || {
                shared.services.diagnoser.mark_store.refresh();
                let opened = shared.services.diagnoser.diagnose(&source);
                let recording = opened
                    .iter()
                    .flatten()
                    .find_map(|diagnosis| Some(diagnosis.evidence().audio.as_ref()?.recording.clone()));
                shared.send(Msg::Opened(entry, opened));
                // Hashed now, the first mark need not wait for it, and it is of the audio that was analysed.
                let _ = recording.as_deref().map(crate::audio::Recording::digests);
            })),
            Effect::HandOff(diagnosis, finding, window, channel) => {
                return Some(Msg::Done(shared.hand_off(&diagnosis, finding, window, channel)));
            }
            Effect::Transcribe(entry, diagnosis, window) => drop(thread::spawn(move || {
                let words = crate::panics::contained(diagnosis.analysis.source.path(), || {
                    shared.transcribe(&diagnosis, window)
                });
                shared.send(Msg::Transcribed(entry, words));
            })),
            Effect::Suspend | Effect::Quit | Effect::Fail(_) => {}
        }
        None
    }
}

impl Shared {
    fn send(&self, msg: Msg) {
        // It fails only once the interface has quit.
        let _ = self.sender.send(Wake::Msg(msg));
    }

    /// Polls, because recordings often land on network mounts, which raise no file events.
    fn watch(&self) {
        loop {
            let started = Instant::now();
            let version = |paths: &[&Path]| if self.settings.watch { version(paths) } else { 0 };
            let found = (self.services.discover)().map(|Discovery { sources, errors }| {
                let calls = sources
                    .into_iter()
                    .map(|source: Source| Found { version: version(&source.paths()), source: Ok(source) });
                calls
                    .chain(
                        errors.into_iter().map(|error| Found { version: version(&[&error.path]), source: Err(error) }),
                    )
                    .collect()
            });
            if self.sender.send(Wake::Msg(Msg::Discovered(found))).is_err() || !self.settings.watch {
                return;
            }
            thread::sleep(WATCH_EVERY.max(10 * started.elapsed()));
            self.services.diagnoser.mark_store.refresh();
        }
    }

    fn hand_off(
        &self,
        diagnosis: &Diagnosis,
        finding: Option<usize>,
        window: Span,
        channel: Channel,
    ) -> Result<String> {
        let what = finding.map_or(format!("{}-{}", window.start.0, window.end.0), |finding| {
            diagnosis.findings[finding].id.replace('@', "-")
        });
        let wav =
            PathBuf::from(CLIPS_FOLDER).join(format!("{}.{}.wav", safe_name(diagnosis.session_id()), safe_name(&what)));
        match finding {
            Some(finding) => clip::hand_off(diagnosis, finding, Channel::Both, &wav, &self.services.redactor)
                .map(|_| format!("Wrote {} and its .md note.", wav.display())),
            None => clip::write(diagnosis, window, channel, &wav).map(|()| format!("Wrote {}.", wav.display())),
        }
    }

    fn transcribe(&self, diagnosis: &Diagnosis, window: Span) -> Result<Vec<(Speaker, Span, String)>> {
        let audio = clip::audio_of(diagnosis)?;
        let mut slot = self.transcriber.lock().unwrap_or_else(PoisonError::into_inner);
        let loaded = slot.take().map_or_else(|| Transcriber::load(&self.services.model), Ok)?;
        let (transcriber, mut words) = (slot.insert(loaded), Vec::new());
        let language = diagnosis.evidence().call.labels.get("language").map(String::as_str);
        for speaker in wave::lanes(audio).iter().map(|lane| lane.unwrap_or(Speaker::Agent)) {
            let speech: Vec<_> =
                audio.voice(speaker).speech.touching(window).iter().flat_map(|&span| audio.pieces(span)).collect();
            let segments = transcriber.window(&audio.recording, audio.side(speaker), &speech, language)?;
            words.extend(
                segments
                    .into_iter()
                    .filter_map(|segment| Some((speaker, audio.map().extent_in_call(segment.span)?, segment.text))),
            );
        }
        Ok(words)
    }
}

fn version(paths: &[&Path]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        (path, path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))).hash(&mut hasher);
    }
    hasher.finish()
}
