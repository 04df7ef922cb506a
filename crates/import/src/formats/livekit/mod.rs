//! LiveKit Agents: session reports from Python and JS, and the chat history and traces of a Cloud download.

mod events;
mod history;
mod report;
mod speech;
#[cfg(test)]
mod tests;
mod tools;
mod traces;

use std::path::{Path, PathBuf};

use earwitness_model::call::{Call, CallMs, Party, Tap};
use earwitness_model::error::Result;

use super::Importer;
use super::shared::otel::traces;
use super::shared::{CallBuilder, distinct, records};
use crate::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "livekit",
    marks: &[
        &["job_id", "room_id", "events"],
        &["job_id", "chat_history"],
        &["items", "agent_handoff"],
        &["resourceSpans", "livekit-agents"],
    ],
    probe: |document| !records(document, report::fits).is_empty() || !traces(document, traces::marks).is_empty(),
    read,
    companions,
};

const HISTORY: &str = "chat_history.json";
const TRACES: &str = "traces.json";
const CONSOLE_REPORT: &str = "session_report.json";

fn read(document: &Document) -> Result<Vec<Call>> {
    let mut builders: Vec<_> = records(document, report::fits).into_iter().map(report::read).collect();
    builders.extend(traces(document, traces::marks).iter().map(|spans| traces::read(spans)));
    if let [builder] = builders.as_mut_slice() {
        let call = &mut builder.call;
        if let Some(prefix) = bundle_prefix(&document.path) {
            let audio = ["oga", "ogg", "wav", "mp3"].map(|extension| format!("{prefix}audio.{extension}"));
            call.recording.paths.extend(audio.map(PathBuf::from));
        }
        call.session_id = call.session_id.take().or_else(|| id_in_path(&document.path));
    }
    distinct(document, builders.into_iter().map(finish), "a LiveKit session report, chat history or trace")
}

/// A Cloud download has its room in its files' names. Every console run writes the same name, in a folder of its own.
fn id_in_path(path: &Path) -> Option<String> {
    if path.ends_with(CONSOLE_REPORT) {
        return Some(std::path::absolute(path).ok()?.parent()?.file_name()?.to_string_lossy().into_owned());
    }
    let prefix = bundle_prefix(path)?;
    Some(prefix.get(prefix.rfind("RM_")?..)?.trim_end_matches('_').to_owned())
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

/// Each agent is a state. The first may be named before the recording starts.
fn enter_agent(builder: &mut CallBuilder, agent: &str) {
    builder.call.flow_id.get_or_insert_with(|| agent.to_owned());
    builder.enter_state(agent, builder.now.max(CallMs(0)));
}

fn finish(mut builder: CallBuilder) -> Call {
    speech::add_barge_ins(&mut builder);
    if builder.call.tool_calls.last().is_some_and(|tool| tool.name == tools::END_CALL) {
        builder.call.end.get_or_insert_default().by = Some(Party::Agent);
    }
    builder.describe_recording(
        Some(Tap::Server),
        "Put the session's audio.ogg (see audio_recording_path), or the Cloud download's audio.oga, beside the export.",
    );
    builder.finish()
}
