//! Made-up digests, for testing the statistics.

use earwitness_analysis::checks::{self, Code};
use earwitness_analysis::diagnosis::Status;
use earwitness_model::call::{CallMs, Span};

use super::{CallDigest, Case, Exchange};

const EXCHANGE_MS: i64 = 20_000;

/// The same numbers in every run.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

impl CallDigest {
    /// A healthy call of ten exchanges.
    pub fn numbered(number: usize) -> Self {
        let exchanges = (0..10).map(|nth| Exchange { start: CallMs(nth * EXCHANGE_MS), ..Exchange::default() });
        Self { session_id: format!("call-{number:04}"), exchanges: exchanges.collect(), ..Self::default() }
    }

    pub fn labelled(mut self, key: &str, value: &str) -> Self {
        self.labels.insert(key.to_owned(), value.to_owned());
        self
    }

    pub fn add_case(&mut self, code: Code, exchange: usize, len_ms: i64) -> &mut Case {
        let start = self.exchanges[exchange].start;
        self.cases.push(Case {
            finding_id: format!("{code}@{}", start.0),
            code,
            severity: checks::of(code).severity,
            stage: None,
            tool: None,
            state: None,
            rule: None,
            question: None,
            is_models_alone: false,
            rests_on_recording: true,
            span: Span::new(start, start + len_ms),
            review: Status::Pending,
            message: String::new(),
            fix: String::new(),
            exchange: Some(exchange),
        });
        self.cases.last_mut().unwrap()
    }
}
