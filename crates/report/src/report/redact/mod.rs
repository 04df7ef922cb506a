//! Masks phone numbers, card numbers, e-mail addresses and configured patterns.

mod emails;
mod names;
mod numbers;
mod shape;
#[cfg(test)]
mod tests;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Number, Value};
use shape::Shape;

use super::Report;
use crate::secrets;

const LONGEST_GROUP: usize = 6;

#[derive(Debug, Default)]
pub struct Redactor {
    patterns: Vec<Regex>,
    /// `--redact`: mask all exported text, not only `redacted_text`.
    everything: bool,
}

impl Redactor {
    pub fn new(patterns: &[String], everything: bool) -> Result<Self, String> {
        let compile = |pattern: &String| {
            Regex::new(pattern)
                .map_err(|error| format!("redact.patterns: {pattern} is not a regular expression: {error}"))
        };
        Ok(Self { patterns: patterns.iter().map(compile).collect::<Result<_, _>>()?, everything })
    }

    pub fn mask(&self, text: &str) -> String {
        mask_contacts(&self.mask_patterns(text))
    }

    fn mask_patterns(&self, text: &str) -> String {
        self.patterns
            .iter()
            .fold(text.to_owned(), |text, pattern| pattern.replace_all(&text, "[redacted]").into_owned())
    }

    /// A session id, a call's name or a path as it may be exported. Its dates and random ids stay, to find the call by.
    pub fn exported_name(&self, name: &str) -> String {
        if self.everything { names::mask(&self.mask_patterns(name), mask_contacts) } else { name.to_owned() }
    }

    /// With the same patterns, as if `--redact` had been given or left out.
    pub fn masking_everything(&self, everything: bool) -> Self {
        Self { patterns: self.patterns.clone(), everything }
    }

    /// Whether `--redact` was given.
    pub fn masks_everything(&self) -> bool {
        self.everything
    }

    /// `text` as it may be exported. It need not come from a call that was read, so its secrets are hidden here.
    pub fn exported(&self, text: &str) -> String {
        let text = secrets::hidden_in(text);
        if self.everything { self.mask(&text) } else { text }
    }

    /// Makes a call's own data fit to be exported.
    pub fn export_data(&self, value: &mut Value) {
        if self.everything {
            self.mask_data(value);
        }
    }

    /// Walks the whole report, so that a key added later is masked without anyone remembering to.
    pub(super) fn report(&self, report: Report) -> Result<Report, String> {
        if !self.everything {
            return Ok(report);
        }
        let mut value = serde_json::to_value(&report).unwrap_or_default();
        self.mask_as(Shape::of_report(), &mut value);
        Report::deserialize(&value).map_err(|error| format!("it cannot be redacted ({error}); report this"))
    }

    fn mask_as(&self, shape: &Shape, value: &mut Value) {
        match (shape, value) {
            (Shape::Kept, _) => {}
            (Shape::Name, Value::String(name)) => *name = self.exported_name(name),
            (Shape::List(item), Value::Array(items)) => items.iter_mut().for_each(|value| self.mask_as(item, value)),
            (Shape::Record(shapes), Value::Object(fields)) => {
                for (key, field) in fields {
                    self.mask_as(shapes.get(key).unwrap_or(&Shape::Data), field);
                }
            }
            (_, value) => self.mask_data(value),
        }
    }

    /// In free-form data a key may be an address, and a number or a list of digits a phone number.
    fn mask_data(&self, value: &mut Value) {
        if let Some(digits) = digits_of(value) {
            let masked = self.mask(&digits);
            if masked != digits {
                *value = masked.into();
                return;
            }
        }
        self.mask_groups(value);
        match value {
            Value::String(text) => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_data(item)),
            Value::Object(fields) => {
                *fields = std::mem::take(fields).into_iter().map(|(key, field)| (self.mask(&key), field)).collect();
                fields.values_mut().for_each(|field| self.mask_data(field));
            }
            _ => {}
        }
    }

    /// A form may store a card or a phone number in groups, as a list or a record that holds nothing else.
    fn mask_groups(&self, value: &mut Value) {
        let members: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => return,
        };
        let groups = members.iter().map(|member| member.as_str().filter(|text| is_group_of_digits(text)));
        let Some(number) = groups.collect::<Option<String>>() else { return };
        let masked = self.mask(&number);
        if masked != number {
            for member in members {
                *member = masked.as_str().into();
            }
        }
    }
}

fn mask_contacts(text: &str) -> String {
    numbers::mask(&emails::mask(text))
}

fn is_group_of_digits(text: &str) -> bool {
    (1..=LONGEST_GROUP).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number's whole part, or a list of single digits as a keypad sends them.
fn digits_of(value: &Value) -> Option<String> {
    let single = |item: &Value| {
        Some(earwitness_model::text::plain(item)).filter(|text| matches!(text.as_bytes(), [b'0'..=b'9']))
    };
    match value {
        Value::Number(number) => Some(whole_part(number)),
        Value::Array(items) => items.iter().map(single).collect(),
        _ => None,
    }
}

fn whole_part(number: &Number) -> String {
    let float = number.as_f64().filter(|_| number.is_f64());
    float.map_or_else(|| number.to_string(), |float| format!("{:.0}", float.trunc()))
}
