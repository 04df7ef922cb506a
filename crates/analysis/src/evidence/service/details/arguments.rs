//! The values that the call's successful writes were given.

use earwitness_model::call::ToolOutcome;
use earwitness_model::text::{name_words, plain};

use super::SavedValue;
use crate::evidence::Evidence;
use crate::evidence::actions::{Field, fields};
use crate::wording::values::Value;
use crate::wording::{Phrases, words};

/// A longer argument is free text, which may mention anything.
const LONGEST_BYTES: usize = 80;
/// Each is compared with all the others, so a runaway call is followed only this far.
const MOST_ARGUMENTS: usize = 100;

const END_WORDS: [&str; 9] = ["end", "to", "until", "out", "checkout", "return", "dropoff", "due", "expiry"];

pub struct Argument {
    pub saved: SavedValue,
    pub value: Value,
    /// It is an e-mail address that is still in words.
    pub is_spoken_form: bool,
    /// It is where a stay or a hire ends, which may have been worked out from its length.
    pub is_an_end: bool,
}

pub fn of_writes(evidence: &Evidence) -> Vec<Argument> {
    let Some(phrases) = evidence.conversation.phrases() else { return Vec::new() };
    let calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses).enumerate();
    let writes = calls.filter(|(_, (call, usage))| usage.saves() && call.outcome == ToolOutcome::Ok);
    let of_write = writes.flat_map(|(index, (call, _))| {
        fields(call.arguments.as_ref()).into_iter().flat_map(move |field| of_field(index, field, phrases))
    });
    of_write.take(MOST_ARGUMENTS).collect()
}

fn of_field(tool_call: usize, field: Field, phrases: &Phrases) -> Vec<Argument> {
    let is_scalar = field.value.is_string() || field.value.is_u64();
    let Some(text) = is_scalar.then(|| plain(field.value)).filter(|text| text.len() <= LONGEST_BYTES) else {
        return Vec::new();
    };
    let key = name_words(field.key);
    let argument = |value: Value| Argument {
        is_an_end: key.iter().any(|word| END_WORDS.contains(&word.as_str())),
        is_spoken_form: matches!(value, Value::Email(_)) && !text.contains('@'),
        saved: SavedValue { tool_call, argument: field.key.to_owned(), value: text.clone() },
        value,
    };
    values(&key, &text, phrases).into_iter().map(argument).collect()
}

/// `key` is the words of the argument's name.
fn values(key: &[String], text: &str, phrases: &Phrases) -> Vec<Value> {
    let key_has = |ending: &str| key.iter().any(|word| word.ends_with(ending));
    if key_has("name") {
        return words(text).into_iter().map(Value::Spelled).collect();
    }
    // A moment in some time zone is not the time on the caller's clock.
    if text.parse::<jiff::Timestamp>().is_ok() {
        return Vec::new();
    }
    let mentions = phrases.values(text);
    let has_half_of_day = text.contains(['m', 'M']);
    let kept = mentions.into_iter().filter_map(|mention| {
        let is_all_of_it = !text[..mention.bytes.start].contains(char::is_alphanumeric)
            && !text[mention.bytes.end..].contains(char::is_alphanumeric);
        match mention.value {
            // A program writes the hour with two digits, and a model that writes "7:00" may mean the evening.
            Value::Time(time) if !has_half_of_day && text[mention.bytes.clone()].find(':') == Some(2) => {
                Some(vec![Value::Time(time.on_24_hour_clock())])
            }
            // A total may be more than what the caller asked to add.
            Value::Count(number, None) if is_all_of_it && !key_has("total") => {
                Some(key.iter().map(|word| Value::Count(number, Some(phrases.counted_thing(word)))).collect())
            }
            // A house number or a quantity is known by the word after it.
            value @ Value::Count(_, Some(_)) if mention.bytes.start == 0 => Some(vec![value]),
            value @ (Value::Date(_) | Value::Time(_)) => Some(vec![value]),
            value @ Value::Digits(_) => is_all_of_it.then(|| vec![value]),
            value @ Value::Email(_) => key_has("mail").then(|| vec![value]),
            Value::Count(..) | Value::Spelled(_) | Value::Day(_) => None,
        }
    });
    kept.flatten().collect()
}
