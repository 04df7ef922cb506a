//! A log of the WebSocket messages between an agent and Twilio or Telnyx: what was sent, and with payloads the audio.

mod codec;
mod lines;
mod marks;
mod message;
mod playout;
mod pushes;
mod recording;
mod refusal;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use earwitness_model::call::{AudioFile, Call, SignalKind, Stage, Tap};
use earwitness_model::error::{FileError, Result};
use serde_json::Value;

pub use self::lines::message_in_text;
use self::message::{Kind, Stream, streams};
use self::playout::Playout;
pub use self::refusal::twilios_objection;
use super::Importer;
use super::shared::{CallBuilder, Json, distinct};
use crate::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "media-stream",
    marks: &[&["streamSid", "media"], &["stream_id", "media"]],
    probe: message::has_media,
    read: |document| {
        let streams = streams(document);
        let calls = streams.iter().map(|stream| read(&document.path, stream, streams.len() > 1));
        distinct(document, calls, "Twilio or Telnyx media-stream messages")
    },
    companions: |_| Vec::new(),
};

fn read(path: &Path, stream: &Stream, shares_file: bool) -> Call {
    let playout = Playout::of(stream);
    let mut builder = CallBuilder::new(stream.call_id.as_deref(), stream.origin_ms);
    builder.no_turns_advice = Some("A media stream has audio and no words; `earwitness transcribe` can add them.");
    for message in &stream.messages {
        builder.now = message.at;
        read_message(&mut builder, &message.kind, &message.body);
    }
    pushes::add(&mut builder, &playout);
    for &at in &playout.cut_at {
        builder.add_signal(SignalKind::BargeIn, at, Some("clear"));
    }
    for &at in &playout.ignored_clears {
        let evidence = "the carrier played on after a clear: it returned the next mark only when the audio had run out";
        builder.add_error(at, Some(Stage::Carrier), Some(evidence), None);
    }
    for &at in &playout.finished_at {
        builder.add_signal(SignalKind::AudioDone, at, Some("mark"));
    }
    let mut refused = stream.messages.iter().filter_map(|message| Some((message.at, message.refused_because?)));
    if let Some((at, cause)) = refused.next() {
        let others = refused.count();
        let evidence = format!("Twilio refuses a message when {cause}, and {others} more were sent like it");
        builder.add_error(at, Some(Stage::Transport), Some(&evidence), None);
    }
    builder.call.logs_barge_ins = !playout.sent.is_empty();
    builder.call.notices.extend(playout.notices.iter().cloned());
    attach_recording(&mut builder, path, playout, shares_file);
    builder.finish()
}

fn read_message(builder: &mut CallBuilder, kind: &Kind, body: &Value) {
    match kind {
        // Fifty a second would bury the rest.
        Kind::Media { .. } => return,
        Kind::Dtmf => builder.add_key_presses(body.text("dtmf.digit").unwrap_or("")),
        Kind::Stop => builder.end_call(Some(builder.now), None, None),
        Kind::Error => {
            let cause = body.either(&["payload.detail", "payload.title"]).as_str();
            builder.add_error(builder.now, Some(Stage::Transport), cause, None);
        }
        _ => {}
    }
    builder.keep_raw(body.text("event").unwrap_or("message"), body);
}

/// A real recording beside the log shows more than audio that is rebuilt from it.
fn attach_recording(builder: &mut CallBuilder, log: &Path, playout: Playout, shares_file: bool) {
    let advice = "Put the carrier's dual-channel recording beside the log.";
    if let Some(recording) = recording_beside(log, builder.call.session_id.as_deref()) {
        builder.call.recording.paths.push(recording);
    } else if let Some(missing) = playout.missing_audio() {
        builder.describe_recording(None, format!("The audio cannot be rebuilt, because {missing}. {advice}"));
    } else {
        builder.call.recording.tap = Some(if playout.played.is_empty() { Tap::Server } else { Tap::Carrier });
        if playout.played.is_empty() {
            let notice = "The audio is rebuilt from the stream. It shows what was sent, not what the carrier played.";
            builder.call.notices.push(notice.to_owned());
        }
        // A folder's audio is not held until its calls are judged, but a log of many calls is not parsed again for each.
        let (path, kept) = (log.to_owned(), shares_file.then_some(playout));
        builder.call.recording.embedded = Some(AudioFile::packed(path.clone(), move || rebuild(&path, kept.as_ref())));
    }
}

fn recording_beside(log: &Path, call_id: Option<&str>) -> Option<PathBuf> {
    let own_stem = log.file_name()?.to_str()?.split('.').next();
    let stems = [call_id, own_stem, Some("call"), Some("recording")].into_iter().flatten();
    let mut names = stems.flat_map(|stem| ["wav", "mp3", "flac", "ogg"].map(|extension| format!("{stem}.{extension}")));
    names.find(|name| log.with_file_name(name).is_file()).map(PathBuf::from)
}

fn rebuild(path: &Path, kept: Option<&Playout>) -> Result<Vec<u8>> {
    let wav = match kept {
        Some(playout) => recording::wav(playout),
        None => match streams(&Document::read(path)?).first() {
            Some(stream) => recording::wav(&Playout::of(stream)),
            None => Err("it no longer holds this call".to_owned()),
        },
    };
    wav.map_err(|cause| FileError::new(path, cause))
}
