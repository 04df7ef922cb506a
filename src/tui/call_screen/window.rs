//! The selected window up close, with its neighbours, the wait in it, its chain and its words.

use earwitness_model::call::{CallMs, Span};
use earwitness_model::text::{clock, duration};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span as Styled};

use super::layout::{Layout, WindowRows};
use super::{chain, wait, words};
use crate::tui::axis;
use crate::tui::theme::{FAINT, PLAIN, RULE, STRONG, cell, put_all, rule, text};
use crate::tui::view::View;
use crate::tui::wave::{self, GUTTER, Sound};

/// Fully zoomed in, a cell is about one frame of the envelope.
const NARROWEST_MS: i64 = 600;
const LEAST_CONTEXT_MS: i64 = 1200;
/// Each step in shows this share of what the last one did.
const ZOOM_FACTOR: f64 = 0.6;
/// A state that has fewer cells is not named.
const LEAST_NAME_CELLS: usize = 4;

/// The stretch of the call on show: the window, the wait before it and some of its neighbours, zoomed.
pub fn visible(view: &View, playhead: Option<CallMs>) -> Span {
    if let Some(held_still) = view.held_by_drag() {
        return held_still;
    }
    let (window, whole) = (view.window(), view.evidence().span());
    let wait = view.wait().filter(|_| !view.is_window_moved() && view.zoom() <= 0);
    let wanted = Span::new(wait.map_or(window.start, |wait| wait.span.start.min(window.start)), window.end);
    let unzoomed_ms = wanted.len_ms() + 2 * (wanted.len_ms() / 4).max(LEAST_CONTEXT_MS);
    let zoomed_ms = (unzoomed_ms as f64 * ZOOM_FACTOR.powi(view.zoom().into())) as i64;
    let len_ms = zoomed_ms.min(whole.len_ms().max(window.len_ms())).max(NARROWEST_MS);
    let centred = wanted.start + (wanted.len_ms() - len_ms) / 2;
    // The view turns a page when the playhead leaves it, since one that slid would never hold still.
    let pages = playhead.map_or(0, |at| (at - centred).div_euclid(len_ms));
    let (earliest, latest) = (whole.start.min(window.start), whole.end.max(window.end) - len_ms);
    let start = (centred + pages * len_ms).min(latest).max(earliest);
    Span::new(start, start + len_ms)
}

pub fn draw(view: &View, playhead: Option<CallMs>, layout: &Layout, buffer: &mut Buffer) {
    let area = layout.window;
    let (shown, cells) = (visible(view, playhead), wave::lane_cells(area));
    let mut lines = vec![title(view, area.width)];
    if let Some(sound) = view.sound() {
        lines.extend(timed_lines(view, sound, shown, cells, layout.window_rows));
    }
    lines.extend(chain::line(view, area.width.into()));
    lines.extend(words::lines(view, area.width.into(), usize::from(area.height).saturating_sub(lines.len())));
    put_all(buffer, area, &lines);
    if let Some(index) = playhead.and_then(|at| wave::cell_of(shown, cells, at)) {
        let lanes = layout.lanes().intersection(buffer.area);
        draw_playhead(lanes, lanes.x + (GUTTER + index) as u16, layout.window_rows.state_names, buffer);
    }
}

fn title(view: &View, width: u16) -> Line<'static> {
    let window = view.window();
    let moved = if view.is_window_moved() { ", moved" } else { "" };
    let mut title =
        vec![text("Window ", STRONG), text(format!("{}-{}", clock(window.start), clock(window.end)), PLAIN)];
    let room = usize::from(width).saturating_sub(title.iter().map(Styled::width).sum::<usize>() + moved.len() + 6);
    let stages = view.wait().map(|wait| wait::in_words(wait, room)).unwrap_or_default();
    let length = format!("  {}", duration(window.len_ms()));
    title.extend((stages.width() + length.len() <= room).then(|| text(length, FAINT)));
    title.push(text(moved, FAINT));
    rule(title, stages, width)
}

fn timed_lines(view: &View, sound: Sound, shown: Span, cells: usize, rows: WindowRows) -> Vec<Line<'static>> {
    let window = view.window();
    let in_window = |index| wave::slice(shown, cells, index).intersect(window).is_some();
    let mut lines = Vec::new();
    lines.extend((rows.state_names > 0).then(|| state_names(view, shown, cells)));
    for &lane in sound.lanes() {
        lines.extend(wave::lane_lines(lane, &sound.bars(lane, shown, cells), rows.per_lane.into(), in_window));
    }
    lines.extend((rows.wait > 0).then(|| wait::lane(&view.evidence().replies, shown, cells)));
    lines.push(axis::line(shown, cells, Some(window), &[], &[]));
    lines
}

fn draw_playhead(lanes: Rect, x: u16, rows_to_skip: u16, buffer: &mut Buffer) {
    for y in lanes.y + rows_to_skip..lanes.bottom() {
        if let Some(cell) = buffer.cell_mut((x, y)) {
            cell.reset();
            cell.set_symbol(if y + 1 == lanes.bottom() { "▲" } else { "│" }).set_style(STRONG);
        }
    }
}

fn state_names(view: &View, shown: Span, cells: usize) -> Line<'static> {
    let evidence = view.evidence();
    let rows: Vec<usize> = (0..cells).map(|index| evidence.row_at(wave::slice(shown, cells, index).end - 1)).collect();
    let mut line = Line::from(cell(" state", GUTTER, FAINT));
    for (nth, run) in rows.chunk_by(PartialEq::eq).enumerate() {
        let row = &evidence.rows[run[0]];
        let name = if run.len() >= LEAST_NAME_CELLS { row.name() } else { String::new() };
        let edge = if nth > 0 || row.span.start >= shown.start { "│" } else { " " };
        line.extend([text(edge, RULE), cell(name, run.len() - 1, if run[0] == view.row() { STRONG } else { FAINT })]);
    }
    line
}
