//! The map between the call's clock and the recording's.

use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::call::{CallMs, RecMs, Span, Spans};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// From `from_ms` on the call's clock, the recording's clock reads `offset_ms` more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OffsetStep {
    pub from_ms: CallMs,
    pub offset_ms: i64,
}

/// Keeps order and never uses a stretch of audio twice: where the offset falls, the call has a stretch with no audio.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClockMap {
    steps: Vec<OffsetStep>,
    /// In order on both clocks; the first and last are unbounded.
    pieces: Vec<(Span, i64)>,
}

impl ClockMap {
    pub fn constant(offset_ms: i64) -> Self {
        Self::new(vec![OffsetStep { from_ms: CallMs(0), offset_ms }])
    }

    pub fn new(mut steps: Vec<OffsetStep>) -> Self {
        const FAR: i64 = 8 * MAX_CALL_MS;
        steps.retain(|step| {
            step.offset_ms.saturating_abs() <= MAX_CALL_MS && step.from_ms.0.saturating_abs() <= MAX_CALL_MS
        });
        steps.sort_by_key(|step| step.from_ms);
        steps.dedup_by_key(|step| step.offset_ms);
        if steps.is_empty() {
            steps.push(OffsetStep { from_ms: CallMs(0), offset_ms: 0 });
        }
        let (mut pieces, mut used_until) = (Vec::new(), -2 * FAR);
        for (index, step) in steps.iter().enumerate() {
            let from = if index == 0 { -FAR } else { step.from_ms.0.max(used_until - step.offset_ms) };
            let to = steps.get(index + 1).map_or(FAR, |next| next.from_ms.0);
            if from < to {
                pieces.push((Span::new(CallMs(from), CallMs(to)), step.offset_ms));
                used_until = to + step.offset_ms;
            }
        }
        Self { steps, pieces }
    }

    pub fn steps(&self) -> &[OffsetStep] {
        &self.steps
    }

    pub fn nudged(&self, by_ms: i64) -> Self {
        Self::new(self.steps.iter().map(|step| OffsetStep { offset_ms: step.offset_ms + by_ms, ..*step }).collect())
    }

    /// The stretches of the recording that hold `span`, in order.
    pub fn to_rec(&self, span: Span) -> impl Iterator<Item = Span<RecMs>> + '_ {
        let first = self.pieces.partition_point(|(piece, _)| piece.end <= span.start);
        let pieces = self.pieces[first..].iter().take_while(move |(piece, _)| piece.start < span.end);
        pieces.filter_map(move |&(piece, offset_ms)| Some(shifted(piece.intersect(span)?, offset_ms)))
    }

    /// The stretches of the call that `span` holds, in order.
    pub fn to_call(&self, span: Span<RecMs>) -> impl Iterator<Item = Span> + '_ {
        let first = self.pieces.partition_point(|&(piece, offset_ms)| shifted(piece, offset_ms).end <= span.start);
        self.pieces[first..].iter().map_while(move |&(piece, offset_ms)| {
            let part = shifted(piece, offset_ms).intersect(span)?;
            Some(Span::new(CallMs(part.start.0 - offset_ms), CallMs(part.end.0 - offset_ms)))
        })
    }

    pub fn spans_to_call(&self, spans: &Spans<RecMs>) -> Spans {
        Spans::joined(spans.iter().flat_map(|&span| self.to_call(span)), 0)
    }

    /// From the first to the last instant of the call that `span` holds.
    pub fn extent_in_call(&self, span: Span<RecMs>) -> Option<Span> {
        self.to_call(span).reduce(|first, later| Span::new(first.start, later.end))
    }
}

fn shifted(span: Span, offset_ms: i64) -> Span<RecMs> {
    Span::new(RecMs(span.start.0 + offset_ms), RecMs(span.end.0 + offset_ms))
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::{seeded, span};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn any_map_keeps_order_and_uses_no_audio_twice(steps in prop::collection::vec((0..60_000_i64, -9000..9000_i64), 0..6)) {
            let map = ClockMap::new(steps.into_iter().map(|(from, offset_ms)| OffsetStep { from_ms: CallMs(from), offset_ms }).collect());
            let pieces: Vec<_> = map.to_rec(span(0, 70_000)).collect();
            prop_assert!(pieces.is_sorted_by(|a, b| a.end <= b.start));
            for piece in pieces {
                let back: Vec<_> = map.to_call(piece).flat_map(|part| map.to_rec(part)).collect();
                prop_assert_eq!(back, [piece]);
            }
        }
    }
}
