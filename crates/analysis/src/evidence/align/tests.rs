use earwitness_model::testing::{seeded, span};
use proptest::prelude::*;

use super::*;

/// Alternating turns of the given lengths, a second apart, the agent first.
fn dialogue(lengths_ms: &[i64]) -> Vec<Anchor> {
    let mut at = 3000;
    let turn = |(index, length_ms): (usize, &i64)| {
        at += length_ms + 1000;
        let span = span(at - length_ms - 1000, at - 1000);
        Anchor { speaker: Speaker::BOTH[index % 2], span, start_known: true, end_known: true, slack_ms: 0 }
    };
    lengths_ms.iter().enumerate().map(turn).collect()
}

/// `heard` gives each turn's offset on the recording, or `None` if it is silent.
fn estimate(anchors: &[Anchor], heard: impl Fn(usize) -> Option<i64>) -> Alignment {
    let sound = Speaker::BOTH.map(|speaker| {
        let own = anchors.iter().enumerate().filter(|(_, anchor)| anchor.speaker == speaker);
        Spans::joined(own.filter_map(|(index, anchor)| ClockMap::constant(heard(index)?).to_rec(anchor.span).next()), 0)
    });
    let end = anchors.last().unwrap().span.end + 1000;
    let recording_ms = end.0 + heard(anchors.len() - 1).unwrap_or(0);
    Aligner::new(anchors, &sound.map(|sound| Profile::of(&sound, recording_ms)), recording_ms).estimate(0, end, 500)
}

fn offsets(fit: &Alignment) -> Vec<i64> {
    fit.map.steps().iter().map(|step| step.offset_ms).collect()
}

const LENGTHS: [i64; 12] = [2100, 1500, 3300, 800, 1700, 2600, 900, 1900, 4000, 1200, 2300, 700];

#[test]
fn drift_in_steps_is_followed_past_a_silent_prompt() {
    let fit = estimate(&dialogue(&LENGTHS), |turn| (turn != 6).then_some([100, 1700, 4800][turn / 4]));
    assert_eq!(offsets(&fit), [0, 1700, 4800]);
    assert!(fit.doubtful.is_empty());
}

#[test]
fn late_prompts_are_not_taken_for_drift() {
    let one_late = estimate(&dialogue(&LENGTHS), |turn| Some(if turn == 4 { 900 } else { 0 }));
    let all_late = estimate(&dialogue(&LENGTHS), |turn| Some(if turn % 2 == 0 { 900 } else { 0 }));
    let last_late = estimate(&dialogue(&LENGTHS[..11]), |turn| Some(if turn == 10 { 3000 } else { 0 }));
    assert_eq!([offsets(&one_late), offsets(&all_late), offsets(&last_late)], [[0], [0], [0]]);
}

#[test]
fn an_agent_track_that_comes_early_alone_gets_its_own_map() {
    let fit = estimate(&dialogue(&LENGTHS), |turn| Some(if turn >= 4 && turn % 2 == 0 { -1500 } else { 0 }));
    let agent_offsets: Vec<i64> = fit.map_of(Speaker::Agent).steps().iter().map(|step| step.offset_ms).collect();
    assert_eq!((offsets(&fit), agent_offsets), (vec![0], vec![0, -1500]));
}

#[test]
fn replies_that_come_ever_later_are_not_taken_for_the_next_ones_come_early() {
    let turn = |speaker, at_ms, ms| Anchor {
        speaker,
        span: span(at_ms, at_ms + ms),
        start_known: true,
        end_known: true,
        slack_ms: 0,
    };
    // Each reply is heard 3 s before the next is sent.
    let sent_ms = [0, 6000, 11_000, 17_000, 24_000, 32_000];
    let heard_ms = [0, 8000, 14_000, 21_000, 29_000, 38_000];
    let exchange =
        |nth: usize| [turn(Speaker::Agent, sent_ms[nth], 1200), turn(Speaker::Caller, heard_ms[nth] + 1500, 900)];
    let anchors: Vec<Anchor> = (0..sent_ms.len()).flat_map(exchange).collect();
    let fit = estimate(&anchors, |at| Some(if at % 2 == 0 { heard_ms[at / 2] - sent_ms[at / 2] } else { 0 }));
    assert_eq!((offsets(&fit), fit.agent_map), (vec![0], None));
}

#[test]
fn a_loosely_timed_caller_moves_with_the_agent() {
    let loosened =
        |anchor: Anchor| Anchor { slack_ms: if anchor.speaker == Speaker::Caller { 800 } else { 0 }, ..anchor };
    let anchors: Vec<Anchor> = dialogue(&LENGTHS).into_iter().map(loosened).collect();
    let fit = estimate(&anchors, |_| Some(-700));
    assert_eq!((offsets(&fit), fit.agent_map), (vec![-700], None));
}

#[test]
fn every_shift_of_up_to_20_s_is_found_or_harmless() {
    let anchors: Vec<Anchor> = dialogue(&LENGTHS)
        .into_iter()
        .map(|anchor| Anchor { span: Span::new(anchor.span.start + 20_000, anchor.span.end + 20_000), ..anchor })
        .collect();
    for shift_ms in (-20_000..=20_000).step_by(50) {
        let fit = estimate(&anchors, |_| Some(shift_ms));
        assert_eq!(offsets(&fit), [if shift_ms.abs() <= 500 { 0 } else { shift_ms }]);
        assert!(fit.doubtful.is_empty(), "at {shift_ms} ms");
    }
}

#[test]
fn a_log_that_fits_nowhere_is_doubtful() {
    let sound = [2000, 9000].map(|at| {
        Spans::joined([Span::new(RecMs(at), RecMs(at + 300)), Span::new(RecMs(at + 17_000), RecMs(at + 17_300))], 0)
    });
    let fit = Aligner::new(&dialogue(&LENGTHS), &sound.map(|sound| Profile::of(&sound, 40_000)), 40_000).estimate(
        0,
        CallMs(40_000),
        500,
    );
    assert!(fit.confidence.unwrap() < 0.3);
    assert!(fit.doubtful.covered_ms(span(0, 40_000)) > 20_000);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_constant_shift_is_recovered(lengths in prop::collection::vec(600..5000_i64, 6..14), shift in 70..1200_i64, early: bool) {
        let shift_ms = if early { -(shift * 10).min(2900) } else { shift * 10 };
        let fit = estimate(&dialogue(&lengths), |_| Some(shift_ms));
        prop_assert_eq!(offsets(&fit), [shift_ms]);
        prop_assert_eq!(fit.confidence, Some(1.0));
    }

    #[test]
    fn silent_prompts_never_move_the_map(lengths in prop::collection::vec(600..5000_i64, 4..14), silent: u16) {
        let fit = estimate(&dialogue(&lengths), |turn| (turn % 2 == 1 || silent >> turn & 1 == 0).then_some(0));
        prop_assert_eq!(offsets(&fit), [0]);
        prop_assert!(fit.doubtful.is_empty());
    }
}
