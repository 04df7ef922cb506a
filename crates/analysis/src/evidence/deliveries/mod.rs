//! Agent audio that the log says went out, and what the recording holds of it.

mod matching;

use earwitness_model::call::{
    AudioSource, Call, CallMs, Push, Signal, SignalKind, Span, Spans, Speaker, Timing, TranscriptSource,
};
pub use matching::find_on_recording;

use super::align::Anchor;
use super::pace::estimated_span;

/// Audio reaches the recording about this long after it is pushed, and at worst that long.
const USUAL_TRAVEL_MS: i64 = 120;
pub const LONGEST_TRAVEL_MS: i64 = 600;
/// Pushes closer together than this are pieces of one utterance.
const SAME_UTTERANCE_MS: i64 = 250;
/// A barge-in this soon cancels a reply; any later, and the caller had already met silence.
pub const BARGE_IN_CANCELS_MS: i64 = 2000;
/// A short sentence, for a push whose length is not logged.
const GUESSED_LENGTH_MS: i64 = 1500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    /// As logged, with a guess for an edge that is not.
    pub span: Span,
    pub start_known: bool,
    pub end_known: bool,
    pub slack_ms: i64,
    pub origin: Origin,
    /// From its first push to its last; audio is pushed faster than it plays.
    pub pushed: Span,
    pub reply_id: Option<String>,
    /// When a barge-in stopped it.
    pub stopped: Option<CallMs>,
    /// The log has the caller speaking as it began.
    pub over_caller: bool,
    /// From the first to the last agent sound that can be this audio.
    pub recorded: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `state` is an index into the call's states.
    Pushed { state: Option<usize>, source: Option<AudioSource> },
    /// An index into the call's utterances.
    Spoken(usize),
}

/// The pushes, or in a log with none, the agent's timed lines. In time order.
pub fn logged(call: &Call) -> Vec<Delivery> {
    let mut deliveries = if call.pushes.is_empty() { spoken(call) } else { pushed(call) };
    let barge_ins = stops(call);
    // A barge-in also flushes the audio that is queued behind the reply that it stops.
    deliveries.retain(|it| first_from(&barge_ins, it.pushed.end + 1).is_none_or(|at| at >= it.span.start));
    let caller = Spans::joined(anchors_of(call, Speaker::Caller).map(|(_, anchor)| anchor.span), 0);
    for delivery in &mut deliveries {
        delivery.over_caller = caller.covered_ms(Span::new(delivery.span.start, delivery.span.start + 1000)) > 0;
        let during =
            first_from(&barge_ins, delivery.span.start).filter(|&at| at <= delivery.span.end + delivery.slack_ms);
        delivery.stopped = during.or(delivery.stopped);
    }
    deliveries.sort_by_key(|delivery| delivery.span.start);
    deliveries
}

/// The barge-ins, and the ends of audio that give one as their reason.
fn stops(call: &Call) -> Vec<CallMs> {
    let is_stop = |signal: &&Signal| match (signal.kind, &signal.detail) {
        (SignalKind::AudioDone, Some(reason)) => ["interrupt", "barge"].iter().any(|stem| reason.starts_with(stem)),
        (kind, _) => kind == SignalKind::BargeIn,
    };
    call.signals.iter().filter(is_stop).map(|signal| signal.at).collect()
}

pub fn times(call: &Call, kind: SignalKind) -> Vec<CallMs> {
    call.signals.iter().filter(|signal| signal.kind == kind).map(|signal| signal.at).collect()
}

pub fn first_from(times: &[CallMs], from: CallMs) -> Option<CallMs> {
    times.get(times.partition_point(|&at| at < from)).copied()
}

pub fn any_between(times: &[CallMs], after: CallMs, until: CallMs) -> bool {
    first_from(times, after + 1).is_some_and(|at| at <= until)
}

