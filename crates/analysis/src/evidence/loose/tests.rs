use earwitness_model::call::{LooseLine, Timing};
use earwitness_model::testing::span;

use super::stamps::Edge;
use super::*;

/// Each turn's speaker, start and end.
const TURNS: [(Speaker, i64, i64); 7] = [
    (Speaker::Agent, 500, 4500),
    (Speaker::Caller, 5500, 7000),
    (Speaker::Agent, 13_000, 15_500),
    (Speaker::Caller, 16_500, 21_500),
    (Speaker::Agent, 23_000, 24_000),
    (Speaker::Caller, 25_000, 27_500),
    (Speaker::Agent, 29_000, 35_000),
];

fn speech(speakers: &[Speaker]) -> Spans {
    let own = TURNS.iter().filter(|(speaker, ..)| speakers.contains(speaker));
    Spans::joined(own.map(|&(_, start, end)| span(start, end)), 0)
}

fn transcript(stamp: impl Fn(Speaker, i64, i64) -> Option<i64>) -> LooseTranscript {
    let line = |(speaker, start, end): (Speaker, i64, i64)| LooseLine {
        speaker: Some(speaker),
        text: "a".repeat((end - start) as usize / 65),
        stamp_ms: stamp(speaker, start, end),
        end_ms: None,
    };
    LooseTranscript { lines: TURNS.map(line).into(), counts_from_start: true, ..LooseTranscript::default() }
}

fn on_channels(transcript: &LooseTranscript) -> Placing {
    Placing::on_channels(transcript, [&speech(&[Speaker::Agent]), &speech(&[Speaker::Caller])])
}

fn true_spans() -> Vec<Option<Span>> {
    TURNS.map(|(_, start, end)| Some(span(start, end))).into()
}

#[test]
fn untimed_turns_are_laid_in_order_on_channels_and_on_a_mix() {
    let untimed = transcript(|_, _, _| None);
    assert_eq!(on_channels(&untimed).spans, true_spans());
    let on_mix = Placing::on_one_channel(&untimed, &speech(&Speaker::BOTH), &Speaker::BOTH);
    assert_eq!((on_mix.spans, on_mix.is_attributed), (true_spans(), false));
}

#[test]
fn on_a_mix_whose_voices_are_known_a_line_that_was_never_heard_puts_no_other_out_of_order() {
    let mut written = transcript(|_, _, _| None);
    written.lines.insert(2, written.lines[5].clone());
    let voices = Speaker::BOTH.map(|speaker| speech(&[speaker]));
    let on_voices = Placing::on_voices(&written, &speech(&Speaker::BOTH), voices.each_ref());
    assert!(on_voices.is_attributed && on_voices.lines_out_of_order() == 0);
    assert_eq!(on_voices.spans[3..], true_spans()[2..]);
}

#[test]
fn the_edge_and_the_zero_of_each_speaker_s_stamps_are_found() {
    let live =
        transcript(|speaker, start, end| Some(if speaker == Speaker::Agent { end + 9000 } else { start + 7000 }));
    for placing in [on_channels(&live), Placing::on_one_channel(&live, &speech(&Speaker::BOTH), &Speaker::BOTH)] {
        let readings = placing.readings.map(|reading| reading.map(|reading| (reading.edge, reading.offset_ms)));
        assert_eq!((placing.spans, readings), (true_spans(), [Some((Edge::End, -9000)), Some((Edge::Start, -7000))]));
    }
}

#[test]
fn the_right_way_round_is_clearly_better() {
    let untimed = transcript(|_, _, _| None);
    let reversed = Placing::on_channels(&untimed, [&speech(&[Speaker::Caller]), &speech(&[Speaker::Agent])]);
    assert!(on_channels(&untimed).is_clearly_better_than(&reversed));
}

#[test]
fn speech_that_the_transcript_missed_is_passed_over() {
    let mut partial = transcript(|_, start, _| Some(start));
    partial.lines.drain(2..4);
    let expected: Vec<_> = [0, 1, 4, 5, 6].map(|turn| true_spans()[turn]).into();
    assert_eq!(on_channels(&partial).spans, expected);
}

#[test]
fn a_line_with_no_speech_keeps_its_words_and_owes_no_audio() {
    let transcript = transcript(|_, start, _| Some(start));
    let placing = Placing::on_channels(&transcript, [&Spans::default(), &speech(&[Speaker::Caller])]);
    let timings: Vec<Timing> = placing.utterances(&transcript).iter().map(|line| line.timing).collect();
    assert!(matches!(timings[..3], [Timing::Ordered(_), Timing::Placed(_), Timing::Ordered(_)]), "{timings:?}");
    assert!(placing.explanation(&transcript).ends_with("No speech was found for 4 turns."));
}

#[test]
fn a_lost_channel_and_another_calls_speech_are_misfits() {
    let (stamped, caller) = (transcript(|_, start, _| Some(start)), speech(&[Speaker::Caller]));
    assert_eq!(on_channels(&stamped).misfit(&stamped), None);
    let first_half = Spans::joined([span(500, 4500), span(13_000, 15_500)], 0);
    let lost = Placing::on_channels(&stamped, [&first_half, &caller]);
    assert_eq!(lost.misfit(&stamped), Some(Misfit::AgentNotFound { unfound: 2, turns: 4 }));
    let every = |from_ms: i64| Spans::joined((0..5).map(|n| from_ms + n * 21_000).map(|at| span(at, at + 9000)), 0);
    let other = Placing::on_channels(&stamped, [&every(0), &every(10_500)]);
    assert_eq!(other.misfit(&stamped), Some(Misfit::OtherCall));
}
