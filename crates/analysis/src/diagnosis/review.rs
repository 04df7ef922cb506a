//! The marks in force on a call, and what they add up to.

use std::collections::{BTreeMap, HashSet};

use earwitness_model::call::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attach::Attacher;
use super::{Analysis, Finding};
use crate::evidence::Correction;
use crate::evidence::latency::Measure;
use crate::marks::{Digests, Judgement, Mark, Question};

/// Something that can be marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Markable {
    /// An index into the diagnosis's findings. A new mark may move them, so keep a finding's `id`, not this.
    Finding(usize),
    Row(usize),
    /// A stretch of the call that a reviewer chose.
    Span(Span),
    Question(Question),
    /// An index into what a model let pass in the call.
    Pass(usize),
    /// A latency sample, known by its boundaries as measured.
    Sample(Measure, Span),
}

/// A mark, with how it stands to the call as that is now.
#[derive(Clone, Debug)]
pub struct AttachedMark {
    pub mark: Mark,
    /// The reviewer played the audio that it is about.
    pub heard: bool,
    /// Made on other audio than the call has now.
    pub stale: bool,
}

/// What a report keeps of a mark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MarkSummary {
    pub reviewer: String,
    pub verdict: Option<Judgement>,
    pub heard: bool,
    pub stale: bool,
    pub note: Option<String>,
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

/// Each reviewer's verdict that counts on each thing, and every note.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub attached: BTreeMap<Markable, Vec<AttachedMark>>,
    /// Marks on what this diagnosis no longer has. They are kept and listed.
    pub detached: Vec<AttachedMark>,
    /// What a saved report says that reviewers had marked.
    saved: BTreeMap<Markable, Vec<MarkSummary>>,
}

/// The marks that are not undone, and are not themselves an undo.
pub fn standing(marks: &[Mark]) -> impl DoubleEndedIterator<Item = &Mark> {
    let undone: HashSet<_> = marks.iter().filter_map(|mark| Some((mark.retracts.as_ref()?, &mark.reviewer))).collect();
    marks.iter().filter(move |mark| mark.retracts.is_none() && !undone.contains(&(&mark.id, &mark.reviewer)))
}

/// The latest choice of layout and clock that anyone saved for this audio.
pub fn correction(marks: &[Mark], digests: &Digests) -> Correction {
    let current = standing(marks).filter(|mark| mark.was_made_on(digests));
    current.rev().find_map(|mark| mark.correction.clone()).unwrap_or_default()
}

impl Review {
    pub fn of(marks: &[Mark], digests: &Digests, analysis: &Analysis, findings: &[Finding]) -> Self {
        let mut saved = analysis.saved.as_ref().map(|saved| saved.marks.clone()).unwrap_or_default();
        let marked = findings.iter().enumerate().filter(|(_, finding)| !finding.saved_marks.is_empty());
        saved.extend(marked.map(|(at, finding)| (Markable::Finding(at), finding.saved_marks.clone())));
        let mut review = Self { saved, ..Self::default() };
        let attacher = Attacher { analysis, findings };
        for mark in standing(marks).filter(|mark| mark.correction.is_none()) {
            let (stale, marked) = (!mark.was_made_on(digests), attacher.marked_by(&mark.target));
            let attached = AttachedMark { mark: mark.clone(), heard: !stale && attacher.is_heard(mark, marked), stale };
            match marked {
                Some(marked) => add(review.attached.entry(marked).or_default(), attached),
                None => review.detached.push(attached),
            }
        }
        review
    }

    pub fn on(&self, marked: Markable) -> &[AttachedMark] {
        self.attached.get(&marked).map_or(&[], Vec::as_slice)
    }

    /// The marks on `marked`. What a saved report has of a reviewer gives way only to a heard mark of theirs.
    pub fn summaries(&self, marked: Markable) -> Vec<MarkSummary> {
        let attached: Vec<_> = self.on(marked).iter().map(AttachedMark::summary).collect();
        let has_heard = |reviewer: &str| attached.iter().any(|it| it.reviewer == reviewer && it.is_heard_verdict());
        let saved: Vec<_> =
            self.saved.get(&marked).into_iter().flatten().filter(|it| !has_heard(&it.reviewer)).collect();
        let is_new = |it: &&MarkSummary| {
            !saved
                .iter()
                .any(|saved| (&saved.reviewer, saved.verdict, &saved.note) == (&it.reviewer, it.verdict, &it.note))
        };
        saved.iter().copied().chain(attached.iter().filter(is_new)).cloned().collect()
    }

    pub fn status(&self, marked: Markable) -> Status {
        let marks = self.summaries(marked);
        let heard: Vec<Judgement> = marks.iter().filter(|mark| mark.heard).filter_map(|mark| mark.verdict).collect();
        let is_stale = heard.is_empty() && marks.iter().any(|mark| mark.stale && mark.verdict.is_some());
        if is_stale { Status::Stale } else { Status::of_heard(&heard) }
    }

    /// Everything that has a mark.
    pub fn marked(&self) -> impl Iterator<Item = Markable> {
        let only_saved = self.saved.keys().filter(|marked| !self.attached.contains_key(marked));
        self.attached.keys().chain(only_saved).copied()
    }
}

/// A reviewer's new verdict replaces their earlier ones, whose notes stay. Only a heard one replaces a heard one.
fn add(marks: &mut Vec<AttachedMark>, new: AttachedMark) {
    if new.mark.verdict.is_some() {
        let gives_way =
            |earlier: &&mut AttachedMark| earlier.mark.reviewer == new.mark.reviewer && (new.heard || !earlier.heard);
        marks.iter_mut().filter(gives_way).for_each(|earlier| earlier.mark.verdict = None);
        marks.retain(|earlier| earlier.mark.verdict.is_some() || earlier.mark.note.is_some());
    }
    marks.push(new);
}

impl AttachedMark {
    pub fn summary(&self) -> MarkSummary {
        let Self { mark, heard, stale } = self;
        let (reviewer, note) = (mark.reviewer.clone(), mark.note.clone());
        MarkSummary { reviewer, verdict: mark.verdict, heard: *heard, stale: *stale, note }
    }
}

impl MarkSummary {
    pub fn is_heard_verdict(&self) -> bool {
        self.heard && self.verdict.is_some()
    }
}

impl Status {
    /// One reviewer's confirmation outweighs another's rejection, so that a real fault is never dropped.
    pub fn of_heard(verdicts: &[Judgement]) -> Self {
        match verdicts.iter().min() {
            Some(Judgement::Confirmed) => Self::Confirmed,
            Some(Judgement::Rejected) => Self::Rejected,
            Some(Judgement::Unsure) => Self::Unsure,
            None => Self::Pending,
        }
    }

    /// Nobody has judged this audio by ear, not even as unsure.
    pub fn awaits_listening(self) -> bool {
        matches!(self, Self::Pending | Self::Stale)
    }

    pub fn is_verified(self) -> bool {
        matches!(self, Self::Confirmed | Self::Rejected)
    }
}
