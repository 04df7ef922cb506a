//! Energy as bars. Both channels share one fixed scale, and a cell shows its peak.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::theme::{self, FAINT, RULE, cell};
use crate::call::{CallMs, Span, Speaker};
use crate::evidence::Audio;
use crate::text::word;

/// The width of the label before a lane.
pub const GUTTER: usize = 8;
const SCALE_DB: std::ops::Range<f32> = -58.0..-6.0;
const BLOCKS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bar {
    Unrecorded,
    /// Silence, or sound that is not speech, with its height out of 255.
    Background(u8),
    Speech(u8),
}

/// The speaker of each lane; `None` for a mix.
pub fn lanes(audio: &Audio) -> &'static [Option<Speaker>] {
    if audio.is_mixed() { &[None] } else { &[Some(Speaker::Agent), Some(Speaker::Caller)] }
}

/// How many cells a lane across `area` has.
pub fn lane_cells(area: Rect) -> usize {
    usize::from(area.width).saturating_sub(GUTTER + 1)
}

/// The part of `span` that cell `index` of `cells` covers.
pub fn slice(span: Span, cells: usize, index: usize) -> Span {
    let edge = |index: usize| span.start + span.len_ms() * index as i64 / cells.max(1) as i64;
    Span::new(edge(index), edge(index + 1).max(edge(index) + 1))
}

pub fn cell_of(span: Span, cells: usize, at: CallMs) -> Option<usize> {
    (span.start <= at && at <= span.end && cells > 0)
        .then(|| (((at - span.start) * cells as i64 / span.len_ms().max(1)) as usize).min(cells - 1))
}

pub fn bars(audio: &Audio, lane: Option<Speaker>, span: Span, cells: usize) -> Vec<Bar> {
    let speaker = lane.unwrap_or(Speaker::Agent);
    let bar = |index| {
        let part = slice(span, cells, index);
        audio.peak_db(speaker, part).map_or(Bar::Unrecorded, |level_db| {
            let height = ((level_db - SCALE_DB.start) / (SCALE_DB.end - SCALE_DB.start) * 255.0) as u8;
            if audio.voice(speaker).speech.touching(part).is_empty() {
                Bar::Background(height)
            } else {
                Bar::Speech(height)
            }
        })
    };
    (0..cells).map(bar).collect()
}

pub fn resized(bars: &[Bar], cells: usize) -> Vec<Bar> {
    let edge = |index: usize| index * bars.len() / cells;
    (0..cells)
        .map(|index| {
            bars[edge(index)..edge(index + 1).max(edge(index) + 1)].iter().copied().max().unwrap_or(Bar::Unrecorded)
        })
        .collect()
}

/// Row `row` from the top of bars that are `rows` high. Cells that are not `in_focus` are dimmed.
pub fn spans(
    lane: Option<Speaker>,
    bars: &[Bar],
    (row, rows): (usize, usize),
    in_focus: impl Fn(usize) -> bool,
) -> impl Iterator<Item = ratatui::text::Span<'static>> {
    let colour = lane.map_or(theme::NOTE, theme::speaker);
    bars.iter().enumerate().map(move |(index, bar)| {
        // Measured silence keeps a baseline, and speech always stands over it.
        let (height, least, style) = match *bar {
            Bar::Unrecorded => return " ".into(),
            Bar::Background(height) => (height, 1, RULE),
            Bar::Speech(height) => (height, 2, if in_focus(index) { colour } else { colour.patch(FAINT) }),
        };
        // A full block would touch the lane above.
        let eighths = (usize::from(height) * (rows * 8 - 1)).div_ceil(255).max(least);
        ratatui::text::Span::styled(BLOCKS[eighths.saturating_sub((rows - 1 - row) * 8).min(8)], style)
    })
}

/// A lane with its label.
pub fn lane_lines(
    lane: Option<Speaker>,
    bars: &[Bar],
    rows: usize,
    in_focus: impl Fn(usize) -> bool + Copy,
) -> Vec<Line<'static>> {
    let label = format!(" {}", lane.map_or("mix".to_owned(), |speaker| word(&speaker)));
    let line = |row| {
        let label = cell(if row + 1 == rows { &label } else { "" }, GUTTER, lane.map_or(theme::NOTE, theme::speaker));
        [label].into_iter().chain(spans(lane, bars, (row, rows), in_focus)).collect()
    };
    (0..rows).map(line).collect()
}
