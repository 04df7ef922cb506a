//! Where everything on the problems screen goes. Drawing and the mouse share it.

use ratatui::layout::{Constraint, Rect};

use super::{ProblemList, overview};

const TITLE_ROWS: u16 = 2;
/// A taller screen has a blank row between its parts.
const ROOMY_FROM: u16 = 30;
const FOOTER_ROWS: u16 = 2;
const FEWEST_ROWS: u16 = 3;

pub struct Layout {
    pub title: Rect,
    pub overview: Rect,
    pub headings: Rect,
    pub rows: Rect,
    pub details: Rect,
}

impl Layout {
    /// The rows take what they need, up to two fifths of the screen, and the details the rest.
    pub fn of(problems: &ProblemList, area: Rect) -> Self {
        let listed = match problems.selected().filter(|_| problems.lists_cases()) {
            Some(problem) => problem.listening_order.len(),
            None => problems.found.problems.len(),
        };
        let overview_rows = overview::lines(&problems.found.overview, area.width.into()).len() as u16;
        let gap = u16::from(area.height >= ROOMY_FROM);
        let room = area.height.saturating_sub(TITLE_ROWS + overview_rows + FOOTER_ROWS + 2);
        let rows = listed.min(usize::from(room * 2 / 5)) as u16;
        let heights = [
            Constraint::Length(TITLE_ROWS),
            Constraint::Length(overview_rows + 1),
            Constraint::Length(1),
            Constraint::Length(rows.max(FEWEST_ROWS)),
            Constraint::Length(gap),
            Constraint::Fill(1),
            Constraint::Length(FOOTER_ROWS),
        ];
        let [title, overview, headings, rows, _, details, _] = ratatui::layout::Layout::vertical(heights).areas(area);
        Self { title, overview, headings, rows, details }
    }
}
