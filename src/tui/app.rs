//! All that the interface knows, what can happen to it, and what it can ask for.

use std::collections::VecDeque;

use crossterm::event::{KeyEvent, MouseEvent};
use ratatui::layout::Rect;
use ratatui::style::Style;
use tui_input::Input;

use super::deck::Deck;
use super::keys::Place;
use super::list::{CallList, EntryId, Found, Summary};
use super::overlay::Overlay;
use super::queue::{Item, Queue};
use super::theme::Theme;
use super::view::View;
use crate::call::{Channel, Span, Speaker};
use crate::diagnosis::Diagnosis;
use crate::error::{FileError, Result};
use crate::evidence::Correction;
use crate::import::Source;
use crate::marks::{Judgement, Listened, Mark, Target, VERSION};
use crate::playback;

#[derive(Clone, Debug)]
pub struct Settings {
    /// What was opened, for the list's heading.
    pub title: String,
    pub reviewer: String,
    pub theme: Theme,
    /// The state to open on.
    pub state: Option<String>,
    /// How many healthy windows the queue adds.
    pub sample: usize,
    pub watch: bool,
    /// The error for when the paths hold no call that is wanted.
    pub nothing_found: FileError,
}

pub struct App {
    pub settings: Settings,
    pub area: Rect,
    pub list: CallList,
    pub view: Option<View>,
    /// The call that is being read, and where it is to open.
    pub opening: Option<(EntryId, Option<Item>)>,
    /// Keys pressed while a call was being read, to be acted on once it is there.
    pub typed_ahead: VecDeque<KeyEvent>,
    pub deck: Deck,
    pub queue: Option<Queue>,
    pub overlay: Option<Overlay>,
    pub prompt: Option<(Prompt, Input)>,
    /// Shown until the next key.
    pub status: Option<(String, Style)>,
    /// Collected during one update.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Filter,
    Find,
    Note,
}

pub enum Msg {
    Key(KeyEvent),
    Mouse(MouseEvent),
    Resized(Rect),
    /// Ctrl-Z, or the signal that it stands for.
    Suspended,
    /// Every call that the paths hold now.
    Discovered(Result<Vec<Found>>),
    /// `None` for a call that the selection leaves out.
    Summarised(EntryId, Result<Option<Summary>>),
    Opened(EntryId, Result<Option<Diagnosis>>),
    /// The open call with a new mark, which is on disk.
    Saved(Box<Draft>, Result<Diagnosis>),
    Playback(u64, playback::Event),
    Transcribed(EntryId, Result<Vec<(Speaker, Span, String)>>),
    Done(Result<String>),
}

/// A mark, less what needs a clock or a file.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub target: Target,
    pub verdict: Option<Judgement>,
    pub note: Option<String>,
    pub retracts: Option<String>,
    pub correction: Option<Correction>,
    pub listened: Vec<Listened>,
    /// What to say once it is saved.
    pub receipt: String,
}

impl Draft {
    /// The audio's hashes are added when it is saved.
    pub fn to_mark(&self, session_id: &str, reviewer: &str, at: jiff::Timestamp) -> Mark {
        let Self { target, verdict, note, retracts, correction, listened, .. } = self.clone();
        let (id, session_id, reviewer) = (Mark::new_id(reviewer, at), session_id.to_owned(), reviewer.to_owned());
        Mark {
            v: VERSION,
            id,
            session_id,
            reviewer,
            at,
            target,
            verdict,
            note,
            retracts,
            correction,
            audio: Vec::new(),
            files: Vec::new(),
            listened,
        }
    }
}

pub enum Effect {
    Summarise(Vec<(EntryId, Source)>),
    Open(EntryId, Source),
    Play(playback::Request),
    Stop,
    Save(Diagnosis, Box<Draft>),
    /// Write a finding's evidence, or with none a window's audio.
    HandOff(Diagnosis, Option<usize>, Span, Channel),
    Transcribe(EntryId, Diagnosis, Span),
    Suspend,
    Quit,
    /// Quit because there is nothing to show.
    Fail(FileError),
}

impl App {
    pub fn new(settings: Settings, area: Rect) -> Self {
        Self {
            settings,
            area,
            list: CallList::default(),
            view: None,
            opening: None,
            typed_ahead: VecDeque::new(),
            deck: Deck::default(),
            queue: None,
            overlay: None,
            prompt: None,
            status: None,
            effects: Vec::new(),
        }
    }

    pub fn place(&self) -> Place {
        if self.view.is_some() { Place::Call } else { Place::List }
    }

    /// Opened on one call, that call is the top.
    pub fn is_single(&self) -> bool {
        self.list.entries.len() == 1 && !self.settings.watch
    }

    pub fn say(&mut self, message: impl Into<String>, style: Style) {
        self.status = Some((message.into(), style));
    }
}
