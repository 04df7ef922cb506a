//! The lines of a log that could not be used, and whether they matter.

use std::path::Path;

use earwitness_model::call::CallMs;
use earwitness_model::left_out::{LeftOut, Part};

/// Events that no check reads.
const ONLY_SHOWN: [&str; 2] = ["assessment", "stage_timing"];

/// `bad` holds each unusable line's number, text and cause; `times` each usable line's number and time, in order.
pub fn describe(path: &Path, mut bad: Vec<(usize, &str, String)>, times: &[(usize, CallMs)]) -> Vec<LeftOut> {
    bad.sort_by_key(|(number, ..)| *number);
    let describe = |(number, text, cause): (usize, &str, String)| LeftOut {
        after: times[..times.partition_point(|(usable, _)| *usable < number)].last().map(|(_, at)| *at),
        ..LeftOut::new(path, Part::Line(number), cause, could_change_verdict(text))
    };
    bad.into_iter().map(describe).collect()
}

/// A log shared with another logger has lines that were never events: plain text, or JSON with other keys.
fn could_change_verdict(line: &str) -> bool {
    let is_a_piece_of_json = line.contains(['{', '}']) || line.contains("\":");
    let is_garbled = line.contains(['\0', char::REPLACEMENT_CHARACTER]);
    match serde_json::from_str::<serde_json::Value>(line) {
        Ok(value) => match value["event"].as_str() {
            Some(name) => super::line::is_known_event(name) && !ONLY_SHOWN.contains(&name),
            None => !value["t_ms"].is_null() || value.is_array(),
        },
        Err(_) => is_a_piece_of_json || is_garbled,
    }
}

#[cfg(test)]
mod tests {
    use super::could_change_verdict;

    #[test]
    fn only_what_may_have_been_an_event_matters() {
        let matter = [r#"{"t_ms": 5, "event": "tool_res"#, r#"{"event": "audio_pushed"}"#, r#"{"t_ms": 5}"#, "\0\0"];
        let harmless = ["INFO worker started", r#"{"level": "info"}"#, r#"{"event": "heartbeat"}"#];
        assert_eq!(matter.map(could_change_verdict), [true; 4]);
        assert_eq!(harmless.map(could_change_verdict), [false; 3]);
    }
}
