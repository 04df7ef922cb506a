//! An app on real files, whose tasks are done on the test's own thread. Their results can be held back and reordered.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use earwitness_analysis::diagnosis::{Diagnosis, Progress};
use earwitness_analysis::marks::{MarkStore, Via};
use earwitness_analysis::opinions::OpinionStore;
use earwitness_import::{Discovery, discover};
use earwitness_judge::Model;
use earwitness_model::error::FileError;
use earwitness_report::find::Filter;
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
use earwitness_transcribe::Choice;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use serde_json::Value;
use tempfile::TempDir;

use crate::playback::{Event, Request};
use crate::tui::app::App;
use crate::tui::message::{Msg, Typed};
use crate::tui::runtime::{Jobs, Services};
use crate::tui::settings::Settings;
use crate::tui::task::Task;
use crate::tui::theme::Theme;

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn settings() -> Settings {
    Settings {
        title: "calls".into(),
        reviewer: "qa".into(),
        theme: Theme { colour: true, ascii: false },
        search: Filter::default(),
        now: || "2026-03-13T12:00[+02:00]".parse().unwrap(),
        state: None,
        sample: 0,
        watch: false,
        are_roles_fixed: false,
        judge: Err("No model is set.".into()),
        warning: None,
        nothing_found: FileError::new("calls", "empty"),
    }
}

pub struct Harness {
    pub app: App,
    pub played: Vec<Request>,
    pub has_quit: bool,
    jobs: Jobs,
    marks_folder: TempDir,
    /// Results that the app has not been given yet, oldest first.
    results: VecDeque<Msg>,
    holds_results: bool,
}

impl Harness {
    /// On the demo calls of these names.
    pub fn demo(names: &[&str]) -> Self {
        Self::on(names.iter().map(|name| in_project("assets/demo").join(name)).collect(), settings())
    }

    pub fn on(paths: Vec<PathBuf>, settings: Settings) -> Self {
        Self::finding(move || discover(&paths, None), settings)
    }

    pub fn finding(calls: impl Fn() -> Discovery + Send + Sync + 'static, settings: Settings) -> Self {
        Self::with_judge(calls, settings, None)
    }

    pub fn with_judge(
        calls: impl Fn() -> Discovery + Send + Sync + 'static,
        settings: Settings,
        judge: Option<Model>,
    ) -> Self {
        let marks_folder = tempfile::tempdir().unwrap();
        let mut diagnoser = Diagnoser::with_defaults().unwrap();
        diagnoser.mark_store = MarkStore::new(Some(marks_folder.path().to_owned()));
        diagnoser.opinion_store = OpinionStore::new(Some(marks_folder.path().to_owned()), None, false);
        diagnoser.overrides.progress = if settings.watch { Progress::Watched } else { Progress::Unknown };
        let services = Services {
            diagnoser,
            redactor: Redactor::default(),
            discover: Box::new(move || Ok(calls())),
            player: None,
            recogniser: Choice { model: None, url: None, timeout: Duration::ZERO },
            judge,
        };
        let mut harness = Self {
            app: App::new(settings.clone(), Rect::new(0, 0, 120, 36)),
            played: Vec::new(),
            has_quit: false,
            jobs: Jobs::new(services, settings),
            marks_folder,
            results: VecDeque::new(),
            holds_results: false,
        };
        harness.look_again();
        harness
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.send(Msg::Resized(Rect::new(0, 0, width, height)))
    }

    /// Lists the folder, as `--watch` does each second.
    pub fn look_again(&mut self) -> &mut Self {
        self.send(self.jobs.discover())
    }

    pub fn send(&mut self, msg: Msg) -> &mut Self {
        for task in self.app.update(msg) {
            self.perform(task);
        }
        match self.results.pop_front_if(|_| !self.holds_results) {
            Some(result) => self.send(result),
            None => self,
        }
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::Summarise(request, source) => self.results.push_back(self.jobs.summarise(request, &source)),
            Task::Open(request, source) => self.results.push_back(Msg::Opened(request, self.jobs.open(&source))),
            Task::SetRoles(request, source, to) => self.results.push_back(self.jobs.set_roles(request, &source, to)),
            Task::Ask(inquiry) => {
                let (sender, results) = std::sync::mpsc::channel();
                self.jobs.ask(&inquiry, move |msg| sender.send(msg).unwrap());
                self.results.extend(results);
            }
            Task::Save(mark) => self.results.push_back(self.jobs.save(mark)),
            Task::Play(request) => self.played.push(request),
            Task::Quit | Task::Fail(_) => self.has_quit = true,
            Task::Stop
            | Task::HandOff(_)
            | Task::DraftRule(_)
            | Task::WriteProblems(_)
            | Task::Transcribe(..)
            | Task::Suspend => {}
        }
    }

    /// From now on a task is still done at once, but its result waits to be delivered.
    pub fn hold_results(&mut self) -> &mut Self {
        self.holds_results = true;
        self
    }

    pub fn deliver_oldest(&mut self) -> &mut Self {
        let result = self.results.pop_front().unwrap();
        self.send(result)
    }

    pub fn deliver_newest(&mut self) -> &mut Self {
        let result = self.results.pop_back().unwrap();
        self.send(result)
    }

    pub fn has_held_results(&self) -> bool {
        !self.results.is_empty()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let key: KeyEvent = match key {
                '\n' => KeyCode::Enter.into(),
                '\x1b' => KeyCode::Esc.into(),
                '\t' => KeyCode::Tab.into(),
                '\x03' => KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL),
                '\x12' => KeyEvent::new(KeyCode::Char('r'), KeyModifiers::CONTROL),
                key => KeyCode::Char(key).into(),
            };
            self.send(Msg::Typed(Typed::Key(key)));
        }
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Msg::Typed(Typed::Paste(text.to_owned())))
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

    /// The open call's session id, and its selected row's state.
    pub fn selected_row(&mut self) -> (String, String) {
        let view = self.app.scene().workspace.view().unwrap();
        (view.diagnosis().session_id().to_owned(), view.evidence().rows[view.row()].state.id.clone())
    }

    /// The lines of a call's marks file.
    pub fn marks(&self, session_id: &str) -> Vec<Value> {
        let file = self.marks_folder.path().join(format!("{session_id}.qa.marks.jsonl"));
        fs::read_to_string(file).unwrap_or_default().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn open_call(&mut self) -> Diagnosis {
        self.app.scene().workspace.view().unwrap().diagnosis().clone()
    }

    pub fn buffer(&mut self) -> Buffer {
        let scene = self.app.scene();
        let mut terminal = ratatui::Terminal::new(TestBackend::new(scene.area.width, scene.area.height)).unwrap();
        terminal.draw(|frame| crate::tui::draw::draw(&scene, frame)).unwrap().buffer.clone()
    }

    pub fn screen(&mut self) -> String {
        let buffer = self.buffer();
        let line = |row: &[Cell]| row.iter().map(Cell::symbol).collect::<String>().trim_end().to_owned();
        buffer.content.chunks(buffer.area.width.into()).map(line).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "{text:?} is not on:\n{screen}");
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} is on:\n{screen}");
        self
    }
}
