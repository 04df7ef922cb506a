//! The turns of a session, whichever kind of export tells of them.

use earwitness_model::call::{CallMs, SignalKind, Speaker, Stage, Timing};

use crate::formats::shared::{CallBuilder, timing};

/// The agent's times come from its own playout; the caller's from a voice detector, which fires late.
const AGENT_SLACK_MS: i64 = 300;
const CALLER_SLACK_MS: i64 = 800;

/// When speech started and stopped, as far as that is logged.
pub type Bounds = (Option<CallMs>, Option<CallMs>);

pub struct CallerTurn<'a> {
    pub text: &'a str,
    pub spoken: Bounds,
    /// Both delays count from the end of speech.
    pub transcription_ms: Option<i64>,
    pub end_of_turn_ms: Option<i64>,
}

impl CallerTurn<'_> {
    /// When the session decided that the caller had finished.
    pub fn ended(&self) -> Option<CallMs> {
        Some(self.spoken.1? + self.end_of_turn_ms?)
    }

    pub fn add_to(&self, builder: &mut CallBuilder) {
        let (start, stop) = self.spoken;
        builder.add_line(Speaker::Caller, self.text, timing(start, stop, builder.now), CALLER_SLACK_MS, false);
        if let Some(stop) = stop {
            builder.add_timing(Stage::Transcription, stop, self.transcription_ms, None);
            builder.add_timing(Stage::TurnDetection, stop, self.end_of_turn_ms, None);
        }
        if let Some(at) = self.ended() {
            builder.add_signal(SignalKind::EndOfTurn, at, None);
        }
    }
}

pub struct AgentTurn<'a> {
    pub id: Option<&'a str>,
    pub text: &'a str,
    pub played: Bounds,
    pub interrupted: bool,
    /// When the model's first token came.
    pub generated: Option<CallMs>,
}

impl AgentTurn<'_> {
    /// `logs_playout` says that other replies of this call have the time at which they played,
    /// so that one without it was not played. A text chat has no such times at all.
    pub fn add_to(&self, builder: &mut CallBuilder, logs_playout: bool) {
        match (self.played, self.generated) {
            ((Some(start), stop), generated) => {
                builder.add_generation(self.text, generated.unwrap_or(start).min(start), self.id);
                builder.add_push(start, stop.filter(|&stop| stop > start).map(|stop| stop - start), self.id);
                self.add_line(builder);
            }
            _ if logs_playout && self.interrupted => builder.add_unspoken(self.text, builder.now, self.id),
            (_, Some(generated)) if logs_playout => builder.add_generation(self.text, generated, self.id),
            _ => self.add_line(builder),
        }
    }

    fn add_line(&self, builder: &mut CallBuilder) {
        let timing = timing(self.played.0, self.played.1, builder.now);
        builder.add_line(Speaker::Agent, self.text, timing, AGENT_SLACK_MS, self.interrupted);
    }
}

/// Closing the session interrupts the last line too, so only a line that the caller follows was barged in on.
pub fn add_barge_ins(builder: &mut CallBuilder) {
    let lines = &builder.call.utterances;
    let caller_lines = lines.iter().filter(|line| line.speaker == Speaker::Caller);
    let Some(caller_last_spoke) = caller_lines.map(|line| line.timing.span().end).max() else { return };
    let cut_at: Vec<_> = (lines.iter().filter(|line| line.interrupted))
        .filter_map(|line| match line.timing {
            Timing::Spoken(span) if caller_last_spoke > span.start => Some(span.end),
            _ => None,
        })
        .collect();
    for at in cut_at {
        builder.add_signal(SignalKind::BargeIn, at, None);
    }
}
