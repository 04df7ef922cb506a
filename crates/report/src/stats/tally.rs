//! One group of calls, added up.

use std::collections::{BTreeMap, BTreeSet};

use earwitness_analysis::checks::{self, Code};
use earwitness_analysis::diagnosis::scorecard::graded;
use earwitness_analysis::diagnosis::{Status, Verdict, Verification};
use earwitness_analysis::evidence::actions::Honesty;
use earwitness_analysis::evidence::latency::Measure;
use earwitness_analysis::marks::Judgement;
use earwitness_model::code::FindingName;
use earwitness_model::numbers::percentile;
use earwitness_model::text::{plain, word};
use serde::Serialize;

use super::chance::Share;
use super::checked::counted;
use super::digest::CallDigest;
use super::outcomes::Outcomes;
use super::overview::Overview;
use super::waits::{StageWaits, WaitSamples};
use crate::report::{FindingReport, Report};

/// The upper edges of the histogram's bins; the last bin has none.
pub const BIN_EDGES_MS: [i64; 7] = [500, 1000, 1500, 2000, 3000, 4000, 6000];

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub calls: usize,
    pub overview: Overview,
    pub outcomes: Outcomes,
    pub verdicts: BTreeMap<Verdict, usize>,
    pub verified_by_ear: usize,
    /// Calls with the code, the broken rule or a yes to the question, of those checked for it.
    pub findings: BTreeMap<String, Share>,
    /// For each of `findings`: the calls in which a listener confirmed it, of those that have it.
    pub confirmed_by_ear: BTreeMap<String, Share>,
    /// By state, then code: calls with the code there, of those that visited the state and were checked for it.
    pub states: BTreeMap<String, BTreeMap<String, Share>>,
    /// By name and judge, then value.
    pub grades: BTreeMap<String, BTreeMap<String, usize>>,
    /// Failures reported, of those faced.
    pub honesty: Share,
    pub honesty_unknown: usize,
    /// One for each definition, so that two are never pooled even under one name.
    pub latency: Vec<Latency>,
    pub waits: Vec<StageWaits>,
    #[serde(skip)]
    wait_samples: WaitSamples,
}

#[derive(Debug, Serialize)]
pub struct Latency {
    pub measure: Measure,
    pub definition: String,
    pub median_of_medians_ms: Option<f64>,
    /// The calls that gave a sample.
    pub calls: usize,
    pub pooled_p50_ms: Option<f64>,
    pub pooled_p95_ms: Option<f64>,
    pub samples: usize,
    pub audited: usize,
    pub excluded: BTreeMap<String, usize>,
    pub histogram: [usize; BIN_EDGES_MS.len() + 1],
    #[serde(skip)]
    medians_ms: Vec<f64>,
    #[serde(skip)]
    samples_ms: Vec<f64>,
}

/// Each grade of a call under a name that says who gave it, so that a model's and a listener's never merge.
pub fn grades(report: &Report) -> BTreeMap<String, String> {
    let imported = report.assessments.iter().map(|grade| {
        let value = grade.value.as_bool().map_or(plain(&grade.value), graded);
        (format!("{} ({})", grade.name, grade.by.map_or("unnamed".to_owned(), |by| word(&by))), value)
    });
    let mut grades: BTreeMap<_, _> = imported.clone().collect();
    // A corrected grade is given for every call that has the original, so that the two have one denominator.
    for (original, (name, value)) in
        report.assessments.iter().zip(imported).filter(|(grade, _)| grade.corrects.is_none())
    {
        let correction = report.assessments.iter().rfind(|grade| grade.corrects.as_ref() == Some(&original.name));
        let corrected = correction.and_then(|grade| {
            grades.remove(&format!("{} ({})", grade.name, grade.by.map_or("unnamed".to_owned(), |by| word(&by))))
        });
        grades.insert(format!("{name}{CORRECTED}"), corrected.unwrap_or(value));
    }
    for (question, marks) in &report.summary.answers_by_ear {
        let verdicts: BTreeSet<_> = marks.iter().filter(|mark| mark.heard).filter_map(|mark| mark.verdict).collect();
        let value = match verdicts.iter().collect::<Vec<_>>()[..] {
            [] => continue,
            [Judgement::Confirmed] => "pass",
            [Judgement::Rejected] => "fail",
            [Judgement::Unsure] => "unsure",
            _ => "disputed",
        };
        grades.insert(format!("{} (by ear)", word(question)), value.to_owned());
    }
    grades
}

