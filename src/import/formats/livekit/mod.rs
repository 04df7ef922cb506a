//! LiveKit Agents: session reports from Python and JS, and the chat history and traces of a Cloud download.

mod report;
mod traces;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Importer;
use super::shared::otel::traces;
use super::shared::{Draft, distinct, records};
use crate::call::{Call, CallMs, Party, SignalKind, Speaker, Tap, Timing, ToolDeclaration, ToolOutcome};
use crate::error::Result;
use crate::import::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "livekit",
    probe: |document| !records(document, report::fits).is_empty() || !traces(document, traces::marks).is_empty(),
    read,
    companions,
};

const HISTORY: &str = "chat_history.json";
const TRACES: &str = "traces.json";

fn read(document: &Document) -> Result<Vec<Call>> {
    let mut drafts: Vec<_> = records(document, report::fits).into_iter().map(report::read).collect();
    drafts.extend(traces(document, traces::marks).iter().map(|spans| traces::read(spans)));
    if let ([draft], Some(prefix)) = (drafts.as_mut_slice(), bundle_prefix(&document.path)) {
        let audio = ["oga", "ogg", "wav", "mp3"].map(|extension| PathBuf::from(format!("{prefix}audio.{extension}")));
        draft.call.recording.paths.extend(audio);
        let room = prefix.rfind("RM_").and_then(|start| prefix.get(start..)).map(|room| room.trim_end_matches('_'));
        draft.call.session_id = draft.call.session_id.take().or(room.map(str::to_owned));
    }
    distinct(document, drafts.into_iter().map(finish), "a LiveKit session report, chat history or trace")
}

/// What the names of a Cloud download's files begin with.
fn bundle_prefix(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(HISTORY).or(name.strip_suffix(TRACES))
}

/// The history stands for a Cloud download, and the traces do when it is missing.
fn companions(document: &Document) -> Vec<PathBuf> {
    let Some(prefix) = bundle_prefix(&document.path) else { return Vec::new() };
    let views =
        [TRACES, "logs.json", "metrics.json"].map(|view| document.path.with_file_name(format!("{prefix}{view}")));
    views.into_iter().filter(|view| *view != document.path && view.is_file()).collect()
}

/// The agent's times come from its own playout; the caller's from a voice detector, which fires late.
fn say(draft: &mut Draft, speaker: Speaker, text: &str, timing: Timing, interrupted: bool) {
    let slack_ms = if speaker == Speaker::Agent { 300 } else { 800 };
    draft.say(speaker, &without_markup(text), timing, slack_ms, interrupted);
}

/// Tags such as `<expr/>` steer the voice and are not spoken.
fn without_markup(text: &str) -> String {
    let mut parts = text.split("<expr");
    let first = parts.next().unwrap_or("");
    let rest = parts.map(|part| part.split_once('>').map_or("", |(_, after)| after));
    std::iter::once(first).chain(rest).collect::<String>().replace("</expr>", "")
}

/// LiveKit logs only the names of an agent's tools.
fn declare(draft: &mut Draft, names: &Value) {
    if let Some(names) = names.as_array() {
        let bare = |name: &str| ToolDeclaration { name: name.to_owned(), ..ToolDeclaration::default() };
        draft.declare(names.iter().filter_map(Value::as_str).map(bare));
    }
}

fn invoke(draft: &mut Draft, id: Option<&str>, name: Option<&str>, arguments: &Value) {
    if let Some(tool) = draft.invoke(id, name, arguments) {
        tool.built_in = tool.name == "end_call";
    }
}

fn settle(draft: &mut Draft, id: Option<&str>, output: &Value, failed: bool) {
    if let Some(tool) = draft.settle(id, output, failed)
        && output.as_str().is_some_and(|text| failed && text.starts_with("Unknown function"))
    {
        tool.outcome = ToolOutcome::Unrouted;
    }
}

/// An agent may be named before the recording starts.
fn enter(draft: &mut Draft, agent: &str) {
    draft.call.flow_id.get_or_insert_with(|| agent.to_owned());
    draft.enter(agent, draft.now.max(CallMs(0)));
}

