//! Builds a [`Call`] from an export's entries, so that every importer treats time and tools alike.

mod speech;
mod stages;
mod tools;

use std::path::Path;

use earwitness_model::call::{
    Assessment, Call, CallEnd, CallMs, Grader, Party, RawEvent, Signal, SignalKind, Span, State, Tap, Timing,
};
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::text::{clock, count};
use serde_json::Value;

use self::tools::ToolIndex;
use super::json::epoch_ms;
use super::payloads::drop_payloads;

#[derive(Debug, Default)]
pub struct CallBuilder {
    pub call: Call,
    /// The time of the entry being read.
    pub now: CallMs,
    /// What the user can do if the export turns out to hold no turns.
    pub no_turns_advice: Option<&'static str>,
    origin_ms: Option<f64>,
    tools: ToolIndex,
    untimed_entries: usize,
}

/// Logged seconds from the call's start.
pub fn seconds(seconds: Option<f64>) -> Option<CallMs> {
    CallMs::from_logged(seconds? * 1e3)
}

/// A logged length of time, unless it is negative or longer than any call.
pub fn length_ms(ms: Option<f64>) -> Option<i64> {
    CallMs::from_logged(ms?).map(|length| length.0).filter(|&ms| ms >= 0)
}

/// The same, from a figure in seconds.
pub fn seconds_as_ms(seconds: Option<f64>) -> Option<i64> {
    length_ms(Some(seconds? * 1e3))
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

impl CallBuilder {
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
    pub fn advance_to(&mut self, at: Option<CallMs>) {
        self.untimed_entries += usize::from(at.is_none());
        self.now = at.unwrap_or(self.now + 1);
    }

    /// Keeps an entry for the raw view.
    pub fn keep_raw(&mut self, name: &str, entry: &Value) {
        let mut entry = entry.clone();
        drop_payloads(&mut entry);
        self.call.raw.push(RawEvent { at: self.now, name: name.to_owned(), json: entry.to_string() });
    }

    /// Leaves the entry being read out of the call. `what` could hold speech or a tool call. The reader adds the file.
    pub fn leave_out(&mut self, what: &str, cause: &str) {
        let part = Part::Named(format!("{what} at {}", clock(self.now)));
        self.call.left_out.push(LeftOut { after: Some(self.now), ..LeftOut::new(Path::new(""), part, cause, true) });
    }

    pub fn label(&mut self, key: &str, value: Option<&str>) {
        self.call.labels.extend(value.map(|value| (key.to_owned(), value.to_owned())));
    }

    pub fn add_signal(&mut self, kind: SignalKind, at: CallMs, detail: Option<&str>) {
        self.call.signals.push(Signal::new(at, kind, detail.map(str::to_owned)));
    }

    /// Adds a key press for each key in `keys`.
    pub fn add_key_presses(&mut self, keys: &str) {
        for key in keys.chars().filter(|key| !key.is_whitespace()) {
            self.add_signal(SignalKind::Dtmf, self.now, Some(&key.to_string()));
        }
    }

    /// Enters a state, unless the call is in it already.
    pub fn enter_state(&mut self, id: &str, entered: CallMs) {
        if self.call.states.last().is_none_or(|state| state.id != id) {
            self.call.states.push(State { id: id.to_owned(), entered, ..State::default() });
        }
    }

    /// Records the call's end, if anything is known of it.
    pub fn end_call(&mut self, at: Option<CallMs>, by: Option<Party>, reason: Option<&str>) {
        self.call.end =
            (at.is_some() || reason.is_some()).then(|| CallEnd { at, by, reason: reason.map(str::to_owned) });
    }

    /// Says where the audio was tapped, and how to get it when it is not beside the log.
    pub fn describe_recording(&mut self, tap: Option<Tap>, how_to_get: impl Into<String>) {
        self.call.recording.tap = tap;
        self.call.recording.how_to_get = Some(how_to_get.into());
    }

    pub fn add_grade(&mut self, name: &str, value: &Value, by: Grader, note: Option<String>) {
        if !value.is_null() {
            let grade = Assessment { name: name.to_owned(), value: value.clone(), by: Some(by), note, corrects: None };
            self.call.assessments.push(grade);
        }
    }

    pub fn finish(mut self) -> Call {
        if self.call.states.len() < 2 {
            self.call.states.clear();
        }
        let notices = self.notices();
        self.call.notices.extend(notices);
        self.call
    }

    fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if self.call.utterances.is_empty() {
            let advice = self.no_turns_advice.map(|advice| format!(" {advice}")).unwrap_or_default();
            notices.push(format!("This export holds no turns, so nothing that was said can be checked.{advice}"));
        }
        if self.untimed_entries > 0 {
            let events = count(self.untimed_entries, "event");
            notices.push(format!("The log has no usable time for {events}; only the order is known."));
        }
        notices
    }
}
