//! One row of a transcript: its words, its workflow node, and the figures for the wait before it.

use earwitness_model::call::{CallMs, Speaker, Stage};
use serde_json::Value;

use super::tools;
use crate::formats::shared::{CallBuilder, Json, seconds, seconds_as_ms, timing};

/// Starts are rounded down to whole seconds, and the voice follows them.
pub const SLACK_MS: i64 = 1500;
/// Anything longer in square brackets is not a direction to the voice.
const LONGEST_DIRECTION: usize = 40;

pub fn read(builder: &mut CallBuilder, row: &Value, is_chat: bool) {
    let start = seconds(row.number("time_in_call_secs"));
    builder.advance_to(start);
    builder.keep_raw(row.text("role").unwrap_or("row"), row);
    if let Some(state) = row.text("agent_metadata.workflow_node_id").or(row.text("agent_metadata.agent_id")) {
        builder.enter_state(state, builder.now);
    }
    let is_typed = is_chat || matches!(row.text("source_medium"), Some("text" | "image" | "file"));
    if row.at("source_medium") == "dtmf" {
        builder.add_key_presses(row.text("message").unwrap_or(""));
    } else {
        read_words(builder, row, start.filter(|_| !is_typed));
    }
    tools::read(builder, row.list("tool_calls"), row.list("tool_results"));
    if let Some(start) = start.filter(|_| row.at("role") == "agent") {
        read_figures(builder, row.at("conversation_turn_metrics.metrics"), start);
    }
}

fn read_words(builder: &mut CallBuilder, row: &Value, start: Option<CallMs>) {
    let Some(speaker) = builder.speaker_of(row, row.text("message").unwrap_or("")) else { return };
    let (text, interrupted) = (spoken_words(row, "message"), row.is_true("interrupted"));
    builder.add_line(speaker, &text, timing(start, None, builder.now), SLACK_MS, interrupted);
    if interrupted && speaker == Speaker::Agent {
        let whole = spoken_words(row, "original_message");
        let played = text.trim_end_matches(['.', '…', ' ']);
        builder.add_unspoken(whole.strip_prefix(played).unwrap_or(&whole), builder.now, None);
    }
}

/// The text at `key`, without directions such as `[slow]` and the tags that switch between the row's voices.
fn spoken_words(row: &Value, key: &str) -> String {
    let mut text = without_directions(row.text(key).unwrap_or(""));
    for voice in row.list("multivoice_message.parts").iter().filter_map(|part| part.text("voice_label")) {
        text = text.replace(&format!("<{voice}>"), " ").replace(&format!("</{voice}>"), " ");
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn without_directions(text: &str) -> String {
    let is_direction = |inside: &str| {
        inside.len() <= LONGEST_DIRECTION && inside.chars().all(|c| c.is_alphabetic() || c == ' ' || c == '-')
    };
    let mut pieces = text.split('[');
    let mut spoken = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        match piece.split_once(']') {
            Some((inside, after)) if is_direction(inside) => spoken.extend([" ", after]),
            _ => spoken.extend(["[", piece]),
        }
    }
    spoken
}

/// The figures are exact lengths and the row's time is not, so they are laid back from it.
fn read_figures(builder: &mut CallBuilder, metrics: &Value, start: CallMs) {
    let figure = |name| seconds_as_ms(metrics.at(name).number("elapsed_time"));
    let model_ms = figure("convai_llm_service_ttf_sentence")
        .or(figure("convai_llm_tool_request_generation_latency"))
        .or(figure("convai_llm_service_ttfb"));
    let answering = [(Stage::Model, model_ms), (Stage::Tts, figure("convai_tts_service_ttfb"))];
    let model_asked = builder.add_timings_until(start, &answering);
    let listening = [
        (Stage::TurnDetection, figure("convai_turn_silence_before_initiation")),
        (Stage::Transcription, figure("convai_turn_asr_latency")),
    ];
    match figure("convai_ttf_audio_since_silence") {
        Some(whole_wait_ms) => builder.add_timings_from(start - whole_wait_ms, &listening),
        None => {
            builder.add_timings_until(model_asked, &listening);
        }
    }
}
