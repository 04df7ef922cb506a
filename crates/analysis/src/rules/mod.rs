//! The user's own rules: what an agent must or must never say or do.
//!
//! `file` reads them, `book` finds those of a call, `scope` finds where one applies, and `judge` holds the call to it.
//! `coverage` finds those that a whole run never put to the test.

mod book;
mod coverage;
mod draft;
mod file;
mod judge;
mod meaning;
mod scope;
#[cfg(test)]
pub(crate) mod tests;
mod tool_pattern;

use std::collections::BTreeMap;

pub use book::RuleBook;
pub use coverage::{Coverage, Doubt};
pub use draft::{DRAFTS_FILE, Draft, Fault};
use earwitness_model::call::Speaker;
pub use judge::RuleOutcome;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool_pattern::ToolPattern;

use crate::checks::Severity;
use crate::opinions::Reply;
use crate::wording::WantedPhrase;

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: String,
    severity: Severity,
    /// Why the rule exists, in the user's words.
    about: Option<String>,
    demand: Demand,
    conditions: Conditions,
}

#[derive(Clone, Debug)]
enum Demand {
    NeverSay(Speech),
    MustSay(Speech),
    NeverCall(ToolPattern),
    MustCall(ToolPattern),
    /// The name of a logged grade that must be true.
    Assessment(String),
    /// A question for a language model, and the answer that keeps the rule.
    Ask {
        question: String,
        expected: Reply,
    },
}

impl Rule {
    pub fn depends_on_label(&self, key: &str) -> bool {
        self.conditions.labels.iter().any(|(own, _)| own == key)
    }

    pub fn question(&self) -> Option<&str> {
        match &self.demand {
            Demand::Ask { question, .. } => Some(question),
            _ => None,
        }
    }
}

/// Any one of the phrases, from this speaker.
#[derive(Clone, Debug)]
struct Speech {
    speaker: Speaker,
    phrases: Vec<WantedPhrase>,
}

/// The calls, and the part of each, to which a rule applies.
#[derive(Clone, Debug)]
struct Conditions {
    labels: BTreeMap<String, String>,
    state: Option<String>,
    after: Option<Speech>,
    /// How long after the end of the caller's words the rule applies.
    within_ms: Option<i64>,
    before: Option<ToolPattern>,
}

/// What became of a rule in one call, before any marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleResult {
    Kept,
    Broken,
    DoesNotApply,
    NotChecked,
}

impl RuleResult {
    /// Whether the call counts towards the rule's rate.
    pub fn was_judged(self) -> bool {
        matches!(self, Self::Kept | Self::Broken)
    }
}
