//! Figures over many reports, each as a count over its denominator.

pub mod limits;
pub mod marks;
mod pairs;
pub mod tables;
mod tally;
pub mod unchecked;
mod waits;

use std::collections::{BTreeMap, BTreeSet};

use pairs::{Arm, Comparison};
use serde::Serialize;
use tally::Tally;

use crate::checks::{self, Code, Severity};
use crate::diagnosis::Status;
use crate::report::{FindingReport, Report};

const NO_LABEL: &str = "(none)";

#[derive(Debug, Serialize)]
pub struct Stats {
    pub schema: &'static str,
    pub by: Vec<String>,
    pub histogram_edges_ms: [i64; 7],
    pub groups: Vec<Group>,
    pub matched_pairs: Vec<Comparison>,
}

#[derive(Debug, Serialize)]
pub struct Group {
    /// One value for each of `by`.
    pub labels: Vec<String>,
    #[serde(flatten)]
    pub tally: Tally,
}

pub struct Collector {
    by: Vec<String>,
    groups: BTreeMap<Vec<String>, Tally>,
    /// By pair id: each call with its labels.
    paired: BTreeMap<String, Vec<(Vec<String>, Arm)>>,
    /// The grades to which any call has a correction.
    corrected: BTreeSet<String>,
}

impl Collector {
    pub fn new(by: &[String]) -> Self {
        Self { by: by.to_vec(), groups: BTreeMap::new(), paired: BTreeMap::new(), corrected: BTreeSet::new() }
    }

    pub fn add(&mut self, report: &Report) {
        let value = |key: &String| {
            report
                .labels
                .get(key)
                .or(report.flow_id.as_ref().filter(|_| key == "flow_id"))
                .map_or(NO_LABEL, String::as_str)
                .to_owned()
        };
        let labels: Vec<String> = self.by.iter().map(value).collect();
        self.groups.entry(labels.clone()).or_default().add(report);
        self.corrected.extend(report.assessments.iter().filter_map(|grade| grade.corrects.clone()));
        if let Some(pair) = report.labels.get("pair_id").filter(|_| !labels.is_empty()) {
            self.paired.entry(pair.clone()).or_default().push((labels, Arm::of(report)));
        }
    }

    pub fn finish(self) -> Stats {
        let is_kept = |name: &str| {
            !name.ends_with(tally::CORRECTED)
                || self.corrected.iter().any(|original| name.starts_with(&format!("{original} (")))
        };
        let mut matched_pairs = self.comparisons();
        matched_pairs.retain(|comparison| is_kept(&comparison.what));
        let group = |(labels, mut tally): (_, Tally)| {
            tally.finish();
            tally.grades.retain(|name, _| is_kept(name));
            Group { labels, tally }
        };
        let groups = self.groups.into_iter().map(group).collect();
        Stats {
            schema: "earwitness.stats/1",
            by: self.by,
            histogram_edges_ms: tally::BIN_EDGES_MS,
            groups,
            matched_pairs,
        }
    }

    /// A pair is two calls with one pair id that differ in exactly one `--by` label: those values are its arms.
    fn comparisons(&self) -> Vec<Comparison> {
        let mut sets: BTreeMap<([String; 2], String), Vec<[&Arm; 2]>> = BTreeMap::new();
        for calls in self.paired.values() {
            let [a, b] = &calls[..] else { continue };
            let [(first, first_arm), (second, second_arm)] = if a.0 <= b.0 { [a, b] } else { [b, a] };
            let (differing, same): (Vec<_>, Vec<_>) = first.iter().zip(second).partition(|(a, b)| a != b);
            let [(one, other)] = differing[..] else { continue };
            let within = same.iter().map(|(value, _)| value.as_str()).collect::<Vec<_>>().join(", ");
            for within in BTreeSet::from([String::new(), within]) {
                sets.entry(([one.clone(), other.clone()], within)).or_default().push([first_arm, second_arm]);
            }
        }
        sets.iter().flat_map(|((arms, within), pairs)| pairs::compare(within, arms, pairs)).collect()
    }
}

fn was_checked(report: &Report, code: Code) -> bool {
    report.summary.not_checked.iter().all(|entry| entry.code != code)
}

/// The findings that count towards a rate: not those rejected by ear, nor the info cases of a graver code.
fn counted(report: &Report) -> impl Iterator<Item = &FindingReport> {
    let is_mild_case = |finding: &FindingReport| {
        finding.severity == Severity::Info
            && checks::of(finding.code).severity > Severity::Info
            && !report.settings.contains_key(&format!("severities.{}", finding.code))
    };
    report.summary.findings.iter().filter(move |finding| finding.review != Status::Rejected && !is_mild_case(finding))
}
