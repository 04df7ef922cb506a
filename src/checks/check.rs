//! What a check is, and what it may answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::call::{Channel, Span};
use crate::evidence::Evidence;

/// One finding code: its explanation, which feeds `explain`, the TUI and the docs, and its rule.
#[derive(Debug)]
pub struct Check {
    pub code: &'static str,
    pub severity: Severity,
    /// The part of the stack that is at fault.
    pub owner: &'static str,
    pub meaning: &'static str,
    pub evidence: &'static str,
    pub false_alarms: &'static str,
    pub fix: &'static str,
    pub run: fn(&Evidence) -> Outcome,
}

impl Check {
    pub fn explanation(&self) -> [(&'static str, &'static str); 4] {
        [("Meaning", self.meaning), ("Evidence", self.evidence), ("False alarms", self.false_alarms), ("Fix", self.fix)]
    }
}

/// A check's hits, none when all is well, or the evidence that it lacked.
pub type Outcome = Result<Vec<Hit>, Missing>;

/// The evidence that a check lacked, worded to follow "needs".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing(pub String);

impl Missing {
    pub fn new(what: impl Into<String>) -> Self {
        Self(what.into())
    }
}

/// One place where a check fired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// What to listen to.
    pub span: Span,
    pub channel: Channel,
    pub basis: &'static [Basis],
    /// What happened, in whole sentences.
    pub message: String,
    /// Set when this instance is milder or worse than its check's default.
    pub severity: Option<Severity>,
    /// The row that it belongs to, when that is not the one in which it starts.
    pub row: Option<usize>,
}

impl Hit {
    pub fn new(span: Span, channel: Channel, basis: &'static [Basis], message: String) -> Self {
        Self { span, channel, basis, message, severity: None, row: None }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub fn in_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// What a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Log,
    Recording,
    Transcript,
}
