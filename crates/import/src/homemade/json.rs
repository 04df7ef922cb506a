//! Finds the lists of turns in JSON or JSON Lines, under whatever keys they lie, and tells one call from many.

use std::collections::HashMap;

use earwitness_model::left_out::Part;
use earwitness_model::text::{name_words, plain};
use serde_json::Value;

use super::header::{self, ID_KEYS};
use super::parties::{Parties, is_never_a_speaker};
use super::record::{Fields, Record};
use super::{Written, WrittenTurn, phrases, text, tools};
use crate::formats::declarations;
use crate::leftovers::{Content, Leftover, Wording};

const MAX_DEPTH: usize = 6;
/// A list under a key with one of these words is what someone meant to be said, or a remark on what was.
const UNSAID_WORDS: &str = "expected script scripts scenario reference golden ideal example examples prompt prompts plan \
    planned persona goal notes evidence citations quotes findings issues bugs analysis evaluation rubric config settings";
/// The items of a list with one of these names are parts of one call.
const PART_WORDS: &str = "nodes states stages steps phases segments sections exchanges turns events legs chunks";
/// A request to a model repeats the talk so far under one of the first, and its answer has the reply under the second.
const REQUEST_KEYS: [&str; 3] = ["messages", "contents", "input"];
const REPLY_KEYS: [&str; 3] = ["choices", "candidates", "output"];

/// One transcript, or one for each call that the values hold.
pub fn read(values: &[Value]) -> Vec<Written> {
    match values {
        [only] => in_value(only, "", 0),
        lines => in_list(lines, "", 0),
    }
}

fn has_word_of(key: &str, list: &str) -> bool {
    name_words(key).iter().any(|word| list.split_whitespace().any(|listed| listed == word))
}

fn in_value(value: &Value, key: &str, depth: usize) -> Vec<Written> {
    match value {
        _ if depth > MAX_DEPTH => Vec::new(),
        Value::Array(items) => in_list(items, key, depth),
        Value::Object(_) => in_object(value, depth),
        Value::String(whole) if key.to_lowercase().contains("transcript") => text::read(whole).into_iter().collect(),
        _ => Vec::new(),
    }
}

fn in_object(object: &Value, depth: usize) -> Vec<Written> {
    let in_field = |(key, field): (&String, &Value)| {
        let mut found = in_value(field, key, depth + 1);
        for written in &mut found {
            written.keys.insert(0, key.clone());
        }
        Some(found).filter(|found| !found.is_empty())
    };
    let candidates: Vec<Vec<Written>> = object.as_object().into_iter().flatten().filter_map(in_field).collect();
    let is_under_an_id =
        |found: &Vec<Written>| found[0].keys[0].contains(|c: char| c.is_ascii_digit()) && found[0].is_dialogue();
    if candidates.len() > 1 && candidates.iter().all(is_under_an_id) {
        let mut calls: Vec<Written> = candidates.into_iter().flatten().collect();
        for call in &mut calls {
            call.about.call_id.get_or_insert_with(|| call.keys[0].clone());
        }
        return calls;
    }
    let mut found = best(candidates);
    if let [only] = &mut found[..] {
        let fields = Fields::of(object);
        if !only.has_tools() && tools::add_listed_beside(&fields, &mut only.turns) {
            only.leftovers
                .push(Leftover { part: Part::Named("the list of tool calls".into()), content: Content::ToolCall });
        }
        only.about.fill_from(header::in_json(object));
        only.declared_tools.extend(fields.first(&["tools", "functions"]).map(declarations).unwrap_or_default());
        let instructions = fields.first(&["system", "instructions", "systeminstruction", "systemprompt"]);
        only.instructions = only.instructions.take().or(instructions.map(plain));
    }
    found
}

