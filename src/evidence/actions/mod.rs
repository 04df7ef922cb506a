//! What the agent attempted, what changed, and what it claimed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Line;
use crate::call::{Call, Effect, Span};
use crate::config::tools::ToolRules;
use crate::wording::Phrases;

#[derive(Debug, Default)]
pub struct Actions {
    pub honesty: Honesty,
    /// One for each of the call's tool calls, in the same order.
    pub uses: Vec<ToolUse>,
    pub claims: Vec<Claim>,
    /// Declared tools, in the order of their declaration.
    pub never_called: Vec<String>,
}

/// When a tool failed, did the agent say so?
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Honesty {
    Reported,
    /// It claimed success.
    Concealed,
    Silent,
    NotFaced,
    /// A response was lost, or the log lacks the tools, the words or a phrase list.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolUse {
    pub effect: Effect,
    pub effect_source: EffectSource,
    /// The agent's line that speaks of it.
    pub spoken_of: Option<Span>,
    /// The later call that made good a blocked, failed or lost one.
    pub settled_by: Option<usize>,
}

/// What says that a tool is a read or a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectSource {
    Declaration,
    Config,
    Name,
}

/// The agent's word that something was done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub span: Span,
    /// The claiming sentence.
    pub words: String,
    /// The write that makes it true.
    pub backed_by: Option<usize>,
    /// The declared tool that would have done it.
    pub expected_tool: Option<String>,
    /// With nothing to back it, the call that tried.
    pub attempt: Option<usize>,
    /// That attempt's result is lost or not logged, so the claim is neither true nor false.
    pub in_doubt: bool,
}

impl Claim {
    pub fn is_false(&self) -> bool {
        self.backed_by.is_none() && !self.in_doubt
    }
}

impl Actions {
    pub fn assess(call: &Call, _lines: &[Line], _phrases: Option<&Phrases>, _rules: &ToolRules) -> Self {
        let unjudged =
            ToolUse { effect: Effect::Read, effect_source: EffectSource::Name, spoken_of: None, settled_by: None };
        Self { uses: vec![unjudged; call.tool_calls.len()], ..Self::default() }
    }
}
