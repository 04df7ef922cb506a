//! Finds the messages in a log, tells which way each went, and puts them on their stream's clock.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use earwitness_model::call::CallMs;
use serde_json::Value;

use super::refusal::twilios_objection;
use crate::document::Document;
use crate::formats::shared::{Json, embedded, log_lines, logged_ms};

/// The length of a carrier's frame, which arrives once it is complete.
const FRAME_MS: i64 = 20;
const HOUR_MS: f64 = 3_600_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// The caller's audio, from the carrier.
    Caller,
    /// The agent's audio, on its way to the carrier's queue.
    Sent,
    /// The carrier's copy of what it plays to the caller, in a stream of both tracks.
    Played,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Start,
    /// `stamp` is the carrier's own time for the audio.
    Media {
        track: Track,
        stamp: Option<CallMs>,
    },
    /// The agent sends a mark after audio, and the carrier returns it once that audio is played or cleared.
    /// `returned` is `None` where the log does not show which of the two this is.
    Mark {
        returned: Option<bool>,
    },
    Clear,
    Dtmf,
    Stop,
    Error,
    Other,
}

impl Kind {
    fn is_agents(&self) -> bool {
        matches!(self, Self::Media { track: Track::Sent, .. } | Self::Mark { returned: Some(false) } | Self::Clear)
    }
}

pub struct Message<'a> {
    pub kind: Kind,
    pub body: Cow<'a, Value>,
    /// Set when the agent sent it, and Twilio does not accept it.
    pub refused_because: Option<&'static str>,
    /// When it was sent or received, from the stream's start.
    pub at: CallMs,
    logged_ms: Option<f64>,
}

#[derive(Default)]
pub struct Stream<'a> {
    pub call_id: Option<String>,
    /// The logger's time at the stream's start.
    pub origin_ms: Option<f64>,
    pub messages: Vec<Message<'a>>,
}

pub fn is_message(value: &Value) -> bool {
    match value.text("event") {
        Some(event @ ("media" | "start" | "mark" | "dtmf")) => value.at(event).is_object(),
        Some("connected" | "clear" | "stop") => true,
        Some("error") => stream_id(value).is_some(),
        _ => false,
    }
}

fn stream_id(message: &Value) -> Option<&str> {
    message.either(&["stream_sid", "stream_id", "start.stream_sid"]).as_str()
}

/// The message that a line is, or that it wraps as an object or as the text that was on the wire.
fn message_in(line: &Value) -> Option<Cow<'_, Value>> {
    let fields = line.as_object()?.values();
    if let Some(message) = fields.clone().chain([line]).find(|value| is_message(value)) {
        return Some(Cow::Borrowed(message));
    }
    let texts =
        fields.filter(|value| value.as_str().is_some_and(|text| text.starts_with('{') && text.contains("event")));
    texts.map(embedded).find(is_message).map(Cow::Owned)
}

/// Whether the log has audio messages of a carrier's. Other logs have a `start` and a `stop` too.
pub fn has_media(document: &Document) -> bool {
    log_lines(document).filter_map(message_in).any(|message| is_carrier_media(&message))
}

fn is_carrier_media(message: &Value) -> bool {
    message.at("event") == "media" && (stream_id(message).is_some() || message.has("media.payload"))
}

/// The streams of a log. A message with no stream id belongs to the stream of the one before it.
pub fn streams(document: &Document) -> Vec<Stream<'_>> {
    let mut streams = vec![Stream::default()];
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut current = 0;
    for line in log_lines(document) {
        let Some(body) = message_in(line) else { continue };
        let kind = kind(line, &body);
        // An agent that answers with a stale id is still on the latest stream, whose carrier refuses it.
        let is_stale = |id: &&str| kind.is_agents() && !places.is_empty() && !places.contains_key(*id);
        if let Some(id) = stream_id(&body).filter(|id| !is_stale(id)) {
            current = places.get(id).copied().unwrap_or(places.len());
            if current == places.len() {
                places.insert(id.to_owned(), current);
                streams.resize_with(places.len(), Stream::default);
                streams[current].call_id = Some(id.to_owned());
            }
        } else if body.at("event") == "connected" {
            continue;
        }
        let message = Message { kind, refused_because: None, at: CallMs(0), logged_ms: logged_ms(line), body };
        streams[current].messages.push(message);
    }
    streams.retain(|stream| stream.messages.iter().any(|message| is_carrier_media(&message.body)));
    name_after_calls(&mut streams);
    streams.iter_mut().for_each(Stream::set_clock);
    streams.iter_mut().for_each(Stream::note_refusals);
    streams
}

/// People know a call by the call's id. A second stream of one call keeps its own.
fn name_after_calls(streams: &mut [Stream]) {
    let mut taken = HashSet::new();
    for stream in streams {
        let call_id = stream.start().either(&["call_sid", "call_control_id"]).as_str().map(str::to_owned);
        stream.call_id = call_id.filter(|id| taken.insert(id.clone())).or(stream.call_id.take());
    }
}

fn kind(line: &Value, body: &Value) -> Kind {
    // Only the carrier numbers its messages.
    let from_carrier = || body.has("sequence_number").then_some(true).or_else(|| is_logged_as_received(line));
    match body.text("event").unwrap_or("") {
        "media" => {
            let is_stamped = body.has("media.timestamp");
            let track = match body.text("media.track") {
                Some(track) if track.starts_with("inbound") => Track::Caller,
                Some(_) if is_stamped && from_carrier() != Some(false) => Track::Played,
                None if from_carrier().unwrap_or(is_stamped) => Track::Caller,
                _ => Track::Sent,
            };
            Kind::Media { track, stamp: None }
        }
        "mark" => Kind::Mark { returned: from_carrier() },
        "start" => Kind::Start,
        "clear" => Kind::Clear,
        "dtmf" => Kind::Dtmf,
        "stop" => Kind::Stop,
        "error" => Kind::Error,
        _ => Kind::Other,
    }
}

