//! Whether a tool does what some words name.

use super::toolbox::{Data, Tool};
use crate::wording::{ACCOUNT, CHANGE, Deed, NOTE, Names, UNDO};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It might do it, and is believed to unless the agent had a tool that fits better.
    Loose,
    Exact,
}

/// How well a write does `deed`, judged also by one call's `data` when given.
pub fn fit(deed: &Deed, tool: &Tool, data: Option<&Data>) -> Fit {
    let does = &tool.deed;
    let shared: Names = deed.actions.iter().filter(|action| does.actions.contains(*action)).copied().collect();
    let same_thing = !deed.things.is_disjoint(&does.things);
    let in_arguments = data.is_some_and(|data| !deed.things.is_disjoint(&data.arguments.things));
    if data.is_some_and(|data| !deed.actions.is_disjoint(&data.arguments.actions)) {
        return Fit::Exact;
    }
    if !shared.is_empty() {
        let (ours, theirs) = (&deed.things - &shared, &does.things - &shared);
        // "Sent you a message" may be a text or a note, so its noun rules out neither.
        let agree = deed.actions.len() > 1 || ours.is_empty() || theirs.is_empty() || !ours.is_disjoint(&theirs);
        return if agree || (in_arguments && shared.contains(CHANGE)) { Fit::Exact } else { Fit::Loose };
    }
    if deed.actions.is_empty() {
        return if same_thing || in_arguments { Fit::Exact } else { Fit::Loose };
    }
    let (changes, undoes) = (deed.actions.contains(CHANGE), deed.actions.contains(UNDO));
    // A booking that was moved is still booked.
    if does.actions.contains(CHANGE) && !changes && !undoes && !deed.actions.is_disjoint(&does.things) {
        return Fit::Exact;
    }
    let vague = does.actions.is_empty() && (same_thing || does.things.is_empty());
    let related = changes && !does.actions.contains(UNDO) && (same_thing || in_arguments || deed.things.is_empty());
    let noted = in_arguments && deed.things.contains(NOTE);
    let side_effect = |names: &Names| !deed.actions.is_disjoint(names) && !changes;
    let hinted = side_effect(&tool.hints)
        || data.is_some_and(|data| side_effect(&data.result.actions) || (!undoes && side_effect(&data.result.things)));
    if vague
        || related
        || noted
        || (hinted && !does.actions.contains(UNDO))
        || (hinted && deed.actions.is_disjoint(&does.things))
    {
        Fit::Loose
    } else {
        Fit::No
    }
}

/// Whether either tool could stand in for the other.
pub fn equivalent(one: &Tool, other: &Tool) -> bool {
    let alike = || match (one.may_write(), other.may_write()) {
        (true, true) => !one.deed.actions.is_disjoint(&other.deed.actions) && fit(&one.deed, other, None) == Fit::Exact,
        (false, false) => !one.deed.things.is_disjoint(&other.deed.things),
        _ => false,
    };
    one.name == other.name || alike()
}

/// Whether a read could show what came of `deed`.
pub fn could_show(read: &Tool, deed: &Deed) -> bool {
    let shows = &read.deed.things;
    shows.is_empty() || shows.contains(ACCOUNT) || !shows.is_disjoint(&deed.things) || !shows.is_disjoint(&deed.actions)
}
