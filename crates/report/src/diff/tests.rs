//! Comparisons of made-up calls whose differences are known.

use earwitness_analysis::diagnosis::GapKind;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::code::Code;

use super::sentences::{headline, notes};
use super::{Diff, Sides, Verdict};
use crate::stats::digest::made_up::Dice;
use crate::stats::digest::{CallDigest, Timing};

fn diff(before: &[CallDigest], after: &[CallDigest]) -> Diff {
    Diff::of(Sides::default(), Sides { before, after })
}

/// Calls numbered from `first`, of which the first `faulty` have `code`.
fn calls(first: usize, count: usize, faulty: usize, code: Code) -> Vec<CallDigest> {
    let mut calls: Vec<_> = (first..first + count).map(CallDigest::numbered).collect();
    for call in &mut calls[..faulty] {
        call.add_case(code, 1, 5000);
    }
    calls
}

fn verdict_on_silences(before: [usize; 2], after: [usize; 2]) -> Verdict {
    let (before, after) =
        (calls(0, before[1], before[0], Code::DeadAir), calls(5000, after[1], after[0], Code::DeadAir));
    diff(&before, &after).problems[0].verdict
}

#[test]
fn a_change_of_rate_is_named_only_when_it_is_clear() {
    assert_eq!(verdict_on_silences([0, 30], [12, 30]), Verdict::New);
    assert_eq!(verdict_on_silences([5, 40], [22, 40]), Verdict::Worse);
    assert_eq!(verdict_on_silences([22, 40], [5, 40]), Verdict::Better);
    assert_eq!(verdict_on_silences([12, 30], [0, 30]), Verdict::Gone);
    assert_eq!(verdict_on_silences([0, 3], [3, 3]), Verdict::TooFewCalls);
    assert_eq!(verdict_on_silences([40, 200], [44, 200]), Verdict::NoClearChange);
}

#[test]
fn many_cases_in_one_call_are_one_call() {
    let (before, mut after) = (calls(0, 30, 0, Code::DeadAir), calls(100, 30, 0, Code::DeadAir));
    for nth in 0..10 {
        after[0].add_case(Code::DeadAir, nth, 9000);
    }
    assert_eq!(diff(&before, &after).verdict, Verdict::NoClearChange);
}

#[test]
fn a_problem_that_was_not_checked_after_is_not_gone() {
    let (before, mut after) = (calls(0, 30, 25, Code::DeadAir), calls(100, 30, 0, Code::DeadAir));
    for call in &mut after {
        call.checked.lacking.push(Code::DeadAir.into());
    }
    let diff = diff(&before, &after);
    assert_eq!(diff.problems[0].verdict, Verdict::NotCompared);
    assert_eq!(
        headline(&diff),
        "Cannot tell: 30 of 30 later calls could not be checked for DEAD_AIR, against 0 of 30 before."
    );
}

/// Healthy calls numbered from `first`, of which the first `changed` are changed.
fn some_changed(first: usize, count: usize, changed: usize, change: impl Fn(&mut CallDigest)) -> Vec<CallDigest> {
    let mut calls = calls(first, count, 0, Code::DeadAir);
    calls[..changed].iter_mut().for_each(change);
    calls
}

#[test]
fn evidence_is_lost_when_clearly_more_of_the_later_calls_lack_it() {
    let verdict = |before: usize, after: usize, of: usize| {
        let side = |first, lacking| some_changed(first, of, lacking, |call| call.gaps.push(GapKind::NoRecording));
        diff(&side(0, before), &side(5000, after)).verdict
    };
    assert_eq!([verdict(0, 1, 1), verdict(0, 30, 30), verdict(0, 25, 100)], [Verdict::NotCompared; 3]);
    assert_eq!([verdict(1, 3, 30), verdict(0, 30, 1000), verdict(30, 0, 30)], [Verdict::NoClearChange; 3]);
}

#[test]
fn a_gap_on_both_sides_limits_the_answer() {
    let side = |first| some_changed(first, 30, 30, |call| call.gaps.push(GapKind::NoRecording));
    assert_eq!(headline(&diff(&side(0), &side(100))), "No clear change in what could be compared.");
}

#[test]
fn grades_and_outcomes_that_stop_coming_are_lost_evidence() {
    let graded = some_changed(0, 30, 30, |call| call.grades.push(("polite".into(), false)));
    let served = some_changed(0, 30, 30, |call| call.outcome = Outcome::Done);
    for (before, lack) in [(graded, "had no grade polite"), (served, "had no known outcome")] {
        assert!(headline(&diff(&before, &calls(100, 30, 0, Code::DeadAir))).contains(lack), "{lack}");
    }
}

#[test]
fn a_recording_with_no_sound_shows_nothing_to_be_gone() {
    let silent = some_changed(100, 30, 30, |call| call.gaps.push(GapKind::EmptyRecording));
    let diff = diff(&calls(0, 30, 30, Code::AgentEcho), &silent);
    assert_eq!((diff.verdict, diff.problems[0].verdict), (Verdict::NotCompared, Verdict::NotCompared));
}

