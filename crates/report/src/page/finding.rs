//! One finding on the page: what happened, whose it is, who verified it, and its audio.

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Diagnosis, MarkSummary};
use earwitness_model::call::RecordingId;
use earwitness_model::error::Result;
use earwitness_model::text::{clock, word};
use maud::{Markup, html};

use super::PageWriter;
use super::words::safe;
use crate::report::{FindingReport, Report, clip};

impl PageWriter<'_> {
    pub(super) fn finding(&mut self, diagnosis: &Diagnosis, report: &Report, index: usize) -> Result<Markup> {
        let (finding, reported) = (&diagnosis.findings[index], &report.summary.findings[index]);
        let span = clip::with_context(finding, diagnosis.evidence());
        let excerpt =
            self.excerpt(diagnosis.evidence().recording(finding.recording), report, span, finding.window())?;
        Ok(html! {
            section class={ "finding " (word(&finding.severity)) } {
                h3 { (checks::of(finding.code()).title) " " small { (word(&finding.severity)) " · " (clock(finding.span.start)) " · " (finding.code()) } }
                p { (safe(&reported.message)) }
                dl {
                    dt { "At fault" } dd { (safe(&reported.whose())) }
                    dt { "Fix" } dd { (safe(&reported.suggested_fix)) }
                    dt { "By ear" } dd { (by_ear(reported)) }
                    @if finding.recording == RecordingId::Carrier { dt { "Audio" } dd { "The carrier's recording" } }
                }
                (excerpt)
            }
        })
    }
}

fn by_ear(finding: &FindingReport) -> Markup {
    html! {
        @if !finding.marks.iter().any(MarkSummary::is_heard_verdict) { div { "Nobody has verified it." } }
        @for mark in &finding.marks { div { (safe(&said(mark))) } }
    }
}

fn said(mark: &MarkSummary) -> String {
    let how = match (mark.stale, mark.heard) {
        (true, _) => "on a recording that has since changed",
        (false, true) => "after listening",
        (false, false) => "without listening",
    };
    let note = mark.note.as_ref().map(|note| format!(" \"{note}\"")).unwrap_or_default();
    match mark.verdict {
        Some(verdict) => format!("{}: {}, {how}.{note}", mark.reviewer, word(&verdict)),
        None => format!("{}:{note}", mark.reviewer),
    }
}
