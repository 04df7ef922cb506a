//! Where everything in the call list goes. Drawing and the mouse share it.

use ratatui::layout::{Constraint, Rect};

use super::{CallList, Column};

pub const MARGIN: usize = 2;

pub struct Layout {
    pub title: Rect,
    pub headings: Rect,
    pub rows: Rect,
    pub preview: Rect,
}

impl Layout {
    pub fn of(area: Rect) -> Self {
        let preview = match area.height {
            30.. => 9,
            22.. => 6,
            _ => 0,
        };
        let heights = [
            Constraint::Length(2),
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(preview),
            Constraint::Length(2),
        ];
        let [title, headings, rows, preview, _] = ratatui::layout::Layout::vertical(heights).areas(area);
        Self { title, headings, rows, preview }
    }
}

/// Each column with its width, the space after it included.
pub fn columns(list: &CallList, width: u16) -> [(Column, usize); 6] {
    let width = usize::from(width);
    let longest = list.calls.iter().map(|(_, call)| call.name.len()).max().unwrap_or(0);
    let has_starts = width >= 100 && list.summaries().any(|(_, summary)| summary.started_at.is_some());
    let widths = [
        longest.clamp(6, (width / 4).max(6)) + 2,
        15,
        if has_starts || list.order.column == Column::Started { 19 } else { 0 },
        8,
        8,
    ];
    let rest = width.saturating_sub(MARGIN + widths.iter().sum::<usize>());
    Column::ALL.map(|column| (column, widths.get(column as usize).copied().unwrap_or(rest)))
}

pub fn column_at(list: &CallList, width: u16, x: u16) -> Option<Column> {
    let mut edge = MARGIN;
    let reaches = |(_, width): &(Column, usize)| {
        edge += width;
        edge > x.into()
    };
    columns(list, width).into_iter().find(reaches).map(|(column, _)| column)
}
