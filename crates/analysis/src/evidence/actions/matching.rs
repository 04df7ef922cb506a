//! How well a tool does what some words name.

use super::tool::{Purpose, Tool};
use crate::wording::{ACCOUNT, ACTIVATE, BLOCK, CHANGE, Meaning, Names, STANDING, UNDO};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Unlike,
    /// It might do it, and is believed to unless the agent had a tool that is more like it.
    Possible,
    Likely,
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionMatch {
    Same,
    /// One may be another word for the other: "moved" for a new booking, "issued" for a sending.
    Compatible,
    Different,
    /// One takes back what the other does.
    Opposed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ThingMatch {
    Same,
    /// One side names none.
    Unstated,
    Different,
}

pub fn likeness(said: &Meaning, done: &Meaning) -> Likeness {
    match (compare_actions(said, done), compare_things(said, done)) {
        (ActionMatch::Same, ThingMatch::Same) => Likeness::Exact,
        (ActionMatch::Same, ThingMatch::Unstated) | (ActionMatch::Compatible, ThingMatch::Same) => Likeness::Likely,
        (ActionMatch::Same | ActionMatch::Compatible, _) => Likeness::Possible,
        (ActionMatch::Different | ActionMatch::Opposed, _) => Likeness::Unlike,
    }
}

pub fn compare_actions(said: &Meaning, done: &Meaning) -> ActionMatch {
    let only = |meaning: &Meaning, action| meaning.actions.iter().eq([action]);
    let either = |test: &dyn Fn(&Meaning, &Meaning) -> bool| test(said, done) || test(done, said);
    if !said.actions.is_disjoint(&done.actions) {
        ActionMatch::Same
    } else if said.actions.is_empty() {
        ActionMatch::Compatible
    } else if done.does(UNDO) || either(&|one, other| one.does(BLOCK) && other.does(ACTIVATE)) {
        ActionMatch::Opposed
    } else if done.actions.is_empty() || (said.does_any(&STANDING) && done.does_any(&STANDING)) {
        ActionMatch::Compatible
    } else if only(said, UNDO) {
        ActionMatch::Opposed
    } else if said.does(CHANGE)
        || (done.does(CHANGE) && said.does_any(&STANDING) && !said.actions.is_disjoint(&done.things))
    {
        // A booking that was moved is still booked.
        ActionMatch::Compatible
    } else {
        ActionMatch::Different
    }
}

fn compare_things(said: &Meaning, done: &Meaning) -> ThingMatch {
    // "Sent you a message" may be a text or a note, so a noun that only repeats the action rules out nothing.
    let repeated: Names =
        (&said.actions & &done.actions).into_iter().filter(|action| !STANDING.contains(&action.as_str())).collect();
    let (ours, theirs) = (&said.things - &repeated, &done.things - &repeated);
    if !ours.is_disjoint(&theirs) {
        ThingMatch::Same
    } else if ours.is_empty()
        || theirs.is_empty()
        || (said.actions.len() > 1 && !said.does(CHANGE) && !repeated.is_empty())
    {
        ThingMatch::Unstated
    } else {
        ThingMatch::Different
    }
}

/// Whether either tool could stand in for the other: the same action on the same kind of thing.
pub fn equivalent(one: &Tool, other: &Tool) -> bool {
    if one.name == other.name || (one.purpose == other.purpose && one.purpose == Purpose::HandOver) {
        return true;
    }
    if one.may_write() && other.may_write() {
        let (ours, theirs) = (&one.meaning.things, &other.meaning.things);
        let is_same_thing = ours.is_subset(theirs) || theirs.is_subset(ours);
        // Anything at all can be changed, so two changes must also share a word.
        let is_other_change = one.meaning.does(CHANGE) && one.name_stems.is_disjoint(&other.name_stems);
        return is_same_thing && !is_other_change && compare_actions(&one.meaning, &other.meaning) == ActionMatch::Same;
    }
    one.is_lookup() && other.is_lookup() && !one.meaning.things.is_disjoint(&other.meaning.things)
}

/// Whether a lookup could show what came of `done`.
pub fn could_show(lookup: &Tool, done: &Meaning) -> bool {
    let shows = &lookup.meaning.things;
    let names_no_listed_thing = shows.is_subset(&lookup.other_words);
    names_no_listed_thing
        || shows.contains(ACCOUNT)
        || !shows.is_disjoint(&done.things)
        || !shows.is_disjoint(&done.actions)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `actions / things`.
    fn meaning(text: &str) -> Meaning {
        let (actions, things) = text.split_once('/').unwrap();
        let names = |text: &str| text.split_whitespace().map(str::to_owned).collect();
        Meaning { actions: names(actions), things: names(things) }
    }

    #[test]
    fn the_action_and_the_thing_both_count() {
        for (said, done, expected) in [
            ("change / address", "change / address order", Likeness::Exact),
            ("undo /", "undo / order", Likeness::Likely),
            ("/ voucher", "send / voucher", Likeness::Likely),
            ("change / address", "change / pay", Likeness::Possible),
            ("book / book", "undo / book", Likeness::Unlike),
            ("refund / order", "send / order", Likeness::Unlike),
        ] {
            assert_eq!(likeness(&meaning(said), &meaning(done)), expected, "{said} by {done}");
        }
    }
}
