//! What the tests of the binary share: a folder to run it in, and synthetic calls to give it.

pub mod call;
pub mod heard;
pub mod mock;
pub mod stock;
pub mod tape;
pub mod workdir;

use serde_json::Value;

/// The text under `key` in each of `rows`.
pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

/// The codes of a report's findings, in its order.
pub fn codes(report: &Value) -> Vec<&str> {
    column(&report["summary"]["findings"], "code")
}

#[track_caller]
pub fn assert_near(found: i64, expected: i64, within: i64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
