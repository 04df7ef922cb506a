//! Finds each delivery on the recording.

use earwitness_model::call::{CallMs, Span, Spans, Speaker};
use earwitness_model::config::Thresholds;

use super::{Delivery, LONGEST_TRAVEL_MS};
use crate::evidence::Audio;

/// Audio that comes later than this after its logged end is not taken to be the same audio.
const LATEST_MS: i64 = 8000;
/// A logged start may trail the sound by this much, since alignment leaves small offsets alone.
const EARLIEST_MS: i64 = 500;
/// A voice dies away within this long of its logged end.
const FADE_MS: i64 = 100;
/// Sound this shortly before the next delivery is still going on when that begins.
const RUNS_ON_MS: i64 = 200;
/// No voice pauses this long inside a reply, so sound that begins after it, as the next delivery does, is the next's.
const STOPPED_MS: i64 = 1500;
/// A delivery this short is one syllable.
const SYLLABLE_MS: i64 = 500;

pub fn find_on_recording(deliveries: &mut [Delivery], audio: &Audio, limits: &Thresholds) {
    share_out_sound(deliveries, &audio.agent().sound, limits.min_speech_ms.into());
    credit_syllables(deliveries, audio);
}

/// Shares the agent's sound out among the deliveries, in order, so that no stretch counts for two.
fn share_out_sound(deliveries: &mut [Delivery], sound: &Spans, least_ms: i64) {
    let mut free_from = CallMs(i64::MIN);
    for index in 0..deliveries.len() {
        let delivery = &deliveries[index];
        let from = free_from.max(earliest_start(delivery));
        let until = match deliveries.get(index + 1) {
            Some(next) => boundary(delivery, next, from, sound),
            None => delivery.span.end + LATEST_MS,
        };
        let window = Span::new(from, until);
        let own = sound.extent(window).filter(|_| sound.covered_ms(window) >= least_ms);
        free_from = own.map_or(free_from, |own| own.end);
        deliveries[index].recorded = own.or_else(|| shared_sound(delivery, from, sound));
    }
}

fn earliest_start(delivery: &Delivery) -> CallMs {
    let guess_ms = if delivery.start_known { 0 } else { delivery.span.len_ms() };
    delivery.span.start - delivery.slack_ms - guess_ms - EARLIEST_MS
}

/// How long its first sound trails its logged start. Its tail trails its logged end by as much.
fn lag_ms(delivery: &Delivery, from: CallMs, sound: &Spans) -> i64 {
    let first = sound.extent(Span::new(from, delivery.span.start + LONGEST_TRAVEL_MS));
    first.map_or(0, |first| (first.start - delivery.span.start).max(0))
}

/// Where the sound of `delivery` gives way to that of `next`.
fn boundary(delivery: &Delivery, next: &Delivery, from: CallMs, sound: &Spans) -> CallMs {
    let (span, trail_ms) = (delivery.span, lag_ms(delivery, from, sound) + FADE_MS);
    let own_end = if delivery.end_known {
        delivery.stopped.map_or(span.end, |at| at.min(span.end)) + trail_ms
    } else {
        span.start
    };
    // With loose times, the line between two deliveries is best drawn at a pause near the second.
    let before_next = sound.touching(Span::new(earliest_start(next), next.span.start + 1));
    let had_stopped =
        |at: CallMs| at - STOPPED_MS >= span.start && sound.covered_ms(Span::new(at - STOPPED_MS, at)) == 0;
    let onsets = before_next.iter().map(|run| run.start).filter(|&at| at >= earliest_start(next));
    let next_onset = onsets.clone().find(|&at| at >= own_end);
    if let Some(at) = onsets.take_while(|&at| at < own_end).find(|&at| had_stopped(at)) {
        return at.min(span.end + delivery.slack_ms + LATEST_MS);
    }
    let is_sounding = sound.covered_ms(Span::new(next.span.start - RUNS_ON_MS, next.span.start)) > 0;
    let is_on_its_way = next.span.start - span.start < LONGEST_TRAVEL_MS;
    let tail_end = own_end.min(next.span.start + if is_sounding || is_on_its_way { trail_ms } else { 0 });
    next_onset.unwrap_or(next.span.start).max(tail_end).min(span.end + delivery.slack_ms + LATEST_MS)
}

