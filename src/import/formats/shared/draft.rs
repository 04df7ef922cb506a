//! A call under construction: its clock, the pairing of tools with results, and the removal of secrets.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::json::{Json, embedded, epoch_ms};
use super::outcome::failure;
use super::secrets::Scrubber;
use crate::call::{
    Assessment, Call, CallEnd, CallMs, Generation, Grader, Party, RawEvent, Signal, SignalKind, Span, Speaker, State,
    Tap, Timing, ToolCall, ToolDeclaration, ToolOutcome, Utterance,
};
use crate::text::count;

#[derive(Debug, Default)]
pub struct Draft {
    pub call: Call,
    /// The time of the entry being read.
    pub now: CallMs,
    origin_ms: Option<f64>,
    tools: HashMap<String, usize>,
    declared: HashSet<String>,
    untimed: usize,
    orphans: usize,
    strangers: usize,
    scrubber: Scrubber,
}

/// Logged seconds from the call's start.
pub fn seconds(seconds: Option<f64>) -> Option<CallMs> {
    CallMs::from_logged(seconds? * 1e3)
}

/// What a line's logged bounds support; with none, it only keeps its place.
pub fn timing(start: Option<CallMs>, end: Option<CallMs>, place: CallMs) -> Timing {
    match (start, end) {
        (Some(start), Some(end)) if start < end => Timing::Spoken(Span::new(start, end)),
        (Some(start), _) => Timing::Starts(start),
        (None, Some(end)) => Timing::Ends(end),
        (None, None) => Timing::Ordered(place),
    }
}

impl Draft {
    /// `origin_ms` is the time at which the call's clock reads 0. It dates the call if it is a Unix time.
    pub fn new(session_id: Option<&str>, origin_ms: Option<f64>) -> Self {
        const YEAR_2001_MS: f64 = 1e12;
        let date = origin_ms.filter(|&ms| ms > YEAR_2001_MS);
        let started_at = date.and_then(|ms| jiff::Timestamp::from_millisecond(ms.round() as i64).ok());
        let call = Call { session_id: session_id.map(str::to_owned), started_at, ..Call::default() };
        Self { call, origin_ms, ..Self::default() }
    }

    /// A logged date or epoch on the call's clock.
    pub fn time(&self, value: &Value) -> Option<CallMs> {
        self.time_ms(epoch_ms(value))
    }

    pub fn time_ms(&self, unix_ms: Option<f64>) -> Option<CallMs> {
        CallMs::from_logged(unix_ms? - self.origin_ms?)
    }

    /// Moves to an entry's time. An entry with none follows the one before it, and the user is told.
    pub fn reach(&mut self, at: Option<CallMs>) {
        self.untimed += usize::from(at.is_none());
        self.now = at.unwrap_or(self.now + 1);
    }

    /// Keeps an entry for the raw view.
    pub fn keep(&mut self, name: &str, entry: &Value) {
        let mut entry = entry.clone();
        self.scrubber.value(&mut entry);
        self.call.raw.push(RawEvent { at: self.now, name: name.to_owned(), json: entry.to_string() });
    }

    pub fn label(&mut self, key: &str, value: Option<&str>) {
        self.call.labels.extend(value.map(|value| (key.to_owned(), value.to_owned())));
    }

    /// Who spoke an entry's `text`. Words under an unfamiliar role are given to nobody, and the user is told.
    pub fn speaker(&mut self, entry: &Value, text: &str) -> Option<Speaker> {
        match entry.text("role").unwrap_or("").trim().to_lowercase().as_str() {
            "agent" | "assistant" | "bot" => Some(Speaker::Agent),
            "user" => Some(Speaker::Caller),
            _ => {
                self.strangers += usize::from(!text.is_empty());
                None
            }
        }
    }

    /// Adds a line, unless it has no words.
    pub fn say(&mut self, speaker: Speaker, text: &str, timing: Timing, slack_ms: i64, interrupted: bool) {
        if text.contains(char::is_alphanumeric) {
            self.call.utterances.push(Utterance {
                slack_ms,
                interrupted,
                ..Utterance::live(speaker, text.trim(), timing)
            });
        }
    }

    /// Adds words that were generated and never spoken.
    pub fn withhold(&mut self, text: &str, at: CallMs) {
        if text.contains(char::is_alphanumeric) {
            self.call.generations.push(Generation {
                reply_id: None,
                at,
                text: Some(text.trim().to_owned()),
                chunks: None,
                suppressed: true,
            });
        }
    }

    pub fn signal(&mut self, kind: SignalKind, at: CallMs, detail: Option<&str>) {
        self.call.signals.push(Signal::new(at, kind, detail.map(str::to_owned)));
    }

    /// Enters a state, unless the call is in it already.
    pub fn enter(&mut self, id: &str, entered: CallMs) {
        if self.call.states.last().is_none_or(|state| state.id != id) {
            self.call.states.push(State { id: id.to_owned(), entered, ..State::default() });
        }
    }

