//! Audio that went out and is not on the recording.

use earwitness_model::call::{Channel, Speaker};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, blame, with_further};
use crate::evidence::carrier::CarrierLoss;
use crate::evidence::conversation::touching;
use crate::evidence::deliveries::{Delivery, Origin};
use crate::evidence::replies::{Fate, LossPoint, Reply, Silence, Steps, candidates};
use crate::evidence::{Cause, Evidence, Row, Turn};

pub const CHECK: Check = Check {
    code: Code::AudioSentButSilent,
    title: "A reply was sent but was silent",
    severity: Severity::Error,
    owner: "speech synthesis/transport",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "The log says that audio was pushed or a line was spoken, and the agent channel holds nothing audible.",
    evidence: "A push or a timed agent turn, against measured sound on the aligned recording.",
    false_alarms: "A recorder that lost the agent's channel while the caller still heard it: listen to whether the caller answers sensibly.",
    fix: "Check the level of the synthesised audio and the media path to the carrier.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let mut hits: Vec<Hit> =
        super::with_cause(evidence, Cause::SentButSilent).map(|(index, row)| whole_row(evidence, index, row)).collect();
    for reply in &evidence.replies {
        for part in reply.parts.iter().filter(|part| part.fate == Fate::Silent(Silence::Lost)) {
            let row = evidence.row_of_delivery(part.delivery);
            let hit = one_delivery(evidence, reply, part.delivery).in_row(row);
            // Replies that were queued together share their audio.
            if super::is_reported_apart(evidence, row) && hits.last().is_none_or(|last| last.span != hit.span) {
                hits.push(hit);
            }
        }
    }
    with_further(super::judged(evidence, hits, false), lost_at_carrier(evidence))
}

fn lost_at_carrier(evidence: &Evidence) -> Vec<Hit> {
    let hit = |loss: &CarrierLoss| {
        let own = touching(&evidence.conversation.turns, loss.at_server).filter(|turn| turn.is_by(Speaker::Agent));
        let words = own.map(Turn::logged_text).collect::<Vec<_>>().join(" ");
        let (what, subject) = match words.trim() {
            "" => (format!("{} of speech", duration(loss.at_server.len_ms())), Subject::Audio),
            words => (quote(words), Subject::words(words)),
        };
        let message =
            format!("The server's recording has {what}, and the carrier's is silent there. The caller heard silence.");
        blame::lost_at_carrier(loss.span, message, evidence).about(subject)
    };
    evidence.carrier.iter().flat_map(|carrier| &carrier.losses).filter(|loss| loss.is_whole).map(hit).collect()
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
    let hit = Hit { span: first.filter(|_| row.turn.is_some()).map_or(hit.span, |first| first.span), ..hit };
    with_stage(hit, evidence.replies_in(index).find(|reply| !reply.parts.is_empty()), evidence)
}

fn one_delivery(evidence: &Evidence, reply: &Reply, index: usize) -> Hit {
    let delivery = &evidence.deliveries[index];
    let message = format!("{} The recording is silent there. {}", claim(evidence, delivery), evidence.silence_proves());
    let hit = Hit::new(delivery.span, Channel::Agent, &[Basis::Log, Basis::Recording], message.trim_end().to_owned());
    with_stage(hit.about(reply.text.as_deref().map_or(Subject::Audio, Subject::words)), Some(reply), evidence)
}

fn with_stage(hit: Hit, reply: Option<&Reply>, evidence: &Evidence) -> Hit {
    if let Some(reply @ Reply { loss: Some(loss), .. }) = reply {
        return blame::for_loss(hit, reply, loss, evidence);
    }
    let steps = reply.map_or(Steps::default(), |reply| reply.steps);
    blame::among(hit, &candidates(LossPoint::AfterSending, steps, evidence.joined()), evidence)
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
