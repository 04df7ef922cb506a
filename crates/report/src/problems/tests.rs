//! Problems in made-up calls whose causes are known.

use earwitness_analysis::diagnosis::Status;
use earwitness_model::code::Code;

use super::contrast::Feature;
use super::{ExampleKind, Problems};
use crate::stats::chance::Share;
use crate::stats::digest::made_up::Dice;
use crate::stats::digest::{CallDigest, Wait};

const TOOLS: [&str; 3] = ["find_room", "get_rate", "hold_room"];

fn problems(calls: &[CallDigest]) -> Problems {
    Problems::of(&calls.iter().collect::<Vec<_>>(), None)
}

fn features(calls: &[CallDigest]) -> Vec<Feature> {
    problems(calls).problems[0].in_common.iter().map(|contrast| contrast.feature.clone()).collect()
}

/// Calls an hour apart, with tools, questions and voices dealt at random.
fn varied(count: usize, dice: &mut Dice) -> Vec<CallDigest> {
    let call = |number| {
        let mut call = CallDigest::numbered(number).labelled("voice", ["ash", "birch", "cedar"][dice.below(3)]);
        call.started_at = jiff::Timestamp::from_second(1_790_000_000 + number as i64 * 3600).ok();
        for exchange in &mut call.exchanges {
            exchange.tools.extend(TOOLS.get(dice.below(10)).map(|name| (*name).to_owned()));
            exchange.question = Some(format!("question {}", dice.below(12)));
            exchange.caller_words = Some(dice.below(40));
        }
        call
    };
    (0..count).map(call).collect()
}

fn with_silences(mut calls: Vec<CallDigest>, mut is_silent: impl FnMut(&CallDigest, usize) -> bool) -> Vec<CallDigest> {
    let mut dice = Dice(99);
    for call in &mut calls {
        for nth in 0..call.exchanges.len() {
            if is_silent(call, nth) {
                call.add_case(Code::DeadAir, nth, 4000 + dice.below(3000) as i64);
            }
        }
    }
    calls
}

#[test]
fn one_slow_tool_is_named_and_tools_in_general_are_not() {
    let mut dice = Dice(1);
    let calls = varied(40, &mut dice);
    let calls = with_silences(calls, |call, nth| call.exchanges[nth].tools == ["get_rate"] || dice.below(30) == 0);
    assert_eq!(features(&calls), [Feature::Tool("get_rate".into())]);
}

#[test]
fn slowness_after_every_tool_blames_none_of_them() {
    let calls = with_silences(varied(15, &mut Dice(2)), |call, nth| !call.exchanges[nth].tools.is_empty());
    assert_eq!(features(&calls), [Feature::AnyTool]);
}

#[test]
fn three_calls_with_silences_are_enough_when_the_waits_of_every_call_agree() {
    let found = |tool_wait_ms: i64| {
        let mut calls: Vec<_> = (0..12).map(CallDigest::numbered).collect();
        for (number, call) in calls.iter_mut().enumerate() {
            for (nth, exchange) in call.exchanges.iter_mut().enumerate() {
                let has_tool = nth % 3 == number % 3;
                exchange.tools.extend(has_tool.then(|| format!("tool-{number}")));
                exchange.wait = Some(Wait { total_ms: if has_tool { tool_wait_ms } else { 2000 }, ..Wait::default() });
            }
            if number < 3 {
                call.add_case(Code::DeadAir, 3 + number, 5000);
            }
        }
        features(&calls)
    };
    assert_eq!((found(3000), found(1000)), (vec![Feature::AnyTool], vec![]));
}

#[test]
fn a_label_and_a_beginning_are_named_with_counts_on_both_sides() {
    let mut dice = Dice(3);
    let calls = varied(60, &mut dice);
    let of_a_voice = with_silences(calls.clone(), |call, _| call.labels["voice"] == "ash" && dice.below(2) == 0);
    let found = &problems(&of_a_voice).problems[0];
    assert_eq!(features(&of_a_voice), [Feature::of_label("voice", "ash")]);
    assert_eq!(found.in_common[0].healthy, Share { count: 0, of: 60 - found.calls.count });

    let release = calls[40].started_at.unwrap();
    let since = with_silences(calls, |call, _| call.started_at >= Some(release) && dice.below(2) == 0);
    assert_eq!(features(&since), [Feature::Since(release)]);
}

#[test]
fn many_cases_in_two_calls_are_no_pattern() {
    let is_silent = |call: &CallDigest, nth: usize| call.session_id.as_str() < "call-0002" && nth >= 5;
    assert_eq!(features(&with_silences(varied(30, &mut Dice(4)), is_silent)), []);
}

#[test]
fn chance_is_named_in_under_one_set_in_twenty() {
    let mut dice = Dice(5);
    let mut names_something = || {
        let calls = varied(40, &mut dice);
        // Some calls are slow throughout, so their turns are far from independent.
        let is_slow = |call: &CallDigest| call.session_id.ends_with(['0', '7']);
        !features(&with_silences(calls, |call, _| dice.below(20) < if is_slow(call) { 14 } else { 1 })).is_empty()
    };
    assert!((0..200).filter(|_| names_something()).count() <= 10);
}

#[test]
fn the_order_of_the_reports_changes_nothing() {
    let mut dice = Dice(6);
    let mut calls = with_silences(varied(30, &mut dice), |call, nth| !call.exchanges[nth].tools.is_empty());
    let in_order = serde_json::to_string(&problems(&calls)).unwrap();
    dice.shuffle(&mut calls);
    let shuffled = problems(&calls);
    assert_eq!(serde_json::to_string(&shuffled).unwrap(), in_order);
    let example = &shuffled.problems[0].examples[0];
    assert_eq!(calls[example.call].session_id, example.session_id);
}

#[test]
fn an_error_outranks_commoner_warnings_until_listeners_reject_it() {
    let mut calls = with_silences((0..20).map(CallDigest::numbered).collect(), |_, nth| nth == 1);
    for call in &mut calls[..5] {
        call.add_case(Code::ClaimWithoutAction, 2, 2000);
    }
    assert_eq!(problems(&calls).problems[0].key.code, Code::ClaimWithoutAction);
    for call in &mut calls[..2] {
        call.cases[1].review = Status::Rejected;
    }
    let claims = &problems(&calls).problems[1];
    assert_eq!((claims.key.code, claims.calls.count, claims.heard.rejected), (Code::ClaimWithoutAction, 3, 2));
}

#[test]
fn listening_starts_with_the_typical_and_the_worst_and_then_spreads_over_calls() {
    let mut calls: Vec<_> = (0..3).map(CallDigest::numbered).collect();
    for (call, nth, len_ms) in
        [(0, 1, 4100), (0, 2, 4200), (0, 3, 5000), (0, 4, 9000), (1, 1, 4300), (2, 1, 6000), (0, 5, 7000)]
    {
        calls[call].add_case(Code::DeadAir, nth, len_ms);
    }
    let order = &Problems::for_listening(&calls.iter().collect::<Vec<_>>()).problems[0].listening_order;
    let first: Vec<_> = order[..2].iter().map(|it| (it.pick, it.end_ms - it.start_ms)).collect();
    assert_eq!(first, [(ExampleKind::Typical, 5000), (ExampleKind::Worst, 9000)]);
    assert!(order[2..4].iter().all(|it| it.call != 0) && order.len() == 7);
}
