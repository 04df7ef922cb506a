//! The little that the list keeps of each call, so that thousands fit in memory.

use std::hash::{DefaultHasher, Hash, Hasher};

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::scorecard::{graded, passes};
use earwitness_analysis::diagnosis::{Diagnosis, Finding, Harm, Markable, Pass, Verdict, Verification, harm};
use earwitness_analysis::evidence::Audibility;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::call::{Assessment, REPLAY_OF};
use earwitness_model::code::Code;
use earwitness_model::error::Result;
use earwitness_model::text::plain;
use earwitness_replay::Moments;
use earwitness_report::find::Searchable;
use earwitness_report::report::{Redactor, Report, ending};
use earwitness_report::stats::digest::CallDigest;
use jiff::Timestamp;
use ratatui::text::Span;

use super::preview::Preview;
use crate::tui::queue::ToHear;
use crate::tui::settings::Settings;
use crate::tui::theme;

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct CallSummary {
    pub outcome: Outcome,
    pub is_still_going: bool,
    /// The words in which the caller asked.
    pub request: Option<String>,
    pub verdict: Verdict,
    pub verification: Verification,
    pub started_at: Option<Timestamp>,
    pub duration_ms: i64,
    pub ending: Option<String>,
    pub grade: Option<LoggedGrade>,
    pub labels: Vec<String>,
    pub session_id: String,
    /// For a replay: the first call's session id, and the moments that the two share.
    pub replay_of: Option<(String, Moments)>,
    pub has_recording: bool,
    pub are_roles_swapped: bool,
    pub caller_seems_to_answer: bool,
    pub errors: usize,
    /// The errors and warnings, with all slow replies as one.
    pub faults: usize,
    /// All errors and warnings, and how many of them a person has judged by ear.
    pub to_verify: usize,
    pub verified: usize,
    pub primary: Option<(Severity, Code)>,
    pub preview: Preview,
    pub searchable: Searchable,
    /// The findings that the queue has yet to play, by id.
    pub unheard: Vec<(Harm, String)>,
    pub samples: Vec<Sample>,
    /// For the problems screen.
    pub digest: Option<CallDigest>,
}

/// What the platform, or whoever wrote the log, made of the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoggedGrade {
    pub words: String,
    /// `None` for a score.
    pub passes: Option<bool>,
}

/// Something with no finding that the queue may draw, so that misses get noticed.
#[derive(Clone, Debug)]
pub struct Sample {
    /// As good as random, and the same each time for one reviewer.
    pub rank: u64,
    pub what: ToHear,
    pub is_heard: bool,
}

impl CallSummary {
    pub fn outcome_so_far(&self) -> Span<'static> {
        if self.is_still_going { theme::still_going() } else { theme::outcome(self.outcome) }
    }

    pub fn of_result(diagnosed: &Result<Option<Diagnosis>>, settings: &Settings) -> Result<Option<Self>> {
        let diagnosis = diagnosed.as_ref().map_err(Clone::clone)?;
        Ok(diagnosis.as_ref().map(|diagnosis| Self::of(diagnosis, settings)))
    }

    pub fn of(diagnosis: &Diagnosis, settings: &Settings) -> Self {
        let (evidence, call) = (diagnosis.evidence(), &diagnosis.evidence().call);
        let in_force = |severity| diagnosis.in_force().filter(|(_, finding)| finding.severity == severity).count();
        let to_verify = diagnosis.findings.iter().filter(|finding| finding.severity > Severity::Info).count();
        let primary = diagnosis.primary_failure().map(|index| &diagnosis.findings[index]);
        let outcome = diagnosis.outcome();
        Self {
            outcome: outcome.outcome,
            is_still_going: diagnosis.is_still_going(),
            request: outcome.request.map(|request| request.words),
            verdict: diagnosis.verdict(),
            verification: diagnosis.verification(),
            started_at: call.started_at,
            duration_ms: evidence.end.0,
            ending: call.end.as_ref().and_then(ending::in_brief),
            grade: logged_grade(&call.assessments),
            labels: call.labels.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            session_id: diagnosis.session_id().to_owned(),
            replay_of: call.labels.get(REPLAY_OF).map(|first| (first.clone(), Moments::of(evidence))),
            has_recording: evidence.audio.is_some(),
            are_roles_swapped: evidence.roles.are_swapped,
            caller_seems_to_answer: evidence.roles.caller_seems_to_answer,
            errors: in_force(Severity::Error),
            faults: harm::count_as_read(diagnosis.in_force().map(|(_, finding)| finding.harm())),
            to_verify,
            verified: to_verify - diagnosis.unverified().count(),
            primary: primary.map(|finding| (finding.severity, finding.code())),
            preview: Preview::of(diagnosis),
            searchable: Searchable::of(diagnosis),
            unheard: unheard(diagnosis),
            samples: [healthy_rows(diagnosis, settings), model_passes(diagnosis, settings)].concat(),
            digest: Report::of(diagnosis, &Redactor::default()).ok().map(|report| CallDigest::of(&report)),
        }
    }
}

