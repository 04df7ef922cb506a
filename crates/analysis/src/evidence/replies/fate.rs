//! What became of one stretch of audio that the log has going out.

use earwitness_model::call::{Party, Span, Speaker};

use crate::evidence::conversation::{Transcripts, caller_spoke_at};
use crate::evidence::deliveries::{Delivery, LONGEST_TRAVEL_MS};
use crate::evidence::{Audio, Joined};

/// Anything shorter may be padding or a flushed buffer, and less than this missing is a clip's padding.
const LEAST_LOST_MS: i64 = 700;
/// A transcript's times are looser than a push's, so less than this missing is no proof on its own.
const LEAST_LOST_OF_LINE_MS: i64 = 1500;
/// Logged lines this close together are one reply, if the voice stops at least that long before the first one ends.
const SAME_REPLY_MS: i64 = 1100;
const MID_LINE_MS: i64 = 250;
/// The caller stopped the agent if they spoke from this long before it stopped to that long after.
const CUT_IN_MS: (i64, i64) = (1000, 200);
/// Agent sound this soon after is the same reply going on.
const GOES_ON_MS: i64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Recorded,
    /// The recording lacks its start or its end, and the log has no barge-in for that.
    Shortened(Shortfall),
    Silent(Silence),
    /// The recording cannot tell.
    Unknown,
}

/// Why the recording holds nothing of a delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silence {
    /// Nothing excuses it.
    Lost,
    /// The caller spoke before it could begin.
    Withdrawn,
    /// It is so short, or so near the end of the call, that on its own it proves nothing.
    Slight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub edge: Edge,
    pub sent: Span,
    pub recorded: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    /// It stops, and nothing says why.
    End,
    EndAtHangUp(Option<Party>),
    /// It stops as the caller cuts in.
    EndAtCaller,
}

pub fn of(joined: Joined, transcripts: &Transcripts, index: usize) -> Fate {
    let delivery = &joined.deliveries[index];
    // On a mix, the sound that was taken for it may be the caller's next turn.
    let is_silent_on_mix = joined.audio.is_some_and(|audio| {
        audio.is_mixed() && delivery.is_pushed() && audio.agent().sound.covered_ms(delivery.span) == 0
    });
    if delivery.recorded.is_some() && !is_silent_on_mix {
        let Some(audio) = joined.audio_by_speaker() else { return Fate::Unknown };
        let shortfall = shortfall(joined, audio, &joined.deliveries[index..]).filter(|_| joined.lines_up(audio));
        return shortfall.map_or(Fate::Recorded, Fate::Shortened);
    }
    if !is_surely_silent(joined, delivery) {
        return Fate::Unknown;
    }
    let is_short = delivery.span.len_ms() < LEAST_LOST_MS;
    let caller_spoke = |at| caller_spoke_at(joined, [&transcripts.live, &transcripts.recognised], at);
    // A pipeline may drop a word or two for a caller who is speaking, and log no barge-in.
    let gave_way = is_short && !delivery.is_pushed() && delivery.over_caller;
    let is_really_stopped = !delivery.is_pushed() || delivery.stopped.and_then(caller_spoke) != Some(false);
    Fate::Silent(if gave_way || (delivery.is_stopped_at_once() && is_really_stopped) {
        Silence::Withdrawn
    } else if is_short || delivery.is_stopped_at_once() || joined.end - delivery.span.start <= 2 * LEAST_LOST_MS {
        Silence::Slight
    } else {
        Silence::Lost
    })
}

/// The recording covers a delivery, lines up there, and holds too little to be it.
fn is_surely_silent(joined: Joined, delivery: &Delivery) -> bool {
    let expected = delivery.span.padded(delivery.slack_ms, delivery.slack_ms + LONGEST_TRAVEL_MS);
    joined.audio.is_some_and(|audio| {
        let is_mostly_silent = audio.agent().sound.covered_ms(delivery.span) * 2 < delivery.span.len_ms();
        let may_be_hidden = audio.may_hide(Speaker::Agent, delivery.span);
        is_mostly_silent && !may_be_hidden && joined.is_recorded(expected) && !audio.is_doubtful(expected)
    })
}

/// Judges the first of `deliveries`. A transcript may go on with it in further lines.
fn shortfall(joined: Joined, audio: &Audio, deliveries: &[Delivery]) -> Option<Shortfall> {
    let is_whole = |delivery: &&Delivery| delivery.start_known && delivery.end_known && delivery.stopped.is_none();
    let delivery = deliveries.first().filter(is_whole)?;
    let (mut sent, recorded) = (delivery.span, delivery.recorded?);
    if !delivery.is_pushed() && sent.end - recorded.end >= MID_LINE_MS {
        for line in deliveries[1..].iter().take_while(|line| is_whole(line) && line.recorded.is_none()) {
            if line.span.start - sent.end <= SAME_REPLY_MS {
                sent.end = line.span.end;
            }
        }
    }
    if !joined.is_recorded(Span::new(sent.start, recorded.end)) || audio.is_doubtful(sent) {
        return None;
    }
    // A reply that is only early or late has its whole length.
    let lacks = |at_edge_ms: i64| {
        let lost_ms = at_edge_ms.min(sent.len_ms() - recorded.len_ms()) - delivery.slack_ms;
        let is_mostly_lost = recorded.len_ms() * 100 < sent.len_ms() * i64::from(joined.limits.cut_off_percent);
        lost_ms >= if delivery.is_pushed() || is_mostly_lost { LEAST_LOST_MS } else { LEAST_LOST_OF_LINE_MS }
    };
    let edge = if lacks(sent.end - recorded.end) {
        lost_end(joined, audio, recorded)
    } else {
        // What is recorded just before, or was queued, may be the missing start.
        let start = Span::new(sent.start, recorded.start);
        let was_held = delivery.over_caller || audio.agent().sound.covered_ms(start) > 0;
        let was_recorded = audio.recorded.covered_ms(start) == start.len_ms();
        (lacks(start.len_ms()) && was_recorded && !was_held).then_some(Edge::Start)
    };
    // On a mix, the voice that is louder for a moment takes the whole stretch.
    let lost = if edge == Some(Edge::Start) {
        Span::new(sent.start, recorded.start)
    } else {
        Span::new(recorded.end, sent.end)
    };
    edge.filter(|_| !audio.may_hide(Speaker::Agent, lost)).map(|edge| Shortfall { edge, sent, recorded })
}

/// `None` when the voice goes on, or it is the recording that stops.
fn lost_end(joined: Joined, audio: &Audio, recorded: Span) -> Option<Edge> {
    let stop = recorded.end;
    if joined.end - stop <= LONGEST_TRAVEL_MS {
        return Some(Edge::EndAtHangUp(joined.call.ended_by()));
    }
    let caller_cut_in = audio.caller().turns.covered_ms(Span::new(stop - CUT_IN_MS.0, stop + CUT_IN_MS.1)) > 0;
    let goes_on = audio.agent().sound.covered_ms(Span::new(stop, stop + GOES_ON_MS)) > 0;
    let is_recorded = joined.is_recorded(Span::new(stop, stop + LEAST_LOST_MS));
    (is_recorded && !goes_on).then_some(if caller_cut_in { Edge::EndAtCaller } else { Edge::End })
}
