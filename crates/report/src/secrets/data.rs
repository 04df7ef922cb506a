//! Hides secrets in JSON and in text that nobody said.

use earwitness_import::formats::{embedded, is_payload};
use earwitness_model::digits::{BesideLetters, Piece, Token, pieces};
use earwitness_model::text::plain;
use serde_json::{Map, Value};

use super::cues::Topic;
use super::keys::{Key, holds_entry, holds_talk, may_be_secret};
use super::talk::{Line, Voice};
use super::vault::{Vault, apply};
use super::{cards, passwords, shapes};

/// A number under a code's name that is shorter than this is a count or a flag.
const FEWEST_CODE_DIGITS: usize = 3;
/// A shorter key or password could be an ordinary word elsewhere in the call.
const SHORTEST_SOUGHT_BYTES: usize = 6;
/// JSON in a string is parsed anew, and so escapes the parser's limit on nesting.
const MOST_LEVELS: usize = 200;
/// Loose digits share one stand-in, since numbering them would show which are equal.
const ANY_PIECE: &str = "";

/// Where a value lies.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    name: &'a str,
    key: Key,
    /// In a log's own entry or a saved report, which may have the conversation again, in any pieces.
    is_in_entry: bool,
    level: usize,
}

impl<'a> Place<'a> {
    pub const DATA: Self = Self { name: "", key: Key::Plain, is_in_entry: false, level: 0 };
    pub const ENTRY: Self = Self { is_in_entry: true, ..Self::DATA };

    pub fn under(self, name: &'a str, key: Key) -> Self {
        // All that lies under `headers` is secret, and the `number` of a `card` is the card's.
        let is_inherited = self.key.is_secret() || (self.key == Key::Card && key == Key::Plain && holds_entry(name));
        Self { name, key: if is_inherited && key != Key::Code { self.key } else { key }, level: self.level + 1, ..self }
    }
}

