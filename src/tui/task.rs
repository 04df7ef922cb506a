//! What a part of the interface can ask for: work for the runtime, and a line for the user.

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::rules::Draft;
use earwitness_model::call::{Channel, Span};
use earwitness_model::error::FileError;
use earwitness_model::source::Source;
use ratatui::style::Style;

use super::asking::Inquiry;
use super::new_mark::NewMark;
use super::problems::ProblemsPage;
use super::theme::{BAD, DOUBT, FAINT, GOOD};
use crate::playback;

/// A call's number in the list. It stays the same while the call's files change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub u64);

/// One request to read a call. Results come back in any order, and `number` tells which is the newer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestId {
    pub call: CallId,
    pub number: u64,
}

/// Work that needs a file, a clock or a thread.
pub enum Task {
    Summarise(RequestId, Source),
    Open(RequestId, Source),
    Play(playback::Request),
    Stop,
    Save(Box<NewMark>),
    /// Save that the call's roles are swapped, or that they are not.
    SetRoles(RequestId, Source, bool),
    Ask(Inquiry),
    HandOff(Box<HandOff>),
    DraftRule(Draft),
    WriteProblems(Box<ProblemsPage>),
    Transcribe(CallId, Diagnosis, Span),
    Suspend,
    Quit,
    /// Quit because there is nothing to show.
    Fail(FileError),
}

/// A finding's evidence to write, or with none a window's audio.
pub struct HandOff {
    pub diagnosis: Diagnosis,
    pub finding: Option<usize>,
    pub window: Span,
    pub channel: Channel,
}

/// Shown at the foot of the screen until the next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusLine {
    pub text: String,
    pub style: Style,
}

/// A part's answer to a key or an event.
#[derive(Default)]
#[must_use]
pub struct Response {
    pub tasks: Vec<Task>,
    pub status: Option<StatusLine>,
}

impl Response {
    pub fn none() -> Self {
        Self::default()
    }

    pub fn success(text: impl Into<String>) -> Self {
        Self::saying(text.into(), GOOD)
    }

    pub fn remark(text: impl Into<String>) -> Self {
        Self::saying(text.into(), FAINT)
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self::saying(text.into(), DOUBT)
    }

    pub fn error(error: &impl ToString) -> Self {
        Self::saying(error.to_string(), BAD)
    }

    fn saying(text: String, style: Style) -> Self {
        Self { tasks: Vec::new(), status: Some(StatusLine { text, style }) }
    }

    /// The tasks of both, and the later one's status line if it has one.
    pub fn then(mut self, later: Self) -> Self {
        self.tasks.extend(later.tasks);
        Self { tasks: self.tasks, status: later.status.or(self.status) }
    }
}

impl From<Task> for Response {
    fn from(task: Task) -> Self {
        Self { tasks: vec![task], status: None }
    }
}
