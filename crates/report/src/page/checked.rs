//! What was looked for in a call and what could not be, so that a page with no fault claims no more than it knows.

use earwitness_analysis::checks::{self, Check, Code, Severity};
use earwitness_analysis::diagnosis::Status;
use earwitness_analysis::rules::RuleResult;
use earwitness_model::text::count;
use maud::{Markup, html};

use super::words::safe;
use crate::report::Summary;

/// A row for each question that a group of checks answers. It opens on the faults that were looked for.
pub fn questions(summary: &Summary) -> Markup {
    html! {
        div.questions {
            @for (question, checks) in checks::GROUPS {
                @if checks.iter().any(|check| check.code == Code::RuleBroken) {
                    (rules(question, summary))
                } @else if checks.iter().all(|check| check.code != Code::ReviewerFoundFault) {
                    (group(question, checks, summary))
                }
            }
        }
    }
}

fn faults_of(summary: &Summary, is_counted: impl Fn(Code) -> bool) -> usize {
    let standing =
        summary.findings.iter().chain(&summary.explained_findings).filter(|it| it.review != Status::Rejected);
    standing.filter(|finding| finding.severity > Severity::Info && is_counted(finding.code)).count()
}

fn group(question: &str, checks: &[Check], summary: &Summary) -> Markup {
    let state_of = |check: &Check| match faults_of(summary, |code| code == check.code) {
        0 if summary.checked.contains(&check.code) => "not found",
        0 => "not checked",
        _ => "found",
    };
    let made = checks.iter().filter(|check| summary.checked.contains(&check.code)).count();
    let faults = faults_of(summary, |code| checks.iter().any(|check| check.code == code));
    let items: Vec<_> = checks.iter().map(|check| (check.title, state_of(check))).collect();
    row(question, faults, made, checks.len(), &items)
}

fn rules(question: &str, summary: &Summary) -> Markup {
    let state_of = |result: RuleResult| match result {
        RuleResult::Kept => "kept",
        RuleResult::Broken => "broken",
        RuleResult::DoesNotApply => "does not apply to this call",
        RuleResult::NotChecked => "not checked",
    };
    let items: Vec<_> = summary.rules.iter().map(|(id, &result)| (id.as_str(), state_of(result))).collect();
    let made = summary.rules.values().filter(|result| result.was_judged()).count();
    let faults = faults_of(summary, |code| code == Code::RuleBroken);
    html! { @if !items.is_empty() { (row(question, faults, made, items.len(), &items)) } }
}

fn row(question: &str, faults: usize, made: usize, all: usize, items: &[(&str, &str)]) -> Markup {
    let (class, answer) = match (faults, made) {
        (0, 0) => ("unchecked", "Not checked".to_owned()),
        (0, _) if made < all => ("partly", format!("No fault in the {made} of {all} checks made")),
        (0, _) => ("clear", "No fault found".to_owned()),
        _ => ("failed", count(faults, "fault")),
    };
    html! {
        details {
            summary { span { (question) } " " span class=(class) { (answer) } }
            ul.note { @for (what, state) in items { li { (safe(what)) ": " (state) } } }
        }
    }
}
