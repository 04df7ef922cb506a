//! Finds the list of turns in JSON or JSON Lines, under whatever key it lies.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::header::{self, ID_KEYS};
use super::parties::{Parties, is_never_a_speaker};
use super::record::{self, Fields};
use super::stamp::Stamp;
use super::{Written, WrittenTurn, text};

const MAX_DEPTH: usize = 6;
/// A recogniser's single words are joined into a turn up to a pause this long, in seconds.
const LONGEST_PAUSE_S: f64 = 0.7;

/// One transcript, or one for each call that the values hold.
pub fn read(values: &[Value]) -> Vec<Written> {
    match values {
        [only] => in_value(only, 0),
        lines => in_list(lines, 0),
    }
}

fn in_value(value: &Value, depth: usize) -> Vec<Written> {
    match value {
        _ if depth > MAX_DEPTH => Vec::new(),
        Value::Array(items) => in_list(items, depth),
        Value::Object(fields) => {
            let in_field = |(key, field): (&String, &Value)| match field.as_str() {
                Some(whole) if key.to_lowercase().contains("transcript") => text::read(whole).into_iter().collect(),
                _ => in_value(field, depth + 1),
            };
            let mut found = best(fields.iter().map(in_field));
            if let [only] = &mut found[..] {
                only.about.fill_from(header::in_json(value));
            }
            found
        }
        _ => Vec::new(),
    }
}

fn in_list(items: &[Value], depth: usize) -> Vec<Written> {
    if let Some(lines) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
        return text::read(&lines.join("\n")).into_iter().collect();
    }
    let own = of_records(items);
    if own.first().is_some_and(|first| first.turns.len() > 1) {
        return own;
    }
    let nested: Vec<Vec<Written>> =
        items.iter().map(|item| in_value(item, depth + 1)).filter(|found| !found.is_empty()).collect();
    let ids: HashSet<_> = nested.iter().flatten().filter_map(|found| found.about.call_id.as_ref()).collect();
    if ids.len() > 1 && ids.len() == nested.len() {
        return nested.into_iter().flatten().collect();
    }
    best(nested.into_iter().chain([own]))
}

/// Turns with speakers before those without, then those with times, then the most words.
fn best(candidates: impl Iterator<Item = Vec<Written>>) -> Vec<Written> {
    let worth = |found: &Vec<Written>| {
        let turns = || found.iter().flat_map(|written| &written.turns);
        let (has_labels, has_times) =
            (turns().any(|turn| turn.label.is_some()), turns().any(|turn| turn.start.is_some()));
        (has_labels, has_times, turns().map(|turn| turn.text.split_whitespace().count()).sum::<usize>())
    };
    // The first of equals, since a list of single words follows the sentences that it repeats.
    candidates.reduce(|best, next| if worth(&next) > worth(&best) { next } else { best }).unwrap_or_default()
}

/// A list of turns. Entries that carry different call ids are different calls.
pub fn of_records(records: &[Value]) -> Vec<Written> {
    let mut calls = vec![Written::default()];
    let (mut places, mut current) = (HashMap::new(), 0);
    for record in records {
        let turns = record::turns(record);
        // A tool's entry has a `call_id` of another kind.
        let is_speech = turns.iter().any(|turn| turn.label.as_deref().is_some_and(|label| !is_never_a_speaker(label)));
        if let Some(id) = Fields::of(record).scalar(&ID_KEYS).filter(|_| is_speech) {
            let next_place = places.len();
            current = *places.entry(id.clone()).or_insert(next_place);
            calls.resize_with(places.len(), Written::default);
            calls[current].about.call_id = Some(id);
        }
        calls[current].other_entries += usize::from(turns.is_empty());
        calls[current].turns.extend(turns);
    }
    calls.iter_mut().for_each(join_single_words);
    calls.retain(is_conversation);
    calls
}

/// Its turns have speakers, or the start and end that a recogniser gives.
fn is_conversation(written: &Written) -> bool {
    let labels = written.turns.iter().filter_map(|turn| turn.label.as_deref());
    let is_recognised =
        !written.turns.is_empty() && written.turns.iter().all(|turn| turn.start.is_some() && turn.end.is_some());
    is_recognised || Parties::among(labels).is_some()
}

fn join_single_words(written: &mut Written) {
    let is_one_word = |turn: &WrittenTurn| turn.end.is_some() && turn.text.split_whitespace().nth(1).is_none();
    if !written.turns.iter().all(is_one_word) {
        return;
    }
    let counts_ms = written.turns.iter().all(|turn| matches!(turn.end, Some(Stamp::Count(end)) if end.fract() == 0.0));
    let seconds = |stamp: Option<Stamp>| match stamp? {
        Stamp::Count(count) if !counts_ms => Some(count),
        Stamp::Count(ms) | Stamp::Clock(ms) | Stamp::Date(ms) => Some(ms / 1000.0),
    };
    written.turns.dedup_by(|word, turn| {
        let pause_s = seconds(word.start).zip(seconds(turn.end)).map(|(start, end)| start - end);
        let joins = word.label == turn.label && pause_s.is_some_and(|pause_s| pause_s <= LONGEST_PAUSE_S);
        if joins {
            turn.end = word.end;
            turn.text.extend([" ", &word.text]);
        }
        joins
    });
}
