//! The page of one call.

use earwitness_analysis::checks::Code;
use earwitness_analysis::diagnosis::{Diagnosis, Harm};
use earwitness_model::error::Result;
use earwitness_model::text::{count, length, word};
use maud::{Markup, html};

use super::words::{self, safe};
use super::{PageWriter, excerpt};
use crate::report::{RecordingReport, Report, ending, text};

impl PageWriter<'_> {
    pub fn of_call(mut self, diagnosis: &Diagnosis) -> Result<String> {
        let (report, evidence) = (Report::of(diagnosis, self.redactor)?, diagnosis.evidence());
        // The gravest come first, and so have the first claim on the page's audio.
        let order = diagnosis.by_harm();
        let down_to = |least: Harm| order.partition_point(|&index| diagnosis.findings[index].harm() >= least);
        let (faults, infos) = order.split_at(down_to(Harm::SlowReply));
        let slow_title = diagnosis.slow_replies_title();
        let (listed, slow) = faults.split_at(if slow_title.is_some() { down_to(Harm::Friction) } else { faults.len() });
        let flagged: Vec<_> = faults.iter().map(|&index| diagnosis.findings[index].window()).collect();
        let summary = &report.summary;
        let body = html! {
            header {
                h1 { (safe(report.title())) " " span class={ "verdict " (word(&summary.verdict)) } { (word(&summary.verdict)) } }
                p.headline { (safe(&summary.outcome_in_words())) }
                @if summary.primary_failure.as_ref().is_none_or(|it| it.code != Code::RequestNotMet) { p { (safe(&summary.headline)) } }
                (facts(&report))
                @if let Some(audio) = &evidence.audio { (excerpt::waves(audio, evidence.span(), &flagged)) }
            }
            @for &index in listed { (self.finding(diagnosis, &report, index)?) }
            @if let Some(title) = slow_title {
                details open[listed.is_empty()] { summary { (title) }
                    @for &index in slow { (self.finding(diagnosis, &report, index)?) }
                }
            }
            @if !infos.is_empty() {
                details { summary { (count(infos.len(), "note")) ", which the verdict does not rest on" }
                    @for &index in infos { (self.finding(diagnosis, &report, index)?) }
                }
            }
            details open[faults.is_empty()] { summary { "The whole conversation" } (words::of(&report, evidence.span().padded(0, 1))) }
            (limits(&report))
        };
        Ok(self.document(&format!("{}: {}", report.title(), word(&summary.verdict)), &body))
    }
}

pub fn facts(report: &Report) -> Markup {
    let facts = [
        report.started_at.as_ref().map(|at| format!("Started {at}")),
        Some(format!("Length {}", length(report.duration_ms))),
        report.end_reason.as_deref().map(ending::sentence),
        report.recording.as_ref().map(RecordingReport::agent_in_words),
        Some(text::verification(report.summary.human_audio_verification).to_owned()),
    ];
    html! { ul.facts { @for fact in facts.into_iter().flatten() { li { (safe(&fact)) } } } }
}

/// What the verdict does not cover.
fn limits(report: &Report) -> Markup {
    let summary = &report.summary;
    html! {
        @for gap in &summary.missing_evidence { p { "Missing evidence: " (safe(&gap.why)) "." } }
        @if !summary.not_checked.is_empty() {
            details {
                summary { (count(summary.not_checked.len(), "check")) " could not be made" }
                ul { @for (missing, names) in text::by_need(&summary.not_checked) {
                    li { "Needs " (safe(missing)) ": " (safe(&names.join(", "))) }
                } }
            }
        }
        @if !report.notices.is_empty() {
            details { summary { "How the call was read" } ul { @for notice in &report.notices { li { (safe(notice)) } } } }
        }
    }
}
