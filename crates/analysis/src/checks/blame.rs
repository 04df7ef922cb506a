//! Whose fault a hit is: its stage, or the candidates and what to log to tell them apart.

use earwitness_model::call::{Channel, RecordingId, SignalKind, Span, Tap};
use earwitness_model::text::{listed, quote};

use super::{Basis, Check, Hit, Stage};
use crate::evidence::Evidence;
use crate::evidence::replies::{Loss, Reply};

/// With more candidates than this, naming them tells nothing.
const MOST_NAMED_STAGES: usize = 2;

/// Whose fault a finding is, given its stages and its check's `owner`.
pub fn whose(stages: &[Stage], owner: &str) -> String {
    let names: Vec<_> = stages.iter().map(|stage| stage.words()).collect();
    match names.len() {
        0 => owner.to_owned(),
        1..=MOST_NAMED_STAGES => listed(&names, "or"),
        _ => format!("{owner} (nothing shows which stage)"),
    }
}

/// Narrows a hit's stages by what holds for every code: where the recording was made, and any error logged meanwhile.
pub fn narrowed(hit: Hit, check: &Check, evidence: &Evidence) -> Hit {
    let mut stages = hit.stages.clone().unwrap_or_else(|| check.stages.to_vec());
    if stages.len() < 2 {
        return hit;
    }
    let meanwhile = evidence.call.signals_in(hit.span).iter();
    let mut failed = meanwhile.filter(|it| it.kind == SignalKind::Error).filter_map(|error| error.stage);
    if let Some(stage) = failed.find(|stage| stages.contains(stage)) {
        return hit.blaming(&[stage]);
    }
    // The agent's audio on the server's recording has not yet been near the carrier.
    let is_on_its_way_out = stages.contains(&Stage::Transport) && hit.recording == RecordingId::Main;
    if is_on_its_way_out && evidence.joined().is_tapped_at(Tap::Server) {
        stages.retain(|&stage| stage != Stage::Carrier);
    }
    let fix = hit
        .fix
        .clone()
        .or_else(|| Some(format!("{} To tell which stage, {}.", check.fix, what_to_log(&stages, evidence)?)));
    Hit { fix, ..hit.blaming(&stages) }
}

/// Names the stage of `reply`'s loss in `hit`, with the evidence for it and the fix that goes with it.
pub fn for_loss(hit: Hit, reply: &Reply, loss: &Loss, evidence: &Evidence) -> Hit {
    let proof = match (&loss.error, &loss.stages[..], reply.synthesised_ms) {
        (Some(error), [stage], _) => format!(" The log has an error in {}: {}.", stage.words(), quote(error)),
        (None, [Stage::Tts], Some(1..)) => " Synthesis returned audio too faint to hear.".to_owned(),
        (None, [Stage::Tts], _) => " Synthesis returned no audio.".to_owned(),
        (None, [Stage::Pipeline, ..], _) => " Synthesis did return audio.".to_owned(),
        _ => String::new(),
    };
    among(Hit { message: format!("{}{proof}", hit.message), ..hit }, &loss.stages, evidence)
}

/// Names the stages that can have lost some audio: with one, its fix; with several, what to log to tell them apart.
pub fn among(hit: Hit, stages: &[Stage], evidence: &Evidence) -> Hit {
    Hit { fix: Some(advice(stages, evidence)), ..hit.blaming(stages) }
}

fn advice(stages: &[Stage], evidence: &Evidence) -> String {
    let fix = match stages {
        [Stage::Tts] => "Check the speech service's errors and output level, and retry or fall back to another voice.",
        [Stage::Pipeline] => "Find the processor between synthesis and the transport that drops or holds the audio.",
        [Stage::Transport] => "Check the media connection: its state, its buffer, and the format that it is given.",
        [Stage::Carrier] => "The server sent it, so take the call's id and the time to the carrier.",
        _ => return how_to_tell_apart(stages, evidence),
    };
    fix.to_owned()
}

fn how_to_tell_apart(stages: &[Stage], evidence: &Evidence) -> String {
    let names: Vec<_> = stages.iter().map(|stage| stage.words()).collect();
    let how = what_to_log(stages, evidence).map_or(String::new(), |what| format!(" To tell which, {what}."));
    format!("It was lost in {}.{how}", listed(&names, "or"))
}

/// The evidence that lies between each of `stages` and the next, less what the call already has.
pub fn what_to_log(stages: &[Stage], evidence: &Evidence) -> Option<String> {
    let call = &evidence.call;
    let event_between = |pair: &[Stage]| {
        let (event, has_it) = match pair {
            [Stage::TurnDetection, Stage::Transcription] => ("end_of_turn", call.has_signal(SignalKind::EndOfTurn)),
            [Stage::TurnDetection, _] => ("barge_in", call.has_signal(SignalKind::BargeIn)),
            [Stage::Model, Stage::Flow] | [_, Stage::Model] => {
                ("model_request", call.has_signal(SignalKind::ModelRequest))
            }
            [Stage::Tts, _] => ("tts_output", !call.syntheses.is_empty()),
            [Stage::Pipeline, _] => ("audio_pushed where the transport sends", !call.pushes.is_empty()),
            _ => return None,
        };
        (!has_it).then_some(event)
    };
    let mut events: Vec<&str> = stages.windows(2).filter_map(event_between).collect();
    events.dedup();
    let is_beside_carrier =
        |pair: &[Stage]| matches!(pair, [Stage::Transport, Stage::Carrier] | [Stage::Carrier, Stage::Recorder]);
    let compare = (evidence.carrier.is_none() && stages.windows(2).any(is_beside_carrier))
        .then(|| "compare the server's recording with the carrier's (--carrier-recording)".to_owned());
    let log = (!events.is_empty()).then(|| format!("log {}", listed(&events, "and")));
    log.into_iter().chain(compare).reduce(|log, compare| format!("{log}, and {compare}"))
}

/// A hit on audio that left the server and is not on the carrier's recording.
pub fn lost_at_carrier(span: Span, message: String, evidence: &Evidence) -> Hit {
    let hit = Hit::new(span, Channel::Agent, &[Basis::Recording], message);
    Hit { recording: RecordingId::Carrier, ..among(hit, &[Stage::Carrier], evidence) }
}
