//! The finding that only a person can make.

use super::{Check, Code, Severity};

pub const CHECK: Check = Check {
    code: Code::ReviewerFoundFault,
    title: "A reviewer heard a fault",
    severity: Severity::Error,
    owner: "unassigned",
    stages: &[],
    meaning: "A reviewer listened and marked a fault that no check found.",
    evidence: "A heard mark on a span, or a heard rejection of a state that has no findings.",
    false_alarms: "A slip of the finger; undo it in the call view.",
    fix: "Read the reviewer's note and listen to the span.",
    // It comes from marks, which are not evidence about the call.
    run: |_| Ok(Vec::new()),
};
