//! Matches the calls of the two sides by scenario, so that a change in the mix of scenarios is not taken for a change in
//! the agent.

use std::collections::BTreeMap;

use earwitness_model::call::{REPLAY_OF, SCENARIO_LABELS};
use serde::Serialize;

use super::{Sides, Test};
use crate::stats::digest::CallDigest;

const SESSION_ID: &str = "session_id";

pub struct Pairing<'a> {
    /// Those before, then those after.
    pub calls: Vec<&'a CallDigest>,
    earlier_calls: usize,
    /// The calls that are compared with each other, as places in `calls`. Those with no counterpart form the last group.
    groups: Vec<Sides<Vec<usize>>>,
    pub paired: Option<Paired>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Paired {
    pub by: &'static str,
    pub scenarios: usize,
    /// The calls whose scenario the other side lacks. They are compared with each other, if both sides have some.
    pub unpaired: Sides<usize>,
}

/// One value for each call, in the groups that have a value on both sides.
pub struct Grouped<T> {
    pub groups: Vec<Sides<Vec<T>>>,
    /// The values that the figures shown are made from: those of `groups`, or all when no group has both sides.
    pub all: Sides<Vec<T>>,
}

impl<'a> Pairing<'a> {
    pub fn of(sides: &Sides<Vec<&'a CallDigest>>) -> Self {
        let calls = [&sides.before[..], &sides.after[..]].concat();
        let places =
            Sides { before: 0..sides.before.len(), after: sides.before.len()..calls.len() }.map(Vec::from_iter);
        let earlier_calls = sides.before.len();
        match SCENARIO_LABELS.into_iter().chain([SESSION_ID]).find_map(|key| by_scenario(key, &calls, &places)) {
            Some((groups, paired)) => Self { calls, earlier_calls, groups, paired: Some(paired) },
            None => Self { calls, earlier_calls, groups: vec![places], paired: None },
        }
    }

    pub fn sides(&self) -> Sides<&[&'a CallDigest]> {
        let (before, after) = self.calls.split_at(self.earlier_calls);
        Sides { before, after }
    }

    /// The calls with no counterpart; none when the sides are compared as two groups.
    pub fn unpaired(&self) -> Sides<Vec<&'a CallDigest>> {
        let Some(places) = self.paired.and(self.groups.last()) else { return Sides::default() };
        places.each().map(|side| side.iter().map(|&place| self.calls[place]).collect())
    }

    /// `value` takes a place in `calls`, and gives `None` for a call that cannot tell.
    pub fn grouped<T: Copy>(&self, value: impl Fn(usize) -> Option<T>) -> Grouped<T> {
        let values = |places: &Vec<usize>| places.iter().filter_map(|&place| value(place)).collect::<Vec<T>>();
        let (groups, one_sided): (Vec<_>, Vec<_>) =
            self.groups.iter().map(|group| group.each().map(values)).partition(has_both_sides);
        let shown = if groups.is_empty() { &one_sided } else { &groups };
        let all = Sides {
            before: shown.iter().flat_map(|group| group.before.clone()).collect(),
            after: shown.iter().flat_map(|group| group.after.clone()).collect(),
        };
        Grouped { groups, all }
    }
}

impl<T> Grouped<T> {
    /// With no regard to scenarios.
    pub fn of_two(all: Sides<Vec<T>>) -> Self
    where
        T: Clone,
    {
        Self { groups: Some(all.clone()).filter(has_both_sides).into_iter().collect(), all }
    }

    /// A few pairs can show little as pairs. When every scenario has as many calls before as after, the mix cannot
    /// mislead, so the sides are also tested as two groups, and each of the two tests gets half the risk.
    pub fn test(&self, test: impl Fn(&[Sides<Vec<T>>]) -> Test) -> Option<Test> {
        let as_paired = (!self.groups.is_empty()).then(|| test(&self.groups))?;
        if self.groups.len() == 1 || self.groups.iter().any(|group| group.before.len() != group.after.len()) {
            return Some(as_paired);
        }
        let as_groups = test(std::slice::from_ref(&self.all));
        Some(Test { p: 2.0 * as_paired.p.min(as_groups.p), least_p: 2.0 * as_paired.least_p.min(as_groups.least_p) })
    }
}

fn has_both_sides<T>(group: &Sides<Vec<T>>) -> bool {
    !group.before.is_empty() && !group.after.is_empty()
}

fn scenario<'a>(call: &'a CallDigest, key: &str) -> Option<&'a String> {
    if key == SESSION_ID { call.labels.get(REPLAY_OF).or(Some(&call.session_id)) } else { call.labels.get(key) }
}

/// `None` unless at least half the calls of one side have a counterpart. Ids such as `call-1` may agree by accident, so
/// with those it takes half of each side.
fn by_scenario(
    key: &'static str,
    calls: &[&CallDigest],
    places: &Sides<Vec<usize>>,
) -> Option<(Vec<Sides<Vec<usize>>>, Paired)> {
    let mut scenarios: BTreeMap<Option<&String>, Sides<Vec<usize>>> = BTreeMap::new();
    for &place in &places.before {
        scenarios.entry(scenario(calls[place], key)).or_default().before.push(place);
    }
    for &place in &places.after {
        scenarios.entry(scenario(calls[place], key)).or_default().after.push(place);
    }
    let (mut groups, mut unpaired) = (Vec::new(), Sides::<Vec<usize>>::default());
    for (name, group) in scenarios {
        if name.is_some() && has_both_sides(&group) {
            groups.push(group);
        } else {
            unpaired.before.extend(group.before);
            unpaired.after.extend(group.after);
        }
    }
    let paired = Paired { by: key, scenarios: groups.len(), unpaired: unpaired.each().map(Vec::len) };
    let sides = [(paired.unpaired.before, places.before.len()), (paired.unpaired.after, places.after.len())];
    let mostly_paired = sides.into_iter().filter(|(unpaired, all)| unpaired * 2 <= *all).count();
    let is_worth_it = mostly_paired == 2 || (mostly_paired == 1 && key != SESSION_ID);
    groups.push(unpaired);
    is_worth_it.then_some((groups, paired))
}
