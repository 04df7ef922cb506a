//! Text that was generated and never pushed.

use earwitness_model::call::Channel;
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, blame, needs};
use crate::evidence::replies::{LossPoint, Reply};
use crate::evidence::{Cause, Evidence};

pub const CHECK: Check = Check {
    code: Code::ModelGeneratedButNotSent,
    title: "A reply was written but never sent",
    severity: Severity::Error,
    owner: "live session/transport",
    stages: &[Stage::Tts, Stage::Pipeline],
    meaning: "The model wrote a reply, and no audio of it was sent to the carrier.",
    evidence: "A model_output with no audio_pushed before the caller spoke again, and nothing on the agent channel. Each reply is judged on its own.",
    false_alarms: "A barge-in that cancelled the reply and was not logged; text that is logged and not meant to be spoken.",
    fix: "Find what suppressed or dropped the output between the model and the carrier.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::that(evidence.logs_generation(), "a log of what the model generated")?;
    let silent_states = super::with_cause(evidence, Cause::NotSent).map(|(row, _)| silent_state(evidence, row));
    let replies = evidence.replies.iter().filter(|reply| !evidence.rows[reply.row].prompt.is_missing());
    let hits = silent_states.chain(replies.filter_map(|reply| unsent_reply(evidence, reply))).collect();
    super::judged(evidence, hits, evidence.logs_sending())
}

fn silent_state(evidence: &Evidence, row: usize) -> Hit {
    if evidence.totals(row).suppressed == Some(true) {
        let reason = evidence.rows[row].state.audio_policy.suppression_reason.as_ref();
        let reason = reason.map_or(String::new(), |reason| format!(" ({reason})"));
        let cause = format!("The reply was generated, suppressed{reason} and never sent.");
        return super::silent_row(evidence, row, &cause).blaming(&[Stage::Flow]);
    }
    let cause = if evidence.logs_sending() {
        "The reply was generated, and the log does not show it being sent."
    } else {
        "The reply was generated. The log never says what was sent, so it may have been lost after sending."
    };
    let hit = super::silent_row(evidence, row, cause);
    match evidence.replies.iter().filter(|reply| reply.row == row).find_map(|reply| Some((reply, reply.loss.as_ref()?)))
    {
        Some((reply, loss)) => blame::for_loss(hit, reply, loss),
        None => blame::among(hit, CHECK.stages),
    }
}

fn unsent_reply(evidence: &Evidence, reply: &Reply) -> Option<Hit> {
    let loss = reply.loss.as_ref().filter(|loss| loss.point == LossPoint::BeforeSending)?;
    let words = reply.text.as_deref().map_or("A reply".to_owned(), |text| format!("The reply {}", quote(text)));
    let fate = if evidence.logs_sending() { "never sent" } else { "never spoken" };
    let (basis, proof): (&[Basis], _) = match reply.steps.recorded {
        Some(_) => (
            &[Basis::Log, Basis::Recording],
            format!("The agent is silent for the next {}.", duration(reply.span.len_ms())),
        ),
        None => (&[Basis::Log], "This rests on the log alone.".to_owned()),
    };
    let hit = Hit::new(reply.span, Channel::Agent, basis, format!("{words} was generated and {fate}. {proof}"));
    let subject = reply.text.as_deref().map_or(Subject::Audio, Subject::words);
    Some(blame::for_loss(hit.about(subject).in_row(reply.row), reply, loss))
}
