//! OpenAI Realtime events, under their current and their beta names.

use std::collections::HashMap;

use serde_json::Value;

use super::reply::{Reply, play};
use super::{Event, sessions};
use crate::call::{Call, CallMs, SignalKind, Speaker};
use crate::import::document::Document;
use crate::import::formats::Importer;
use crate::import::formats::shared::{Draft, Json, declarations, distinct, timing};

pub const IMPORTER: Importer = Importer {
    name: "openai-realtime",
    probe: |document| !logged_sessions(document).is_empty(),
    read: |document| {
        distinct(document, logged_sessions(document).iter().map(|events| read(events)), "OpenAI Realtime events")
    },
    companions: |_| Vec::new(),
};

const CALLER_SLACK_MS: i64 = 500;

fn kind(event: &Value) -> &str {
    event.text("type").unwrap_or("")
}

fn is_event(value: &Value) -> bool {
    let families = ["session.", "conversation.item.", "response.", "input_audio_buffer.", "output_audio_buffer."];
    families.iter().any(|family| kind(value).starts_with(family)) || (kind(value) == "error" && value.has("error"))
}

fn logged_sessions(document: &Document) -> Vec<Vec<Event<'_>>> {
    let opens = |event: &Value, so_far: &[Event]| {
        kind(event) == "session.created" && so_far.iter().any(|event| kind(event.body) == "session.created")
    };
    // The Responses API streams `response.` events too.
    let is_realtime = |event: &Event| {
        event.body.at("session.object") == "realtime.session"
            || ["audio", "conversation.item."].iter().any(|word| kind(event.body).contains(word))
    };
    let mut sessions = sessions(document, is_event, opens);
    sessions.retain(|events| events.iter().any(is_realtime));
    sessions
}

#[derive(Default)]
struct Reader<'a> {
    draft: Draft,
    replies: Vec<Reply>,
    reply_places: HashMap<&'a str, usize>,
    /// The bounds of each of the caller's turns. The transcript arrives later.
    turns: HashMap<Option<&'a str>, (Option<CallMs>, Option<CallMs>)>,
    speaking_since: Option<CallMs>,
    /// How long the voice detector waits before it calls a turn ended.
    silence_ms: i64,
    /// The output is G.711 at 8 kHz, not 16-bit PCM at 24 kHz.
    is_g711: bool,
}

fn read(events: &[Event]) -> Call {
    let draft = super::draft(events.iter().find_map(|event| event.body.text("session.id")), events);
    let mut reader = Reader { draft, ..Reader::default() };
    for event in events.iter().filter(|event| kind(event.body) != "input_audio_buffer.append") {
        reader.read(event.body, reader.draft.time_ms(event.ms));
    }
    play(&mut reader.draft, reader.replies);
    reader.draft.finish()
}

impl<'a> Reader<'a> {
    fn read(&mut self, event: &'a Value, at: Option<CallMs>) {
        let (kind, item) = (kind(event), event.text("item_id"));
        // With no logger's times, the input audio is the only clock.
        let heard_at =
            at.or_else(|| CallMs::from_logged(event.number("audio_start_ms").or(event.number("audio_end_ms"))?));
        let is_detection = kind.starts_with("input_audio_buffer.speech_");
        self.draft.reach(if is_detection { heard_at } else { at });
        if kind.rsplit('.').next() != Some("delta") {
            self.draft.keep(kind, event);
        }
        match kind.replace("response.output_", "response.").as_str() {
            "session.created" | "session.updated" | "session.update" => self.configure(event.at("session")),
            "input_audio_buffer.speech_started" => self.speaking_since = heard_at,
            "input_audio_buffer.speech_stopped" => {
                self.turns.insert(item, (self.speaking_since.take(), heard_at.map(|at| at - self.silence_ms)));
            }
            // The idle timer can fire in mid-speech, and the rest of the turn is then another item.
            "input_audio_buffer.timeout_triggered" if self.speaking_since.is_some() => {
                self.turns.insert(item, (std::mem::replace(&mut self.speaking_since, heard_at), heard_at));
            }
            "conversation.item.input_audio_transcription.completed" => {
                let (start, end) = self.turns.get(&item).copied().unwrap_or_default();
                let spoken = timing(start, end, self.draft.now);
                self.draft.say(Speaker::Caller, event.text("transcript").unwrap_or(""), spoken, CALLER_SLACK_MS, false);
            }
            "response.audio.delta" | "response.audio_transcript.delta" => {
                let bytes_per_ms = if self.is_g711 { 8.0 } else { 48.0 };
                let reply = self.reply(item);
                reply.arrived = reply.arrived.or(at);
                reply.response = event.string("response_id");
                if kind.ends_with("audio.delta") {
                    reply.add_audio(event.text("delta"), bytes_per_ms);
                } else {
                    reply.text.push_str(event.at("delta").as_str().unwrap_or(""));
                }
            }
            "response.audio_transcript.done" | "response.text.done" => {
                self.reply(item).text = event.string("transcript").or(event.string("text")).unwrap_or_default();
            }
            "response.function_call_arguments.done" if event.has("name") => self.invoke(event),
            "response.create" => self.declare(event.at("response.tools")),
            "response.done" => self.finish_response(event.at("response"), at),
            "conversation.item.create"
            | "conversation.item.created"
            | "conversation.item.added"
            | "conversation.item.done"
                if event.at("item.type") == "function_call_output" =>
            {
                self.draft.settle(event.text("item.call_id"), event.at("item.output"), false);
            }
            "conversation.item.truncate" | "conversation.item.truncated" => {
                self.reply(item).played_ms =
                    event.number("audio_end_ms").and_then(CallMs::from_logged).map(|played| played.0);
                self.interrupt(item, at);
            }
            "error" if event.at("error.code") != "response_cancel_not_active" => {
                self.draft.signal(
                    SignalKind::Error,
                    self.draft.now,
                    event.text("error.message").or(event.text("error.code")),
                );
            }
            _ => {}
        }
    }

