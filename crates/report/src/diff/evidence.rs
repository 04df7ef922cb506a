//! What the later calls lack that the earlier ones had. A fault that can no longer be seen must not pass for one that
//! is gone.

use std::collections::{BTreeMap, BTreeSet};

use earwitness_analysis::diagnosis::GapKind;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::code::FindingName;
use earwitness_model::text::count;
use serde::Serialize;

use super::pairing::{Grouped, Pairing};
use super::{Sides, rates, rules};
use crate::stats::chance::Share;
use crate::stats::digest::CallDigest;

/// Evidence that this much more of the later side lacks is lost, however few the calls. Chance gives a rise of a half
/// too often between sides of five or six.
const LARGE_RISE: f64 = 0.75;
/// A rise from this size on counts when chance does not explain it. A smaller one leaves enough calls to judge by.
const LEAST_RISE: f64 = 0.1;
/// The many checks go missing together, for a handful of causes, so this keeps false alarms to a few in a thousand.
const RISK: f64 = 0.002;
const NAMED_CHECKS: usize = 3;

/// Something that many more of the later calls lack.
#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    /// Worded to follow "calls": "had no recording".
    pub lack: String,
    #[serde(flatten)]
    pub calls: Sides<Share>,
}

/// A gap in the recordings is given alone, since it is why checks did not run.
pub fn losses(pairing: &Pairing) -> Vec<Loss> {
    let of_recordings = of_gaps(pairing);
    if !of_recordings.is_empty() {
        return of_recordings;
    }
    let of_checks = of_checks(pairing);
    let of_outcome = of_checks.is_empty().then(|| {
        let is_unknown = pairing.grouped(|place| Some(pairing.calls[place].outcome == Outcome::Unknown));
        rise(&is_unknown).map(|calls| Loss { lack: "had no known outcome".to_owned(), calls })
    });
    of_checks.into_iter().chain(of_outcome.flatten()).chain(of_grades(pairing)).collect()
}

/// The kinds of gap that at least half the calls of a side have.
pub fn common_gaps(calls: &[&CallDigest]) -> Vec<GapKind> {
    let is_common = |gap: &GapKind| calls.iter().filter(|call| call.gaps.contains(gap)).count() * 2 >= calls.len();
    gaps_in(calls).into_iter().filter(is_common).collect()
}

fn gaps_in(calls: &[&CallDigest]) -> BTreeSet<GapKind> {
    calls.iter().flat_map(|call| call.gaps.iter().copied()).collect()
}

/// Any scenario can have a sound recording, so the calls with no counterpart count too.
fn of_gaps(pairing: &Pairing) -> Vec<Loss> {
    let loss = |gap: GapKind| {
        let has_it = pairing.sides().map(|side| side.iter().map(|call| call.gaps.contains(&gap)).collect());
        Some(Loss { lack: format!("had {}", gap.words()), calls: rise(&Grouped::of_two(has_it))? })
    };
    gaps_in(&pairing.calls).into_iter().filter_map(loss).collect()
}

fn of_checks(pairing: &Pairing) -> Vec<Loss> {
    let Sides { before, after } = pairing.sides();
    let names: BTreeSet<&FindingName> = after.iter().flat_map(|call| &call.checked.lacking).collect();
    let is_comparable = |name: &&FindingName| match name {
        FindingName::Rule(id) => {
            before.iter().any(|call| call.checked.covers(name)) && !rules::is_reworded(pairing, id)
        }
        _ => true,
    };
    let mut by_calls: BTreeMap<[usize; 2], (Sides<Share>, Vec<String>)> = BTreeMap::new();
    for name in names.into_iter().filter(is_comparable) {
        if let Some(calls) = rise(&pairing.grouped(|place| Some(pairing.calls[place].checked.lacking.contains(name)))) {
            let (_, alike) = by_calls.entry([calls.after.count, calls.before.count]).or_insert((calls, Vec::new()));
            alike.push(name.to_string());
        }
    }
    let loss = |(calls, names): (Sides<Share>, Vec<String>)| {
        let (named, others) = names.split_at(names.len().min(NAMED_CHECKS));
        let rest = if others.is_empty() { String::new() } else { format!(" or {}", count(others.len(), "other")) };
        Loss { lack: format!("could not be checked for {}{rest}", named.join(", ")), calls }
    };
    by_calls.into_values().rev().map(loss).collect()
}

fn of_grades(pairing: &Pairing) -> Vec<Loss> {
    let earlier = pairing.sides().before;
    let names: BTreeSet<&String> = earlier.iter().flat_map(|call| &call.grades).map(|(name, _)| name).collect();
    let loss = |name: &String| {
        let lacks_it = |place: usize| Some(pairing.calls[place].grades.iter().all(|(own, _)| own != name));
        Some(Loss { lack: format!("had no grade {name}"), calls: rise(&pairing.grouped(lacks_it))? })
    };
    names.into_iter().filter_map(loss).collect()
}

/// The calls that lack something, when that is so much more of the later side that it is lost.
fn rise(lacking: &Grouped<bool>) -> Option<Sides<Share>> {
    let change = rates::compare(String::new(), lacking);
    let rise = change.change? / 100.0;
    let is_clear = change.test.is_some_and(|test| test.p <= RISK);
    (rise >= LARGE_RISE || (rise >= LEAST_RISE && is_clear)).then_some(change.figures)
}
