//! LiveKit Agents: session reports from Python and JS, and the chat history and traces of a Cloud download.

mod report;
mod traces;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Importer;
use super::shared::otel::traces;
use super::shared::{Draft, distinct, records};
use crate::call::{Call, CallMs, Party, SignalKind, Speaker, Tap, Timing, ToolDeclaration};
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
    let head = parts.next().unwrap_or("");
    let rest = parts.map(|part| part.split_once('>').map_or("", |(_, after)| after));
    std::iter::once(head).chain(rest).collect::<String>().replace("</expr>", "")
}

/// LiveKit logs only the names of an agent's tools.
fn declare(draft: &mut Draft, names: &Value) {
    if let Some(names) = names.as_array() {
        let named = |name: &str| ToolDeclaration { name: name.to_owned(), ..ToolDeclaration::default() };
        draft.declare(names.iter().filter_map(Value::as_str).map(named));
    }
}

fn invoke(draft: &mut Draft, id: Option<&str>, name: Option<&str>, arguments: &Value) {
    if let Some(tool) = draft.invoke(id, name, arguments) {
        tool.built_in = tool.name == "end_call";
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
