//! An app over the demo calls, with its effects carried out at once and in a scratch folder.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::LazyLock;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::diagnosis::Diagnosis;
use crate::error::FileError;
use crate::import::{Source, discover};
use crate::load::Diagnoser;
use crate::marks::{MarkStore, Via};
use crate::playback::{Event, Request};
use crate::tui::app::{App, Effect, Msg, Settings};
use crate::tui::list::{Found, Summary};
use crate::tui::theme::Theme;

fn diagnoser(marks: &Path) -> Diagnoser {
    Diagnoser { mark_store: MarkStore::new(Some(marks.to_owned())), ..Diagnoser::with_defaults().unwrap() }
}

/// The demo, and a study that has no audio.
static CALLS: LazyLock<Vec<Diagnosis>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let sources = discover(&[root.join("assets/demo"), root.join("fixtures/formats/study")], None).sources;
    let diagnoser = diagnoser(&root.join("no-marks"));
    sources.iter().map(|source| diagnoser.diagnose(source).unwrap().unwrap()).collect()
});

pub struct Harness {
    pub app: App,
    pub played: Vec<Request>,
    pub has_quit: bool,
    diagnoser: Diagnoser,
    marks: tempfile::TempDir,
}

impl Harness {
    /// On the calls whose id has `name` in it.
    pub fn new(name: &str, width: u16, height: u16) -> Self {
        let theme = Theme { colour: true, ascii: false };
        let settings = Settings {
            title: "calls".into(),
            reviewer: "qa".into(),
            theme,
            state: None,
            sample: 0,
            watch: false,
            nothing_found: FileError::new("calls", "empty"),
        };
        let marks = tempfile::tempdir().unwrap();
        let mut harness = Self {
            app: App::new(settings, Rect::new(0, 0, width, height)),
            played: Vec::new(),
            has_quit: false,
            diagnoser: diagnoser(marks.path()),
            marks,
        };
        let named = CALLS.iter().filter(|call| call.session_id().contains(name));
        harness.send(Msg::Discovered(Ok(named
            .map(|call| Found { source: Ok(call.analysis.source.clone()), version: 0 })
            .collect())));
        harness
    }

    fn diagnosis(&self, source: &Source) -> Diagnosis {
        let call = CALLS.iter().find(|call| call.session_id() == source.session_id).unwrap();
        let has_marks = self.marks.path().read_dir().unwrap().next().is_some();
        if has_marks { self.diagnoser.rejudge(call).unwrap() } else { call.clone() }
    }

    pub fn send(&mut self, msg: Msg) {
        let mut pending = VecDeque::from([msg]);
        while let Some(msg) = pending.pop_front().or_else(|| self.app.replay()) {
            for effect in self.app.update(msg) {
                match effect {
                    Effect::Summarise(calls) => {
                        pending.extend(calls.iter().map(|(entry, source)| {
                            Msg::Summarised(*entry, Ok(Some(Summary::of(&self.diagnosis(source), &self.app.settings))))
                        }));
                    }
                    Effect::Open(entry, source) => {
                        pending.push_back(Msg::Opened(entry, Ok(Some(self.diagnosis(&source)))));
                    }
                    Effect::Save(diagnosis, draft) => {
                        let saved = self
                            .diagnoser
                            .mark(&diagnosis, draft.to_mark(diagnosis.session_id(), "qa", jiff::Timestamp::now()));
                        pending.push_back(Msg::Saved(draft, saved));
                    }
                    Effect::Play(request) => self.played.push(request),
                    Effect::Quit | Effect::Fail(_) => self.has_quit = true,
                    Effect::Stop | Effect::HandOff(..) | Effect::Transcribe(..) | Effect::Suspend => {}
                }
            }
            self.app.settle();
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                key => KeyCode::Char(key),
            };
            self.send(Msg::Key(KeyEvent::from(code)));
        }
        self
    }

    /// Reports that the last request was played to its end.
    pub fn hear(&mut self) -> &mut Self {
        if let Some(Request { id, pieces, .. }) = self.played.last().cloned() {
            for event in pieces.into_iter().map(|piece| Event::Played(piece, Via::Device)).chain([Event::Finished]) {
                self.send(Msg::Playback(id, event));
            }
        }
        self
    }

    pub fn buffer(&self) -> Buffer {
        let mut terminal = ratatui::Terminal::new(TestBackend::new(self.app.area.width, self.app.area.height)).unwrap();
        terminal.draw(|frame| crate::tui::draw::draw(&self.app, frame)).unwrap().buffer.clone()
    }

    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let rows = buffer.content.chunks(buffer.area.width.into());
        rows.map(|row| row.iter().map(ratatui::buffer::Cell::symbol).collect::<String>().trim_end().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "{text:?} is not on:\n{}", self.screen());
        self
    }
}
