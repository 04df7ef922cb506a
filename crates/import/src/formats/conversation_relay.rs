//! The WebSocket messages of Twilio's `ConversationRelay`: the caller's words come in, and the agent's go out as tokens.

use earwitness_model::call::Call;
use serde_json::{Value, json};

use super::Importer;
use super::shared::{Json, distinct, embedded, log_lines, logged_ms};
use crate::document::Document;
use crate::homemade;

pub const IMPORTER: Importer = Importer {
    name: "conversation-relay",
    marks: &[&["voicePrompt"]],
    probe: |document| log_lines(document).any(|line| message_in(line).has("voice_prompt")),
    read: |document| {
        let lines: Vec<&Value> = log_lines(document).collect();
        let calls = lines.chunk_by(|_, next| message_in(next).at("type") != "setup");
        distinct(document, calls.filter_map(|lines| read(document, lines)), "Twilio ConversationRelay messages")
    },
    companions: |_| Vec::new(),
};

/// The line itself, or what a logger wrapped in it.
fn message_in(line: &Value) -> Value {
    let wrapped = ["message", "data", "payload", "msg"].into_iter().map(|key| embedded(line.at(key)));
    wrapped.into_iter().find(|message| message.has("type")).unwrap_or_else(|| line.clone())
}

/// Words show the kind of their message, however a logger has spelt it.
fn kind_of(message: &Value) -> &str {
    match message.text("type") {
        _ if message.has("voice_prompt") => "prompt",
        Some(_) if message["token"].is_string() => "text",
        kind => kind.filter(|kind| *kind != "text").unwrap_or_default(),
    }
}

/// Twilio does the speaking, so the log says when words were handed over and not when they were played. That makes it
/// a transcript, whose times the recording gives. Lines that are not Twilio's, such as the agent's tools, stay as they are.
fn read(document: &Document, lines: &[&Value]) -> Option<Call> {
    lines.iter().find(|line| matches!(kind_of(&message_in(line)), "prompt" | "text"))?;
    let (mut entries, mut call_id) = (Vec::<Value>::new(), None);
    // The latest reply, and whether more of its tokens are to come.
    let mut reply: Option<(usize, bool)> = None;
    for &line in lines {
        let message = message_in(line);
        let turn = |role: &str, text: &Value| json!({"role": role, "text": text, "time_ms": logged_ms(line)});
        let entry = match (kind_of(&message), reply) {
            ("prompt", _) => {
                reply = None;
                let mut turn = turn("caller", message.at("voice_prompt"));
                turn["final"] = message.at("last").clone();
                turn
            }
            ("text", Some((at, true))) => {
                let so_far = entries[at]["text"].as_str().unwrap_or_default();
                entries[at]["text"] = format!("{so_far}{}", message["token"].as_str().unwrap_or_default()).into();
                reply = Some((at, !message.is_true("last")));
                Value::Null
            }
            ("text", _) => {
                reply = Some((entries.len(), !message.is_true("last")));
                turn("agent", message.at("token"))
            }
            // Only what was played before the caller cut in was said.
            ("interrupt", Some((at, _))) if message.has("utterance_until_interrupt") => {
                entries[at]["text"] = message.at("utterance_until_interrupt").clone();
                Value::Null
            }
            ("setup", _) => {
                call_id = message.string("call_sid");
                Value::Null
            }
            _ => line.clone(),
        };
        entries.push(entry);
    }
    Some(Call { session_id: call_id, ..homemade::of_entries(&document.path, &entries)? })
}
