//! Audio that went out and is not on the recording.

use earwitness_model::call::Channel;
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, blame};
use crate::evidence::deliveries::{Delivery, Origin};
use crate::evidence::replies::Steps;
use crate::evidence::{Audibility, Cause, Evidence, Row};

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
    let mut hits = Vec::new();
    for (index, row) in evidence.rows.iter().enumerate() {
        if row.prompt.cause == Some(Cause::SentButSilent) {
            hits.push(with_stage(whole_row(evidence, index, row), row.deliveries.first().copied(), evidence));
        } else if !row.prompt.is_missing() && row.prompt.audibility != Audibility::Quiet {
            let lost = row.deliveries.iter().filter(|&&delivery| evidence.is_lost(&evidence.deliveries[delivery]));
            hits.extend(lost.map(|&delivery| one_delivery(evidence, delivery).in_row(index)));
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

fn one_delivery(evidence: &Evidence, index: usize) -> Hit {
    let delivery = &evidence.deliveries[index];
    let message = format!("{} The recording is silent there. {}", claim(evidence, delivery), evidence.silence_proves());
    let hit = Hit::new(delivery.span, Channel::Agent, &[Basis::Log, Basis::Recording], message.trim_end().to_owned());
    let words = evidence.reply_with(index).and_then(|reply| reply.text.as_deref());
    with_stage(hit.about(words.map_or(Subject::Audio, Subject::words)), Some(index), evidence)
}

fn with_stage(hit: Hit, delivery: Option<usize>, evidence: &Evidence) -> Hit {
    let reply = delivery.and_then(|delivery| evidence.reply_with(delivery));
    match reply.and_then(|reply| Some((reply, reply.loss.as_ref()?))) {
        Some((reply, loss)) => blame::for_loss(hit, reply, loss),
        None => blame::among(hit, &evidence.stages_after_sending(reply.map_or(Steps::default(), |reply| reply.steps))),
    }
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