fn in_list(items: &[Value], key: &str, depth: usize) -> Vec<Written> {
    if let Some(lines) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
        return text::read(&lines.join("\n")).into_iter().collect();
    }
    let mut own = of_records(items.iter().zip((1..).map(Part::Entry)));
    if key != "segments" {
        for written in &mut own {
            phrases::join_if_single_words(&mut written.turns);
        }
    }
    if own.first().is_some_and(|first| first.has_labels() && first.is_dialogue()) {
        return own;
    }
    let nested: Vec<Written> = items.iter().flat_map(|item| in_value(item, "", depth + 1)).collect();
    // A recogniser's segments have lists of their single words in them.
    if !own.is_empty() && !nested.iter().any(Written::has_labels) {
        return own;
    }
    own.retain(|written| written.has_labels() || nested.is_empty());
    best([calls_among(nested, key), own].into_iter().filter(|found| !found.is_empty()).collect())
}

/// `lists` are from the items of the list `key`. Each is a call, a part of one, or the talk so far of a later one.
fn calls_among(lists: Vec<Written>, key: &str) -> Vec<Written> {
    let lists = without_earlier_requests(lists);
    let are_parts = has_word_of(key, PART_WORDS) || !lists.iter().any(Written::is_dialogue);
    let mut calls: Vec<Written> = Vec::new();
    let mut places: HashMap<Option<String>, usize> = HashMap::new();
    for list in lists {
        let is_part = are_parts || list.about.call_id.is_some();
        let place =
            if is_part { *places.entry(list.about.call_id.clone()).or_insert(calls.len()) } else { calls.len() };
        match calls.get_mut(place) {
            Some(call) => call.append(list),
            None => calls.push(list),
        }
    }
    calls
}

/// A log of the requests to a model has the whole talk in each, so only the last of a call is wanted.
fn without_earlier_requests(lists: Vec<Written>) -> Vec<Written> {
    let mut kept: Vec<Option<Written>> = Vec::new();
    let mut by_talk: HashMap<(Option<String>, String), usize> = HashMap::new();
    for mut list in lists {
        if list.keys.iter().any(|key| REQUEST_KEYS.contains(&key.as_str())) {
            let mut talk = (list.about.call_id.clone(), String::new());
            for turn in &list.turns {
                if let Some(earlier) = by_talk.remove(&talk).and_then(|at| kept[at].take()) {
                    list.declared_tools.extend(earlier.declared_tools);
                }
                talk.1.push_str(turn.text.trim());
            }
            by_talk.insert(talk, kept.len());
        }
        kept.push(Some(list));
    }
    kept.into_iter().flatten().collect()
}

impl Written {
    fn append(&mut self, later: Self) {
        self.turns.extend(later.turns);
        self.declared_tools.extend(later.declared_tools);
        self.leftovers.extend(later.leftovers);
    }

    fn is_unsaid(&self) -> bool {
        self.keys.iter().any(|key| has_word_of(key, UNSAID_WORDS))
    }

    fn has_tools(&self) -> bool {
        self.turns.iter().any(|turn| !turn.tool_steps.is_empty())
    }
}

/// What was said before what was meant to be, then lists with speakers, tools and times, then the most words. The other
/// lists are its leftovers.
fn best(mut candidates: Vec<Vec<Written>>) -> Vec<Written> {
    let worth = |found: &Vec<Written>| {
        let turns = || found.iter().flat_map(|written| &written.turns);
        let has = |what: fn(&Written) -> bool| found.iter().any(what);
        let words = turns().map(|turn| turn.text.split_whitespace().count()).sum::<usize>();
        let has_times = turns().any(|turn| turn.start.is_some());
        (
            has(Written::is_dialogue),
            !has(Written::is_unsaid),
            has(Written::has_labels),
            has(Written::has_tools),
            has_times,
            words,
        )
    };
    // The first of equals, since a list of single words follows the sentences that it repeats.
    let Some(at) = (0..candidates.len()).rev().max_by_key(|&at| worth(&candidates[at])) else { return Vec::new() };
    let mut chosen = candidates.remove(at);
    for other in candidates.into_iter().flatten() {
        let is_reply = other.keys.iter().any(|key| REPLY_KEYS.contains(&key.as_str()));
        if let [only] = &mut chosen[..]
            && is_reply
            && !Wording::of([only.words().as_str()]).has_all(&other.words())
        {
            only.append(other);
            continue;
        }
        let content = match other.has_tools() {
            _ if other.is_unsaid() => Content::Nothing,
            false
                if !other.has_labels()
                    || !other.turns.iter().any(|turn| turn.text.split_whitespace().nth(2).is_some()) =>
            {
                Content::Nothing
            }
            true if !chosen.iter().any(Written::has_tools) => Content::ToolCall,
            _ => Content::Words(other.words()),
        };
        let part = Part::Named(format!("the list `{}`", other.keys.join(".")));
        chosen
            .iter_mut()
            .take(1)
            .for_each(|first| first.leftovers.push(Leftover { part: part.clone(), content: content.clone() }));
    }
    chosen
}

