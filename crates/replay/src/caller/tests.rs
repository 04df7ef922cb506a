use earwitness_analysis::wording::Lexicon;
use earwitness_audio::to_mu_law;
use earwitness_model::config::Config;
use earwitness_model::testing::span;

use super::*;

const LINE_MS: i64 = 1000;

fn after_reply(reply_ms: i64, pause_ms: i64) -> Cue {
    Cue { waited_ms: 1000 + reply_ms + pause_ms, reply_ms, pause_ms: Some(pause_ms), ..Cue::default() }
}

fn into_reply(reply_ms: i64) -> Cue {
    Cue { pause_ms: None, ..after_reply(reply_ms, 0) }
}

fn after_silence(waited_ms: i64) -> Cue {
    Cue { waited_ms, sat_through_ms: waited_ms, pause_ms: Some(0), ..Cue::default() }
}

fn line(cue: Cue) -> Line {
    let sound = vec![1; (LINE_MS + 2 * MARGIN_MS) as usize * BYTES_PER_MS];
    Line { original: span(0, LINE_MS), cue, sound, ..Line::default() }
}

/// Where each line begins against an agent that speaks in `speech`, and how and when the call ends.
fn run(lines: Vec<Line>, speech: &[(i64, i64)]) -> (Vec<i64>, Move, i64) {
    let script = Script { lines, hang_up: Cue::default(), room: Vec::new(), turn_pause_ms: 400 };
    let (mut caller, voice) =
        (Caller::new(&script, 30_000), packet_of([3000, -3000].map(to_mu_law).into_iter().cycle()));
    loop {
        let is_speaking = speech.iter().any(|&(from, to)| (from..to).contains(&caller.now.0));
        let step = caller.step(is_speaking.then_some(&voice), &Playout::default());
        if !matches!(step, Move::Send { .. }) {
            let to_tenths = |at: RecMs| (at.0 + 50) / 100 * 100;
            return (caller.spoken.iter().map(|it| to_tenths(it.at)).collect(), step, to_tenths(caller.now));
        }
    }
}

fn starts(cue: Cue, speech: &[(i64, i64)]) -> Vec<i64> {
    run(vec![line(cue)], speech).0
}

#[test]
fn a_line_waits_for_the_reply_however_long_and_then_keeps_its_own_pause() {
    assert_eq!(starts(after_reply(3000, 1200), &[(500, 9000)]), [10_200]);
    assert_eq!(starts(after_reply(3000, 1200), &[(500, 1500)]), [2700]);
    assert_eq!(starts(after_reply(3000, 200), &[(500, 3000), (3600, 5000)]), [5800], "a pause between sentences");
}

#[test]
fn an_interruption_comes_as_far_into_the_reply_or_else_after_it() {
    assert_eq!(starts(into_reply(2000), &[(4000, 20_000)]), [6000]);
    assert_eq!(starts(into_reply(2000), &[(4000, 5400)]), [6200]);
}

#[test]
fn a_silent_agent_is_waited_for_as_long_as_the_caller_waited() {
    assert_eq!(starts(after_silence(7000), &[]), [7000]);
    assert_eq!(starts(after_silence(7000), &[(1000, 5000)]), [5800]);
    assert_eq!(starts(after_reply(2000, 500), &[]), [10_000]);
}

#[test]
fn one_moment_is_not_taken_for_the_answer_that_was_slow_before() {
    let slow = Cue { sat_through_ms: 6000, ..after_reply(4000, 900) };
    assert_eq!(starts(slow, &[(500, 1500), (6000, 10_000)]), [10_900]);
    assert_eq!(starts(Cue { reply_ms: 2600, ..slow }, &[(500, 2000), (7000, 9600)]), [10_500]);
    assert_eq!(
        starts(after_silence(7000), &[(500, 2500)]),
        [9800],
        "no answer follows, and the wait is as long as before"
    );
    let long_prelude = Cue { prelude_ms: 3000, ..slow };
    assert_eq!(starts(long_prelude, &[(500, 3500), (9500, 10_500)]), [11_400]);
}

#[test]
fn hello_and_mhm_are_left_out_when_what_drew_them_does_not_happen() {
    let lexicon = Lexicon::new(&Config::default().phrases).unwrap();
    let acts = lexicon.language("en").map(|phrases| phrases.acts("Hello? Are you there?"));
    let script = || vec![Line { acts, ..line(after_silence(6000)) }, line(after_reply(2000, 1000))];
    assert_eq!(run(script(), &[(1000, 3000)]).0, [4000]);
    assert_eq!(run(script(), &[(8000, 10_000)]).0, [6000, 11_000]);
    let script = || vec![Line { is_aside: true, ..line(into_reply(4000)) }, line(after_reply(2000, 1000))];
    assert_eq!(run(script(), &[(0, 2500)]).0, [3500]);
}

#[test]
fn the_caller_hears_the_last_reply_out_and_gives_up_on_an_endless_one() {
    assert_eq!(run(vec![line(after_silence(3000))], &[(5000, 12_000)]), (vec![3000], Move::HangUp, 14_300));
    let (spoken, ending, _) = run(vec![line(after_reply(1000, 500))], &[(0, 900_000)]);
    assert_eq!((spoken, ending), (vec![], Move::GiveUp { reply_ms: 32_020 }));
}
