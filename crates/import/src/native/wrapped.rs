//! Native events that were not saved one to a line: in a JSON array, or each behind a logger's prefix.

use std::borrow::Cow;

use serde_json::Value;

/// The events as JSON Lines. Text that is neither of the two forms is returned as it is.
pub fn event_lines(text: &str) -> Cow<'_, str> {
    if let Ok(events) = serde_json::from_str::<Vec<Value>>(text) {
        return events.iter().map(Value::to_string).collect::<Vec<_>>().join("\n").into();
    }
    let has_bare_events = text.lines().any(|line| line.trim_start().starts_with('{') && line.contains("\"event\""));
    if has_bare_events || !text.contains("\"event\"") {
        return text.into();
    }
    // The application's other lines become blank, so that a message about a line gives its number in the file.
    let after_prefix = text.lines().map(|line| line.find("{\"").map_or("", |start| &line[start..]));
    after_prefix.collect::<Vec<_>>().join("\n").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_and_prefixed_lines_become_plain_lines() {
        assert_eq!(
            event_lines("[\n {\"event\": \"a\"},\n {\"event\": \"b\"}\n]"),
            "{\"event\":\"a\"}\n{\"event\":\"b\"}"
        );
        let prefixed = "10:00 INFO {\"event\": \"a\"}\n10:01 WARN slow\n10:02 INFO {\"event\": \"cut";
        assert_eq!(event_lines(prefixed), "{\"event\": \"a\"}\n\n{\"event\": \"cut");
    }

    #[test]
    fn damage_in_a_plain_log_is_left_for_the_reader_to_report() {
        let text = "{\"event\": \"a\"}\nrubbish\nnt\": \"b\", \"x\": {\"y\": 1}}";
        assert_eq!(event_lines(text), text);
    }
}
