//! Reads a home-made event log through a `[[mapping]]`, by rewriting each entry as native events.

mod rewrite;
mod suggest;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use earwitness_model::call::{Call, LabelStrength, LooseLine, LooseTranscript, Timing, Utterance};
use earwitness_model::config::mapping::{LineTime, Mapping, Meaning};
use earwitness_model::error::Result;
use earwitness_model::text::{plain, quote};
use rewrite::Rewriter;
use serde_json::Value;
pub use suggest::suggest;

use super::document::Document;
use super::formats::Json;
use super::native;

pub const NAME: &str = "mapped";
/// A logger writes a line a moment after the thing that it logs.
const LINE_SLACK_MS: i64 = 1000;
const MOST_NAMES_SHOWN: usize = 8;

/// The error names the entry of `[mapping.events]` that is wrong.
pub fn validate(mapping: &Mapping) -> Result<(), String> {
    for (own_name, meaning) in &mapping.events {
        for template in meaning.templates() {
            let name = template.get("event").map(plain).unwrap_or_default();
            if !native::is_known_event(&name) {
                let cause = format!("`{name}` is not a native event; `earwitness schema log` lists them");
                return Err(format!("mapping.events.\"{own_name}\": {cause}"));
            }
        }
    }
    Ok(())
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
    for skipped in &mut call.skipped_lines {
        skipped.number = entry_numbers[skipped.number - 1];
    }
    call.skipped_lines.extend(document.skipped_lines.iter().cloned());
    call.notices.extend(unmapped_notice(mapping, document));
    let maps = |name: &str| mapping.events.values().flat_map(Meaning::templates).any(|it| it["event"] == name);
    (call.logs_barge_ins, call.logs_its_end) = (maps("barge_in"), maps("call_end"));
    settle_line_times(&mut call, mapping.line_time);
    Ok(call)
}

/// A misspelt name in the mapping would otherwise drop its events without a word.
fn unmapped_notice(mapping: &Mapping, document: &Document) -> Option<String> {
    let names = document.entries().iter().map(|entry| plain(entry.at(&mapping.event)));
    let unmapped: BTreeSet<String> = names.filter(|name| !mapping.events.contains_key(name)).collect();
    let shown: Vec<String> = unmapped.iter().take(MOST_NAMES_SHOWN).map(|name| quote(name)).collect();
    let more = if unmapped.len() > shown.len() { " and others" } else { "" };
    (!shown.is_empty())
        .then(|| format!("The mapping has no entry for {}{more}, so those events were not judged.", shown.join(", ")))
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
    });
    call.signals.clear();
    call.logs_its_end = false;
    if let Some(end) = &mut call.end {
        end.at = None;
    }
}
