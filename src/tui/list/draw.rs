//! Draws the call list.

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Verdict, Verification};
use earwitness_model::text::{clock, count, length, word};
use earwitness_model::when;
use earwitness_report::find::{Filter, Searchable};
use earwitness_report::report::ending::STILL_GOING;
use earwitness_report::stats::outcomes::Outcomes;
use jiff::tz::TimeZone;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{GAP, Layout, MARGIN, columns};
use super::{CallList, CallSummary, Column, ListedCall};
use crate::tui::problems::draw::tabs;
use crate::tui::settings::Settings;
use crate::tui::theme::{
    self, ACCENT, BAD, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG, cell, indented, paragraph, put, put_all, rule,
    shortened, spread, text,
};

pub fn draw(list: &CallList, settings: &Settings, area: Rect, buffer: &mut Buffer) {
    let (layout, columns) = (Layout::of(list, area), columns(list, area.width));
    let now = (settings.now)();
    put_all(buffer, layout.title, &[title(list, settings, area.width, false), subtitle(list)]);
    put(buffer, layout.headings, 0, &headings(list, &columns));
    for (index, &id) in list.shown.iter().enumerate().skip(list.top).take(layout.rows.height.into()) {
        if let Some(call) = list.calls.get(id) {
            put(buffer, layout.rows, index - list.top, &row(call, &columns, index == list.cursor, now.time_zone()));
        }
    }
    let empty = |why: &str| Line::from(text(format!("  {why}"), FAINT));
    match list.selected().and_then(|id| list.calls.get(id)) {
        Some(call) => put_all(buffer, layout.preview, &preview_lines(call, &list.filter, layout.preview)),
        None if !list.is_loaded() => put(buffer, layout.rows, 0, &empty("Reading the calls…")),
        None if !list.filter.is_empty() => put(buffer, layout.rows, 0, &empty("No call fits the filter. q clears it.")),
        None => put(buffer, layout.rows, 0, &empty("No calls yet. They appear as they land.")),
    }
}

/// The problems screen has the same one.
pub fn title(list: &CallList, settings: &Settings, width: u16, is_on_problems: bool) -> Line<'static> {
    let all = count(list.len(), "call");
    let calls = if list.filter.is_empty() { all } else { format!("{} of {all}", list.shown.len()) };
    let opened = shortened(&settings.title, usize::from(width) / 3);
    let mut left =
        Line::from(vec![text(" earwitness  ", ACCENT), text(opened, STRONG), text(format!("  {calls}"), PLAIN)]);
    for verdict in Verdict::ALL {
        let calls = list.summaries().filter(|(_, summary)| summary.verdict == verdict).count();
        left.extend((calls > 0).then(|| text(format!("  {calls} {}", word(&verdict)), theme::verdict(verdict).1)));
    }
    let unreadable = list.errors().count();
    left.extend((unreadable > 0).then(|| text(format!("  {unreadable} unreadable"), BAD)));
    let right = match (list.is_discovered, settings.watch) {
        (false, _) => "looking for calls… ",
        (true, true) => "watching ",
        (true, false) => "",
    };
    spread(left, [text(right, FAINT)].into_iter().chain(tabs(is_on_problems)).collect(), width, " ")
}

pub fn doubt_about_roles(list: &CallList) -> Option<Line<'static>> {
    let calls = list.summaries().filter(|(_, summary)| summary.caller_seems_to_answer).count();
    let note =
        format!(" In {} the \"caller\" seems to answer the phone. Ctrl-r swaps all roles.", count(calls, "call"));
    (calls > 0).then(|| text(note, DOUBT).into())
}

/// What came of the calls, unless that may be said of the wrong party.
fn subtitle(list: &CallList) -> Line<'static> {
    if let Some(doubt) = doubt_about_roles(list) {
        return doubt;
    }
    let (going, ended): (Vec<_>, Vec<_>) = list.summaries().map(|(_, it)| it).partition(|it| it.is_still_going);
    let outcomes: Outcomes = ended.iter().map(|summary| summary.outcome).collect();
    let going = (!going.is_empty()).then(|| text(format!("  {} {STILL_GOING}", going.len()), ACCENT));
    let counted = |(outcome, calls)| {
        let words = theme::outcome(outcome);
        text(format!("  {calls} {}", words.content), words.style)
    };
    let heading = (outcomes.counts().next().is_some()).then(|| text(" Outcomes", FAINT));
    heading.into_iter().chain(outcomes.counts().map(counted)).chain(going).collect()
}

fn headings(list: &CallList, columns: &[(Column, usize)]) -> Line<'static> {
    let arrow = if list.order.is_reversed { "▲" } else { "▼" };
    let heading = |&(column, width): &(Column, usize)| {
        if column == list.order.column {
            cell(format!("{}{arrow}", column.heading()), width, ACCENT)
        } else {
            cell(column.heading(), width, FAINT)
        }
    };
    [cell("", MARGIN, PLAIN)].into_iter().chain(columns.iter().map(heading)).collect()
}

