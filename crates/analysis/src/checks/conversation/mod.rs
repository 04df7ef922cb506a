//! Did the conversation work?

mod cut_off;
mod dead_air;
mod false_barge_in;
mod misheard;
mod no_yield;
mod not_heard;
mod repeated;
mod slow_stage;
mod spoke_to_nobody;
mod talked_over;
mod wrong_language;

use earwitness_model::call::{Span, Speaker, Timing, TranscriptSource, Utterance};

use super::{Check, Missing, needs};
use crate::evidence::overlap::{Overlap, OverlapKind, overlaps};
use crate::evidence::{Audio, Evidence, Turn};

pub const ALL: &[Check] = &[
    dead_air::CHECK,
    not_heard::CHECK,
    no_yield::CHECK,
    talked_over::CHECK,
    false_barge_in::CHECK,
    cut_off::CHECK,
    repeated::CHECK,
    misheard::CHECK,
    wrong_language::CHECK,
    spoke_to_nobody::CHECK,
];

/// A voice far under its channel's usual level is someone else, or not meant for the other side.
fn is_aside(audio: &Audio, speaker: Speaker, span: Span) -> bool {
    const ASIDE_DB: f32 = 18.0;
    audio.peak_db(speaker, span) <= Some(audio.voice(speaker).activity.levels.peak_db - ASIDE_DB)
}

fn is_live_caller(line: &Turn) -> bool {
    line.is_by(Speaker::Caller) && line.source == TranscriptSource::Live
}

/// What the pipeline itself heard of the caller, provided that it can be laid beside their channel.
fn live_caller_lines<'a>(evidence: &'a Evidence, audio: &Audio) -> Result<Vec<&'a Turn>, Missing> {
    let live: Vec<&Turn> = evidence.conversation.said().filter(|line| is_live_caller(line)).collect();
    needs::that(!live.is_empty() && live.iter().all(|line| line.timed), needs::LIVE_TRANSCRIPT)?;
    has_the_pipelines_times(evidence, audio)?;
    Ok(live)
}

/// A home-made transcript's times were found on the recording, and say nothing of what the pipeline heard.
fn has_the_pipelines_times(evidence: &Evidence, audio: &Audio) -> Result<(), Missing> {
    let is_placed = |line: &Utterance| matches!(line.timing, Timing::Placed(_));
    needs::that(!evidence.call.utterances.iter().any(is_placed), needs::HEARING_TIMES)?;
    needs::lined_up(evidence, audio)?;
    needs::caller_turns(audio)
}

/// Overlaps of `kind` that last over its limit and are really two voices; one for each caller turn.
fn long_overlaps(evidence: &Evidence, kind: OverlapKind) -> Result<Vec<Overlap>, Missing> {
    let audio = needs::channels(evidence)?;
    needs::one_clock(evidence)?;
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
