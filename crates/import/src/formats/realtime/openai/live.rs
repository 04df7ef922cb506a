//! The Live API, whose transcripts come as timed fragments with no turns, and whose tools are a backend's.

use earwitness_model::call::{Call, CallMs, Party, Speaker};
use serde_json::Value;

use super::tools::Tools;
use super::{add_error, kind};
use crate::formats::realtime::Event;
use crate::formats::shared::{CallBuilder, Json, length_ms, timing};

const SLACK_MS: i64 = 500;
/// Fragments of one speaker that lie further apart than this are separate lines.
const LINE_BREAK_MS: i64 = 1000;

pub fn is_live_only(event: &Value) -> bool {
    ["session.started", "session.input_transcript.delta", "session.output_transcript.delta"].contains(&kind(event))
}

struct Line {
    speaker: Speaker,
    text: String,
    place: CallMs,
    start: Option<CallMs>,
    end: Option<CallMs>,
}

pub fn read(mut builder: CallBuilder, events: &[Event]) -> Call {
    let started = events.iter().find(|event| kind(event.body) == "session.started");
    let session_start = started.and_then(|event| builder.time_ms(event.ms)).unwrap_or_default();
    let (mut lines, mut tools) = (Vec::new(), Tools::default());
    for logged in events.iter().filter(|event| !kind(event.body).contains("put_audio.")) {
        // The backend's events come wrapped.
        let event = if kind(logged.body) == "response.event" { logged.body.at("event") } else { logged.body };
        let session_time = |key| length_ms(event.number(key)).map(|ms| session_start + ms);
        builder.advance_to(builder.time_ms(logged.ms).or(session_time("end_ms")));
        if kind(event).rsplit('.').next() != Some("delta") {
            builder.keep_raw(kind(event), event);
        }
        let fragment = |speaker| Line {
            speaker,
            text: event.at("delta").as_str().unwrap_or("").to_owned(),
            place: builder.now,
            start: session_time("start_ms"),
            end: session_time("end_ms"),
        };
        match kind(event) {
            "session.input_transcript.delta" => add_fragment(&mut lines, fragment(Speaker::Caller)),
            "session.output_transcript.delta" => add_fragment(&mut lines, fragment(Speaker::Agent)),
            _ => read_other(&mut builder, event),
        }
        tools.read(&mut builder, event);
    }
    for line in lines {
        builder.add_line(line.speaker, &line.text, timing(line.start, line.end, line.place), SLACK_MS, false);
    }
    builder.finish()
}

/// Both sides may speak at once, so a fragment can continue the line before the last.
fn add_fragment(lines: &mut Vec<Line>, fragment: Line) {
    let is_latest = lines.last().is_some_and(|line| line.speaker == fragment.speaker);
    let continues = |line: &&mut Line| match line.end.zip(fragment.start) {
        Some((end, start)) => start - end < LINE_BREAK_MS,
        None => is_latest,
    };
    match lines.iter_mut().rfind(|line| line.speaker == fragment.speaker).filter(continues) {
        Some(line) => {
            line.text.push_str(&fragment.text);
            line.end = fragment.end.max(line.end);
        }
        None => lines.push(fragment),
    }
}

fn read_other(builder: &mut CallBuilder, event: &Value) {
    match kind(event) {
        "session.started" => {
            builder.call.instructions = event.string("session.instructions");
            builder.label("model", event.text("session.model"));
        }
        "session.closed" => {
            let by = event.text("reason").map(|reason| match reason {
                "remote_hangup" => Party::Caller,
                "close_requested" => Party::Agent,
                _ => Party::System,
            });
            builder.end_call(Some(builder.now), by, event.text("reason"));
        }
        "transport.dtmf.received" => builder.add_key_presses(event.text("event").unwrap_or("")),
        "error" | "transport.failed" => add_error(builder, None, event.at("error")),
        _ => {}
    }
}