/// The moments at which the agent's own side sets it to say something new: a request, a tool's result or a new state.
pub fn prompts_to_speak(call: &Call) -> Vec<CallMs> {
    let mut prompts = times(call, SignalKind::ModelRequest);
    prompts.extend(call.tool_calls.iter().filter_map(|tool| tool.ended));
    prompts.extend(call.states.iter().map(|state| state.entered));
    prompts.sort_unstable();
    prompts
}

/// The stamps of the caller's timed lines.
pub fn caller_starts(call: &Call) -> Vec<CallMs> {
    let live = call.utterances.iter().filter(|it| it.speaker == Speaker::Caller && it.source == TranscriptSource::Live);
    live.filter(|line| !matches!(line.timing, Timing::Ordered(_))).map(|line| line.timing.span().start).collect()
}

pub fn is_empty(push: &Push) -> bool {
    push.duration_ms.map_or(push.chunks == Some(0), |ms| ms == 0)
}

/// The visit whose prompt a push is: the latest to the state that it names, else the current one.
pub fn state_of(call: &Call, push: &Push) -> Option<usize> {
    let entered = call.states.partition_point(|state| state.entered <= push.at);
    let named = push
        .state_id
        .as_ref()
        .and_then(|id| call.states[..entered].iter().rev().take(64).position(|state| state.id == *id));
    entered.checked_sub(named.unwrap_or(0) + 1)
}

fn pushed(call: &Call) -> Vec<Delivery> {
    let (dones, barge_ins) = (times(call, SignalKind::AudioDone), stops(call));
    let mut deliveries: Vec<Delivery> = Vec::new();
    let caller_turns: Vec<CallMs> = anchors_of(call, Speaker::Caller).map(|(_, anchor)| anchor.span.start).collect();
    let mut last_push = CallMs(0);
    for push in call.pushes.iter().filter(|push| !is_empty(push)) {
        let origin = Origin::Pushed { state: state_of(call, push), source: push.source };
        let between = |times: &[CallMs]| first_from(times, last_push + 1).is_some_and(|at| at <= push.at);
        // Audio is pushed faster than it plays, so it queues behind what was not flushed.
        // Once the caller has taken a turn, whatever was left of it is not playing.
        let is_flushed = between(&barge_ins) || between(&caller_turns);
        let playing = deliveries.last_mut().filter(|last| !is_flushed && push.at < last.span.end + SAME_UTTERANCE_MS);
        let queued = playing.as_ref().filter(|last| last.end_known).map(|last| last.span.end);
        let start = queued.map_or(push.at, |end| end.max(push.at));
        let end = push
            .duration_ms
            .map(|ms| start + ms)
            .or_else(|| first_from(&dones, push.at + 1).filter(|&at| at - push.at < 120_000));
        let end_known = push.duration_ms.is_some();
        let span = Span::new(start, end.unwrap_or(start + GUESSED_LENGTH_MS));
        match playing {
            Some(last) if last.origin == origin && last.reply_id == push.reply_id && !between(&dones) => {
                (last.span.end, last.end_known, last.pushed.end) = (span.end, end_known, push.at);
            }
            _ => deliveries.push(Delivery {
                span,
                start_known: true,
                end_known,
                slack_ms: 0,
                origin,
                pushed: Span::new(push.at, push.at),
                reply_id: push.reply_id.clone(),
                stopped: None,
                over_caller: false,
                recorded: None,
            }),
        }
        last_push = push.at;
    }
    deliveries
}

fn spoken(call: &Call) -> Vec<Delivery> {
    let anchors = anchors_of(call, Speaker::Agent);
    let delivery = |(index, anchor): (usize, Anchor)| Delivery {
        span: anchor.span,
        start_known: anchor.start_known,
        end_known: anchor.end_known,
        slack_ms: anchor.slack_ms,
        origin: Origin::Spoken(index),
        pushed: Span::new(anchor.span.start, anchor.span.start),
        reply_id: None,
        stopped: call.utterances[index].interrupted.then_some(if anchor.end_known {
            anchor.span.end
        } else {
            anchor.span.start
        }),
        over_caller: false,
        recorded: None,
    };
    anchors.map(delivery).collect()
}

