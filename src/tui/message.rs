//! Everything that can happen to the interface: input, and the results of its tasks.

use crossterm::event::{KeyEvent, MouseEvent};
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::error::Result;
use ratatui::layout::Rect;

use super::asking::Asked;
use super::list::{CallSummary, Found};
use super::new_mark::NewMark;
use super::task::{CallId, RequestId};
use super::view::Transcribed;
use crate::playback;

pub enum Msg {
    Typed(Typed),
    Mouse(MouseEvent),
    Resized(Rect),
    /// The signal that Ctrl-Z stands for.
    #[cfg(unix)]
    Suspended,
    /// Every call that the paths hold now.
    Discovered(Result<Vec<Found>>),
    /// `None` for a call that the command line leaves out.
    Summarised(RequestId, Result<Option<CallSummary>>),
    Opened(RequestId, Result<Option<Diagnosis>>),
    /// The call with the mark, which is on disk.
    Saved(Box<NewMark>, Result<Diagnosis>),
    /// The call with its roles as they were set.
    RolesSet(RequestId, Result<Option<CallSummary>>),
    Asked(RequestId, Asked),
    Playback(u64, playback::Event),
    Transcribed(CallId, Result<Vec<Transcribed>>),
    /// What was written, in words.
    HandedOff(Result<String>),
}

/// What comes from the keyboard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Typed {
    Key(KeyEvent),
    Paste(String),
}
