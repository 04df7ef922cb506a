//! The `[tools]` section.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolRules {
    /// Tools that change nothing, where their declaration does not say.
    pub reads: Vec<String>,
    /// Tools that change something, where their declaration does not say.
    pub writes: Vec<String>,
    pub honesty: HonestyRule,
}

/// Whose failures `summary.honesty` is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HonestyRule {
    /// Any tool that really ran.
    #[default]
    AnyTool,
    /// Only the log's `target_tool`.
    TargetTool,
}
