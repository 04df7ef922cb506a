//! A tool's arguments and results as a table of names and values, and what it changed as a list.

use earwitness_model::text::{count, plain, wrap};
use ratatui::text::Line;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::Detail;
use crate::tui::theme::{FAINT, PLAIN, cell, text};

const HEADING_WIDTH: usize = 8;
const MOST_FIELDS: usize = 500;

/// `heading` stands beside the first line. A brief table gives each value one line.
pub fn table(heading: &str, value: &Value, width: usize, detail: Detail) -> Vec<Line<'static>> {
    let mut fields = Vec::new();
    flatten("", value, detail, &mut fields);
    let longest = fields.iter().map(|(name, _)| name.width()).max().unwrap_or(0).min(width / 3);
    let name_width = if longest == 0 { 0 } else { longest + 2 };
    let room = width.saturating_sub(HEADING_WIDTH + name_width).max(1);
    let is_cut = detail == Detail::Brief && fields.len() > 1;
    let mut lines = Vec::new();
    for (name, value) in &fields {
        let parts = if is_cut { vec![value.clone()] } else { wrap(value, room) };
        for (nth, part) in parts.into_iter().enumerate() {
            let heading = cell(if lines.is_empty() { heading } else { "" }, HEADING_WIDTH, FAINT);
            let name = cell(if nth == 0 { name.as_str() } else { "" }, longest, FAINT);
            lines.push(Line::from(vec![heading, name, cell("", name_width - longest, PLAIN), text(part, PLAIN)]));
        }
    }
    lines
}

fn inside(path: &str, key: impl std::fmt::Display) -> String {
    if path.is_empty() { key.to_string() } else { format!("{path}.{key}") }
}

/// Each value with its path, such as `guest.name`.
fn flatten(path: &str, value: &Value, detail: Detail, fields: &mut Vec<(String, String)>) {
    let is_nested = |item: &Value| item.is_object() || item.is_array();
    match value {
        _ if fields.len() >= MOST_FIELDS => {}
        Value::Object(object) if !object.is_empty() => {
            object.iter().for_each(|(key, value)| flatten(&inside(path, key), value, detail, fields));
        }
        Value::Array(items) if items.iter().any(is_nested) && detail == Detail::Brief => {
            fields.push((path.to_owned(), format!("{} (e shows them)", count(items.len(), "item"))));
        }
        Value::Array(items) if items.iter().any(is_nested) => {
            items.iter().zip(1..).for_each(|(item, number)| flatten(&inside(path, number), item, detail, fields));
        }
        _ => fields.push((path.to_owned(), in_one_line(value))),
    }
}

/// Without the outer braces and the quotes, which only take room.
fn in_one_line(value: &Value) -> String {
    let nested = |value: &Value| match value {
        Value::Object(_) => format!("{{{}}}", in_one_line(value)),
        Value::Array(_) => format!("[{}]", in_one_line(value)),
        _ => plain(value),
    };
    let parts: Vec<String> = match value {
        Value::Object(object) => object.iter().map(|(key, value)| format!("{key}: {}", nested(value))).collect(),
        Value::Array(items) => items.iter().map(nested).collect(),
        _ => vec![plain(value)],
    };
    Some(parts.join(", ")).filter(|line| !line.is_empty()).unwrap_or_else(|| "(empty)".to_owned())
}

/// What was added (`+`), removed (`-`) and altered (`~`).
pub fn changes(before: &Value, after: &Value) -> Vec<String> {
    let mut changes = Vec::new();
    compare("", Some(before), Some(after), &mut changes);
    changes
}

fn compare(path: &str, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<String>) {
    match (before, after) {
        _ if before == after => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                compare(&inside(path, key), old.get(key), new.get(key), changes);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for at in 0..old.len().max(new.len()) {
                compare(&inside(path, at + 1), old.get(at), new.get(at), changes);
            }
        }
        (Some(old), Some(new)) => changes.push(format!("~ {path}: {} → {}", plain(old), plain(new))),
        (None, Some(new)) => changes.push(format!("+ {path}: {}", in_one_line(new))),
        (old, None) => changes.push(format!("- {path}: {}", old.map(in_one_line).unwrap_or_default())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(value: &Value, detail: Detail) -> Vec<String> {
        table("result", value, 60, detail).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn values_line_up_and_a_list_of_records_opens_only_in_full() {
        let result = json!({"guest": {"name": "Ana"}, "days": [22, 24], "rooms": [{"beds": 2}]});
        let brief =
            ["result  guest.name  Ana", "        days        22, 24", "        rooms       1 item (e shows them)"];
        assert_eq!(shown(&result, Detail::Brief), brief);
        assert_eq!(shown(&result, Detail::Full)[2], "        rooms.1.beds  2");
    }

    #[test]
    fn changes_name_only_what_changed() {
        let before = json!({"stock": 8, "orders": {"A": 1}, "notes": ["x"]});
        let after = json!({"stock": 6, "orders": {"A": 1, "B": {"kg": 2}}, "notes": []});
        assert_eq!(changes(&before, &after), ["~ stock: 8 → 6", "+ orders.B: kg: 2", "- notes.1: x"]);
    }
}
