//! What the agent attempted, what changed and what it claimed, in one list.

use earwitness_analysis::evidence::Evidence;
use earwitness_analysis::evidence::actions::{EffectSource, ToolUse, Truth};
use earwitness_analysis::evidence::service::{Quote, SavedValue, WrongDetail};
use earwitness_model::call::{Effect, ToolOutcome};
use earwitness_model::text::{clock, duration, quote, wrap};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Detail, EntryContext, json};
use crate::tui::theme::{BAD, DIFFERS, DOUBT, FAINT, GOOD, NOTE, PLAIN, cell, paragraph, text};
use crate::tui::view::View;

const MOST_CHANGES: usize = 40;

/// A pane needs this many rows to spare one for what was saved, and this many for the tools that were not used.
const ROWS_FOR_STORY: usize = 5;
const ROWS_FOR_UNUSED: usize = 10;

pub fn preamble(view: &View, rows: usize) -> Vec<Line<'static>> {
    let story = view.outline().story.as_ref().filter(|_| rows >= ROWS_FOR_STORY);
    let story = story.map(|story| vec![text("What the tools did: ", FAINT), text(story, PLAIN)].into());
    story.into_iter().chain(unused_tools(view, rows >= ROWS_FOR_UNUSED)).collect()
}

/// Without room to spare, only when a finding names one of them.
fn unused_tools(view: &View, has_room: bool) -> Option<Line<'static>> {
    let unused = &view.evidence().actions.never_called;
    // The tool that a finding names goes first, so that it is not the one cut off.
    let is_named = |name: &&String| view.diagnosis().findings.iter().any(|it| it.tool.as_ref() == Some(*name));
    let (named, others): (Vec<_>, Vec<_>) = unused.iter().partition(is_named);
    let names = named.iter().map(|name| text(name, DOUBT)).chain(others.iter().map(|name| text(name, FAINT)));
    let listed = names.flat_map(|name| [text(", ", FAINT), name]).skip(1);
    (!named.is_empty() || (has_room && !unused.is_empty()))
        .then(|| [text("Had and did not use: ", FAINT)].into_iter().chain(listed).collect())
}

pub fn call_entry(context: EntryContext, index: usize) -> Line<'static> {
    let evidence = context.view.evidence();
    let tool = &evidence.call.tool_calls[index];
    let (outcome, style) = match tool.outcome {
        ToolOutcome::Ok => ("ok", GOOD),
        ToolOutcome::Blocked => ("blocked", DOUBT),
        ToolOutcome::Error => ("failed", BAD),
        ToolOutcome::Unrouted => ("never run", BAD),
        ToolOutcome::Unknown => ("response lost", DOUBT),
        ToolOutcome::Pending => ("no result logged", FAINT),
    };
    let took = tool.ended.map(|_| text(format!(" {}", duration(tool.span().len_ms())), FAINT));
    let mut line = Line::from(vec![context.time(tool.started), text(&tool.name, context.name)]);
    line.push_span(text(format!("  {outcome}"), style));
    let wrong = evidence
        .service
        .wrongly_saved_by(index)
        .next()
        .map(|(_, saved)| text(format!(", wrong {}", saved.argument), BAD));
    line.extend(wrong.or_else(|| sequel(evidence, index)).or(took));
    line
}

/// What came of a call, where its outcome alone would mislead.
fn sequel(evidence: &Evidence, index: usize) -> Option<Span<'static>> {
    let (calls, uses) = (&evidence.call.tool_calls, &evidence.actions.uses);
    if let Some(later) = uses[index].settled_by {
        let verb = if uses[later].effect == Effect::Write { "saved" } else { "made good" };
        return Some(text(format!(" → {verb} at {}", clock(calls[later].started)), GOOD));
    }
    match (calls[index].changed_state()?, calls[index].outcome == ToolOutcome::Ok) {
        (false, true) if uses[index].effect == Effect::Write => Some(text(", changed nothing", NOTE)),
        (true, false) => Some(text(", but it was saved", NOTE)),
        _ => None,
    }
}

