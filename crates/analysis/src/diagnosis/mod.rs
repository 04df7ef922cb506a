//! Hits and marks, settled into findings and a verdict. Nothing here reads a file. The TUI, the reports and the gate all
//! read one `Diagnosis`.

mod analysis;
mod attach;
mod causes;
pub mod comparison;
mod detection;
mod finding;
mod gaps;
pub mod gate;
pub mod harm;
pub mod hearing;
mod judged;
mod key_speech;
pub mod left_out;
mod notices;
mod omission;
mod overrides;
mod resolve;
mod review;
pub mod scorecard;
mod second_opinion;
mod summary;
mod targets;

use std::sync::Arc;

pub use analysis::{Analysis, Saved};
pub use causes::MISSING_AUDIO;
pub use detection::{Detected, Detection, NotChecked};
use earwitness_model::call::{Channel, Speaker};
pub use finding::Finding;
pub use gaps::{Gap, GapKind};
pub use harm::Harm;
pub use judged::{Answered, Judged, Pass};
pub use omission::Omission;
pub use overrides::{Overrides, Progress};
use resolve::{Resolved, resolve};
pub use review::{AttachedMark, MarkSummary, Markable, Review, Status, correction, standing};
pub use summary::{Verdict, Verification};

use crate::evidence::{Correction, Evidence, Row};
use crate::marks::{Digests, Judgement, Mark, Stored};

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub analysis: Arc<Analysis>,
    /// The checks' findings in time order, then the faults that reviewers found.
    pub findings: Vec<Finding>,
    /// Those that are left out of `findings`, because one that is in it says the same.
    pub explained: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
    pub marks: Vec<Mark>,
    pub review: Review,
    pub digests: Digests,
    pub mark_notices: Vec<String>,
}

/// The channel that a row concerns.
pub fn channel_of(row: &Row, evidence: &Evidence) -> Channel {
    let speakers = row.speaker().unwrap_or(Speaker::Agent).into();
    evidence.audio.as_ref().map_or(speakers, |audio| audio.channel_to_hear(speakers, row.span))
}

impl Diagnosis {
    pub fn new(analysis: Arc<Analysis>, stored: Stored) -> Self {
        let Stored { marks, digests, notices: mark_notices } = stored;
        let Resolved { findings, explained, review } = resolve(&analysis, &marks, &digests);
        Self {
            not_checked: analysis.not_checked(),
            analysis,
            findings,
            explained,
            marks,
            review,
            digests,
            mark_notices,
        }
    }

    pub fn evidence(&self) -> &Evidence {
        &self.analysis.evidence
    }

    pub fn session_id(&self) -> &str {
        &self.analysis.source.session_id
    }

    /// The layout and clock that reviewers have saved for the call.
    pub fn correction(&self) -> Correction {
        correction(&self.marks, &self.digests)
    }

    pub fn notices(&self) -> impl Iterator<Item = &String> {
        self.analysis.notices.iter().chain(&self.mark_notices)
    }

    /// The findings that checks made, with their indices.
    pub fn found_by_checks(&self) -> impl Iterator<Item = (usize, &Finding)> {
        self.findings.iter().enumerate().filter(|(_, finding)| !finding.is_reviewers_own())
    }

    /// What a mark on a finding is about: the finding, or the span or row from which a reviewer made it.
    pub fn markable(&self, finding: usize) -> Markable {
        self.findings[finding].made_from.unwrap_or(Markable::Finding(finding))
    }

    /// A fault made by rejecting a row is confirmed by that rejection, and the other way round.
    pub fn as_said_of(&self, finding: usize, verdict: Judgement) -> Judgement {
        match (self.markable(finding), verdict) {
            (Markable::Row(_), Judgement::Confirmed) => Judgement::Rejected,
            (Markable::Row(_), Judgement::Rejected) => Judgement::Confirmed,
            _ => verdict,
        }
    }

    pub fn status(&self, finding: usize) -> Status {
        match self.findings[finding].made_from {
            Some(_) => Status::Confirmed,
            None => self.review.status(Markable::Finding(finding)),
        }
    }

    /// What `reviewer` would undo: their latest mark on this audio.
    pub fn last_mark_by(&self, reviewer: &str) -> Option<&Mark> {
        standing(&self.marks).rfind(|mark| mark.reviewer == reviewer && mark.was_made_on(&self.digests))
    }
}
