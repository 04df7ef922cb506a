//! Lines and tool calls as rows of the page.

use earwitness_model::call::{CallMs, Speaker, ToolOutcome};
use earwitness_model::text::{capitalised, duration, length, plain, printable, word};
use maud::{Markup, html};
use serde_json::Value;

use super::lines::Line;
use crate::report::ToolReport;

/// A longer value is cut, since one result can be larger than all the rest of the page.
const LONGEST_VALUE: usize = 600;
const MOST_FIELDS: usize = 30;
/// A caller does not notice a quicker tool.
const LEAST_SHOWN_TOOL_MS: i64 = 500;

/// Call text without the characters that could reorder the text around it.
pub fn safe(text: &str) -> String {
    printable(text).into_owned()
}

/// `1:02`. A reader has no use for tenths.
pub fn time(at: CallMs) -> String {
    length(at.0.max(0))
}

/// In order of time. `plays` says whether the page has the whole of a line's audio.
pub fn rows(lines: &[&Line], tools: &[&ToolReport], plays: impl Fn(&Line) -> bool) -> Markup {
    let mut rows: Vec<(CallMs, Markup)> =
        lines.iter().map(|line| (line.span.start, spoken(line, plays(line)))).collect();
    rows.extend(tools.iter().map(|tool| (tool.started_ms, called(tool))));
    rows.sort_by_key(|(at, _)| *at);
    html! { @if !rows.is_empty() { ol.words { @for (_, row) in rows { (row) } } } }
}

fn spoken(line: &Line, plays: bool) -> Markup {
    let speaker = line.speaker.map_or("someone".to_owned(), |speaker| word(&speaker));
    let unsaid = html! { @if let Some(unsaid) = &line.unsaid { del { (safe(unsaid)) } " " span.tag.lost { "never heard" } " " } };
    let is_untranscribed = line.said.is_none() && line.unsaid.is_none();
    html! {
        li.turn data-speaker=(speaker) data-from-ms=[plays.then_some(line.span.start.0)] data-to-ms=[plays.then_some(line.span.end.0)] {
            span.when { time { (time(line.span.start)) } }
            b class=(speaker) { (capitalised(&speaker)) }
            span.text dir="auto" {
                @if let Some(ms) = line.wait_ms { span.tag.wait { "after " (duration(ms)) } " " }
                @if line.lost_its_start { (unsaid) }
                @if let Some(said) = &line.said { span.said { (safe(said)) } " " }
                @if !line.lost_its_start { (unsaid) }
                @if is_untranscribed { span.note { "Speaks for " (duration(line.span.len_ms())) ", with no transcript." } }
                @if line.is_recognised { span.tag { "recognised from the recording" } }
                @if line.is_in_doubt && line.speaker == Some(Speaker::Agent) { span.tag { "may not have been heard in full" } }
            }
        }
    }
}

fn called(tool: &ToolReport) -> Markup {
    let outcome = match tool.outcome {
        ToolOutcome::Ok => "succeeded",
        ToolOutcome::Blocked => "was refused",
        ToolOutcome::Error => "failed",
        ToolOutcome::Unrouted => "was never run",
        ToolOutcome::Unknown => "lost its response",
        ToolOutcome::Pending => "has no logged result",
    };
    let took_ms = tool.ended_ms.map(|end| end - tool.started_ms).filter(|&ms| ms >= LEAST_SHOWN_TOOL_MS);
    let title = html! {
        code { (safe(&tool.name)) } " " span.failed[tool.outcome != ToolOutcome::Ok] { (outcome) }
        @if let Some(ms) = took_ms { " in " (duration(ms)) }
    };
    let values = html! { (fields("Given", tool.arguments.as_ref())) (fields("Returned", tool.result.as_ref())) };
    html! {
        li.tool {
            span.when { time { (time(tool.started_ms)) } }
            b { "Tool" }
            @if values.0.is_empty() { span.text { (title) } } @else { details.text { summary { (title) } (values) } }
        }
    }
}

fn fields(heading: &str, value: Option<&Value>) -> Markup {
    html! {
        @match value {
            None | Some(Value::Null) => {},
            Some(Value::Object(object)) => @if !object.is_empty() {
                p.label { (heading) }
                dl.values {
                    @for (key, field) in object.iter().take(MOST_FIELDS) { dt { (safe(key)) } dd { (shortened(field)) } }
                    @if object.len() > MOST_FIELDS { dt { (object.len() - MOST_FIELDS) " more" } dd {} }
                }
            },
            Some(value) => { p.label { (heading) } p.values { (shortened(value)) } },
        }
    }
}

fn shortened(value: &Value) -> String {
    let text = safe(&plain(value));
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}