/// What the logger's own word for the direction says, from the agent's side.
fn is_logged_as_received(line: &Value) -> Option<bool> {
    const RECEIVED: [&str; 10] =
        ["in", "inbound", "incoming", "recv", "receive", "received", "rx", "to_agent", "<-", "<<"];
    const SENT: [&str; 10] = ["out", "outbound", "outgoing", "send", "sending", "sent", "tx", "from_agent", "->", ">>"];
    let direction = line.either(&["direction", "dir"]).as_str()?.to_lowercase();
    let mut words = direction.split(|c: char| c.is_whitespace() || "[]():|,".contains(c));
    // A logger's name may hold such a word too, and the one nearest the message is about the message.
    words.rfind(|word| RECEIVED.contains(word) || SENT.contains(word)).map(|word| RECEIVED.contains(&word))
}

impl Stream<'_> {
    /// What the `start` message says of the stream, or null.
    pub fn start(&self) -> &Value {
        let start = self.messages.iter().find(|message| message.kind == Kind::Start);
        start.map_or(&Value::Null, |message| message.body.at("start"))
    }

    /// Only a log that has Twilio's own frames as they came shows what was on the wire. Others trim or rename keys.
    fn note_refusals(&mut self) {
        let first_frame = self.messages.iter().find(|message| message.is_caller_frame());
        let Some(sid) = first_frame.and_then(|frame| frame.body["streamSid"].as_str()).map(str::to_owned) else {
            return;
        };
        // A mark that came back shows that Twilio accepts what the agent sends, whatever the logger kept of it.
        if self.messages.iter().any(|message| message.kind == Kind::Mark { returned: Some(true) }) {
            let has_id = |message: &&mut Message| message.body.get("streamSid").is_some();
            return refuse(self.messages.iter_mut().filter(has_id), &sid);
        }
        refuse(self.messages.iter_mut(), &sid);
    }

    /// Times every message by the logger's clock, or failing that by the latest of the caller's frames.
    fn set_clock(&mut self) {
        self.read_stamps();
        let has_caller_frames = self.messages.iter().any(Message::is_caller_frame);
        let origin_ms = self.logger_origin_ms();
        let uses_logger = !has_caller_frames || self.is_logger_precise();
        self.origin_ms = origin_ms;
        let mut now = CallMs(0);
        for message in &mut self.messages {
            let logged = message.logged_ms.zip(origin_ms).and_then(|(ms, origin)| CallMs::from_logged(ms - origin));
            let at = match message.kind {
                _ if uses_logger => logged,
                Kind::Media { track: Track::Caller, stamp } => Some(stamp.unwrap_or(now) + FRAME_MS),
                _ => None,
            };
            now = now.max(at.unwrap_or(now));
            message.at = now;
        }
    }

    /// Twilio's stamps count from the stream's start. Any that begin hours later count from somewhere else.
    fn read_stamps(&mut self) {
        let stamp_ms = |message: &Message| message.body.number("media.timestamp");
        let from_carrier =
            |message: &&mut Message| matches!(message.kind, Kind::Media { track, .. } if track != Track::Sent);
        let mut frames: Vec<_> = self.messages.iter_mut().filter(from_carrier).collect();
        let zero_ms = frames.iter().find_map(|frame| stamp_ms(frame)).filter(|&ms| ms > HOUR_MS).unwrap_or(0.0);
        for frame in &mut frames {
            let logged = stamp_ms(frame).and_then(|ms| CallMs::from_logged((ms - zero_ms).max(0.0)));
            if let Kind::Media { stamp, .. } = &mut frame.kind {
                *stamp = logged;
            }
        }
    }

    /// For each of the caller's frames, the logger's time less the carrier's.
    fn delays_ms(&self) -> impl Iterator<Item = f64> {
        self.messages.iter().filter_map(|message| match message.kind {
            Kind::Media { track: Track::Caller, stamp } => Some(message.logged_ms? - stamp?.0 as f64),
            _ => None,
        })
    }

    /// The frame that was least delayed ties the two clocks best.
    fn logger_origin_ms(&self) -> Option<f64> {
        self.delays_ms().min_by(f64::total_cmp).or_else(|| self.messages.iter().find_map(|message| message.logged_ms))
    }

    /// Whether most frames keep nearly the same delay. They do not if the logger counts whole seconds or another unit.
    fn is_logger_precise(&self) -> bool {
        const USUAL_JITTER_MS: f64 = 200.0;
        let mut delays: Vec<_> = self.delays_ms().collect();
        delays.sort_by(f64::total_cmp);
        match delays.first() {
            Some(least) => delays[delays.len() / 2] - least < USUAL_JITTER_MS,
            None => self.messages.iter().any(|message| message.logged_ms.is_some_and(|ms| ms % 1e3 > 0.0)),
        }
    }
}

fn refuse<'m, 'a: 'm>(messages: impl Iterator<Item = &'m mut Message<'a>>, stream_sid: &str) {
    for message in messages.filter(|message| message.kind.is_agents()) {
        message.refused_because = twilios_objection(&message.body, stream_sid);
    }
}

impl Message<'_> {
    fn is_caller_frame(&self) -> bool {
        matches!(self.kind, Kind::Media { track: Track::Caller, .. })
    }
}
