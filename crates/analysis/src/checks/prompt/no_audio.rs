//! A prompt state in which nothing is produced, or not in time.

use earwitness_model::call::{Channel, Signal, SignalKind, Span};
use earwitness_model::text::duration;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject};
use crate::evidence::{Cause, Evidence, Row};

pub const CHECK: Check = Check {
    code: Code::StateEnteredNoAudio,
    title: "The agent said nothing when it should",
    severity: Severity::Error,
    owner: "runtime",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "A state that expects speech was entered, and nothing was generated or sent in it, or nothing was sent in its first 8 s.",
    evidence: "No model_output or audio_pushed after the state's entry, and none of its speech on the agent channel.",
    false_alarms: "A routing state that expects speech by mistake: give it expected_speech.kind none.",
    fix: "Check that entering the state starts its speech, and that its asset exists.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    super::has_prompt_states(evidence)?;
    let hit = |(index, row): (usize, &Row)| match row.prompt.cause? {
        Cause::NothingProduced if !evidence.joined().logs_sending() => Some(super::silent_row(
            evidence,
            index,
            "The agent should speak in this state. The log never says what was sent, so where it was lost is not known.",
        )),
        Cause::NothingProduced => Some(nothing_produced(evidence, index)),
        Cause::Overdue(first) => {
            let wait = Span::new(row.span.start, first);
            let basis: &[Basis] =
                if evidence.audio_by_speaker().is_some() { &[Basis::Log, Basis::Recording] } else { &[Basis::Log] };
            let message = format!("The agent spoke only {} after the state was entered.", duration(wait.len_ms()));
            Some(Hit::new(wait, Channel::Agent, basis, message).about(Subject::row(row)).in_row(index))
        }
        _ => None,
    };
    super::judged(
        evidence,
        evidence.rows.iter().enumerate().filter_map(hit).collect(),
        evidence.joined().logs_sending(),
    )
}

/// A log that tells of requests shows whether the flow never asked the model, or the model never answered.
fn nothing_produced(evidence: &Evidence, row: usize) -> Hit {
    let is_request = |signal: &Signal| signal.kind == SignalKind::ModelRequest;
    let hit = |cause| super::silent_row(evidence, row, cause);
    if evidence.signals(row).iter().any(is_request) {
        let fix = "Check the model's errors and timeouts, and have the agent say something when it returns nothing.";
        let hit = hit("The agent should speak in this state. The model was asked, and gave no text.")
            .blaming(&[Stage::Model]);
        Hit { fix: Some(fix.to_owned()), ..hit }
    } else if evidence.call.signals.iter().any(is_request) {
        hit("The agent should speak in this state, and the model was never asked.").blaming(&[Stage::Flow])
    } else {
        hit("The agent should speak in this state, and nothing was generated or sent.")
    }
}
