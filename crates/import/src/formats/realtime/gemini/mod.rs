//! Gemini Live messages, as sent on the wire or as dumped by the Python SDK.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use earwitness_model::call::{Call, CallMs, SignalKind, Speaker, Timing};
use serde_json::Value;

use super::reply::{Reply, play};
use super::{Event, sessions};
use crate::document::Document;
use crate::formats::Importer;
use crate::formats::shared::{CallBuilder, Json, declarations, distinct};

pub const IMPORTER: Importer = Importer {
    name: "gemini-live",
    marks: &[&["serverContent"]],
    probe: |document| !logged_sessions(document).is_empty(),
    read: |document| {
        distinct(document, logged_sessions(document).iter().map(|events| read(events)), "Gemini Live messages")
    },
    companions: |_| Vec::new(),
};

/// The transcript of a question can trail the start of its answer: usually by no more than this, at worst by that.
const USUAL_TRAIL_MS: i64 = 1000;
const LONGEST_TRAIL_MS: i64 = 3000;
/// A client that resumes a session reconnects within this.
const RECONNECT_MS: f64 = 3000.0;

/// A message has no type: it is known by the one of these that it holds.
fn kind(message: &Value) -> Option<&'static str> {
    const KINDS: [&str; 9] = [
        "server_content",
        "tool_call",
        "tool_response",
        "tool_call_cancellation",
        "setup",
        "setup_complete",
        "context_update",
        "session_resumption_update",
        "go_away",
    ];
    // A user of the SDK hands over the responses, and never holds the message around them.
    let bare_responses = message.has("function_responses").then_some("function_responses");
    KINDS.into_iter().find(|key| message.at(key).is_object()).or(bare_responses)
}

/// A log has the client's setup, the server's answer to it, or both. A resumed session is the same call.
fn opens_session(event: Event, so_far: &[Event]) -> bool {
    match kind(event.body) {
        Some("setup") => !event.body.has("setup.session_resumption.handle"),
        Some("setup_complete") => {
            let mut connection = so_far.iter().rev().take_while(|earlier| kind(earlier.body) != Some("setup_complete"));
            !connection.any(|earlier| match kind(earlier.body) {
                Some("setup" | "go_away") => true,
                Some("session_resumption_update") => {
                    event.ms.zip(earlier.ms).is_some_and(|(now, then)| (0.0..RECONNECT_MS).contains(&(now - then)))
                }
                _ => false,
            })
        }
        _ => false,
    }
}

fn logged_sessions(document: &Document) -> Vec<Vec<Event<'_>>> {
    let mut sessions = sessions(document, |message| kind(message).is_some(), opens_session);
    sessions.retain(|events| {
        events.iter().any(|event| event.body.has("server_content") || event.body.has("tool_call.function_calls"))
    });
    sessions
}

/// Fragments of the caller's words, and the place of the first. They are not ordered against the audio.
struct CallerWords {
    place: CallMs,
    text: String,
}

#[derive(Default)]
struct Reader<'a> {
    builder: CallBuilder,
    replies: Vec<Reply>,
    reply: Option<Reply>,
    /// What the current or next reply answers.
    question: Option<CallerWords>,
    /// What came well into the current reply: the question's end, or the start of the next turn.
    late_words: Option<CallerWords>,
    /// The latest response of each tool that said more would follow, by its id or name.
    interim_responses: HashMap<&'a str, &'a Value>,
}

fn read(events: &[Event]) -> Call {
    let id = events.iter().find_map(|event| event.body.text("setup_complete.session_id"));
    let mut reader = Reader { builder: super::start_call(id, events), ..Reader::default() };
    for event in events {
        reader.read(event.body, reader.builder.time_ms(event.ms));
    }
    reader.end_exchange();
    reader.add_question();
    play(&mut reader.builder, reader.replies);
    reader.builder.finish()
}

impl<'a> Reader<'a> {
    fn read(&mut self, message: &'a Value, at: Option<CallMs>) {
        let kind = kind(message).unwrap_or("message");
        let body = message.at(kind);
        self.builder.advance_to(at);
        if !body.list("model_turn.parts").iter().any(|part| part.has("inline_data")) {
            self.builder.keep_raw(kind, message);
        }
        match kind {
            "setup" => self.read_setup(body),
            "context_update" if body.has("tools") => {
                self.builder.replace_tools(declarations(body.either(&["tools.tools", "tools"])));
            }
            "server_content" => self.read_content(body, at),
            "tool_call" => {
                // What the model says after the tool's answer is another line, though the turn is the same.
                self.end_exchange();
                for call in body.list("function_calls") {
                    self.builder.start_tool(call.text("id"), call.text("name"), call.at("args"));
                }
            }
            "tool_response" => self.read_responses(body.at("function_responses")),
            "function_responses" => self.read_responses(body),
            "tool_call_cancellation" => body.list("ids").iter().for_each(|id| self.builder.cancel_tool(id.as_str())),
            _ => {}
        }
    }

