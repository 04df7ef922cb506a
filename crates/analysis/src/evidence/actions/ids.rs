//! The ids that a call's tools are given, and where the talk names them.

use std::collections::HashMap;

use earwitness_model::call::ToolCall;
use earwitness_model::text::plain;
use serde_json::Value;

use super::contents::{Field, fields};
use crate::wording::{characters, name_words};

/// A key that ends in one of these holds an id.
const ID_WORDS: [&str; 8] = ["id", "ids", "number", "no", "code", "ref", "reference", "identifier"];
/// A shorter id would be found in any sentence with a number.
const SHORTEST_ID: usize = 4;
const LONGEST_ID: usize = 40;

/// An argument that names a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id<'a> {
    pub key: &'a str,
    pub written: String,
}

impl<'a> Id<'a> {
    pub fn of(field: Field<'a>) -> Option<Self> {
        let is_id_key = name_words(field.key).rsplit(' ').next().is_some_and(|last| ID_WORDS.contains(&last));
        let is_scalar = matches!(field.value, Value::String(_) | Value::Number(_));
        (is_id_key && is_scalar).then(|| Self { key: field.key, written: plain(field.value) })
    }

    /// The words of its key before the last: "order" for `orderId`, and nothing for `id`.
    pub fn kind(&self) -> String {
        name_words(self.key).rsplit_once(' ').map(|(kind, _)| kind.to_owned()).unwrap_or_default()
    }

    pub fn characters(&self) -> String {
        squeezed(&self.written)
    }
}

/// Letters and digits alone, in lower case.
pub fn squeezed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Every id among a call's arguments, at any depth.
pub fn given_to(call: &ToolCall) -> Vec<Id<'_>> {
    fields(call.arguments.as_ref()).into_iter().filter_map(Id::of).collect()
}

/// The ids that are arguments in their own right, outside any list or object.
pub fn top_level(call: &ToolCall) -> impl Iterator<Item = Id<'_>> {
    let arguments = call.arguments.as_ref().and_then(Value::as_object);
    arguments.into_iter().flatten().filter_map(|(key, value)| Id::of(Field { key, value }))
}

/// The ids that the call's tools were given, by their characters.
#[derive(Debug, Default)]
pub struct KnownIds<'a>(HashMap<String, Vec<Id<'a>>>);

impl<'a> KnownIds<'a> {
    pub fn of(calls: &'a [ToolCall]) -> Self {
        let mut known = Self::default();
        for id in calls.iter().flat_map(top_level).filter(|id| id.characters().len() >= SHORTEST_ID) {
            let same = known.0.entry(id.characters()).or_default();
            if !same.contains(&id) {
                same.push(id);
            }
        }
        known
    }

    /// The ids that `text` names, written or spelled out.
    pub fn named_in(&self, text: &str) -> Vec<&Id<'a>> {
        let pieces = characters(text);
        let mut named = Vec::new();
        for start in 0..pieces.len() {
            let mut joined = String::new();
            for piece in &pieces[start..] {
                joined.push_str(piece);
                if joined.len() > LONGEST_ID {
                    break;
                }
                named.extend(self.0.get(&joined).into_iter().flatten());
            }
        }
        named
    }
}
