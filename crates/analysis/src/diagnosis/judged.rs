//! What a model said of a call apart from its findings, and what it let pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::evidence::Evidence;
use crate::evidence::service::Outcome;
use crate::opinions::{Answer, Appraisal, ClaimVerdict, Reply, is_same_question};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Judged {
    /// The model that looked for faults. Null when none has.
    pub model: Option<String>,
    /// That model's own word, which the call's outcome may overrule.
    pub outcome: Option<Outcome>,
    /// What the checks alone made of the outcome, where the model's took its place.
    pub replaced_outcome: Option<Outcome>,
    pub found_no_fault: bool,
    /// How many of its answers were dropped for quoting what was not said.
    pub dropped: usize,
    pub questions: Vec<Answered>,
}

/// A model's answer to one of the user's questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Answered {
    pub question: String,
    pub answer: Reply,
    pub model: String,
    pub why: String,
    /// The ids of the turns that it cites.
    pub turns: Vec<String>,
}

/// A model's word that nothing is there to find. A listener who rejects it has found a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass<'a> {
    pub model: &'a str,
    /// `None` when it is about the call's faults.
    pub answered: Option<&'a Answered>,
}

impl Judged {
    pub(super) fn of(model: &str, appraisal: &Appraisal) -> Self {
        let found_no_fault = appraisal.outcome != Outcome::NotDone
            && appraisal.faults.is_empty()
            && appraisal.dropped.is_empty()
            && appraisal.claims.iter().all(|claim| claim.verdict != ClaimVerdict::False);
        Self {
            model: Some(model.to_owned()),
            outcome: Some(appraisal.outcome),
            found_no_fault,
            dropped: appraisal.dropped.len(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, answered: Answered) {
        self.questions.retain(|earlier| !is_same_question(&earlier.question, &answered.question));
        self.questions.push(answered);
    }

    pub fn answer_to(&self, question: &str) -> Option<&Answered> {
        self.questions.iter().find(|it| is_same_question(&it.question, question))
    }
}

impl Answered {
    pub(super) fn of(model: &str, answer: &Answer, evidence: &Evidence) -> Self {
        let turns = answer.grounds.turns(evidence).into_iter();
        Self {
            question: answer.question.clone(),
            answer: answer.reply,
            model: model.to_owned(),
            why: answer.grounds.why.clone(),
            turns: turns.map(|turn| evidence.conversation.turns[turn].id.clone()).collect(),
        }
    }
}

impl<'a> Pass<'a> {
    /// The code under which a mark knows it.
    pub const CODE: &'static str = "MODEL_PASS";

    pub fn question(self) -> Option<&'a str> {
        self.answered.map(|answered| answered.question.as_str())
    }

    pub fn is_about(self, question: Option<&str>) -> bool {
        match (self.question(), question) {
            (Some(own), Some(other)) => is_same_question(own, other),
            (own, other) => own == other,
        }
    }
}

impl Analysis {
    pub fn passes(&self) -> Vec<Pass<'_>> {
        let judged = &self.judged;
        let of_call =
            judged.model.as_deref().filter(|_| judged.found_no_fault).map(|model| Pass { model, answered: None });
        let made_a_finding =
            |it: &Answered| self.detection.hits.iter().any(|found| found.hit.question() == Some(&it.question));
        let harmless = judged.questions.iter().filter(|it| it.answer != Reply::Unknown && !made_a_finding(it));
        of_call.into_iter().chain(harmless.map(|it| Pass { model: &it.model, answered: Some(it) })).collect()
    }
}