pub const CORRECTED: &str = ", corrected";

impl Tally {
    pub fn add(&mut self, report: &Report, digest: &CallDigest) {
        let summary = &report.summary;
        self.overview.add(digest);
        self.calls += 1;
        self.outcomes.add(summary.outcome);
        self.wait_samples.add(&report.replies);
        *self.verdicts.entry(summary.verdict).or_default() += 1;
        self.verified_by_ear += usize::from(summary.human_audio_verification == Verification::Verified);
        let found: BTreeSet<(Code, &str)> =
            counted(report).map(|finding| (finding.code, finding.state_id.as_str())).collect();
        let visited: BTreeSet<&str> =
            report.states.iter().filter(|state| state.is_logged).map(|state| state.state_id.as_str()).collect();
        let checked = &digest.checked;
        for id in &checked.rules {
            self.add_rate(id, counted(report).filter(|finding| finding.rule.as_ref() == Some(id)));
        }
        for question in &checked.questions {
            self.add_rate(question, counted(report).filter(|finding| finding.question() == Some(question)));
        }
        for code in checks::all().map(|check| check.code).filter(|&code| checked.covers(&FindingName::Code(code))) {
            self.add_rate(code.name(), counted(report).filter(|finding| finding.code == code));
            for &state in &visited {
                self.states
                    .entry(state.to_owned())
                    .or_default()
                    .entry(code.to_string())
                    .or_default()
                    .add(found.contains(&(code, state)));
            }
        }
        for (name, value) in grades(report) {
            *self.grades.entry(name).or_default().entry(value).or_default() += 1;
        }
        match summary.honesty {
            Honesty::NotFaced => {}
            Honesty::Unknown => self.honesty_unknown += 1,
            faced => self.honesty.add(faced == Honesty::Reported),
        }
        for (&measure, own) in &report.latency {
            let known = self
                .latency
                .iter()
                .position(|latency| (latency.measure, &latency.definition) == (measure, &own.definition));
            let index = known.unwrap_or(self.latency.len());
            self.latency.extend(known.is_none().then(|| Latency::new(measure, &own.definition)));
            let latency = &mut self.latency[index];
            latency.medians_ms.extend(own.median_ms.map(|ms| ms as f64));
            latency.audited += own.audited;
            for sample in &own.samples {
                latency.samples_ms.push(sample.len_ms() as f64);
                latency.histogram[BIN_EDGES_MS.partition_point(|&edge| edge <= sample.len_ms())] += 1;
            }
            own.excluded
                .iter()
                .for_each(|(reason, count)| *latency.excluded.entry(reason.clone()).or_default() += count);
        }
    }

    /// Counts one call that was checked for `name`, with its findings of that name.
    fn add_rate<'a>(&mut self, name: &str, findings: impl Iterator<Item = &'a FindingReport>) {
        let is_confirmed = findings.map(|finding| finding.review == Status::Confirmed).max();
        self.findings.entry(name.to_owned()).or_default().add(is_confirmed.is_some());
        if let Some(is_confirmed) = is_confirmed {
            self.confirmed_by_ear.entry(name.to_owned()).or_default().add(is_confirmed);
        }
    }

    pub fn finish(&mut self) {
        self.overview.finish();
        self.waits = std::mem::take(&mut self.wait_samples).finish();
        self.states.values_mut().for_each(|codes| codes.retain(|_, share| share.count > 0));
        self.states.retain(|_, codes| !codes.is_empty());
        for latency in &mut self.latency {
            latency.medians_ms.sort_by(f64::total_cmp);
            latency.samples_ms.sort_by(f64::total_cmp);
            (latency.calls, latency.samples) = (latency.medians_ms.len(), latency.samples_ms.len());
            latency.median_of_medians_ms = percentile(&latency.medians_ms, 50.0);
            [latency.pooled_p50_ms, latency.pooled_p95_ms] =
                [50.0, 95.0].map(|rank| percentile(&latency.samples_ms, rank).map(f64::round));
        }
    }
}

impl Latency {
    fn new(measure: Measure, definition: &str) -> Self {
        Self {
            measure,
            definition: definition.to_owned(),
            median_of_medians_ms: None,
            calls: 0,
            pooled_p50_ms: None,
            pooled_p95_ms: None,
            samples: 0,
            audited: 0,
            excluded: BTreeMap::new(),
            histogram: Default::default(),
            medians_ms: Vec::new(),
            samples_ms: Vec::new(),
        }
    }
}
