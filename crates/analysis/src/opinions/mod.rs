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

use crate::checks::needs;
use crate::checks::{Code, Missing};
use crate::evidence::{Evidence, Turn};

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
    /// Oldest first, as they were saved.
    pub records: Vec<Record>,
    /// The latest on each topic, as it may be shown.
    in_force: Vec<Record>,
    /// Others were saved for the call, on words or facts that have since changed.
    pub has_stale: bool,
}

impl Opinions {
    /// A mask knows a whole number or address, and not the piece of one that a model may quote or retell. So for
    /// `masked` output, an opinion on unmasked words loses its reasons, and quotes each turn whole.
    fn new(mut records: Vec<Record>, has_stale: bool, masked: bool, evidence: &Evidence) -> Self {
        records.sort_by_key(|record| record.at);
        let is_latest =
            |&(at, record): &(usize, &Record)| !records[at + 1..].iter().any(|it| it.is_on_the_topic_of(record));
        let mut in_force: Vec<Record> =
            records.iter().enumerate().filter(is_latest).map(|(_, it)| it.clone()).collect();
        let quote_whole = |citation: &mut Citation| {
            citation.quote =
                citation.turn(evidence).map(|turn| evidence.conversation.turns[turn].text.clone()).unwrap_or_default();
        };
        for record in in_force.iter_mut().filter(|record| masked && !record.is_masked) {
            if let Opinion::Appraisal(appraisal) = &mut record.opinion {
                appraisal.request.iter_mut().for_each(quote_whole);
            }
            for grounds in record.grounds_mut() {
                grounds.why.clear();
                grounds.citations.iter_mut().for_each(quote_whole);
            }
        }
        Self { records, in_force, has_stale }
    }

    /// Whether `record`, one of `records`, is the latest on its topic.
    pub fn is_in_force(&self, record: &Record) -> bool {
        self.records.iter().rfind(|it| it.is_on_the_topic_of(record)) == Some(record)
    }

    /// The appraisal in force, with its model.
    pub fn appraisal(&self) -> Option<(&str, &Appraisal)> {
        self.in_force.iter().find_map(|record| Some((record.model.as_str(), record.appraisal()?)))
    }

    pub fn answer_to(&self, question: &str) -> Option<(&str, &Answer)> {
        self.answers().find(|(_, answer)| is_same_question(&answer.question, question))
    }

    /// The answer in force to each question, with its model.
    pub fn answers(&self) -> impl Iterator<Item = (&str, &Answer)> {
        self.in_force.iter().filter_map(|record| Some((record.model.as_str(), record.answer()?)))
    }

    /// What a check lacks while no model has answered.
    pub fn missing(&self) -> Missing {
        Missing::new(if self.has_stale {
            "a new answer from `earwitness judge`, since the words or the facts have changed"
        } else {
            needs::MODEL_ANSWER
        })
    }
}

/// Letter case, spacing and the closing mark do not make another question. Any other sign may, as in "price > 20".
pub fn question_key(question: &str) -> String {
    let words: Vec<&str> =
        question.trim_end_matches(|c: char| c.is_whitespace() || "?.!".contains(c)).split_whitespace().collect();
    words.join(" ").to_lowercase()
}

pub fn is_same_question(one: &str, other: &str) -> bool {
    question_key(one) == question_key(other)
}

/// The turns that a model is shown, with their indices. A [`Citation`] counts among these.
pub fn worded_turns(evidence: &Evidence) -> impl Iterator<Item = (usize, &Turn)> {
    evidence.conversation.turns.iter().enumerate().filter(|(_, turn)| turn.words().or(turn.unsaid()).is_some())
}

/// Stands for all that a model is shown of a call, but for its times, so that a new alignment costs no new answer.
/// Saved opinions hold it, so what goes into it must never change.
pub fn words_digest(evidence: &Evidence) -> String {
    let turns: Vec<_> = worded_turns(evidence).map(|(_, turn)| (turn.speaker, turn.words(), turn.unsaid())).collect();
    let tools = evidence.call.tool_calls.iter().map(|call| (&call.name, &call.arguments, call.outcome, &call.result));
    let call = &evidence.call;
    let setting = (&call.instructions, call.started_at, call.ended_by());
    let parts = serde_json::to_vec(&(turns, tools.collect::<Vec<_>>(), setting)).unwrap_or_default();
    hex(&Sha256::digest(parts)[..8])
}

/// Stands for a text such as the business's facts, however it is wrapped.
pub fn short_digest(text: &str) -> String {
    hex(&Sha256::digest(text.split_whitespace().collect::<Vec<_>>().join(" "))[..4])
}