fn row(call: &ListedCall, columns: &[(Column, usize)], is_selected: bool, zone: &TimeZone) -> Line<'static> {
    let name_width = columns.first().map_or(0, |(_, width)| width.saturating_sub(GAP));
    let mut line = Line::from(vec![
        cell(if is_selected { "▌" } else { "" }, MARGIN, ACCENT),
        cell(shortened(&call.name, name_width), name_width, if is_selected { SELECTED } else { PLAIN }),
        cell("", GAP, PLAIN),
    ]);
    match &call.summary {
        None => line.push_span(text("…", FAINT)),
        Some(_) if call.is_outdated() => line.push_span(text("updating…", FAINT)),
        Some(Err(error)) => line.extend([text("✗ unreadable  ", BAD), text(&error.cause, PLAIN)]),
        Some(Ok(summary)) => {
            line.extend(columns.iter().flat_map(|&(column, width)| cells(summary, column, width, zone)));
        }
    }
    line
}

fn cells(summary: &CallSummary, column: Column, width: usize, zone: &TimeZone) -> Vec<Span<'static>> {
    let (value, style) = match column {
        Column::Call => return Vec::new(),
        Column::Finding => return what_happened(summary, width),
        Column::Outcome => {
            let Span { content, style } = summary.outcome_so_far();
            (Some(content.into_owned()), style)
        }
        Column::Verdict => {
            let (label, style) = theme::verdict(summary.verdict);
            (Some(label.to_owned()), style)
        }
        Column::Started => (summary.started_at.map(|at| when::in_zone(at, zone)), FAINT),
        Column::Length => (Some(length(summary.duration_ms)), PLAIN),
        Column::Ending => (summary.ending.clone(), FAINT),
        Column::Grade => (summary.grade.as_ref().map(|grade| grade.words.clone()), grade_style(summary)),
        Column::Heard => heard(summary),
    };
    vec![cell(value.unwrap_or_default(), width - GAP, style), cell("", GAP, PLAIN)]
}

fn grade_style(summary: &CallSummary) -> Style {
    summary.grade.as_ref().and_then(|grade| grade.passes).map_or(PLAIN, |passes| if passes { GOOD } else { DOUBT })
}

fn heard(summary: &CallSummary) -> (Option<String>, Style) {
    match summary.verification {
        Verification::Stale => (Some("stale".to_owned()), DOUBT),
        _ if summary.to_verify > 0 => (Some(format!("{}/{}", summary.verified, summary.to_verify)), PLAIN),
        Verification::Verified => (Some("all".to_owned()), PLAIN),
        Verification::Pending | Verification::Partial => (None, PLAIN),
    }
}

/// The primary failure. A call without one is known by what the caller asked for.
fn what_happened(summary: &CallSummary, width: usize) -> Vec<Span<'static>> {
    let Some((severity, code)) = summary.primary else {
        let request = summary.request.as_ref().filter(|_| summary.verdict == Verdict::Ok);
        return vec![text(
            request.map_or(summary.preview.headline().to_owned(), |words| format!("\"{words}\"")),
            FAINT,
        )];
    };
    let mut line = Line::from(text(checks::of(code).title, theme::severity(severity).1));
    let others = summary.faults - 1;
    for extra in [Some(format!("  {code}")), (others > 0).then(|| format!("  +{others} more"))].into_iter().flatten() {
        if line.width() + extra.len() <= width {
            line.push_span(text(extra, FAINT));
        }
    }
    line.spans
}

fn preview_lines(call: &ListedCall, filter: &Filter, area: Rect) -> Vec<Line<'static>> {
    let summary = call.summary.as_ref().filter(|_| !call.is_outdated());
    let title = vec![text(&call.name, STRONG)];
    let room = usize::from(area.width).saturating_sub(title[0].width() + 6);
    let facts = summary.into_iter().flatten().next().map(|summary| facts(summary, room));
    let body = match summary {
        None => vec![text(" Analysing…", FAINT).into()],
        Some(Err(error)) => indented(paragraph(&error.to_string(), usize::from(area.width).saturating_sub(2), BAD), 1),
        Some(Ok(summary)) => summary.preview.lines(found_line(&summary.searchable, filter, area.width), area),
    };
    [vec![rule(title, facts.unwrap_or_default(), area.width)], body].concat()
}

/// The place at which the call would open, with the words that were searched for marked.
fn found_line(call: &Searchable, filter: &Filter, width: u16) -> Option<Line<'static>> {
    let place = filter.best_in(call).next()?;
    let (before, rest) = place.text.split_at(filter.words_in(&place.text).first().map_or(0, |words| words.start));
    let kept = theme::trailing(before, usize::from(width) / 3);
    let lead = format!("Found at {}{}: ", clock(place.at), if place.is_unsaid() { ", unsaid" } else { "" });
    let cut = if kept.len() < before.len() { "…" } else { "" };
    let lead = [text(lead, FAINT), text(cut, FAINT), text(kept, PLAIN)];
    Some(lead.into_iter().chain(theme::marked(rest, &filter.words_in(rest), PLAIN)).collect())
}

/// What the columns may have no room for, and the labels, as far as they fit.
fn facts(summary: &CallSummary, room: usize) -> Line<'static> {
    let grade = summary.grade.as_ref().map(|grade| format!("its own grade: {}", grade.words));
    let mut line = Line::default();
    let by_ear = heard(summary).0.map(|heard| format!("by ear: {heard}"));
    let facts = [Some(length(summary.duration_ms)), by_ear, summary.ending.clone(), grade];
    for fact in facts.iter().flatten().chain(&summary.labels) {
        let fact = text(format!(" {fact} "), FAINT);
        if line.width() + fact.width() <= room {
            line.push_span(fact);
        }
    }
    line
}
