//! Which values of a report are left as they are. Everything else is masked.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

use crate::report::Report;

/// What joins a report to its states, its rules and its marks, by exact path.
const KEPT_PATHS: [&str; 33] = [
    "schema",
    "started_at",
    "summary.rules",
    "summary.rule_versions",
    "summary.outcome_evidence.tool_calls",
    "summary.not_checked[].rule",
    "summary.judge.model",
    "summary.judge.questions[].model",
    "summary.findings[].judge.model",
    "summary.explained_findings[].judge.model",
    "summary.primary_failure.state_id",
    "summary.primary_failure.previous_state_id",
    "summary.problem_frame.previous_state.state_id",
    "summary.problem_frame.problem_state.state_id",
    "summary.problem_frame.next_state.state_id",
    "summary.findings[].id",
    "summary.findings[].identity",
    "summary.findings[].state_id",
    "summary.findings[].rule",
    "summary.findings[].explained_by",
    "summary.explained_findings[].id",
    "summary.explained_findings[].identity",
    "summary.explained_findings[].state_id",
    "summary.explained_findings[].rule",
    "summary.explained_findings[].explained_by",
    "states[].state_id",
    "states[].previous_state_id",
    "states[].routing.transition",
    "replies[].id",
    "replies[].state_id",
    "tool_calls[].id",
    "tool_calls[].state_id",
    "latency.*.excluded",
];

const NAME_PATHS: [&str; 3] = ["session_id", "name", "sources.paths[]"];

static REPORT: LazyLock<Shape> = LazyLock::new(|| {
    let schema = schemars::schema_for!(Report).to_value();
    Shape::of(&schema, &schema, "")
});

#[derive(Debug)]
pub enum Shape {
    /// One of [`KEPT_PATHS`], or of a type that cannot hold a call's text: a time, a count or one of a fixed set of words.
    Kept,
    /// One of [`NAME_PATHS`], by which the call is found.
    Name,
    /// Text, or free-form data.
    Data,
    List(Box<Shape>),
    Record(HashMap<String, Shape>),
}

impl Shape {
    pub fn of_report() -> &'static Self {
        &REPORT
    }

    fn of(schema: &Value, root: &Value, path: &str) -> Self {
        if KEPT_PATHS.contains(&path) || schema.get("enum").or(schema.get("const")).is_some() {
            return Self::Kept;
        }
        if NAME_PATHS.contains(&path) {
            return Self::Name;
        }
        if let Some(named) = schema["$ref"].as_str().and_then(|name| root.pointer(name.trim_start_matches('#'))) {
            return Self::of(named, root, path);
        }
        if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            return Self::of_any(choices.iter().map(|choice| Self::of(choice, root, path)));
        }
        if let Some(item) = schema.get("items") {
            return Self::List(Box::new(Self::of(item, root, &format!("{path}[]"))));
        }
        if let Some(fields) = schema["properties"].as_object() {
            let field = |(key, field): (&String, &Value)| (key.clone(), Self::of(field, root, &path_of(path, key)));
            return Self::Record(fields.iter().map(field).collect());
        }
        if holds_no_text(&schema["type"]) { Self::Kept } else { Self::Data }
    }

    fn of_any(choices: impl Iterator<Item = Self>) -> Self {
        let mut with_text = choices.filter(|choice| !matches!(choice, Self::Kept));
        match (with_text.next(), with_text.next()) {
            (None, _) => Self::Kept,
            (Some(only), None) => only,
            _ => Self::Data,
        }
    }
}

/// Every latency measure has the same keys, so one path stands for all.
fn path_of(parent: &str, key: &str) -> String {
    match parent {
        "" => key.to_owned(),
        "latency" => "latency.*".to_owned(),
        _ => format!("{parent}.{key}"),
    }
}

fn holds_no_text(types: &Value) -> bool {
    match types {
        Value::Array(types) => types.iter().all(holds_no_text),
        _ => matches!(types.as_str(), Some("integer" | "number" | "boolean" | "null")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at<'a>(shape: &'a Shape, key: &str) -> &'a Shape {
        match (shape, key.strip_suffix("[]")) {
            (_, Some(list)) => match at(shape, list) {
                Shape::List(item) => item,
                other => panic!("{list} is {other:?}"),
            },
            (Shape::Record(fields), None) if key == "*" => fields.values().next().unwrap(),
            (Shape::Record(fields), None) => &fields[key],
            _ => panic!("{shape:?} has no {key}"),
        }
    }

    fn is_kept(path: &str) -> bool {
        matches!(path.split('.').fold(Shape::of_report(), at), Shape::Kept)
    }

    #[test]
    fn every_kept_path_is_in_the_report_and_the_same_key_elsewhere_is_not_kept() {
        assert!(KEPT_PATHS.into_iter().chain(["summary.findings[].code", "turns[].start_ms"]).all(is_kept));
        assert!(!["tool_calls[].code", "summary.findings[].message", "labels"].into_iter().any(is_kept));
    }
}
