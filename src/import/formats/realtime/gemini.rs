//! Gemini Live messages, as sent on the wire or as dumped by the Python SDK.

use serde_json::Value;

use super::reply::{Reply, play};
use super::{Event, sessions};
use crate::call::{Call, CallMs, SignalKind, Speaker, Timing};
use crate::import::document::Document;
use crate::import::formats::Importer;
use crate::import::formats::shared::{Draft, Json, declarations, distinct};

pub const IMPORTER: Importer = Importer {
    name: "gemini-live",
    probe: |document| !logged_sessions(document).is_empty(),
    read: |document| {
        distinct(document, logged_sessions(document).iter().map(|events| read(events)), "Gemini Live messages")
    },
    companions: |_| Vec::new(),
};

/// A message has no type: it is known by the one of these that it holds.
fn kind(message: &Value) -> Option<&'static str> {
    const KINDS: [&str; 7] = [
        "server_content",
        "tool_call",
        "tool_response",
        "tool_call_cancellation",
        "setup",
        "setup_complete",
        "go_away",
    ];
    KINDS.into_iter().find(|key| message.at(key).is_object())
}

fn logged_sessions(document: &Document) -> Vec<Vec<Event<'_>>> {
    // A log has the client's setup, the server's answer to it, or both. A resumed session is the same call.
    let opens = |message: &Value, so_far: &[Event]| match kind(message) {
        Some("setup") => !message.has("setup.session_resumption.handle"),
        Some("setup_complete") => {
            so_far.last().is_some_and(|last| !matches!(kind(last.body), Some("setup" | "go_away")))
        }
        _ => false,
    };
    let mut sessions = sessions(document, |message| kind(message).is_some(), opens);
    sessions.retain(|events| {
        events.iter().any(|event| event.body.has("server_content") || event.body.has("tool_call.function_calls"))
    });
    sessions
}

#[derive(Default)]
struct Reader {
    draft: Draft,
    replies: Vec<Reply>,
    reply: Option<Reply>,
    /// The fragments of the caller's turn, and the place of the first. They are not ordered against the audio.
    heard: Option<(CallMs, String)>,
}

fn read(events: &[Event]) -> Call {
    let id = events.iter().find_map(|event| event.body.text("setup_complete.session_id"));
    let mut reader = Reader { draft: super::draft(id, events), ..Reader::default() };
    for event in events {
        reader.read(event.body, reader.draft.time_ms(event.ms));
    }
    reader.end_caller_turn();
    play(&mut reader.draft, reader.replies.into_iter().chain(reader.reply));
    reader.draft.finish()
}

impl Reader {
    fn read(&mut self, message: &Value, at: Option<CallMs>) {
        let kind = kind(message).unwrap_or("message");
        let body = message.at(kind);
        self.draft.reach(at);
        if !body.list("model_turn.parts").iter().any(|part| part.has("inline_data")) {
            self.draft.keep(kind, message);
        }
        match kind {
            "setup" => {
                self.draft.declare(declarations(body.at("tools")));
                self.draft.label("model", body.text("model"));
                let parts: Vec<_> =
                    body.list("system_instruction.parts").iter().filter_map(|part| part.text("text")).collect();
                self.draft.call.instructions =
                    if parts.is_empty() { body.string("system_instruction") } else { Some(parts.join("\n")) };
            }
            "server_content" => self.read_content(body, at),
            "tool_call" => {
                // What the model says after the tool's answer is another line, though the turn is the same.
                self.end_caller_turn();
                self.replies.extend(self.reply.take());
                for call in body.list("function_calls") {
                    self.draft.invoke(call.text("id"), call.text("name"), call.at("args"));
                }
            }
            "tool_response" => {
                for response in body.list("function_responses") {
                    self.draft.settle(response.text("id"), response.at("response"), false);
                }
            }
            "tool_call_cancellation" => body.list("ids").iter().for_each(|id| self.draft.cancel(id.as_str())),
            _ => {}
        }
    }

    fn read_content(&mut self, content: &Value, at: Option<CallMs>) {
        let now = self.draft.now;
        if let Some(words) = content.at("input_transcription.text").as_str() {
            // The transcript of a question can trail the start of its answer.
            let place = self.reply.as_ref().map_or(now, |reply| reply.place - 1);
            self.heard.get_or_insert((place, String::new())).1.push_str(words);
        }
        for part in content.list("model_turn.parts").iter().filter(|part| !part.is_true("thought")) {
            let reply = self.reply.get_or_insert_with(|| Reply::new(now));
            reply.text.push_str(part.at("text").as_str().unwrap_or(""));
            if part.has("inline_data") {
                let rate =
                    part.text("inline_data.mime_type").and_then(|mime| mime.split_once("rate=")?.1.parse::<u32>().ok());
                reply.arrived = reply.arrived.or(at);
                reply.add_audio(part.text("inline_data.data"), f64::from(rate.unwrap_or(24_000)) * 2.0 / 1e3);
            }
        }
        if let Some(words) = content.at("output_transcription.text").as_str() {
            let reply = self.reply.get_or_insert_with(|| Reply::new(now));
            reply.arrived = reply.arrived.or(at);
            reply.text.push_str(words);
        }
        if let Some(reply) = self.reply.as_mut().filter(|_| content.is_true("interrupted")) {
            (reply.interrupted, reply.stopped) = (true, at);
            if let Some(at) = at {
                self.draft.signal(SignalKind::BargeIn, at, None);
            }
        }
        if self.reply.is_some() && (content.is_true("turn_complete") || content.is_true("interrupted")) {
            self.end_caller_turn();
            self.replies.extend(self.reply.take());
        }
    }

    fn end_caller_turn(&mut self) {
        if let Some((place, words)) = self.heard.take() {
            self.draft.say(Speaker::Caller, &words, Timing::Ordered(place), 0, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{CallMs, Timing, ToolOutcome};
    use crate::import::formats::shared::testing::{declared, lines, open, outcomes, read, spoken};

    #[test]
    fn fragments_are_joined_into_turns() {
        let call = open("gemini-live/messages.jsonl");
        assert_eq!(
            lines(&call)[1..3],
            [
                ("I would like a repair slot on Friday.", Timing::Ordered(CallMs(7500))),
                ("Friday at ten is free. Shall I book it?", Timing::Starts(CallMs(9000)))
            ]
        );
        assert_eq!(declared(&call), Some(vec!["find_slots", "book_slot"]));
    }

    #[test]
    fn a_python_dump_with_audio_and_an_interruption_is_read() {
        let line = |at, content| json!({"t_ms": at, "message": {"tool_call": null, "server_content": content}});
        let audio = json!({"inline_data": {"mime_type": "audio/pcm;rate=8000", "data": "AA-_".repeat(16_000)}});
        let call = read(&json!([
            line(0, json!({"model_turn": {"parts": [{"text": "Hmm.", "thought": true}, audio]}})),
            line(100, json!({"output_transcription": {"text": "Right, so it is booked."}})),
            line(1100, json!({"interrupted": true})),
            {"t_ms": 2000, "tool_call": {"function_calls": [{"id": "1", "name": "book"}, {"id": "2", "name": "find"}]}},
            {"t_ms": 2100, "tool_call_cancellation": {"ids": ["1"]}},
        ]));
        assert_eq!((lines(&call), declared(&call)), (vec![("Right, so", spoken(0, 1100))], None));
        assert_eq!(outcomes(&call), [("book", ToolOutcome::Unknown), ("find", ToolOutcome::Pending)]);
    }
}
