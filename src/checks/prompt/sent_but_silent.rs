//! Audio that went out and is not on the recording.

use crate::call::Channel;
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage};
use crate::evidence::deliveries::{Delivery, LONGEST_TRAVEL_MS, Origin};
use crate::evidence::{Audibility, Cause, Evidence, Row, is_withdrawn};
use crate::text::{duration, quote};

pub const CHECK: Check = Check {
    code: Code::AudioSentButSilent,
    severity: Severity::Error,
    owner: "speech synthesis/transport",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "The log says that audio was pushed or a line was spoken, and the agent channel holds nothing audible.",
    evidence: "A push or a timed agent turn, against measured sound on the aligned recording.",
    false_alarms: "A recorder that lost the agent's channel while the caller still heard it: listen to whether the caller answers sensibly.",
    fix: "Check the level of the synthesised audio and the media path to the carrier.",
    run,
};

/// Inside a state that was otherwise heard, anything shorter may be padding or a flushed buffer.
const SHORTEST_MS: i64 = 700;

fn run(evidence: &Evidence) -> Outcome {
    let mut hits = Vec::new();
    for (index, row) in evidence.rows.iter().enumerate() {
        let own = || row.deliveries.iter().map(|&delivery| &evidence.deliveries[delivery]);
        if row.prompt.cause == Some(Cause::SentButSilent) {
            hits.push(whole_row(evidence, index, row));
        } else if row.prompt.cause.is_none() && row.prompt.audibility != Audibility::Quiet {
            hits.extend(own().filter(|delivery| is_lost(evidence, delivery)).map(|delivery| {
                let message = format!(
                    "{} The recording is silent there. {}",
                    claim(evidence, delivery),
                    evidence.silence_proves()
                );
                Hit::new(delivery.span, Channel::Agent, &[Basis::Log, Basis::Recording], message.trim_end().to_owned())
                    .in_row(index)
            }));
        }
    }
    super::judged(evidence, hits, false)
}

fn whole_row(evidence: &Evidence, index: usize, row: &Row) -> Hit {
    let first = row.deliveries.first().map(|&first| &evidence.deliveries[first]);
    let cause = match first {
        Some(first) => claim(evidence, first),
        None if row.was_sent() => "Audio was pushed.".to_owned(),
        None => "The transcript has the agent speaking.".to_owned(),
    };
    let hit = super::silent_row(evidence, index, &cause);
    // A turn's row runs on to the next turn, and only its own part is in question.
    Hit { span: first.filter(|_| row.turn.is_some()).map_or(hit.span, |first| first.span), ..hit }
}

fn claim(evidence: &Evidence, delivery: &Delivery) -> String {
    match delivery.origin {
        Origin::Spoken(line) => {
            format!("The transcript has the agent saying {}.", quote(&evidence.call.utterances[line].text))
        }
        Origin::Pushed { .. } if delivery.end_known => {
            format!("{} of audio was pushed.", duration(delivery.span.len_ms()))
        }
        Origin::Pushed { .. } => "Audio was pushed.".to_owned(),
    }
}

fn is_lost(evidence: &Evidence, delivery: &Delivery) -> bool {
    let expected = delivery.span.padded(delivery.slack_ms, delivery.slack_ms + LONGEST_TRAVEL_MS);
    let is_silent = |audio: &crate::evidence::Audio| {
        !audio.is_doubtful(expected) && audio.agent().sound.covered_ms(delivery.span) * 2 < delivery.span.len_ms()
    };
    delivery.recorded.is_none()
        && delivery.span.len_ms() >= SHORTEST_MS
        && evidence.end - delivery.span.start > 2 * SHORTEST_MS
        && !is_withdrawn(delivery)
        && evidence.is_recorded(expected)
        && evidence.audio.as_ref().is_some_and(is_silent)
}
