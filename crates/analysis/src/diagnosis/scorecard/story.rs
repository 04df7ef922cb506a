//! What was attempted, saved and claimed, in a phrase.

use earwitness_model::call::{Assessment, ToolOutcome};
use earwitness_model::code::Code;

use super::{SAVED_STATE, passes};
use crate::diagnosis::Diagnosis;

/// Whether the call changed anything for the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Saved {
    Nothing,
    /// A write's response is lost or not logged.
    NotKnown,
    Something,
    /// The log's own grade says that it is right, too.
    Correctly,
}

/// The setbacks that a save may have come after, the most telling first.
const SETBACKS: [(ToolOutcome, &str); 3] = [
    (ToolOutcome::Blocked, " after a blocked attempt"),
    (ToolOutcome::Error, " after a failed attempt"),
    (ToolOutcome::Unknown, " after a lost response"),
];

const FINDINGS: [(Code, &str); 6] = [
    (Code::OutcomeUnverified, "response lost, recovery failed"),
    (Code::NoOpWrite, "one write changed nothing"),
    (Code::DuplicateWrite, "written twice"),
    (Code::ClaimWithoutAction, "claimed what was not done"),
    (Code::ToolAvailableButDenied, "denied a tool that it had"),
    (Code::FailureNotReported, "a failure went unmentioned"),
];

impl Diagnosis {
    /// `None` for a call without tools, or in which they did what the outcome already says.
    pub fn story(&self) -> Option<String> {
        let call = &self.evidence().call;
        if call.tool_calls.is_empty() && !call.declares_tools() {
            return None;
        }
        let outcome = match self.saved() {
            Saved::Nothing => "nothing saved".to_owned(),
            Saved::NotKnown => "not known whether saved".to_owned(),
            Saved::Something => format!("saved{}", self.setback()),
            Saved::Correctly => format!("saved correctly{}", self.setback()),
        };
        let stayed_blocked =
            self.attempts().any(|(tool, usage)| tool.outcome == ToolOutcome::Blocked && usage.settled_by.is_none());
        let was_corrected = self.grade_of_saved_state().is_some_and(|grade| grade.corrects.is_some());

        let mut parts = vec![outcome.as_str()];
        parts.extend(stayed_blocked.then_some("an attempt stayed blocked"));
        parts.extend(was_corrected.then_some("its grade was corrected"));
        parts.extend(FINDINGS.into_iter().filter(|(code, _)| self.has(*code)).map(|(_, words)| words));
        let is_plain = matches!(self.saved(), Saved::Nothing | Saved::Something) && self.setback().is_empty();
        (parts.len() > 1 || !is_plain).then(|| parts.join("; "))
    }

    fn saved(&self) -> Saved {
        if self.saved_writes() > 0 {
            let is_right = self.grade_of_saved_state().and_then(|grade| passes(&grade.value)) == Some(true);
            return if is_right { Saved::Correctly } else { Saved::Something };
        }
        let mut writes = self.attempts().filter(|(_, usage)| usage.saves());
        let is_unanswered = writes.any(|(tool, _)| matches!(tool.outcome, ToolOutcome::Pending | ToolOutcome::Unknown));
        if is_unanswered { Saved::NotKnown } else { Saved::Nothing }
    }

    fn setback(&self) -> &'static str {
        let was_overcome =
            |outcome| self.attempts().any(|(tool, usage)| tool.outcome == outcome && usage.settled_by.is_some());
        SETBACKS.into_iter().find(|&(outcome, _)| was_overcome(outcome)).map_or("", |(_, words)| words)
    }

    /// The latest, which is the correction if there is one.
    fn grade_of_saved_state(&self) -> Option<&Assessment> {
        self.logged_as(SAVED_STATE.logged_as).last()
    }
}
