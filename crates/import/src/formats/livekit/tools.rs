//! Tool calls and their results.
//!
//! A tool that reports progress answers the model at once with a progress text. Each later update, and then its
//! result, is logged as if it were another call, with `_update_<n>` or `_final` after the first call's id.

use std::collections::HashSet;

use earwitness_model::call::{ToolDeclaration, ToolOutcome};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json, unquoted};

pub const END_CALL: &str = "end_call";
const FINAL_SUFFIX: &str = "_final";

/// LiveKit logs only the names of an agent's tools.
pub fn declarations<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<ToolDeclaration> {
    names.into_iter().map(|name| ToolDeclaration { name: name.to_owned(), ..ToolDeclaration::default() }).collect()
}

/// The id of the call that an update or a final result belongs to.
fn first_call_id(id: &str) -> Option<&str> {
    let update = || id.rsplit_once("_update_").filter(|(_, step)| step.parse::<u32>().is_ok()).map(|(first, _)| first);
    id.strip_suffix(FINAL_SUFFIX).or_else(update)
}

/// What the whole log says of its tool calls, which their first outputs do not.
#[derive(Default)]
pub struct ToolReader<'a> {
    reporting_progress: HashSet<&'a str>,
    cancelled: HashSet<&'a str>,
}

impl<'a> ToolReader<'a> {
    pub fn new(items: &[&'a Value], events: &'a [Value]) -> Self {
        let mut reader = Self::default();
        let ids: HashSet<_> = items.iter().filter_map(|item| item.text("call_id")).collect();
        let followed_up = ids.iter().filter_map(|id| first_call_id(id)).filter(|first| ids.contains(first));
        reader.reporting_progress.extend(followed_up);
        let non_blocking = items.iter().filter(|item| item.is_true("extra.__livekit_agents_tool_non_blocking"));
        let flagged_ids = non_blocking.filter_map(|item| item.text("call_id"));
        reader.reporting_progress.extend(flagged_ids.map(|id| first_call_id(id).unwrap_or(id)));
        for update in events.iter().map(|event| event.at("update")) {
            match update.text("type") {
                Some("tool_call_updated") => reader.reporting_progress.extend(update.text("call_id")),
                Some("tool_call_ended") if update.at("status") == "cancelled" => {
                    reader.cancelled.extend(update.text("call_id"));
                }
                _ => {}
            }
        }
        reader
    }

    /// Whether `id` only carries an update or the result of an earlier call.
    pub fn is_follow_up(&self, id: Option<&str>) -> bool {
        id.and_then(first_call_id).is_some_and(|first| self.reporting_progress.contains(first))
    }

    pub fn read_call(&self, builder: &mut CallBuilder, call: &Value) {
        let id = call.text("call_id");
        if !self.is_follow_up(id) {
            start(builder, id, call.text("name"), call.either(&["arguments", "args"]));
        }
    }

    pub fn read_output(&self, builder: &mut CallBuilder, output: &Value) {
        let id = match output.text("call_id") {
            Some(id) if self.reporting_progress.contains(id) => return,
            Some(id) if self.is_follow_up(Some(id)) => {
                let Some(first) = id.strip_suffix(FINAL_SUFFIX) else { return };
                Some(first)
            }
            id => id,
        };
        if id.is_some_and(|id| self.cancelled.contains(id)) {
            builder.cancel_tool(id);
        } else {
            end(builder, id, output.text("name"), output.at("output"), output.is_true("is_error"));
        }
    }
}

pub fn start(builder: &mut CallBuilder, id: Option<&str>, name: Option<&str>, arguments: &Value) {
    if let Some(tool) = builder.start_tool(id, name, arguments) {
        tool.built_in = tool.name == END_CALL || tool.name.starts_with("lk_agents_");
    }
}

/// Ends a call with `output`, which may be the framework's own word that the tool is still running or never ran.
pub fn end(builder: &mut CallBuilder, id: Option<&str>, name: Option<&str>, output: &Value, failed: bool) {
    let bare = unquoted(output);
    let text = bare.as_str().unwrap_or("");
    if text.starts_with("The tool `") && text.contains("The task is still running") {
        return;
    }
    let Some(tool) = builder.end_tool(id, name, output, failed) else { return };
    if failed && text.starts_with("Unknown function") {
        tool.outcome = ToolOutcome::Unrouted;
    } else if text.starts_with("Same tool `") && text.contains("is already running") {
        tool.outcome = ToolOutcome::Blocked;
    }
}
