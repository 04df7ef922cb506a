//! Flattens a parameter schema into facts, in one spelling for all providers.

use std::collections::BTreeSet;

use earwitness_model::text::plain;
use serde_json::Value;

use super::Tool;

const ROOT: &str = "parameters";
const LIMITS: [&str; 9] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];
/// References can multiply a small schema, so only this many are followed in one tool.
const MOST_REFERENCES: usize = 200;
const DEEPEST_REFERENCE: usize = 8;

struct Walk<'a> {
    root: &'a Value,
    tool: &'a mut Tool,
    /// The references being followed, to stop at a cycle.
    inside: Vec<&'a str>,
    followed: usize,
}

pub fn flatten(parameters: Option<&Value>, tool: &mut Tool) {
    if let Some(root) = parameters {
        Walk { root, tool, inside: Vec::new(), followed: 0 }.schema(root, ROOT);
    }
    // Parameters are always an object, and some providers leave an empty one out.
    tool.compared.retain(|path, value| !(path.strip_prefix(ROOT) == Some(".type") && value == "object"));
}

/// Text without its layout; `None` when empty.
pub fn prose(text: &str) -> Option<Value> {
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty()).map(Value::from)
}

impl<'a> Walk<'a> {
    fn schema(&mut self, schema: &'a Value, path: &str) {
        for (key, value) in schema.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let keyword = camel_case(key);
            let fact = match keyword.as_str() {
                "type" => self.add_types(path, listed(value).iter().map(plain)),
                "nullable" => self.add_types(path, (value == true).then(|| "null".to_owned())),
                "description" => value.as_str().and_then(prose).map(|text| ("description", text)),
                "required" => sorted(listed(value)).map(|names| ("required", names)),
                "enum" | "const" => sorted(listed(value)).map(|values| ("enum", values)),
                limit if LIMITS.contains(&limit) => {
                    Some((limit, number(&value.as_str().and_then(|text| text.parse().ok()).unwrap_or(value.clone()))))
                }
                _ => {
                    self.descend(&keyword, value, path);
                    None
                }
            };
            self.tool.compared.extend(fact.map(|(keyword, value)| (format!("{path}.{keyword}"), value)));
        }
    }

    fn descend(&mut self, keyword: &str, value: &'a Value, path: &str) {
        match (keyword, value) {
            ("properties", Value::Object(properties)) => {
                for (name, schema) in properties {
                    self.schema(schema, &format!("{path}.{name}"));
                    self.tool.compared.entry(format!("{path}.{name}.type")).or_insert_with(|| "any".into());
                }
            }
            ("items", Value::Object(_)) => self.schema(value, &format!("{path}[]")),
            ("anyOf" | "oneOf" | "allOf", Value::Array(options)) => {
                // "This or null" is one provider's way to write a nullable type.
                let is_null = |option: &&Value| plain(&option["type"]).eq_ignore_ascii_case("null");
                let merged = keyword == "allOf" || options.iter().filter(|option| !is_null(option)).count() == 1;
                for (nth, option) in options.iter().enumerate() {
                    self.schema(option, &if merged { path.to_owned() } else { format!("{path}.{keyword}[{nth}]") });
                }
            }
            ("$ref", Value::String(reference)) if self.follow(reference, path) => {}
            ("$defs" | "definitions", _) => {}
            _ => {
                self.tool.left_out.insert(keyword.to_owned());
            }
        }
    }

    /// Reads what a reference into the same schema names; false when it cannot be followed.
    fn follow(&mut self, reference: &'a str, path: &str) -> bool {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let Some(target) = target.filter(|_| {
            !self.inside.contains(&reference)
                && self.inside.len() < DEEPEST_REFERENCE
                && self.followed < MOST_REFERENCES
        }) else {
            return false;
        };
        self.followed += 1;
        self.inside.push(reference);
        self.schema(target, path);
        self.inside.pop();
        true
    }

    /// The types at `path` so far, with `more`.
    fn add_types(&self, path: &str, more: impl IntoIterator<Item = String>) -> Option<(&'static str, Value)> {
        let known = self.tool.compared.get(&format!("{path}.type")).map(plain).unwrap_or_default();
        let mut types: BTreeSet<_> = more.into_iter().map(|name| name.to_lowercase()).collect();
        types.extend(known.split(" or ").filter(|name| !name.is_empty()).map(str::to_owned));
        (!types.is_empty()).then(|| ("type", Vec::from_iter(types).join(" or ").into()))
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn sorted(values: &[Value]) -> Option<Value> {
    let mut values: Vec<_> = values.iter().map(number).collect();
    values.sort_by_cached_key(Value::to_string);
    values.dedup();
    (!values.is_empty()).then(|| values.into())
}

/// `1.0` as `1`; anything else as it is.
fn number(value: &Value) -> Value {
    const EXACT_BELOW: f64 = 9e15;
    value
        .as_f64()
        .filter(|n| n.fract() == 0.0 && n.abs() < EXACT_BELOW)
        .map_or_else(|| value.clone(), |n| (n as i64).into())
}

fn camel_case(key: &str) -> String {
    let mut parts = key.split('_');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |mut key, part| {
        let mut letters = part.chars();
        key.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
        key
    })
}
