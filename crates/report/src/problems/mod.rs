//! Many calls' findings as a few problems, the most harmful first.
//!
//! `key` groups the findings, `contrast` finds what sets a problem's cases apart, `listening` orders them for a
//! listener, and `words` and `write` put the result into words.

mod contrast;
pub mod key;
mod listening;
#[cfg(test)]
mod tests;
mod trend;
mod waits;
pub mod words;
pub mod write;

use std::collections::{BTreeMap, BTreeSet};

pub use contrast::Contrast;
use earwitness_analysis::checks;
use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::Harm;
use jiff::civil::Date;
use key::CaseOf;
pub use key::ProblemKey;
pub use listening::{Confirmation, Example, ExampleKind};
use serde::Serialize;
use trend::{last_days, shares_by_day};
pub use waits::{MedianWait, Waits};

use crate::stats::chance::Share;
use crate::stats::digest::CallDigest;
use crate::stats::grouping::NO_VALUE;
use crate::stats::outcomes::Outcomes;
use crate::stats::overview::Overview;

/// What a call with such a finding is taken to cost, in seconds, beside the time that its caller lost.
const ERROR_COST_S: f64 = 300.0;
const UNSERVED_COST_S: f64 = 200.0;
const WARNING_COST_S: f64 = 30.0;
const INFO_COST_S: f64 = 1.0;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Problems {
    pub schema: &'static str,
    pub calls: usize,
    pub outcomes: Outcomes,
    /// Those with an error or a warning that stands.
    pub calls_with_problems: usize,
    pub not_checked: Vec<Unchecked>,
    pub overview: Overview,
    /// The label given to `--by`, and the overview of the calls with each of its values.
    pub by: Option<String>,
    pub groups: BTreeMap<String, Overview>,
    /// The days of each problem's `by_day`, in local time. There are none unless the calls span several.
    pub days: Vec<Date>,
    pub problems: Vec<Problem>,
}

/// A check or a rule that lacked its evidence in some calls. Its problems may be larger than they look, or unseen.
#[derive(Clone, Debug, Serialize)]
pub struct Unchecked {
    pub name: String,
    pub calls: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub title: String,
    #[serde(flatten)]
    pub key: ProblemKey,
    pub severity: Severity,
    /// The calls that have it, of those checked for it.
    pub calls: Share,
    pub cases: usize,
    /// Null for a fault whose cost in time cannot be measured.
    pub time_lost_ms: Option<i64>,
    pub heard: Confirmation,
    /// What the problems are ranked by.
    pub harm: f64,
    pub in_common: Vec<Contrast>,
    pub waits: Option<Waits>,
    /// `calls` for each value of `--by`.
    pub by: BTreeMap<String, Share>,
    /// `calls` for each of the `days`.
    pub by_day: Vec<Share>,
    pub fix: String,
    pub examples: Vec<Example>,
    /// Every case, those already heard too, in the order in which to listen to them. Only for listening.
    #[serde(skip)]
    pub listening_order: Vec<Example>,
}

#[derive(Clone, Copy)]
struct Wanted<'a> {
    by: Option<&'a str>,
    every_case: bool,
    days: &'a [Date],
}

impl Problems {
    /// Examples know their calls by their places in `calls`. The order of `calls` changes nothing else.
    pub fn of(calls: &[&CallDigest], by: Option<&str>) -> Self {
        Self::with(calls, Wanted { by, every_case: false, days: &last_days(calls) })
    }

    /// With each problem's `listening_order`, which takes memory for every case.
    pub fn for_listening(calls: &[&CallDigest]) -> Self {
        Self::with(calls, Wanted { by: None, every_case: true, days: &last_days(calls) })
    }

    fn with(calls: &[&CallDigest], wanted: Wanted) -> Self {
        let mut places: Vec<usize> = (0..calls.len()).collect();
        places.sort_by(|&one, &other| calls[one].order(calls[other]));
        let sorted: Vec<&CallDigest> = places.iter().map(|&place| calls[place]).collect();
        let groups = key::group(&sorted).into_iter();
        let mut problems: Vec<_> =
            groups.filter_map(|(key, cases)| Problem::of(key, &cases, &sorted, wanted)).collect();
        for problem in &mut problems {
            let examples = problem.examples.iter_mut().chain(&mut problem.listening_order);
            examples.for_each(|example| example.call = places[example.call]);
        }
        // No number of slow replies comes before a caller who was not served, unless listeners mostly reject that.
        let tier = |problem: &Problem| match Harm::of(problem.key.code, problem.severity) {
            Harm::Error | Harm::Unserved if problem.heard.rejected <= problem.heard.confirmed => Harm::Unserved,
            Harm::None => Harm::None,
            _ => Harm::Friction,
        };
        let rank = |problem: &Problem| (tier(problem), problem.harm);
        problems.sort_by(|one, other| rank(other).partial_cmp(&rank(one)).unwrap_or(std::cmp::Ordering::Equal));
        let overview = Overview::of(sorted.iter().copied());
        Self {
            schema: "earwitness.problems/1",
            calls: calls.len(),
            outcomes: overview.outcomes.clone(),
            calls_with_problems: overview.with_faults,
            not_checked: unchecked(calls),
            overview,
            by: wanted.by.map(str::to_owned),
            groups: wanted.by.map(|label| overviews_by(label, &sorted)).unwrap_or_default(),
            days: wanted.days.to_vec(),
            problems,
        }
    }
}

