//! Fetches one call.

use earwitness_audio::Container;
use earwitness_net::{Fetched, Trouble};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::folder::Folder;
use crate::vendors::{Api, Audio, Export, Listed, Location, Vendor};

/// A vendor makes a call's recording within minutes of its end. One that is missing after this will not come.
const RECORDING_DUE: SignedDuration = SignedDuration::from_mins(30);
/// A link with one of these in its query lets anyone who has it in.
const SIGNATURE_WORDS: [&str; 4] = ["signature=", "sig=", "token=", "credential="];

pub enum Pulled {
    Saved,
    SavedWithoutRecording,
    /// It is still going, or its recording is still to come.
    Unfinished,
    /// The vendor no longer has it.
    Gone,
    Failed(String),
}

enum Download {
    /// With whether it is the first choice.
    Got(Vec<u8>, bool),
    Absent,
    Denied(String),
}

pub fn pull(vendor: &Vendor, api: &Api, listed: &Listed, folder: &Folder) -> Result<Pulled, Trouble> {
    let mut may_renew_links = true;
    loop {
        let Some(export) = (vendor.export)(api, listed)? else { return Ok(Pulled::Gone) };
        if !export.is_finished {
            return Ok(Pulled::Unfinished);
        }
        let is_recent = export.ended_at.is_some_and(|at| at.duration_until(Timestamp::now()) < RECORDING_DUE);
        let mut files = Vec::new();
        let mut denied = None;
        for audio in &export.recordings {
            match download(api, audio, may_renew_links)? {
                Download::Got(bytes, _) if audio.stem != "call" => files.push((format!("{}.wav", audio.stem), bytes)),
                Download::Got(_, false) if is_recent && audio.may_improve => return Ok(Pulled::Unfinished),
                Download::Got(bytes, _) => files.push((format!("call.{}", extension(&bytes)?), bytes)),
                Download::Absent => {}
                Download::Denied(cause) => denied = Some(cause),
            }
        }
        match denied {
            // A link that has expired is replaced by asking for the call again.
            Some(_) if may_renew_links => may_renew_links = false,
            Some(cause) => return Err(Trouble::Failed(cause)),
            None if files.is_empty() && is_recent && export.expects_recording => return Ok(Pulled::Unfinished),
            None => return save(api, &listed.id, export, files, folder),
        }
    }
}

/// From the first place that has it. While links may be renewed, a refused one is no reason to settle for the next.
fn download(api: &Api, audio: &Audio, may_renew_links: bool) -> Result<Download, Trouble> {
    let mut outcome = Download::Absent;
    for (location, is_best) in &audio.locations {
        let fetched = match location {
            Location::Path(path) => api.0.fetch(path, None)?,
            Location::Link(link) => api.0.follow(link)?,
        };
        match fetched {
            Fetched::Body(bytes) => return Ok(Download::Got(bytes, *is_best)),
            Fetched::Denied(cause) if may_renew_links => return Ok(Download::Denied(cause)),
            Fetched::Denied(cause) => outcome = Download::Denied(cause),
            Fetched::Absent(_) => {}
        }
    }
    Ok(outcome)
}

fn extension(audio: &[u8]) -> Result<&'static str, Trouble> {
    Ok(match Container::of(audio) {
        Some(Container::Wav) => "wav",
        Some(Container::OnlyAudio) if audio.starts_with(b"OggS") => "ogg",
        Some(Container::OnlyAudio) if audio.starts_with(b"fLaC") => "flac",
        Some(Container::OnlyAudio) => "mp3",
        Some(Container::AnyMedia) => "m4a",
        _ => return Err(Trouble::Failed("what came for its recording is not audio".to_owned())),
    })
}

fn save(
    api: &Api,
    id: &str,
    mut export: Export,
    mut files: Vec<(String, Vec<u8>)>,
    folder: &Folder,
) -> Result<Pulled, Trouble> {
    let pulled = if files.is_empty() { Pulled::SavedWithoutRecording } else { Pulled::Saved };
    drop_signatures(&mut export.record);
    files.push(("call.json".to_owned(), api.0.without_key(&format!("{:#}\n", export.record)).into_bytes()));
    // A full disk would fail every other call too.
    folder.save(id, &files).map_err(|error| Trouble::Fatal(error.to_string()))?;
    Ok(pulled)
}

fn drop_signatures(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(drop_signatures),
        Value::Array(items) => items.iter_mut().for_each(drop_signatures),
        Value::String(text) if text.starts_with("http") && !text.contains(' ') => {
            let is_signed = |at: &usize| SIGNATURE_WORDS.iter().any(|word| text[*at..].to_lowercase().contains(word));
            text.truncate(text.find('?').filter(is_signed).unwrap_or(text.len()));
        }
        _ => {}
    }
}
