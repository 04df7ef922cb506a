//! Retell: the call object and its webhooks.

use serde_json::Value;

use super::Importer;
use super::shared::{Draft, Json, distinct, download, epoch_ms, records, seconds, timing};
use crate::call::{Call, Grader, Party, SignalKind, Speaker, Tap, Timing};

pub const IMPORTER: Importer = Importer {
    name: "retell",
    probe: |document| !records(document, is_call).is_empty(),
    read: |document| {
        distinct(document, records(document, is_call).into_iter().map(read), "a Retell call object or webhook")
    },
    companions: |_| Vec::new(),
};

/// Retell calls its word times approximate.
const SLACK_MS: i64 = 500;
/// Pieces of a reply further apart than this were spoken apart, as around a slow tool.
const REJOIN_MS: i64 = 1000;
const TIMELINES: [&str; 3] = ["transcript_with_tool_calls", "scrubbed_transcript_with_tool_calls", "transcript_object"];

fn is_call(value: &Value) -> bool {
    value.has("call_id") && value.has("call_status") && (value.has("agent_id") || value.either(&TIMELINES).is_array())
}

fn read(record: &Value) -> Call {
    let id = record.text("call_id");
    let mut draft = Draft::new(id, epoch_ms(record.at("start_timestamp")));
    draft.call.flow_id = record.string("agent_name").or(record.string("agent_id"));
    draft.label("direction", record.text("direction"));
    let mut reply = &Value::Null;
    for entry in TIMELINES.iter().map(|key| record.list(key)).find(|entries| !entries.is_empty()).unwrap_or(&[]) {
        let is_speech = entry.has("words");
        match draft.speaker(entry, entry.text("content").filter(|_| is_speech).unwrap_or("")) {
            Some(Speaker::Agent) => {
                let id = entry.at("metadata.response_id");
                read_speech(&mut draft, entry, Speaker::Agent, !id.is_null() && id == reply);
                reply = id;
            }
            Some(Speaker::Caller) => read_speech(&mut draft, entry, Speaker::Caller, false),
            None => read_event(&mut draft, entry),
        }
    }

    let at = draft.time(record.at("end_timestamp")).or(seconds(record.number("duration_ms").map(|ms| ms / 1e3)));
    let reason = record.text("disconnection_reason");
    let by = reason.map(|reason| match reason {
        "user_hangup" => Party::Caller,
        "agent_hangup" | "call_transfer" | "transfer_bridged" => Party::Agent,
        _ => Party::System,
    });
    draft.end(at, by, reason);
    if matches!(reason, Some("call_transfer" | "transfer_bridged")) {
        draft.signal(SignalKind::Transfer, draft.now, reason);
    }
    let analysis = record.at("call_analysis");
    draft.assess("call_successful", analysis.at("call_successful"), Grader::Model, analysis.string("call_summary"));
    draft.recorded(Some(Tap::Server), download("recording_multi_channel_url", id));
    draft.finish()
}

/// Retell splits a sentence around each tool call and transition; `continues` says that this is such a piece.
fn read_speech(draft: &mut Draft, entry: &Value, speaker: Speaker, continues: bool) {
    let words = entry.list("words");
    let start = words.iter().find_map(|word| seconds(word.number("start")));
    let end = words.iter().rev().find_map(|word| seconds(word.number("end")));
    draft.reach(start);
    draft.keep(entry.text("role").unwrap_or(""), entry);
    let (text, timing) = (entry.text("content").unwrap_or(""), timing(start, end, draft.now));
    draft.now = timing.span().end;
    if let Some(line) = draft.call.utterances.last_mut().filter(|line| continues && line.speaker == speaker)
        && let Timing::Spoken(span) = &mut line.timing
        && timing.span().start - span.end < REJOIN_MS
    {
        span.end = span.end.max(timing.span().end);
        line.text.extend([" ", text.trim()]);
    } else {
        draft.say(speaker, text, timing, SLACK_MS, false);
    }
}

fn read_event(draft: &mut Draft, entry: &Value) {
    let first_word = entry.list("words").first().and_then(|word| word.number("start"));
    draft.reach(seconds(entry.number("time_sec").or(first_word)));
    let role = entry.text("role").unwrap_or("entry");
    draft.keep(role, entry);
    match role {
        "tool_call_invocation" => {
            if let Some(tool) = draft.invoke(entry.text("tool_call_id"), entry.text("name"), entry.at("arguments")) {
                let kind = entry.text("type").unwrap_or(&tool.name);
                tool.built_in = ["end_call", "transfer_call", "press_digit", "agent_swap", "extract_dynamic_variable"]
                    .contains(&kind);
            }
        }
        "tool_call_result" => {
            draft.settle(entry.text("tool_call_id"), entry.at("content"), entry.at("successful") == false);
        }
        "node_transition" => {
            draft.enter(entry.text("new_node_name").or(entry.text("new_node_id")).unwrap_or("node"), draft.now);
        }
        "dtmf" => draft.signal(SignalKind::Dtmf, draft.now, entry.text("digit")),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{CallMs, Timing, ToolOutcome};
    use crate::import::document::Document;
    use crate::import::formats::shared::testing::{calls, lines, open, outcomes, read, spoken, states};

    #[test]
    fn a_sentence_split_by_a_transition_is_one_line() {
        let call = open("retell/webhook.json");
        assert_eq!(lines(&call)[2], ("Friday at ten is free. Shall I book it?", spoken(9000, 12_000)));
        assert_eq!(states(&call), [("Greeting", 0), ("Booking", 10_250)]);
        assert_eq!(outcomes(&call), [("find_slots", ToolOutcome::Ok), ("book_slot", ToolOutcome::Error)]);
    }

    #[test]
    fn a_tool_without_a_time_follows_the_last_word() {
        let call = read(&json!({"call_id": "c", "call_status": "ended", "transcript_with_tool_calls": [
            {"role": "user", "content": "Bye", "words": [{"word": "Bye", "start": 1, "end": 2}]},
            {"role": "tool_call_invocation", "tool_call_id": "1", "name": "Hang up", "type": "end_call"},
            {"role": "agent", "content": "Goodbye", "words": []},
        ]}));
        assert_eq!((call.tool_calls[0].started, call.tool_calls[0].built_in), (CallMs(2001), true));
        assert_eq!(call.utterances[1].timing, Timing::Ordered(CallMs(2002)));
        assert!(call.notices[0].contains("2 events"));
    }

    #[test]
    fn a_third_party_s_words_are_given_to_nobody() {
        let said = |role| json!({"role": role, "content": role, "words": [{"start": 1, "end": 2}]});
        let call = read(
            &json!({"call_id": "c", "call_status": "ended", "transcript_object": [said("Agent"), said("transfer_target")]}),
        );
        assert_eq!(lines(&call), [("Agent", spoken(1000, 2000))]);
        assert_eq!(call.notices, ["Left 1 line out of the transcript: the role is neither the agent nor the caller."]);
    }

    #[test]
    fn a_webhook_log_gives_each_call_once_at_its_fullest() {
        let hook = |id, said: &[&str]| {
            let said: Vec<_> = said.iter().map(|text| json!({"role": "user", "content": text})).collect();
            json!({"event": "call", "call": {"call_id": id, "call_status": "ended", "transcript_object": said}})
        };
        let log = format!("{}\n{}\n{}", hook("a", &["Hello"]), hook("b", &[]), hook("a", &[]));
        let read = calls(&Document::parse("hooks.jsonl", log).unwrap());
        assert_eq!(read.iter().map(|call| call.utterances.len()).collect::<Vec<_>>(), [1, 0]);
    }
}