impl Problem {
    /// `None` when listeners have rejected every case.
    fn of(key: ProblemKey, all: &[CaseOf], calls: &[&CallDigest], wanted: Wanted) -> Option<Self> {
        let cases: Vec<CaseOf> = all.iter().copied().filter(|it| it.case.stands()).collect();
        let severity = cases.iter().map(|it| it.case.severity).max()?;
        let affected: BTreeSet<usize> = cases.iter().map(|it| it.call).collect();
        let name = key.finding_name();
        let was_checked = |&call: &usize| calls[call].checked.covers(&name) || affected.contains(&call);
        let checked = (0..calls.len()).filter(was_checked).map(|call| (calls[call], affected.contains(&call)));
        let checked: Vec<(&CallDigest, bool)> = checked.collect();
        let time_lost_ms = cases.iter().map(|it| it.case.time_lost_ms()).sum();
        let heard = Confirmation::of(all.iter().map(|it| it.case.review));
        let fix = commonest_fix(&cases)?;
        let order = listening::order(all, &fix, calls);
        let turns = contrast::Turns { key: &key, cases: &cases, calls, checked: &checked };
        Some(Self {
            title: format!("{}: {}", checks::of(key.code).title, key.title()),
            severity,
            calls: Share { count: affected.len(), of: checked.len() },
            cases: cases.len(),
            time_lost_ms,
            harm: harm(&cases, time_lost_ms, heard),
            heard,
            in_common: contrast::find(&turns),
            waits: Waits::of(&turns),
            by: wanted.by.map(|label| shares_by(label, &checked)).unwrap_or_default(),
            by_day: shares_by_day(wanted.days, &checked),
            fix,
            examples: listening::examples(&order, calls),
            listening_order: if wanted.every_case { listening::all(&order, calls) } else { Vec::new() },
            key,
        })
    }
}

/// The cost in seconds, reduced as far as listeners have rejected its cases.
fn harm(cases: &[CaseOf], time_lost_ms: Option<i64>, heard: Confirmation) -> f64 {
    // Each call costs as much as its own worst case, so one error does not make errors of a hundred slow replies.
    let cost_of_call_s = |cases: &[CaseOf]| match cases.iter().map(|it| Harm::of(it.case.code, it.case.severity)).max()
    {
        Some(Harm::Error) => ERROR_COST_S,
        Some(Harm::Unserved) => UNSERVED_COST_S,
        Some(Harm::Friction | Harm::SlowReply) => WARNING_COST_S,
        Some(Harm::None) | None => INFO_COST_S,
    };
    let cost_s: f64 = cases.chunk_by(|one, next| one.call == next.call).map(cost_of_call_s).sum();
    // It starts from one confirmation, so that an unheard problem has its full weight and one rejection is not all.
    let belief = (heard.confirmed + 1) as f64 / (heard.confirmed + heard.rejected + 1) as f64;
    ((cost_s + time_lost_ms.unwrap_or(0) as f64 / 1000.0) * belief * 10.0).round() / 10.0
}

fn shares_by(label: &str, checked: &[(&CallDigest, bool)]) -> BTreeMap<String, Share> {
    let mut shares: BTreeMap<String, Share> = BTreeMap::new();
    for &(call, has_it) in checked {
        shares.entry(value_of(label, call)).or_default().add(has_it);
    }
    shares
}

fn overviews_by(label: &str, calls: &[&CallDigest]) -> BTreeMap<String, Overview> {
    let mut groups: BTreeMap<String, Vec<&CallDigest>> = BTreeMap::new();
    for call in calls {
        groups.entry(value_of(label, call)).or_default().push(call);
    }
    groups.into_iter().map(|(value, calls)| (value, Overview::of(calls))).collect()
}

fn value_of(label: &str, call: &CallDigest) -> String {
    call.labels.get(label).map_or(NO_VALUE, String::as_str).to_owned()
}

/// Of the stage that is most often to blame, since its advice may be split between several tools.
fn commonest_fix(cases: &[CaseOf]) -> Option<String> {
    let stage = commonest(cases.iter().map(|it| it.case.stage))?;
    commonest(cases.iter().filter(|it| it.case.stage == stage).map(|it| &it.case.fix)).cloned()
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}

fn unchecked(calls: &[&CallDigest]) -> Vec<Unchecked> {
    let mut counts = BTreeMap::new();
    for name in calls.iter().flat_map(|call| &call.checked.lacking) {
        *counts.entry(name).or_default() += 1;
    }
    counts.into_iter().map(|(name, calls)| Unchecked { name: name.to_string(), calls }).collect()
}
