//! Findings and marks, summed up. The TUI, the reports and the gate read one `Diagnosis`, so they cannot disagree.

mod analyst;
pub mod comparison;
mod finding;
pub mod gate;
pub mod hearing;
mod review;
pub mod scorecard;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use analyst::{Analyst, Overrides, Selection};
pub use finding::{Finding, NotChecked};
pub use review::{Opinion, Review, Status, Subject, standing};
pub use summary::{Verdict, Verification};

use crate::call::{Channel, Span, Speaker};
use crate::checks::{Basis, Hit, reviewer};
use crate::evidence::latency::{Measure, Samples};
use crate::evidence::{Correction, Evidence, Row};
use crate::import::Source;
use crate::marks::{Judgement, Mark, Target, TargetKind};

/// What the rules make of a call, before any marks.
#[derive(Debug)]
pub struct Analysis {
    pub source: Source,
    pub evidence: Evidence,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
    pub latency: BTreeMap<Measure, Samples>,
    /// The settings that are not at their default.
    pub settings: BTreeMap<String, serde_json::Value>,
    pub overrides: Overrides,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub analysis: Arc<Analysis>,
    /// The checks' findings in time order, then the reviewers' own.
    pub findings: Vec<Finding>,
    /// For each reviewer's finding, the subject whose mark made it.
    origins: Vec<Subject>,
    pub marks: Vec<Mark>,
    pub review: Review,
    /// Each audio file's SHA-256; empty until there is a mark to compare them with.
    pub digests: Vec<String>,
    pub mark_notices: Vec<String>,
}

/// The channel that a row concerns.
pub fn channel_of(row: &Row) -> Channel {
    row.speaker().unwrap_or(Speaker::Agent).into()
}

impl Diagnosis {
    /// Heard on each side of a latency sample, so that both its boundaries can be judged.
    pub const SAMPLE_CONTEXT_MS: i64 = 600;

    pub fn new(analysis: Arc<Analysis>, marks: Vec<Mark>, digests: Vec<String>, mark_notices: Vec<String>) -> Self {
        let evidence = &analysis.evidence;
        let samples: Vec<_> = analysis
            .latency
            .iter()
            .flat_map(|(&measure, samples)| samples.gaps.iter().map(move |&gap| (measure, gap)))
            .collect();
        let review = Review::of(&marks, &digests, evidence, &analysis.findings, &samples);
        let (mut findings, mut origins) = (analysis.findings.clone(), Vec::new());
        for (&subject, opinions) in &review.opinions {
            let (fault, span, wording) = match subject {
                Subject::Span(span) => (Judgement::Confirmed, span, "heard a fault here"),
                Subject::Row(row) => {
                    (Judgement::Rejected, evidence.rows[row].span, "found that this does not sound as its row says")
                }
                _ => continue,
            };
            if let Some(Opinion { mark, .. }) =
                opinions.iter().find(|opinion| opinion.heard && opinion.mark.verdict == Some(fault))
            {
                let note = opinions
                    .iter()
                    .rev()
                    .find_map(|opinion| opinion.mark.note.as_ref())
                    .map_or(".".to_owned(), |note| format!(": {note}"));
                let hit = Hit::new(
                    span,
                    mark.target.channel.unwrap_or(Channel::Both),
                    &[Basis::Recording],
                    format!("{} {wording}{note}", mark.reviewer),
                );
                findings.push(Finding::new(&reviewer::CHECK, hit, evidence));
                origins.push(subject);
            }
        }
        Self { analysis, findings, origins, marks, review, digests, mark_notices }
    }

    pub fn evidence(&self) -> &Evidence {
        &self.analysis.evidence
    }

    pub fn session_id(&self) -> &str {
        &self.analysis.source.session_id
    }

    /// The layout and clock that reviewers have saved for the call.
    pub fn correction(&self) -> Correction {
        review::correction(&self.marks, &self.digests)
    }

    pub fn notices(&self) -> impl Iterator<Item = &String> {
        self.analysis.notices.iter().chain(&self.mark_notices)
    }

