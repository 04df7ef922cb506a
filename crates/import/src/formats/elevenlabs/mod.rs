//! ElevenLabs Agents: a conversation, and the webhooks that bring its transcript and its audio.

mod audio;
mod rows;
#[cfg(test)]
mod tests;
mod tools;

use earwitness_model::call::{Call, Grader, Party, Tap};
use earwitness_model::error::Result;
use serde_json::Value;

use super::Importer;
use super::shared::{CallBuilder, Json, distinct, epoch_ms, records, seconds};
use crate::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "elevenlabs",
    marks: &[&["time_in_call_secs"], &["start_time_unix_secs"], &["post_call_transcription"], &["post_call_audio"]],
    probe: |document| !records(document, |value| is_conversation(value) || audio::is_webhook(value)).is_empty(),
    read: read_all,
    companions: |document| {
        audio::webhooks_beside(&document.path, &conversation_ids(document)).into_iter().map(|(_, path)| path).collect()
    },
};

fn is_conversation(value: &Value) -> bool {
    let timed = value.has("metadata.start_time_unix_secs")
        || value.list("transcript").iter().any(|row| row.has("time_in_call_secs"));
    value.has("conversation_id") && value.at("transcript").is_array() && timed
}

fn conversation_ids(document: &Document) -> Vec<&str> {
    records(document, is_conversation).into_iter().filter_map(|record| record.text("conversation_id")).collect()
}

fn read_all(document: &Document) -> Result<Vec<Call>> {
    let audio_only = records(document, audio::is_webhook)
        .into_iter()
        .map(|webhook| CallBuilder::new(webhook.text("conversation_id"), None).finish());
    let conversations = records(document, is_conversation).into_iter().map(read);
    let mut calls =
        distinct(document, audio_only.chain(conversations), "an ElevenLabs conversation or post-call webhook")?;
    audio::attach(document, &conversation_ids(document), &mut calls);
    Ok(calls)
}

fn read(record: &Value) -> Call {
    let (id, metadata) = (record.text("conversation_id"), record.at("metadata"));
    let mut builder = CallBuilder::new(id, epoch_ms(metadata.at("start_time_unix_secs")));
    builder.call.flow_id = record.string("agent_name").or(record.string("agent_id"));
    builder.label("language", metadata.text("main_language"));
    for row in record.list("transcript") {
        rows::read(&mut builder, row, metadata.is_true("text_only"));
    }

    let (at, reason) = (seconds(metadata.number("call_duration_secs")), metadata.text("termination_reason"));
    if metadata.has("error") {
        builder.add_error(at.unwrap_or(builder.now), None, metadata.text("error.reason"), None);
    }
    builder.end_call(at, if metadata.has("error") { Some(Party::System) } else { reason.and_then(ended_by) }, reason);
    let analysis = record.at("analysis");
    builder.add_grade(
        "call_successful",
        analysis.at("call_successful"),
        Grader::Model,
        analysis.string("transcript_summary"),
    );
    let name = id.unwrap_or("call");
    let how = format!(
        "Download the conversation's audio, or keep its post_call_audio webhook, and save it beside the export as {name}.mp3 or {name}.audio.json."
    );
    builder.describe_recording(Some(Tap::Server), how);
    builder.finish()
}

/// The reason is free text, so an unfamiliar one blames nobody.
fn ended_by(reason: &str) -> Option<Party> {
    const SIGNS: [(&str, Party); 7] = [
        ("end_call", Party::Agent),
        ("transfer", Party::Agent),
        ("client disconnected", Party::Caller),
        ("remote party", Party::Caller),
        ("duration", Party::System),
        ("timeout", Party::System),
        ("silence", Party::System),
    ];
    let reason = reason.to_lowercase();
    SIGNS.iter().find(|(sign, _)| reason.contains(sign)).map(|&(_, party)| party)
}
