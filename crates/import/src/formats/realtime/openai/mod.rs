//! OpenAI Realtime events, under their current and their beta names.

mod live;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashMap;

use earwitness_model::call::{Call, CallMs, SignalKind, Speaker, Stage};
use serde_json::Value;

use self::tools::Tools;
use super::reply::{Reply, play};
use super::{Event, sessions};
use crate::document::Document;
use crate::formats::Importer;
use crate::formats::shared::{CallBuilder, Json, distinct, length_ms, timing};

pub const IMPORTER: Importer = Importer {
    name: "openai-realtime",
    marks: &[&["session.created", "event_id"]],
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
    let families =
        ["session.", "conversation.item.", "response.", "input_audio_buffer.", "output_audio_buffer.", "transport."];
    families.iter().any(|family| kind(value).starts_with(family)) || (kind(value) == "error" && value.has("error"))
}

fn logged_sessions(document: &Document) -> Vec<Vec<Event<'_>>> {
    let opens = |event: Event, so_far: &[Event]| {
        let is_start = |event: &Event| ["session.created", "session.started"].contains(&kind(event.body));
        is_start(&event) && so_far.iter().any(is_start)
    };
    // The Responses API streams `response.` events too.
    let is_realtime = |event: &Event| {
        event.body.at("session.object") == "realtime.session"
            || ["audio", "conversation.item.", "put_transcript."].iter().any(|word| kind(event.body).contains(word))
    };
    let mut sessions = sessions(document, is_event, opens);
    sessions.retain(|events| events.iter().any(is_realtime));
    sessions
}

/// When the service played a response, which it reports on SIP and WebRTC.
#[derive(Clone, Copy, Default)]
struct Playout {
    started: Option<CallMs>,
    ended: Option<CallMs>,
    was_cleared: bool,
}

#[derive(Default)]
struct Reader<'a> {
    builder: CallBuilder,
    tools: Tools<'a>,
    replies: Vec<Reply>,
    reply_places: HashMap<&'a str, usize>,
    playouts: HashMap<&'a str, Playout>,
    /// The bounds of each of the caller's turns. The transcript arrives later.
    turns: HashMap<Option<&'a str>, (Option<CallMs>, Option<CallMs>)>,
    speaking_since: Option<CallMs>,
    /// How long the voice detector waits before it calls a turn ended.
    silence_ms: i64,
    /// The output is G.711 at 8 kHz, not 16-bit PCM at 24 kHz.
    is_g711: bool,
}

fn read(events: &[Event]) -> Call {
    let builder = super::start_call(events.iter().find_map(|event| event.body.text("session.id")), events);
    if events.iter().any(|event| live::is_live_only(event.body)) {
        return live::read(builder, events);
    }
    let mut reader = Reader { builder, ..Reader::default() };
    for event in events.iter().filter(|event| kind(event.body) != "input_audio_buffer.append") {
        reader.read(event.body, reader.builder.time_ms(event.ms));
    }
    reader.apply_playouts();
    play(&mut reader.builder, reader.replies);
    reader.builder.finish()
}

fn add_error(builder: &mut CallBuilder, stage: Option<Stage>, error: &Value) {
    builder.add_error(builder.now, stage, error.text("message").or(error.text("code")), None);
}

