//! Who said what, and where it can be heard.

use crate::call::{CallMs, Span, Speaker};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub speaker: Speaker,
    pub text: String,
    /// The time that orders the line among tool calls: when it began, or its only stamp.
    pub at: CallMs,
    /// How far either way `at` may be from the truth.
    pub slack_ms: i64,
    /// Where to listen for it: measured when there is a recording, else logged or estimated.
    pub span: Span,
    pub interrupted: bool,
}
