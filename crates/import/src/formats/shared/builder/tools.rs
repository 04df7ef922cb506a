//! The tools that the agent had, and the pairing of each call with its result.

use std::collections::{HashMap, HashSet, VecDeque};

use earwitness_model::call::{ToolCall, ToolChange, ToolDeclaration, ToolOutcome};
use serde_json::Value;

use super::CallBuilder;
use crate::formats::shared::{embedded, failure, unquoted};

/// Finds a tool call's place in the call's list.
#[derive(Debug, Default)]
pub struct ToolIndex {
    by_id: HashMap<String, usize>,
    /// Oldest first. Calls that have ended are dropped when they reach the front.
    by_name: HashMap<String, VecDeque<usize>>,
    declared_names: HashSet<String>,
}

impl CallBuilder {
    /// Adds to the tools that the agent had at some point of the call.
    pub fn declare_tools(&mut self, tools: impl IntoIterator<Item = ToolDeclaration>) {
        let declared = self.call.declared_tools.get_or_insert_default();
        declared.extend(tools.into_iter().filter(|tool| self.tools.declared_names.insert(tool.name.clone())));
    }

    /// From now on, the agent has these tools and no others.
    pub fn replace_tools(&mut self, tools: Vec<ToolDeclaration>) {
        if self.call.tool_changes.last().is_none_or(|last| last.tools != tools) {
            self.declare_tools(tools.iter().cloned());
            self.call.tool_changes.push(ToolChange { at: self.now, tools });
        }
    }

    /// Starts a tool call now, unless one with this id is known: logs repeat them.
    pub fn start_tool(&mut self, id: Option<&str>, name: Option<&str>, arguments: &Value) -> Option<&mut ToolCall> {
        let place = self.call.tool_calls.len();
        let id = id.map_or_else(|| format!("tool-{}", place + 1), str::to_owned);
        if *self.tools.by_id.entry(id.clone()).or_insert(place) != place {
            return None;
        }
        let name = name.unwrap_or("unnamed").to_owned();
        self.tools.by_name.entry(name.clone()).or_default().push_back(place);
        let arguments = (!arguments.is_null()).then(|| embedded(arguments));
        self.call.tool_calls.push(ToolCall { id, name, arguments, started: self.now, ..ToolCall::default() });
        self.call.tool_calls.last_mut()
    }

    /// Ends a tool call now, unless it has ended. It failed if the platform says so or its answer does.
    /// A result with no id belongs to the oldest running call of that `name`, and with no name to the latest call.
    pub fn end_tool(
        &mut self,
        id: Option<&str>,
        name: Option<&str>,
        result: &Value,
        failed: bool,
    ) -> Option<&mut ToolCall> {
        let place = match (id, name) {
            (Some(id), _) => self.tools.by_id.get(id).copied(),
            (None, Some(name)) => self.oldest_running(name),
            (None, None) => self.call.tool_calls.len().checked_sub(1),
        };
        if place.is_none() {
            self.leave_out("the tool result", "its call is not in the log");
        }
        let tool = self.call.tool_calls.get_mut(place?).filter(|tool| tool.ended.is_none())?;
        let result = embedded(&unquoted(result));
        let failure = failure(&result);
        tool.outcome = if failed || failure.is_some() { ToolOutcome::Error } else { ToolOutcome::Ok };
        tool.code = failure.and_then(|failure| failure.code);
        tool.result = (!result.is_null()).then_some(result);
        tool.ended = Some(self.now.max(tool.started));
        Some(tool)
    }

    /// Ends a tool call that was stopped while it ran, so that nobody knows what it did.
    pub fn cancel_tool(&mut self, id: Option<&str>) {
        if let Some(tool) = self.end_tool(id, None, &Value::Null, false) {
            tool.outcome = ToolOutcome::Unknown;
            tool.code = Some("cancelled".to_owned());
        }
    }

    fn oldest_running(&mut self, name: &str) -> Option<usize> {
        let places = self.tools.by_name.get_mut(name)?;
        while self.call.tool_calls.get(*places.front()?)?.ended.is_some() {
            places.pop_front();
        }
        places.front().copied()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::shared::testing::outcomes;

    #[test]
    fn results_without_ids_pair_by_name_and_then_by_order() {
        let mut builder = CallBuilder::default();
        for name in ["book", "book", "find"] {
            builder.start_tool(None, Some(name), &Value::Null);
        }
        builder.end_tool(None, Some("book"), &json!({"error": "full"}), false);
        builder.end_tool(None, Some("book"), &json!("Booked."), false);
        builder.end_tool(None, Some("pay"), &json!("Paid."), false);
        let call = builder.finish();
        assert_eq!(
            outcomes(&call),
            [("book", ToolOutcome::Error), ("book", ToolOutcome::Ok), ("find", ToolOutcome::Pending)]
        );
        assert_eq!(call.left_out[0].cause, "its call is not in the log");
    }

    #[test]
    fn a_result_loses_the_quotes_that_a_framework_put_around_it() {
        let mut builder = CallBuilder::default();
        builder.start_tool(Some("1"), Some("book"), &Value::Null);
        let tool = builder.end_tool(Some("1"), None, &json!("\"Error: no stock\""), false).unwrap();
        assert_eq!((tool.outcome, &tool.result), (ToolOutcome::Error, &Some(json!("Error: no stock"))));
    }
}
