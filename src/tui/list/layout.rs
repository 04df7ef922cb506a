//! Where everything in the call list goes. Drawing and the mouse share it.

use earwitness_analysis::diagnosis::Verdict;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout as Split, Rect};
use unicode_width::UnicodeWidthStr;

use super::{CallList, CallSummary, Column};

/// The width of the selection's marker.
pub const MARGIN: usize = 2;
pub const GAP: usize = 2;
/// Other columns give way until what happened has this much room.
const LEAST_FOR_WHAT_HAPPENED: usize = 40;
const WIDEST_ENDING: usize = 26;

pub struct Layout {
    /// With a line for a note under it.
    pub title: Rect,
    pub headings: Rect,
    pub rows: Rect,
    pub preview: Rect,
}

impl Layout {
    /// The preview has a share of the screen, and whatever a short list leaves.
    pub fn of(list: &CallList, area: Rect) -> Self {
        const AROUND_THE_ROWS: u16 = 6;
        let share = if area.height < 22 { 0 } else { area.height / 3 };
        let calls = u16::try_from(list.len()).unwrap_or(u16::MAX);
        let preview = share.max(area.height.saturating_sub(AROUND_THE_ROWS).saturating_sub(calls));
        let heights = [Length(2), Length(1), Fill(1), Length(preview), Length(2)];
        let [title, headings, rows, preview, _] = Split::vertical(heights).areas(area);
        Self { title, headings, rows, preview }
    }
}

/// The columns that are shown, each with its width and the gap after it. One that no call has a value for is left out.
pub fn columns(list: &CallList, width: u16) -> Vec<(Column, usize)> {
    let width = usize::from(width);
    let wanted = Column::ALL.map(|column| wanted_width(list, column, width));
    let mut shown = vec![Column::Call, Column::Outcome, Column::Verdict, list.order.column];
    let used = |shown: &[Column]| -> usize {
        Column::ALL.iter().filter(|column| shown.contains(column)).map(|&column| wanted[column as usize]).sum()
    };
    for optional in [Column::Heard, Column::Length, Column::Grade, Column::Ending, Column::Started] {
        if MARGIN + used(&shown) + wanted[optional as usize] + LEAST_FOR_WHAT_HAPPENED <= width {
            shown.push(optional);
        }
    }
    let fixed = Column::ALL.into_iter().filter(|&column| shown.contains(&column) && wanted[column as usize] > 0);
    let rest = width.saturating_sub(MARGIN + used(&shown));
    fixed.map(|column| (column, wanted[column as usize])).chain([(Column::Finding, rest)]).collect()
}

/// 0 for a column that has nothing to show, and for the last, which takes the rest.
pub fn wanted_width(list: &CallList, column: Column, screen_width: usize) -> usize {
    let widest =
        |width_of: fn(&CallSummary) -> Option<usize>| list.summaries().filter_map(|(_, it)| width_of(it)).max();
    let content = match column {
        Column::Call => list.calls.iter().map(|(_, call)| call.name.width().min(screen_width / 4)).max(),
        Column::Outcome => widest(|it| Some(it.outcome_so_far().width())),
        Column::Verdict => widest(|it| (it.verdict == Verdict::Unavailable).then_some(13)).or(Some(9)),
        Column::Started => widest(|it| it.started_at.map(|_| 16)),
        Column::Length => Some(7),
        Column::Ending => widest(|it| it.ending.as_ref().map(|ending| ending.width().min(WIDEST_ENDING))),
        Column::Grade => widest(|it| it.grade.as_ref().map(|grade| grade.words.width().min(12))),
        Column::Heard => widest(|it| it.has_recording.then_some(5)),
        Column::Finding => None,
    };
    content.map_or(0, |content| content.max(column.heading().len()) + GAP)
}

pub fn column_at(list: &CallList, width: u16, x: u16) -> Option<Column> {
    let mut edge = MARGIN;
    let reaches = |(_, width): &(Column, usize)| {
        edge += width;
        edge > x.into()
    };
    columns(list, width).into_iter().find(reaches).map(|(column, _)| column)
}
