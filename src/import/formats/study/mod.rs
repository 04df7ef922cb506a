//! The `data.json` of a grai-voice-bench study: many calls, each with its sandbox's events and its grades.

mod audit;
mod grades;
mod sandbox;
mod transcript;

use serde_json::Value;

use self::audit::Audit;
use super::Importer;
use super::shared::{Draft, Json, distinct, epoch_ms, records};
use crate::call::{Call, Side, Tap};
use crate::error::Result;
use crate::import::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "study",
    probe: |document| !records(document, is_study).is_empty(),
    read: read_all,
    companions: |document| audit::path_beside(&document.path).into_iter().collect(),
};

fn is_study(value: &Value) -> bool {
    value
        .list("trials")
        .iter()
        .any(|trial| trial.has("sample_id") && (trial.has("native_transcripts") || trial.has("sandbox")))
}

fn read_all(document: &Document) -> Result<Vec<Call>> {
    let studies = records(document, is_study);
    let audit = if studies.is_empty() { Ok(None) } else { Audit::beside(document) };
    let calls = studies.iter().flat_map(|study| study.list("trials").iter().map(move |trial| (study, trial)));
    let calls = calls.filter(|(_, trial)| trial.is_object()).map(|(study, trial)| {
        let mut draft = read(trial);
        draft.label("study", study.text("study_id"));
        match &audit {
            Ok(Some(audit)) => audit.configure(&mut draft, trial, study.list("trials")),
            Ok(None) => {}
            Err(reason) => {
                draft.call.notices.push(format!("audit.json was refused, so the declared tools are unknown: {reason}."))
            }
        }
        draft.finish()
    });
    distinct(document, calls, "a study's data.json, with its calls under \"trials\"")
}

fn read(trial: &Value) -> Draft {
    let first_line =
        || trial.list("native_transcripts.target").iter().find_map(|line| epoch_ms(line.at("received_at_unix")));
    let mut draft =
        Draft::new(trial.text("sample_id"), epoch_ms(trial.at("sandbox.started_at_wall_s")).or_else(first_line));
    draft.call.flow_id = trial.string("scenario");
    for key in ["provider", "language", "pair_id", "scenario", "caller_provider"] {
        draft.label(key, trial.text(key));
    }
    transcript::read(&mut draft, trial.list("native_transcripts.target"));
    sandbox::read(&mut draft, trial.at("sandbox"));
    grades::read(&mut draft, trial);
    draft.end(None, None, trial.text("carrier_status"));

    let audio = trial.text("audio");
    let how = audio.map(|audio| format!("Download {audio} from the study and keep that path beside data.json."));
    draft.recorded(Some(Tap::Carrier), how.unwrap_or_else(|| "The study has no recording of this call.".to_owned()));
    let recording = &mut draft.call.recording;
    recording.paths.extend(audio.map(Into::into));
    recording.sha256 = trial.string("audio_sha256");
    recording.agent_channel = match trial.at("audio_diagnostics.acoustic_diagnostics.caller_channel").as_u64() {
        Some(0) => Some(Side::Right),
        Some(1) => Some(Side::Left),
        _ => None,
    };
    draft
}
