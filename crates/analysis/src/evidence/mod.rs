//! Joins a call's log with its recording: everything that checks, reports and screens may know.

pub mod actions;
mod align;
mod audio;
pub mod carrier;
mod chain;
mod clock;
pub mod deliveries;
mod gather;
pub mod latency;
pub mod lines;
mod logged_turns;
mod loose;
mod lost_channel;
pub mod overlap;
mod prompts;
mod queries;
pub mod replies;
mod roles;
mod rows;
mod side_text;
pub mod waits;

use std::sync::Arc;

use actions::Actions;
pub use audio::{AgentChannel, Audio, Correction};
use carrier::Carrier;
pub use clock::OffsetStep;
use deliveries::Delivery;
use earwitness_model::call::{Call, CallMs, Span};
use earwitness_model::config::Thresholds;
pub use gather::CallParts;
pub use lines::Line;
pub use loose::Misfit;
pub use prompts::{Audibility, Cause, Prompt, is_withdrawn};
use replies::Reply;
pub use roles::{ChannelBasis, RoleHints, Roles};
pub use rows::{Row, Turn};
pub use side_text::SideText;

use crate::wording::Phrases;

#[derive(Debug)]
pub struct Evidence {
    pub call: Call,
    pub limits: Thresholds,
    pub end: CallMs,
    pub has_log: bool,
    pub audio: Option<Audio>,
    pub roles: Roles,
    /// A second recording, from the carrier.
    pub carrier: Option<Carrier>,
    pub deliveries: Vec<Delivery>,
    pub replies: Vec<Reply>,
    /// Both speakers' words, in order: the pipeline's own, or the recording's for a speaker of whom it has none.
    pub lines: Vec<Line>,
    /// The words recognised from the recording, in order.
    pub recognised: Vec<Line>,
    pub turns: Vec<Turn>,
    /// Never empty.
    pub rows: Vec<Row>,
    /// `None` in a language that has no phrase list.
    pub phrases: Option<Arc<Phrases>>,
    pub actions: Actions,
}

impl Evidence {
    pub fn span(&self) -> Span {
        Span::new(CallMs(0), self.end)
    }
}
