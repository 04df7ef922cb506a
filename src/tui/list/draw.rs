//! Draws the call list.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::layout::{Layout, MARGIN, columns};
use super::{CallList, CallSummary, Column, ListedCall, filter};
use crate::diagnosis::{Verdict, Verification};
use crate::text::{count, length, word};
use crate::tui::settings::Settings;
use crate::tui::theme::{
    self, ACCENT, BAD, FAINT, GOOD, PLAIN, SELECTED, STRONG, cell, paragraph, put, put_all, rule, spread, text,
};
use crate::tui::wave;

pub fn draw(list: &CallList, settings: &Settings, area: Rect, buffer: &mut Buffer) {
    let layout = Layout::of(area);
    let columns = columns(list, area.width);
    put(buffer, layout.title, 0, &title(list, settings, area));
    let heading = |(column, width): (Column, usize)| {
        let name = ["CALL", "VERDICT", "STARTED (UTC)", "LENGTH", "HEARD", "WHAT HAPPENED"][column as usize];
        if column == list.order.column {
            cell(format!("{name}{}", if list.order.is_reversed { "▲" } else { "▼" }), width, ACCENT)
        } else {
            cell(name, width, FAINT)
        }
    };
    put(buffer, layout.headings, 0, &[cell("", MARGIN, PLAIN)].into_iter().chain(columns.map(heading)).collect());
    for (index, id) in list.shown.iter().enumerate().skip(list.top).take(layout.rows.height.into()) {
        if let Some(entry) = list.calls.get(*id) {
            put(
                buffer,
                layout.rows,
                index - list.top,
                &row(entry, columns.map(|(_, width)| width), index == list.cursor),
            );
        }
    }
    match list.selected().and_then(|id| list.calls.get(id)) {
        Some(entry) => put_all(buffer, layout.preview, &preview(entry, list, layout.preview)),
        None if !list.filter.is_empty() => {
            put(buffer, layout.rows, 0, &text("  No call fits the filter. Press q to clear it.", FAINT).into());
        }
        None if list.is_discovered => {
            put(buffer, layout.rows, 0, &text("  No calls yet. They appear here as they land.", FAINT).into());
        }
        None => {}
    }
}

fn title(list: &CallList, settings: &Settings, area: Rect) -> Line<'static> {
    let all = count(list.len(), "call");
    let mut left = Line::from(vec![text(" earwitness  ", ACCENT), text(&settings.title, STRONG), text("  ", PLAIN)]);
    left.push_span(text(if list.filter.is_empty() { all } else { format!("{} of {all}", list.shown.len()) }, PLAIN));
    for verdict in Verdict::ALL {
        let calls = list.summaries().filter(|(_, summary)| summary.verdict == verdict).count();
        left.extend((calls > 0).then(|| text(format!("  {calls} {}", word(&verdict)), theme::verdict(verdict).1)));
    }
    left.extend(
        Some(list.errors().count())
            .filter(|&errors| errors > 0)
            .map(|errors| text(format!("  {errors} unreadable"), BAD)),
    );
    let right = match () {
        () if !list.is_discovered => "looking for calls… ".to_owned(),
        () if settings.watch => "watching ".to_owned(),
        () => String::new(),
    };
    spread(left, text(right, FAINT).into(), area.width, " ")
}

fn row(entry: &ListedCall, [name, verdict, started, len, heard, rest]: [usize; 6], is_selected: bool) -> Line<'static> {
    let mut line = Line::from(vec![
        cell(if is_selected { "▌" } else { "" }, MARGIN, ACCENT),
        cell(shortened(&entry.name, name - 2), name - 2, if is_selected { SELECTED } else { PLAIN }),
        text("  ", PLAIN),
    ]);
    match &entry.summary {
        None => line.push_span(text("…", FAINT)),
        Some(_) if entry.is_outdated() => line.push_span(text("updating…", FAINT)),
        Some(Err(error)) => line.extend([cell("✗ unreadable", verdict, BAD), text(&error.cause, PLAIN)]),
        Some(Ok(summary)) => {
            let (label, style) = theme::verdict(summary.verdict);
            let (judged, all) = (summary.verified, summary.to_verify);
            let progress = match summary.verification {
                Verification::Verified => cell("✓ all", heard, GOOD),
                Verification::Stale => cell("stale", heard, theme::DOUBT),
                _ if all == 0 => cell("-", heard, FAINT),
                _ => cell(format!("{judged}/{all}"), heard, PLAIN),
            };
            let started_at = summary.started_at.map(|at| at.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
            line.extend([
                cell(label, verdict, style),
                cell(started_at, started, FAINT),
                cell(length(summary.duration_ms), len, PLAIN),
                progress,
            ]);
            let code = summary.primary.map(|(severity, code)| text(format!("{code}  "), theme::severity(severity).1));
            let room = rest.saturating_sub(code.as_ref().map_or(0, ratatui::text::Span::width));
            let gist = summary.story.as_ref().filter(|_| summary.verdict == Verdict::Ok).unwrap_or(&summary.headline);
            line.extend(code.into_iter().chain((room > 12).then(|| cell(gist, room, FAINT))));
        }
    }
    line
}

/// Without its middle, since ids tend to share their start.
fn shortened(name: &str, width: usize) -> String {
    let excess = name.chars().count().saturating_sub(width);
    let head = width / 4;
    if excess == 0 {
        name.to_owned()
    } else {
        name.chars().take(head).chain(['…']).chain(name.chars().skip(head + excess + 1)).collect()
    }
}

fn preview(entry: &ListedCall, list: &CallList, area: Rect) -> Vec<Line<'static>> {
    let width = usize::from(area.width).saturating_sub(1);
    let labels = entry
        .summary
        .iter()
        .flatten()
        .flat_map(|summary| &summary.labels)
        .map(|label| text(format!(" {label} "), FAINT));
    let mut lines = vec![rule(vec![text(&entry.name, STRONG)], labels.collect(), area.width)];
    let prose = match entry.summary.as_ref().filter(|_| !entry.is_outdated()) {
        None => paragraph("Analysing…", width, FAINT),
        Some(Err(error)) => paragraph(&error.to_string(), width, BAD),
        Some(Ok(summary)) => {
            let cells = usize::from(area.width).saturating_sub(wave::GUTTER + 1);
            for (lane, bars) in &summary.overview {
                lines.extend(wave::lane_lines(
                    *lane,
                    &wave::resized(bars, cells),
                    if area.height > 6 { 2 } else { 1 },
                    |_| true,
                ));
            }
            described(summary, &list.filter, width)
        }
    };
    lines.extend(prose.into_iter().map(|line| [text(" ", PLAIN)].into_iter().chain(line).collect()));
    lines
}

/// The line that a search found, if there is one, then the call in brief.
fn described(summary: &CallSummary, filter: &str, width: usize) -> Vec<Line<'static>> {
    let found = filter::terms(filter).into_iter().find_map(|term| {
        let (before, after) = summary.text.lines().find_map(|line| line.split_once(&term))?;
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(width / 3))..];
        Some(Line::from(vec![
            text("found: ", FAINT),
            text(before, PLAIN),
            text(&term, theme::DIFFERS),
            text(after, PLAIN),
        ]))
    });
    let story = summary.story.iter().map(|story| Line::from(vec![text("tools: ", FAINT), text(story, PLAIN)]));
    let gaps = summary.gaps.iter().map(|why| Line::from(text(format!("Not fully checked: {why}."), theme::DOUBT)));
    found.into_iter().chain(paragraph(&summary.headline, width, PLAIN)).chain(gaps).chain(story).collect()
}
