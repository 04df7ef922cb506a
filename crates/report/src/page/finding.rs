//! One finding's card: what happened, what listeners made of it, its audio, and what to do.

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::Status;
use earwitness_model::text::{capitalised, word};
use maud::{Markup, html};

use super::by_ear;
use super::excerpt::Excerpt;
use super::shown_call::ShownCall;
use super::words::{safe, time};
use crate::report::FindingReport;

/// A longer list of the stages that may be at fault only says that the cause is not known.
const MOST_NAMED_STAGES: usize = 2;

pub struct Card {
    pub finding: usize,
    pub excerpt: Excerpt,
    /// In place of its check's title, where the page has just given that.
    pub title: Option<String>,
    /// The findings that follow from it, and that its clip holds.
    pub effects: Vec<usize>,
    /// Unset when the page has just given the same advice.
    pub gives_fix: bool,
}

impl Card {
    pub fn new(finding: usize, excerpt: Excerpt) -> Self {
        Self { finding, excerpt, title: None, effects: Vec::new(), gives_fix: true }
    }

    pub fn markup(&self, call: &ShownCall) -> Markup {
        let findings = &call.report.summary.findings;
        let finding = &findings[self.finding];
        let is_rejected = finding.review == Status::Rejected;
        html! {
            article class={ "finding " @if is_rejected { "rejected" } @else { (word(&finding.severity)) } } data-code=(finding.code) {
                div.heading {
                    h3 { (safe(self.title.as_deref().unwrap_or(checks::of(finding.code).title))) }
                    span.note { @if !is_rejected { (capitalised(&word(&finding.severity))) " " } "at " (time(finding.start_ms)) }
                    (by_ear::badge(finding.review))
                }
                p { @if is_rejected { "The check had reported: " } (call.told(&finding.message)) }
                @for &effect in &self.effects {
                    p.effect { b { (checks::of(findings[effect].code).title) ". " } (call.told(&findings[effect].message)) }
                }
                (by_ear::marks(finding))
                (call.excerpt_markup(&self.excerpt))
                @if self.gives_fix && !is_rejected {
                    dl.advice {
                        dt { "Cause" } dd { (call.told(&cause(finding))) }
                        dt { "Fix" } dd { (call.told(&finding.suggested_fix)) }
                    }
                }
            }
        }
    }
}

fn cause(finding: &FindingReport) -> String {
    let is_known = finding.stage.is_some() || (1..=MOST_NAMED_STAGES).contains(&finding.stage_candidates.len());
    if is_known { format!("{}.", capitalised(&finding.whose())) } else { "Not known.".to_owned() }
}