    fn read_setup(&mut self, setup: &Value) {
        self.builder.replace_tools(declarations(setup.at("tools")));
        self.builder.label("model", setup.text("model"));
        let parts: Vec<_> =
            setup.list("system_instruction.parts").iter().filter_map(|part| part.text("text")).collect();
        self.builder.call.instructions =
            if parts.is_empty() { setup.string("system_instruction") } else { Some(parts.join("\n")) };
    }

    /// The SDK takes one response or a list. A tool's result is its last response that is not empty.
    fn read_responses(&mut self, responses: &'a Value) {
        for response in responses.as_array().map_or(std::slice::from_ref(responses), Vec::as_slice) {
            let (id, name, result) = (response.text("id"), response.text("name"), response.at("response"));
            let key = id.or(name).unwrap_or("");
            if response.is_true("will_continue") {
                self.interim_responses.insert(key, result);
                continue;
            }
            let is_empty = result.is_null() || result.as_object().is_some_and(serde_json::Map::is_empty);
            let interim = self.interim_responses.remove(key).filter(|_| is_empty);
            self.builder.end_tool(id, name, interim.unwrap_or(result), false);
        }
    }

    fn read_content(&mut self, content: &Value, at: Option<CallMs>) {
        if let Some(words) = content.at("input_transcription.text").as_str() {
            self.add_caller_words(words, at);
        }
        let now = self.builder.now;
        for part in content.list("model_turn.parts").iter().filter(|part| !part.is_true("thought")) {
            let reply = self.reply.get_or_insert_with(|| Reply::new(now));
            reply.text.push_str(part.at("text").as_str().unwrap_or(""));
            if part.has("inline_data") {
                reply.arrived = reply.arrived.or(at);
                reply.add_audio(part.text("inline_data.data"), bytes_per_ms(part.text("inline_data.mime_type")));
            }
        }
        if let Some(words) = content.at("output_transcription.text").as_str() {
            let reply = self.reply.get_or_insert_with(|| Reply::new(now));
            reply.arrived = reply.arrived.or(at);
            reply.text.push_str(words);
        }
        if let Some(reply) = self.reply.as_mut().filter(|_| content.is_true("interrupted")) {
            reply.interrupted = true;
            reply.stopped = at;
            if let Some(at) = at {
                self.builder.add_signal(SignalKind::BargeIn, at, None);
            }
        }
        if self.reply.is_some() && (content.is_true("turn_complete") || content.is_true("interrupted")) {
            self.end_exchange();
        }
    }

    fn add_caller_words(&mut self, words: &str, at: Option<CallMs>) {
        let now = self.builder.now;
        let (turn, place) = match &self.reply {
            None => (&mut self.question, now),
            Some(reply) if at.is_some_and(|at| at - reply.place < USUAL_TRAIL_MS) => {
                (&mut self.question, reply.place - 1)
            }
            Some(_) => (&mut self.late_words, now),
        };
        turn.get_or_insert(CallerWords { place, text: String::new() }).text.push_str(words);
    }

    /// Ends the current reply and the question that it answers.
    fn end_exchange(&mut self) {
        if let Some(reply) = self.reply.take() {
            let trails = |late: &mut CallerWords| !reply.interrupted && late.place - reply.place < LONGEST_TRAIL_MS;
            if let Some(late) = self.late_words.take_if(trails) {
                let empty = CallerWords { place: reply.place - 1, text: String::new() };
                self.question.get_or_insert(empty).text.push_str(&late.text);
            }
            self.replies.push(reply);
        }
        self.add_question();
        self.question = self.late_words.take();
    }

    fn add_question(&mut self) {
        if let Some(question) = self.question.take() {
            self.builder.add_line(Speaker::Caller, &question.text, Timing::Ordered(question.place), 0, false);
        }
    }
}

/// Audio is 16-bit, at the rate in its type or else 24 kHz.
fn bytes_per_ms(mime_type: Option<&str>) -> f64 {
    let rate_hz = mime_type.and_then(|mime| mime.split_once("rate=")?.1.parse::<u32>().ok());
    f64::from(rate_hz.unwrap_or(24_000)) * 2.0 / 1e3
}
