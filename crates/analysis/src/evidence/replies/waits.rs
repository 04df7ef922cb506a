//! How long the caller waited for each reply.

use earwitness_model::call::{CallMs, Span, Spans, Speaker, Stage, StageTiming, Timing, TranscriptSource};

use super::Reply;
use crate::evidence::latency::first_audible_after;
use crate::evidence::waits::WaitSplitter;
use crate::evidence::{Audio, Conversation, Joined};

/// A latency sample belongs to the reply whose first sound is this near to its end.
const SAME_ONSET_MS: i64 = 500;
/// A longer sound is words, whether or not a transcript has them.
pub const LONGEST_COUGH_MS: i64 = 600;

pub fn add(replies: &mut [Reply], joined: Joined, conversation: &Conversation) {
    let splitter = WaitSplitter::new(joined, conversation);
    let measured =
        joined.audio_by_speaker().map(|audio| first_audible_after(&callers_words(conversation, audio), audio).gaps);
    let mut answered_until = CallMs(i64::MIN);
    for reply in replies {
        let gap = match &measured {
            Some(gaps) => measured_gap(reply, gaps),
            None => logged_gap(reply, answered_until, joined),
        };
        // Two replies that share their audio have one wait between them.
        reply.wait = gap.filter(|gap| gap.start >= answered_until).map(|gap| splitter.split(gap));
        if reply.loss.is_none() && (reply.wait.is_some() || !reply.parts.is_empty()) {
            answered_until = answered_until.max(reply.span.start);
        }
    }
}

/// The caller's turns, less any short sound that a timed transcript has no word for: a wait goes on through a cough.
fn callers_words(conversation: &Conversation, audio: &Audio) -> Spans {
    let lines = conversation.said_by(Speaker::Caller).filter(|line| line.timed);
    let transcribed = Spans::joined(lines.map(|line| line.span.padded(SAME_ONSET_MS, SAME_ONSET_MS)), 0);
    let is_words =
        |turn: &Span| transcribed.is_empty() || turn.len_ms() > LONGEST_COUGH_MS || transcribed.covered_ms(*turn) > 0;
    Spans::joined(audio.caller().turns.iter().copied().filter(is_words), 0)
}

fn measured_gap(reply: &Reply, gaps: &[Span]) -> Option<Span> {
    let from_its_start = &gaps[gaps.partition_point(|gap| gap.end < reply.span.start - SAME_ONSET_MS)..];
    let ends_in_it = |gap: &Span| gap.end < reply.span.end && gap.start <= reply.span.start + SAME_ONSET_MS;
    from_its_start.first().copied().filter(ends_in_it).filter(|_| reply.steps.recorded == Some(true))
}

/// With nothing to measure, the log's own times serve: the caller's last word, or else the first stage to begin.
fn logged_gap(reply: &Reply, after: CallMs, joined: Joined) -> Option<Span> {
    let delivery = reply.deliveries().next().map(|first| &joined.deliveries[first]).filter(|it| it.start_known)?;
    let (call, start) = (joined.call, delivery.span.start);
    let live = &call.utterances[..call.utterances.partition_point(|line| line.source == TranscriptSource::Live)];
    let earlier = &live[..live.partition_point(|line| line.timing.span().start < start)];
    let last = earlier.last().filter(|line| line.speaker == Speaker::Caller && line.timing.span().start >= after)?;
    let timings =
        &call.stage_timings[call.stage_timings.partition_point(|it| it.span.end <= last.timing.span().start)..];
    let ended = match last.timing {
        Timing::Spoken(Span { end, .. }) | Timing::Ends(end) => Some(end),
        _ => None,
    };
    // A pipeline may ask its model while the caller is still speaking, and that is no wait.
    let is_after_speech = |it: &&StageTiming| ended.is_none_or(|end| it.span.start >= end - last.slack_ms);
    let stages = timings.iter().take_while(|it| it.span.end <= start + delivery.slack_ms).filter(is_after_speech);
    let first_stage = stages.min_by_key(|it| (it.stage > Stage::Transcription, it.span.start)).map(|it| it.span.start);
    let from = ended.filter(|_| last.slack_ms < SAME_ONSET_MS).or(first_stage);
    from.filter(|&from| from <= start).map(|from| Span::new(from, start))
}
