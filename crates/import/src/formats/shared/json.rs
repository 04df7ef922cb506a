//! Lenient reading of vendors' JSON: null is absent, and a value of the wrong type is too.

use earwitness_model::call::ToolDeclaration;
use serde_json::Value;

/// Access by dotted path. A `snake_case` key also finds its `camelCase` spelling, as the JS and Python SDKs differ.
pub trait Json {
    /// The value at `path`, or null.
    fn at(&self, path: &str) -> &Value;

    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }

    /// The first of `paths` that is present, or null.
    fn either(&self, paths: &[&str]) -> &Value {
        paths.iter().map(|path| self.at(path)).find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    /// A string that is not blank.
    fn text(&self, path: &str) -> Option<&str> {
        self.at(path).as_str().filter(|text| !text.trim().is_empty())
    }

    fn string(&self, path: &str) -> Option<String> {
        self.text(path).map(str::to_owned)
    }

    fn number(&self, path: &str) -> Option<f64> {
        number(self.at(path))
    }

    fn is_true(&self, path: &str) -> bool {
        self.at(path) == true
    }

    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        // OpenTelemetry attributes have dots in their names.
        self.get(path).or_else(|| path.split('.').try_fold(self, field)).unwrap_or(&Value::Null)
    }
}

fn field<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    let map = value.as_object()?;
    map.get(key).or_else(|| {
        let (head, tail) = key.split_once('_')?;
        let mut camel = head.to_owned();
        for word in tail.split('_') {
            let mut letters = word.chars();
            camel.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
        }
        map.get(&camel)
    })
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

/// Unix milliseconds from a date (UTC when it has no zone), or from an epoch whose size tells its unit.
pub fn epoch_ms(value: &Value) -> Option<f64> {
    if let Some(epoch) = number(value) {
        let scale = [(1e11, 1e3), (1e14, 1.0), (1e17, 1e-3)].iter().find(|(below, _)| epoch < *below);
        return Some(epoch * scale.map_or(1e-6, |(_, scale)| *scale));
    }
    let date = value.as_str()?;
    let zoneless = || jiff::tz::Offset::UTC.to_timestamp(date.parse().ok()?).ok();
    date.parse::<jiff::Timestamp>().ok().or_else(zoneless).map(|time| time.as_microsecond() as f64 / 1e3)
}

/// The object or array that a string holds, as JSON or as a Python literal; any other value as it is.
pub fn embedded(value: &Value) -> Value {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    text.and_then(|text| serde_json::from_str(text).ok().or_else(|| python_literal(text)))
        .unwrap_or_else(|| value.clone())
}

/// Text without the quotes that it gets when a framework stores every result as JSON; any other value as it is.
pub fn unquoted(value: &Value) -> Value {
    let quoted = value.as_str().filter(|text| text.starts_with('"'));
    quoted.and_then(|text| serde_json::from_str(text).ok()).map_or_else(|| value.clone(), Value::String)
}

/// The value that Python printed as `text`.
pub fn python_literal(text: &str) -> Option<Value> {
    let mut json = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\'' | '"' => {
                json.push('"');
                loop {
                    match chars.next()? {
                        quote if quote == c => break,
                        '"' => json.push_str("\\\""),
                        '\\' => match chars.next()? {
                            '\'' => json.push('\''),
                            'x' => json.push_str("\\u00"),
                            escaped => json.extend(['\\', escaped]),
                        },
                        other => json.push(other),
                    }
                }
                json.push('"');
            }
            'N' if chars.by_ref().take(3).eq("one".chars()) => json.push_str("null"),
            'T' | 'F' => json.push(c.to_ascii_lowercase()),
            _ => json.push(c),
        }
    }
    serde_json::from_str(&json).ok()
}

/// The tools in a list as OpenAI, Anthropic, Google or Bedrock spell it.
pub fn declarations(tools: &Value) -> Vec<ToolDeclaration> {
    if let Some(tools) = tools.as_array() {
        return tools.iter().flat_map(declarations).collect();
    }
    let inner = tools.either(&["function_declarations", "function", "tool_spec"]);
    if !inner.is_null() {
        return declarations(inner);
    }
    let parameters = tools.either(&["parameters", "parameters_json_schema", "input_schema.json", "input_schema"]);
    let declared = tools.string("name").map(|name| ToolDeclaration {
        name,
        description: tools.string("description"),
        parameters: parameters.is_object().then(|| parameters.clone()),
        effect: None,
    });
    declared.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn paths_find_either_spelling() {
        let value = json!({"item": {"newAgentId": "billing", "blank": " "}, "turn.number": "2"});
        assert_eq!(value.text("item.new_agent_id"), Some("billing"));
        assert_eq!((value.text("item.blank"), value.number("turn.number")), (None, Some(2.0)));
    }

    #[test]
    fn every_unit_of_time_gives_the_same_instant() {
        let times = json!([
            1_772_442_000.5,
            1_772_442_000_500_u64,
            1_772_442_000_500_000_u64,
            "1772442000500000000",
            "2026-03-02T10:00:00.5+01:00",
            "2026-03-02 09:00:00.500"
        ]);
        for time in times.as_array().unwrap() {
            assert_eq!(epoch_ms(time).map(|ms| ms.round() as i64), Some(1_772_442_000_500), "{time}");
        }
        assert_eq!(epoch_ms(&json!("NaN")), None);
    }

    #[test]
    fn python_literals_are_read_and_other_text_is_kept() {
        let literal = json!(r#"{'ok': False, 'name': "O'Neil", 'note': 'a "True" one', 'slots': [None, 1.5]}"#);
        assert_eq!(
            embedded(&literal),
            json!({"ok": false, "name": "O'Neil", "note": "a \"True\" one", "slots": [null, 1.5]})
        );
        for text in ["{'day': datetime.date(2026, 3, 2)}", "[cut", "Booked."] {
            assert_eq!(embedded(&json!(text)), text);
        }
    }
}
