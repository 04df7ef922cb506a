//! The `[tools]` section.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolRules {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}
