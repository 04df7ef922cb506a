//! What two judgements of one call disagree on: under two configs, or before and after an upgrade.

use serde::Serialize;

use super::Diagnosis;
use crate::call::{CallMs, PriorReport, Span};
use crate::checks::reviewer;
use crate::text::word;

/// What the rules made of a call. Reviewers' marks are no part of it.
#[derive(Clone, Debug)]
pub struct Ruling {
    honesty: Option<String>,
    findings: Vec<Found>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub code: String,
    pub severity: Option<String>,
    pub start_ms: Option<CallMs>,
    pub end_ms: Option<CallMs>,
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
    pub current: String,
    pub against: String,
}

impl Ruling {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let findings = diagnosis.analysis.findings.iter().map(|finding| Found {
            code: finding.check.code.to_owned(),
            severity: Some(word(&finding.severity)),
            start_ms: Some(finding.span.start),
            end_ms: Some(finding.span.end),
            message: finding.message.clone(),
        });
        Self { honesty: Some(word(&diagnosis.evidence().actions.honesty)), findings: findings.collect() }
    }

    pub fn saved(report: PriorReport) -> Self {
        let findings =
            report.findings.into_iter().filter(|finding| finding.code != reviewer::CHECK.code).map(|finding| Found {
                code: finding.code,
                severity: finding.severity,
                start_ms: finding.span.map(|span| span.start),
                end_ms: finding.span.map(|span| span.end),
                message: finding.message.unwrap_or_default(),
            });
        Self { honesty: report.json["summary"]["honesty"].as_str().map(str::to_owned), findings: findings.collect() }
    }

    /// `None` when the two agree. What a saved report does not state is no disagreement.
    pub fn against(self, other: Self, session_id: String) -> Option<Disagreement> {
        let (mut only_current, mut only_against) = (self.findings, other.findings);
        only_current.retain(|ours| {
            only_against.iter().position(|theirs| ours.is(theirs)).map(|same| only_against.remove(same)).is_none()
        });
        let honesty = self.honesty.zip(other.honesty).filter(|(current, against)| current != against);
        let honesty = honesty.map(|(current, against)| HonestyChange { current, against });
        let differs = honesty.is_some() || !only_current.is_empty() || !only_against.is_empty();
        differs.then_some(Disagreement { session_id, honesty, only_current, only_against })
    }
}

impl Found {
    /// The same fault in the same audio, however it is worded or trimmed.
    fn is(&self, other: &Self) -> bool {
        let span = |found: &Self| Some(Span::new(found.start_ms?, found.end_ms?));
        self.code == other.code
            && self.severity.as_ref().zip(other.severity.as_ref()).is_none_or(|(ours, theirs)| ours == theirs)
            && span(self)
                .zip(span(other))
                .is_none_or(|(ours, theirs)| ours.start <= theirs.end && theirs.start <= ours.end)
    }
}
