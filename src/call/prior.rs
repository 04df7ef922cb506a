//! What an earlier diagnosis recorded, when the call is read from a timeline and not from its log.

use super::{Channel, Span, Speaker};

#[derive(Clone, Debug)]
pub struct PriorReport {
    /// Written by earwitness, from a log that said more than the timeline keeps.
    pub is_ours: bool,
    /// One for each of the call's states.
    pub states: Vec<PriorState>,
    pub findings: Vec<PriorFinding>,
    /// The timeline as it was written.
    pub json: serde_json::Value,
}

impl PriorReport {
    /// Whether its conclusions stand as written: they do unless there is now a recording that they did not use.
    pub fn stands(&self, has_recording: bool) -> bool {
        self.is_ours && (!has_recording || self.json["recording"].is_object())
    }
}

#[derive(Clone, Debug)]
pub struct PriorState {
    pub agent_active_ms: Option<i64>,
    pub caller_active_ms: Option<i64>,
    pub verdict: Option<String>,
    /// Set when the row was a turn.
    pub speaker: Option<Speaker>,
}

#[derive(Clone, Debug)]
pub struct PriorFinding {
    pub code: String,
    pub severity: Option<String>,
    pub state_id: Option<String>,
    pub span: Option<Span>,
    pub channel: Option<Channel>,
    pub message: Option<String>,
}
