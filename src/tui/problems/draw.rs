//! Draws the problems screen.

use earwitness_analysis::diagnosis::Status;
use earwitness_model::text::{clock, count, word, wrap};
use earwitness_report::problems::{Example, ExampleKind, Problem};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::ProblemList;
use super::layout::Layout;
use crate::tui::list::{self, CallList};
use crate::tui::settings::Settings;
use crate::tui::theme::{
    self, ACCENT, BAD, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG, cell, put, put_all, rule, text,
};

const MARGIN: usize = 2;
const HEADING_CELLS: usize = 12;
/// Prose that is wider than this is hard to read.
const WIDEST_PROSE: usize = 140;
const PROBLEM_COLUMNS: [(&str, usize); 5] = [("", 2), ("CALLS", 7), ("SHARE", 7), ("TIME LOST", 11), ("BY EAR", 8)];
/// A narrow screen leaves the last columns to the details, so that the titles can be told apart.
const NARROW_COLUMNS: usize = 3;
const ALL_COLUMNS_FROM: usize = 100;
const CASE_COLUMNS: [(&str, usize); 4] = [("CALL", 24), ("AT", 9), ("", 9), ("BY EAR", 11)];

pub fn draw(problems: &ProblemList, list: &CallList, settings: &Settings, area: Rect, buffer: &mut Buffer) {
    let layout = Layout::of(problems, area);
    put_all(buffer, layout.title, &[list::draw::title(list, settings, area.width, true), list::draw::subtitle(list)]);
    let Some(selected) = problems.selected() else {
        return put_all(buffer, Rect { height: area.height / 2, ..layout.rows }, &nothing_found(problems, list, area));
    };
    let (width, height) = (usize::from(area.width), usize::from(layout.rows.height));
    let (headings, rows): (_, Vec<Line>) = if let Some(place) = problems.case {
        let cases = selected.listening_order.iter().enumerate().skip(place.top).take(height);
        (headings(&CASE_COLUMNS, "WHAT HAPPENED"), cases.map(|(at, it)| case_row(it, at == place.cursor)).collect())
    } else {
        let place = problems.problem;
        let columns = if width < ALL_COLUMNS_FROM { NARROW_COLUMNS } else { PROBLEM_COLUMNS.len() };
        let shown = problems.found.problems.iter().enumerate().skip(place.top).take(height);
        (
            headings(&PROBLEM_COLUMNS[..columns], "PROBLEM"),
            shown.map(|(at, it)| problem_row(it, columns, at == place.cursor)).collect(),
        )
    };
    put(buffer, layout.headings, 0, &headings);
    put_all(buffer, layout.rows, &rows);
    let mut lines = vec![details_rule(problems, selected, area.width)];
    let case = problems.case.and_then(|place| selected.listening_order.get(place.cursor));
    lines.extend(case.into_iter().flat_map(|case| under("This case", &case.sentence(), width)));
    lines.extend(selected.details().iter().flat_map(|(heading, detail)| under(heading, detail, width)));
    // A block that is cut short would name only some of what was not checked.
    let not_checked = not_checked(problems, width);
    if lines.len() + not_checked.len() <= layout.details.height.into() {
        lines.extend(not_checked);
    }
    put_all(buffer, layout.details, &lines);
}

fn nothing_found(problems: &ProblemList, list: &CallList, area: Rect) -> Vec<Line<'static>> {
    let headline = if list.is_loaded() { problems.found.headline() } else { "No problem so far.".to_owned() };
    [vec![text(format!(" {headline}"), PLAIN).into()], not_checked(problems, area.width.into())].concat()
}

fn not_checked(problems: &ProblemList, width: usize) -> Vec<Line<'static>> {
    let lines = problems.found.not_checked_lines();
    let lines = lines.iter().flat_map(|line| under("Not checked", line, width)).map(|line| line.style(FAINT));
    [Line::default()].into_iter().chain(lines).collect()
}

fn headings(columns: &[(&str, usize)], last: &str) -> Line<'static> {
    let named = columns.iter().map(|&(name, width)| cell(name, width, FAINT));
    [cell("", MARGIN, PLAIN)].into_iter().chain(named).chain([text(last, FAINT)]).collect()
}

fn pointer(is_selected: bool) -> Span<'static> {
    cell(if is_selected { "▌" } else { "" }, MARGIN, ACCENT)
}

fn problem_row(problem: &Problem, columns: usize, is_selected: bool) -> Line<'static> {
    let [sign, calls, share, lost, heard] = PROBLEM_COLUMNS.map(|(_, width)| width);
    let (symbol, style) = theme::severity(problem.severity);
    let figures = [
        cell(symbol, sign, style),
        cell(problem.calls.count.to_string(), calls, PLAIN),
        cell(problem.calls.percent(), share, PLAIN),
        cell(problem.time_lost(), lost, PLAIN),
        cell(problem.heard_of_all(), heard, if problem.heard.judged() == 0 { FAINT } else { PLAIN }),
    ];
    let words =
        [text(problem.key.plain_title(), if is_selected { SELECTED } else { PLAIN }), text(problem.pattern(), FAINT)];
    [pointer(is_selected)].into_iter().chain(figures.into_iter().take(columns)).chain(words).collect()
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
    let lines = wrap(detail, width.saturating_sub(HEADING_CELLS + 2).min(WIDEST_PROSE)).into_iter().enumerate();
    let line = |(nth, line): (usize, String)| {
        let heading = cell(if nth == 0 { heading } else { "" }, HEADING_CELLS, FAINT);
        Line::from(vec![text(" ", PLAIN), heading, text(line, PLAIN)])
    };
    lines.map(line).collect()
}

/// The two screens' names, for the end of their title line.
pub fn tabs(is_on_problems: bool) -> Line<'static> {
    let tab = |name: &str, is_shown: bool| text(format!(" {name} "), if is_shown { ACCENT } else { FAINT });
    Line::from(vec![tab("Problems", is_on_problems), text("│", FAINT), tab("Calls", !is_on_problems)])
}
