//! Calls of tools and their results in a list of messages or events.
//!
//! The makers differ in their keys and not in what they say. `OpenAI` lists calls under `tool_calls` or as
//! `function_call` items, Anthropic has `tool_use` blocks, and Gemini `functionCall` parts. A result is a message in the
//! role `tool`, a `tool_result` block or a `functionResponse` part.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, ToolCall};
use earwitness_model::left_out::LeftOut;
use earwitness_model::text::{name_words, plain};
use serde_json::Value;

use super::WrittenTurn;
use super::record::Fields;
use crate::formats::CallBuilder;

// Each list of keys is best first, in lower case without punctuation.
const KIND_KEYS: [&str; 7] = ["type", "role", "event", "eventtype", "messagetype", "kind", "speaker"];
const NAME_KEYS: [&str; 5] = ["toolname", "functionname", "name", "tool", "function"];
const ID_KEYS: [&str; 4] = ["toolcallid", "tooluseid", "invocationid", "id"];
const ARGUMENT_KEYS: [&str; 6] = ["arguments", "args", "input", "parameters", "params", "text"];
const RESULT_KEYS: [&str; 3] = ["result", "response", "output"];
/// Keys whose items are calls, whose items are results, and whose items say which they are.
const CALL_LISTS: [&str; 6] = ["toolcalls", "toolcall", "functioncalls", "functioncall", "tooluse", "functions"];
const RESULT_LISTS: [&str; 5] = ["functionresponse", "functionresponses", "toolresult", "toolresults", "toolresponses"];
const PART_LISTS: [&str; 2] = ["content", "parts"];
const RESULT_WORDS: [&str; 9] =
    ["result", "results", "response", "output", "end", "done", "completed", "finished", "error"];

