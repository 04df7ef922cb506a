//! The tool calls that a rule is about.

use earwitness_model::call::ToolCall;
use earwitness_model::text::plain;
use serde_json::{Map, Value};

use crate::wording::name_words;

#[derive(Clone, Debug)]
pub struct ToolPattern {
    /// Any one of these, with `*` for any text.
    pub names: Vec<String>,
    pub arguments: Map<String, Value>,
}

impl ToolPattern {
    pub fn has_name_of(&self, call: &ToolCall) -> bool {
        self.names.iter().any(|name| Self::fits(name, &call.name))
    }

    /// Whether a name in a rule stands for this tool.
    pub fn fits(written: &str, tool: &str) -> bool {
        // A rule that wrote `transferCall` for `transfer_call` would otherwise be kept by every call.
        let is_respelled = || !written.contains('*') && name_words(written) == name_words(tool);
        fits_wildcards(written, tool) || is_respelled()
    }

    /// `None` when the log does not give the call's arguments, or a saved report has hidden the ones that are wanted.
    pub fn has_arguments_of(&self, call: &ToolCall) -> Option<bool> {
        if self.arguments.is_empty() {
            return Some(true);
        }
        let given = call.arguments_as_logged()?.as_object()?;
        let is_hidden = |key| given.get(key).is_some_and(|value| earwitness_model::stand_in::is_in(&plain(value)));
        (!self.arguments.keys().any(is_hidden)).then(|| has_all(given, &self.arguments))
    }

    /// `book_* with day = Tuesday`.
    pub fn describe(&self) -> String {
        let names = self.names.join(" or ");
        let arguments: Vec<_> = self.arguments.iter().map(|(key, value)| format!("{key} = {}", plain(value))).collect();
        if arguments.is_empty() { names } else { format!("{names} with {}", arguments.join(", ")) }
    }
}

fn fits_wildcards(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after_each = |inner| middle.split('*').try_fold(inner, |rest: &str, part| Some(rest.split_once(part)?.1));
    inner.and_then(after_each).is_some()
}

fn has_all(given: &Map<String, Value>, wanted: &Map<String, Value>) -> bool {
    wanted.iter().all(|(key, wanted)| given.get(key).is_some_and(|given| is_same(given, wanted)))
}

/// Models vary a value's letter case and quote its numbers, and neither makes it another value.
fn is_same(given: &Value, wanted: &Value) -> bool {
    match (given, wanted) {
        (Value::Object(given), Value::Object(wanted)) => has_all(given, wanted),
        (Value::Array(given), Value::Array(wanted)) => {
            given.len() == wanted.len() && given.iter().zip(wanted).all(|(given, wanted)| is_same(given, wanted))
        }
        _ if has_fraction(given) || has_fraction(wanted) => number(given) == number(wanted),
        _ => plain(given).trim().to_lowercase() == plain(wanted).trim().to_lowercase(),
    }
}

fn number(value: &Value) -> Option<f64> {
    plain(value).trim().parse().ok()
}

/// Whole numbers compare as text, since "007" may be another id than "7".
fn has_fraction(value: &Value) -> bool {
    number(value).is_some() && plain(value).contains('.')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_star_stands_for_any_text_and_nothing_else_does() {
        for (pattern, name) in [("book_*", "book_visit"), ("*_visit", "book_visit"), ("*", "x"), ("b*k*t", "bookit")] {
            assert!(fits_wildcards(pattern, name), "{pattern}");
        }
        for (pattern, name) in [("book_*", "rebook_visit"), ("book", "book_visit"), ("ab*ba", "aba"), ("a*x*c", "abc")]
        {
            assert!(!fits_wildcards(pattern, name), "{pattern}");
        }
    }

    #[test]
    fn values_compare_by_meaning() {
        assert!(is_same(&json!("tuesday "), &json!("Tuesday")) && is_same(&json!("2"), &json!(2)));
        assert!(is_same(&json!(2.0), &json!(2)) && is_same(&json!({"a": 1, "b": 2}), &json!({"a": 1})));
        assert!(is_same(&json!(50), &json!("50.00")) && is_same(&json!("50.00"), &json!(50)));
        assert!(!is_same(&json!([1, 2]), &json!([1])) && !is_same(&json!("02"), &json!("2")));
    }
}
