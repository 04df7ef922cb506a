//! Function tools, which the client runs, and MCP tools, which the service runs itself.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, ToolDeclaration};
use serde_json::Value;

use super::kind;
use crate::formats::shared::{CallBuilder, Json, declarations};

#[derive(Default)]
pub struct Tools<'a> {
    of_session: Vec<ToolDeclaration>,
    /// Those that an MCP server listed or ran, or that one response was given.
    others: Vec<ToolDeclaration>,
    /// A response keeps the tools that it began with.
    is_responding: bool,
    has_changed: bool,
    /// When each MCP call's arguments were complete. The item that names it comes later.
    mcp_starts: HashMap<&'a str, CallMs>,
}

impl<'a> Tools<'a> {
    pub fn read(&mut self, builder: &mut CallBuilder, event: &'a Value) {
        match kind(event) {
            "session.created" | "session.started" | "session.start" | "session.updated" | "session.update" => {
                self.read_session(event.at("session").either(&["tools", "delegation.responses.tools"]));
            }
            "response.create" => self.add_others(declarations(event.at("response.tools"))),
            "response.created" => self.is_responding = true,
            "response.function_call_arguments.done" if event.has("name") => start_function(builder, event),
            "response.mcp_call_arguments.done" => {
                self.mcp_starts.extend(event.text("item_id").map(|id| (id, builder.now)));
            }
            "response.done" | "response.completed" | "response.failed" | "response.incomplete" => {
                event.list("response.output").iter().for_each(|item| self.read_item(builder, item, true));
                self.is_responding = false;
            }
            "response.output_item.done" => self.read_item(builder, event.at("item"), true),
            _ => self.read_item(builder, event.at("item"), false),
        }
        if self.has_changed && !self.is_responding {
            self.has_changed = false;
            builder.replace_tools([self.of_session.as_slice(), &self.others].concat());
        }
    }

    /// A session is created with no tools, so a first empty list says nothing of what the client then set.
    fn read_session(&mut self, tools: &Value) {
        let declared = declarations(tools);
        if tools.is_array() && declared != self.of_session {
            self.of_session = declared;
            self.has_changed = true;
        }
    }

    fn add_others(&mut self, tools: Vec<ToolDeclaration>) {
        for tool in tools {
            if self.others.iter().all(|known| known.name != tool.name) {
                self.others.push(tool);
                self.has_changed = true;
            }
        }
    }

    /// `is_generated` says that the model has finished the item, which is not so when it is first announced.
    fn read_item(&mut self, builder: &mut CallBuilder, item: &Value, is_generated: bool) {
        match item.text("type") {
            Some("function_call") if is_generated && item.at("status") != "incomplete" => start_function(builder, item),
            Some("function_call_output") => {
                builder.end_tool(item.text("call_id"), None, item.at("output"), false);
            }
            Some("mcp_list_tools") => self.add_others(declarations(item.at("tools"))),
            Some("mcp_call") if is_generated || item.has("output") || item.has("error") => {
                self.read_mcp_call(builder, item);
            }
            _ => {}
        }
    }

    fn read_mcp_call(&mut self, builder: &mut CallBuilder, item: &Value) {
        let id = item.text("id");
        if let Some(tool) = builder.start_tool(id, item.text("name"), item.at("arguments")) {
            tool.started = id.and_then(|id| self.mcp_starts.get(id)).copied().unwrap_or(tool.started);
            // The service runs only tools that their server lists, whether or not the log has that list.
            let listed = ToolDeclaration { name: tool.name.clone(), ..ToolDeclaration::default() };
            if let Some(change) = builder.call.tool_changes.last_mut()
                && change.tools.iter().all(|known| known.name != listed.name)
            {
                change.tools.push(listed.clone());
                self.add_others(vec![listed]);
            }
        }
        if item.has("output") || item.has("error") {
            builder.end_tool(id, None, item.either(&["error", "output"]), item.has("error"));
        }
    }
}

fn start_function(builder: &mut CallBuilder, call: &Value) {
    builder.start_tool(call.text("call_id"), call.text("name"), call.at("arguments"));
}
