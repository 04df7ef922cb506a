//! Helpers for the tests of every crate.

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

use crate::call::{CallMs, Span};

/// The same cases on every run, so that a failure can be repeated. `PROPTEST_RNG_SEED` asks for others, and
/// `PROPTEST_CASES` for more.
pub fn seeded(cases: u32) -> Config {
    let asked = Config::default();
    let rng_seed = if asked.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { asked.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { asked.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, ..asked }
}

/// A path from the top of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn span(start_ms: i64, end_ms: i64) -> Span {
    Span::new(CallMs(start_ms), CallMs(end_ms))
}
