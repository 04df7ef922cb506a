//! What a call was checked for, and which of its findings count towards a rate.

use std::collections::BTreeSet;

use earwitness_analysis::checks::{self, Code, Severity};
use earwitness_analysis::diagnosis::{NotChecked, Status};
use earwitness_analysis::opinions::Reply;
use earwitness_model::code::FindingName;

use crate::report::{FindingReport, Report};

/// The denominator of a rate is the calls that could have had the finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Checked {
    /// The checks and rules that lacked their evidence.
    pub lacking: Vec<FindingName>,
    /// The rules that applied to the call and had their evidence.
    pub rules: BTreeSet<String>,
    /// The user's questions to which a model said yes or no.
    pub questions: BTreeSet<String>,
}

impl Checked {
    pub fn of(report: &Report) -> Self {
        let summary = &report.summary;
        let lacking = summary.not_checked.iter().map(NotChecked::name).collect();
        let judged = summary.rules.iter().filter(|(_, result)| result.was_judged());
        let answered = summary.judge.questions.iter().filter(|it| it.answer != Reply::Unknown);
        let questions = answered.map(|it| it.question.clone()).collect();
        Self { lacking, rules: judged.map(|(id, _)| id.clone()).collect(), questions }
    }

    pub fn covers(&self, name: &FindingName) -> bool {
        match name {
            FindingName::Code(Code::RuleBroken) => !self.rules.is_empty(),
            // Each question has a rate of its own.
            FindingName::Code(Code::AnsweredYes) => false,
            FindingName::Question(question) => self.questions.contains(question),
            FindingName::Code(_) => !self.lacking.contains(name),
            FindingName::Rule(id) => self.rules.contains(id),
        }
    }
}

/// The findings that count towards a rate: not those rejected by ear, nor the info cases of a graver code.
pub fn counted(report: &Report) -> impl Iterator<Item = &FindingReport> {
    let findings = report.summary.findings.iter();
    findings.filter(|finding| finding.review != Status::Rejected && !is_mild_case(finding, report))
}

pub fn is_mild_case(finding: &FindingReport, report: &Report) -> bool {
    finding.severity == Severity::Info
        && finding.rule.is_none()
        && checks::of(finding.code).severity > Severity::Info
        && !report.settings.contains_key(&format!("severities.{}", finding.code))
}
