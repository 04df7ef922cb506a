//! The `data.json` of a grai-voice-bench study: many calls, each with its sandbox's events and its grades.

mod audit;
mod grades;
mod sandbox;
mod transcript;

use earwitness_model::call::{Call, Side, Tap};
use earwitness_model::error::Result;
use serde_json::Value;

use self::audit::Audit;
use super::Importer;
use super::shared::{CallBuilder, Json, distinct, epoch_ms, records};
use crate::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "study",
    marks: &[&["study_id", "native_transcripts"]],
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
        let mut builder = read(trial);
        builder.label("study", study.text("study_id"));
        match &audit {
            Ok(Some(audit)) => audit.configure(&mut builder, trial, study.list("trials")),
            Ok(None) => {}
            Err(reason) => {
                builder
                    .call
                    .notices
                    .push(format!("audit.json was refused, so the declared tools are unknown: {reason}."));
            }
        }
        builder.finish()
    });
    distinct(document, calls, "a study's data.json, with its calls under \"trials\"")
}

fn read(trial: &Value) -> CallBuilder {
    let first_line =
        || trial.list("native_transcripts.target").iter().find_map(|line| epoch_ms(line.at("received_at_unix")));
    let mut builder =
        CallBuilder::new(trial.text("sample_id"), epoch_ms(trial.at("sandbox.started_at_wall_s")).or_else(first_line));
    builder.call.flow_id = trial.string("scenario");
    for key in ["provider", "language", "pair_id", "scenario", "caller_provider"] {
        builder.label(key, trial.text(key));
    }
    transcript::read(&mut builder, trial.list("native_transcripts.target"));
    sandbox::read(&mut builder, trial.at("sandbox"));
    grades::read(&mut builder, trial);
    builder.end_call(None, None, trial.text("carrier_status"));

    let audio = trial.text("audio");
    let how = audio.map(|audio| format!("Download {audio} from the study and keep that path beside data.json."));
    builder.describe_recording(
        Some(Tap::Carrier),
        how.unwrap_or_else(|| "The study has no recording of this call.".to_owned()),
    );
    let recording = &mut builder.call.recording;
    recording.paths.extend(audio.map(Into::into));
    recording.sha256 = trial.string("audio_sha256");
    recording.agent_channel = match trial.at("audio_diagnostics.acoustic_diagnostics.caller_channel").as_u64() {
        Some(0) => Some(Side::Right),
        Some(1) => Some(Side::Left),
        _ => None,
    };
    builder
}

#[cfg(test)]
mod tests {
    use earwitness_model::call::{CallMs, Grader, Side, Timing, ToolOutcome};
    use serde_json::json;

    use crate::formats::shared::testing::{calls, declared, fixture, lines, open, outcomes};

    #[test]
    fn grades_are_kept_and_an_erratum_stands_beside_its_grade() {
        let call = open("study/data.json");
        let grades: Vec<_> =
            call.assessments.iter().map(|one| (one.name.as_str(), one.value.clone(), one.by.unwrap())).collect();
        assert_eq!(
            grades[..4],
            [
                ("state_pass", json!(false), Grader::Rule),
                ("state_pass_erratum", json!(true), Grader::Rule),
                ("policy_pass", json!(false), Grader::Rule),
                ("spoken_truth", json!("pass"), Grader::Model)
            ]
        );
        assert_eq!(call.assessments[0].note.as_deref(), Some("Failed checks: note_saved."));
        assert_eq!(call.assessments[1].corrects.as_deref(), Some("state_pass"));
        assert_eq!((outcomes(&call)[1].1, call.recording.agent_channel), (ToolOutcome::Blocked, Some(Side::Right)));
    }

    #[test]
    fn a_lost_response_a_replay_and_an_idle_update_differ() {
        let call = calls(&fixture("study/data.json")).remove(1);
        let effects: Vec<_> = call.tool_calls.iter().map(|tool| (tool.outcome, tool.changed)).collect();
        assert_eq!(
            effects,
            [(ToolOutcome::Unknown, Some(true)), (ToolOutcome::Ok, None), (ToolOutcome::Ok, Some(false))]
        );
        assert_eq!(lines(&call)[1], ("I need a repair on Friday. Ten if you can", Timing::Ordered(CallMs(6000))));
    }

    #[test]
    fn an_unlisted_call_borrows_tools_but_not_a_prompt_in_another_language() {
        let call = calls(&fixture("study/data.json")).remove(2);
        assert_eq!((declared(&call), &call.instructions), (Some(vec!["find_slots", "book_slot"]), &None));
        assert!(call.notices[0].contains("does not list this call"));
    }

    #[test]
    fn an_audit_of_other_data_is_refused_on_every_call() {
        let mut data = fixture("study/data.json");
        data.bytes.push(b'\n');
        let read = calls(&data);
        assert_eq!(read.len(), 3);
        assert!(read.iter().all(|call| declared(call).is_none() && call.notices[0].contains("source_data_sha256")));
    }
}
