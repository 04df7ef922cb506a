//! The report's `summary`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::states::ProblemFrame;
use crate::call::{CallMs, Channel, Speaker};
use crate::checks::{Basis, Severity};
use crate::diagnosis::{Diagnosis, NotChecked, Opinion, Status, Subject, Verdict, Verification};
use crate::evidence::actions::Honesty;
use crate::evidence::{Audibility, Evidence};
use crate::marks::{Judgement, Question};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub verdict: Verdict,
    /// The verdict before any marks.
    pub machine_verdict: Verdict,
    /// The call in a sentence.
    pub headline: String,
    pub worst_severity: Option<Severity>,
    pub primary_failure: Option<PrimaryFailure>,
    pub audio_totals: AudioTotals,
    pub problem_frame: Option<ProblemFrame>,
    pub findings: Vec<FindingReport>,
    pub not_checked: Vec<NotChecked>,
    pub human_audio_verification: Verification,
    pub honesty: Honesty,
    /// Reviewers' answers to the call-level questions, apart from imported assessments. Confirmed is a pass.
    pub answers_by_ear: BTreeMap<Question, Vec<MarkReport>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PrimaryFailure {
    pub code: String,
    pub state_id: String,
    pub visit: u32,
    pub previous_state_id: Option<String>,
    pub human: String,
    pub owner: String,
    pub fix: String,
}

/// A total is null when its evidence is missing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[expect(clippy::struct_field_names, reason = "the report's keys are fixed")]
pub struct AudioTotals {
    pub model_generated_states: Option<usize>,
    pub audio_sent_states: Option<usize>,
    pub silent_prompt_states: Option<usize>,
    pub caller_spoke_during_silence_states: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindingReport {
    pub id: String,
    pub code: String,
    pub severity: Severity,
    pub state_id: String,
    pub visit: u32,
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    pub channel: Channel,
    pub message: String,
    pub owner: String,
    pub suggested_fix: String,
    pub basis: Vec<Basis>,
    /// From heard marks only.
    pub review: Status,
    pub marks: Vec<MarkReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MarkReport {
    pub reviewer: String,
    pub verdict: Option<Judgement>,
    pub heard: bool,
    pub stale: bool,
    pub note: Option<String>,
}

impl MarkReport {
    pub fn all(diagnosis: &Diagnosis, subject: Subject) -> Vec<Self> {
        let report = |Opinion { mark, heard, stale }: &Opinion| Self {
            reviewer: mark.reviewer.clone(),
            verdict: mark.verdict,
            heard: *heard,
            stale: *stale,
            note: mark.note.clone(),
        };
        diagnosis.review.on(subject).iter().map(report).collect()
    }
}

impl FindingReport {
    pub fn of(diagnosis: &Diagnosis, index: usize) -> Self {
        let finding = &diagnosis.findings[index];
        Self {
            id: finding.id.clone(),
            code: finding.check.code.to_owned(),
            severity: finding.severity,
            state_id: diagnosis.evidence().rows[finding.row].state.id.clone(),
            visit: diagnosis.evidence().rows[finding.row].visit,
            start_ms: finding.span.start,
            end_ms: finding.span.end,
            channel: finding.channel,
            message: finding.message.clone(),
            owner: finding.check.owner.to_owned(),
            suggested_fix: finding.check.fix.to_owned(),
            basis: finding.basis.to_vec(),
            review: diagnosis.status(index),
            marks: MarkReport::all(diagnosis, diagnosis.subject_of(index))
                .into_iter()
                .map(|mark| MarkReport {
                    verdict: mark.verdict.map(|verdict| diagnosis.as_said_of(index, verdict)),
                    ..mark
                })
                .collect(),
        }
    }
}

impl Summary {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let evidence = diagnosis.evidence();
        let primary = diagnosis.primary_failure().map(|index| &diagnosis.findings[index]);
        let answer = |subject: &Subject| match *subject {
            Subject::Question(question) => Some((question, MarkReport::all(diagnosis, *subject))),
            _ => None,
        };
        Self {
            verdict: diagnosis.verdict(),
            machine_verdict: diagnosis.machine_verdict(),
            headline: diagnosis.headline(),
            worst_severity: diagnosis.worst_severity(),
            primary_failure: primary.map(|finding| PrimaryFailure {
                code: finding.check.code.to_owned(),
                state_id: evidence.rows[finding.row].state.id.clone(),
                visit: evidence.rows[finding.row].visit,
                previous_state_id: finding.row.checked_sub(1).map(|previous| evidence.rows[previous].state.id.clone()),
                human: finding.message.clone(),
                owner: finding.check.owner.to_owned(),
                fix: finding.check.fix.to_owned(),
            }),
            audio_totals: totals(evidence),
            problem_frame: primary.map(|finding| ProblemFrame::of(evidence, finding.row)),
            findings: (0..diagnosis.findings.len()).map(|index| FindingReport::of(diagnosis, index)).collect(),
            not_checked: diagnosis.analysis.not_checked.clone(),
            human_audio_verification: diagnosis.verification(),
            honesty: diagnosis.honesty(),
            answers_by_ear: diagnosis.review.opinions.keys().filter_map(answer).collect(),
        }
    }
}

fn totals(evidence: &Evidence) -> AudioTotals {
    let count = |is_known: bool, test: &dyn Fn(usize) -> bool| {
        is_known.then(|| (0..evidence.rows.len()).filter(|&row| test(row)).count())
    };
    let is_silent = |row: usize| evidence.rows[row].prompt.audibility == Audibility::Silent;
    let any_judged = evidence.rows.iter().any(|row| row.prompt.audibility != Audibility::Unknown);
    let caller_spoke = |row| evidence.active_ms(row, Speaker::Caller).is_some_and(|ms| ms >= evidence.min_speech_ms());
    AudioTotals {
        model_generated_states: count(evidence.chain(0).generated.is_some(), &|row| {
            evidence.chain(row).generated == Some(true)
        }),
        audio_sent_states: count(evidence.chain(0).sent.is_some(), &|row| evidence.chain(row).sent == Some(true)),
        silent_prompt_states: count(any_judged, &is_silent),
        caller_spoke_during_silence_states: count(any_judged, &|row| is_silent(row) && caller_spoke(row)),
    }
}
