//! One judgement of one aspect of a call, and who made it.

use std::fmt;

use earwitness_model::call::{Assessment, Grader as Assessor};
use earwitness_model::text::{plain, word};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    pub value: String,
    /// `None` for a value that is neither a pass nor a fail.
    pub passes: Option<bool>,
    pub by: Grader,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grader {
    /// The log's own grade, by whom it names.
    Logged(Option<Assessor>),
    /// A logged grade that corrects another.
    Correction,
    /// One of earwitness's rules.
    Rule,
    /// A rule whose every finding a listener has rejected.
    RejectedRule,
    /// A language model, by its name.
    Model(String),
    Reviewer {
        name: String,
        listening: Listening,
    },
}

/// Whether a reviewer's mark rests on the audio as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listening {
    Heard,
    Unheard,
    Stale,
}

impl Grader {
    pub fn is_rule(&self) -> bool {
        matches!(self, Self::Rule | Self::Logged(Some(Assessor::Rule)))
    }

    pub fn is_by_ear(&self) -> bool {
        matches!(self, Self::Reviewer { listening: Listening::Heard, .. })
    }
}

impl fmt::Display for Grader {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Logged(Some(judge)) => out.write_str(&word(judge)),
            Self::Logged(None) => out.write_str("unnamed"),
            Self::Correction => out.write_str("corrected"),
            Self::Model(name) => out.write_str(name),
            Self::Rule => out.write_str("rule"),
            Self::RejectedRule => out.write_str("rule; rejected by ear"),
            Self::Reviewer { name, listening: Listening::Heard } => write!(out, "{name} by ear"),
            Self::Reviewer { name, listening: Listening::Unheard } => write!(out, "{name} unheard"),
            Self::Reviewer { name, listening: Listening::Stale } => write!(out, "{name} stale"),
        }
    }
}

impl Grade {
    pub(super) fn logged(assessment: &Assessment) -> Self {
        Self {
            value: assessment.value.as_bool().map_or(plain(&assessment.value), graded),
            passes: passes(&assessment.value),
            by: if assessment.corrects.is_some() { Grader::Correction } else { Grader::Logged(assessment.by) },
            note: assessment.note.clone().filter(|note| !note.is_empty()),
        }
    }

    pub(super) fn by_rule(value: String, passes: Option<bool>) -> Self {
        Self { value, passes, by: Grader::Rule, note: None }
    }

    pub(super) fn pass_or_fail(passes: bool) -> Self {
        Self::by_rule(graded(passes), Some(passes))
    }
}

/// Whether a logged value is a pass; `None` when it is neither a pass nor a fail.
pub fn passes(value: &Value) -> Option<bool> {
    match plain(value).to_lowercase().as_str() {
        "true" | "pass" | "passed" => Some(true),
        "false" | "fail" | "failed" => Some(false),
        _ => None,
    }
}

pub fn graded(passes: bool) -> String {
    if passes { "pass" } else { "fail" }.to_owned()
}
