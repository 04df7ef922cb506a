//! Caller speech that never became a turn.

use earwitness_model::call::{Channel, RecordingId, SignalKind, Span, Speaker};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs, with_further};
use crate::evidence::carrier::LEAST_LOST_MS;
use crate::evidence::{Evidence, Turn, deliveries};
use crate::wording::Act;

pub const CHECK: Check = Check {
    code: Code::CallerNotHeard,
    title: "The caller spoke and was not heard",
    severity: Severity::Warning,
    owner: "speech detection/recognition",
    stages: &[Stage::TurnDetection, Stage::Transcription],
    meaning: "The caller spoke, the live transcript has nothing for it, and no reply came. From the second time in a call it is an error.",
    evidence: "A voice on the caller channel, outside the agent's speech, with no transcript line or route decision near it.",
    false_alarms: "Someone else talking in the caller's room; a caller muttering to themselves.",
    fix: "Lower the detector's threshold or minimum length, and check that caller audio reaches the recogniser.",
    run,
};

/// Pauses this short lie inside one attempt to be heard.
const SAME_ATTEMPT_MS: i64 = 1200;
const SHORTEST_WORD_MS: i64 = 200;
/// A reply this soon shows that the caller was heard.
const REPLY_MS: i64 = 3000;

fn run(evidence: &Evidence) -> Outcome {
    let mut hits = with_further(on_recording(evidence), lost_callers(evidence))?;
    hits.sort_by_key(|hit| hit.span.start);
    for hit in hits.iter_mut().skip(1) {
        hit.severity = Some(Severity::Error);
        hit.message.push_str(" It had already happened in this call.");
    }
    Ok(hits)
}

fn on_recording(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    super::live_caller_lines(evidence, audio)?;
    let keys = deliveries::times(&evidence.call, SignalKind::Dtmf);
    let attempts = audio.caller().turns.bridged(SAME_ATTEMPT_MS);
    let is_registered = |attempt: Span| {
        let near = attempt.padded(700, 1500);
        let has_line = |line: &Turn| {
            super::is_live_caller(line) && line.span.padded(line.slack_ms, line.slack_ms).intersect(near).is_some()
        };
        let routes = evidence.routes(evidence.row_at(attempt.end));
        evidence.conversation.said_in(near.padded(3000, 3000)).any(has_line)
            || routes.iter().any(|route| route.input.is_some() && near.contains(route.at))
            || deliveries::first_from(&keys, near.start).is_some_and(|at| at < near.end)
    };
    let hit = |&attempt: &Span| {
        let wait = Span::new(attempt.end, attempt.end + REPLY_MS);
        // Having to say it again is as good a proof as waiting.
        let until = attempts.next_from(attempt.end).map_or(wait.end, |again| again.start.min(wait.end));
        let is_unanswered = audio.agent().sound.covered_ms(Span::new(attempt.end - SHORTEST_WORD_MS, until)) == 0
            && audio.agent().turns.covered_ms(attempt) * 2 < attempt.len_ms()
            && until <= evidence.end
            && evidence.is_recorded(wait);
        let words = evidence.conversation.recognised_words_in(Speaker::Caller, attempt);
        let is_said_to_agent = audio.caller().speech.covered_ms(attempt) >= SHORTEST_WORD_MS
            && !super::is_aside(audio, Speaker::Caller, attempt)
            && !words.as_deref().is_some_and(|words| evidence.conversation.acts_of(words).has(Act::Filler));
        let is_fault = is_unanswered
            && is_said_to_agent
            && !is_registered(attempt)
            && !audio.is_doubtful(attempt)
            && !evidence.conversation.closing.is_closed_at(attempt.start);
        is_fault.then(|| {
            let said = words
                .as_deref()
                .map_or(format!("spoke for {}", duration(attempt.len_ms())), |words| format!("said {}", quote(words)));
            let basis: &[Basis] = if words.is_some() {
                &[Basis::Log, Basis::Recording, Basis::Transcript]
            } else {
                &[Basis::Log, Basis::Recording]
            };
            Hit::new(
                attempt,
                Channel::Caller,
                basis,
                format!("The caller {said}; the live transcript has nothing for it, and no reply came."),
            )
        })
    };
    Ok(attempts.iter().filter_map(hit).collect())
}

/// Caller speech at the carrier that never reached the server.
fn lost_callers(evidence: &Evidence) -> Vec<Hit> {
    let Some((server, carrier)) = evidence.both_recordings() else { return Vec::new() };
    let hit = |&span: &Span| {
        let message = format!(
            "The carrier's recording has the caller speaking for {}, and the server's is silent there.",
            duration(span.len_ms())
        );
        let fix = "Check the media stream from the carrier to the server for gaps.";
        let hit =
            Hit::new(span, Channel::Caller, &[Basis::Recording], message).blaming(&[Stage::Transport, Stage::Carrier]);
        Hit { fix: Some(fix.to_owned()), recording: RecordingId::Carrier, ..hit }
    };
    let is_transcribed = |span: &&Span| evidence.conversation.live_words_in(Speaker::Caller, **span).is_some();
    let lost = carrier.only_at_carrier(Speaker::Caller, server);
    lost.iter().filter(|span| span.len_ms() >= LEAST_LOST_MS && !is_transcribed(span)).map(hit).collect()
}
