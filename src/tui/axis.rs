//! The time axis under a set of lanes.

use earwitness_analysis::checks::Severity;
use earwitness_model::call::{CallMs, Span};
use earwitness_model::text::{clock, length};
use ratatui::style::Style;
use ratatui::text::{Line, Span as Styled};

use super::theme::{self, FAINT, PLAIN, RULE, cell, text};
use super::wave::{self, GUTTER};

const TICKS_MS: [i64; 14] =
    [100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 900_000, 3_600_000, 21_600_000];
const MOST_TICKS: i64 = 10;
const LEAST_CELLS_BETWEEN_TICKS: i64 = 12;

/// A sign at a moment. A later one in a list covers an earlier one.
#[derive(Clone, Copy)]
pub struct Marker {
    pub at: CallMs,
    pub sign: &'static str,
    pub style: Style,
}

/// Times at round intervals, a heavy line under `window`, and the markers.
///
/// A time gives way to the `major` markers and to the window's edges, and covers the `minor` ones.
pub fn line(shown: Span, cells: usize, window: Option<Span>, minor: &[Marker], major: &[Marker]) -> Line<'static> {
    let in_window = |index| window.is_some_and(|window| wave::slice(shown, cells, index).intersect(window).is_some());
    let mut glyphs: Vec<Styled> =
        (0..cells).map(|index| if in_window(index) { text("━", PLAIN) } else { text("─", RULE) }).collect();
    put_markers(&mut glyphs, shown, minor);
    let window_edges = window.into_iter().flat_map(|window| [window.start, window.end]);
    let kept_clear = major.iter().map(|marker| marker.at).chain(window_edges);
    let kept_clear: Vec<usize> = kept_clear.filter_map(|at| wave::cell_of(shown, cells, at)).collect();
    for (at, label) in ticks(shown, cells) {
        let first = wave::cell_of(shown, cells, at).map_or(0, |index| index.saturating_sub(label.len() / 2));
        let place = first..first + label.len();
        let is_free = !kept_clear.iter().any(|index| place.contains(index));
        if let Some(room) = glyphs.get_mut(place).filter(|_| is_free) {
            room.iter_mut().zip(label.chars()).for_each(|(glyph, c)| *glyph = text(c.to_string(), FAINT));
        }
    }
    put_markers(&mut glyphs, shown, major);
    [cell("", GUTTER, PLAIN)].into_iter().chain(glyphs).collect()
}

/// The markers on a row of their own, for where there is room.
pub fn marker_line(shown: Span, cells: usize, markers: &[Marker]) -> Line<'static> {
    let mut glyphs = vec![text(" ", PLAIN); cells];
    put_markers(&mut glyphs, shown, markers);
    [cell("", GUTTER, PLAIN)].into_iter().chain(glyphs).collect()
}

fn put_markers(glyphs: &mut [Styled], shown: Span, markers: &[Marker]) {
    for marker in markers {
        if let Some(index) = wave::cell_of(shown, glyphs.len(), marker.at) {
            glyphs[index] = text(marker.sign, marker.style);
        }
    }
}

impl Marker {
    pub fn of_finding(at: CallMs, severity: Severity) -> Self {
        let (sign, style) = theme::severity(severity);
        Self { at, sign, style }
    }
}

fn ticks(shown: Span, cells: usize) -> Vec<(CallMs, String)> {
    let least_cells = LEAST_CELLS_BETWEEN_TICKS.max(cells as i64 / MOST_TICKS);
    let is_roomy = |tick_ms: &i64| tick_ms * cells as i64 >= least_cells * shown.len_ms();
    let Some(tick_ms) = TICKS_MS.into_iter().find(is_roomy) else { return Vec::new() };
    let numbers = shown.start.0.div_euclid(tick_ms) + 1..=shown.end.0.div_euclid(tick_ms);
    let label = |at: CallMs| format!(" {} ", if tick_ms < 1000 { clock(at) } else { length(at.0) });
    numbers.map(|number| CallMs(number * tick_ms)).map(|at| (at, label(at))).collect()
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_time_gives_way_to_a_marker() {
        let axis = line(
            span(0, 30_000),
            36,
            Some(span(0, 2400)),
            &[],
            &[Marker::of_finding(CallMs(20_000), Severity::Warning)],
        );
        assert_eq!(axis.to_string().trim_start(), "━━━────── 0:10 ─────────!───────────");
    }
}
