//! Draws the problems screen.

use earwitness_analysis::diagnosis::Status;
use earwitness_model::text::{capitalised, clock, count, word, wrap};
use earwitness_report::problems::{Example, ExampleKind, Problem, Problems, Waits};
use earwitness_report::stats::picture;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::Layout;
use super::{ProblemList, overview};
use crate::tui::list::{self, CallList};
use crate::tui::settings::Settings;
use crate::tui::theme::{
    self, ACCENT, BAD, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG, cell, put, put_all, rule, text,
};

const MARGIN: usize = 2;
const HEADING_CELLS: usize = 12;
/// Prose that is wider than this is hard to read.
const WIDEST_PROSE: usize = 140;
/// A narrow screen shows only the last week of a trend, so that the titles can be told apart.
const NARROW: usize = 100;
const DAYS_WHEN_NARROW: usize = 7;
const TREND_HEADING: &str = "BY DAY";
/// The stages stand beside the picture of the waits when there is room for both.
const WAITS_CELLS: usize = 48;
const STAGES_CELLS: usize = 50;
const CASE_COLUMNS: [(&str, usize); 4] = [("CALL", 24), ("AT", 9), ("", 9), ("BY EAR", 11)];

pub fn draw(problems: &ProblemList, list: &CallList, settings: &Settings, area: Rect, buffer: &mut Buffer) {
    let layout = Layout::of(problems, area);
    let (width, height) = (usize::from(area.width), usize::from(layout.rows.height));
    let found = &problems.found;
    let dates = found.overview.dates().map(|dates| text(format!(" {dates}"), FAINT).into());
    let subtitle = list::draw::doubt_about_roles(list).or(dates).unwrap_or_default();
    put_all(buffer, layout.title, &[list::draw::title(list, settings, area.width, true), subtitle]);
    put_all(buffer, layout.overview, &overview::lines(&found.overview, width));
    let Some(selected) = problems.selected() else {
        return put_all(buffer, layout.headings.union(layout.details), &nothing_found(problems, list, width));
    };
    let (headings, rows): (_, Vec<Line>) = if let Some(place) = problems.case {
        let cases = selected.listening_order.iter().enumerate().skip(place.top).take(height);
        (headings(&CASE_COLUMNS, "WHAT HAPPENED"), cases.map(|(at, it)| case_row(it, at == place.cursor)).collect())
    } else {
        let place = problems.problem;
        let columns = problem_columns(found, width);
        let shown = found.problems.iter().enumerate().skip(place.top).take(height);
        (headings(&columns, "PROBLEM"), shown.map(|(at, it)| problem_row(it, columns, at == place.cursor)).collect())
    };
    put(buffer, layout.headings, 0, &headings);
    put_all(buffer, layout.rows, &rows);
    let room = usize::from(layout.details.height);
    let not_checked = not_checked(problems, width);
    // What was not checked keeps its first line, and gets the rest where the details leave room.
    let mut lines = details(problems, selected, width, room.saturating_sub(not_checked.len().min(1)));
    let left = room.saturating_sub(lines.len());
    let not_checked = if not_checked.len() <= left { not_checked } else { not_checked_in_brief(problems) };
    lines.resize(room.saturating_sub(not_checked.len()), Line::default());
    put_all(buffer, layout.details, &[lines, not_checked].concat());
}

/// The blocks that fit whole in `room` rows, the most needed first.
fn details(problems: &ProblemList, selected: &Problem, width: usize, room: usize) -> Vec<Line<'static>> {
    let case = problems.case.and_then(|place| selected.listening_order.get(place.cursor));
    let blocks = (case.map(|case| under("This case", &case.sentence(), width)).into_iter())
        .chain(selected.waits.iter().map(|waits| wait_pictures(waits, width)))
        .chain(selected.details().into_iter().map(|(heading, detail)| under(heading, &detail, width)))
        .chain(selected.typical_and_worst().filter(|_| case.is_none()).map(|(heading, it)| under(heading, &it, width)));
    let mut lines = vec![details_rule(problems, selected, width as u16)];
    for block in blocks {
        if lines.len() + block.len() <= room {
            lines.extend(block);
        }
    }
    lines
}

/// With no room beside the waits, only the longest stage is shown.
fn wait_pictures(waits: &Waits, width: usize) -> Vec<Line<'static>> {
    let (picture, stages) = (waits.picture(), waits.stage_picture());
    let styles = waits.healthy.iter().map(|_| GOOD).chain([DOUBT, FAINT]);
    let mut lines = beside("Waits", vec![String::new(); picture.len()]);
    for ((line, row), style) in lines.iter_mut().zip(picture).zip(styles) {
        line.push_span(cell(row, WAITS_CELLS, style));
    }
    if width < HEADING_CELLS + WAITS_CELLS + STAGES_CELLS {
        lines.extend(beside("Mostly", stages.into_iter().take(1).collect()));
    } else {
        lines.iter_mut().zip(stages).for_each(|(line, stage)| line.push_span(text(stage, PLAIN)));
    }
    lines
}

fn nothing_found(problems: &ProblemList, list: &CallList, width: usize) -> Vec<Line<'static>> {
    let faults = match () {
        () if !list.is_loaded() => "None so far. The calls are being analysed.".to_owned(),
        () if problems.calls.is_empty() => "There is no call to look at.".to_owned(),
        () => problems.found.overview.faults(),
    };
    let hint = Line::from(text(" Tab lists the calls.", FAINT));
    [under("Problems", &faults, width), not_checked(problems, width), vec![Line::default(), hint]].concat()
}

