//! The little that is kept of each report, so that thousands fit in memory. `problems` and `diff` read nothing else.

mod exchanges;
#[cfg(test)]
pub mod made_up;
mod timings;

use std::collections::BTreeMap;

use earwitness_analysis::checks::{Basis, Code, Severity};
use earwitness_analysis::diagnosis::scorecard::passes;
use earwitness_analysis::diagnosis::{GapKind, Omission, Status, harm};
use earwitness_analysis::evidence::latency::Measure;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::call::{Span, Stage, ToolOutcome};
use earwitness_model::code::FindingName;
pub use exchanges::Exchange;
use jiff::Timestamp;
pub use timings::{Timing, Wait, WaitPart};

use super::chance::Share;
use super::checked::{Checked, is_mild_case};
use super::grouping;
use crate::report::{FindingReport, Report, Transfer};

#[derive(Clone, Debug, Default)]
pub struct CallDigest {
    pub session_id: String,
    /// What a person knows it as.
    pub name: String,
    /// Its log, or else its recording, where it was judged.
    pub path: String,
    pub started_at: Option<Timestamp>,
    /// With those that [`grouping`] adds.
    pub labels: BTreeMap<String, String>,
    /// The settings that are not at their default, each as `key = value`.
    pub settings: Vec<String>,
    pub outcome: Outcome,
    /// `None` for a call with no words, which no model can judge.
    pub judged: Option<JudgedBy>,
    pub checked: Checked,
    pub omissions: Vec<Omission>,
    /// The kinds of missing evidence that keep it from being ok.
    pub gaps: Vec<GapKind>,
    /// A hash of what each rule meant, by id.
    pub rule_versions: BTreeMap<String, String>,
    pub cases: Vec<Case>,
    /// `None` for a report that is too old to say.
    pub transfer: Option<Transfer>,
    /// The tool calls that failed, of those whose result is logged.
    pub tool_failures: Share,
    /// From each time that the caller stopped to the agent's first sound.
    pub waits_ms: Vec<i64>,
    pub exchanges: Vec<Exchange>,
    /// One figure for each, since a call's turns are not independent of each other.
    pub timings_ms: Vec<(Timing, i64)>,
    /// Whether each grade that is a pass or a fail was a pass.
    pub grades: Vec<(String, bool)>,
}

#[derive(Clone, Debug)]
pub struct JudgedBy {
    /// `None` when no model has.
    pub model: Option<String>,
    pub replaced_outcome: Option<Outcome>,
}

/// One finding.
#[derive(Clone, Debug)]
pub struct Case {
    pub finding_id: String,
    pub code: Code,
    pub severity: Severity,
    pub stage: Option<Stage>,
    pub tool: Option<String>,
    /// Only a state that the log names.
    pub state: Option<String>,
    pub rule: Option<String>,
    /// Only a question that is no rule.
    pub question: Option<String>,
    /// A model found it unasked, and no check did.
    pub is_models_alone: bool,
    pub rests_on_recording: bool,
    pub span: Span,
    pub review: Status,
    pub message: String,
    pub fix: String,
    /// An index into the call's exchanges; `None` in a call with no turns.
    pub exchange: Option<usize>,
}

impl CallDigest {
    pub fn of(report: &Report) -> Self {
        let exchanges = exchanges::of(report);
        let findings = report.summary.findings.iter().filter(|finding| is_case(finding, report));
        let mut cases: Vec<Case> = findings.map(|finding| Case::of(finding, report, &exchanges)).collect();
        cases.shrink_to_fit();
        let (judge, has_words) = (&report.summary.judge, report.turns.iter().any(|turn| turn.text.is_some()));
        let grades = super::tally::grades(report).into_iter().filter(|(name, _)| !name.ends_with(super::CORRECTED));
        let waits = report.latency.get(&Measure::FirstAudibleResponse).into_iter();
        Self {
            session_id: report.session_id.clone(),
            name: report.title().to_owned(),
            path: report.sources.paths.first().cloned().unwrap_or_default(),
            started_at: grouping::started_at(report),
            labels: grouping::labels(report),
            settings: report.settings.iter().map(|(key, value)| format!("{key} = {value}")).collect(),
            outcome: report.summary.outcome,
            judged: has_words
                .then(|| JudgedBy { model: judge.model.clone(), replaced_outcome: judge.replaced_outcome }),
            checked: Checked::of(report),
            omissions: Omission::all(&report.summary.not_checked),
            gaps: report.summary.missing_evidence.iter().map(|gap| gap.kind).collect(),
            rule_versions: report.summary.rule_versions.clone(),
            cases,
            transfer: report.summary.transfer,
            tool_failures: report.tool_calls.iter().filter_map(|tool| has_failed(tool.outcome)).collect(),
            waits_ms: waits.flat_map(|latency| &latency.samples).map(|sample| sample.len_ms()).collect(),
            timings_ms: timings::of(report),
            grades: grades.filter_map(|(name, value)| Some((name, passes(&value.into())?))).collect(),
            exchanges,
        }
    }

