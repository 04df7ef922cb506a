//! Tools: what the agent was given, what it attempted, and what came of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CallMs, Span};
use crate::stand_in::Unshown;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ToolDeclaration {
    pub name: String,
    pub description: Option<String>,
    /// The parameters' JSON Schema, as the provider spelled it.
    pub parameters: Option<Value>,
    pub effect: Option<Effect>,
}

/// The tools that the agent has from `at` on, in a log that gives them apart from its states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolChange {
    pub at: CallMs,
    pub tools: Vec<ToolDeclaration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Parsed when it is JSON, else the raw text.
    pub arguments: Option<Value>,
    /// The arguments before a secret in them was hidden.
    pub secret_arguments: Option<Unshown<Value>>,
    pub idempotency_key: Option<String>,
    pub started: CallMs,
    pub ended: Option<CallMs>,
    /// Its times only put it in order among the lines, and measure nothing.
    pub is_untimed: bool,
    pub outcome: ToolOutcome,
    pub code: Option<String>,
    pub result: Option<Value>,
    pub changed: Option<bool>,
    /// Business state before and after the call.
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// Supplied by the platform (hang up, transfer), so it needs no declaration.
    pub built_in: bool,
    /// The log says that it returned nothing but the next agent or node.
    pub hands_off: bool,
}

impl ToolCall {
    pub fn span(&self) -> Span {
        Span::new(self.started, self.ended.unwrap_or(self.started))
    }

    /// When its result came, if that was measured.
    pub fn timed_end(&self) -> Option<CallMs> {
        self.ended.filter(|_| !self.is_untimed)
    }

    /// The arguments with their secrets. They are for comparing, and must never be shown.
    pub fn arguments_as_logged(&self) -> Option<&Value> {
        self.secret_arguments.as_ref().map(|unshown| &unshown.0).or(self.arguments.as_ref())
    }

    /// The logged flag, else whether the logged states differ.
    pub fn changed_state(&self) -> Option<bool> {
        self.changed.or_else(|| self.before.as_ref().zip(self.after.as_ref()).map(|(before, after)| before != after))
    }

    /// The logged key, else the argument of that name.
    pub fn key(&self) -> Option<&str> {
        self.idempotency_key.as_deref().or_else(|| self.arguments.as_ref()?.get("idempotency_key")?.as_str())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolOutcome {
    Ok,
    /// A guard refused it and nothing changed.
    Blocked,
    /// It ran and failed.
    Error,
    /// The dispatcher never ran it.
    Unrouted,
    /// The response was lost.
    Unknown,
    /// No result is logged.
    #[default]
    Pending,
}

/// Whether a dispatcher stood between the model and its tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Plane {
    #[default]
    Runtime,
    Model,
}
