//! Tells a tool that only moves the flow on from one that does the work and then moves it on.

use earwitness_model::call::{Call, Effect, State, ToolCall};
use serde_json::Value;

use super::contents::decoded;
use super::tool::{EffectSource, Purpose, Tool};

/// A state that is entered this soon after a result was entered because of it.
const HANDOFF_MS: i64 = 1500;

/// Every call of it returned nothing and led straight to another state. A tool may save something from the agent's
/// memory in just that way, so one that is named as a write is left as one, unless that state has the tool for the work.
pub fn only_moves_the_flow(tool: &Tool, all: &[Tool], call: &Call) -> bool {
    let does_its_work = |name: &str| {
        let is_same_work = |it: &Tool| it.may_write() && !it.meaning.actions.is_disjoint(&tool.meaning.actions);
        name != tool.name && all.iter().any(|it| it.name == name && is_same_work(it))
    };
    let is_a_step = |own: &ToolCall| {
        let next = state_after(own, call);
        let is_empty_handed = holds_no_data(own.arguments.as_ref()) && holds_no_data(own.result.as_ref());
        let mut next_tools = next.into_iter().flat_map(|state| state.tools.iter().flatten());
        let may_save = tool.effect == Effect::Write
            && tool.opens_with_verb
            && !(is_empty_handed && next_tools.any(|next| does_its_work(&next.name)));
        (own.hands_off || (next.is_some() && is_empty_handed)) && !may_save
    };
    let is_declared_write = tool.effect == Effect::Write && tool.source != EffectSource::Name;
    tool.purpose == Purpose::Business
        && !is_declared_write
        && !tool.calls.is_empty()
        && tool.calls.iter().all(|&index| is_a_step(&call.tool_calls[index]))
}

fn state_after<'a>(tool_call: &ToolCall, call: &'a Call) -> Option<&'a State> {
    let state = &call.states[call.state_at(tool_call.span().end + HANDOFF_MS)?];
    (state.entered >= tool_call.started).then_some(state)
}

/// Nothing, or only a status word.
fn holds_no_data(value: Option<&Value>) -> bool {
    match value.map(decoded).as_deref() {
        None | Some(Value::Null) => true,
        Some(Value::Object(fields)) => fields.keys().all(|key| key == "status"),
        Some(_) => false,
    }
}
