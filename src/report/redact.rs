//! Masks phone numbers, card numbers, e-mail addresses and configured patterns.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::Report;

const FEWEST_PHONE_DIGITS: usize = 7;
const FEWEST_CARD_DIGITS: usize = 13;
/// Names that join a report to its call, its states and its marks, and the words of our own.
const IDENTIFIERS: &str = "schema session_id started_at sources settings recording id state_id previous_state_id transition \
    code severity worst_severity verdict machine_verdict owner fix suggested_fix definition missing channel basis review \
    human_audio_verification honesty speaker source kind match_status outcome effect by rule rules \
    identity explained_by stage stage_candidates checked carrier_recording";
/// Free-form data, in which a key's name promises nothing and a number may be a phone number.
const PAYLOADS: [&str; 6] = ["arguments", "result", "guards", "labels", "value", "parameters"];

static EMAIL: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[^\s@<>(),;:\x22]+@[^\s@<>(),;:\x22]+\.[A-Za-z]{2,}").ok());
/// Dates and times come first, so that they are matched as themselves and left alone.
static DIGITS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let spoken = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)";
    let kept = r"(?-u:\b)(?:[12][0-9]{3}[-/][01][0-9][-/][0-3][0-9]|[0-3]?[0-9][-/.][0-3]?[0-9][-/.][12][0-9]{3})(?:T|(?-u:\b))";
    Regex::new(&format!(r"({kept})|[+(]*[0-9](?:[ .,()-]{{0,2}}[0-9])+|(?i-u:\b{spoken}(?:[ ,-]+{spoken}){{6,}}\b)"))
        .ok()
});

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
        let mut text = self
            .patterns
            .iter()
            .fold(text.to_owned(), |text, pattern| pattern.replace_all(&text, "[redacted]").into_owned());
        if let Some(email) = text.contains('@').then(|| EMAIL.as_ref()).flatten() {
            text = email.replace_all(&text, "[email]").into_owned();
        }
        let mask_number = |found: &Captures| match found[0].bytes().filter(u8::is_ascii_digit).count() {
            _ if found.get(1).is_some() => found[0].to_owned(),
            FEWEST_CARD_DIGITS.. if !found[0].starts_with('+') => "[card]".to_owned(),
            0 | FEWEST_PHONE_DIGITS.. => "[phone]".to_owned(),
            _ => found[0].to_owned(),
        };
        DIGITS.as_ref().map_or(text.clone(), |digits| digits.replace_all(&text, mask_number).into_owned())
    }

    /// Whether `--redact` was given.
    pub fn masks_everything(&self) -> bool {
        self.everything
    }

    /// `text` as it may be exported.
    pub fn exported(&self, text: &str) -> String {
        if self.everything { self.mask(text) } else { text.to_owned() }
    }

    /// Walks the whole report, so that a key added later is masked without anyone remembering to.
    pub(super) fn report(&self, report: Report) -> Result<Report, String> {
        if !self.everything {
            return Ok(report);
        }
        let mut value = serde_json::to_value(&report).unwrap_or_default();
        self.walk(&mut value, false);
        Report::deserialize(&value)
            .map_err(|error| format!("redact.patterns matches one of the report's own words ({error})"))
    }

    fn walk(&self, value: &mut Value, in_payload: bool) {
        match value {
            Value::String(text) => *text = self.mask(text),
            Value::Number(number) if in_payload && !number.is_f64() => {
                let masked = self.mask(&number.to_string());
                if masked != number.to_string() {
                    *value = masked.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item, in_payload)),
            Value::Object(fields) if in_payload => {
                *fields = std::mem::take(fields).into_iter().map(|(key, field)| (self.mask(&key), field)).collect();
                fields.values_mut().for_each(|field| self.walk(field, true));
            }
            Value::Object(fields) => {
                for (key, field) in
                    fields.iter_mut().filter(|(key, _)| !IDENTIFIERS.split(' ').any(|name| name == *key))
                {
                    self.walk(field, PAYLOADS.contains(&key.as_str()));
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contact_details_are_masked_and_dates_and_amounts_are_not() {
        let redactor = Redactor::new(&[r"unit \d+[A-Z]".to_owned()], true).unwrap();
        for (text, masked) in [
            ("Call +1 (415) 555-0123 or 07700 900 123.", "Call [phone] or [phone]."),
            ("4111 1111 1111 1111, a.b+c@example.co.uk", "[card], [email]"),
            ("oh seven seven double oh, nine one two", "[phone]"),
            ("It is unit 4B.", "It is [redacted]."),
        ] {
            assert_eq!(redactor.mask(text), masked);
        }
        let kept = "200 kg on 2026-09-15 at 14:00 or 15/09/2026 for 1,250.00; press one or two, 2026-09-15T14:00";
        assert_eq!(redactor.mask(kept), kept);
    }
}