fn finish(mut draft: Draft) -> Call {
    // Closing the session interrupts the last line too, so only a line that the caller follows was barged in on.
    let lines = &draft.call.utterances;
    let last_heard =
        lines.iter().filter(|line| line.speaker == Speaker::Caller).map(|line| line.timing.span().end).max();
    let cut = lines.iter().filter(|line| line.interrupted && line.speaker == Speaker::Agent).filter_map(|line| {
        match line.timing {
            Timing::Spoken(span) if last_heard.is_some_and(|heard| heard > span.start) => Some(span.end),
            _ => None,
        }
    });
    for at in cut.collect::<Vec<_>>() {
        draft.signal(SignalKind::BargeIn, at, None);
    }
    if draft.call.tool_calls.last().is_some_and(|tool| tool.built_in) {
        draft.call.end.get_or_insert_default().by = Some(Party::Agent);
    }
    draft.recorded(
        Some(Tap::Server),
        "Put the session's audio.ogg (see audio_recording_path), or the Cloud download's audio.oga, beside the export.",
    );
    draft.finish()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::call::{CallMs, Party, SignalKind, Timing, ToolOutcome};
    use crate::import::formats::shared::testing::{declared, fixture, lines, open, outcomes, read, spoken, states};

    #[test]
    fn the_history_and_the_traces_tell_the_same_call() {
        let [history, traces] =
            ["chat_history", "traces"].map(|view| open(&format!("livekit-cloud/p_shop_RM_cloud_{view}.json")));
        assert_eq!(lines(&history)[0].1, spoken(1000, 4000));
        assert_eq!((lines(&history), &history.tool_calls), (lines(&traces), &traces.tool_calls));
        assert_eq!((declared(&history), &history.session_id), (declared(&traces), &traces.session_id));
    }

    #[test]
    fn the_history_absorbs_the_traces_and_not_the_reverse() {
        let [history, traces] =
            ["chat_history", "traces"].map(|view| fixture(&format!("livekit-cloud/p_shop_RM_cloud_{view}.json")));
        assert_eq!(super::companions(&history), std::slice::from_ref(&traces.path));
        assert!(super::companions(&traces).is_empty());
    }

    #[test]
    fn a_js_report_mixes_milliseconds_with_seconds() {
        let ms = |after: u64| 1_772_442_000_000 + after;
        let call = read(
            &json!({"job_id": "j", "room_id": "r", "audio_recording_started_at": ms(0), "chat_history": {"items": [
                {"id": "1", "type": "agent_handoff", "newAgentId": "desk", "createdAt": ms(0) - 40},
                {"id": "2", "type": "message", "role": "assistant", "content": ["<expr type=\"warm\"/>Hello"], "interrupted": true, "createdAt": ms(100),
                    "metrics": {"startedSpeakingAt": 1_772_442_001, "stoppedSpeakingAt": 1_772_442_002}},
                {"id": "3", "type": "message", "role": "user", "content": ["Billing"], "createdAt": ms(3000)},
                {"id": "4", "type": "function_call", "callId": "c", "name": "refund", "args": "{\"n\": 1}", "createdAt": ms(4000)},
                {"id": "5", "type": "function_call_output", "callId": "c", "output": "Unknown function: refund", "isError": true, "createdAt": ms(4100)},
                {"id": "6", "type": "agent_handoff", "newAgentId": "billing", "createdAt": ms(5000)},
            ]}}),
        );
        assert_eq!(lines(&call), [("Hello", spoken(1000, 2000)), ("Billing", Timing::Ordered(CallMs(3000)))]);
        assert_eq!(states(&call), [("desk", 0), ("billing", 5000)]);
        assert_eq!((outcomes(&call), declared(&call)), (vec![("refund", ToolOutcome::Unrouted)], None));
        assert_eq!((call.signals[0].kind, call.signals[0].at), (SignalKind::BargeIn, CallMs(2000)));
    }

    #[test]
    fn events_alone_time_a_reply_and_a_hang_up_is_no_barge_in() {
        let call = read(&json!({"job_id": "j", "room_id": "r", "audio_recording_started_at": 100, "events": [
            {"type": "agent_state_changed", "new_state": "speaking", "created_at": 102},
            {"type": "conversation_item_added", "created_at": 105,
                "item": {"id": "1", "type": "message", "role": "assistant", "content": ["Hello"], "interrupted": true, "created_at": 101}},
            {"type": "function_tools_executed", "created_at": 105, "function_calls": [{"call_id": "c", "name": "book"}], "function_call_outputs": [null]},
            {"type": "close", "reason": "participant_disconnected", "created_at": 105},
        ]}));
        assert_eq!(
            (lines(&call), outcomes(&call)),
            (vec![("Hello", spoken(2000, 5000))], vec![("book", ToolOutcome::Pending)])
        );
        assert_eq!((call.signals.len(), call.ended_by()), (0, Some(Party::Caller)));
    }
}