    /// Whether it has an error or a warning that no listener has rejected.
    pub fn has_fault(&self) -> bool {
        self.cases.iter().any(|case| case.stands() && case.severity > Severity::Info)
    }

    /// As the checks and the user's rules alone would have it.
    pub fn without_appraisal(&self) -> Self {
        let mut call = self.clone();
        call.cases.retain(|case| !case.is_models_alone);
        call.outcome = self.judged.as_ref().and_then(|it| it.replaced_outcome).unwrap_or(self.outcome);
        call.checked.lacking.extend([Code::UnsupportedStatement, Code::UnsafeReply].map(FindingName::Code));
        call
    }

    /// Sorting by this makes every answer the same in whatever order the reports came.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let windows = |call: &Self| call.cases.iter().map(|case| case.span).collect::<Vec<_>>();
        (self.started_at, &self.session_id, &self.path, &self.labels, &self.timings_ms)
            .cmp(&(other.started_at, &other.session_id, &other.path, &other.labels, &other.timings_ms))
            .then_with(|| windows(self).cmp(&windows(other)))
    }
}

/// What was corrected, and needs nothing from the user, is a case of no problem.
fn is_case(finding: &FindingReport, report: &Report) -> bool {
    !is_mild_case(finding, report) && !harm::was_corrected(finding.code, finding.severity)
}

/// `None` when its result is lost or not logged. A guard that refuses a call has not failed.
fn has_failed(outcome: ToolOutcome) -> Option<bool> {
    match outcome {
        ToolOutcome::Ok | ToolOutcome::Blocked => Some(false),
        ToolOutcome::Error | ToolOutcome::Unrouted => Some(true),
        ToolOutcome::Unknown | ToolOutcome::Pending => None,
    }
}

impl Case {
    fn of(finding: &FindingReport, report: &Report, exchanges: &[Exchange]) -> Self {
        let has_states = report.states.first().is_some_and(|state| state.is_logged);
        let begun = exchanges.partition_point(|exchange| exchange.start <= finding.start_ms);
        Self {
            finding_id: finding.id.clone(),
            code: finding.code,
            severity: finding.severity,
            stage: finding.stage,
            tool: finding.tool.clone(),
            state: has_states.then(|| finding.state_id.clone()),
            rule: finding.rule.clone(),
            question: finding.question().filter(|_| finding.rule.is_none()).map(str::to_owned),
            is_models_alone: finding.judge.as_ref().is_some_and(|by| by.is_alone && by.question.is_none()),
            rests_on_recording: finding.basis.contains(&Basis::Recording),
            span: Span::new(finding.start_ms, finding.end_ms),
            review: finding.review,
            message: finding.message.clone(),
            fix: finding.suggested_fix.clone(),
            exchange: (!exchanges.is_empty()).then(|| begun.saturating_sub(1)),
        }
    }

    /// A case that a listener rejected counts only towards the rate of confirmation.
    pub fn stands(&self) -> bool {
        self.review != Status::Rejected
    }

    /// How long the caller waited, or listened to something of no use. Other faults cost no time that can be measured.
    pub fn time_lost_ms(&self) -> Option<i64> {
        const WASTING_TIME: &[Code] = &[
            Code::BrokenAudioContract,
            Code::ModelGeneratedButNotSent,
            Code::AudioSentButSilent,
            Code::StateEnteredNoAudio,
            Code::DeadAir,
            Code::CallerNotHeard,
            Code::GarbledAudio,
            Code::WrongSpeed,
            Code::RepeatedLine,
            Code::AskedAgain,
        ];
        WASTING_TIME.contains(&self.code).then(|| self.span.len_ms())
    }
}
