//! ElevenLabs Agents: a conversation, and the webhooks that bring its transcript and its audio.

mod audio;
mod tools;

use serde_json::Value;

use super::Importer;
use super::shared::{Draft, Json, distinct, epoch_ms, records, seconds, timing};
use crate::call::{Call, Grader, Party, SignalKind, Tap};
use crate::error::Result;
use crate::import::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "elevenlabs",
    probe: |document| !records(document, |value| is_conversation(value) || audio::is_webhook(value)).is_empty(),
    read: read_all,
    companions: |document| audio::webhooks_beside(&document.path, &conversation_ids(document)),
};

/// Starts are rounded down to whole seconds, and the voice follows them.
const SLACK_MS: i64 = 1500;

fn is_conversation(value: &Value) -> bool {
    let timed = value.has("metadata.start_time_unix_secs")
        || value.list("transcript").iter().any(|row| row.has("time_in_call_secs"));
    value.has("conversation_id") && value.at("transcript").is_array() && timed
}

fn conversation_ids(document: &Document) -> Vec<&str> {
    records(document, is_conversation).into_iter().filter_map(|record| record.text("conversation_id")).collect()
}

fn read_all(document: &Document) -> Result<Vec<Call>> {
    let audio_only = records(document, audio::is_webhook)
        .into_iter()
        .map(|webhook| Draft::new(webhook.text("conversation_id"), None).finish());
    let conversations = records(document, is_conversation).into_iter().map(read);
    let mut calls =
        distinct(document, audio_only.chain(conversations), "an ElevenLabs conversation or post-call webhook")?;
    audio::attach(document, &mut calls)?;
    for path in audio::webhooks_beside(&document.path, &conversation_ids(document)) {
        audio::attach(&Document::read(&path)?, &mut calls)?;
    }
    Ok(calls)
}

fn read(record: &Value) -> Call {
    let (id, metadata) = (record.text("conversation_id"), record.at("metadata"));
    let mut draft = Draft::new(id, epoch_ms(metadata.at("start_time_unix_secs")));
    draft.call.flow_id = record.string("agent_name").or(record.string("agent_id"));
    draft.label("language", metadata.text("main_language"));
    for row in record.list("transcript") {
        read_row(&mut draft, row, metadata.is_true("text_only"));
    }

    let (at, reason) = (seconds(metadata.number("call_duration_secs")), metadata.text("termination_reason"));
    if metadata.has("error") {
        draft.signal(SignalKind::Error, at.unwrap_or(draft.now), metadata.text("error.reason"));
    }
    draft.end(at, if metadata.has("error") { Some(Party::System) } else { reason.and_then(ended_by) }, reason);
    let analysis = record.at("analysis");
    draft.assess(
        "call_successful",
        analysis.at("call_successful"),
        Grader::Model,
        analysis.string("transcript_summary"),
    );
    let name = id.unwrap_or("call");
    let how = format!(
        "Download the conversation's audio, or keep its post_call_audio webhook, and save it beside the export as {name}.mp3 or {name}.audio.json."
    );
    draft.recorded(Some(Tap::Server), how);
    draft.finish()
}

fn read_row(draft: &mut Draft, row: &Value, is_chat: bool) {
    let start = seconds(row.number("time_in_call_secs"));
    draft.reach(start);
    draft.keep(row.text("role").unwrap_or("row"), row);
    if let Some(state) = row.text("agent_metadata.workflow_node_id").or(row.text("agent_metadata.agent_id")) {
        draft.enter(state, draft.now);
    }
    let (text, interrupted) = (row.text("message").unwrap_or(""), row.is_true("interrupted"));
    let typed = is_chat || row.at("source_medium") == "text";
    if let Some(speaker) = draft.speaker(row, text) {
        let timing = timing(start.filter(|_| !typed), None, draft.now);
        draft.say(speaker, &without_voice_tags(text), timing, SLACK_MS, interrupted);
    }
    if let Some(whole) = row.text("original_message").filter(|_| interrupted) {
        let spoken = text.trim_end_matches(['.', '…', ' ']);
        draft.withhold(&without_voice_tags(whole.strip_prefix(spoken).unwrap_or(whole)), draft.now);
    }
    tools::read(draft, row.list("tool_calls"), row.list("tool_results"));
}

