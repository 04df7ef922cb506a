//! The two kinds of figure that are compared: a share of calls, and a time.

use serde::Serialize;

use crate::stats::chance::Share;

/// The median of the calls' own figures.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Median {
    pub median_ms: Option<i64>,
    pub calls: usize,
}

pub trait Figure {
    /// The unit of a change in it.
    const UNIT: &str;
    /// A smaller change is not worth a reader's time.
    const LEAST_CHANGE: f64;

    fn value(&self) -> Option<f64>;

    fn cell(&self) -> String;
}

impl Figure for Share {
    const UNIT: &str = "points";
    const LEAST_CHANGE: f64 = 1.0;

    fn value(&self) -> Option<f64> {
        self.rate()
    }

    fn cell(&self) -> String {
        format!("{} of {}", self.count, self.of)
    }
}

impl Figure for Median {
    const UNIT: &str = "ms";
    // No caller would notice less.
    const LEAST_CHANGE: f64 = 100.0;

    fn value(&self) -> Option<f64> {
        self.median_ms.map(|ms| ms as f64)
    }

    fn cell(&self) -> String {
        self.median_ms.map_or("-".to_owned(), |ms| format!("{ms} ms"))
    }
}
