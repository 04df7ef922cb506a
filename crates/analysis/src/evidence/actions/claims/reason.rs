//! Why a claim is backed, false or unclear.

use earwitness_model::call::{ToolCall, ToolOutcome};
use earwitness_model::text::clock;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Truth {
    Backed,
    /// The log cannot tell.
    Unclear,
    False,
    /// The words were generated and never played, so nothing was claimed.
    Unsaid,
}

/// Each number is the index of a tool call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A write that does this succeeded.
    Written(usize),
    /// Another write's result or description shows that it did this too.
    SideEffect(usize),
    LookedUp(usize),
    /// The write's response was lost, and a lookup then showed its work.
    Verified {
        write: usize,
        lookup: usize,
    },

    /// The write's response is lost or not logged.
    NoResult(usize),
    /// A write of another name succeeded, and may have done this.
    PerhapsDoneBy(usize),

    /// The write failed, was refused or never ran.
    Failed(usize),
    /// The write succeeded, for another day of the week than the one that was said.
    OtherDay(usize),
    /// The write's response was lost, and a lookup then found nothing.
    NotFound {
        write: usize,
        lookup: usize,
    },
    /// The tool that does this had not been called, or not for this `id`.
    NotCalled {
        tool: String,
        id: Option<String>,
    },
    /// The agent has no tool that is named for this, and no write did it.
    NoSuchWrite,
}

impl Reason {
    pub fn truth(&self) -> Truth {
        match self {
            Self::Written(_) | Self::SideEffect(_) | Self::LookedUp(_) | Self::Verified { .. } => Truth::Backed,
            Self::NoResult(_) | Self::PerhapsDoneBy(_) => Truth::Unclear,
            Self::Failed(_)
            | Self::OtherDay(_)
            | Self::NotFound { .. }
            | Self::NotCalled { .. }
            | Self::NoSuchWrite => Truth::False,
        }
    }

    /// The write that the claim speaks of, whatever came of it.
    pub fn write(&self) -> Option<usize> {
        match *self {
            Self::Written(write)
            | Self::SideEffect(write)
            | Self::NoResult(write)
            | Self::PerhapsDoneBy(write)
            | Self::Failed(write)
            | Self::OtherDay(write)
            | Self::Verified { write, .. }
            | Self::NotFound { write, .. } => Some(write),
            Self::LookedUp(_) | Self::NotCalled { .. } | Self::NoSuchWrite => None,
        }
    }

    /// The tool that did, tried or should have done what is claimed.
    pub fn tool<'a>(&'a self, calls: &'a [ToolCall]) -> Option<&'a str> {
        match self {
            Self::NotCalled { tool, .. } => Some(tool),
            _ => self.write().map(|write| calls[write].name.as_str()),
        }
    }

    /// The reason as a clause. `named` words a tool's name.
    pub fn describe(&self, calls: &[ToolCall], named: impl Fn(&str) -> String) -> String {
        let name = |call: usize| named(&calls[call].name);
        let time = |call: usize| clock(calls[call].span().end);
        match *self {
            Self::Written(write) => format!("{} succeeded at {}", name(write), time(write)),
            Self::SideEffect(write) => format!("{} did this too, at {}", name(write), time(write)),
            Self::LookedUp(lookup) => format!("{} returned it at {}", name(lookup), time(lookup)),
            Self::Verified { write, lookup } => {
                format!(
                    "the response of {} was lost, and {} showed its work at {}",
                    name(write),
                    name(lookup),
                    time(lookup)
                )
            }
            Self::NoResult(write) => format!("the result of {} is not known", name(write)),
            Self::PerhapsDoneBy(write) => {
                format!("the log does not show whether {} did this at {}", name(write), time(write))
            }
            Self::Failed(write) => format!("{} {} at {}", name(write), failure(&calls[write]), time(write)),
            Self::OtherDay(write) => format!("{} was given another day at {}", name(write), time(write)),
            Self::NotFound { write, lookup } => {
                format!(
                    "the response of {} was lost, and {} found nothing at {}",
                    name(write),
                    name(lookup),
                    time(lookup)
                )
            }
            Self::NotCalled { ref tool, .. } if calls.iter().all(|call| call.name != *tool) => {
                format!("{} was never called", named(tool))
            }
            Self::NotCalled { ref tool, ref id } => {
                format!("{} had not been called for {}", named(tool), id.as_deref().unwrap_or("it"))
            }
            Self::NoSuchWrite => "no write that does this had succeeded".to_owned(),
        }
    }
}

/// `failed with upstream_timeout`.
fn failure(call: &ToolCall) -> String {
    let what = match call.outcome {
        ToolOutcome::Blocked => "was refused",
        ToolOutcome::Unrouted => "was never run",
        _ => "failed",
    };
    call.code.as_ref().map_or_else(|| what.to_owned(), |code| format!("{what} with {code}"))
}
