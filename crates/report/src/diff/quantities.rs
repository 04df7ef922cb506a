//! What is compared: each problem, rule, grade and timing that any call has.

use std::collections::{BTreeMap, BTreeSet};

use earwitness_analysis::checks::{Code, Severity};
use earwitness_analysis::diagnosis::GapKind;
use earwitness_analysis::evidence::service::Outcome;

use super::pairing::Pairing;
use super::{Change, Median, rates, rules, times};
use crate::problems::key::{self, CaseOf, ProblemKey};
use crate::stats::chance::Share;
use crate::stats::digest::Timing;

/// The places of the calls that have something.
type Affected = BTreeSet<usize>;

/// The findings are grouped over both sides together, so that a problem is the same thing on each.
pub fn problems_and_rules(pairing: &Pairing) -> (Vec<Change<Share>>, Vec<Change<Share>>) {
    let mut by_code: BTreeMap<ProblemKey, Vec<(ProblemKey, Affected)>> = BTreeMap::new();
    for id in pairing.calls.iter().flat_map(|call| &call.checked.rules).collect::<BTreeSet<_>>() {
        by_code.insert(ProblemKey::whole(Code::RuleBroken, Some(id.clone())), Vec::new());
    }
    for (key, cases) in key::group(&pairing.calls) {
        // An info is no fault, unless the user made a rule of it.
        let counts = |it: &&CaseOf| it.case.stands() && (it.case.severity > Severity::Info || key.rule.is_some());
        let affected: Affected = cases.iter().filter(counts).map(|it| it.call).collect();
        if !affected.is_empty() {
            by_code.entry(ProblemKey::whole(key.code, key.rule.clone())).or_default().push((key, affected));
        }
    }
    let (mut problems, mut rules) =
        (not_done(pairing).into_iter().chain(any_error(pairing)).collect::<Vec<_>>(), Vec::new());
    for (whole, parts) in by_code {
        let in_all: Affected = parts.iter().flat_map(|(_, affected)| affected).copied().collect();
        if whole.rule.is_some() {
            rules.push(of_problem(pairing, whole.title(), whole, &in_all));
            continue;
        }
        // A fault may move between stages or states and be no rarer, so its code is compared as a whole too.
        if parts.len() > 1 {
            problems.push(of_problem(pairing, format!("{} of any kind", whole.code), whole, &in_all));
        }
        problems.extend(parts.into_iter().map(|(key, affected)| of_problem(pairing, key.title(), key, &affected)));
    }
    // Its cases may all be in calls that were left out.
    problems.retain(|change| change.figures.before.count + change.figures.after.count > 0);
    (problems, rules)
}

fn of_problem(pairing: &Pairing, name: String, key: ProblemKey, affected: &Affected) -> Change<Share> {
    let finding = key.finding_name();
    let one_sided = key.rule.as_ref().map(|id| rules::one_sided_versions(pairing, id)).unwrap_or_default();
    let mut cases = affected.iter().flat_map(|&place| &pairing.calls[place].cases);
    let needs_sound = key.rule.is_none() && cases.any(|case| case.code == key.code && case.rests_on_recording);
    let has_it = |place: usize| {
        let (call, has_it) = (pairing.calls[place], affected.contains(&place));
        let version = key.rule.as_ref().and_then(|id| call.rule_versions.get(id));
        if version.is_some_and(|version| one_sided.contains(version)) {
            return None;
        }
        // The checks do run on a recording with no sound, and it shows no fault to be absent.
        let is_hidden = needs_sound && call.gaps.contains(&GapKind::EmptyRecording);
        (has_it || (call.checked.covers(&finding) && !is_hidden)).then_some(has_it)
    };
    let change = rates::compare(name, &pairing.grouped(has_it));
    Change { key: Some(key), ..change }
}

/// Of the calls whose outcome is known. Those with a false claim are among them, and not among `REQUEST_NOT_MET`'s.
fn not_done(pairing: &Pairing) -> Option<Change<Share>> {
    let is_not_done = |place: usize| {
        let outcome = pairing.calls[place].outcome;
        (outcome != Outcome::Unknown).then_some(outcome == Outcome::NotDone)
    };
    let has_any = pairing.calls.iter().any(|call| call.outcome == Outcome::NotDone);
    has_any.then(|| rates::compare("outcome not done".to_owned(), &pairing.grouped(is_not_done)))
}

/// Several kinds of error may each be too rare to show a change, and together break many more calls. Only the kinds
/// that every call was checked for are taken, so that more evidence on one side does not pass for more errors.
fn any_error(pairing: &Pairing) -> Option<Change<Share>> {
    let errors = |place: usize| {
        let cases = pairing.calls[place].cases.iter();
        cases.filter(|case| case.stands() && case.severity == Severity::Error && case.rule.is_none()).map(|it| it.code)
    };
    let mut codes: BTreeSet<Code> = (0..pairing.calls.len()).flat_map(errors).collect();
    codes.retain(|&code| pairing.calls.iter().all(|call| call.checked.covers(&code.into())));
    let has_one = |place| Some(errors(place).any(|code| codes.contains(&code)));
    (codes.len() > 1).then(|| rates::compare("any error".to_owned(), &pairing.grouped(has_one)))
}

pub fn grades(pairing: &Pairing) -> Vec<Change<Share>> {
    let names: BTreeSet<&String> = pairing.calls.iter().flat_map(|call| &call.grades).map(|(name, _)| name).collect();
    let compare = |name: &String| {
        let failed = |place: usize| value_of(name, &pairing.calls[place].grades).map(|passed| !passed);
        rates::compare(name.clone(), &pairing.grouped(failed))
    };
    names.into_iter().map(compare).collect()
}

pub fn latency(pairing: &Pairing) -> Vec<Change<Median>> {
    let timings: BTreeSet<&Timing> = pairing.calls.iter().flat_map(|call| &call.timings_ms).map(|(it, _)| it).collect();
    let compare = |timing: &Timing| {
        times::compare(timing.name(), &pairing.grouped(|place| value_of(timing, &pairing.calls[place].timings_ms)))
    };
    timings.into_iter().map(compare).collect()
}

fn value_of<K: PartialEq, V: Copy>(wanted: &K, entries: &[(K, V)]) -> Option<V> {
    entries.iter().find(|(key, _)| key == wanted).map(|(_, value)| *value)
}
