//! Where everything on the problems screen goes. Drawing and the mouse share it.

use ratatui::layout::{Constraint, Rect};

use super::ProblemList;

const TITLE_ROWS: u16 = 2;
const FOOTER_ROWS: u16 = 2;
const FEWEST_ROWS: u16 = 3;

pub struct Layout {
    pub title: Rect,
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
        let room = area.height.saturating_sub(TITLE_ROWS + FOOTER_ROWS + 1);
        let rows = listed.min(usize::from(room * 2 / 5)) as u16;
        let heights = [
            Constraint::Length(TITLE_ROWS),
            Constraint::Length(1),
            Constraint::Length(rows.max(FEWEST_ROWS)),
            Constraint::Length(u16::from(area.height >= 30)),
            Constraint::Fill(1),
            Constraint::Length(FOOTER_ROWS),
        ];
        let [title, headings, rows, _, details, _] = ratatui::layout::Layout::vertical(heights).areas(area);
        Self { title, headings, rows, details }
    }
}
