//! Joins a call's log with its recording: everything that checks, reports and screens may know.

pub mod actions;
mod align;
mod audio;
pub mod carrier;
mod clock;
pub mod conversation;
pub mod deliveries;
mod gather;
mod joined;
mod late_stamps;
pub mod latency;
mod logged_turns;
mod loose;
mod lost_channel;
pub mod overlap;
mod pace;
mod pieces;
mod prompts;
mod queries;
pub mod replies;
mod roles;
mod rows;
mod separation;
pub mod service;
mod side_text;
mod totals;
pub mod transfers;
pub mod unanswered;
pub mod waits;

use actions::Actions;
pub use audio::{AgentChannel, Audio, SPEAKERS_TOLD_APART};
use carrier::Carrier;
pub use clock::OffsetStep;
pub use conversation::{Conversation, Turn};
use deliveries::Delivery;
use earwitness_model::call::{Call, CallMs, Span};
use earwitness_model::config::Thresholds;
pub use gather::CallParts;
pub use joined::Joined;
pub use loose::Misfit;
pub use pace::MS_PER_CHARACTER;
pub use pieces::join as join_pieces;
pub use prompts::{Audibility, Cause, Prompt};
use replies::Reply;
pub use roles::{Answerer, Clues, Correction, Neighbours, RoleBasis, Roles};
pub use rows::Row;
use service::Service;
pub use side_text::SideText;

use crate::opinions::Opinions;

#[derive(Debug)]
pub struct Evidence {
    pub call: Call,
    pub limits: Thresholds,
    pub end: CallMs,
    pub has_log: bool,
    /// The call is being watched, and its log has not ended.
    pub is_still_being_written: bool,
    /// The parties are not on one clock: one's file could not be used, or the agent's replies were laid end to end.
    pub has_sides_apart: bool,
    pub audio: Option<Audio>,
    pub roles: Roles,
    /// A second recording, from the carrier.
    pub carrier: Option<Carrier>,
    pub deliveries: Vec<Delivery>,
    pub replies: Vec<Reply>,
    pub conversation: Conversation,
    /// Never empty.
    pub rows: Vec<Row>,
    pub actions: Actions,
    pub service: Service,
    /// What a language model said of the call. They are added once the checks have run.
    pub opinions: Opinions,
}

impl Evidence {
    pub fn joined(&self) -> Joined<'_> {
        let (audio, carrier) = (self.audio.as_ref(), self.carrier.as_ref());
        Joined {
            call: &self.call,
            limits: &self.limits,
            end: self.end,
            is_still_being_written: self.is_still_being_written,
            audio,
            carrier,
            deliveries: &self.deliveries,
        }
    }

    pub fn span(&self) -> Span {
        Span::new(CallMs(0), self.end)
    }
}
