//! Did the conversation work?

mod cut_off;
mod dead_air;
mod false_barge_in;
mod no_yield;
mod not_heard;
mod repeated;
mod slow_stage;
mod talked_over;

use earwitness_model::call::{Span, Speaker};

use super::{Check, Missing, needs};
use crate::evidence::overlap::{Overlap, OverlapKind, overlaps};
use crate::evidence::{Audio, Evidence};

pub const ALL: &[Check] = &[
    dead_air::CHECK,
    not_heard::CHECK,
    no_yield::CHECK,
    talked_over::CHECK,
    false_barge_in::CHECK,
    cut_off::CHECK,
    repeated::CHECK,
];

/// A voice far under its channel's usual level is someone else, or not meant for the other side.
fn is_aside(audio: &Audio, speaker: Speaker, span: Span) -> bool {
    const ASIDE_DB: f32 = 18.0;
    audio.peak_db(speaker, span) <= Some(audio.voice(speaker).activity.levels.peak_db - ASIDE_DB)
}

/// Overlaps of `kind` that last over its limit and are really two voices; one for each caller turn.
fn long_overlaps(evidence: &Evidence, kind: OverlapKind) -> Result<Vec<Overlap>, Missing> {
    let audio = needs::channels(evidence)?;
    needs::caller_turns(audio)?;
    let limit_of = |kind| match kind {
        OverlapKind::CallerTookFloor => Some(evidence.limits.no_yield_ms),
        OverlapKind::AgentCutIn => Some(evidence.limits.talk_over_ms),
        _ => None,
    };
    let is_dense = |speaker, span: Span| audio.voice(speaker).speech.covered_ms(span) * 2 >= span.len_ms();
    let mut long = overlaps(evidence, audio);
    long.retain(|overlap| limit_of(overlap.kind).is_some_and(|limit_ms| overlap.both.len_ms() > limit_ms.into()));
    long.dedup_by_key(|overlap| overlap.caller);
    long.retain(|overlap| {
        overlap.kind == kind
            && !is_aside(audio, Speaker::Caller, overlap.both)
            && Speaker::BOTH.into_iter().all(|speaker| is_dense(speaker, overlap.both))
    });
    Ok(long)
}

/// `: "their words"` where a transcript has them, else a full stop.
fn quoting(evidence: &Evidence, speaker: Speaker, span: Span) -> String {
    evidence
        .conversation
        .words_in(speaker, span)
        .map_or(".".to_owned(), |words| format!(": {}", earwitness_model::text::quote(&words)))
}
