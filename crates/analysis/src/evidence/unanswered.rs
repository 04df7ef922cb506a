//! How far the agent got with a turn that it never answered. In a log that has every step, a missing one is evidence.

use earwitness_model::call::{CallMs, Signal, SignalKind, Span, Stage, ToolCall, ToolOutcome};

use super::Evidence;
use super::actions::Purpose;

/// The last that the log shows of the work on a reply.
#[derive(Clone, Copy, Debug)]
pub enum Halt<'a> {
    Error(&'a Signal),
    EmptyCompletion,
    /// The model was asked, and nothing followed.
    NoCompletion,
    ToolStillRunning(&'a ToolCall),
    /// It hung up or passed the call on, and so had no more to say.
    LeftTheCall,
    /// The log tells of requests, and has none after the caller's turn, a tool's result or a new state.
    NoRequest,
    /// The log tells of the ends of turns, and has none for this one.
    NoEndOfTurn,
}

impl Halt<'_> {
    pub fn stage(self) -> Option<Stage> {
        match self {
            Self::Error(error) => error.stage,
            Self::EmptyCompletion | Self::NoCompletion => Some(Stage::Model),
            Self::ToolStillRunning(_) => Some(Stage::Tool),
            Self::LeftTheCall => None,
            Self::NoRequest => Some(Stage::Flow),
            Self::NoEndOfTurn => Some(Stage::TurnDetection),
        }
    }

    pub fn is_model_error(self) -> bool {
        matches!(self, Self::Error(error) if error.stage == Some(Stage::Model))
    }

    /// Whether it shows that no reply was coming, and not only that one was slow.
    pub fn is_final(self) -> bool {
        match self {
            Self::Error(_) => self.is_model_error(),
            Self::EmptyCompletion | Self::NoRequest => true,
            Self::NoCompletion | Self::ToolStillRunning(_) | Self::LeftTheCall | Self::NoEndOfTurn => false,
        }
    }
}

impl Evidence {
    /// `span` runs from the start of the caller's turn to the end of the silence after it. `None` when the agent got
    /// as far as words, or the log cannot tell.
    pub fn halt_in(&self, span: Span) -> Option<Halt<'_>> {
        let call = &self.call;
        let tools = &call.tool_calls[..call.tool_calls.partition_point(|tool| tool.started <= span.end)];
        let last_tool = tools.last().filter(|tool| tool.started >= span.start);
        if let Some(tool) = last_tool.filter(|tool| tool.ended.is_none_or(|ended| ended > span.end)) {
            return Some(Halt::ToolStillRunning(tool));
        }
        let has_left = last_tool.is_some_and(|tool| {
            let purpose = self.actions.uses[tools.len() - 1].purpose;
            let goes_on = call.states.last().is_some_and(|state| state.entered >= tool.started);
            matches!(purpose, Purpose::HandOver | Purpose::CallControl) && tool.outcome == ToolOutcome::Ok && !goes_on
        });
        if has_left {
            return Some(Halt::LeftTheCall);
        }
        let signals = call.signals_in(span);
        let last = |kind| signals.iter().rfind(|it| it.kind == kind && it.stage != Some(Stage::Recorder));
        let at = |kind| last(kind).map(|signal| signal.at);
        let texts = &call.generations[..call.generations.partition_point(|it| it.at <= span.end)];
        let audio = &self.deliveries[..self.deliveries.partition_point(|it| it.span.start < span.end)];
        let spoke =
            texts.last().map(|it| it.at).max(audio.last().map(|it| it.span.start)).filter(|&at| at >= span.start);
        let entered = call.state_at(span.end).map(|state| call.states[state].entered).filter(|&at| at >= span.start);
        let prompted: Option<CallMs> = last_tool.and_then(|tool| tool.ended).max(entered);
        let (request, empty) = (at(SignalKind::ModelRequest), at(SignalKind::EmptyCompletion));
        if let Some(error) = last(SignalKind::Error).filter(|error| Some(error.at) >= spoke.max(request).max(prompted))
        {
            return Some(Halt::Error(error));
        }
        if spoke.is_some() && spoke >= request.max(prompted) {
            return None;
        }
        if request.max(empty).is_some() && request.max(empty) >= prompted {
            return Some(if empty >= request { Halt::EmptyCompletion } else { Halt::NoCompletion });
        }
        // An export may have requests only for the replies that came.
        if !call.logs_its_end || !call.has_signal(SignalKind::ModelRequest) {
            return None;
        }
        let is_undecided = call.has_signal(SignalKind::EndOfTurn) && at(SignalKind::EndOfTurn).max(prompted).is_none();
        Some(if is_undecided { Halt::NoEndOfTurn } else { Halt::NoRequest })
    }
}
