//! What a call's log says, as plain data. `None` means "not logged", never zero or false.

mod flow;
mod loose;
mod recording;
mod speech;
mod stages;
pub mod time;
mod tools;

use std::collections::BTreeMap;

pub use flow::*;
pub use loose::*;
pub use recording::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use speech::*;
pub use stages::*;
pub use time::{CallMs, RecMs, Span, Spans};
pub use tools::*;

use crate::left_out::LeftOut;

/// The labels that may name a call's scenario, the surest first.
pub const SCENARIO_LABELS: [&str; 3] = ["scenario", "scenario_id", "pair_id"];
/// The label with which a replay names the session id of the call that it replays.
pub const REPLAY_OF: &str = "replay_of";

/// One call. Importers fill what their format logs; [`Call::sort`] then puts each list in time order.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// `None` falls back to the name of the call's file or folder.
    pub session_id: Option<String>,
    pub flow_id: Option<String>,
    pub started_at: Option<jiff::Timestamp>,
    /// Free text; `language` and `pair_id` have meaning.
    pub labels: BTreeMap<String, String>,
    pub recording: RecordingHint,
    /// Empty when the format has no states: the turns are then the timeline's rows.
    pub states: Vec<State>,
    pub utterances: Vec<Utterance>,
    /// A home-made transcript. It becomes the utterances once the recording has given it times.
    pub loose_transcript: Option<LooseTranscript>,
    pub generations: Vec<Generation>,
    pub syntheses: Vec<Synthesis>,
    pub pushes: Vec<Push>,
    pub stage_timings: Vec<StageTiming>,
    pub signals: Vec<Signal>,
    /// Whether the format logs every interruption, so that none logged means none happened.
    pub logs_barge_ins: bool,
    /// Whether the format ends with an event of its own, so that a log without it may have been cut short.
    pub logs_its_end: bool,
    pub routes: Vec<Route>,
    /// `None` when the log does not say which tools the agent was given.
    pub declared_tools: Option<Vec<ToolDeclaration>>,
    /// In time order. A log has these or its states' tools, not both.
    pub tool_changes: Vec<ToolChange>,
    /// The agent's system prompt.
    pub instructions: Option<String>,
    pub tool_calls: Vec<ToolCall>,
    /// The tool that a test meant to fail.
    pub target_tool: Option<String>,
    pub plane: Plane,
    pub assessments: Vec<Assessment>,
    pub end: Option<CallEnd>,
    /// For a replay: the caller's turns, in order.
    pub replayed_turns: Vec<ReplayedTurn>,
    /// The whole file, when it is a report that earwitness saved. `load/` takes it out before the call is judged.
    pub saved_report: Option<std::sync::Arc<Value>>,
    /// The log's own entries for the raw view.
    pub raw: Vec<RawEvent>,
    /// The parts of the log that are not in the call.
    pub left_out: Vec<LeftOut>,
    /// What the reader assumed, each a sentence for the user.
    pub notices: Vec<String>,
}

impl Call {
    /// Orders every list by time, keeping the log's order on ties. Live utterances go before recognised ones.
    pub fn sort(&mut self) {
        self.states.sort_by_key(|state| state.entered);
        self.utterances.sort_by_key(|line| (line.source == TranscriptSource::Recording, line.timing.span().start));
        self.generations.sort_by_key(|generation| generation.at);
        self.syntheses.sort_by_key(|synthesis| synthesis.at);
        self.stage_timings.sort_by_key(|timing| timing.span.end);
        self.pushes.sort_by_key(|push| push.at);
        self.signals.sort_by_key(|signal| signal.at);
        self.routes.sort_by_key(|route| route.at);
        self.tool_changes.sort_by_key(|change| change.at);
        self.tool_calls.sort_by_key(|tool| tool.started);
        self.replayed_turns.sort_by_key(|turn| turn.at);
        self.raw.sort_by_key(|event| event.at);
    }

    /// The latest moment at which the log shows anything happening.
    pub fn last_logged(&self) -> CallMs {
        let states = self.states.iter().map(|state| state.exited.unwrap_or(state.entered));
        let speech = self.utterances.iter().map(|utterance| utterance.timing.span().end);
        let tools = self.tool_calls.iter().map(|tool| tool.ended.unwrap_or(tool.started));
        let instants = (self.generations.iter().map(|generation| generation.span().end))
            .chain(self.pushes.iter().map(|push| push.at))
            .chain(self.signals.iter().map(|signal| signal.at))
            .chain(self.routes.iter().map(|route| route.at))
            .chain(self.end.as_ref().and_then(|end| end.at));
        states.chain(speech).chain(tools).chain(instants).max().unwrap_or_default().max(CallMs(0))
    }

    /// The tools that the agent had at `at`: those of the latest change or state that names any, else the call's.
    pub fn tools_in_force(&self, at: CallMs) -> Option<&[ToolDeclaration]> {
        if let Some(change) = self.tool_changes[..self.tool_changes.partition_point(|change| change.at <= at)].last() {
            return Some(&change.tools);
        }
        let entered = &self.states[..self.states.partition_point(|state| state.entered <= at)];
        entered.iter().rev().find_map(|state| state.tools.as_deref()).or(self.declared_tools.as_deref())
    }

    /// Whether the log says at any point which tools the agent has.
    pub fn declares_tools(&self) -> bool {
        self.declared_tools.is_some() || self.states.iter().any(|state| state.tools.is_some())
    }

    pub fn has_signal(&self, kind: SignalKind) -> bool {
        self.signals.iter().any(|signal| signal.kind == kind)
    }

    /// The signals in `span` or at its end.
    pub fn signals_in(&self, span: Span) -> &[Signal] {
        let until = self.signals.partition_point(|signal| signal.at <= span.end);
        &self.signals[self.signals[..until].partition_point(|signal| signal.at < span.start)..until]
    }

    /// The index of the state that is current at `at`.
    pub fn state_at(&self, at: CallMs) -> Option<usize> {
        self.states.partition_point(|state| state.entered <= at).checked_sub(1)
    }

    pub fn ended_by(&self) -> Option<Party> {
        self.end.as_ref().and_then(|end| end.by)
    }
}

/// Where one of the caller's turns begins in a replay's recording, and where it began in the first call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplayedTurn {
    pub at: RecMs,
    pub original: CallMs,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallEnd {
    pub at: Option<CallMs>,
    pub by: Option<Party>,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Agent,
    Caller,
    System,
}

/// A grade made elsewhere. It is shown as it is and never changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Assessment {
    pub name: String,
    pub value: Value,
    pub by: Option<Grader>,
    pub note: Option<String>,
    /// The name of the assessment that this one corrects.
    pub corrects: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grader {
    Rule,
    Model,
    Human,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawEvent {
    pub at: CallMs,
    pub name: String,
    /// The entry as one line of JSON.
    pub json: String,
}
