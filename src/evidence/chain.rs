//! The links from a prompt being expected to its being on the recording.

use super::deliveries::is_empty;
use super::{Audibility, Evidence};
use crate::call::Push;

/// Each link is `None` when the evidence cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chain {
    pub expected: Option<bool>,
    pub allowed: Option<bool>,
    pub generated: Option<bool>,
    pub sent: Option<bool>,
    pub recorded: Option<bool>,
    pub sent_ms: Option<i64>,
    pub sent_chunks: Option<u32>,
}

impl Evidence {
    pub fn chain(&self, index: usize) -> Chain {
        let row = &self.rows[index];
        let (speech, policy) = (&row.state.expected_speech, &row.state.audio_policy);
        // In a log with no pushes at all, only a policy or a suppression shows that nothing was sent.
        let generations = self.generations(index);
        let is_withheld = policy.has_no_path()
            || (row.prompt.cause.is_some()
                && !generations.is_empty()
                && generations.iter().all(|generation| generation.suppressed));
        let logs_pushes = !self.call.pushes.is_empty() || is_withheld;
        let pushes = || self.pushes(index).iter().filter(|push| !is_empty(push));
        let total = |of: fn(&Push) -> Option<i64>| pushes().map(of).sum::<Option<i64>>().filter(|_| logs_pushes);
        Chain {
            expected: (speech.kind.is_some() || speech.owes_prompt()).then_some(speech.owes_prompt()),
            allowed: match (policy.live_audio_allowed, policy.deterministic_audio_available) {
                (Some(true), _) | (_, Some(true)) => Some(true),
                _ => policy.has_no_path().then_some(false),
            },
            generated: (!self.call.generations.is_empty()).then_some(!generations.is_empty()),
            sent: logs_pushes.then(|| pushes().next().is_some()),
            recorded: (row.prompt.audibility != Audibility::Unknown)
                .then_some(row.prompt.audibility == Audibility::Audible),
            sent_ms: total(|push| push.duration_ms),
            sent_chunks: total(|push| push.chunks.map(i64::from)).map(|chunks| chunks as u32),
        }
    }
}
