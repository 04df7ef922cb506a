//! What `endedReason` says: who ended the call, and which stage failed if one did.

use earwitness_model::call::{Party, SignalKind, Stage};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json};

pub fn read(builder: &mut CallBuilder, record: &Value) {
    let (ended, reason) = (builder.time(record.at("ended_at")), record.text("ended_reason"));
    builder.end_call(ended, reason.map(ended_by), reason);
    let (Some(reason), at) = (reason, ended.unwrap_or(builder.now)) else { return };
    if reason.contains("forwarded-call") {
        builder.add_signal(SignalKind::Transfer, at, Some(reason));
    } else if reason.contains("error") || reason.contains("failed") {
        builder.add_error(at, failed_stage(reason), record.text("ended_message").or(Some(reason)), None);
    }
}

fn ended_by(reason: &str) -> Party {
    const BY_AGENT: [&str; 3] = ["assistant-ended", "assistant-said", "assistant-forwarded"];
    if reason.starts_with("customer-ended") {
        Party::Caller
    } else if BY_AGENT.iter().any(|start| reason.starts_with(start)) {
        Party::Agent
    } else {
        Party::System
    }
}

/// There are hundreds of reasons. Each names the stage, or a provider that serves only one.
fn failed_stage(reason: &str) -> Option<Stage> {
    const SIGNS: [(Stage, &[&str]); 4] = [
        (Stage::Transcription, &["transcriber", "assembly-ai", "deepgram-returning"]),
        (Stage::Tts, &["voice-", "cartesia", "eleven-labs", "playht"]),
        (Stage::Carrier, &["-sip-", "twilio", "vonage"]),
        // Of the rest, only a model's provider is named with an HTTP status.
        (
            Stage::Model,
            &["llm", "model", "exceeded-quota", "rate-limit", "server-overloaded", "-400-", "-401-", "-403-", "-500-"],
        ),
    ];
    SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| reason.contains(sign))).map(|&(stage, _)| stage)
}
