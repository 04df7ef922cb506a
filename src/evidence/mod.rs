//! Joins a call's log with its recording.

pub mod actions;
mod lines;

use std::sync::Arc;

pub use lines::Line;

use crate::call::Call;
use crate::wording::Phrases;

pub struct Evidence {
    pub call: Call,
    /// Both speakers' words, in order.
    pub lines: Vec<Line>,
    /// `None` in a language that has no phrase list.
    pub phrases: Option<Arc<Phrases>>,
    pub actions: actions::Actions,
}
