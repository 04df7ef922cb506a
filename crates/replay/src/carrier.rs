//! The messages of a carrier's media stream.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_import::formats::twilios_objection;
use serde_json::{Map, Value, json};

use crate::{PACKET_MS, Packet, RATE_HZ};

/// No account has this id.
const TWILIO_ACCOUNT: &str = "AC00000000000000000000000000000000";
const TELNYX_USER: &str = "00000000-0000-0000-0000-000000000000";
/// These numbers are reserved for fiction.
const FROM: &str = "+12025550100";
const TO: &str = "+12025550199";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Carrier {
    #[default]
    Twilio,
    Telnyx,
}

/// What an agent may ask of its carrier.
#[derive(Debug, PartialEq, Eq)]
pub enum Request {
    Play(Vec<u8>),
    Mark(String),
    Clear,
}

/// One call's stream. Its ids are drawn at random, since an agent may hang up at the carrier whichever call it is told of.
pub struct Stream {
    carrier: Carrier,
    pub call_id: String,
    pub id: String,
    messages: u64,
    packets: i64,
}

impl Carrier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Twilio => "Twilio",
            Self::Telnyx => "Telnyx",
        }
    }
}

impl Stream {
    pub fn new(carrier: Carrier) -> Self {
        let id = |prefix: &str| format!("{prefix}{:032x}", fastrand::u128(..));
        let (call_id, id) = match carrier {
            Carrier::Twilio => (id("CA"), id("MZ")),
            Carrier::Telnyx => (id("v3:"), id("")),
        };
        Self { carrier, call_id, id, messages: 0, packets: 0 }
    }

    pub fn opening(&mut self, parameters: &[(String, String)]) -> [Value; 2] {
        let parameters: Map<String, Value> =
            parameters.iter().map(|(key, value)| (key.clone(), json!(value))).collect();
        let (connected, start) = match self.carrier {
            Carrier::Twilio => (
                json!({"event": "connected", "protocol": "Call", "version": "1.0.0"}),
                json!({
                    "streamSid": self.id, "accountSid": TWILIO_ACCOUNT, "callSid": self.call_id, "tracks": ["inbound"],
                    "customParameters": parameters,
                    "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": RATE_HZ, "channels": 1},
                }),
            ),
            Carrier::Telnyx => (
                json!({"event": "connected", "version": "1.0.0"}),
                json!({
                    "user_id": TELNYX_USER, "call_control_id": self.call_id, "call_session_id": self.id,
                    "from": FROM, "to": TO, "custom_parameters": parameters,
                    "media_format": {"encoding": "PCMU", "sample_rate": RATE_HZ, "channels": 1},
                }),
            ),
        };
        [connected, self.message("start", &start)]
    }

    pub fn media(&mut self, packet: &Packet) -> Value {
        let timestamp = (self.packets * PACKET_MS).to_string();
        self.packets += 1;
        let (chunk, payload) = (self.packets.to_string(), STANDARD.encode(packet));
        self.message("media", &json!({"track": "inbound", "chunk": chunk, "timestamp": timestamp, "payload": payload}))
    }

    pub fn key(&mut self, key: char) -> Value {
        match self.carrier {
            Carrier::Twilio => self.message("dtmf", &json!({"track": "inbound_track", "digit": key})),
            Carrier::Telnyx => self.message("dtmf", &json!({"digit": key})),
        }
    }

    pub fn mark(&mut self, name: &str) -> Value {
        self.message("mark", &json!({"name": name}))
    }

    pub fn stop(&mut self) -> Value {
        match self.carrier {
            Carrier::Twilio => self.message("stop", &json!({"accountSid": TWILIO_ACCOUNT, "callSid": self.call_id})),
            Carrier::Telnyx => self.message("stop", &json!({"user_id": TELNYX_USER, "call_control_id": self.call_id})),
        }
    }

    fn message(&mut self, event: &str, body: &Value) -> Value {
        self.messages += 1;
        let (number_key, id_key) = match self.carrier {
            Carrier::Twilio => ("sequenceNumber", "streamSid"),
            Carrier::Telnyx => ("sequence_number", "stream_id"),
        };
        json!({"event": event, number_key: self.messages.to_string(), id_key: self.id, event: body})
    }

    /// The error is a clause that says why the carrier refuses the message.
    pub fn read(&self, text: &str) -> Result<Request, &'static str> {
        let message: Value = serde_json::from_str(text).map_err(|_| "it is not JSON")?;
        if self.carrier == Carrier::Twilio
            && let Some(objection) = twilios_objection(&message, &self.id)
        {
            return Err(objection);
        }
        match message["event"].as_str() {
            Some("media") => {
                let payload = message["media"]["payload"].as_str().ok_or("it has no media.payload")?;
                STANDARD.decode(payload).map(Request::Play).map_err(|_| "its payload is not base64")
            }
            Some("mark") => {
                message["mark"]["name"].as_str().map(|name| Request::Mark(name.to_owned())).ok_or("it has no mark.name")
            }
            Some("clear") => Ok(Request::Clear),
            _ => Err("the carrier knows no such event"),
        }
    }
}