#[derive(Clone, Debug, PartialEq)]
pub enum ToolStep {
    Call { id: Option<String>, name: String, arguments: Value },
    Result { id: Option<String>, name: Option<String>, body: Value, has_failed: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Call,
    Result,
}

/// Whether the entry as a whole is about a tool, so that its text is not speech.
pub fn is_about_a_tool(fields: &Fields) -> bool {
    kind_of(fields).is_some()
}

fn kind_of(fields: &Fields) -> Option<Kind> {
    KIND_KEYS.iter().find_map(|&key| {
        let words = name_words(fields.get(key)?.as_str()?);
        let tool_at = words.iter().position(|word| ["tool", "tools", "function"].contains(&word.as_str()))?;
        let says_result = words[tool_at..].iter().any(|word| RESULT_WORDS.contains(&word.as_str()));
        // A message in the role `tool` is the tool's answer, unless it has the arguments too.
        let is_answer =
            words.len() == 1 && fields.first(&ARGUMENT_KEYS[..5]).is_none() && fields.get("function").is_none();
        Some(if says_result || is_answer { Kind::Result } else { Kind::Call })
    })
}

pub fn steps_in(fields: &Fields) -> Vec<ToolStep> {
    steps_of_kind(fields, kind_of(fields))
}

/// Puts the calls that `object` lists beside its `turns` among them, by their times or their turns' numbers. Returns
/// whether any has neither.
pub fn add_listed_beside(object: &Fields, turns: &mut Vec<WrittenTurn>) -> bool {
    let listed = object.first(&["toolcalls", "functioncalls", "toolsused", "toolscalled"]).and_then(Value::as_array);
    let are_numbered = turns.iter().any(|turn| turn.number.is_some());
    let mut placed = Vec::new();
    for entry in listed.into_iter().flatten().map(Fields::of) {
        let by_time = entry.times().0.filter(|_| turns.iter().any(|turn| turn.start.is_some())).map(|at| {
            turns
                .iter()
                .position(|turn| turn.start.is_some_and(|start| start.number() >= at.number()))
                .unwrap_or(turns.len())
        });
        // A tool runs before the reply of its turn.
        let by_number = entry.turn_number().and_then(|number| {
            let counted = (number as usize).saturating_sub(1).min(turns.len());
            if are_numbered { turns.iter().rposition(|turn| turn.number == Some(number)) } else { Some(counted) }
        });
        placed.push(by_time.or(by_number).zip(Some(own_steps(&entry, Kind::Call)).filter(|steps| !steps.is_empty())));
    }
    let has_unplaced = placed.contains(&None);
    placed.sort_by_key(|it| it.as_ref().map(|(at, _)| *at));
    for (at, tool_steps) in placed.into_iter().rev().flatten() {
        turns.insert(at, WrittenTurn { tool_steps, ..WrittenTurn::default() });
    }
    has_unplaced
}

fn steps_of_kind(fields: &Fields, kind: Option<Kind>) -> Vec<ToolStep> {
    let items = |keys: &[&str], kind: Option<Kind>| -> Vec<ToolStep> {
        let lists = keys.iter().filter_map(|key| fields.get(key));
        let items = lists.flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
        let steps = |item: Fields| steps_of_kind(&item, kind.or_else(|| kind_of(&item)));
        items.filter(|item| item.is_object()).map(Fields::of).flat_map(steps).collect()
    };
    // Under `functions`, a request to a model declares them and only an entry about a tool calls them.
    let call_lists = &CALL_LISTS[..CALL_LISTS.len() - usize::from(kind.is_none())];
    let listed = [items(call_lists, Some(Kind::Call)), items(&RESULT_LISTS, Some(Kind::Result))].concat();
    let is_wrapper = fields.first(&PART_LISTS).is_some_and(Value::is_object) && kind.is_none();
    let inner = if is_wrapper { items(&PART_LISTS[1..], None) } else { items(&PART_LISTS, None) };
    match kind {
        Some(kind) if listed.is_empty() && inner.is_empty() => own_steps(fields, kind),
        _ => [inner, listed].concat(),
    }
}

fn own_steps(fields: &Fields, kind: Kind) -> Vec<ToolStep> {
    let function = fields.get("function").filter(|it| it.is_object()).map(Fields::of);
    let described = function.as_ref().unwrap_or(fields);
    let name = described.scalar(&NAME_KEYS);
    // In a home-made log, `call_id` is the phone call's.
    let is_response_item = fields.scalar(&["type"]).is_some_and(|it| it.starts_with("function_call"));
    let id = fields.scalar(&["callid"]).filter(|_| is_response_item).or_else(|| fields.scalar(&ID_KEYS));
    let error = fields.first(&["errordetails", "error"]).filter(|it| **it != false && **it != "");
    let says = |key: &str, wanted: Value| fields.get(key) == Some(&wanted);
    let has_failed = error.is_some()
        || says("iserror", true.into())
        || says("success", false.into())
        || says("ok", false.into())
        || ["error", "failed"].into_iter().any(|status| says("status", status.into()));
    let result = |body: Option<&Value>| {
        let body = body.or(error).map(unwrapped).unwrap_or_default();
        ToolStep::Result { id: id.clone(), name: name.clone(), body, has_failed }
    };
    let answer = fields.first(&RESULT_KEYS);
    match (kind, name.clone()) {
        (Kind::Result, _) => vec![result(answer.or_else(|| fields.first(&["content", "text", "message"])))],
        (Kind::Call, Some(name)) => {
            let arguments = described.first(&ARGUMENT_KEYS).cloned().unwrap_or_default();
            let is_answered = answer.is_some() || has_failed;
            [ToolStep::Call { id: id.clone(), name, arguments }]
                .into_iter()
                .chain(is_answered.then(|| result(answer)))
                .collect()
        }
        (Kind::Call, None) => Vec::new(),
    }
}

/// Without the blocks that a model's API wants around a tool's answer.
fn unwrapped(body: &Value) -> Value {
    let inside = |block: &Value| ["text", "json"].iter().find_map(|key| block.get(key)).map(plain);
    let texts: Option<Vec<String>> = body.as_array().and_then(|blocks| blocks.iter().map(inside).collect());
    texts.filter(|texts| !texts.is_empty()).map_or_else(|| body.clone(), |texts| texts.join("\n").into())
}

/// Joins each call to its result. A step's index stands for its time. The second list is the results that have no call.
pub fn tool_calls(steps: Vec<ToolStep>) -> (Vec<ToolCall>, Vec<LeftOut>) {
    let mut builder = CallBuilder::default();
    // A model may use an id again in a later turn. This is the id that each running call has here, by its logged one.
    let mut running: HashMap<String, String> = HashMap::new();
    for (step, index) in steps.into_iter().zip(0..) {
        builder.now = CallMs(index);
        match step {
            ToolStep::Call { id: Some(id), .. } if running.contains_key(&id) => {}
            ToolStep::Call { id, name, arguments } => {
                let started = builder.start_tool(id.as_deref(), Some(&name), &arguments).map(|tool| tool.id.clone());
                let started = started.or_else(|| Some(builder.start_tool(None, Some(&name), &arguments)?.id.clone()));
                running.extend(id.zip(started));
            }
            ToolStep::Result { id, name, body, has_failed } => {
                let id = id.and_then(|id| running.remove(&id));
                let is_its_call =
                    |tool: &ToolCall| tool.ended.is_none() && name.as_ref().is_none_or(|it| *it == tool.name);
                let id = id.or_else(|| Some(builder.call.tool_calls.iter().find(|it| is_its_call(it))?.id.clone()));
                // Some logs have one entry for a tool, which is written when it has answered.
                let id =
                    id.or_else(|| Some(builder.start_tool(None, Some(name.as_deref()?), &Value::Null)?.id.clone()));
                builder.end_tool(Some(id.as_deref().unwrap_or_default()), None, &body, has_failed);
            }
        }
    }
    let untimed = |tool| ToolCall { is_untimed: true, ..tool };
    (builder.call.tool_calls.into_iter().map(untimed).collect(), builder.call.left_out)
}
