//! Figures over many reports, each as a count over its denominator.

mod agreement;
pub mod chance;
mod checked;
pub mod digest;
pub mod grouping;
pub mod limits;
pub mod marks;
pub mod outcomes;
pub mod overview;
mod pairs;
pub mod picture;
pub mod tables;
mod tally;
pub mod unchecked;
mod waits;

use std::collections::{BTreeMap, BTreeSet};

use digest::CallDigest;
use overview::Overview;
use pairs::{Arm, Comparison};
use serde::Serialize;
use tally::{CORRECTED, Tally};

use crate::report::Report;

#[derive(Debug, Serialize)]
pub struct Stats {
    pub schema: &'static str,
    pub by: Vec<String>,
    pub histogram_edges_ms: [i64; 7],
    /// Of all the calls together.
    pub overview: Overview,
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

#[derive(Default)]
pub struct Collector {
    by: Vec<String>,
    /// What any call could be grouped by.
    known_labels: BTreeSet<String>,
    overview: Overview,
    groups: BTreeMap<Vec<String>, Tally>,
    /// By pair id: each call with its labels.
    paired: BTreeMap<String, Vec<(Vec<String>, Arm)>>,
    /// The grades to which any call has a correction.
    corrected: BTreeSet<String>,
}

impl Collector {
    pub fn new(by: &[String]) -> Self {
        Self { by: by.to_vec(), ..Self::default() }
    }

    pub fn add(&mut self, report: &Report) {
        let digest = CallDigest::of(report);
        let own = &digest.labels;
        self.known_labels.extend(own.keys().cloned());
        let value = |key: &String| own.get(key).map_or(grouping::NO_VALUE, String::as_str).to_owned();
        let labels: Vec<String> = self.by.iter().map(value).collect();
        self.overview.add(&digest);
        self.groups.entry(labels.clone()).or_default().add(report, &digest);
        self.corrected.extend(report.assessments.iter().filter_map(|grade| grade.corrects.clone()));
        if let Some(pair) = report.labels.get("pair_id").filter(|_| !labels.is_empty()) {
            self.paired.entry(pair.clone()).or_default().push((labels, Arm::of(report)));
        }
    }

    /// The error names a label that no call has.
    pub fn finish(mut self) -> Result<Stats, String> {
        if !self.groups.is_empty() {
            self.by.iter().try_for_each(|key| grouping::require_known(key, &self.known_labels))?;
        }
        let is_kept = |name: &str| {
            !name.ends_with(CORRECTED)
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
        self.overview.finish();
        Ok(Stats {
            schema: "earwitness.stats/1",
            by: self.by,
            histogram_edges_ms: tally::BIN_EDGES_MS,
            overview: self.overview,
            groups,
            matched_pairs,
        })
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
