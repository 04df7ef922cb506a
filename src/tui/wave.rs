//! Sound as bars. Both channels share one fixed scale, and a cell shows its peak.

use std::ops::Range;

use earwitness_analysis::evidence::{Audio, Evidence, Turn};
use earwitness_model::call::{CallMs, Span, Spans, Speaker};
use earwitness_model::text::word;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span as Styled};

use super::theme::{self, FAINT, RULE, cell};

/// The width of the label before a lane.
pub const GUTTER: usize = 8;
const SCALE_DB: Range<f32> = -58.0..-6.0;
const BLOCKS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// Whose sound a lane shows; `None` for a mix of both.
pub type Lane = Option<Speaker>;

const BOTH_LANES: &[Lane] = &[Some(Speaker::Agent), Some(Speaker::Caller)];

/// One cell of a lane. Heights are out of 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bar {
    Unrecorded,
    /// Speech that only the log tells of.
    Logged,
    /// Silence, or sound that is not speech.
    Background(u8),
    Speech(u8),
}

/// What lanes are drawn from.
#[derive(Clone, Copy)]
pub enum Sound<'a> {
    Recorded(&'a Audio),
    Logged(&'a [Turn]),
}

impl<'a> Sound<'a> {
    /// `None` with no recording and no logged times.
    pub fn of(audio: Option<&'a Audio>, evidence: &'a Evidence) -> Option<Self> {
        let logged = || {
            evidence.conversation.said().any(|line| line.timed).then_some(Self::Logged(&evidence.conversation.turns))
        };
        audio.map(Self::Recorded).or_else(logged)
    }

    pub fn lanes(self) -> &'static [Lane] {
        match self {
            Self::Recorded(audio) if audio.is_mixed() => &[None],
            Self::Recorded(_) | Self::Logged(_) => BOTH_LANES,
        }
    }

    pub fn bars(self, lane: Lane, span: Span, cells: usize) -> Vec<Bar> {
        let parts = (0..cells).map(|index| slice(span, cells, index));
        match self {
            Self::Recorded(audio) => parts.map(|part| measured(audio, lane.unwrap_or(Speaker::Agent), part)).collect(),
            Self::Logged(turns) => {
                let own = Spans::joined(
                    turns.iter().filter(|turn| turn.speaker == lane && !turn.is_unplayed()).map(|turn| turn.span),
                    0,
                );
                parts.map(|part| if own.touching(part).is_empty() { Bar::Unrecorded } else { Bar::Logged }).collect()
            }
        }
    }
}

fn measured(audio: &Audio, speaker: Speaker, part: Span) -> Bar {
    let Some(level_db) = audio.peak_db(speaker, part) else { return Bar::Unrecorded };
    let height = ((level_db - SCALE_DB.start) / (SCALE_DB.end - SCALE_DB.start) * 255.0) as u8;
    if audio.voice(speaker).speech.touching(part).is_empty() { Bar::Background(height) } else { Bar::Speech(height) }
}

pub fn lane_name(lane: Lane) -> String {
    lane.map_or("both".to_owned(), |speaker| word(&speaker))
}

pub fn lane_style(lane: Lane) -> Style {
    lane.map_or(theme::NOTE, theme::speaker)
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

/// The same bars in another number of cells.
pub fn resized(bars: &[Bar], cells: usize) -> Vec<Bar> {
    let edge = |index: usize| index * bars.len() / cells;
    let highest = |index: usize| bars[edge(index)..edge(index + 1).max(edge(index) + 1)].iter().copied().max();
    (0..cells).map(|index| highest(index).unwrap_or(Bar::Unrecorded)).collect()
}

/// Row `row`, counted from the bottom, of a bar that has `rows`.
pub fn glyph(bar: Bar, speech: Style, row: usize, rows: usize) -> Styled<'static> {
    // Measured silence keeps a baseline, and speech always stands over it.
    let (height, least_eighths, style) = match bar {
        Bar::Unrecorded => return " ".into(),
        Bar::Logged => return Styled::styled("░", speech),
        Bar::Background(height) => (height, 1, RULE),
        Bar::Speech(height) => (height, 2, speech),
    };
    // A full block would touch the lane above.
    let eighths = (usize::from(height) * (rows * 8 - 1)).div_ceil(255).max(least_eighths);
    Styled::styled(BLOCKS[eighths.saturating_sub(row * 8).min(8)], style)
}

/// A lane with its label. Cells that are not `in_focus` are dimmed.
pub fn lane_lines(lane: Lane, bars: &[Bar], rows: usize, in_focus: impl Fn(usize) -> bool) -> Vec<Line<'static>> {
    let colour = lane_style(lane);
    let style = |index| if in_focus(index) { colour } else { colour.patch(FAINT) };
    let line = |row: usize| {
        let label = if row == 0 { format!(" {}", lane_name(lane)) } else { String::new() };
        let glyphs = bars.iter().enumerate().map(|(index, &bar)| glyph(bar, style(index), row, rows));
        [cell(label, GUTTER, colour)].into_iter().chain(glyphs).collect()
    };
    (0..rows).rev().map(line).collect()
}