    /// Records the call's end, if anything is known of it.
    pub fn end(&mut self, at: Option<CallMs>, by: Option<Party>, reason: Option<&str>) {
        self.call.end =
            (at.is_some() || reason.is_some()).then(|| CallEnd { at, by, reason: reason.map(str::to_owned) });
    }

    /// Adds to the declared tools: an agent's list may change during a call.
    pub fn declare(&mut self, tools: impl IntoIterator<Item = ToolDeclaration>) {
        let declared = self.call.declared_tools.get_or_insert_default();
        declared.extend(tools.into_iter().filter(|tool| self.declared.insert(tool.name.clone())));
    }

    /// Says where the audio was tapped, and how to get it when it is not beside the log.
    pub fn recorded(&mut self, tap: Option<Tap>, how_to_get: impl Into<String>) {
        (self.call.recording.tap, self.call.recording.how_to_get) = (tap, Some(how_to_get.into()));
    }

    pub fn assess(&mut self, name: &str, value: &Value, by: Grader, note: Option<String>) {
        if !value.is_null() {
            self.call.assessments.push(Assessment {
                name: name.to_owned(),
                value: value.clone(),
                by: Some(by),
                note,
                corrects: None,
            });
        }
    }

    /// Starts a tool call now, unless one with this id is known: logs repeat them.
    pub fn invoke(&mut self, id: Option<&str>, name: Option<&str>, arguments: &Value) -> Option<&mut ToolCall> {
        let place = self.call.tool_calls.len();
        let id = id.map_or_else(|| format!("tool-{}", place + 1), str::to_owned);
        if *self.tools.entry(id.clone()).or_insert(place) != place {
            return None;
        }
        let name = name.unwrap_or("unnamed").to_owned();
        let arguments = (!arguments.is_null()).then(|| embedded(arguments));
        self.call.tool_calls.push(ToolCall { id, name, arguments, started: self.now, ..ToolCall::default() });
        self.call.tool_calls.last_mut()
    }

    /// Ends a tool call now, unless it has ended. It failed if the platform says so or its answer does.
    /// A result with no id belongs to the latest call.
    pub fn settle(&mut self, id: Option<&str>, result: &Value, failed: bool) -> Option<&mut ToolCall> {
        let place = id.map_or(self.call.tool_calls.len().checked_sub(1), |id| self.tools.get(id).copied());
        self.orphans += usize::from(place.is_none());
        let tool = self.call.tool_calls.get_mut(place?).filter(|tool| tool.ended.is_none())?;
        let result = embedded(result);
        let failure = failure(&result);
        tool.outcome = if failed || failure.is_some() { ToolOutcome::Error } else { ToolOutcome::Ok };
        tool.code = failure.and_then(|failure| failure.code);
        tool.result = (!result.is_null()).then_some(result);
        tool.ended = Some(self.now.max(tool.started));
        Some(tool)
    }

    /// Ends a tool call that was stopped while it ran, so that nobody knows what it did.
    pub fn cancel(&mut self, id: Option<&str>) {
        if let Some(tool) = self.settle(id, &Value::Null, false) {
            (tool.outcome, tool.code) = (ToolOutcome::Unknown, Some("cancelled".to_owned()));
        }
    }

    pub fn finish(self) -> Call {
        let Self { mut call, mut scrubber, untimed, orphans, strangers, .. } = self;
        if call.states.len() < 2 {
            call.states.clear();
        }
        if untimed > 0 {
            call.notices
                .push(format!("The log has no usable time for {}; only the order is known.", count(untimed, "event")));
        }
        if orphans > 0 {
            call.notices.push(format!("Skipped {} whose call is not in the log.", count(orphans, "tool result")));
        }
        if strangers > 0 {
            call.notices.push(format!(
                "Left {} out of the transcript: the role is neither the agent nor the caller.",
                count(strangers, "line")
            ));
        }
        scrub(&mut call, &mut scrubber);
        call
    }
}

fn scrub(call: &mut Call, scrubber: &mut Scrubber) {
    for tool in &mut call.tool_calls {
        let values = [&mut tool.arguments, &mut tool.result, &mut tool.before, &mut tool.after];
        values.into_iter().flatten().for_each(|value| scrubber.value(value));
        tool.code.iter_mut().for_each(|code| scrubber.text(code));
    }
    for tool in call.declared_tools.iter_mut().flatten() {
        // A fresh numbering, so that the same declaration stays the same from call to call.
        let mut scrubber = Scrubber::default();
        tool.parameters.iter_mut().for_each(|schema| scrubber.value(schema));
        tool.description.iter_mut().for_each(|text| scrubber.text(text));
    }
    (call.utterances.iter_mut().map(|line| &mut line.text))
        .chain(call.generations.iter_mut().filter_map(|generation| generation.text.as_mut()))
        .chain(call.signals.iter_mut().filter_map(|signal| signal.detail.as_mut()))
        .chain(call.assessments.iter_mut().filter_map(|assessment| assessment.note.as_mut()))
        .chain(call.end.iter_mut().filter_map(|end| end.reason.as_mut()))
        .chain(call.labels.values_mut())
        .chain(&mut call.instructions)
        .for_each(|text| scrubber.text(text));
}
