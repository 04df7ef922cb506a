//! A call's verdict, its primary failure, and how far a person has verified it.

use std::cmp::Reverse;

use earwitness_model::call::{Speaker, Tap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AttachedMark, Diagnosis, Finding, GapKind, Harm, MarkSummary, Markable, Status, harm};
use crate::checks::{Code, Severity};
use crate::evidence::service::{CallOutcome, Outcome};
use crate::evidence::{Audibility, Row};

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Broken,
    Suspect,
    Unavailable,
    Ok,
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::Broken, Self::Suspect, Self::Unavailable, Self::Ok];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    Pending,
    Stale,
    Partial,
    Verified,
}

impl Diagnosis {
    /// The findings that no heard rejection has taken out, with their indices.
    pub fn in_force(&self) -> impl Iterator<Item = (usize, &Finding)> {
        self.findings.iter().enumerate().filter(|&(index, _)| self.status(index) != Status::Rejected)
    }

    /// The indices of the findings to show a listener. What was corrected is told with the recording instead.
    pub fn shown(&self) -> impl Iterator<Item = usize> {
        (0..self.findings.len()).filter(|&index| !self.findings[index].was_corrected())
    }

    /// A listener who rejects the finding that shows a request not done has not said what came of it.
    pub fn outcome(&self) -> CallOutcome {
        let found = &self.analysis.outcome;
        let is_its_turn =
            |id: &String| found.turns.iter().any(|&turn| self.evidence().conversation.turns[turn].id == *id);
        let shows_it = |finding: &Finding| match finding.code() {
            Code::ClaimWithoutAction => finding.turns.iter().any(is_its_turn),
            code => code == Code::RequestNotMet,
        };
        let is_rejected = |(index, finding)| shows_it(finding) && self.status(index) == Status::Rejected;
        if found.outcome == Outcome::NotDone && self.findings.iter().enumerate().any(is_rejected) {
            let why = "A listener rejected the finding that it was not done.";
            return CallOutcome { request: found.request.clone(), ..CallOutcome::new(Outcome::Unknown, why) };
        }
        found.clone()
    }

    pub fn is_still_going(&self) -> bool {
        self.analysis.gaps.iter().any(|gap| gap.kind == GapKind::StillGoing)
    }

    pub fn worst_severity(&self) -> Option<Severity> {
        self.in_force().map(|(_, finding)| finding.severity).max()
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict_of(self.worst_severity())
    }

    pub fn machine_verdict(&self) -> Verdict {
        self.verdict_of(self.found_by_checks().map(|(_, finding)| finding.severity).max())
    }

    fn verdict_of(&self, worst: Option<Severity>) -> Verdict {
        match worst {
            Some(Severity::Error) => Verdict::Broken,
            Some(Severity::Warning) => Verdict::Suspect,
            _ if !self.analysis.gaps.is_empty() => Verdict::Unavailable,
            _ => Verdict::Ok,
        }
    }

    /// The indices of all findings: the most harmful first, causes before what follows from them, and then by time.
    pub fn by_harm(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.findings.len()).collect();
        order.sort_by_key(|&index| {
            let finding = &self.findings[index];
            (Reverse(finding.harm()), finding.explained_by.is_some(), finding.span.start)
        });
        order
    }

    /// Never an info.
    pub fn primary_failure(&self) -> Option<usize> {
        let stands =
            |&index: &usize| self.findings[index].harm() > Harm::None && self.status(index) != Status::Rejected;
        self.by_harm().into_iter().find(stands)
    }

    /// The call's slow replies as one title, when it has several.
    pub fn slow_replies_title(&self) -> Option<String> {
        harm::slow_replies_title(
            self.findings.iter().filter(|it| it.harm() == Harm::SlowReply).map(|it| it.span.len_ms()),
        )
    }

    /// The call in a sentence, claiming no more than the recording's tap can show.
    pub fn headline(&self) -> String {
        if let Some(primary) = self.primary_failure() {
            return self.findings[primary].message.clone();
        }
        if let Some(gap) = self.analysis.gaps.first() {
            return format!("Nothing was found, but {}.", gap.why);
        }
        let evidence = self.evidence();
        let is_confirmed_by_carrier = evidence.carrier.is_some()
            && evidence.replies.iter().all(|reply| reply.steps.at_carrier == Some(true) || reply.interrupted);
        let silent = evidence.rows.iter().any(|row| row.prompt.audibility == Audibility::Silent);
        let is_tapped_at_carrier = is_confirmed_by_carrier || evidence.call.recording.tap == Some(Tap::Carrier);
        let reached_the_line = is_tapped_at_carrier
            && !silent
            && self.findings.iter().all(|finding| finding.severity == Severity::Info)
            && evidence.rows.iter().any(Row::owes_audio);
        if reached_the_line {
            "Every reply reached the caller's line."
        } else {
            "Nothing was found wrong with this call."
        }
        .to_owned()
    }

    /// The errors and warnings that no one has yet judged by ear.
    pub fn unverified(&self) -> impl Iterator<Item = usize> {
        (0..self.findings.len())
            .filter(|&index| self.findings[index].severity > Severity::Info && !self.status(index).is_verified())
    }

    /// The rows that a listener must hear to verify a call that has no error or warning.
    pub fn prompt_rows(&self) -> impl Iterator<Item = usize> {
        let rows = &self.evidence().rows;
        let has_prompts = rows.iter().any(Row::owes_audio);
        (0..rows.len()).filter(move |&row| {
            if has_prompts { rows[row].owes_audio() } else { rows[row].speaker() != Some(Speaker::Caller) }
        })
    }

    pub fn verification(&self) -> Verification {
        let attached = self.review.marked().flat_map(|marked| self.review.summaries(marked));
        let marks: Vec<_> = attached.chain(self.review.detached.iter().map(AttachedMark::summary)).collect();
        if !marks.iter().any(MarkSummary::is_heard_verdict) {
            let is_stale = marks.iter().any(|mark| mark.stale && mark.verdict.is_some());
            return if is_stale { Verification::Stale } else { Verification::Pending };
        }
        let is_row_verified = |row: usize| {
            let mut own = (0..self.findings.len()).filter(|&index| self.findings[index].row == row);
            self.review.status(Markable::Row(row)).is_verified() || own.any(|index| self.status(index).is_verified())
        };
        let is_whole = if self.findings.iter().any(|finding| finding.severity > Severity::Info) {
            self.unverified().next().is_none()
        } else {
            self.prompt_rows().all(is_row_verified)
        };
        if is_whole { Verification::Verified } else { Verification::Partial }
    }
}
