//! A tool call in a line: what it was given, and what came of it.

use earwitness_model::call::ToolOutcome;
use earwitness_model::text::{duration, plain};
use serde_json::Value;

use super::{Kind, Piece};
use crate::report::ToolReport;
use crate::report::text::Detail;

/// In characters. About two lines of a terminal and one, so that the tools do not crowd out the talk.
const LONGEST_ARGUMENTS: usize = 160;
const LONGEST_RESULT: usize = 80;

pub fn pieces(tool: &ToolReport, detail: Detail) -> Vec<Piece> {
    let (outcome, kind) = match tool.outcome {
        ToolOutcome::Ok => ("ok", Kind::Aside),
        ToolOutcome::Blocked => ("blocked", Kind::Doubt),
        ToolOutcome::Error => ("failed", Kind::Failure),
        ToolOutcome::Unrouted => ("never run", Kind::Failure),
        ToolOutcome::Unknown => ("response lost", Kind::Doubt),
        ToolOutcome::Pending => ("no result logged", Kind::Aside),
    };
    let brief = |value: &Option<Value>, longest: usize| {
        let text = value.as_ref().map(fields).unwrap_or_default();
        if detail == Detail::Full { text } else { shortened(text, longest) }
    };
    let took_ms = tool.ended_ms.map(|end| end - tool.started_ms).filter(|&ms| ms > 0);
    let result = Some(brief(&tool.result, LONGEST_RESULT)).filter(|result| !result.is_empty());
    let sequel = [
        tool.code.as_ref().map(|code| format!(" ({code})")),
        took_ms.map(|ms| format!(" after {}", duration(ms))),
        result.map(|result| format!(": {result}")),
    ];
    vec![
        Kind::Plain.of(&tool.name),
        Kind::Aside.of(format!("({}) -> ", brief(&tool.arguments, LONGEST_ARGUMENTS))),
        kind.of(outcome),
        Kind::Aside.of(sequel.into_iter().flatten().collect::<String>()),
    ]
}

/// An object without its braces and quotes, which only hinder a reader.
pub fn fields(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Object(object) => {
            object.iter().map(|(key, field)| format!("{key}={}", plain(field))).collect::<Vec<_>>().join(", ")
        }
        _ => plain(value),
    }
}

fn shortened(text: String, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((cut, _)) => format!("{}...", text[..cut].trim_end()),
        None => text,
    }
}
