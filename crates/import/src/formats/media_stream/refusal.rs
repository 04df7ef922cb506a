//! What Twilio does not accept from an agent. It plays none of it, and says so only in its console, as warning 31951.

use serde_json::Value;

/// Why Twilio would refuse `message` on the stream `stream_sid`, as a clause.
pub fn twilios_objection(message: &Value, stream_sid: &str) -> Option<&'static str> {
    if !matches!(message["event"].as_str(), Some("media" | "mark" | "clear")) {
        return Some("its event is not media, mark or clear");
    }
    match message["streamSid"].as_str() {
        Some(sid) if sid == stream_sid => None,
        Some(_) => Some("its streamSid is another stream's"),
        None if message.get("stream_sid").is_some() => Some("it has stream_sid in place of streamSid"),
        None => Some("it has no streamSid"),
    }
}
