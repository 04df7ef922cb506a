//! An assistant's tools, its calls to them, and how its transfers turned out.

use earwitness_model::call::{ToolDeclaration, ToolOutcome};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json, declarations};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// To another assistant.
    Handoff,
    /// To a phone number, or in older squads to another assistant.
    Transfer,
    OtherBuiltIn,
    Custom,
}

impl ToolKind {
    /// By the type that the assistant declares for `name`, else by Vapi's default names.
    pub fn of(name: &str, assistant: &Value) -> Self {
        let declared = assistant.list("model.tools").iter().find(|tool| tool.at("function.name") == name);
        Self::of_type(declared.and_then(|tool| tool.text("type")).unwrap_or(name))
    }

    fn of_type(kind: &str) -> Self {
        match kind {
            _ if kind == "handoff" || kind.starts_with("handoff_to_") => Self::Handoff,
            "transferCall" | "transfer_call" | "transfer_call_tool" => Self::Transfer,
            "endCall" | "end_call_tool" | "dtmf" | "voicemail" | "sipRequest" => Self::OtherBuiltIn,
            _ => Self::Custom,
        }
    }
}

pub fn read_calls(builder: &mut CallBuilder, message: &Value, assistant: &Value) {
    for call in message.list("tool_calls") {
        if let Some(tool) =
            builder.start_tool(call.text("id"), call.text("function.name"), call.at("function.arguments"))
        {
            tool.built_in = ToolKind::of(&tool.name, assistant) != ToolKind::Custom;
        }
    }
}

pub fn read_result(builder: &mut CallBuilder, message: &Value) {
    let has_error = message.at("error").is_object() || message.text("error").is_some();
    let result = message.at(if has_error { "error" } else { "result" });
    builder.end_tool(message.text("tool_call_id"), message.text("name"), result, has_error);
}

/// A transfer's result says only that it was begun. How it ended is listed apart, in the same order.
pub fn read_transfers(builder: &mut CallBuilder, record: &Value, assistant: &Value) {
    const FAILURES: [&str; 5] = ["cancelled", "failed", "busy", "no-answer", "voicemail"];
    let mut statuses: Vec<_> = record.list("artifact.transfers").iter().map(|one| one.text("status")).collect();
    let is_failed_transfer = |reason: &str| {
        reason.starts_with("call.forwarding.") || (reason.contains("error") && reason.contains("transfer"))
    };
    if statuses.is_empty() && record.text("ended_reason").is_some_and(is_failed_transfer) {
        statuses.push(Some("failed"));
    }
    let is_transfer = |name: &str| match ToolKind::of(name, assistant) {
        ToolKind::Custom => name.to_lowercase().contains("transfer"),
        kind => kind == ToolKind::Transfer,
    };
    // From the last, since an earlier call may have been refused before it became a transfer.
    let transfers = builder.call.tool_calls.iter_mut().rev().filter(|tool| is_transfer(&tool.name));
    for (tool, status) in transfers.zip(statuses.into_iter().rev()) {
        if let Some(status) = status.filter(|status| FAILURES.contains(status)) {
            tool.outcome = ToolOutcome::Error;
            tool.code = Some(status.to_owned());
            tool.ended = tool.ended.or(Some(tool.started));
        }
    }
}

/// The assistant's tools, if the export spells out every one that the model had.
pub fn declared(record: &Value, assistant: &Value) -> Option<Vec<ToolDeclaration>> {
    let model = Some(assistant.at("model")).filter(|model| model.is_object())?;
    let call = if record.has("call") { record.at("call") } else { record };
    if has_tools_elsewhere(call, model) {
        return None;
    }
    let reasoner = model.at("reasoner");
    let owners: Vec<_> = [model, reasoner].into_iter().chain(reasoner.list("skills")).collect();
    let tools: Vec<_> = owners.iter().flat_map(|owner| owner.list("tools")).collect();
    let mut references = owners.iter().copied().chain([call.at("assistant_overrides.model")]).flat_map(tool_ids);
    if references.any(|id| tools.iter().all(|tool| tool.at("id") != id)) {
        return None;
    }
    let mut declared = Vec::new();
    for tool in tools.into_iter().chain(model.list("functions")) {
        let kind = tool.text("type").unwrap_or("");
        let names = declarations_of(tool);
        if kind == "mcp" || (names.is_empty() && ToolKind::of_type(kind) == ToolKind::Custom) {
            return None;
        }
        declared.extend(names);
    }
    Some(declared)
}

fn has_tools_elsewhere(call: &Value, model: &Value) -> bool {
    ["squad", "squad_id", "workflow", "workflow_id"].iter().any(|key| call.has(key))
        || ["model.tools", "model.reasoner", "tools:append"].iter().any(|key| call.at("assistant_overrides").has(key))
        || ["knowledge_base", "knowledge_base_id"].iter().any(|key| model.has(key))
}

/// The ids of the saved tools that a model or a skill refers to.
fn tool_ids(owner: &Value) -> impl Iterator<Item = &Value> {
    owner.list("tool_ids").iter().chain(owner.list("tool_refs").iter().map(|pinned| pinned.at("tool_id")))
}

/// The model knows an `apiRequest` tool by its top-level name; its `function` is a placeholder.
fn declarations_of(tool: &Value) -> Vec<ToolDeclaration> {
    match tool.string("name").filter(|_| tool.at("type") == "apiRequest") {
        Some(name) => {
            let parameters = Some(tool.at("body")).filter(|schema| schema.is_object()).cloned();
            vec![ToolDeclaration { name, description: tool.string("description"), parameters, effect: None }]
        }
        None => declarations(tool),
    }
}
