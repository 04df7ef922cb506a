//! Takes credentials, private URLs and audio payloads out of what an export holds.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use earwitness_model::call::{Call, ToolDeclaration};
use regex::{Captures, Regex};
use serde_json::Value;

use super::json::embedded;

/// In each, the first group is kept and the second hidden. A recording's URL needs no signature to be a secret.
static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let named = r"(?i-u:api[_-]?key|token|secret|password|authorization)";
    [
        r#"(://)([^\s/"'<>]+)@"#,
        r#"((?:https?|wss?|s3|gs)://[^\s/?#"'<>]+[/?#])([^\s"'<>]*[^\s"'<>.,;)])"#,
        r"([Bb]earer |[Aa]uthorization: ?Basic )([A-Za-z0-9._~+/=-]{16,})",
        &format!(r#"({named}\\*["']\s*:\s*\\*["'])([^"'\\]+)"#),
        &format!(r#"({named}=["']?)([^\s"'&,]+)"#),
        r"((?-u:\b))((?:sk|ek|whsec)[-_][A-Za-z0-9_-]{20,}|AIza[A-Za-z0-9_-]{30,}|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9._-]{16,})",
    ]
    .iter()
    .filter_map(|pattern| Regex::new(pattern).ok())
    .collect()
});

/// Numbers what it hides, so that two tool calls that differ only in a hidden value still differ.
#[derive(Debug, Default)]
pub struct Scrubber(HashMap<String, usize>);

impl Scrubber {
    /// Scrubs all that an importer copied into `call`, except the raw entries, which are scrubbed as they are kept.
    pub fn call(&mut self, call: &mut Call) {
        for tool in &mut call.tool_calls {
            let values = [&mut tool.arguments, &mut tool.result, &mut tool.before, &mut tool.after];
            values.into_iter().flatten().for_each(|value| self.value(value));
            tool.code.iter_mut().for_each(|code| self.text(code));
        }
        let in_force = call.tool_changes.iter_mut().flat_map(|change| &mut change.tools);
        call.declared_tools.iter_mut().flatten().chain(in_force).for_each(scrub_declaration);
        (call.utterances.iter_mut().map(|line| &mut line.text))
            .chain(call.generations.iter_mut().filter_map(|generation| generation.text.as_mut()))
            .chain(call.signals.iter_mut().filter_map(|signal| signal.detail.as_mut()))
            .chain(call.assessments.iter_mut().filter_map(|assessment| assessment.note.as_mut()))
            .chain(call.end.iter_mut().filter_map(|end| end.reason.as_mut()))
            .chain(call.labels.values_mut())
            .chain(&mut call.instructions)
            .for_each(|text| self.text(text));
    }

    pub fn value(&mut self, value: &mut Value) {
        match value {
            Value::Object(map) => {
                for (key, value) in map {
                    let holds_text =
                        value.is_object() || value.is_array() || value.as_str().is_some_and(|text| !text.is_empty());
                    // A schema describes a password parameter and holds no password.
                    let is_schema = value.get("type").is_some_and(|kind| kind == "string" || kind == "STRING")
                        && value.get("value").is_none();
                    if holds_text && !is_schema && names_secret(key) {
                        *value = self.stand_in(&value.to_string()).into();
                    } else {
                        self.value(value);
                    }
                }
            }
            Value::Array(values) => values.iter_mut().for_each(|value| self.value(value)),
            Value::String(text) if !text.trim_start().starts_with(['{', '[']) => self.text(text),
            Value::String(_) => match embedded(value) {
                Value::String(mut text) => {
                    self.text(&mut text);
                    *value = text.into();
                }
                mut inner => {
                    self.value(&mut inner);
                    *value = inner.to_string().into();
                }
            },
            _ => {}
        }
    }

    pub fn text(&mut self, text: &mut String) {
        const SHORTEST_PAYLOAD: usize = 200;
        let payload = text.split_once(";base64,").map_or(text.as_str(), |(_, payload)| payload);
        if payload.len() >= SHORTEST_PAYLOAD
            && payload.bytes().all(|b| b.is_ascii_alphanumeric() || b"+/=-_".contains(&b))
        {
            *text = self.stand_in(text);
        }
        for pattern in PATTERNS.iter() {
            let hide = |found: &Captures| {
                let (whole, [kept, secret]) = found.extract();
                format!("{kept}{}{}", self.stand_in(secret), &whole[kept.len() + secret.len()..])
            };
            if let Cow::Owned(scrubbed) = pattern.replace_all(text, hide) {
                *text = scrubbed;
            }
        }
    }

    fn stand_in(&mut self, secret: &str) -> String {
        let next = self.0.len() + 1;
        format!("[hidden-{}]", self.0.entry(secret.to_owned()).or_insert(next))
    }
}

/// With a fresh numbering, so that the same declaration stays the same from call to call.
fn scrub_declaration(tool: &mut ToolDeclaration) {
    let mut scrubber = Scrubber::default();
    tool.parameters.iter_mut().for_each(|schema| scrubber.value(schema));
    tool.description.iter_mut().for_each(|text| scrubber.text(text));
}

fn names_secret(key: &str) -> bool {
    const ENDINGS: [&str; 13] = [
        "apikey",
        "accesskey",
        "privatekey",
        "secretkey",
        "secret",
        "password",
        "passwd",
        "token",
        "credential",
        "credentials",
        "cookie",
        "headers",
        "signature",
    ];
    let key: String = key.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    key == "authorization" || key == "auth" || ENDINGS.iter().any(|ending| key.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn scrubbed(mut value: Value) -> Value {
        Scrubber::default().value(&mut value);
        value
    }

    #[test]
    fn secrets_go_wherever_they_sit() {
        let values = json!([
            {"server": {"headers": {"x-tenant": "SECRET"}}}, {"X-Api-Key": "SECRET"}, {"client_secret": {"value": "SECRET"}},
            "Fetch https://files.example/SECRET/a.wav now", "wss://live.example?key=SECRET", "postgres://me:SECRET@db",
            "{\"headers\": {\"x\": \"SECRET\"}}", "{'access_token': 'SECRET'}", "{\"password\": \"SECRET\", \"cut",
            "sent Bearer SECRET0123456789abc", "Client(api_key='SECRET')", "bad key sk-SECRET0123456789abcdefgh",
            {"delta": "SECRET".repeat(40)},
        ]);
        for value in values.as_array().unwrap() {
            assert!(!scrubbed(value.clone()).to_string().contains("SECRET"), "{value}");
        }
    }

    #[test]
    fn business_data_stays() {
        let value = json!({"idempotency_key": "k1", "prompt_tokens": 12, "prior_authorization": "approved",
            "password": {"type": "string"}, "say": "Reset your password: see https://example.com. Basic responsibilities apply."});
        assert_eq!(scrubbed(value.clone()), value);
    }

    #[test]
    fn different_secrets_stay_different() {
        let hidden = scrubbed(json!([{"token": "a"}, {"token": "b"}, {"token": "a"}]));
        assert_eq!(hidden, json!([{"token": "[hidden-1]"}, {"token": "[hidden-2]"}, {"token": "[hidden-1]"}]));
    }
}