fn anchors_of(call: &Call, speaker: Speaker) -> impl Iterator<Item = (usize, Anchor)> {
    call.utterances.iter().enumerate().filter_map(move |(index, utterance)| {
        let (start_known, end_known) = match utterance.timing {
            Timing::Spoken(_) => (true, true),
            Timing::Starts(_) => (true, false),
            Timing::Ends(_) => (false, true),
            Timing::Ordered(_) | Timing::Placed(_) => return None,
        };
        let is_own = utterance.speaker == speaker && utterance.source == TranscriptSource::Live;
        (is_own && crate::wording::has_words(&utterance.text)).then(|| {
            (
                index,
                Anchor {
                    speaker,
                    span: estimated_span(utterance),
                    start_known,
                    end_known,
                    slack_ms: utterance.slack_ms,
                },
            )
        })
    })
}

/// Both speakers' logged speech, as the recording should hold it.
pub fn anchors(call: &Call, deliveries: &[Delivery]) -> Vec<Anchor> {
    let agent = deliveries.iter().map(|delivery| {
        let Delivery { start_known, end_known, slack_ms, .. } = *delivery;
        let travel_ms = if matches!(delivery.origin, Origin::Pushed { .. }) { USUAL_TRAVEL_MS } else { 0 };
        let hung_up = call.end.as_ref().and_then(|end| end.at);
        let end = [delivery.stopped.filter(|_| end_known), hung_up]
            .into_iter()
            .flatten()
            .fold(delivery.span.end, CallMs::min);
        let span = Span::new(delivery.span.start + travel_ms, end + travel_ms);
        Anchor { speaker: Speaker::Agent, span, start_known, end_known, slack_ms }
    });
    agent.chain(anchors_of(call, Speaker::Caller).map(|(_, anchor)| anchor)).collect()
}

impl Delivery {
    pub fn is_pushed(&self) -> bool {
        matches!(self.origin, Origin::Pushed { .. })
    }

    /// Stopped before its first sample may have gone out. Audio that is held while the caller speaks is logged as
    /// stopped only later.
    pub fn is_stopped_at_once(&self) -> bool {
        self.stopped.is_some_and(|at| self.over_caller || at - self.span.start <= BARGE_IN_CANCELS_MS)
    }

    /// The part of `recorded` that the log accounts for; sound after it may be audio that was never logged.
    pub fn accounted(&self) -> Option<Span> {
        let recorded = self.recorded?;
        let end = recorded.start.max(self.span.start) + self.span.len_ms() + self.slack_ms + LONGEST_TRAVEL_MS;
        Some(if self.end_known { Span::new(recorded.start, recorded.end.min(end)) } else { recorded })
    }

    /// Where to listen for it.
    pub fn window(&self) -> Span {
        self.accounted().unwrap_or(self.span)
    }
}

#[cfg(test)]
mod tests {
    use earwitness_model::call::Utterance;
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_long_line_is_withdrawn_only_if_the_caller_had_the_floor_as_it_began() {
        for (caller_from_ms, withdrawn) in [(700, true), (3500, false)] {
            let agent = Utterance {
                interrupted: true,
                ..Utterance::live(Speaker::Agent, "Sure,", Timing::Spoken(span(1000, 4000)))
            };
            let caller =
                Utterance::live(Speaker::Caller, "And one more thing.", Timing::Spoken(span(caller_from_ms, 5000)));
            let call = Call { utterances: vec![agent, caller], ..Call::default() };
            assert_eq!(logged(&call)[0].is_stopped_at_once(), withdrawn);
        }
    }

    #[test]
    fn chunks_pushed_faster_than_they_play_are_one_delivery() {
        let push = |at_ms| Push { at: CallMs(at_ms), duration_ms: Some(500), ..Push::default() };
        let call = Call { pushes: [0, 20, 40, 5000].map(push).into(), ..Call::default() };
        assert_eq!(
            logged(&call).iter().map(|delivery| delivery.span).collect::<Vec<_>>(),
            [span(0, 1500), span(5000, 5500)]
        );
    }
}
