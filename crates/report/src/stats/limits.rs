//! Release gates on a whole run: how often a code or an outcome occurs, and how slow a percentile is.

use std::str::FromStr;

use earwitness_analysis::evidence::latency::Measure;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::code::FindingName;
use earwitness_model::numbers::percentile;
use earwitness_model::text::{count, word};
use serde::Deserialize;

use super::checked::{Checked, counted};
use crate::report::Report;

#[derive(Clone, Debug)]
pub struct RateLimit {
    pub name: FindingName,
    percent: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct LatencyLimit {
    measure: Measure,
    percentile: f64,
    most_ms: f64,
}

impl RateLimit {
    /// The outcome that it names, in place of a finding. A rule of the same name outranks it.
    pub fn outcome(&self) -> Option<Outcome> {
        let name = self.name.to_string().to_lowercase().replace('-', "_");
        Outcome::ALL.into_iter().find(|outcome| word(outcome) == name)
    }

    /// Whether the call has it; `None` when the call does not count towards the rate.
    fn applies_to(&self, report: &Report, checked: &Checked) -> Option<bool> {
        let own = report.summary.outcome;
        match self.outcome().filter(|_| !report.summary.rules.contains_key(&self.name.to_string())) {
            Some(outcome) => (outcome == Outcome::Unknown || own != Outcome::Unknown).then_some(own == outcome),
            None => checked
                .covers(&self.name)
                .then(|| counted(report).any(|it| self.name.names(it.code, it.rule.as_deref()))),
        }
    }
}

fn percentage(text: &str) -> Option<f64> {
    text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent))
}

impl FromStr for RateLimit {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let (name, percent) = text.split_once('=').ok_or("expected CODE=PERCENT, such as DEAD_AIR=5")?;
        Ok(Self { name: name.into(), percent: percentage(percent).ok_or("the percentage must be from 0 to 100")? })
    }
}

impl FromStr for LatencyLimit {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let form = "expected MEASURE:pNN=MS, such as first_audible_response:p95=1500";
        let (name, (rank, ms)) =
            text.split_once(":p").and_then(|(name, rest)| Some((name, rest.split_once('=')?))).ok_or(form)?;
        let measure = Measure::deserialize(serde_json::Value::from(name)).map_err(|error| error.to_string())?;
        let most_ms = ms.trim_end_matches("ms").parse::<u32>().map_err(|_| form)?.into();
        Ok(Self { measure, percentile: percentage(rank).ok_or(form)?, most_ms })
    }
}

pub struct Limits {
    /// With the calls that have the code, and those checked for it.
    rates: Vec<(RateLimit, usize, usize)>,
    /// With the samples, and the calls that gave any.
    latencies: Vec<(LatencyLimit, Vec<f64>, usize)>,
}

pub struct LimitVerdict {
    pub name: String,
    pub figures: String,
    pub holds: bool,
}

impl Limits {
    pub fn new(rates: &[RateLimit], latencies: &[LatencyLimit]) -> Self {
        Self {
            rates: rates.iter().map(|limit| (limit.clone(), 0, 0)).collect(),
            latencies: latencies.iter().map(|&limit| (limit, Vec::new(), 0)).collect(),
        }
    }

    pub fn add(&mut self, report: &Report) {
        let own = Checked::of(report);
        for (limit, with, checked) in &mut self.rates {
            let has_it = limit.applies_to(report, &own);
            *checked += usize::from(has_it.is_some());
            *with += usize::from(has_it == Some(true));
        }
        for (limit, samples_ms, calls) in &mut self.latencies {
            let own = report.latency.get(&limit.measure).map_or(&[][..], |latency| &latency.samples);
            samples_ms.extend(own.iter().map(|sample| sample.len_ms() as f64));
            *calls += usize::from(!own.is_empty());
        }
    }

    /// A limit that no call could be checked against holds only with `allow_unavailable`.
    pub fn verdicts(self, allow_unavailable: bool) -> Vec<LimitVerdict> {
        let verdict = |name: String, measured: Option<(bool, String)>| {
            let (holds, figures) = measured.unwrap_or((allow_unavailable, "not checked on any call".to_owned()));
            LimitVerdict { name, figures, holds }
        };
        let rates = self.rates.into_iter().map(|(limit, with, checked)| {
            let percent = (checked > 0).then(|| with as f64 * 100.0 / checked as f64);
            let measured = percent.map(|percent| {
                (percent <= limit.percent, format!("{percent:.1}%, {with} of {} checked", count(checked, "call")))
            });
            verdict(format!("{} at most {}%", limit.name, limit.percent), measured)
        });
        let latencies = self.latencies.into_iter().map(|(limit, mut samples_ms, calls)| {
            samples_ms.sort_by(f64::total_cmp);
            let figures =
                |ms: f64| format!("{ms:.0} ms over {} in {}", count(samples_ms.len(), "sample"), count(calls, "call"));
            let measured = percentile(&samples_ms, limit.percentile).map(|ms| (ms <= limit.most_ms, figures(ms)));
            verdict(format!("{} p{} at most {} ms", word(&limit.measure), limit.percentile, limit.most_ms), measured)
        });
        rates.chain(latencies).collect()
    }
}
