//! The one place that settles what stands: severities, then marks, then which finding explains which. It is pure.

use std::collections::{BTreeMap, HashMap};

use earwitness_model::call::Channel;
use earwitness_model::config::Level;

use super::causes::{Explanation, explanations};
use super::detection::Detected;
use super::review::{AttachedMark, Markable, Review, Status};
use super::{Analysis, Finding};
use crate::checks::{Basis, Code, Hit, Severity, reviewer};
use crate::evidence::Evidence;
use crate::marks::{Digests, Judgement, Mark};

pub struct Resolved {
    /// The checks' findings in time order, then the faults that reviewers found.
    pub findings: Vec<Finding>,
    /// Those that are left out of `findings`, because one that is in it says the same.
    pub explained: Vec<Finding>,
    pub review: Review,
}

pub fn resolve(analysis: &Analysis, marks: &[Mark], digests: &Digests) -> Resolved {
    let mut all = rated(&analysis.detection.hits, &analysis.levels, &analysis.evidence);
    let review = Review::of(marks, digests, analysis, &all);
    for (at, finding) in all.iter_mut().enumerate() {
        if finding.is_only_a_models_word() && review.status(Markable::Finding(at)) != Status::Confirmed {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
    let in_force: Vec<bool> =
        (0..all.len()).map(|at| review.status(Markable::Finding(at)) != Status::Rejected).collect();
    let explanations = explanations(&all, &in_force, &analysis.evidence.limits);
    // A finding that somebody has marked stays in sight.
    let is_replaced = |at: usize| {
        explanations[at].is_some_and(|it| it.replaces) && review.summaries(Markable::Finding(at)).is_empty()
    };
    for at in 0..all.len() {
        all[at].explained_by = listed_cause(at, &explanations, is_replaced).map(|cause| all[cause].id.clone());
    }
    let (mut findings, mut explained) = (Vec::new(), Vec::new());
    for (at, finding) in all.into_iter().enumerate() {
        if is_replaced(at) { &mut explained } else { &mut findings }.push(finding);
    }
    let faults = faults_found(&review, &analysis.evidence);
    // A saved report and the marks beside it may tell of the same fault.
    findings.retain(|saved| !(saved.is_reviewers_own() && faults.iter().any(|fault| fault.span == saved.span)));
    // The findings have moved up, and a review knows them by their places.
    let review = Review::of(marks, digests, analysis, &findings);
    findings.extend(faults);
    number_twins(&mut findings);
    Resolved { findings, explained, review }
}

/// The hits that are not switched off, as findings in time order.
fn rated(hits: &[Detected], levels: &BTreeMap<Code, Level>, evidence: &Evidence) -> Vec<Finding> {
    let finding = |detected: &Detected| {
        let check = detected.check;
        let severity = severity(check.severity, detected.hit.severity, levels.get(&check.code).copied())?;
        Some(Finding::new(detected.clone(), severity, evidence))
    };
    let mut findings: Vec<Finding> = hits.iter().filter_map(finding).collect();
    findings.sort_by_key(|finding| finding.span.start);
    number_twins(&mut findings);
    findings
}

/// The config replaces a check's usual severity, and leaves its milder cases mild. `None` when it is switched off.
fn severity(usual: Severity, of_hit: Option<Severity>, configured: Option<Level>) -> Option<Severity> {
    let own = of_hit.unwrap_or(usual);
    let configured = match configured {
        None => return Some(own),
        Some(Level::Off) => return None,
        Some(Level::Info) => Severity::Info,
        Some(Level::Warning) => Severity::Warning,
        Some(Level::Error) => Severity::Error,
    };
    Some(if own < usual { own.min(configured) } else { configured })
}

/// Findings with one code and one start get `#2`, `#3` and so on.
fn number_twins(findings: &mut [Finding]) {
    let mut seen: HashMap<String, u32> = HashMap::new();
    for finding in findings {
        let count = seen.entry(finding.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            finding.id = format!("{}#{count}", finding.id);
        }
    }
}

/// The nearest cause of a finding that is itself in the list.
fn listed_cause(
    effect: usize,
    explanations: &[Option<Explanation>],
    is_replaced: impl Fn(usize) -> bool,
) -> Option<usize> {
    let cause_of = |at: usize| explanations[at].map(|explanation| explanation.cause);
    std::iter::successors(cause_of(effect), |&cause| cause_of(cause)).find(|&cause| !is_replaced(cause))
}

/// A span that was heard and confirmed as a fault, or a row that was heard and rejected.
fn faults_found(review: &Review, evidence: &Evidence) -> Vec<Finding> {
    let fault = |(&marked, attached): (&Markable, &Vec<AttachedMark>)| {
        let (verdict, span, wording) = match marked {
            Markable::Span(span) => (Judgement::Confirmed, span, "heard a fault here"),
            Markable::Row(row) => {
                (Judgement::Rejected, evidence.rows[row].span, "found that this does not sound as its row says")
            }
            _ => return None,
        };
        let mark = &attached.iter().find(|it| it.heard && it.mark.verdict == Some(verdict))?.mark;
        let note = attached.iter().rev().find_map(|it| it.mark.note.as_ref());
        let message = format!("{} {wording}{}", mark.reviewer, note.map_or(".".to_owned(), |note| format!(": {note}")));
        let hit = Hit::new(span, mark.target.channel.unwrap_or(Channel::Both), &[Basis::Recording], message);
        let finding = Finding::new(
            Detected::new(&reviewer::CHECK, Hit { recording: mark.target.recording, ..hit }),
            reviewer::CHECK.severity,
            evidence,
        );
        Some(Finding { made_from: Some(marked), ..finding })
    };
    review.attached.iter().filter_map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_config_sets_the_usual_severity_and_leaves_a_mild_case_mild() {
        use Severity::{Error, Info, Warning};
        assert_eq!(severity(Warning, None, Some(Level::Error)), Some(Error));
        assert_eq!(severity(Warning, Some(Info), Some(Level::Error)), Some(Info));
        assert_eq!(severity(Error, Some(Warning), Some(Level::Info)), Some(Info));
        assert_eq!(severity(Info, Some(Warning), None), Some(Warning));
        assert_eq!(severity(Error, None, Some(Level::Off)), None);
    }
}
