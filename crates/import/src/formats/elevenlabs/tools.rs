//! A row's tool calls and results. Workflow moves are logged as tools, with the real tools nested inside them.

use earwitness_model::call::{SignalKind, ToolOutcome};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json, seconds};

pub fn read(builder: &mut CallBuilder, requests: &[Value], results: &[Value]) {
    for request in requests.iter().filter(|request| request.at("type") != "workflow") {
        if let Some(tool) =
            builder.start_tool(request.text("request_id"), request.text("tool_name"), request.at("params_as_json"))
        {
            tool.built_in = request.at("type") == "system";
        }
    }
    for result in results {
        if result.at("type") == "workflow" {
            read_steps(builder, result.list("result.steps"));
        } else {
            read_result(builder, result);
        }
    }
}

fn read_steps(builder: &mut CallBuilder, steps: &[Value]) {
    for step in steps {
        if let Some(node) = step.text("target_node_id") {
            builder.enter_state(node, builder.now);
        }
        read(builder, step.list("requests"), step.list("results"));
    }
}

fn read_result(builder: &mut CallBuilder, result: &Value) {
    let body = ["result_value", "raw_error_message"]
        .iter()
        .find(|key| result.text(key).is_some())
        .map_or(result.at("result"), |key| result.at(key));
    let id = result.text("request_id");
    // The caller spoke and the platform stopped waiting. It calls that an error, but the request may have gone through.
    if body.as_str().is_some_and(|text| text.starts_with("Tool execution was abandoned")) {
        return builder.cancel_tool(id);
    }
    if let Some(tool) = builder.end_tool(id, result.text("tool_name"), body, result.is_true("is_error")) {
        // Rows are stamped in whole seconds; the latency is exact.
        let latency = seconds(result.number("tool_latency_secs")).filter(|latency| latency.0 > 0);
        tool.ended = latency.map(|latency| tool.started + latency.0).or(tool.ended);
        tool.code = tool.code.take().or(result.string("error_type"));
        if result.is_true("is_blocked") {
            tool.outcome = ToolOutcome::Blocked;
        }
    }
    if matches!(result.text("result.result_type"), Some(kind) if kind.starts_with("transfer_to_number") && kind.ends_with("success"))
    {
        builder.add_signal(SignalKind::Transfer, builder.now, result.text("result.reason"));
    }
}
