//! What listeners have made of a finding and of a call. Only a verdict given after listening counts.

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::{MarkSummary, Status, Verification};
use earwitness_analysis::marks::Judgement;
use maud::{Markup, html};

use super::words::safe;
use crate::report::{FindingReport, Summary};

pub fn badge(status: Status) -> Markup {
    let (class, words) = match status {
        Status::Confirmed => ("confirmed", "Confirmed by ear"),
        Status::Rejected => ("rejected", "Rejected by ear"),
        Status::Unsure => ("unsure", "A listener was unsure"),
        Status::Pending | Status::Stale => ("pending", "Not yet checked by ear"),
    };
    html! { span class={ "tag " (class) } { (words) } }
}

pub fn marks(finding: &FindingReport) -> Markup {
    html! { @for mark in &finding.marks { p.mark { (safe(&told(mark))) } } }
}

fn told(mark: &MarkSummary) -> String {
    let who = &mark.reviewer;
    let note = mark.note.as_ref().map(|note| format!(" \"{note}\"")).unwrap_or_default();
    let did = match mark.verdict {
        None => return format!("{who} noted:{note}"),
        Some(Judgement::Confirmed) => "confirmed it",
        Some(Judgement::Rejected) => "rejected it",
        Some(Judgement::Unsure) => "was unsure",
    };
    match (mark.stale, mark.heard) {
        (true, _) => format!("{who} {did} on a recording that has since changed, so that does not count.{note}"),
        (false, true) => format!("{who} listened and {did}.{note}"),
        (false, false) => format!("{who} {did} without listening, so that does not count.{note}"),
    }
}

pub fn of_call(summary: &Summary) -> String {
    let faults: Vec<Status> =
        summary.findings.iter().filter(|finding| finding.severity > Severity::Info).map(|it| it.review).collect();
    let count = |status: Status| faults.iter().filter(|&&review| review == status).count();
    let (confirmed, rejected, unsure) = (count(Status::Confirmed), count(Status::Rejected), count(Status::Unsure));
    if confirmed + rejected + unsure > 0 {
        return tally(confirmed, rejected, unsure, faults.len());
    }
    match summary.human_audio_verification {
        Verification::Pending => "Not yet checked by ear",
        Verification::Stale => "Checked by ear only on a recording that has since changed",
        Verification::Partial => "Partly checked by ear",
        Verification::Verified => "Every reply was checked by ear",
    }
    .to_owned()
}

/// `By ear: 2 confirmed, 1 rejected, 4 not yet checked`, of `all` findings.
pub fn tally(confirmed: usize, rejected: usize, unsure: usize, all: usize) -> String {
    let unheard = all.saturating_sub(confirmed + rejected + unsure);
    let counts = [(confirmed, "confirmed"), (rejected, "rejected"), (unsure, "unsure"), (unheard, "not yet checked")];
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    format!("By ear: {}", parts.join(", "))
}
