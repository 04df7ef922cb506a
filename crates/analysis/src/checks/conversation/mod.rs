//! Did the conversation work?

mod cut_off;
mod dead_air;
mod false_barge_in;
mod no_yield;
mod not_heard;
mod repeated;
mod slow_stage;
mod talked_over;

use earwitness_model::call::{CallMs, SignalKind, Span, Speaker};

use super::{Check, Missing, needs};
use crate::evidence::overlap::{Overlap, OverlapKind, overlaps};
use crate::evidence::{Audio, Evidence, Line};
use crate::wording::Phrases;

pub const ALL: &[Check] = &[
    dead_air::CHECK,
    not_heard::CHECK,
    no_yield::CHECK,
    talked_over::CHECK,
    false_barge_in::CHECK,
    cut_off::CHECK,
    repeated::CHECK,
];

/// The lines begun before `at`, the latest first.
fn lines_before(evidence: &Evidence, at: CallMs) -> impl Iterator<Item = &Line> {
    evidence.lines[..evidence.lines.partition_point(|line| line.span.start < at)].iter().rev()
}

/// Whether the agent had said goodbye or handed the call on, and nobody had taken it up again.
fn is_closed(evidence: &Evidence, at: CallMs) -> bool {
    let said_goodbye =
        |line: &Line| line.speaker == Speaker::Agent && evidence.reads_as(&line.text, Phrases::is_farewell);
    let is_parting = |line: &Line| {
        evidence.reads_as(&line.text, Phrases::is_parting_word)
            && (line.speaker == Speaker::Caller || evidence.end - at < 30_000)
    };
    lines_before(evidence, at).take(8).find(|line| said_goodbye(line) || !is_parting(line)).is_some_and(said_goodbye)
        || evidence.call.signals.iter().any(|signal| signal.kind == SignalKind::Transfer && signal.at <= at + 2000)
}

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
        .words_in(speaker, span)
        .map_or(".".to_owned(), |words| format!(": {}", earwitness_model::text::quote(&words)))
}
