//! Finds the same moment in a call and in its replay, by the caller's lines that both have.

use std::ops::RangeInclusive;

use earwitness_analysis::evidence::Evidence;
use earwitness_model::call::{CallMs, Span};

/// The start of a line is measured anew in each call, and a finding may begin with it.
const SLACK_MS: i64 = 250;

/// Where each replayed line begins in one of the two calls. An exchange runs from one such start to the next.
#[derive(Clone, Debug, Default)]
pub struct Starts(Vec<CallMs>);

#[derive(Clone, Debug, Default)]
pub struct Moments {
    pub first: Starts,
    pub replay: Starts,
}

impl Moments {
    pub fn of(replay: &Evidence) -> Self {
        let on_calls_clock = |at| {
            let placed =
                replay.audio.as_ref().and_then(|audio| audio.map().extent_in_call(Span::new(at, at + SLACK_MS)));
            placed.map_or(CallMs(at.0), |span| span.start)
        };
        let (first, replay) =
            replay.call.replayed_turns.iter().map(|turn| (turn.original, on_calls_clock(turn.at))).unzip();
        Self { first: Starts(first), replay: Starts(replay) }
    }

    pub fn in_replay(&self, at: CallMs) -> CallMs {
        self.replay.matching(&self.first, at)
    }

    pub fn in_first(&self, at: CallMs) -> CallMs {
        self.first.matching(&self.replay, at)
    }
}

impl Starts {
    /// The greeting is exchange 0.
    pub(crate) fn exchange_at(&self, at: CallMs) -> usize {
        self.0.partition_point(|&start| start <= at + SLACK_MS)
    }

    /// All that `span` may lie in. A start on the border between two counts for both.
    pub(crate) fn exchanges_near(&self, span: Span) -> RangeInclusive<usize> {
        self.exchange_at(span.start - 2 * SLACK_MS)..=self.exchange_at(span.start.max(span.end - 2 * SLACK_MS))
    }

    /// The last exchange lasts until `end`.
    pub(crate) fn span_of(&self, exchange: usize, end: CallMs) -> Span {
        let start = exchange.checked_sub(1).map_or(CallMs(0), |line| self.0[line]);
        Span::new(start, self.0.get(exchange).map_or(end, |&next| next).max(start))
    }

    /// As far into the same exchange as `at` is in the `other` call, or as far as it goes.
    fn matching(&self, other: &Self, at: CallMs) -> CallMs {
        /// A pause of the caller's may end an exchange. This much before the next line, the reply is still selected.
        const BEFORE_NEXT_LINE_MS: i64 = 2 * SLACK_MS;
        let exchange = other.exchange_at(at);
        let into_ms = at - other.span_of(exchange, at).start;
        let own = self.span_of(exchange, CallMs(i64::MAX));
        own.start + into_ms.min(own.len_ms() - BEFORE_NEXT_LINE_MS).max(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_keeps_its_exchange_when_the_reply_comes_sooner() {
        let starts = |all: [i64; 2]| Starts(all.map(CallMs).to_vec());
        let moments = Moments { first: starts([4000, 20_000]), replay: starts([5000, 11_000]) };
        let in_replay = [1000, 3900, 6000, 15_000, 26_000].map(|at| moments.in_replay(CallMs(at)).0);
        assert_eq!(in_replay, [1000, 5000, 7000, 10_500, 17_000]);
        assert_eq!(moments.in_first(CallMs(11_000)), CallMs(20_000));
    }
}
