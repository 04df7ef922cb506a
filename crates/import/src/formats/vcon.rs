//! vCon, the IETF's container for a conversation: its parties, its dialogs as text or audio, and their transcripts.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use earwitness_model::call::{AudioFile, Call, Side};
use earwitness_model::error::{FileError, Result};
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::text::{plain, quote};
use serde_json::{Value, json};

use super::Importer;
use super::shared::{Json, distinct, embedded, epoch_ms, records};
use crate::homemade;
use crate::labels::Role;

pub const IMPORTER: Importer = Importer {
    name: "vcon",
    marks: &[&["parties", "dialog"], &["ciphertext", "recipients"]],
    probe: |document| !records(document, is_vcon).is_empty(),
    read: |document| {
        let read = |vcon: &Value| read(&document.path, &opened(vcon).map_err(|it| FileError::new(&document.path, it))?);
        let calls = records(document, is_vcon).into_iter().map(read).collect::<Result<Vec<_>>>()?;
        distinct(document, calls, "a vCon")
    },
    companions: |_| Vec::new(),
};

fn is_vcon(value: &Value) -> bool {
    let has_all = |keys: [&str; 2]| keys.iter().all(|key| value.has(key));
    let has_typed_dialogs = value.list("dialog").iter().any(|dialog| dialog.has("type"));
    (value.at("parties").is_array() && (has_typed_dialogs || has_all(["uuid", "created_at"]) || value.has("vcon")))
        || has_all(["payload", "signatures"])
        || has_all(["ciphertext", "recipients"])
}

/// Out of its signed wrapper, whose signature is not checked.
fn opened(vcon: &Value) -> Result<Value, String> {
    if vcon.has("ciphertext") {
        return Err("the vCon is encrypted; decrypt it first".to_owned());
    }
    let vcon = match vcon.text("payload") {
        Some(payload) => (base64url(payload).and_then(|bytes| serde_json::from_slice(&bytes).ok()))
            .ok_or("the payload of the signed vCon is damaged; export it again")?,
        None => vcon.clone(),
    };
    match vcon.either(&["critical", "must_support"]).get(0) {
        Some(name) => {
            Err(format!("the vCon may be read only with the extension {}, which is not known", quote(&plain(name))))
        }
        None => Ok(vcon),
    }
}

fn base64url(text: &str) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text.trim_end_matches('=').replace('+', "-").replace('/', "_")).ok()
}

/// Of a dialog or an analysis.
fn body(part: &Value) -> Value {
    match part.text("body").filter(|_| part.at("encoding") == "base64url").and_then(base64url) {
        Some(bytes) => embedded(&earwitness_model::files::decode(&bytes).into()),
        None => embedded(part.at("body")),
    }
}

/// `index` is a party's number, or the list of those who share a channel.
fn label(vcon: &Value, index: &Value) -> Option<String> {
    let index = plain(index.get(0).unwrap_or(index)).trim().parse::<f64>().ok()? as usize;
    let party = vcon.list("parties").get(index)?;
    let stated = ["role", "meta.role", "type", "name"].into_iter().filter_map(|key| party.text(key));
    let role = stated.into_iter().find(|word| Role::of(word) != Role::Unknown);
    Some(role.map_or_else(|| format!("speaker {index}"), str::to_owned))
}

