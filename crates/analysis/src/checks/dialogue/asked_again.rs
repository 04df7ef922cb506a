//! The agent asked for a detail that it had already taken.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, Channel, Speaker, ToolOutcome};
use earwitness_model::text::{clock, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::conversation::Passage;
use crate::wording::{Act, Names, Phrases, words};

pub const CHECK: Check = Check {
    code: Code::AskedAgain,
    title: "The caller was asked the same again",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent asked for a detail that the caller had given and that it had taken.",
    evidence: "A request for the caller's name, date of birth, number or address, after the agent had moved on from their answer.",
    false_alarms: "The second request is about another person, or a new agent has taken over the call.",
    fix: "Keep what the caller has given in the context when the state changes, and tell the model to use it.",
    run,
};

/// A shorter line may be a request that the caller cut off, and shows nothing of what the agent took.
const FEWEST_WORDS: usize = 3;

/// A detail that the caller has given.
struct Given {
    at: CallMs,
    /// The agent has thanked the caller for it, or gone on to something else.
    is_taken: bool,
}

fn run(evidence: &Evidence) -> Outcome {
    let phrases = needs::phrases(evidence, &Speaker::BOTH)?;
    let mut given: HashMap<String, Given> = HashMap::new();
    let mut asked = Names::new();
    let mut hits = Vec::new();
    for passage in &evidence.conversation.passages {
        if passage.speaker == Speaker::Caller {
            let answered = asked.iter().filter(|detail| phrases.gives_detail(detail, &passage.text)).cloned();
            for detail in answered.chain(phrases.details_offered(&passage.text)) {
                given.entry(detail).or_insert(Given { at: passage.span.start, is_taken: false });
            }
            continue;
        }
        asked = phrases.details_asked_for(&passage.text);
        let has_reason = phrases.gives_reason_to_ask(&passage.text);
        for detail in &asked {
            let Some(earlier) = given.remove(detail) else { continue };
            let is_taken = earlier.is_taken || phrases.opens_with_thanks(&passage.text);
            if is_taken && !has_reason && !tool_gave_reason(evidence, earlier.at, passage.span.start) {
                hits.push(hit(evidence, phrases, passage, detail, earlier.at));
            }
        }
        // After trouble the details may be wrong, and after a transfer or a new greeting another agent is asking.
        if passage.acts.has(Act::TellsOfTrouble)
            || passage.acts.has(Act::AnnouncesTransfer)
            || phrases.opens_a_call(&passage.text)
        {
            given.clear();
        }
        if phrases.opens_with_thanks(&passage.text) || words(&passage.text).len() >= FEWEST_WORDS {
            for earlier in given.values_mut() {
                earlier.is_taken = true;
            }
        }
    }
    hits.dedup_by_key(|hit| hit.span);
    Ok(hits)
}

/// After a tool has failed, the detail may have been wrong.
fn tool_gave_reason(evidence: &Evidence, from: CallMs, until: CallMs) -> bool {
    let mut between = evidence.call.tool_calls.iter().filter(|call| (from..=until).contains(&call.started));
    between.any(|call| call.outcome != ToolOutcome::Ok)
}

fn hit(evidence: &Evidence, phrases: &Phrases, passage: &Passage, detail: &str, given_at: CallMs) -> Hit {
    let mut lines = passage.turns.iter().map(|(turn, _)| &evidence.conversation.turns[*turn]);
    let asking = lines.find(|line| phrases.details_asked_for(&line.text).contains(detail));
    let (span, text) = asking.map_or((passage.span, &passage.text), |line| (line.span, &line.text));
    let message = format!("The agent asked {}, but the caller had answered that at {}.", quote(text), clock(given_at));
    Hit::new(span, Channel::Agent, &[Basis::Transcript], message).about(Subject::words(text))
}