pub fn call_details(view: &View, index: usize, width: usize, detail: Detail) -> Vec<Line<'static>> {
    let evidence = view.evidence();
    let tool = &evidence.call.tool_calls[index];
    let code = tool.code.clone().map(serde_json::Value::from);
    let mut lines: Vec<_> =
        evidence.service.wrongly_saved_by(index).flat_map(|(wrong, saved)| side_by_side(wrong, saved, width)).collect();
    for (heading, value) in [("code", &code), ("given", &tool.arguments), ("result", &tool.result)] {
        lines.extend(value.iter().flat_map(|value| json::table(heading, value, width, detail)));
    }
    if let (Some(before), Some(after)) = (&tool.before, &tool.after) {
        let changes = json::changes(before, after);
        lines.extend(changes.iter().take(MOST_CHANGES).flat_map(|change| paragraph(change, width, NOTE)));
    }
    if detail == Detail::Full {
        lines.extend(paragraph(&effect_in_words(&evidence.actions.uses[index]), width, FAINT));
    }
    lines
}

/// One value in three columns, as the caller said it, as the agent read it back and as the tool was given it.
fn side_by_side(wrong: &WrongDetail, saved: &SavedValue, width: usize) -> Vec<Line<'static>> {
    const GAP: usize = 2;
    let column_width = width / 3;
    let words = |quote: &Option<Quote>| {
        quote.as_ref().map_or("(nothing)", |it| it.digits.as_ref().unwrap_or(&it.words)).to_owned()
    };
    let columns = [
        ("caller said", words(&wrong.said), PLAIN),
        ("agent read back", words(&wrong.read_back), PLAIN),
        ("tool was given", saved.value.clone(), DIFFERS),
    ];
    let columns =
        columns.map(|(heading, value, style)| (heading, wrap(&value, column_width.saturating_sub(GAP).max(1)), style));
    let headings = columns.iter().map(|(heading, ..)| cell(heading, column_width, FAINT)).collect();
    let row = |row: usize| {
        let padded = |(_, parts, style): &(&str, Vec<String>, Style)| {
            let part = text(parts.get(row).map_or("", String::as_str), *style);
            let room = cell("", column_width.saturating_sub(part.width()), PLAIN);
            [part, room]
        };
        columns.iter().flat_map(padded).collect()
    };
    let rows = columns.iter().map(|(_, parts, _)| parts.len()).max().unwrap_or(0);
    [headings].into_iter().chain((0..rows).map(row)).collect()
}

fn effect_in_words(usage: &ToolUse) -> String {
    let effect = match usage.effect {
        Effect::Read => "This tool only looks things up",
        Effect::Write => "This tool changes something",
    };
    let source = match usage.effect_source {
        EffectSource::Declaration => "as its declaration says",
        EffectSource::Config => "as your settings say",
        EffectSource::Name => "to judge by its name",
    };
    format!("{effect}, {source}.")
}

fn appearance(truth: Truth) -> (&'static str, &'static str, Style) {
    match truth {
        Truth::Backed => ("✓", "True", GOOD),
        Truth::Unclear => ("?", "Unclear", DOUBT),
        Truth::False => ("✗", "False", BAD),
        Truth::Unsaid => ("-", "Unsaid", FAINT),
    }
}

pub fn claim_entry(context: EntryContext, index: usize) -> Line<'static> {
    let claim = &context.view.evidence().actions.claims[index];
    let (sign, _, style) = appearance(claim.truth());
    let said = text(format!(" {}", quote(&claim.words)), PLAIN);
    vec![context.time(claim.span.start), text(format!("{sign} claims"), style.patch(context.name)), said].into()
}

pub fn claim_details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let evidence = view.evidence();
    let claim = &evidence.actions.claims[index];
    let (_, truth, style) = appearance(claim.truth());
    let why = format!("{truth}: {}.", claim.explanation(&evidence.call.tool_calls));
    [paragraph(&why, width, style), paragraph(&quote(&claim.words), width, FAINT)].concat()
}
