//! What one speaker's stamps mean: which edge of a line they mark, and where their zero is.

use earwitness_model::call::{CallMs, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

impl Edge {
    pub const BOTH: [Self; 2] = [Self::Start, Self::End];

    fn of(self, span: Span) -> CallMs {
        match self {
            Self::Start => span.start,
            Self::End => span.end,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub edge: Edge,
    /// Added to a stamp, it gives the time on the recording.
    pub offset_ms: i64,
}

/// Where a stamp puts its line.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub edge: Edge,
    pub at: CallMs,
}

impl Expected {
    pub fn error_ms(self, span: Span) -> i64 {
        self.edge.of(span) - self.at
    }
}

impl Reading {
    pub fn expected(self, stamp_ms: i64) -> Expected {
        Expected { edge: self.edge, at: CallMs(stamp_ms + self.offset_ms) }
    }

    /// The reading that best explains lines that are placed already, each with its stamp.
    pub fn fitted(placed: &[(i64, Span)]) -> Option<Self> {
        let readings = Edge::BOTH.into_iter().filter_map(|edge| Self::fitted_to_edge(placed, edge));
        readings.min_by_key(|reading| reading.usual_error_ms(placed))
    }

    pub fn fitted_to_edge(placed: &[(i64, Span)], edge: Edge) -> Option<Self> {
        let offset_ms = median(placed.iter().map(|&(stamp_ms, span)| edge.of(span).0 - stamp_ms))?;
        Some(Self { edge, offset_ms })
    }

    /// The mean error, in which a stray line counts no more than a loose one.
    fn usual_error_ms(self, placed: &[(i64, Span)]) -> i64 {
        const STRAY_MS: i64 = 3000;
        let errors = placed.iter().map(|&(stamp_ms, span)| self.expected(stamp_ms).error_ms(span).abs().min(STRAY_MS));
        errors.sum::<i64>() / placed.len().max(1) as i64
    }
}

pub fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values: Vec<i64> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}
