//! Whose fault a hit is: its stage, or the candidates and what to log to tell them apart.

use earwitness_model::call::{RecordingId, SignalKind};
use earwitness_model::text::quote;

use super::{Check, Hit, Stage};
use crate::evidence::Evidence;
use crate::evidence::replies::{Loss, Reply};

/// Narrows a hit's stages by what holds for every code: where the recording was made, and any error logged meanwhile.
pub fn narrowed(hit: Hit, check: &Check, evidence: &Evidence) -> Hit {
    let mut stages = hit.stages.clone().unwrap_or_else(|| check.stages.to_vec());
    if stages.len() < 2 {
        return hit;
    }
    let signals = &evidence.call.signals;
    let meanwhile =
        signals[signals.partition_point(|it| it.at < hit.span.start)..].iter().take_while(|it| it.at <= hit.span.end);
    let mut failed = meanwhile.filter(|it| it.kind == SignalKind::Error).filter_map(|error| error.stage);
    if let Some(stage) = failed.find(|stage| stages.contains(stage)) {
        return hit.blaming(&[stage]);
    }
    // The agent's audio on the server's recording has not yet been near the carrier.
    let is_on_its_way_out = stages.contains(&Stage::Transport) && hit.recording == RecordingId::Main;
    if is_on_its_way_out && evidence.is_tapped_at_server() {
        stages.retain(|&stage| stage != Stage::Carrier);
    }
    let fix =
        hit.fix.clone().or_else(|| Some(format!("{} To tell which stage, {}.", check.fix, what_to_log(&stages)?)));
    Hit { fix, ..hit.blaming(&stages) }
}

/// Names the stage of `reply`'s loss in `hit`, with the evidence for it and the fix that goes with it.
pub fn for_loss(hit: Hit, reply: &Reply, loss: &Loss) -> Hit {
    let evidence = match (&loss.error, &loss.stages[..], reply.synthesised_ms) {
        (Some(error), [stage], _) => format!(" The log has an error in {}: {}.", stage.words(), quote(error)),
        (None, [Stage::Tts], Some(1..)) => " Synthesis returned audio too faint to hear.".to_owned(),
        (None, [Stage::Tts], _) => " Synthesis returned no audio.".to_owned(),
        (None, [Stage::Pipeline, ..], _) => " Synthesis did return audio.".to_owned(),
        _ => String::new(),
    };
    among(Hit { message: format!("{}{evidence}", hit.message), ..hit }, &loss.stages)
}

/// Names the stages that can have lost some audio: with one, its fix; with several, what to log to tell them apart.
pub fn among(hit: Hit, stages: &[Stage]) -> Hit {
    Hit { fix: Some(advice(stages)), ..hit.blaming(stages) }
}

fn advice(stages: &[Stage]) -> String {
    let fix = match stages {
        [Stage::Tts] => "Check the speech service's errors and output level, and retry or fall back to another voice.",
        [Stage::Pipeline] => "Find the processor between synthesis and the transport that drops or holds the audio.",
        [Stage::Transport] => "Check the media connection: its state, its buffer, and the format that it is given.",
        [Stage::Carrier] => "The server sent it, so take the call's id and the time to the carrier.",
        _ => return how_to_tell_apart(stages),
    };
    fix.to_owned()
}

fn how_to_tell_apart(stages: &[Stage]) -> String {
    let names: Vec<_> = stages.iter().map(|stage| stage.words()).collect();
    let how = what_to_log(stages).map_or(String::new(), |what| format!(" To tell which, {what}."));
    format!("It was lost in {}.{how}", names.join(" or "))
}

/// The evidence that lies between each of `stages` and the next.
fn what_to_log(stages: &[Stage]) -> Option<String> {
    let between = |pair: &[Stage]| match pair {
        [Stage::TurnDetection, Stage::Transcription] => Some("log end_of_turn"),
        [Stage::TurnDetection, _] => Some("log barge_in"),
        [Stage::Model, Stage::Flow] => Some("log model_request"),
        [Stage::Tts, _] => Some("log tts_output"),
        [Stage::Pipeline, _] => Some("log audio_pushed where the transport sends"),
        [Stage::Transport, Stage::Carrier] | [Stage::Carrier, Stage::Recorder] => {
            Some("compare the server's recording with the carrier's (--carrier-recording)")
        }
        _ => None,
    };
    Some(stages.windows(2).filter_map(between).collect::<Vec<_>>().join(", and ")).filter(|what| !what.is_empty())
}
