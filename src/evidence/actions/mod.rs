//! What the agent attempted, what changed, and what it claimed.

#[derive(Debug, Default)]
pub struct Actions {}