/// Lines that share a coarse stamp cannot be told apart, so each may have the sound that an earlier one took.
fn shared_sound(delivery: &Delivery, from: CallMs, sound: &Spans) -> Option<Span> {
    let (span, slack_ms) = (delivery.span, delivery.slack_ms);
    let is_coarse = slack_ms > 0 && !(delivery.start_known && delivery.end_known);
    let was_taken = from > span.start - slack_ms;
    sound.extent(span.padded(slack_ms, slack_ms)).filter(|_| is_coarse && was_taken)
}

/// A line of one soft syllable may be audible without lasting long enough to count as speech.
fn credit_syllables(deliveries: &mut [Delivery], audio: &Audio) {
    let clear_db = Some(audio.agent().activity.levels.clear_db);
    for delivery in
        deliveries.iter_mut().filter(|delivery| delivery.recorded.is_none() && delivery.span.len_ms() <= SYLLABLE_MS)
    {
        let is_alone = audio.agent().sound.covered_ms(delivery.span) == 0;
        delivery.recorded =
            (is_alone && audio.peak_db(Speaker::Agent, delivery.span) > clear_db).then_some(delivery.span);
    }
}

#[cfg(test)]
mod tests {
    use earwitness_model::call::{Call, Push, Timing, Utterance};
    use earwitness_model::testing::span;

    use super::*;

    /// Where each push, given as its start and length, is found in `sound`.
    fn found(pushes: &[(i64, i64)], sound: &[Span]) -> Vec<Option<Span>> {
        let push = |&(at_ms, ms): &(i64, i64)| Push {
            at: CallMs(at_ms),
            duration_ms: Some(ms),
            reply_id: Some(at_ms.to_string()),
            ..Push::default()
        };
        let mut deliveries =
            super::super::logged(&Call { pushes: pushes.iter().map(push).collect(), ..Call::default() });
        share_out_sound(&mut deliveries, &Spans::joined(sound.iter().copied(), 0), 120);
        deliveries.iter().map(|delivery| delivery.recorded).collect()
    }

    #[test]
    fn a_later_reply_is_not_taken_for_a_lost_one() {
        assert_eq!(found(&[(0, 2000), (5000, 2000)], &[span(5100, 7100)]), [None, Some(span(5100, 7100))]);
    }

    #[test]
    fn the_tail_of_one_reply_is_not_the_next() {
        assert_eq!(found(&[(0, 2000), (2000, 2000)], &[span(300, 2300)]), [Some(span(300, 2300)), None]);
    }

    #[test]
    fn a_reply_that_was_cut_does_not_take_the_start_of_the_next() {
        let caller = Utterance::live(Speaker::Caller, "Hello?", Timing::Spoken(span(4000, 5000)));
        let push = |at_ms, ms| Push { at: CallMs(at_ms), duration_ms: Some(ms), ..Push::default() };
        let call = Call { pushes: vec![push(0, 6500), push(6200, 2000)], utterances: vec![caller], ..Call::default() };
        let mut deliveries = super::super::logged(&call);
        share_out_sound(&mut deliveries, &Spans::joined([span(0, 2000), span(6190, 8200)], 0), 120);
        assert_eq!([deliveries[0].recorded, deliveries[1].recorded], [Some(span(0, 2000)), Some(span(6190, 8200))]);
    }

    #[test]
    fn audio_that_is_held_up_is_found_until_it_is_too_late_to_be_the_same() {
        assert_eq!(found(&[(0, 1000)], &[span(4000, 5000)]), [Some(span(4000, 5000))]);
        assert_eq!(found(&[(0, 1000)], &[span(12_000, 13_000)]), [None]);
    }

    #[test]
    fn a_click_is_no_reply() {
        assert_eq!(found(&[(0, 2000)], &[span(100, 160)]), [None]);
    }
}
