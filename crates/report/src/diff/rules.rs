//! Which calls can be compared under one of the user's rules. A rule that was reworded between the sides would show the
//! change in the rule as a change in the agent.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Sides;
use super::pairing::Pairing;
use crate::stats::digest::CallDigest;

/// The ids of the rules that say nothing of a change.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UncomparedRules {
    pub reworded: Vec<String>,
    /// Those that no later call kept or broke.
    pub untested: Vec<String>,
}

impl UncomparedRules {
    pub(super) fn of(pairing: &Pairing) -> Self {
        let ids: BTreeSet<&String> =
            pairing.calls.iter().flat_map(|call| call.rule_versions.keys().chain(&call.checked.rules)).collect();
        let (reworded, mut untested): (Vec<String>, Vec<String>) =
            ids.into_iter().cloned().partition(|id| is_reworded(pairing, id));
        untested.retain(|id| !pairing.sides().after.iter().any(|call| call.checked.rules.contains(id)));
        Self { reworded, untested }
    }
}

/// The versions of the rule that only one side was held to. A report that gives no version is taken to fit any.
pub fn one_sided_versions<'a>(pairing: &Pairing<'a>, id: &str) -> BTreeSet<&'a String> {
    let Sides { before, after } = pairing.sides().map(|side| versions(side, id));
    if before.is_empty() || after.is_empty() {
        return BTreeSet::new();
    }
    before.symmetric_difference(&after).copied().collect()
}

/// Folders may each have a rule of their own under one id, so this holds only when the sides share no version.
pub fn is_reworded(pairing: &Pairing, id: &str) -> bool {
    let Sides { before, after } = pairing.sides().map(|side| versions(side, id));
    !before.is_empty() && !after.is_empty() && before.is_disjoint(&after)
}

fn versions<'a>(calls: &[&'a CallDigest], id: &str) -> BTreeSet<&'a String> {
    calls.iter().filter_map(|call| call.rule_versions.get(id)).collect()
}
