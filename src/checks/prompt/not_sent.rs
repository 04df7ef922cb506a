//! Text that was generated and never pushed.

use crate::checks::{Check, Code, Outcome, Severity, Stage, needs};
use crate::evidence::{Cause, Evidence, Row};

pub const CHECK: Check = Check {
    code: Code::ModelGeneratedButNotSent,
    severity: Severity::Error,
    owner: "live session/transport",
    stages: &[Stage::Tts, Stage::Pipeline],
    meaning: "The model generated a state's prompt, and no audio of it was pushed to the carrier.",
    evidence: "A model_output with no audio_pushed in a prompt state, and no prompt on the agent channel.",
    false_alarms: "A barge-in that cancelled the prompt and was not logged.",
    fix: "Find what suppressed or dropped the output between the model and the carrier.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    super::has_prompt_states(evidence)?;
    needs::that(evidence.logs_generation(), "a log of what the model generated")?;
    let hit = |(index, row): (usize, &Row)| {
        let cause = match (evidence.totals(index).suppressed == Some(true), &row.state.audio_policy.suppression_reason)
        {
            (true, Some(reason)) => format!("The prompt was generated, suppressed ({reason}) and never sent."),
            (true, None) => "The prompt was generated, suppressed and never sent.".to_owned(),
            (false, _) if !evidence.logs_sending() => {
                "The prompt was generated. The log records no pushes at all, so it may have been lost after sending."
                    .to_owned()
            }
            (false, _) => "The prompt was generated, and no push of it is logged.".to_owned(),
        };
        let hit = super::silent_row(evidence, index, &cause);
        if evidence.totals(index).suppressed == Some(true) { hit.blaming(&[Stage::Flow]) } else { hit }
    };
    super::judged(evidence, super::with_cause(evidence, Cause::NotSent).map(hit).collect(), evidence.logs_sending())
}
