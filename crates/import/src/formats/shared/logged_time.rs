//! The time that a user's logger put on a vendor's message.

use serde_json::Value;

use super::json::{Json, epoch_ms};

/// A date, an epoch, or a count from the logger's start: seconds, unless the key says milliseconds.
pub fn logged_ms(line: &Value) -> Option<f64> {
    const MILLISECONDS: [&str; 5] = ["t_ms", "ts_ms", "time_ms", "timestamp_ms", "elapsed_ms"];
    const ANY_UNIT: [&str; 11] =
        ["_at", "_ts", "_t", "timestamp", "ts", "time", "t", "at", "received_at", "logged_at", "elapsed"];
    MILLISECONDS
        .iter()
        .find_map(|key| line.number(key))
        .or_else(|| ANY_UNIT.iter().find_map(|key| epoch_ms(line.at(key))))
}
