//! What was looked for in a call and what could not be, so that a page with no fault claims no more than it knows.

use earwitness_analysis::checks::{self, Check, Code, Severity};
use earwitness_analysis::diagnosis::{Omission, Status};
use earwitness_analysis::rules::RuleResult;
use earwitness_model::text::count;
use maud::{Markup, html};

use super::words::safe;
use crate::report::{FindingReport, Summary};
use crate::stats::unchecked::Unchecked;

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

pub fn not_checked(unchecked: &Unchecked) -> Markup {
    let sentences = unchecked.sentences();
    html! {
        @if !sentences.is_empty() {
            h2 { "What was not checked" }
            ul.omissions { @for sentence in &sentences { li { (with_commands(sentence)) } } }
        }
    }
}

/// The sentences have their commands between backquotes.
fn with_commands(sentence: &str) -> Markup {
    html! { @for (nth, part) in sentence.split('`').enumerate() { @if nth % 2 == 1 { code { (safe(part)) } } @else { (safe(part)) } } }
}

fn faults_among(findings: &[FindingReport], code: Code) -> usize {
    let standing = findings.iter().filter(|it| it.review != Status::Rejected && it.severity > Severity::Info);
    standing.filter(|finding| finding.code == code).count()
}

/// A check that lacked what only such a fault would bring, such as named states, is no omission.
fn applies(check: &Check, summary: &Summary) -> bool {
    let lacks: Vec<_> = summary.not_checked.iter().filter(|it| it.code == check.code).cloned().collect();
    let is_asked = check.code != Code::AnsweredYes || summary.judge.model.is_some();
    is_asked && (lacks.is_empty() || !Omission::all(&lacks).is_empty())
}

fn group(question: &str, checks: &[Check], summary: &Summary) -> Markup {
    let faults_of = |check: &Check| faults_among(&summary.findings, check.code);
    let follows = |check: &Check| faults_among(&summary.explained_findings, check.code) > 0;
    let was_made = |check: &Check| summary.checked.contains(&check.code);
    let state_of = |check: &Check| match faults_of(check) {
        0 if follows(check) => "follows from another fault",
        0 if was_made(check) => "not found",
        0 => "not checked",
        _ => "found",
    };
    let checks: Vec<&Check> = checks.iter().filter(|check| faults_of(check) > 0 || applies(check, summary)).collect();
    let made = checks.iter().filter(|check| was_made(check)).count();
    let answer = match checks.iter().map(|check| faults_of(check)).sum() {
        0 if checks.iter().any(|check| follows(check)) => ("partly", "Only what follows from another fault".to_owned()),
        faults => answer(faults, made, checks.len()),
    };
    row(question, answer, &checks.iter().map(|check| (check.title, state_of(check))).collect::<Vec<_>>())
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
    let applied = summary.rules.values().filter(|&&result| result != RuleResult::DoesNotApply).count();
    let broken = summary.findings.iter().filter(|it| it.code == Code::RuleBroken && it.review != Status::Rejected);
    row(question, answer(broken.count(), made, applied), &items)
}

/// With the class that styles it.
fn answer(faults: usize, made: usize, all: usize) -> (&'static str, String) {
    match (faults, made) {
        (0, 0) => ("unchecked", "Not checked".to_owned()),
        (0, _) if made < all => ("partly", format!("No fault found; {} not made", count(all - made, "check"))),
        (0, _) => ("clear", "No fault found".to_owned()),
        _ => ("failed", count(faults, "fault")),
    }
}

fn row(question: &str, (class, answer): (&str, String), items: &[(&str, &str)]) -> Markup {
    if items.is_empty() {
        return html! {};
    }
    html! {
        details {
            summary { span { (question) } " " span class=(class) { (answer) } }
            ul.note { @for (what, state) in items { li { (safe(what)) ": " (state) } } }
        }
    }
}
