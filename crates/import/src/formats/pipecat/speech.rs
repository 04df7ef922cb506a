//! The caller's lines with the wait for each turn's end, and the exchanges of a speech-to-speech model.

use earwitness_model::call::{CallMs, SignalKind, Speaker, Stage, Timing};

use super::{DecodedSpan, SLACK_MS};
use crate::formats::shared::{CallBuilder, Json, timing};

/// Before May 2026 a recognition span was the instant of its transcript.
const INSTANT_MS: i64 = 200;
/// Pipecat gives up on a turn's end after 5 s, so a later request to the model has another cause.
const LONGEST_TURN_END_MS: i64 = 6000;

pub fn read(builder: &mut CallBuilder, spans: &[DecodedSpan]) {
    let has_voice = spans.iter().any(|span| span.name == "tts");
    let mut caller_stopped = None;
    for span in spans {
        match span.name {
            "stt" => caller_stopped = read_recognition(builder, span).or(caller_stopped),
            "llm" => add_end_of_turn(builder, caller_stopped.take(), span.start),
            "llm_response" => read_exchange(builder, span, has_voice),
            _ => {}
        }
    }
}

/// Gives the time at which the caller stopped, where that is known.
/// `is_final` says only that the provider confirmed the transcript; interim text reaches no span.
fn read_recognition(builder: &mut CallBuilder, span: &DecodedSpan) -> Option<CallMs> {
    let text = span.attributes.text("transcript")?;
    let is_instant = span.length_ms().is_none_or(|ms| ms < INSTANT_MS);
    if is_instant && span.attributes.at("is_final") == false {
        // Those older releases did give interim text a span.
        return None;
    }
    let stopped = span.end.map(|end| end - span.first_byte_ms().unwrap_or(0));
    let spoken = timing(span.start.filter(|_| !is_instant), stopped, span.start.unwrap_or(builder.now));
    builder.add_line(Speaker::Caller, text, spoken, SLACK_MS, false);
    builder.add_timing(Stage::Transcription, stopped?, span.first_byte_ms(), None);
    span.first_byte_ms().and(stopped)
}

/// No span times the decision that the caller has finished, but the model is asked the moment that it is made.
fn add_end_of_turn(builder: &mut CallBuilder, caller_stopped: Option<CallMs>, model_asked: Option<CallMs>) {
    if let Some((stopped, asked)) = caller_stopped.zip(model_asked)
        && (0..=LONGEST_TURN_END_MS).contains(&(asked - stopped))
    {
        builder.add_timing(Stage::TurnDetection, stopped, Some(asked - stopped), None);
        builder.add_signal(SignalKind::EndOfTurn, asked, None);
    }
}

/// A speech-to-speech reply opens when the caller stops. Older releases logged `text_output` when it was over.
fn read_exchange(builder: &mut CallBuilder, span: &DecodedSpan, has_voice: bool) {
    let (attributes, place) = (&span.attributes, span.start.unwrap_or(builder.now));
    builder.add_line(Speaker::Caller, attributes.text("input").unwrap_or(""), Timing::Ordered(place), 0, false);
    let first_byte_ms = span.first_byte_ms().filter(|&ms| ms > 0 && attributes.has("output"));
    if first_byte_ms.is_some() {
        builder.add_model_request(place, first_byte_ms, span.id);
    }
    if !has_voice {
        let text = attributes.text("output").or(attributes.text("text_output")).unwrap_or("");
        let onset = span.start.zip(first_byte_ms).map(|(start, ms)| start + ms);
        let interrupted = attributes.is_true("llm.interrupted");
        builder.add_line(Speaker::Agent, text, timing(onset, None, place), SLACK_MS, interrupted);
        if let Some(at) = span.end.filter(|_| interrupted && onset.is_some()) {
            builder.add_signal(SignalKind::BargeIn, at, None);
        }
    }
}
