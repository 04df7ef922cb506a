//! What a reader could not use of a log.

/// A line that was left out of the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkippedLine {
    /// The log's file name.
    pub file: String,
    /// From 1.
    pub number: usize,
    pub cause: String,
    /// The time of the last usable line before it.
    pub after: Option<super::CallMs>,
    /// False for what is plainly no part of the call, such as another logger's message.
    pub could_change_verdict: bool,
}
