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
    meaning: "The model wrote a reply, and no audio of it was sent to the carrier, or synthesis failed part of the way through it.",
    evidence: "A model_output with no audio_pushed before the caller spoke again, and nothing on the agent channel. Each reply is judged on its own.",
    false_alarms: "A barge-in that cancelled the reply and was not logged; text that is logged and not meant to be spoken.",
    fix: "Find what suppressed or dropped the output between the model and the carrier.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    needs::that(evidence.joined().logs_generation(), needs::GENERATED_TEXT)?;
    let silent_states = super::with_cause(evidence, Cause::NotSent).map(|(row, _)| silent_state(evidence, row));
    let replies = evidence.replies_by_row().filter(|&(row, _)| super::is_reported_apart(evidence, row));
    let unsent =
        |(row, reply)| Some(unsent_reply(evidence, reply).or_else(|| unsent_rest(evidence, reply))?.in_row(row));
    let hits = silent_states.chain(replies.filter_map(unsent)).collect();
    super::judged(evidence, hits, evidence.joined().logs_sending())
}

fn silent_state(evidence: &Evidence, row: usize) -> Hit {
    if evidence.totals(row).suppressed == Some(true) {
        let reason = evidence.rows[row].state.audio_policy.suppression_reason.as_ref();
        let reason = reason.map_or(String::new(), |reason| format!(" ({reason})"));
        let cause = format!("The reply was generated, suppressed{reason} and never sent.");
        return super::silent_row(evidence, row, &cause).blaming(&[Stage::Flow]);
    }
    let cause = if evidence.joined().logs_sending() {
        "The reply was generated, and the log does not show it being sent."
    } else {
        "The reply was generated. The log never says what was sent, so it may have been lost after sending."
    };
    let hit = super::silent_row(evidence, row, cause);
    match evidence.replies_in(row).find_map(|reply| Some((reply, reply.loss.as_ref()?))) {
        Some((reply, loss)) => blame::for_loss(hit, reply, loss, evidence),
        None => blame::among(hit, CHECK.stages, evidence),
    }
}

fn unsent_reply(evidence: &Evidence, reply: &Reply) -> Option<Hit> {
    let loss = reply.loss.as_ref().filter(|loss| loss.point == LossPoint::BeforeSending)?;
    let words = reply.text.as_deref().map_or("A reply".to_owned(), |text| format!("The reply {}", quote(text)));
    let fate = if evidence.joined().logs_sending() { "never sent" } else { "never spoken" };
    let (basis, proof): (&[Basis], _) = match reply.steps.recorded {
        Some(_) => (
            &[Basis::Log, Basis::Recording],
            format!("The agent is silent for the next {}.", duration(reply.span.len_ms())),
        ),
        None => (&[Basis::Log], "This rests on the log alone.".to_owned()),
    };
    let hit = Hit::new(reply.span, Channel::Agent, basis, format!("{words} was generated and {fate}. {proof}"));
    let subject = reply.text.as_deref().map_or(Subject::Audio, Subject::words);
    Some(blame::for_loss(hit.about(subject), reply, loss, evidence))
}

/// An error stopped it part of the way through.
fn unsent_rest(evidence: &Evidence, reply: &Reply) -> Option<Hit> {
    /// Enough after the reply to hear that nothing more came.
    const AFTER_MS: i64 = 2000;
    let (short, text) = (reply.short_audio.as_ref()?, reply.text.as_deref()?);
    let message = format!(
        "Only {} was sent of {}, which takes about {} to say. The log has an error in {}: {}.",
        duration(short.sent_ms),
        quote(text),
        duration(short.needed_ms),
        short.stage.words(),
        quote(short.error.as_deref()?)
    );
    let hit = Hit::new(reply.span.padded(0, AFTER_MS), Channel::Agent, &[Basis::Log], message);
    Some(blame::among(hit.about(Subject::words(text)), &[short.stage], evidence))
}