#[test]
fn an_unread_call_takes_back_an_all_clear_and_leaves_a_regression() {
    let (healthy, faulty) = (calls(0, 30, 0, Code::DeadAir), calls(100, 30, 30, Code::DeadAir));
    assert_eq!(diff(&faulty, &healthy).with_unread_calls().verdict, Verdict::NotCompared);
    assert_eq!(diff(&healthy, &faulty).with_unread_calls().verdict, Verdict::Worse);
}

/// Twenty scenarios that pass or fail alike on both sides, and `new` that only the later side has.
fn with_new_scenarios(old_failing: usize, new: usize, new_failing: usize) -> Diff {
    let in_scenarios = |calls: Vec<CallDigest>| -> Vec<CallDigest> {
        calls.into_iter().map(|call| call.clone().labelled("scenario", &call.session_id)).collect()
    };
    let before = in_scenarios(calls(0, 20, old_failing, Code::DuplicateWrite));
    diff(&before, &[before.clone(), in_scenarios(calls(100, new, new_failing, Code::DuplicateWrite))].concat())
}

#[test]
fn new_scenarios_count_when_they_fail_and_prove_nothing_when_they_pass() {
    assert_eq!(headline(&with_new_scenarios(0, 20, 20)), "Worse: failures in new scenarios.");
    assert_eq!(headline(&with_new_scenarios(18, 20, 0)), "No clear change.");
    let one = with_new_scenarios(0, 1, 1);
    assert_eq!(headline(&one), "No clear change in what could be compared.");
    assert_eq!(notes(&one)[2], "Of 1 later call with no counterpart, 1 failed, most often with DUPLICATE_WRITE.");
}

#[test]
fn with_few_calls_the_headline_still_says_what_moved() {
    let diff = diff(&calls(0, 3, 3, Code::DeadAir), &calls(100, 3, 0, Code::DeadAir));
    assert_eq!(headline(&diff), "Too few calls to tell from chance: DEAD_AIR went from 3 of 3 to 0 of 3 calls.");
}

#[test]
fn more_calls_of_a_hard_scenario_are_no_regression() {
    let side = |first: usize, hard: usize| -> Vec<CallDigest> {
        let scenario = |call: &CallDigest| if call.cases.is_empty() { "easy" } else { "hard" };
        let calls = calls(first, 50, hard, Code::DeadAir).into_iter();
        calls.map(|call| call.clone().labelled("scenario", scenario(&call))).collect()
    };
    let diff = diff(&side(0, 5), &side(100, 45));
    assert_eq!((diff.verdict, diff.paired.unwrap().scenarios), (Verdict::NoClearChange, 2));
}

#[test]
fn six_scenarios_that_all_broke_are_a_regression() {
    let diff = diff(&calls(0, 6, 0, Code::DuplicateWrite), &calls(0, 6, 6, Code::DuplicateWrite));
    assert_eq!((diff.verdict, diff.paired.unwrap().by), (Verdict::Worse, "session_id"));
}

#[test]
fn pairs_show_a_shift_that_the_spread_between_scenarios_hides() {
    let side = |first: usize, extra_ms: i64| -> Vec<CallDigest> {
        let timed = |nth: usize| CallDigest {
            timings_ms: vec![(Timing::Tool("find".into()), 400 * nth as i64 + extra_ms)],
            ..CallDigest::numbered(first + nth)
        };
        (0..20).map(timed).collect()
    };
    let paired = diff(&side(0, 0), &side(0, 300));
    assert_eq!((paired.verdict, paired.latency[0].change), (Verdict::Worse, Some(300.0)));
    assert_eq!(diff(&side(0, 0), &side(100, 300)).latency[0].verdict, Verdict::TooFewCalls);
    assert_eq!(diff(&side(0, 0), &side(0, 30)).verdict, Verdict::NoClearChange);
}

#[test]
fn random_halves_differ_in_under_one_split_in_twenty() {
    let mut dice = Dice(7);
    let mut all = calls(0, 80, 0, Code::DeadAir);
    for call in &mut all {
        for (code, one_in) in
            [(Code::DeadAir, 2), (Code::RepeatedLine, 4), (Code::ReplyCutOff, 6), (Code::AgentEcho, 3)]
        {
            if dice.below(one_in) == 0 {
                call.add_case(code, 1, 5000);
            }
        }
        let tools = ["a", "b", "c", "d"].map(|name| (Timing::Tool(name.into()), 500 + dice.below(4000) as i64));
        call.timings_ms = tools.into();
    }
    let mut differs = || {
        dice.shuffle(&mut all);
        diff(&all[..40], &all[40..]).verdict != Verdict::NoClearChange
    };
    assert!((0..400).filter(|_| differs()).count() <= 20);
}