/// How many of the log's pass-or-fail grades pass, or with none of those its first score.
fn logged_grade(assessments: &[Assessment]) -> Option<LoggedGrade> {
    let is_corrected = |it: &&Assessment| assessments.iter().any(|other| other.corrects.as_ref() == Some(&it.name));
    let results: Vec<bool> =
        assessments.iter().filter(|it| !is_corrected(it)).filter_map(|it| passes(&it.value)).collect();
    let passed = results.iter().filter(|&&passes| passes).count();
    match results[..] {
        [] => {
            let score = assessments.iter().map(|it| plain(&it.value)).find(|value| value.parse::<f64>().is_ok());
            score.map(|words| LoggedGrade { words, passes: None })
        }
        [only] => Some(LoggedGrade { words: graded(only), passes: Some(only) }),
        _ => Some(LoggedGrade {
            words: format!("{passed}/{} pass", results.len()),
            passes: Some(passed == results.len()),
        }),
    }
}

fn unheard(diagnosis: &Diagnosis) -> Vec<(Harm, String)> {
    let is_playable = |finding: &&Finding| {
        diagnosis
            .evidence()
            .recording(finding.recording)
            .is_some_and(|audio| !audio.pieces(finding.window()).is_empty())
    };
    // A yes to a question is only an info, but the user asked in order to hear it.
    let is_worth_hearing = |finding: &&Finding| finding.severity > Severity::Info || finding.question().is_some();
    let awaited = (0..diagnosis.findings.len()).filter(|&index| diagnosis.status(index).awaits_listening());
    let playable = awaited.map(|index| &diagnosis.findings[index]).filter(is_worth_hearing).filter(is_playable);
    playable.map(|finding| (finding.harm(), finding.id.clone())).collect()
}

fn healthy_rows(diagnosis: &Diagnosis, settings: &Settings) -> Vec<Sample> {
    if settings.sample == 0 {
        return Vec::new();
    }
    let is_healthy = |&row: &usize| {
        diagnosis.evidence().rows[row].prompt.audibility == Audibility::Audible
            && diagnosis.found_by_checks().all(|(_, finding)| finding.row != row)
    };
    let sample = |row: usize| Sample::of(diagnosis, ToHear::HealthyRow(row), Markable::Row(row), settings);
    let mut rows: Vec<Sample> = diagnosis.prompt_rows().filter(is_healthy).map(sample).collect();
    rows.sort_by_key(|row| row.rank);
    rows.truncate(settings.sample);
    rows
}

fn model_passes(diagnosis: &Diagnosis, settings: &Settings) -> Vec<Sample> {
    let passes = diagnosis.analysis.passes().into_iter().enumerate().filter(|_| diagnosis.evidence().audio.is_some());
    let sample = |(index, pass): (usize, Pass)| {
        Sample::of(diagnosis, ToHear::Pass(pass.question().map(str::to_owned)), Markable::Pass(index), settings)
    };
    passes.map(sample).collect()
}

impl Sample {
    fn of(diagnosis: &Diagnosis, what: ToHear, marked: Markable, settings: &Settings) -> Self {
        let mut hasher = DefaultHasher::new();
        (&settings.reviewer, diagnosis.session_id(), &what).hash(&mut hasher);
        Self { rank: hasher.finish(), what, is_heard: !diagnosis.review.status(marked).awaits_listening() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn grade(values: &[Value]) -> Option<String> {
        let assessment = |value: &Value| Assessment {
            name: "grade".into(),
            value: value.clone(),
            by: None,
            note: None,
            corrects: None,
        };
        logged_grade(&values.iter().map(assessment).collect::<Vec<_>>()).map(|grade| grade.words)
    }

    #[test]
    fn a_summary_in_prose_is_no_grade() {
        assert_eq!(grade(&[json!("The caller booked a room.")]), None);
        assert_eq!(grade(&[json!("Neutral"), json!(8)]).unwrap(), "8");
        assert_eq!(grade(&[json!(8), json!(false)]).unwrap(), "fail");
        assert_eq!(grade(&[json!(true), json!("fail")]).unwrap(), "1/2 pass");
    }
}
