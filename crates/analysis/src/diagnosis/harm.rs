//! How much a finding cost the caller. It decides the order wherever findings are listed or played.

use earwitness_model::code::Code;
use earwitness_model::text::duration;

use crate::checks::Severity;

/// From least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// An info.
    None,
    /// The reply came, but late.
    SlowReply,
    /// The call was harder than it should have been.
    Friction,
    /// The caller did not get what they asked for, or got it wrong.
    Unserved,
    Error,
}

const UNSERVED: [Code; 7] = [
    Code::UnsafeReply,
    Code::UnsupportedStatement,
    Code::RequestNotMet,
    Code::DetailWrong,
    Code::CallerIgnored,
    Code::HungUpOnCaller,
    Code::TransferFailed,
];

impl Harm {
    pub fn of(code: Code, severity: Severity) -> Self {
        match severity {
            Severity::Info => Self::None,
            Severity::Warning if code == Code::DeadAir => Self::SlowReply,
            Severity::Warning if UNSERVED.contains(&code) => Self::Unserved,
            Severity::Warning => Self::Friction,
            Severity::Error => Self::Error,
        }
    }
}

/// Whether a finding only tells how the recording was read, and needs nothing from the user.
pub fn was_corrected(code: Code, severity: Severity) -> bool {
    severity == Severity::Info && matches!(code, Code::RecordingMisaligned | Code::ChannelsSwapped)
}

/// How many things a reader has to take in. A call's slow replies are one thing.
pub fn count_as_read(harms: impl IntoIterator<Item = Harm>) -> usize {
    let (slow, others): (Vec<_>, Vec<_>) =
        harms.into_iter().filter(|&it| it > Harm::None).partition(|&it| it == Harm::SlowReply);
    others.len() + slow.len().min(1)
}

/// A call's slow replies as one title. `None` when there are not several.
pub fn slow_replies_title(lengths_ms: impl IntoIterator<Item = i64>) -> Option<String> {
    let lengths_ms: Vec<i64> = lengths_ms.into_iter().collect();
    let longest_ms = *lengths_ms.iter().max().filter(|_| lengths_ms.len() > 1)?;
    Some(format!("{} slow replies, the longest {}", lengths_ms.len(), duration(longest_ms)))
}
