//! What was said and which tools were called in a stretch of the call, in order.

use earwitness_model::call::{CallMs, Span, Speaker, ToolOutcome};
use earwitness_model::text::{clock, duration, plain, printable, word};
use maud::{Markup, html};
use serde_json::Value;

use crate::report::{Report, ToolReport, TurnReport};

/// A longer value is cut, since one result can be larger than all the rest of the page.
const LONGEST_VALUE: usize = 600;
const MOST_FIELDS: usize = 30;
/// A shorter wait is an ordinary pause.
const LEAST_SHOWN_WAIT_MS: i64 = 2000;

/// Call text without the characters that could reorder the text around it.
pub fn safe(text: &str) -> String {
    printable(text).into_owned()
}

pub fn of(report: &Report, span: Span) -> Markup {
    let turns = report.turns.iter().filter(|turn| turn.start_ms < span.end && turn.end_ms > span.start);
    let tools = report.tool_calls.iter().filter(|tool| span.contains(tool.started_ms));
    let mut rows: Vec<(CallMs, Markup)> = turns.map(|turn| (turn.start_ms, spoken(turn, report))).collect();
    rows.extend(tools.map(|tool| (tool.started_ms, called(tool))));
    rows.sort_by_key(|(at, _)| *at);
    html! { ol.words { @for (_, row) in rows { (row) } } }
}

fn spoken(turn: &TurnReport, report: &Report) -> Markup {
    let speaker = turn.speaker.map_or("someone".to_owned(), |speaker| word(&speaker));
    let is_its_reply = |start_ms: CallMs| (start_ms - turn.start_ms).abs() < LEAST_SHOWN_WAIT_MS / 2;
    let reply =
        report.replies.iter().find(|reply| is_its_reply(reply.start_ms) && turn.speaker == Some(Speaker::Agent));
    let wait_ms = reply.and_then(|reply| reply.wait_ms).filter(|&ms| ms >= LEAST_SHOWN_WAIT_MS);
    html! {
        li.turn data-speaker=(speaker) data-at-ms=(turn.start_ms.0) {
            time { (clock(turn.start_ms)) }
            b class=(speaker) { (speaker) }
            span {
                @if let Some(ms) = wait_ms { span.wait { "after " (duration(ms)) } " " }
                @match &turn.text {
                    Some(text) => (safe(text)),
                    None if turn.unsaid.is_some() => {},
                    None => i { "speaks for " (duration(turn.end_ms - turn.start_ms)) ", with no transcript" },
                }
                @if let Some(unsaid) = &turn.unsaid { " " i { "(unsaid: " del { (safe(unsaid)) } ")" } }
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
    html! {
        li.tool {
            time { (clock(tool.started_ms)) }
            b { "tool" }
            details {
                summary {
                    code { (safe(&tool.name)) } " " (outcome)
                    @if let Some(end) = tool.ended_ms { " in " (duration(end - tool.started_ms)) }
                }
                (fields("Given", tool.arguments.as_ref()))
                (fields("Returned", tool.result.as_ref()))
            }
        }
    }
}

fn fields(heading: &str, value: Option<&Value>) -> Markup {
    html! {
        @if let Some(value) = value {
            h4 { (heading) }
            @match value.as_object() {
                Some(object) => dl {
                    @for (key, field) in object.iter().take(MOST_FIELDS) { dt { (safe(key)) } dd { (shortened(field)) } }
                    @if object.len() > MOST_FIELDS { dt { (object.len() - MOST_FIELDS) " more" } dd {} }
                },
                None => p { (shortened(value)) },
            }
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
