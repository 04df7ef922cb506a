//! Stream messages in a text log: behind a logger's prefix, or printed as a Python dictionary.

use std::sync::LazyLock;

use earwitness_model::pattern::built_in;
use regex::Regex;
use serde_json::{Value, json};

use super::message::is_message;
use crate::formats::shared::python_literal;

const LONGEST_PREFIX: usize = 300;

/// An optional date, then a time of day with optional fraction and zone.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    built_in(Regex::new(
        r"(?:([0-9]{4}-[0-9]{2}-[0-9]{2})[T ])?([0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?)(Z|[+-][0-9]{2}:?[0-9]{2})?",
    ))
});

/// The message on the first line of `text`, wrapped as a JSON logger would have, if that line is not JSON itself.
pub fn message_in_text(text: &str) -> Option<Value> {
    let opening = text.bytes().take(LONGEST_PREFIX).take_while(|&byte| byte != b'\n').position(|byte| byte == b'{')?;
    let (prefix, rest) = text.split_at(opening);
    if prefix.chars().all(|c| c == '[' || c.is_whitespace()) && !rest.starts_with("{'") {
        return None;
    }
    let line = rest.lines().next()?;
    let printed = &line[..=line.rfind('}')?];
    if !printed.contains("event") {
        return None;
    }
    let message = serde_json::from_str(printed).ok().or_else(|| python_literal(printed)).filter(is_message)?;
    Some(json!({"time": time_in(prefix), "direction": prefix, "message": message}))
}

/// A date, or a count of seconds: since midnight, or whatever number opens the line.
fn time_in(prefix: &str) -> Option<Value> {
    let Some(found) = TIME.captures(prefix) else {
        let number = prefix.trim_start_matches(['[', ' ']).split([' ', ']', '\t']).next()?;
        return number.trim_end_matches('s').parse::<f64>().ok().map(Value::from);
    };
    let time = found[2].replace(',', ".");
    if let Some(date) = found.get(1) {
        let zone = found.get(3).map_or("", |zone| zone.as_str());
        return Some(format!("{}T{time}{zone}", date.as_str()).into());
    }
    let mut parts = time.split(':').map(|part| part.parse::<f64>().ok());
    parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part?)).map(Value::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_found_behind_any_prefix_with_its_time() {
        let lines = [
            (r#"2026-03-02 09:00:01,250 INFO recv {"event": "clear"}"#, json!("2026-03-02T09:00:01.250")),
            (r#"[2026-03-02T09:00:01.250Z] -> {"event": "clear"} (12 bytes)"#, json!("2026-03-02T09:00:01.250Z")),
            ("00:01:01.5 | DEBUG | sent {'event': 'clear'}", json!(61.5)),
            (r#"[12.25] {"event": "clear"}"#, json!(12.25)),
            ("{'event': 'clear'}", Value::Null),
        ];
        for (line, time) in lines {
            let found = message_in_text(&format!("{line}\r\nnext {{}}")).unwrap();
            assert_eq!((&found["message"]["event"], &found["time"]), (&json!("clear"), &time), "{line}");
        }
    }

    #[test]
    fn json_and_other_messages_are_left_alone() {
        for line in [
            r#"{"event": "clear"}"#,
            r#"[{"event": "clear"}]"#,
            r#"got {"event": "order"}"#,
            "clear\n{'event': 'clear'}",
        ] {
            assert_eq!(message_in_text(line), None, "{line}");
        }
    }
}