    /// What a mark on a finding is about: the finding, or the span or state from which a reviewer made it.
    pub fn subject_of(&self, finding: usize) -> Subject {
        finding.checked_sub(self.analysis.findings.len()).map_or(Subject::Finding(finding), |own| self.origins[own])
    }

    /// A fault made by rejecting a row is confirmed by that rejection, and the other way round.
    pub fn as_said_of(&self, finding: usize, verdict: Judgement) -> Judgement {
        match (self.subject_of(finding), verdict) {
            (Subject::Row(_), Judgement::Confirmed) => Judgement::Rejected,
            (Subject::Row(_), Judgement::Rejected) => Judgement::Confirmed,
            _ => verdict,
        }
    }

    pub fn status(&self, finding: usize) -> Status {
        if finding < self.analysis.findings.len() {
            self.review.status(Subject::Finding(finding))
        } else {
            Status::Confirmed
        }
    }

    /// The window and the channel that must be heard to judge `subject`.
    pub fn window(&self, subject: Subject) -> (Span, Channel) {
        let evidence = self.evidence();
        match subject {
            Subject::Finding(index) => (self.findings[index].window(), self.findings[index].channel),
            Subject::Row(index) => (evidence.rows[index].span, channel_of(&evidence.rows[index])),
            Subject::Span(span) => (
                span,
                self.review.on(subject).last().and_then(|opinion| opinion.mark.target.channel).unwrap_or(Channel::Both),
            ),
            Subject::Question(_) => (evidence.span(), Channel::Both),
            Subject::Sample(measure, gap) => (
                self.audited(measure, gap).unwrap_or(gap).padded(Self::SAMPLE_CONTEXT_MS, Self::SAMPLE_CONTEXT_MS),
                Channel::Both,
            ),
        }
    }

    /// How a mark names `subject`. `chosen` is the reviewer's own span and channel, for a span or a moved sample.
    pub fn target(&self, subject: Subject, chosen: Option<(Span, Channel)>) -> Target {
        let (mut window, mut channel) = self.window(subject);
        let mut span = window;
        let in_row = |kind, row: usize| {
            let row = &self.evidence().rows[row];
            Target { kind, state_id: Some(row.state.id.clone()), visit: Some(row.visit), ..Target::default() }
        };
        let target = match subject {
            Subject::Finding(index) => Target {
                code: Some(self.findings[index].check.code.to_owned()),
                ..in_row(TargetKind::Finding, self.findings[index].row)
            },
            Subject::Row(index) => in_row(TargetKind::State, index),
            Subject::Span(span) => {
                channel = chosen.map_or(channel, |(_, channel)| channel);
                in_row(TargetKind::Span, self.evidence().row_at(span.start))
            }
            Subject::Question(question) => {
                Target { kind: TargetKind::Call, question: Some(question), ..Target::default() }
            }
            Subject::Sample(measure, gap) => {
                span = chosen.map(|(moved, _)| moved).or(self.audited(measure, gap)).unwrap_or(gap);
                window = span.padded(Self::SAMPLE_CONTEXT_MS, Self::SAMPLE_CONTEXT_MS);
                Target {
                    kind: TargetKind::Boundary,
                    measure: Some(measure),
                    measured_ms: Some([gap.start, gap.end]),
                    ..Target::default()
                }
            }
        };
        let recording_ms = self.evidence().audio.as_ref().and_then(|audio| hearing::on_recording(audio, window));
        Target { start_ms: span.start, end_ms: span.end, channel: Some(channel), recording_ms, ..target }
    }

    /// A sample's boundaries as a reviewer last confirmed them by ear.
    pub fn audited(&self, measure: Measure, gap: Span) -> Option<Span> {
        let confirms = |opinion: &&Opinion| opinion.heard && opinion.mark.verdict == Some(Judgement::Confirmed);
        self.review
            .on(Subject::Sample(measure, gap))
            .iter()
            .rev()
            .find(confirms)
            .map(|opinion| opinion.mark.target.span())
    }
}
