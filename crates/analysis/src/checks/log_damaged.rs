//! A log that has lost lines, or stops before the call does.

use earwitness_model::call::{CallMs, Channel, Signal, SignalKind, Span, Speaker};
use earwitness_model::files::file_name;
use earwitness_model::text::{clock, count, duration, quote};

use super::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;

pub const CHECK: Check = Check {
    code: Code::LogDamaged,
    title: "Part of the log is missing",
    severity: Severity::Warning,
    owner: "logger",
    stages: &[Stage::Recorder],
    meaning: "Lines that could hold speech or a tool call were left out, the recorder logged an error of its own, or the log stops well before its recording or in the middle of a reply. The gate counts it as missing evidence.",
    evidence: "Lines that look like events or talk and cannot be read, or speech on the recording long after the log's last event.",
    false_alarms: "A call that is still going, but has logged nothing for two minutes; a call that goes on with a person after a transfer that is not logged.",
    fix: "Mend the lines that the notices name, and write each event whole, with call_end last.",
    run,
};

/// A reply may still be playing this long after its last event.
const STILL_PLAYING_MS: i64 = 5000;
/// Less speech than this after the log's end is a goodbye or a noise.
const LEAST_UNLOGGED_SPEECH_MS: i64 = 2000;
/// A call has not ended while each side still says this much.
const LEAST_TALK_AFTER_END_MS: i64 = 5000;
const LISTEN_MS: i64 = 5000;

fn run(evidence: &Evidence) -> Outcome {
    needs::that(evidence.has_log, needs::LOG)?;
    needs::ended(evidence)?;
    Ok(recorder_failed(evidence)
        .or_else(|| parts_left_out(evidence))
        .or_else(|| stops_early(evidence))
        .or_else(|| ends_early(evidence))
        .or_else(|| stops_inside_a_reply(evidence))
        .into_iter()
        .collect())
}

fn recorder_failed(evidence: &Evidence) -> Option<Hit> {
    let is_recorders = |it: &&Signal| it.kind == SignalKind::Error && it.stage == Some(Stage::Recorder);
    let error = evidence.call.signals.iter().find(is_recorders)?;
    let reason = error.detail.as_deref().map_or(String::new(), |reason| format!(" It says {}.", quote(reason)));
    let message = format!("The recorder failed at {}, so the log may lack part of the call.{reason}", clock(error.at));
    let fix = "Mend what the recorder's error names, or use a version of the framework that it supports.";
    Some(Hit { fix: Some(fix.to_owned()), ..hit_from(error.at, evidence, &[Basis::Log], message) })
}

fn parts_left_out(evidence: &Evidence) -> Option<Hit> {
    let lost: Vec<_> = evidence.call.left_out.iter().filter(|part| part.could_matter).collect();
    let first = lost.first()?;
    let others =
        if lost.len() > 1 { format!(", and without {}", count(lost.len() - 1, "other part")) } else { String::new() };
    let message =
        format!("The call was judged without {} of {} ({}){others}.", first.part, file_name(&first.path), first.cause);
    Some(hit_from(first.after.unwrap_or_default(), evidence, &[Basis::Log], message))
}

fn stops_early(evidence: &Evidence) -> Option<Hit> {
    let call = &evidence.call;
    let is_unfinished = call.logs_its_end && call.end.is_none() && !evidence.conversation.closing.ends_in_transfer;
    let audio = evidence.audio.as_ref().filter(|_| is_unfinished)?;
    let logged_end =
        evidence.deliveries.last().map_or(call.last_logged(), |last| last.span.end.max(call.last_logged()));
    let unlogged = Span::new(logged_end + STILL_PLAYING_MS, evidence.end);
    let speech = audio.agent().speech.union(&audio.caller().speech);
    let last_speech = speech.extent(unlogged).filter(|_| speech.covered_ms(unlogged) >= LEAST_UNLOGGED_SPEECH_MS)?;
    let message = format!(
        "The log stops at {} with no call_end, and the talk on the recording goes on for {} more.",
        clock(logged_end),
        duration(last_speech.end - logged_end)
    );
    Some(hit_from(logged_end, evidence, &[Basis::Log, Basis::Recording], message))
}

/// The log has its `call_end`, and both sides talk on.
fn ends_early(evidence: &Evidence) -> Option<Hit> {
    let ended = evidence.call.end.as_ref()?.at.filter(|_| evidence.call.logs_its_end)?;
    let audio = evidence.audio_by_speaker().filter(|audio| evidence.lines_up(audio) && !evidence.was_handed_over())?;
    let after = Span::new(ended + STILL_PLAYING_MS, audio.recorded.last()?.end.max(ended + STILL_PLAYING_MS));
    let talks_on = |speaker| audio.voice(speaker).speech.covered_ms(after) >= LEAST_TALK_AFTER_END_MS;
    let message = format!(
        "The log ends the call at {}, but both sides talk on in the {} of the recording that follow, which were not judged.",
        clock(ended),
        duration(after.end - ended)
    );
    Speaker::BOTH.into_iter().all(talks_on).then(|| hit_from(ended, evidence, &[Basis::Log, Basis::Recording], message))
}

/// A process that is killed takes its recording with it, so that the two end together.
fn stops_inside_a_reply(evidence: &Evidence) -> Option<Hit> {
    let is_unfinished = evidence.call.logs_its_end && evidence.call.end.is_none() && evidence.joined().logs_sending();
    let last = evidence.replies.last().filter(|last| is_unfinished && last.steps.sent.is_none())?;
    let message = "The log stops in the middle of a reply, with no call_end. The agent's process may have died.";
    Some(hit_from(last.span.start, evidence, &[Basis::Log], message.to_owned()))
}

fn hit_from(at: CallMs, evidence: &Evidence, basis: &[Basis], message: String) -> Hit {
    let start = at.min(evidence.end - LISTEN_MS).max(CallMs(0));
    Hit::new(Span::new(start, (start + LISTEN_MS).min(evidence.end)), Channel::Both, basis, message)
        .about(Subject::Call)
}
