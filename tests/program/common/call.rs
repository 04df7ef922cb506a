//! Builds a synthetic call: its native log, and the sounds that its recording holds. Times are milliseconds.

use std::ops::Range;

use serde_json::{Value, json};

use super::tape::{Line, Sound, Speaker, Tape};

#[derive(Clone)]
pub struct Call {
    pub name: String,
    start: Value,
    events: Vec<Value>,
    sounds: Vec<(Speaker, Range<i64>, Sound)>,
    end_ms: i64,
    ended_by: &'static str,
}

fn merged(mut object: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("{more} is not an object") };
    object.as_object_mut().unwrap().extend(more);
    object
}

impl Call {
    pub fn new(end_ms: i64) -> Self {
        Self { name: "call".into(), start: json!({}), events: vec![], sounds: vec![], end_ms, ended_by: "caller" }
    }

    /// The name is its folder's, and its session id unless `starting` gives another.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds keys to `call_start`.
    pub fn starting(self, keys: Value) -> Self {
        Self { start: merged(self.start, keys), ..self }
    }

    pub fn ended_by(self, party: &'static str) -> Self {
        Self { ended_by: party, ..self }
    }

    pub fn log(mut self, at_ms: i64, event: &str, keys: Value) -> Self {
        self.events.push(merged(json!({"t_ms": at_ms, "event": event}), keys));
        self
    }

    /// Enters a state that owes a live prompt.
    pub fn state(self, at_ms: i64, id: &str) -> Self {
        self.state_with(at_ms, id, json!({}))
    }

    pub fn state_with(self, at_ms: i64, id: &str, keys: Value) -> Self {
        let usual = json!({"state_id": id, "expected_speech": {"kind": "dynamic"}, "audio_policy": {"live_audio_allowed": true}});
        self.log(at_ms, "state_enter", merged(usual, keys))
    }

    /// Puts a sound on the recording and nothing in the log.
    pub fn sound(mut self, speaker: Speaker, span: Range<i64>, sound: Sound) -> Self {
        self.sounds.push((speaker, span, sound));
        self
    }

    pub fn generates(self, at_ms: i64, text: &str) -> Self {
        self.log(at_ms, "model_output", json!({"text": text, "chunks": 5}))
    }

    pub fn pushes(self, span: Range<i64>) -> Self {
        let duration_ms = span.end - span.start;
        self.log(span.start, "audio_pushed", json!({"chunks": duration_ms / 20, "duration_ms": duration_ms}))
    }

    /// Logs the agent's words as generated and sent, and puts nothing on the recording.
    pub fn sends(self, span: Range<i64>, text: &str) -> Self {
        self.generates(span.start, text).pushes(span)
    }

    /// Logs the caller's words, and puts nothing on the recording.
    pub fn transcribes(self, span: Range<i64>, text: &str) -> Self {
        self.log(span.start, "transcript", json!({"speaker": "caller", "text": text, "end_ms": span.end}))
    }

    pub fn agent(self, span: Range<i64>, text: &str) -> Self {
        self.sends(span.clone(), text).sound(Speaker::Agent, span, Sound::VOICE)
    }

    pub fn caller(self, span: Range<i64>, text: &str) -> Self {
        self.transcribes(span.clone(), text).sound(Speaker::Caller, span, Sound::VOICE)
    }

    /// A tool call that succeeds.
    pub fn tool(self, span: Range<i64>, name: &str) -> Self {
        let id = span.start.to_string();
        let called = self.log(span.start, "tool_call", json!({"id": id, "name": name, "arguments": {}}));
        called.log(span.end, "tool_result", json!({"id": id, "status": "ok"}))
    }

    /// Logs each transcript line as two. `choose` takes the number of its spaces, and says at which to cut it.
    pub fn with_split_transcripts(mut self, choose: impl Fn(usize) -> usize) -> Self {
        let mut seconds = Vec::new();
        for first in self.events.iter_mut().filter(|event| event["event"] == "transcript") {
            let text = first["text"].as_str().unwrap().to_owned();
            let spaces: Vec<usize> = text.match_indices(' ').map(|(at, _)| at).collect();
            let (head, tail) = text.split_at(spaces[choose(spaces.len())]);
            let middle_ms = first["t_ms"].as_i64().unwrap().midpoint(first["end_ms"].as_i64().unwrap());
            seconds.push(merged(first.clone(), json!({"t_ms": middle_ms, "text": tail.trim()})));
            *first = merged(first.clone(), json!({"end_ms": middle_ms, "text": head}));
        }
        self.events.extend(seconds);
        self
    }

    pub fn lines(&self) -> String {
        let start = merged(json!({"t_ms": 0, "event": "call_start", "session_id": self.name}), self.start.clone());
        let end = json!({"t_ms": self.end_ms, "event": "call_end", "by": self.ended_by});
        [&start].into_iter().chain(&self.events).chain([&end]).map(|event| event.to_string() + "\n").collect()
    }

    pub fn tape(&self, line: Line) -> Tape {
        let mut tape = Tape::blank(self.end_ms, line);
        for (speaker, span, sound) in &self.sounds {
            tape.record(*speaker, span.clone(), *sound);
        }
        tape
    }
}
