//! The two clocks of a call. They are distinct types so that only a `ClockMap` can join them.

use std::ops::{Add, Sub};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The longest call accepted. It also keeps all arithmetic on times far from overflow.
pub const MAX_CALL_MS: i64 = 48 * 3_600_000;

/// A point in time that moves by, and differs by, whole milliseconds.
pub trait Clock: Copy + Ord + Add<i64, Output = Self> + Sub<i64, Output = Self> + Sub<Self, Output = i64> {}

macro_rules! clock {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl Clock for $name {}

        impl Add<i64> for $name {
            type Output = Self;
            fn add(self, ms: i64) -> Self {
                Self(self.0.saturating_add(ms))
            }
        }

        impl Sub<i64> for $name {
            type Output = Self;
            fn sub(self, ms: i64) -> Self {
                Self(self.0.saturating_sub(ms))
            }
        }

        impl Sub for $name {
            type Output = i64;
            fn sub(self, other: Self) -> i64 {
                self.0.saturating_sub(other.0)
            }
        }
    };
}

clock! {
    /// Milliseconds on the call's clock: the log's, or the recording's when there is no log.
    CallMs
}
clock! {
    /// Milliseconds from the recording's first sample.
    RecMs
}

impl CallMs {
    /// A logged number of milliseconds, or `None` when no call could have it.
    pub fn from_logged(ms: f64) -> Option<Self> {
        (ms.abs() <= MAX_CALL_MS as f64).then(|| Self(ms.round() as i64))
    }
}

/// A half-open stretch of time. `end` is never before `start`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span<T = CallMs> {
    pub start: T,
    pub end: T,
}

impl<T: Clock> Span<T> {
    pub fn new(start: T, end: T) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn len_ms(self) -> i64 {
        self.end - self.start
    }

    pub fn contains(self, at: T) -> bool {
        self.start <= at && at < self.end
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        (start < end).then_some(Self { start, end })
    }

    pub fn overlap_ms(self, other: Self) -> i64 {
        self.intersect(other).map_or(0, Self::len_ms)
    }

    /// Consecutive pieces of `len_ms`; the last may be shorter.
    pub fn chunks(self, len_ms: i64) -> impl Iterator<Item = Self> {
        (0..self.len_ms())
            .step_by(len_ms as usize)
            .map(move |ms| Self::new(self.start + ms, self.end.min(self.start + ms + len_ms)))
    }

    pub fn padded(self, before_ms: i64, after_ms: i64) -> Self {
        Self::new(self.start - before_ms, self.end + after_ms)
    }
}

/// Sorted, disjoint spans. Queries are logarithmic, so checks stay linear on long calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spans<T = CallMs>(Vec<Span<T>>);

impl<T: Clock> Spans<T> {
    /// Sorts `spans` and joins those that touch or lie less than `gap_ms` apart.
    pub fn joined(spans: impl IntoIterator<Item = Span<T>>, gap_ms: i64) -> Self {
        let mut sorted: Vec<_> = spans.into_iter().filter(|span| span.len_ms() > 0).collect();
        sorted.sort_unstable();
        sorted.dedup_by(|next, kept| {
            let joins = next.start - kept.end < gap_ms.max(1);
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        Self(sorted)
    }

    pub fn bridged(&self, gap_ms: i64) -> Self {
        Self::joined(self.0.iter().copied(), gap_ms)
    }

    /// The spans that overlap `window`, whole.
    pub fn touching(&self, window: Span<T>) -> &[Span<T>] {
        let first = self.0.partition_point(|span| span.end <= window.start);
        let last = self.0.partition_point(|span| span.start < window.end);
        &self.0[first..last.max(first)]
    }

    /// The parts that lie inside `window`.
    pub fn within(&self, window: Span<T>) -> impl DoubleEndedIterator<Item = Span<T>> + '_ {
        self.touching(window).iter().filter_map(move |span| span.intersect(window))
    }

    pub fn covered_ms(&self, window: Span<T>) -> i64 {
        self.within(window).map(Span::len_ms).sum()
    }

    pub fn total_ms(&self) -> i64 {
        self.0.iter().map(|span| span.len_ms()).sum()
    }

    /// From the first to the last covered instant inside `window`.
    pub fn extent(&self, window: Span<T>) -> Option<Span<T>> {
        Some(Span::new(self.within(window).next()?.start, self.within(window).next_back()?.end))
    }

    pub fn containing(&self, at: T) -> Option<Span<T>> {
        self.touching(Span::new(at, at + 1)).first().copied()
    }

    /// The first span that starts at or after `at`.
    pub fn next_from(&self, at: T) -> Option<Span<T>> {
        self.0.get(self.0.partition_point(|span| span.start < at)).copied()
    }

    /// The last span that starts before `at`.
    pub fn last_before(&self, at: T) -> Option<Span<T>> {
        self.0[..self.0.partition_point(|span| span.start < at)].last().copied()
    }

    /// The parts of `window` that no span covers.
    pub fn gaps(&self, window: Span<T>) -> Vec<Span<T>> {
        let mut gaps = Vec::new();
        let mut from = window.start;
        for span in self.within(window) {
            gaps.push(Span::new(from, span.start));
            from = span.end;
        }
        gaps.push(Span::new(from, window.end));
        gaps.retain(|gap| gap.len_ms() > 0);
        gaps
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|&span| other.gaps(span)).collect())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|&span| other.within(span)).collect())
    }

    pub fn filtered(&self, keeps: impl Fn(&Span<T>) -> bool) -> Self {
        Self(self.0.iter().copied().filter(keeps).collect())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::joined(self.0.iter().chain(&other.0).copied(), 0)
    }
}

impl<T> std::ops::Deref for Spans<T> {
    type Target = [Span<T>];
    fn deref(&self) -> &[Span<T>] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::span;

    #[test]
    fn joining_sorts_and_bridges_only_shorter_gaps() {
        let spans = Spans::joined([span(900, 1000), span(0, 100), span(499, 500), span(40, 60)], 400);
        assert_eq!(*spans, [span(0, 500), span(900, 1000)]);
    }

    #[test]
    fn queries_clip_to_the_window() {
        let spans = Spans::joined([span(0, 100), span(200, 300), span(400, 500)], 0);
        assert_eq!(spans.covered_ms(span(50, 450)), 200);
        assert_eq!(spans.extent(span(150, 450)), Some(span(200, 450)));
        assert_eq!(spans.gaps(span(50, 600)), [span(100, 200), span(300, 400), span(500, 600)]);
        assert_eq!(spans.containing(CallMs(300)), None);
        assert_eq!(spans.next_from(CallMs(200)), Some(span(200, 300)));
        assert_eq!(spans.last_before(CallMs(200)), Some(span(0, 100)));
    }

    #[test]
    fn impossible_logged_times_are_refused() {
        assert_eq!(CallMs::from_logged(67.25), Some(CallMs(67)));
        assert_eq!(CallMs::from_logged(1.8e12), None);
        assert_eq!(CallMs::from_logged(f64::NAN), None);
    }
}
