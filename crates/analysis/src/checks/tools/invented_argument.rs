//! A tool was given an id that nobody had supplied.

use earwitness_model::call::Speaker;
use earwitness_model::text::quote;

use super::{LOG_AND_WORDS, attempts};
use crate::checks::{Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;
use crate::evidence::actions::InventedId;

pub const CHECK: Check = Check {
    code: Code::InventedArgument,
    title: "The agent made up an id",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Model],
    meaning: "A tool was given an id that neither the caller nor any result supplied. It is only information when the tool accepted it.",
    evidence: "Each id among a call's arguments, against the words, key presses, results and instructions before it.",
    false_alarms: "The id is in a prompt that the log does not hold, or the model heard what the transcript got wrong.",
    fix: "Tell the model to ask for an id that it lacks, and take example ids out of the prompt and the tools' descriptions.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let attempts = attempts(evidence)?;
    needs::transcript_of(evidence, Speaker::Caller)?;
    let mut invented: Vec<_> = evidence.actions.invented_ids.iter().collect();
    invented.dedup_by_key(|id| id.call);
    let hit = |id: &InventedId| {
        let attempt = attempts[id.call];
        let given = format!("{} was given {} as {}", attempt.call.name, quote(&id.value), id.key);
        let hit = attempt.hit(LOG_AND_WORDS, format!("{given}, which neither the caller nor any result had supplied."));
        if id.led_nowhere { hit } else { hit.with_severity(Severity::Info) }
    };
    Ok(invented.into_iter().map(hit).collect())
}
