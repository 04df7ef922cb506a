//! Reads a home-made event log through a `[[mapping]]`, by rewriting each entry as native events.

mod rewrite;
mod suggest;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use earwitness_model::call::{Call, LabelStrength, LooseLine, LooseTranscript, Timing, Utterance};
use earwitness_model::config::mapping::{LineTime, Mapping, Meaning};
use earwitness_model::error::Result;
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::text::{plain, quote};
use rewrite::Rewriter;
use serde_json::Value;
pub use suggest::suggest;

use super::document::Document;
use super::formats::Json;
use super::leftovers::{Leftover, Wording, texts_of};
use super::{homemade, native};
use crate::fit::Fit;

pub const NAME: &str = "mapped";
/// A logger writes a line a moment after the thing that it logs.
const LINE_SLACK_MS: i64 = 1000;
/// The meaning of an event that holds nothing to judge, whatever it looks like.
const IGNORED: &str = "ignore";
/// Where these are absent, a failed tool reads as a success and a reply as empty.
const DECIDING_KEYS: [&str; 2] = ["status", "text"];

/// The error names the entry of `[mapping.events]` that is wrong.
pub fn validate(mapping: &Mapping) -> Result<(), String> {
    for (own_name, meaning) in &mapping.events {
        for template in meaning.templates() {
            let name = template.get("event").map(plain).unwrap_or_default();
            if name != IGNORED && !native::is_known_event(&name) {
                let cause = format!("`{name}` is not a native event; `earwitness schema log` lists them");
                return Err(format!("mapping.events.\"{own_name}\": {cause}"));
            }
        }
    }
    Ok(())
}

/// Whether `sample` has an event that the mapping gives a meaning. One that was written for another log may share an
/// event's name with a native log, to which it adds nothing.
pub fn adds_meaning(mapping: &Mapping, sample: &str) -> bool {
    let mut names = mapping.events.keys().filter(|name| sample.contains(name.as_str()));
    names.any(|name| !is_as_native(mapping, name) || native::score(sample) != Fit::Certain)
}

/// Whether the mapping leaves the event `name` as it is.
fn is_as_native(mapping: &Mapping, name: &str) -> bool {
    mapping.events[name].templates().iter().all(|template| template.len() == 1 && template["event"] == name)
}

/// Whether the document has a timed entry that the mapping gives a meaning.
pub fn fits(mapping: &Mapping, document: &Document) -> bool {
    let is_mapped =
        |entry: &Value| entry.has(&mapping.time) && mapping.events.contains_key(&plain(entry.at(&mapping.event)));
    document.entries().iter().any(is_mapped)
}

pub fn read(mapping: &Mapping, document: &Document) -> Result<Call> {
    let mut rewriter = Rewriter::new(mapping, document.entries());
    let (mut lines, mut entry_numbers) = (Vec::new(), Vec::new());
    for (entry, number) in document.entries().iter().zip(1..) {
        for event in rewriter.events(entry) {
            lines.push(event.to_string());
            entry_numbers.push(number);
        }
    }
    let mut call = native::read(&document.path, &lines.join("\n"))?;
    for skipped in &mut call.left_out {
        if let Part::Line(line) = skipped.part {
            skipped.part = Part::Entry(entry_numbers[line - 1]);
        }
    }
    call.left_out.extend(document.left_out.iter().cloned());
    call.left_out.extend(unmapped_events(mapping, document, &call));
    call.left_out.extend(missing_fields(mapping, document));
    let maps = |name: &str| mapping.events.values().flat_map(Meaning::templates).any(|it| it["event"] == name);
    (call.logs_barge_ins, call.logs_its_end) = (maps("barge_in"), maps("call_end"));
    settle_line_times(&mut call, mapping.line_time);
    Ok(call)
}

/// One for each name, since a misspelt name in the mapping would otherwise drop its events without a word.
fn unmapped_events(mapping: &Mapping, document: &Document, call: &Call) -> Vec<LeftOut> {
    let read = Wording::of(texts_of(call));
    let mut by_name: BTreeMap<String, LeftOut> = BTreeMap::new();
    for entry in document.entries() {
        let name = plain(entry.at(&mapping.event));
        if !mapping.events.contains_key(&name) && by_name.get(&name).is_none_or(|known| !known.could_matter) {
            let part = Part::Named(format!("the event {}", quote(&name)));
            let weighed = Leftover { part, content: homemade::content_of(entry) }.weighed(&document.path, &read, "");
            let advice =
                if weighed.could_matter { format!("; give it a meaning, or \"{IGNORED}\"") } else { String::new() };
            by_name.insert(name, LeftOut { cause: format!("the mapping has no entry for it{advice}"), ..weighed });
        }
    }
    by_name.into_values().collect()
}

fn missing_fields(mapping: &Mapping, document: &Document) -> Vec<LeftOut> {
    let mut missing = Vec::new();
    for (name, meaning) in &mapping.events {
        let entries = || document.entries().iter().filter(|entry| plain(entry.at(&mapping.event)) == *name);
        for (key, wanted) in meaning.templates().iter().flatten() {
            let Some(field) = wanted.as_str().and_then(|text| text.strip_prefix('$')) else { continue };
            if entries().next().is_some() && !entries().any(|entry| entry.has(field)) {
                let part = Part::Named(format!("the {key} of the event {}", quote(name)));
                let cause = format!("the mapping takes it from `{field}`, which no such event has");
                missing.push(LeftOut::new(&document.path, part, cause, DECIDING_KEYS.contains(&key.as_str())));
            }
        }
    }
    missing
}

/// A native line's time is its exact start, which a home-made log does not promise.
fn settle_line_times(call: &mut Call, line_time: Option<LineTime>) {
    let holds_only_words =
        call.states.is_empty() && call.generations.is_empty() && call.pushes.is_empty() && call.tool_calls.is_empty();
    if line_time.is_none() && holds_only_words && !call.utterances.is_empty() {
        return leave_times_to_the_recording(call);
    }
    for line in &mut call.utterances {
        let Timing::Starts(at) = line.timing else { continue };
        line.slack_ms = LINE_SLACK_MS;
        line.timing = match line_time {
            Some(LineTime::Start) => Timing::Starts(at),
            Some(LineTime::End) => Timing::Ends(at),
            None => Timing::Ordered(at),
        };
    }
}

/// The call's clock becomes the recording's, so nothing else may keep a time on the log's.
fn leave_times_to_the_recording(call: &mut Call) {
    let loose = |line: Utterance| {
        let span = line.timing.span();
        let end_ms = (span.len_ms() > 0).then_some(span.end.0);
        LooseLine { speaker: Some(line.speaker), text: line.text, stamp_ms: Some(span.start.0), end_ms }
    };
    call.loose_transcript = Some(LooseTranscript {
        lines: std::mem::take(&mut call.utterances).into_iter().map(loose).collect(),
        counts_from_start: true,
        labels: ["agent", "caller"].map(|label| Some(label.to_owned())),
        label_strength: LabelStrength::Telling,
        lines_before_tool_steps: Vec::new(),
    });
    call.signals.clear();
    call.logs_its_end = false;
    if let Some(end) = &mut call.end {
        end.at = None;
    }
}
