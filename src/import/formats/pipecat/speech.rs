//! Who said what. Spans time recognition and synthesis, not playback, so a reply has a start and no end.

use std::collections::HashMap;

use serde_json::Value;

use super::Step;
use crate::call::{CallMs, Generation, SignalKind, Speaker, Timing};
use crate::import::formats::shared::{Draft, Json, embedded, seconds, timing};

const SLACK_MS: i64 = 1000;
/// Before May 2026 a recognition span was the instant of its transcript.
const INSTANT_MS: i64 = 200;

/// The sentences that one generation sent to the voice. They play back to back, long after their own spans.
struct Reply<'a> {
    turn: Option<&'a str>,
    text: String,
    timing: Timing,
    interrupted: bool,
}

pub fn read(draft: &mut Draft, steps: &[Step]) {
    let has_voice = steps.iter().any(|step| step.span.name == "tts");
    let mut replies: Vec<Reply> = Vec::new();
    let mut reply_is_open = false;
    for Step { span, attributes } in steps {
        let (start, end) = span.bounds(draft);
        let place = start.unwrap_or(draft.now);
        let first_byte_ms = seconds(attributes.number("metrics.ttfb")).map_or(0, |ttfb| ttfb.0);
        let reply = |text: &str, timing, interrupted| Reply {
            turn: span.parent_id(),
            text: text.to_owned(),
            timing,
            interrupted: attributes.is_true(interrupted),
        };
        match span.name {
            "stt" if attributes.at("is_final") != false => {
                let onset = start.filter(|&start| end.is_some_and(|end| end - start >= INSTANT_MS));
                let spoken = timing(onset, end.map(|end| end - first_byte_ms), place);
                draft.say(Speaker::Caller, attributes.text("transcript").unwrap_or(""), spoken, SLACK_MS, false);
            }
            "tts" => {
                let text = attributes.text("text").unwrap_or("").trim();
                match replies.last_mut().filter(|reply| reply_is_open && reply.turn == span.parent_id()) {
                    Some(reply) => {
                        reply.text.extend([" ", text]);
                        reply.interrupted |= attributes.is_true("tts.interrupted");
                    }
                    None => replies.push(reply(
                        text,
                        timing(start.map(|start| start + first_byte_ms), None, place),
                        "tts.interrupted",
                    )),
                }
                reply_is_open = true;
            }
            "llm" => {
                reply_is_open = false;
                if let Some(text) = attributes.string("output").filter(|_| !has_voice) {
                    draft.call.generations.push(Generation {
                        reply_id: None,
                        at: end.unwrap_or(place),
                        text: Some(text),
                        ..Generation::default()
                    });
                }
            }
            // A speech-to-speech reply opens when the caller stops. Older releases logged `text_output` when it was over.
            "llm_response" if !has_voice => {
                draft.say(Speaker::Caller, attributes.text("input").unwrap_or(""), Timing::Ordered(place), 0, false);
                let text = attributes.text("output").or(attributes.text("text_output")).unwrap_or("");
                let onset =
                    start.filter(|_| first_byte_ms > 0 && attributes.has("output")).map(|start| start + first_byte_ms);
                replies.push(reply(text, timing(onset, None, place), "llm.interrupted"));
            }
            _ => {}
        }
    }
    mark_barge_ins(draft, steps, &mut replies);
    let remembered = remembered_replies(steps);
    for reply in replies {
        // The model's context keeps only the words that were played.
        let played = remembered
            .iter()
            .filter(|played| reply.interrupted && reply.text.starts_with(*played))
            .map(String::len)
            .max();
        let (spoken, unspoken) =
            played.and_then(|length| reply.text.split_at_checked(length)).unwrap_or((&reply.text, ""));
        draft.say(Speaker::Agent, spoken, reply.timing, SLACK_MS, reply.interrupted);
        draft.withhold(unspoken, reply.timing.span().start);
    }
}

/// The last turn is also "interrupted" when the call merely ends, and a turn may be before its reply has begun.
fn mark_barge_ins(draft: &mut Draft, steps: &[Step], replies: &mut [Reply]) {
    let turns = steps.iter().filter(|step| step.span.name == "turn").rev().skip(1);
    let interrupted = turns.filter(|turn| turn.attributes.is_true("turn.was_interrupted"));
    let mut ends: HashMap<_, CallMs> =
        interrupted.filter_map(|turn| Some((turn.span.id()?, turn.span.bounds(draft).1?))).collect();
    for reply in replies.iter_mut().rev() {
        if let Some(at) = reply.turn.and_then(|turn| ends.remove(turn)) {
            reply.interrupted = true;
            if at > reply.timing.span().start {
                draft.signal(SignalKind::BargeIn, at, None);
            } else {
                draft.withhold(&std::mem::take(&mut reply.text), at);
            }
        }
    }
}

fn remembered_replies(steps: &[Step]) -> Vec<String> {
    let last = steps.iter().rfind(|step| step.span.name == "llm");
    let history = last.map(|step| embedded(step.attributes.at("input"))).unwrap_or_default();
    let replies = history.as_array().into_iter().flatten().filter(|message| message.at("role") == "assistant");
    replies.filter_map(|message: &Value| message.text("content")).map(|text| text.trim().to_owned()).collect()
}