impl<'a> Reader<'a> {
    fn read(&mut self, event: &'a Value, at: Option<CallMs>) {
        let (kind, item) = (kind(event), event.text("item_id"));
        // With no logger's times, the input audio is the only clock.
        let heard_at =
            at.or_else(|| CallMs::from_logged(event.number("audio_start_ms").or(event.number("audio_end_ms"))?));
        let is_detection = kind.starts_with("input_audio_buffer.speech_");
        self.builder.advance_to(if is_detection { heard_at } else { at });
        if kind.rsplit('.').next() != Some("delta") {
            self.builder.keep_raw(kind, event);
        }
        self.tools.read(&mut self.builder, event);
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
            "input_audio_buffer.dtmf_event_received" => self.builder.add_key_presses(event.text("event").unwrap_or("")),
            "conversation.item.input_audio_transcription.completed" => {
                let (start, end) = self.turns.get(&item).copied().unwrap_or_default();
                let (text, spoken) = (event.text("transcript").unwrap_or(""), timing(start, end, self.builder.now));
                self.builder.add_line(Speaker::Caller, text, spoken, CALLER_SLACK_MS, false);
            }
            "conversation.item.input_audio_transcription.failed" => {
                add_error(&mut self.builder, Some(Stage::Transcription), event.at("error"));
            }
            "response.audio.delta" | "response.audio_transcript.delta" => self.read_delta(event, at),
            "response.audio_transcript.done" | "response.text.done" => {
                self.reply(item).text = event.string("transcript").or(event.string("text")).unwrap_or_default();
            }
            "response.done" => self.finish_response(event.at("response"), at),
            "conversation.item.truncate" | "conversation.item.truncated" => {
                self.reply(item).played_ms = length_ms(event.number("audio_end_ms"));
                self.interrupt(item, at);
            }
            "error" if event.at("error.code") != "response_cancel_not_active" => {
                add_error(&mut self.builder, None, event.at("error"));
            }
            _ if kind.starts_with("output_audio_buffer.") => self.read_playout(event, at),
            _ => {}
        }
    }

    fn configure(&mut self, session: &Value) {
        self.builder.call.instructions = session.string("instructions").or(self.builder.call.instructions.take());
        self.builder.label("model", session.text("model"));
        let detection = session.either(&["audio.input.turn_detection", "turn_detection"]);
        if detection.is_object() {
            self.silence_ms = length_ms(detection.number("silence_duration_ms")).unwrap_or(0);
        }
        if let Some(format) = session.either(&["audio.output.format.type", "output_audio_format"]).as_str() {
            self.is_g711 = !["audio/pcm", "pcm16"].contains(&format);
        }
    }

    fn reply(&mut self, item: Option<&'a str>) -> &mut Reply {
        let place = *self.reply_places.entry(item.unwrap_or("")).or_insert(self.replies.len());
        if place == self.replies.len() {
            self.replies.push(Reply::new(self.builder.now));
        }
        &mut self.replies[place]
    }

    fn read_delta(&mut self, event: &'a Value, at: Option<CallMs>) {
        let bytes_per_ms = if self.is_g711 { 8.0 } else { 48.0 };
        let reply = self.reply(event.text("item_id"));
        reply.arrived = reply.arrived.or(at);
        reply.response = event.string("response_id");
        if kind(event).ends_with("audio.delta") {
            reply.add_audio(event.text("delta"), bytes_per_ms);
        } else {
            reply.text.push_str(event.at("delta").as_str().unwrap_or(""));
        }
    }

    fn interrupt(&mut self, item: Option<&'a str>, at: Option<CallMs>) {
        let reply = self.reply(item);
        let is_first = reply.stopped.is_none();
        reply.interrupted = true;
        reply.stopped = reply.stopped.or(at);
        if let Some(at) = at.filter(|_| is_first) {
            self.builder.add_signal(SignalKind::BargeIn, at, None);
        }
    }

    fn finish_response(&mut self, response: &'a Value, at: Option<CallMs>) {
        let is_out_of_band = response.get("conversation_id").is_some_and(Value::is_null);
        for message in response.list("output").iter().filter(|item| item.at("type") == "message") {
            let (parts, reply) = (message.list("content"), self.reply(message.text("id")));
            reply.response = reply.response.take().or(response.string("id"));
            // Text that is asked for outside the conversation, such as a classification, is for the application.
            if is_out_of_band && reply.arrived.is_none() && parts.iter().all(|part| !part.has("transcript")) {
                reply.text.clear();
                continue;
            }
            let words: Vec<_> = parts.iter().filter_map(|part| part.text("transcript").or(part.text("text"))).collect();
            if !words.is_empty() {
                reply.text = words.join(" ");
            }
            reply.interrupted |= response.at("status") == "cancelled";
            if response.at("status_details.reason") == "turn_detected" {
                self.interrupt(message.text("id"), at);
            }
        }
        if response.at("status") == "failed" {
            add_error(&mut self.builder, Some(Stage::Model), response.at("status_details.error"));
        }
    }

    fn read_playout(&mut self, event: &'a Value, at: Option<CallMs>) {
        let Some(response) = event.text("response_id") else { return };
        let playout = self.playouts.entry(response).or_default();
        match kind(event) {
            "output_audio_buffer.started" => playout.started = playout.started.or(at),
            "output_audio_buffer.stopped" | "output_audio_buffer.cleared" if playout.ended.is_none() => {
                playout.ended = at;
                playout.was_cleared = kind(event) == "output_audio_buffer.cleared";
            }
            _ => {}
        }
    }

    /// What the service says that it played outranks when the words arrived.
    fn apply_playouts(&mut self) {
        for reply in &mut self.replies {
            let Some(playout) = reply.response.as_deref().and_then(|id| self.playouts.get(id)) else { continue };
            reply.arrived = playout.started.or(reply.arrived);
            reply.finished = playout.ended;
            if let Some(at) = playout.ended.filter(|_| playout.was_cleared && reply.stopped.is_none()) {
                reply.interrupted = true;
                reply.stopped = Some(at);
                self.builder.add_signal(SignalKind::BargeIn, at, None);
            }
        }
    }
}
