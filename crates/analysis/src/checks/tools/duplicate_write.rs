//! The same write succeeded twice.

use std::collections::{HashMap, HashSet};

use earwitness_model::call::{Speaker, ToolOutcome};
use earwitness_model::text::clock;
use serde_json::Value;

use super::{Attempt, attempts};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage};
use crate::evidence::Evidence;
use crate::wording::name_words;

pub const CHECK: Check = Check {
    code: Code::DuplicateWrite,
    title: "The same change was saved twice",
    severity: Severity::Error,
    owner: "orchestration",
    stages: &[Stage::Model, Stage::Tool],
    meaning: "The same write succeeded twice, so the caller may have two bookings, orders or charges.",
    evidence: "Two successful calls of one write with equal arguments, no shared idempotency key, and no change between them.",
    false_alarms: "The caller wanted two of the same in words that no list has, or the tool is safe to repeat and does not log `changed`.",
    fix: "Derive the idempotency key from the request, and keep tool results in the context after an interruption.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    let mut hits = Vec::new();
    let mut standing: HashMap<(&str, Value), Attempt> = HashMap::new();
    let mut keys = HashSet::new();
    for attempt in
        attempts(evidence)?.into_iter().filter(|attempt| attempt.is_write() && attempt.call.outcome == ToolOutcome::Ok)
    {
        // Without logged arguments, two calls cannot be told to be the same.
        let Some((request, key)) = attempt.call.arguments_as_logged().map(without_key) else { continue };
        let key = attempt.call.key().map(Value::from).or(key);
        if key.is_some_and(|key| !keys.insert((&attempt.call.name, key))) || attempt.changed_nothing() {
            continue;
        }
        let write = (attempt.call.name.as_str(), request);
        if let Some(first) = standing.get(&write) {
            hits.push(repeat(first, &attempt, evidence));
            continue;
        }
        // Booking again after a cancellation, or changing something back, repeats nothing.
        if attempt.usage.revises {
            standing.clear();
        }
        standing.insert(write, attempt);
    }
    Ok(hits)
}

fn repeat(first: &Attempt, second: &Attempt, evidence: &Evidence) -> Hit {
    let (from, to) = (first.call.started, second.call.started);
    let message =
        format!("{} succeeded twice with the same arguments, at {} and {}", second.named(), clock(from), clock(to));
    let mut between = evidence.conversation.said_by(Speaker::Caller).filter(|line| (from..=to).contains(&line.at));
    if between.any(|line| evidence.conversation.phrases().is_some_and(|phrases| phrases.asks_for_another(&line.text))) {
        let message = format!("{message}, as the caller asked.");
        return second.hit(&[Basis::Log, Basis::Transcript], message).with_severity(Severity::Info);
    }
    second.hit(&[Basis::Log], format!("{message}."))
}

/// The arguments apart from their idempotency key, however its name is spelled.
fn without_key(arguments: &Value) -> (Value, Option<Value>) {
    let mut request = arguments.clone();
    let key = request.as_object_mut().and_then(|fields| {
        let name = fields.keys().find(|name| name_words(name) == "idempotency key")?.clone();
        fields.remove(&name).filter(|key| !key.is_null())
    });
    (request, key)
}
