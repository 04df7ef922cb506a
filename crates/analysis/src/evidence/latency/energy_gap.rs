//! The fixed-threshold proxy of grai-voice-bench. Its numbers are part of its definition, so no setting changes them.

use earwitness_audio::Envelope;
use earwitness_model::call::{RecMs, Span, Spans, Speaker};

use super::Samples;
use super::replies::{NO_RESPONSE, OVERLAP};
use crate::evidence::Audio;

const SAME_SEGMENT_MS: i64 = 400;

fn segments(envelope: &Envelope) -> Spans<RecMs> {
    let active = envelope.over_fixed_threshold.iter().enumerate().filter(|(_, is_active)| **is_active);
    Spans::joined(active.map(|(frame, _)| Envelope::span_of(2 * frame..2 * frame + 2)), SAME_SEGMENT_MS)
}

pub fn samples(audio: &Audio) -> Samples {
    let [agent, caller] = Speaker::BOTH.map(|speaker| segments(&audio.lane(speaker).envelope));
    let sample = |segment: &Span<RecMs>| {
        if agent.containing(segment.end).is_some_and(|speaking| speaking.start < segment.end) {
            return Err(OVERLAP);
        }
        let is_first = |reply: &Span<RecMs>| caller.next_from(segment.end).is_none_or(|next| reply.start < next.start);
        let reply = agent.next_from(segment.end).filter(is_first).ok_or(NO_RESPONSE)?;
        // The length is the recording's own, as published; only the place is on the call's clock.
        let end = audio.map().extent_in_call(reply).ok_or(NO_RESPONSE)?.start;
        Ok(Span::new(end - (reply.start - segment.end), end))
    };
    caller.iter().map(sample).collect()
}
