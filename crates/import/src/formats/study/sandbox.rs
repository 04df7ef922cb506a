//! The sandbox's tool events, with the business state around each.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, ToolOutcome};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json};

pub fn read(builder: &mut CallBuilder, sandbox: &Value) {
    let initial = sandbox.at("initial_state.orders").as_object().into_iter().flatten();
    let mut orders: HashMap<&str, &Value> = initial.map(|(id, order)| (id.as_str(), order)).collect();
    for event in sandbox.list("events") {
        builder.advance_to(event.number("at_ms").and_then(CallMs::from_logged));
        builder.keep_raw("tool", event);
        builder.start_tool(None, event.text("tool"), event.at("arguments"));
        builder.now =
            builder.now + event.number("elapsed_ms").and_then(CallMs::from_logged).map_or(0, |elapsed| elapsed.0);
        let result = event.at("result");
        if result.is_null() {
            continue;
        }
        let Some(tool) = builder.end_tool(None, None, result, false) else { continue };
        if result.at("ok") == false {
            tool.outcome =
                if result.at("code") == "outcome_unknown" { ToolOutcome::Unknown } else { ToolOutcome::Blocked };
        }
        // Without snapshots, an order as this result shows it can still be set beside the last sight of it.
        let order = result.at("order");
        let last_seen = order.text("order_id").and_then(|id| orders.insert(id, order));
        let snapshots = (event.has("before") && event.has("after")).then(|| (event.at("before"), event.at("after")));
        if let Some((before, after)) = snapshots.or(last_seen.map(|before| (before, order))) {
            (tool.before, tool.after) = (Some(before.clone()), Some(after.clone()));
            // A replay is meant to change nothing.
            tool.changed = (!result.is_true("replayed")).then(|| differ(before, after));
        }
    }
}

/// An order's `version` counts writes, even one that sets what was there already.
fn differ(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(before), Value::Object(after)) => {
            before.len() != after.len()
                || before.iter().any(|(key, old)| key != "version" && after.get(key).is_none_or(|new| differ(old, new)))
        }
        _ => before != after,
    }
}
