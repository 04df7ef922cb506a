//! A comparison in words: its answer, and what the reader must know to trust it.

use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::text::count;

use super::evidence::Loss;
use super::unpaired::Unpaired;
use super::{Change, Diff, Figure, Sides, Verdict};
use crate::stats::outcomes::Outcomes;

/// The headline names this many changes, and counts the rest.
const NAMED: usize = 3;

pub fn headline(diff: &Diff) -> String {
    let named = |lead: &str, is_meant: fn(Verdict) -> bool| {
        let names: Vec<&str> =
            diff.verdicts().filter(|(_, verdict)| is_meant(*verdict)).map(|(name, _)| name).collect();
        let more = if names.len() > NAMED { format!("; and {} more", names.len() - NAMED) } else { String::new() };
        (!names.is_empty()).then(|| format!("{lead}: {}{more}.", names[..names.len().min(NAMED)].join("; ")))
    };
    let limit = if diff.has_blind_spots() { " in what could be compared" } else { "" };
    match diff.verdict {
        Verdict::NotCompared => format!("Cannot tell: {}.", diff.what_is_lacking().unwrap_or_default()),
        Verdict::TooFewCalls => match largest_move(diff) {
            Some(change) => format!("Too few calls to tell from chance: {change}."),
            None => format!("Too few calls to tell. These show no change{limit}."),
        },
        Verdict::NoClearChange => format!("No clear change{limit}."),
        _ => {
            let better = named(&format!("Better{limit}"), Verdict::is_better).filter(|_| diff.has_its_evidence());
            named("Worse", Verdict::is_worse).into_iter().chain(better).collect::<Vec<_>>().join(" ")
        }
    }
}

fn largest_move(diff: &Diff) -> Option<String> {
    fn largest<'a, T: Figure + 'a>(changes: impl Iterator<Item = &'a Change<T>>) -> Option<String> {
        let moved = changes.filter(|change| change.has_moved());
        let change = moved.min_by(|one, other| other.size().total_cmp(&one.size()))?;
        let Sides { before, after } = change.figures.each().map(T::cell);
        Some(format!("{} went from {before} to {after}", change.name))
    }
    largest(diff.rates()).map(|words| words + " calls").or_else(|| largest(diff.latency.iter()))
}

impl Loss {
    pub fn in_words(&self) -> String {
        let Sides { before, after } = self.calls;
        let later = count(after.of, "later call");
        format!("{} of {later} {}, against {} of {} before", after.count, self.lack, before.count, before.of)
    }
}

pub fn notes(diff: &Diff) -> Vec<String> {
    let (names, calls) = (&diff.names, diff.calls.map(|calls| count(calls, "call")));
    let paired = diff.paired.map(|paired| format!(", paired by {}", paired.by)).unwrap_or_default();
    let mut notes = vec![
        format!("Before: {}, {}.", names.before, calls.before),
        format!("After: {}, {}{paired}.", names.after, calls.after),
    ];
    notes.extend(outcomes(diff));
    let in_headline = usize::from(diff.verdict == Verdict::NotCompared);
    notes.extend(diff.lost_evidence.iter().skip(in_headline).map(|loss| format!("{}.", loss.in_words())));
    if diff.lost_evidence.is_empty() {
        for (side, gaps) in [("earlier", &diff.common_gaps.before), ("later", &diff.common_gaps.after)] {
            notes.extend(gaps.iter().map(|gap| format!("At least half the {side} calls have {}.", gap.words())));
        }
    }
    notes.extend(unpaired("earlier", &diff.unpaired.before));
    notes.extend(unpaired("later", &diff.unpaired.after));
    notes.extend(left_out(diff));
    notes
}

fn outcomes(diff: &Diff) -> Option<String> {
    let is_known = |outcomes: &Outcomes| outcomes.counts().any(|(outcome, _)| outcome != Outcome::Unknown);
    let Sides { before, after } = diff.outcomes.each().map(Outcomes::in_words);
    (before != after && (is_known(&diff.outcomes.before) || is_known(&diff.outcomes.after)))
        .then(|| format!("Outcomes before: {before}. After: {after}."))
}

fn unpaired(side: &str, calls: &Unpaired) -> Option<String> {
    let failed = match (calls.failed.count, &calls.commonest_error) {
        (0, _) => "none failed".to_owned(),
        (failed, None) => format!("{failed} failed"),
        (failed, Some(error)) => format!("{failed} failed, most often with {error}"),
    };
    let all = count(calls.failed.of, &format!("{side} call"));
    (calls.failed.of > 0).then(|| format!("Of {all} with no counterpart, {failed}."))
}

/// What was not compared, and what may be the whole of a change.
fn left_out(diff: &Diff) -> Vec<String> {
    let rules = &diff.uncompared_rules;
    let reworded = rules.reworded.iter().map(|id| format!("Rule {id} was reworded, so it is not compared."));
    let untested = rules.untested.iter().map(|id| format!("Rule {id} was tested on no later call."));
    let mut notes: Vec<String> = reworded.chain(untested).collect();
    if diff.leaves_out_the_judge {
        notes.push("What only a model found is left out, since one model has not judged every call.".to_owned());
    }
    for (side, settings) in [("before", &diff.settings_only.before), ("after", &diff.settings_only.after)] {
        if !settings.is_empty() {
            notes.push(format!("Only the calls {side} were judged with {}.", settings.join(", ")));
        }
    }
    notes
}
