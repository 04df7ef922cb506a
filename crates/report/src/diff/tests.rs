//! Comparisons of made-up calls whose differences are known.

use earwitness_model::code::Code;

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
    assert_eq!(diff(&before, &after).problems[0].verdict, Verdict::NotCompared);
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
