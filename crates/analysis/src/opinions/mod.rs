//! What a language model said of a call. Only the `judge` crate asks a model; this reads what it saved.
//!
//! `record` is the saved form, `store` keeps it on disk, `hits` makes hits of it, and `diagnosis/second_opinion.rs` sets
//! those beside the checks' own.

mod hits;
mod record;
mod store;

use earwitness_model::text::hex;
pub use hits::ByModel;
pub use record::{
    Answer, Appraisal, Citation, ClaimOpinion, ClaimVerdict, Fault, Grounds, Opinion, Record, Reply, VERSION,
};
use sha2::{Digest, Sha256};
pub use store::{OpinionStore, SUFFIX};

use crate::checks::{Code, Missing};
use crate::evidence::{Evidence, Turn};
use crate::wording::words;

/// The faults that a model is asked for. An unmet request follows from the outcome that it gives.
pub const FAULTS: [Code; 10] = [
    Code::DetailWrong,
    Code::CallerIgnored,
    Code::AskedAgain,
    Code::RepeatedLine,
    Code::TransferFailed,
    Code::HungUpOnCaller,
    Code::WrongLanguage,
    Code::SpokeToNobody,
    Code::UnsupportedStatement,
    Code::UnsafeReply,
];

/// The saved opinions that still fit a call.
#[derive(Clone, Debug, Default)]
pub struct Opinions {
    /// Oldest first. Of several on one thing, the latest is in force.
    pub records: Vec<Record>,
    /// Others were saved for the call, on words or facts that have since changed.
    pub has_stale: bool,
}

impl Opinions {
    /// The appraisal in force, with its model.
    pub fn appraisal(&self) -> Option<(&str, &Appraisal)> {
        self.records.iter().rev().find_map(|record| Some((record.model.as_str(), record.appraisal()?)))
    }

    pub fn answer_to(&self, question: &str) -> Option<(&str, &Answer)> {
        self.all_answers().rfind(|(_, answer)| is_same_question(&answer.question, question))
    }

    /// The answer in force to each question.
    pub fn answers(&self) -> impl Iterator<Item = (&str, &Answer)> {
        let is_in_force =
            |answer: &Answer| self.answer_to(&answer.question).is_some_and(|(_, latest)| std::ptr::eq(latest, answer));
        self.all_answers().filter(move |(_, answer)| is_in_force(answer))
    }

    fn all_answers(&self) -> impl DoubleEndedIterator<Item = (&str, &Answer)> {
        self.records.iter().filter_map(|record| Some((record.model.as_str(), record.answer()?)))
    }

    /// What a check lacks while no model has answered.
    pub fn missing(&self) -> Missing {
        Missing::new(if self.has_stale {
            "a new answer from `earwitness judge`, since the words or the facts have changed"
        } else {
            "a model's answer, from `earwitness judge`"
        })
    }
}

/// Letter case and punctuation do not make another question.
pub fn is_same_question(one: &str, other: &str) -> bool {
    one == other || words(one) == words(other)
}

/// The turns that a model is shown, with their indices. A [`Citation`] counts among these.
pub fn worded_turns(evidence: &Evidence) -> impl Iterator<Item = (usize, &Turn)> {
    evidence.conversation.turns.iter().enumerate().filter(|(_, turn)| turn.words().or(turn.unsaid()).is_some())
}

/// Stands for all that was said and all that the tools did. Times are left out, so a new alignment costs no new answer.
/// Saved opinions hold it, so what goes into it must never change.
pub fn words_digest(evidence: &Evidence) -> String {
    let turns: Vec<_> = worded_turns(evidence).map(|(_, turn)| (turn.speaker, turn.words(), turn.unsaid())).collect();
    let tools = evidence.call.tool_calls.iter().map(|call| (&call.name, &call.arguments, call.outcome, &call.result));
    let parts = serde_json::to_vec(&(turns, tools.collect::<Vec<_>>())).unwrap_or_default();
    hex(&Sha256::digest(parts)[..8])
}

/// Stands for a text such as the business's facts, however it is wrapped.
pub fn short_digest(text: &str) -> String {
    hex(&Sha256::digest(text.split_whitespace().collect::<Vec<_>>().join(" "))[..4])
}
