//! The calls whose scenario the other side lacks. Pairs cannot show them, and a new scenario that fails is still news.

use std::collections::{BTreeMap, BTreeSet};

use earwitness_analysis::checks::Severity;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::code::FindingName;
use serde::Serialize;

use super::pairing::{Grouped, Pairing};
use super::{Change, Sides, rates};
use crate::stats::chance::Share;
use crate::stats::digest::CallDigest;

/// The calls of one side that have no counterpart.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Unpaired {
    /// Those that have an error, or whose request was not done.
    pub failed: Share,
    pub commonest_error: Option<String>,
}

impl Unpaired {
    /// `reworded` are the ids of the rules that are not counted.
    pub fn of(calls: &[&CallDigest], reworded: &[String]) -> Self {
        let mut calls_with: BTreeMap<FindingName, usize> = BTreeMap::new();
        for error in calls.iter().flat_map(|call| errors(call, reworded)) {
            *calls_with.entry(error).or_default() += 1;
        }
        Self {
            failed: calls.iter().map(|call| has_failed(call, reworded)).collect(),
            commonest_error: calls_with.into_iter().max_by_key(|(_, calls)| *calls).map(|(name, _)| name.to_string()),
        }
    }
}

/// Tests the new scenarios against all the earlier calls. `None` unless they fail more, since easy ones prove no fix.
pub fn new_failures(pairing: &Pairing, reworded: &[String]) -> Option<Change<Share>> {
    let new = pairing.unpaired().after;
    let sides = Sides { before: pairing.sides().before, after: &new[..] };
    let failed = sides.map(|side| side.iter().map(|call| has_failed(call, reworded)).collect());
    let change = rates::compare("failures in new scenarios".to_owned(), &Grouped::of_two(failed));
    change.change.is_some_and(|points| points > 0.0).then_some(change)
}

fn has_failed(call: &CallDigest, reworded: &[String]) -> bool {
    call.outcome == Outcome::NotDone || !errors(call, reworded).is_empty()
}

fn errors(call: &CallDigest, reworded: &[String]) -> BTreeSet<FindingName> {
    let errors = call.cases.iter().filter(|case| case.stands() && case.severity == Severity::Error);
    let counted = errors.filter(|case| case.rule.as_ref().is_none_or(|id| !reworded.contains(id)));
    counted.map(|case| FindingName::of(case.code, case.rule.as_deref())).collect()
}