fn read(path: &Path, vcon: &Value) -> Result<Call> {
    let of_type = |list: &'static str, wanted: &'static str| {
        vcon.list(list).iter().zip(1..).filter(move |(part, _)| part.at("type") == wanted)
    };
    let turn = |(dialog, _): (&Value, usize)| {
        let speaker = label(vcon, dialog.either(&["originator", "parties"]));
        json!({"speaker": speaker, "text": plain(&body(dialog)), "start": dialog.at("start")})
    };
    let turns: Vec<Value> = of_type("dialog", "text").filter(|(dialog, _)| dialog.has("body")).map(turn).collect();
    let mut call = homemade::of_entries(path, &turns);
    let mut left_out = Vec::new();
    let mut leave_out = |what: String, cause: &str| left_out.push(LeftOut::new(path, Part::Named(what), cause, true));
    for (analysis, number) in of_type("analysis", "transcript") {
        if call.is_none() {
            let transcript = json!({"transcript": body(analysis)});
            call = homemade::of_entries(path, std::slice::from_ref(&transcript))
                .or_else(|| of_paragraphs(path, vcon, &transcript));
        }
        if call.is_none() {
            leave_out(format!("analysis {number}"), "its transcript gives no speakers or times");
        }
    }
    for (dialog, number) in vcon.list("dialog").iter().zip(1..).filter(|(it, _)| it.has("body") || it.has("url")) {
        let cause = match dialog.text("type") {
            Some("text") if !dialog.has("body") => "its words are behind a link, which is never fetched",
            Some("text") if call.is_none() => "it does not say which party spoke",
            Some("text" | "recording") => continue,
            _ => "its type is not text or recording",
        };
        leave_out(format!("dialog {number}"), cause);
    }
    let mut call = call.unwrap_or_default();
    let mut recordings = of_type("dialog", "recording");
    if let Some((recording, _)) = recordings.next() {
        describe_recording(&mut call, path, vcon, recording)?;
    }
    for (_, number) in recordings {
        leave_out(format!("dialog {number}"), "only the first recording of a vCon is judged");
    }
    let start = vcon.list("dialog").first().and_then(|dialog| epoch_ms(dialog.at("start")));
    call.started_at = start.and_then(|ms| jiff::Timestamp::from_millisecond(ms as i64).ok());
    call.session_id = vcon.string("uuid");
    call.left_out.extend(left_out);
    Ok(call)
}

/// Some writers give each turn a paragraph and no speaker. Between two parties, the turns then alternate.
fn of_paragraphs(path: &Path, vcon: &Value, transcript: &Value) -> Option<Call> {
    /// Fewer may be one party's text, broken where a recogniser saw fit.
    const FEWEST_PARAGRAPHS: usize = 4;
    let text = transcript.text("transcript.transcript").or(transcript.text("transcript"))?;
    let paragraphs = text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty());
    let turns: Vec<Value> =
        paragraphs.zip(["A", "B"].iter().cycle()).map(|(text, speaker)| json!([speaker, text])).collect();
    let is_exchange = vcon.list("parties").len() == 2 && turns.len() >= FEWEST_PARAGRAPHS;
    let mut call = homemade::of_entries(path, &turns).filter(|_| is_exchange)?;
    let file = path.file_name().unwrap_or_default().display();
    call.notices.push(format!(
        "The transcript in {file} names no speakers. Its paragraphs were given to the two parties in turn."
    ));
    Some(call)
}

fn describe_recording(call: &mut Call, path: &Path, vcon: &Value, dialog: &Value) -> Result<()> {
    let hint = &mut call.recording;
    if let Some(encoded) = dialog.text("body") {
        let audio = base64url(encoded)
            .ok_or_else(|| FileError::new(path, "its recording is not base64url; export it again"))?;
        hint.embedded = Some(AudioFile::packed(path.to_owned(), move || Ok(audio.clone())));
    }
    hint.paths.extend(dialog.text("filename").and_then(|name| Path::new(name).file_name()).map(Into::into));
    hint.how_to_get =
        Some("Download the file at the dialog's `url`, and save it beside the vCon under the same stem.".into());
    // Some writers list a call's parties in any order, so only the current format's order is taken for the channels'.
    if dialog.has("mediatype") {
        let role = |channel: usize| label(vcon, dialog.at("parties").get(channel)?).map(|label| Role::of(&label));
        let roles = role(0).zip(role(1)).filter(|(left, right)| left != right);
        hint.agent_channel = roles.map(|(left, right)| if left > right { Side::Left } else { Side::Right });
    }
    Ok(())
}
