//! Did the call sound right?

mod choppy;
mod distorted;
mod echo;
mod faint;
mod garbled;
mod no_caller_audio;
mod wrong_speed;

use earwitness_audio::speech::Burst;
use earwitness_model::call::{Channel, RecMs, Span, Speaker};

use super::{Basis, Check, Hit};
use crate::evidence::Audio;

pub const ALL: &[Check] = &[
    wrong_speed::CHECK,
    garbled::CHECK,
    distorted::CHECK,
    faint::CHECK,
    choppy::CHECK,
    echo::CHECK,
    no_caller_audio::CHECK,
];

/// Bursts with the same fault and a shorter pause between them are one finding.
const SAME_FAULT_MS: i64 = 1500;

/// A hit on a stretch of the agent's channel. `None` if the call's clock has no place for it.
fn agent_hit(audio: &Audio, span: Span<RecMs>, message: String) -> Option<Hit> {
    let span = audio.map_of(Speaker::Agent).extent_in_call(span)?;
    Some(Hit::new(span, Channel::Agent, &[Basis::Recording], message))
}

/// Neighbouring bursts, which are in order.
fn groups<'a>(bursts: &'a [&'a Burst]) -> impl Iterator<Item = &'a [&'a Burst]> {
    bursts.chunk_by(|earlier, later| later.span.start - earlier.span.end < SAME_FAULT_MS)
}

fn extent(bursts: &[&Burst]) -> Span<RecMs> {
    bursts
        .first()
        .zip(bursts.last())
        .map(|(first, last)| Span::new(first.span.start, last.span.end))
        .unwrap_or_default()
}
