//! Attaches marks to what they are about, and says what they add up to.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::hearing;
use crate::call::Span;
use crate::evidence::latency::Measure;
use crate::evidence::{Correction, Evidence};
use crate::marks::{Judgement, Mark, Question, Target, TargetKind};

/// A threshold or an upgrade may move an edge; a mark follows its finding this far.
const FOLLOW_MS: i64 = 1000;

/// Something that can be marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// An index into the diagnosis's findings.
    Finding(usize),
    Row(usize),
    /// A stretch of the call that a reviewer chose.
    Span(Span),
    Question(Question),
    /// A latency sample, known by its boundaries as measured.
    Sample(Measure, Span),
}

#[derive(Clone, Debug)]
pub struct Opinion {
    pub mark: Mark,
    pub heard: bool,
    /// Made on other audio than the call has now.
    pub stale: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// No heard mark; there may be unheard ones.
    #[default]
    Pending,
    Confirmed,
    Rejected,
    Unsure,
    Stale,
}

/// The marks in force: each reviewer's latest verdict on each subject, and every note.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub opinions: BTreeMap<Subject, Vec<Opinion>>,
    /// Marks on what this diagnosis no longer has. They are kept and listed.
    pub detached: Vec<Opinion>,
}

/// The marks that are not undone, and are not themselves an undo.
pub fn standing(marks: &[Mark]) -> impl DoubleEndedIterator<Item = &Mark> {
    let undone: HashSet<_> = marks.iter().filter_map(|mark| Some((mark.retracts.as_ref()?, &mark.reviewer))).collect();
    marks.iter().filter(move |mark| mark.retracts.is_none() && !undone.contains(&(&mark.id, &mark.reviewer)))
}

pub fn is_stale(mark: &Mark, digests: &[String]) -> bool {
    !mark.audio.iter().map(|audio| &audio.sha256).eq(digests)
}

/// The latest choice of layout and clock that anyone saved for this audio.
pub fn correction(marks: &[Mark], digests: &[String]) -> Correction {
    standing(marks)
        .rev()
        .filter(|mark| !is_stale(mark, digests))
        .find_map(|mark| mark.correction.clone())
        .unwrap_or_default()
}

impl Review {
    pub fn of(
        marks: &[Mark],
        digests: &[String],
        evidence: &Evidence,
        findings: &[Finding],
        samples: &[(Measure, Span)],
    ) -> Self {
        let mut review = Self::default();
        for mark in standing(marks).filter(|mark| mark.correction.is_none()) {
            let stale = is_stale(mark, digests);
            let heard = !stale
                && evidence.audio.as_ref().is_some_and(|audio| hearing::is_heard(audio, &mark.target, &mark.listened));
            let opinions = if let Some(subject) = subject(&mark.target, evidence, findings, samples) {
                review.opinions.entry(subject).or_default()
            } else {
                review.detached.push(Opinion { mark: mark.clone(), heard, stale });
                continue;
            };
            if mark.verdict.is_some() {
                // An earlier verdict gives way, and its note stays.
                opinions
                    .iter_mut()
                    .filter(|earlier| earlier.mark.reviewer == mark.reviewer)
                    .for_each(|earlier| earlier.mark.verdict = None);
                opinions.retain(|earlier| earlier.mark.verdict.is_some() || earlier.mark.note.is_some());
            }
            opinions.push(Opinion { mark: mark.clone(), heard, stale });
        }
        review
    }

    pub fn on(&self, subject: Subject) -> &[Opinion] {
        self.opinions.get(&subject).map_or(&[], Vec::as_slice)
    }

    /// One reviewer's confirmation outweighs another's rejection, so that a real fault is never dropped.
    pub fn status(&self, subject: Subject) -> Status {
        let has =
            |verdict| self.on(subject).iter().any(|opinion| opinion.heard && opinion.mark.verdict == Some(verdict));
        let ranked = [
            (Judgement::Confirmed, Status::Confirmed),
            (Judgement::Rejected, Status::Rejected),
            (Judgement::Unsure, Status::Unsure),
        ];
        let stale = self.on(subject).iter().any(|opinion| opinion.stale && opinion.mark.verdict.is_some());
        ranked
            .into_iter()
            .find(|(verdict, _)| has(*verdict))
            .map_or(if stale { Status::Stale } else { Status::Pending }, |(_, status)| status)
    }

    pub fn all(&self) -> impl Iterator<Item = &Opinion> {
        self.opinions.values().flatten().chain(&self.detached)
    }
}

impl Status {
    /// Nobody has judged this audio by ear, not even as unsure.
    pub fn awaits_listening(self) -> bool {
        matches!(self, Self::Pending | Self::Stale)
    }

    pub fn is_verified(self) -> bool {
        matches!(self, Self::Confirmed | Self::Rejected)
    }
}

fn subject(target: &Target, evidence: &Evidence, findings: &[Finding], samples: &[(Measure, Span)]) -> Option<Subject> {
    // The recording's clock outlasts any change of alignment; the call's serves when there is no recording.
    let placed = evidence
        .audio
        .as_ref()
        .zip(target.recording_ms)
        .and_then(|(audio, [from, to])| audio.map().extent_in_call(Span::new(from, to)));
    let distance = |span: Span| {
        let near = [Some(target.span()), placed]
            .into_iter()
            .flatten()
            .filter(|was| was.padded(FOLLOW_MS, FOLLOW_MS).intersect(span.padded(0, 1)).is_some());
        near.map(|was| (was.start - span.start).abs() + (was.end - span.end).abs()).min()
    };
    match target.kind {
        TargetKind::Finding => {
            let same_code =
                findings.iter().enumerate().filter(|(_, finding)| target.code.as_deref() == Some(finding.check.code));
            same_code
                .filter_map(|(index, finding)| Some((distance(finding.window())?, index)))
                .min()
                .map(|(_, index)| Subject::Finding(index))
        }
        TargetKind::State => {
            // Turns are numbered as they are measured, so only a logged state is known by its name.
            let rows = evidence.rows.iter().enumerate();
            let named = |row: &crate::evidence::Row| {
                target.state_id.as_ref() == Some(&row.state.id) && target.visit.unwrap_or(1) == row.visit
            };
            let fit = |row: &crate::evidence::Row| match &row.turn {
                None => named(row).then_some(0),
                Some(_) => distance(row.span).filter(|_| {
                    row.span.overlap_ms(placed.unwrap_or(target.span())) * 2 > row.span.len_ms()
                        && target.channel == Some(super::channel_of(row))
                }),
            };
            rows.filter_map(|(index, row)| Some((fit(row)?, index))).min().map(|(_, index)| Subject::Row(index))
        }
        TargetKind::Span => Some(Subject::Span(target.span())),
        TargetKind::Call => target.question.map(Subject::Question),
        TargetKind::Boundary => {
            let [from, to] = target.measured_ms?;
            let own = samples.iter().filter(|(measure, _)| Some(*measure) == target.measure);
            let apart = own.map(|&(measure, gap)| {
                ((gap.start - from).abs().max((gap.end - to).abs()), Subject::Sample(measure, gap))
            });
            apart.filter(|(ms, _)| *ms <= FOLLOW_MS).min().map(|(_, sample)| sample)
        }
    }
}