fn not_checked(problems: &ProblemList, width: usize) -> Vec<Line<'static>> {
    let sentences = problems.found.overview.not_checked.sentences();
    let lines = sentences.iter().flat_map(|sentence| wrap(sentence, prose_width(width))).collect();
    beside("Not checked", lines).into_iter().map(|line| line.style(FAINT)).collect()
}

fn not_checked_in_brief(problems: &ProblemList) -> Vec<Line<'static>> {
    let whats = problems.found.overview.not_checked.whats().join(", ");
    beside("Not checked", vec![capitalised(&whats)]).into_iter().map(|line| line.style(FAINT)).collect()
}

/// Each with its width, which is 0 where no problem has anything to show in it.
fn problem_columns(found: &Problems, width: usize) -> [(&'static str, usize); 5] {
    let days = if width < NARROW { found.days.len().min(DAYS_WHEN_NARROW) } else { found.days.len() };
    let trend = if days == 0 { 0 } else { days.max(TREND_HEADING.len()) + MARGIN };
    let is_heard = found.problems.iter().any(|problem| problem.heard.judged() > 0);
    [("", 2), ("CALLS", 7), ("SHARE", 7), (TREND_HEADING, trend), ("BY EAR", if is_heard { 8 } else { 0 })]
}

fn headings(columns: &[(&str, usize)], last: &str) -> Line<'static> {
    let named = columns.iter().map(|&(name, width)| cell(name, width, FAINT));
    [cell("", MARGIN, PLAIN)].into_iter().chain(named).chain([text(last, FAINT)]).collect()
}

fn pointer(is_selected: bool) -> Span<'static> {
    cell(if is_selected { "▌" } else { "" }, MARGIN, ACCENT)
}

fn problem_row(problem: &Problem, columns: [(&str, usize); 5], is_selected: bool) -> Line<'static> {
    let [sign, calls, share, trend, heard] = columns.map(|(_, width)| width);
    let last_days = &problem.by_day[problem.by_day.len().saturating_sub(trend.saturating_sub(MARGIN))..];
    let (symbol, style) = theme::severity(problem.severity);
    let figures = [
        cell(symbol, sign, style),
        cell(problem.calls.count.to_string(), calls, PLAIN),
        cell(problem.calls.percent(), share, PLAIN),
        cell(picture::trend(last_days), trend, style),
        cell(problem.heard_of_all().unwrap_or_default(), heard, PLAIN),
    ];
    let words =
        [text(problem.key.plain_title(), if is_selected { SELECTED } else { PLAIN }), text(problem.pattern(), FAINT)];
    [pointer(is_selected)].into_iter().chain(figures).chain(words).collect()
}

fn case_row(case: &Example, is_selected: bool) -> Line<'static> {
    let [call, at, pick, review] = CASE_COLUMNS.map(|(_, width)| width);
    Line::from(vec![
        pointer(is_selected),
        cell(theme::shortened(&case.name, call - 2), call - 2, if is_selected { SELECTED } else { PLAIN }),
        text("  ", PLAIN),
        cell(clock(case.start_ms), at, PLAIN),
        cell(if case.pick == ExampleKind::Random { String::new() } else { word(&case.pick) }, pick, ACCENT),
        cell(word(&case.review), review, style_of(case.review)),
        text(&case.message, FAINT),
    ])
}

fn style_of(review: Status) -> Style {
    match review {
        Status::Confirmed => BAD,
        Status::Rejected => GOOD,
        Status::Unsure | Status::Stale => DOUBT,
        Status::Pending => FAINT,
    }
}

fn details_rule(problems: &ProblemList, selected: &Problem, width: u16) -> Line<'static> {
    let place = match problems.case {
        Some(case) => format!(" {} of {} ", case.cursor + 1, count(selected.listening_order.len(), "case")),
        None => format!(" {} of {} ", problems.problem.cursor + 1, count(problems.found.problems.len(), "problem")),
    };
    rule(vec![text(selected.key.title(), STRONG)], text(place, FAINT).into(), width)
}

/// `detail`, wrapped beside its heading.
fn under(heading: &str, detail: &str, width: usize) -> Vec<Line<'static>> {
    beside(heading, wrap(detail, prose_width(width)))
}

fn prose_width(width: usize) -> usize {
    width.saturating_sub(HEADING_CELLS + 2).min(WIDEST_PROSE)
}

fn beside(heading: &str, lines: Vec<String>) -> Vec<Line<'static>> {
    let line = |(nth, line): (usize, String)| {
        let heading = cell(if nth == 0 { heading } else { "" }, HEADING_CELLS, FAINT);
        Line::from(vec![text(" ", PLAIN), heading, text(line, PLAIN)])
    };
    lines.into_iter().enumerate().map(line).collect()
}

/// The two screens' names, for the end of their title line.
pub fn tabs(is_on_problems: bool) -> Line<'static> {
    let tab = |name: &str, is_shown: bool| text(format!(" {name} "), if is_shown { ACCENT } else { FAINT });
    Line::from(vec![tab("Problems", is_on_problems), text("│", FAINT), tab("Calls", !is_on_problems)])
}
