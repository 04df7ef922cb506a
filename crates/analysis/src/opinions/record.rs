//! One line of an answers file. Every quotation in it was found in its turn before it was saved.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::question_key;
use crate::checks::Code;
use crate::evidence::service::Outcome;

pub const VERSION: u32 = 1;

/// One line of `<session>.<words>.judge.jsonl`. Lines are appended and never rewritten.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub v: u32,
    pub at: jiff::Timestamp,
    pub model: String,
    /// The digest of the words that the model was shown.
    pub words: String,
    /// The digest of the business's facts, if it was given any.
    pub facts: Option<String>,
    /// It was shown the call under `--redact`.
    pub is_masked: bool,
    #[serde(flatten)]
    pub opinion: Opinion,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opinion {
    Appraisal(Appraisal),
    Answer(Answer),
}

impl Record {
    pub fn appraisal(&self) -> Option<&Appraisal> {
        match &self.opinion {
            Opinion::Appraisal(appraisal) => Some(appraisal),
            Opinion::Answer(_) => None,
        }
    }

    pub fn answer(&self) -> Option<&Answer> {
        match &self.opinion {
            Opinion::Answer(answer) => Some(answer),
            Opinion::Appraisal(_) => None,
        }
    }

    /// Both are appraisals, or both answer one question.
    pub fn is_on_the_topic_of(&self, other: &Self) -> bool {
        let topic = |record: &Self| record.answer().map(|answer| question_key(&answer.question));
        topic(self) == topic(other)
    }

    pub(super) fn grounds_mut(&mut self) -> Vec<&mut Grounds> {
        match &mut self.opinion {
            Opinion::Answer(answer) => vec![&mut answer.grounds],
            Opinion::Appraisal(Appraisal { outcome_grounds, faults, claims, .. }) => {
                let others =
                    faults.iter_mut().map(|it| &mut it.grounds).chain(claims.iter_mut().map(|it| &mut it.grounds));
                others.chain([outcome_grounds]).collect()
            }
        }
    }
}

/// What a model made of a call as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Appraisal {
    pub outcome: Outcome,
    /// Where the caller asked.
    pub request: Option<Citation>,
    pub outcome_grounds: Grounds,
    pub faults: Vec<Fault>,
    pub claims: Vec<ClaimOpinion>,
    /// The code of each fault that was dropped because it quoted what was not said.
    pub dropped: Vec<Code>,
    /// The agent's own prompt did not fit beside the call, so the model did not see it.
    pub lacked_agent_instructions: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub code: Code,
    pub grounds: Grounds,
}

/// On a claim that the log left unclear. The first citation is the claim.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimOpinion {
    pub verdict: ClaimVerdict,
    pub grounds: Grounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimVerdict {
    /// A tool did it, or the words claim no action.
    Sound,
    False,
    Unclear,
}

/// To one of the user's questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub question: String,
    pub reply: Reply,
    pub grounds: Grounds,
    /// The user asked it outright, and not only through a rule, so a yes is listed among the findings.
    pub is_listed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Yes,
    No,
    /// The call does not show.
    Unknown,
}

/// Why the model says so.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grounds {
    /// The model's own words. They are for people: no logic reads them.
    pub why: String,
    /// The first is where it happened.
    pub citations: Vec<Citation>,
    /// The indices of the tool calls that it cites.
    pub tool_calls: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// Counted from 0 among the turns that have words, which the same words always number alike.
    pub nth_turn: usize,
    pub quote: String,
}
