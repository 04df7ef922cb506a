//! Figures over many reports, each as a count over its denominator.

pub mod limits;

use crate::checks::{self, Severity};
use crate::diagnosis::Status;
use crate::report::{FindingReport, Report};

fn was_checked(report: &Report, code: &str) -> bool {
    report.summary.not_checked.iter().all(|entry| entry.code != code)
}

/// The findings that count towards a rate: not those rejected by ear, nor the info cases of a graver code.
fn counted(report: &Report) -> impl Iterator<Item = &FindingReport> {
    let is_mild_case = |finding: &FindingReport| {
        finding.severity == Severity::Info
            && checks::find(&finding.code).is_ok_and(|check| check.severity > Severity::Info)
            && !report.settings.contains_key(&format!("severities.{}", finding.code))
    };
    report.summary.findings.iter().filter(move |finding| finding.review != Status::Rejected && !is_mild_case(finding))
}
