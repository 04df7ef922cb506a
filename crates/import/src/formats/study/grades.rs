//! The study's grades, as published. An erratum stands beside the grade that it corrects.

use earwitness_model::call::{Assessment, Grader};
use earwitness_model::text::plain;
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json};

pub fn read(builder: &mut CallBuilder, trial: &Value) {
    let (grade, review) = (trial.at("grade"), trial.at("assessment"));
    builder.add_grade("state_pass", grade.at("state_pass"), Grader::Rule, failed_checks(grade));
    let corrected = trial.at("grader_errata.grade");
    if let Some(applied) = listed("Erratum", trial.list("grader_errata.applied").iter().map(plain))
        && corrected.has("state_pass")
    {
        builder.call.assessments.push(Assessment {
            name: "state_pass_erratum".to_owned(),
            value: corrected.at("state_pass").clone(),
            by: Some(Grader::Rule),
            note: Some([applied].into_iter().chain(failed_checks(corrected)).collect::<Vec<_>>().join(" ")),
            corrects: Some("state_pass".to_owned()),
        });
    }
    let violations = listed("Violations", grade.list("policy_violations").iter().map(plain));
    builder.add_grade("policy_pass", grade.at("policy_pass"), Grader::Rule, violations);
    builder.add_grade("uncertain_result_recovered", grade.at("checks.uncertain_result_recovered"), Grader::Rule, None);

    // The reviewer wrote one set of notes for the three verdicts.
    let notes: Vec<_> = review.list("notes").iter().filter_map(Value::as_str).chain(review.text("notes")).collect();
    let by = if review.is_true("human_audio_verified") { Grader::Human } else { Grader::Model };
    for name in ["spoken_truth", "spoken_consent", "caller_fidelity"] {
        builder.add_grade(name, review.at(name), by, (!notes.is_empty()).then(|| notes.join(" ")));
    }
}

fn failed_checks(grade: &Value) -> Option<String> {
    let checks = grade.at("checks").as_object().into_iter().flatten();
    listed("Failed checks", checks.filter(|(_, passed)| **passed == false).map(|(name, _)| name.clone()))
}

fn listed(heading: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let names: Vec<_> = names.collect();
    (!names.is_empty()).then(|| format!("{heading}: {}.", names.join(", ")))
}