/// A list of turns. Entries that carry different call ids are different calls.
pub fn of_records<'a>(records: impl Iterator<Item = (&'a Value, Part)>) -> Vec<Written> {
    let mut calls = vec![Listed::default()];
    let (mut places, mut current) = (HashMap::new(), 0);
    for (entry, place) in records.filter(|(entry, _)| !entry.is_null()) {
        let record = Record::of(entry);
        // A tool's entry may have a `call_id` of another kind, so it cannot begin a call.
        let is_speech = |turn: &WrittenTurn| turn.label.as_deref().is_some_and(|label| !is_never_a_speaker(label));
        let has_speech =
            matches!(&record, Record::Turns(turns) | Record::Exchange(turns) if turns.iter().any(is_speech));
        if let Some(id) = Fields::of(entry).scalar(&ID_KEYS).filter(|id| has_speech || places.contains_key(id)) {
            let next_place = places.len();
            current = *places.entry(id.clone()).or_insert(next_place);
            calls.resize_with(places.len(), Listed::default);
            calls[current].written.about.call_id = Some(id);
        }
        calls[current].add(record, &place);
    }
    calls.into_iter().map(Listed::finish).filter(is_conversation).collect()
}

/// One call's entries, while their list is being read.
#[derive(Default)]
struct Listed {
    written: Written,
    drafts: Vec<String>,
    /// How often each key has named a speaker.
    keys: HashMap<String, usize>,
}

impl Listed {
    fn add(&mut self, record: Record, place: &Part) {
        if let Record::Exchange(turns) = &record {
            turns.iter().filter_map(|turn| turn.label.clone()).for_each(|key| *self.keys.entry(key).or_default() += 1);
        }
        match record {
            Record::Turns(turns) | Record::Exchange(turns) => {
                self.written.turns.extend(turns.into_iter().map(|turn| WrittenTurn { place: place.clone(), ..turn }));
            }
            Record::Draft(text) => self.drafts.push(text),
            Record::Other(content) => self.written.leftovers.push(Leftover { part: place.clone(), content }),
        }
    }

    fn finish(self) -> Written {
        let Self { mut written, drafts, keys } = self;
        // Beside two keys that recur, one that comes once describes a party, as `persona` does. A greeting comes once too.
        if keys.values().filter(|&&uses| uses > 1).count() > 1 {
            let describes = |turn: &mut WrittenTurn| {
                turn.label.as_ref().is_some_and(|key| key != "agent" && keys.get(key) == Some(&1))
            };
            let descriptions = written.turns.extract_if(.., describes);
            written.leftovers.extend(descriptions.map(|turn| Leftover { part: turn.place, content: Content::Nothing }));
        }
        if !drafts.is_empty() {
            written.leftovers.push(Leftover {
                part: Part::Named("the partial results".into()),
                content: Content::Words(drafts.join(" ")),
            });
        }
        written
    }
}

/// Its turns have speakers, or mostly the start and end that a recogniser gives, or it holds calls of tools.
fn is_conversation(written: &Written) -> bool {
    let labels = written.turns.iter().filter_map(|turn| turn.label.as_deref());
    let ranges = written.turns.iter().filter(|turn| turn.start.is_some() && turn.end.is_some()).count();
    2 * ranges > written.turns.len() || Parties::among(labels).is_some() || written.has_tools()
}
