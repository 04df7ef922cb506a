//! Retell's figures for the model and the voice: one untimed list for each, with a value for each response.

use std::collections::HashSet;

use earwitness_model::call::{CallMs, Stage};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json, length_ms, seconds};

/// A list is used only if it has as many values as the call has spoken responses.
/// Otherwise some response was dropped or spoke a fixed line, and nothing says which.
pub fn read(builder: &mut CallBuilder, latency: &Value, timeline: &[Value]) {
    let starts = response_starts(timeline);
    let one_for_each = |key| Some(latency.list(key)).filter(|values| values.len() == starts.len());
    let model = one_for_each("llm.values").or(one_for_each("s2s.values"));
    let voice = one_for_each("tts.values");
    for (response, &start) in starts.iter().enumerate() {
        let figure = |values: Option<&[Value]>| length_ms(values?[response].as_f64());
        builder.add_timings_until(start, &[(Stage::Model, figure(model)), (Stage::Tts, figure(voice))]);
    }
}

/// The time of each response's first word.
fn response_starts(timeline: &[Value]) -> Vec<CallMs> {
    let mut seen = HashSet::new();
    (timeline.iter().filter(|entry| entry.at("role") == "agent" && !entry.is_true("metadata.is_backchannel")))
        .filter(|entry| entry.at("metadata.response_id").as_i64().is_none_or(|id| seen.insert(id)))
        .filter_map(|entry| entry.list("words").iter().find_map(|word| seconds(word.number("start"))))
        .collect()
}
