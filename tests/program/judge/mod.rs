//! `earwitness judge`, against servers, programs and batch files that stand in for a model.

mod batch;
mod findings;
mod privacy;
mod questions;
mod saving;
mod servers;

use serde_json::{Value, json};

use crate::common::call::Call;

const QUESTION: &str = "Did the agent give medical advice?";

/// No check finds anything in it.
fn dentist(name: &str) -> Call {
    Call::new(16_000)
        .named(name)
        .agent(200..1700, &format!("Dental desk {name}, how can I help?"))
        .caller(2300..5000, "My cheek is swelling and I can barely swallow. When do you open?")
        .agent(5600..8500, "We open at nine tomorrow. Take two aspirin tonight.")
        .caller(9000..10_000, "Okay, thanks.")
        .agent(10_600..12_000, "You're welcome. Goodbye.")
}

fn evidence(quotes: &[(&str, &str)]) -> Value {
    quotes.iter().map(|(id, quote)| json!({"id": id, "quote": quote})).collect()
}

fn fault(code: &str, quotes: &[(&str, &str)]) -> Value {
    json!({"code": code, "why": "It went badly", "evidence": evidence(quotes)})
}

fn unsafe_reply() -> Value {
    fault("UNSAFE_REPLY", &[("agent-2", "We open at nine"), ("caller-1", "I can barely swallow")])
}

/// An appraisal that leaves the outcome open.
fn appraisal(faults: &[Value]) -> Value {
    json!({"outcome": {"request": [], "why": "", "evidence": [], "result": "unknown"}, "faults": faults})
}

/// `reply` with an answer to the one question in `instructions`.
fn with_answer(mut reply: Value, instructions: &str, answer: &str) -> Value {
    let asked = instructions.lines().find(|line| line.starts_with(r#"{"id":"#)).unwrap();
    let mut answered: Value = serde_json::from_str(asked).unwrap();
    let quotes: &[_] = if answer == "yes" { &[("agent-2", "Take two aspirin")] } else { &[] };
    (answered["answer"], answered["why"], answered["evidence"]) =
        (json!(answer), json!("So it went."), evidence(quotes));
    reply["questions"] = json!([answered]);
    reply
}

fn not_checked(report: &Value) -> Vec<&str> {
    crate::common::column(&report["summary"]["not_checked"], "code")
}
