//! The list's columns, and the order that each one sorts in.

use std::cmp::{Ordering, Reverse};

use earwitness_analysis::diagnosis::Harm;

use super::{CallSummary, ListedCall};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Column {
    Call,
    Outcome,
    #[default]
    Verdict,
    Started,
    Length,
    Ending,
    Grade,
    Heard,
    Finding,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Order {
    pub column: Column,
    pub is_reversed: bool,
}

impl Column {
    pub const ALL: [Self; 9] = [
        Self::Call,
        Self::Outcome,
        Self::Verdict,
        Self::Started,
        Self::Length,
        Self::Ending,
        Self::Grade,
        Self::Heard,
        Self::Finding,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Call => "CALL",
            Self::Outcome => "OUTCOME",
            Self::Verdict => "VERDICT",
            Self::Started => "STARTED",
            Self::Length => "LENGTH",
            Self::Ending => "HOW IT ENDED",
            Self::Grade => "ITS GRADE",
            Self::Heard => "BY EAR",
            Self::Finding => "WHAT HAPPENED",
        }
    }

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// Each column starts with what a reviewer wants first: the worst, the newest, the longest, the least heard.
    fn compare(self, a: &CallSummary, b: &CallSummary) -> Ordering {
        let harm = |of: &CallSummary| of.primary.map(|(severity, code)| Harm::of(code, severity));
        let gravity = |of: &CallSummary| (of.verdict, Reverse(of.errors), Reverse(harm(of)), Reverse(of.faults));
        let grade = |of: &CallSummary| (of.grade.is_none(), of.grade.as_ref().map(|grade| grade.passes));
        let finding = |of: &CallSummary| (of.primary.is_none(), of.primary.map(|(_, code)| code));
        match self {
            Self::Outcome => (a.outcome, gravity(a)).cmp(&(b.outcome, gravity(b))),
            Self::Started => b.started_at.cmp(&a.started_at),
            Self::Length => b.duration_ms.cmp(&a.duration_ms),
            Self::Ending => (a.ending.is_none(), &a.ending).cmp(&(b.ending.is_none(), &b.ending)),
            Self::Grade => grade(a).cmp(&grade(b)),
            Self::Heard => (b.to_verify - b.verified).cmp(&(a.to_verify - a.verified)),
            Self::Finding => finding(a).cmp(&finding(b)),
            Self::Call | Self::Verdict => gravity(a).cmp(&gravity(b)),
        }
    }
}

impl Order {
    /// Choosing the same column again reverses it.
    pub fn then_by(self, column: Column) -> Self {
        Self { column, is_reversed: column == self.column && !self.is_reversed }
    }

    pub fn compare(self, a: &ListedCall, b: &ListedCall) -> Ordering {
        let ordering = match (&a.summary, &b.summary) {
            _ if self.column == Column::Call => a.name.cmp(&b.name),
            (Some(Ok(a)), Some(Ok(b))) => self.column.compare(a, b),
            _ => return readiness(a).cmp(&readiness(b)),
        };
        if self.is_reversed { ordering.reverse() } else { ordering }
    }
}

/// Unreadable calls come first, and those that are still being analysed last.
fn readiness(call: &ListedCall) -> u8 {
    match call.summary {
        Some(Err(_)) => 0,
        Some(Ok(_)) => 1,
        None => 2,
    }
}
