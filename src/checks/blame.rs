//! Words for whose fault a lost reply is, and what to do about it.

use super::{Hit, Stage};
use crate::evidence::replies::{Loss, Reply};
use crate::text::quote;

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
    let evidence = stages.windows(2).filter_map(|pair| match pair[0] {
        Stage::Tts => Some("log tts_output"),
        Stage::Pipeline => Some("log audio_pushed where the transport sends"),
        Stage::Transport => Some("give the server's recording and the carrier's (--carrier-recording)"),
        _ => None,
    });
    let names: Vec<_> = stages.iter().map(|stage| stage.words()).collect();
    format!("It was lost in {}. To tell which, {}.", names.join(" or "), evidence.collect::<Vec<_>>().join(", and "))
}
