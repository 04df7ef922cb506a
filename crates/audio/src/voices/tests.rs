//! On prints that are made up, so that each rule is seen alone. The program's tests run real voices through the encoder.

use ndarray::Array1;

use super::stretch::Stretch;
use super::*;

/// Each letter is a stretch of 1.2 s in that voice, and a space is a pause. Two voices are about 0.6 alike, and one 0.8.
fn talk(script: &str) -> Vec<Stretch> {
    let mut at = RecMs(0);
    let mut stretches = Vec::new();
    for (nth, letter) in script.bytes().enumerate() {
        let mut values = Array1::zeros(256);
        (values[0], values[usize::from(letter % 32) + 1], values[40 + nth]) = (0.775, 0.447, 0.447);
        if letter != b' ' {
            stretches.push(Stretch { span: Span::new(at, at + 1200), print: Print::of(&values.view()) });
        }
        at = at + 1300;
    }
    stretches
}

/// `script` with each stretch's side in place of its voice.
fn sides(script: &str, hints: &[Spans<RecMs>; 2]) -> Option<String> {
    let stretches = talk(script);
    let shares = parties::leanings(&stretches, grouping::voice_of_each(&stretches))?.settle(hints);
    let mut sides = stretches.iter().map(|it| if shares.speech[1].covered_ms(it.span) > 0 { 'R' } else { 'L' });
    script.chars().map(|letter| if letter == ' ' { Some(' ') } else { sides.next() }).collect()
}

#[test]
fn the_side_that_answers_is_the_right_with_all_its_voices() {
    for (script, expected) in [
        ("aaa cc aa ccc aaa c", "RRR LL RR LLL RRR L"),
        // A notice before the greeting, and another line's greeting after a transfer.
        ("nnn aaa ccc aaaa ccc aaa", "RRR RRR LLL RRRR LLL RRR"),
        ("aaa ccc aaaa ccc aaa ttt", "RRR LLL RRRR LLL RRR RRR"),
        // A second agent takes over.
        ("aaa cc aaa cc aaa cc aaa cc bb cc bb cc bb", "RRR LL RRR LL RRR LL RRR LL RR LL RR LL RR"),
    ] {
        assert_eq!(sides(script, &Default::default()).as_deref(), Some(expected), "{script}");
    }
}

#[test]
fn one_voice_or_two_that_never_take_turns_are_not_told_apart() {
    for script in ["", "a", "aaa aa aaa aa aaaa", "nnn aaa aa aaa"] {
        assert_eq!(sides(script, &Default::default()), None, "{script}");
    }
}

#[test]
fn the_words_overrule_a_presumption_and_not_a_plain_voice() {
    let all_left = [Spans::joined([Span::new(RecMs(0), RecMs(9000))], 0), Spans::default()];
    assert_eq!(sides("nnn aaa ccc aaaa ccc aaa", &all_left).unwrap(), "LLL RRR LLL RRRR LLL RRR");
}

#[test]
fn a_turn_that_leans_neither_way_is_unsure_and_many_such_leave_the_mix_unseparated() {
    let second = |nth: i64| Span::new(RecMs(2000 * nth), RecMs(2000 * nth + 1000));
    let shares = |leanings: &[f32]| {
        let prints = [0, 1].map(|_| talk("a").remove(0).print);
        Leanings {
            stretches: (0..).map(second).zip(leanings.iter().copied()).collect(),
            prints,
            strangers: Spans::default(),
        }
        .settle(&Default::default())
    };
    let one_in_doubt = shares(&[0.2, -0.2, 0.2, 0.01, 0.2, -0.2, 0.2, -0.2]);
    assert_eq!((&*one_in_doubt.unsure, one_in_doubt.is_clear()), (&[second(3)][..], true));
    assert!(!shares(&[0.2, -0.01, 0.01, -0.2]).is_clear());
}
