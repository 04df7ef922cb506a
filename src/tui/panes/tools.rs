//! What the agent attempted, what changed and what it claimed, in one list.

use ratatui::text::Line;
use serde_json::Value;

use super::EntryContext;
use crate::call::{Effect, ToolOutcome};
use crate::evidence::actions::Truth;
use crate::text::{clock, duration, plain, quote, word};
use crate::tui::theme::{BAD, DOUBT, FAINT, GOOD, NOTE, PLAIN, paragraph, text};
use crate::tui::view::View;

const MOST_CHANGES: usize = 40;

pub fn preamble(view: &View, width: usize) -> Vec<Line<'static>> {
    let (evidence, never_called) = (view.evidence(), &view.evidence().actions.never_called);
    let Some(declared) = &evidence.call.declared_tools else {
        return if evidence.call.tool_calls.is_empty() {
            paragraph("The log has no tools.", width, FAINT)
        } else {
            Vec::new()
        };
    };
    // The tool that a finding names goes first, so that it is not the one cut off.
    let is_named =
        |name: &&String| view.diagnosis().findings.iter().any(|finding| finding.tool.as_ref() == Some(*name));
    let (named, others): (Vec<_>, Vec<_>) = never_called.iter().partition(is_named);
    let mut line = Line::from(text(
        format!(
            "{} declared{}",
            declared.len(),
            if never_called.is_empty() { ", all called" } else { ", never called:" }
        ),
        FAINT,
    ));
    line.extend(
        named
            .iter()
            .map(|name| text(format!(" {name}"), DOUBT))
            .chain(others.iter().map(|name| text(format!(" {name}"), FAINT))),
    );
    vec![line]
}

pub fn call_entry(context: EntryContext, index: usize) -> Line<'static> {
    let evidence = context.view.evidence();
    let (tool, usage) = (&evidence.call.tool_calls[index], &evidence.actions.uses[index]);
    let (outcome, style) = match tool.outcome {
        ToolOutcome::Ok => ("ok", GOOD),
        ToolOutcome::Blocked => ("blocked", DOUBT),
        ToolOutcome::Error => ("error", BAD),
        ToolOutcome::Unrouted => ("unrouted", BAD),
        ToolOutcome::Unknown => ("response lost", DOUBT),
        ToolOutcome::Pending => ("no result logged", FAINT),
    };
    let changed = tool.changed_state();
    let sequel = match (usage.settled_by, changed) {
        (Some(later), _) => {
            let verb = if evidence.actions.uses[later].effect == Effect::Write { "saved" } else { "settled" };
            text(format!(" → {verb} at {}", clock(evidence.call.tool_calls[later].started)), GOOD)
        }
        (None, Some(false)) if usage.effect == Effect::Write && tool.outcome == ToolOutcome::Ok => {
            text(", changed nothing", NOTE)
        }
        (None, Some(true)) if tool.outcome != ToolOutcome::Ok => text(", but it was saved", NOTE),
        _ => text(tool.ended.map(|_| format!(" {}", duration(tool.span().len_ms()))).unwrap_or_default(), FAINT),
    };
    vec![context.time(tool.started), text(&tool.name, context.name), text(format!("  {outcome}"), style), sequel].into()
}

pub fn call_details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let evidence = view.evidence();
    let (tool, usage) = (&evidence.call.tool_calls[index], &evidence.actions.uses[index]);
    let mut changes = Vec::new();
    if let Some((before, after)) = tool.before.as_ref().zip(tool.after.as_ref()) {
        diff("", Some(before), Some(after), &mut changes);
    }
    let took = tool.ended.map(|_| format!(" It took {}.", duration(tool.span().len_ms()))).unwrap_or_default();
    let kind = format!("A {}, by its {}.{took}", word(&usage.effect), word(&usage.effect_source));
    let fields = [
        ("code", tool.code.clone()),
        ("args", tool.arguments.as_ref().map(fields)),
        ("result", tool.result.as_ref().map(fields)),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some((format!("{name} › {}", value?), PLAIN)));
    let changes = changes.into_iter().take(MOST_CHANGES).map(|change| (change, NOTE));
    fields.chain(changes).chain([(kind, FAINT)]).flat_map(|(line, style)| paragraph(&line, width, style)).collect()
}

/// JSON without its outer braces and its quotes, which only take room.
fn fields(value: &Value) -> String {
    let inner = |value: &Value| if value.is_object() { format!("{{{}}}", fields(value)) } else { fields(value) };
    match value {
        Value::Object(fields) if fields.is_empty() => "none".to_owned(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key}: {}", inner(value))).collect::<Vec<_>>().join(", ")
        }
        Value::Array(items) => format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", ")),
        _ => plain(value),
    }
}

fn diff(path: &str, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<String>) {
    let inside = |key: &dyn std::fmt::Display| if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
    match (before, after) {
        _ if before == after => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                diff(&inside(key), old.get(key), new.get(key), changes);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            (0..old.len().max(new.len())).for_each(|at| diff(&inside(&at), old.get(at), new.get(at), changes));
        }
        (Some(old), Some(new)) => changes.push(format!("~ {path}: {} → {}", plain(old), plain(new))),
        (None, Some(new)) => changes.push(format!("+ {path}: {}", fields(new))),
        (old, None) => changes.push(format!("- {path}: {}", old.map(fields).unwrap_or_default())),
    }
}

fn sign_of(truth: Truth) -> (&'static str, ratatui::style::Style) {
    match truth {
        Truth::Backed => ("✓", GOOD),
        Truth::Unclear => ("?", DOUBT),
        Truth::False => ("✗", BAD),
    }
}

pub fn claim_entry(context: EntryContext, index: usize) -> Line<'static> {
    let claim = &context.view.evidence().actions.claims[index];
    let (sign, style) = sign_of(claim.truth());
    vec![
        context.time(claim.span.start),
        text(format!("{sign} claims"), style.patch(context.name)),
        text(format!(" {}", quote(&claim.words)), PLAIN),
    ]
    .into()
}

pub fn claim_details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let (claim, calls) = (&view.evidence().actions.claims[index], &view.evidence().call.tool_calls);
    let verdict = match claim.truth() {
        Truth::Backed => "Backed",
        Truth::Unclear => "Unclear",
        Truth::False => "False",
    };
    let (ground, style) = (format!("{verdict}: {}.", claim.explanation(calls)), sign_of(claim.truth()).1);
    [paragraph(&ground, width, style), paragraph(&quote(&claim.words), width, FAINT)].concat()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_diff_names_only_what_changed() {
        let (before, after) = (
            json!({"stock": 8, "orders": {"A": 1}, "notes": ["x"]}),
            json!({"stock": 6, "orders": {"A": 1, "B": {"kg": 2}}, "notes": []}),
        );
        let mut changes = Vec::new();
        super::diff("", Some(&before), Some(&after), &mut changes);
        assert_eq!(changes, ["~ stock: 8 → 6", "+ orders.B: kg: 2", "- notes.0: x"]);
    }
}
