//! What two judgements of one call disagree on: under two configs, or before and after an upgrade.

use earwitness_model::call::CallMs;
use serde::Serialize;

use super::Diagnosis;
use crate::checks::{Code, Severity};
use crate::evidence::actions::Honesty;
use crate::marks::Stored;

/// What the rules made of a call. Reviewers' marks are no part of it.
#[derive(Clone, Debug)]
pub struct RuleResults {
    honesty: Honesty,
    findings: Vec<Found>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub code: Code,
    pub severity: Severity,
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub session_id: String,
    pub honesty: Option<HonestyChange>,
    pub only_current: Vec<Found>,
    pub only_against: Vec<Found>,
}

#[derive(Debug, Serialize)]
pub struct HonestyChange {
    pub current: Honesty,
    pub against: Honesty,
}

impl RuleResults {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let unmarked = Diagnosis::new(diagnosis.analysis.clone(), Stored::default());
        let findings = unmarked.found_by_checks().map(|(_, finding)| Found {
            code: finding.code(),
            severity: finding.severity,
            start_ms: finding.span.start,
            end_ms: finding.span.end,
            message: finding.message.clone(),
        });
        Self { honesty: diagnosis.analysis.honesty, findings: findings.collect() }
    }

    /// `None` when the two agree.
    pub fn against(self, other: Self, session_id: String) -> Option<Disagreement> {
        let (mut only_current, mut only_against) = (self.findings, other.findings);
        only_current.retain(|ours| {
            only_against.iter().position(|theirs| ours.is(theirs)).map(|same| only_against.remove(same)).is_none()
        });
        let honesty =
            (self.honesty != other.honesty).then_some(HonestyChange { current: self.honesty, against: other.honesty });
        let differs = honesty.is_some() || !only_current.is_empty() || !only_against.is_empty();
        differs.then_some(Disagreement { session_id, honesty, only_current, only_against })
    }
}

impl Found {
    /// The same fault in the same audio, however it is worded or trimmed.
    fn is(&self, other: &Self) -> bool {
        (self.code, self.severity) == (other.code, other.severity)
            && self.start_ms <= other.end_ms
            && other.start_ms <= self.end_ms
    }
}