impl Vault {
    pub fn hide_in_value(&mut self, value: &mut Value, place: Place) {
        match value {
            Value::Object(fields) => self.hide_in_fields(fields, place),
            Value::Array(items) => {
                self.hide_groups(items.iter_mut().collect(), place);
                let inside = Place { level: place.level + 1, ..place };
                for item in items {
                    self.hide_in_value(item, inside);
                }
            }
            Value::String(text) if place.key.is_secret() => self.hide_whole(text, place.key),
            Value::String(text) if text.trim_start().starts_with(['{', '[']) && place.level < MOST_LEVELS => {
                let (mut inner, before) = (embedded(value), self.replacements);
                match &mut inner {
                    Value::String(text) => self.hide_in_string(text, place),
                    inner => self.hide_in_value(inner, place),
                }
                if self.replacements > before {
                    *value = plain(&inner).into();
                }
            }
            Value::String(text) => self.hide_in_string(text, place),
            Value::Number(number) => {
                let whole = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0);
                let digits = whole.map_or_else(|| number.to_string(), |float| format!("{float:.0}"));
                if self.is_secret_number(&digits, place) {
                    *value = self.written(&digits).into();
                } else if self.is_key_press(&digits, place) {
                    *value = self.written(ANY_PIECE).into();
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn hide_in_fields(&mut self, fields: &mut Map<String, Value>, mut place: Place) {
        // A schema describes a password parameter and holds no password.
        let is_schema = || {
            let kind = fields.get("type").and_then(Value::as_str).unwrap_or_default();
            let describes = ["description", "anyOf", "$ref"].iter().any(|key| fields.contains_key(*key));
            (describes || super::is_listed(kind, "string integer number object array boolean"))
                && !fields.contains_key("value")
        };
        if place.key.is_secret() && is_schema() {
            place.key = Key::Plain;
        }
        // A header may be logged as `{"name": "Authorization", "value": ...}`.
        let named = || Some(Key::named(fields.get("name").or(fields.get("key"))?.as_str()?));
        let of_value = fields.contains_key("value").then(named).flatten();
        self.hide_groups(fields.values_mut().collect(), place);
        for (name, field) in fields {
            let key = of_value.filter(|_| name == "value").unwrap_or_else(|| Key::named(name));
            self.hide_in_value(field, place.under(name, key));
        }
    }

    /// A form or a keypad may store a number in groups, as a list or a record that holds nothing else.
    fn hide_groups(&mut self, members: Vec<&mut Value>, place: Place) {
        const LONGEST_GROUP: usize = 6;
        let group = |member: &&mut Value| {
            let is_scalar = member.as_u64().is_some_and(|digit| digit < 10 || place.key == Key::Card)
                || member.as_str().is_some_and(|text| text.len() <= LONGEST_GROUP);
            is_scalar.then(|| plain(member)).filter(|text| is_digits(text))
        };
        let Some(digits) = members.iter().map(group).collect::<Option<String>>() else { return };
        if members.len() > 1 && self.is_secret_number(&digits, place) {
            let stand_in = self.written(&digits);
            for member in members {
                *member = stand_in.as_str().into();
            }
        }
    }

    fn is_secret_number(&mut self, digits: &str, place: Place) -> bool {
        if digits.len() < FEWEST_CODE_DIGITS || !is_digits(digits) {
            return false;
        }
        let is_long = digits.len() >= cards::FEWEST_DIGITS;
        let is_secret = match place.key {
            Key::Code => true,
            Key::Card => is_long,
            Key::Record => false,
            Key::Plain | Key::Credential => cards::is_card(digits),
        };
        if is_secret {
            self.learn_number(digits);
        }
        // A time or a price may equal a PIN by chance.
        is_secret || (self.knows_number(digits) && (is_long || holds_entry(place.name)))
    }

    fn is_key_press(&self, digits: &str, place: Place) -> bool {
        self.has_spoken
            && place.is_in_entry
            && is_digits(digits)
            && super::is_listed(place.name, "digit digits dtmf key")
    }

    fn hide_whole(&mut self, text: &mut String, key: Key) {
        if !may_be_secret(text) {
            return;
        }
        let digits = text.replace([' ', '-'], "");
        if key == Key::Code && is_digits(&digits) {
            if digits.len() >= FEWEST_CODE_DIGITS {
                self.learn_number(&digits);
            }
            *text = self.written(&digits);
            return;
        }
        // Under `headers` and the like lie ordinary values too, such as `application/json`.
        let is_random = text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic);
        if text.len() >= SHORTEST_SOUGHT_BYTES && (key == Key::Code || is_random) {
            self.learn_text(text);
        }
        *text = self.written(text);
    }

    fn hide_in_string(&mut self, text: &mut String, place: Place) {
        if is_payload(text) {
            *text = self.written(text);
        } else if self.has_spoken && place.is_in_entry && holds_talk(place.name) {
            self.hide_in_text(text, place.key);
            self.hide_pieces(text);
        } else {
            self.hide_in_text(text, place.key);
        }
    }

    /// A log may have each word, key or partial result on its own, with nothing to say which number it is a piece of.
    fn hide_pieces(&mut self, text: &mut String) {
        let pieces = pieces(text, BesideLetters::AreMixed);
        let has_words = pieces.iter().any(|piece| matches!(piece, Piece::Other(_, Token::Word | Token::Mixed)));
        let is_piece =
            |digits: &str| !has_words || (digits.len() > 1 && self.numbers().any(|known| known.contains(digits)));
        let found = pieces.into_iter().filter_map(|piece| match piece {
            Piece::Number(number) if is_piece(&number.digits) => Some(number.bytes),
            _ => None,
        });
        let found: Vec<_> = found.collect();
        let edits = found.into_iter().map(|bytes| (bytes, self.written(ANY_PIECE))).collect();
        apply(text, edits);
    }

    pub fn hide_in_text(&mut self, text: &mut String, key: Key) {
        self.hide_credentials(text);
        // Most values are a word, an id or a date, and need no closer look.
        let numerals = text.bytes().filter(|byte| byte.is_ascii_digit() || !byte.is_ascii()).count();
        let has_words = text.contains([' ', '=']) || (text.contains(':') && text.starts_with(char::is_alphabetic));
        if has_words || numerals >= cards::FEWEST_DIGITS || (numerals >= FEWEST_CODE_DIGITS && self.knows_numbers()) {
            let topic = match key {
                Key::Card => Some(Topic::CardNumber),
                Key::Record => Some(Topic::Record),
                _ => None,
            };
            let line = &mut [Line { voice: Voice::Written, text }];
            self.hide_numbers(line, topic, false);
            passwords::hide(self, line);
        }
    }

    pub fn hide_credentials(&mut self, text: &mut String) {
        let mut found = shapes::credentials_in(text);
        found.extend(self.known_texts_in(text));
        found.sort_by_key(|bytes| (bytes.start, std::cmp::Reverse(bytes.end)));
        let edits = found.into_iter().map(|bytes| (bytes.clone(), self.written(&text[bytes]))).collect();
        apply(text, edits);
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