    fn configure(&mut self, session: &Value) {
        self.declare(session.at("tools"));
        self.draft.call.instructions = session.string("instructions").or(self.draft.call.instructions.take());
        self.draft.label("model", session.text("model"));
        let detection = session.either(&["audio.input.turn_detection", "turn_detection"]);
        if detection.is_object() {
            self.silence_ms =
                detection.number("silence_duration_ms").and_then(CallMs::from_logged).map_or(0, |ms| ms.0);
        }
        if let Some(format) = session.either(&["audio.output.format.type", "output_audio_format"]).as_str() {
            self.is_g711 = !["audio/pcm", "pcm16"].contains(&format);
        }
    }

    /// A session is created with no tools, so an empty list says nothing of what the client then set.
    fn declare(&mut self, tools: &Value) {
        let tools = declarations(tools);
        if !tools.is_empty() {
            self.draft.declare(tools);
        }
    }

    fn reply(&mut self, item: Option<&'a str>) -> &mut Reply {
        let place = *self.reply_places.entry(item.unwrap_or("")).or_insert(self.replies.len());
        if place == self.replies.len() {
            self.replies.push(Reply::new(self.draft.now));
        }
        &mut self.replies[place]
    }

    fn invoke(&mut self, call: &Value) {
        self.draft.invoke(call.text("call_id"), call.text("name"), call.at("arguments"));
    }

    fn interrupt(&mut self, item: Option<&'a str>, at: Option<CallMs>) {
        let reply = self.reply(item);
        let is_first = reply.stopped.is_none();
        (reply.interrupted, reply.stopped) = (true, reply.stopped.or(at));
        if let Some(at) = at.filter(|_| is_first) {
            self.draft.signal(SignalKind::BargeIn, at, None);
        }
    }

    fn finish_response(&mut self, response: &'a Value, at: Option<CallMs>) {
        for item in response.list("output") {
            if item.at("type") == "function_call" && item.at("status") != "incomplete" {
                self.invoke(item);
            } else if item.at("type") == "message" {
                let reply = self.reply(item.text("id"));
                let words: Vec<_> = item
                    .list("content")
                    .iter()
                    .filter_map(|part| part.text("transcript").or(part.text("text")))
                    .collect();
                if !words.is_empty() {
                    reply.text = words.join(" ");
                }
                reply.interrupted |= response.at("status") == "cancelled";
                if response.at("status_details.reason") == "turn_detected" {
                    self.interrupt(item.text("id"), at);
                }
            }
        }
        if response.at("status") == "failed" {
            self.draft.signal(SignalKind::Error, self.draft.now, response.text("status_details.error.message"));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{CallMs, SignalKind, Timing};
    use crate::import::document::Document;
    use crate::import::formats::shared::testing::{calls, declared, lines, open, read, spoken};

    #[test]
    fn a_late_transcript_takes_the_times_of_its_speech() {
        let call = open("openai-realtime/events.jsonl");
        assert_eq!((lines(&call)[0].1, lines(&call)[1].1), (Timing::Starts(CallMs(1000)), spoken(5000, 8000)));
        assert_eq!((declared(&call), call.signals.len()), (Some(vec!["find_slots", "book_slot"]), 0));
    }

    #[test]
    fn beta_events_with_audio_give_a_span_cut_where_the_client_cut_it() {
        let call = read(&json!([
            {"_at": 0, "type": "session.created", "session": {"output_audio_format": "g711_ulaw", "tools": []}},
            {"_at": 1, "type": "response.audio.delta", "item_id": "a", "delta": "AAAA".repeat(8000)},
            {"_at": 1.5, "type": "response.audio_transcript.done", "item_id": "a", "transcript": "Right, so it is booked."},
            {"_at": 2.2, "type": "conversation.item.truncated", "item_id": "a", "audio_end_ms": 1100},
        ]));
        assert_eq!((lines(&call), declared(&call)), (vec![("Right, so", spoken(1000, 2100))], None));
        assert_eq!((call.signals[0].kind, call.signals[0].at), (SignalKind::BargeIn, CallMs(2200)));
    }

    #[test]
    fn without_a_logger_s_times_a_reply_owes_no_audio() {
        let session = |id| {
            [
                json!({"type": "session.created", "session": {"id": id}}),
                json!({"type": "input_audio_buffer.speech_stopped", "item_id": "u", "audio_end_ms": 4000}),
                json!({"type": "response.output_audio_transcript.done", "item_id": "a", "transcript": "Hello."}),
            ]
        };
        let sessions =
            calls(&Document::parse("log.json", json!([session("a"), session("b")].concat()).to_string()).unwrap());
        assert_eq!((sessions.len(), lines(&sessions[1])), (2, vec![("Hello.", Timing::Ordered(CallMs(4001)))]));
    }

    #[test]
    fn a_timeout_in_mid_speech_splits_the_turn() {
        let event = |at, name, item| json!({"_at": at, "type": format!("input_audio_buffer.{name}"), "item_id": item});
        let heard = |item| json!({"_at": 9, "type": "conversation.item.input_audio_transcription.completed", "item_id": item, "transcript": item});
        let call = read(&json!([
            event(0, "speech_started", "a"),
            event(3, "timeout_triggered", "a"),
            event(5, "speech_stopped", "b"),
            heard("a"),
            heard("b")
        ]));
        assert_eq!(lines(&call), [("a", spoken(0, 3000)), ("b", spoken(3000, 5000))]);
    }
}
