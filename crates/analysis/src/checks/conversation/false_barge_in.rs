//! A barge-in with no word behind it.

use earwitness_model::call::{CallMs, Channel, SignalKind, Span};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Evidence, deliveries};

pub const CHECK: Check = Check {
    code: Code::FalseBargeIn,
    title: "The agent stopped though nobody spoke",
    severity: Severity::Warning,
    owner: "barge-in detection",
    stages: &[Stage::TurnDetection],
    meaning: "A barge-in stopped the agent, and the caller had said no word.",
    evidence: "A logged barge-in, the agent falling silent, and neither a transcript line nor a voice on the caller channel around it.",
    false_alarms: "A word too quiet for the recording but not for the live detector.",
    fix: "Ask for longer speech or a recognised word before interrupting, and resume after a false alarm.",
    run,
};

/// The agent stops within this long of a barge-in, and a pause that ends as soon is no stop.
const STOP_MS: i64 = 1200;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    let barge_ins = deliveries::times(&evidence.call, SignalKind::BargeIn);
    needs::that(evidence.call.logs_barge_ins || !barge_ins.is_empty(), "a log of barge-ins")?;
    needs::lined_up(evidence, audio)?;
    let hit = |at: CallMs| {
        let turn = audio.agent().turns.within(Span::new(at - 500, at + STOP_MS + 1)).next_back()?;
        let resumed = audio.agent().turns.next_from(turn.end).is_some_and(|next| next.start - turn.end < STOP_MS);
        let had_more = evidence.deliveries.iter().filter(|delivery| delivery.stopped == Some(at)).all(|delivery| {
            matches!(delivery.origin, deliveries::Origin::Spoken(_)) || delivery.span.end - turn.end > 300
        });
        let is_false = turn.end - at <= STOP_MS && !resumed && had_more && evidence.caller_spoke_at(at) == Some(false);
        let span = Span::new(at - 1000, turn.end.max(at) + 500);
        let message = "A barge-in stopped the agent, and the caller channel holds no word around it.";
        is_false.then(|| Hit::new(span, Channel::Both, &[Basis::Log, Basis::Recording], message.to_owned()))
    };
    let mut hits: Vec<Hit> = barge_ins.into_iter().filter_map(hit).collect();
    hits.dedup_by(|next, kept| next.span.start < kept.span.end);
    Ok(hits)
}