/// Tags such as `[slow]` steer the voice and are not spoken.
fn without_voice_tags(text: &str) -> String {
    let is_tag = |word: &&str| {
        let name = word.strip_prefix('[').and_then(|word| word.strip_suffix(']'));
        name.is_some_and(|name| name.chars().all(|c| c.is_ascii_lowercase()))
    };
    text.split_whitespace().filter(|word| !is_tag(word)).collect::<Vec<_>>().join(" ")
}

/// The reason is free text, so an unfamiliar one blames nobody.
fn ended_by(reason: &str) -> Option<Party> {
    const SIGNS: [(&str, Party); 7] = [
        ("end_call", Party::Agent),
        ("transfer", Party::Agent),
        ("client disconnected", Party::Caller),
        ("remote party", Party::Caller),
        ("duration", Party::System),
        ("timeout", Party::System),
        ("silence", Party::System),
    ];
    let reason = reason.to_lowercase();
    SIGNS.iter().find(|(sign, _)| reason.contains(sign)).map(|&(_, party)| party)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{CallMs, Timing, ToolOutcome};
    use crate::import::document::Document;
    use crate::import::formats::shared::testing::{calls, fixture, lines, open, outcomes, read, states};

    #[test]
    fn whole_seconds_stay_uncertain_and_a_tool_lasts_its_latency() {
        let call = open("elevenlabs/webhook.json");
        assert_eq!(
            (call.utterances[0].timing, call.utterances[0].slack_ms),
            (Timing::Starts(CallMs(1000)), super::SLACK_MS)
        );
        assert_eq!(call.tool_calls[0].span().len_ms(), 500);
    }

    #[test]
    fn words_cut_off_were_generated_and_not_spoken() {
        let cut = |at, said, whole| json!({"role": "agent", "time_in_call_secs": at, "interrupted": true, "message": said, "original_message": whole});
        let call = read(
            &json!({"conversation_id": "c", "transcript": [cut(1, "[calm] It is ...", "[calm] It is booked."), cut(4, "...", "Bye.")]}),
        );
        assert_eq!(lines(&call), [("It is ...", Timing::Starts(CallMs(1000)))]);
        assert_eq!(
            call.generations.iter().map(|words| words.text.as_deref().unwrap()).collect::<Vec<_>>(),
            ["booked.", "Bye."]
        );
    }

    #[test]
    fn a_workflow_move_is_a_state_and_its_nested_tools_are_tools() {
        let steps = json!([{"type": "edge", "target_node_id": "booking"}, {"type": "nested_tools",
        "requests": [{"request_id": "2", "tool_name": "book", "tool_has_been_called": false}],
        "results": [{"request_id": "2", "is_error": true, "result_value": "", "raw_error_message": "down"}]}]);
        let call = read(&json!({"conversation_id": "c", "transcript": [
            {"role": "agent", "time_in_call_secs": 0, "agent_metadata": {"workflow_node_id": "start"},
                "tool_calls": [{"type": "workflow", "request_id": "1", "tool_name": "notify_condition_1_met"}]},
            {"role": "agent", "time_in_call_secs": 3, "tool_results": [{"type": "workflow", "request_id": "1", "result": {"steps": steps}}]},
        ]}));
        assert_eq!(
            (states(&call), outcomes(&call)),
            (vec![("start", 0), ("booking", 3000)], vec![("book", ToolOutcome::Error)])
        );
    }

    #[test]
    fn the_audio_webhook_beside_a_transcript_is_its_recording() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, value: serde_json::Value| {
            std::fs::write(folder.path().join(name), value.to_string()).unwrap();
            Document::read(&folder.path().join(name)).unwrap()
        };
        let audio = write(
            "2.json",
            json!({"type": "post_call_audio", "data": {"full_audio": "AQID", "conversation_id": "conv_bikes"}}),
        );
        write(
            "3.json",
            json!({"type": "post_call_audio", "data": {"full_audio": "BAUG", "conversation_id": "conv_other"}}),
        );
        let transcript = write("1.json", fixture("elevenlabs/webhook.json").values.remove(0));
        assert_eq!(calls(&transcript)[0].recording.embedded.as_ref().unwrap().bytes.as_deref(), Some(&[1, 2, 3][..]));
        assert_eq!((super::IMPORTER.companions)(&transcript), std::slice::from_ref(&audio.path));
        assert!((super::IMPORTER.companions)(&audio).is_empty());
    }
}
