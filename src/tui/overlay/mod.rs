//! A page of text shown over a screen. `pages` and `help` write the text.

mod help;
mod pages;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::cursor;
use super::keys::Action;
use super::theme::{ACCENT, FAINT, RULE, put_all, text};
use super::view::View;

const WIDEST: u16 = 114;

pub struct Overlay {
    title: String,
    lines: Vec<Line<'static>>,
    top: usize,
}

/// Nothing at all when `body` is empty.
fn section(heading: &str, body: Vec<Line<'static>>) -> Vec<Line<'static>> {
    if body.is_empty() { body } else { [vec![text(heading, ACCENT).into()], body, vec![Line::default()]].concat() }
}

impl Overlay {
    /// `None` for an action that opens no overlay.
    pub fn opened_by(action: Action, view: Option<&View>, area: Rect) -> Option<Self> {
        // Less a margin on the screen, and the border and its padding.
        let width = area.width.saturating_sub(2).min(WIDEST).saturating_sub(4).into();
        let (title, mut lines) = match action {
            Action::Help => ("Keys".to_owned(), help::lines(width)),
            Action::Explain => pages::explanation(view?, width),
            Action::Details => pages::about_call(view?.diagnosis(), width),
            Action::Raw => pages::raw_events(view?, width),
            _ => return None,
        };
        while lines.pop_if(|line| line.spans.iter().all(|span| span.content.trim().is_empty())).is_some() {}
        if lines.is_empty() {
            lines.push(text("Nothing to show here.", FAINT).into());
        }
        Some(Self { title, lines, top: 0 })
    }

    fn frame(&self, area: Rect) -> Rect {
        let height = self.lines.len().min(area.height.into()) as u16 + 2;
        area.inner(Margin::new(1, 1)).centered(Constraint::Max(WIDEST), Constraint::Max(height))
    }

    /// Returns whether `action` was one that scrolls; any other closes the overlay.
    pub fn scroll(&mut self, action: Action, area: Rect) -> bool {
        let rows = usize::from(self.frame(area).height).saturating_sub(2);
        let positions = self.lines.len().saturating_sub(rows) + 1;
        cursor::moved(action, self.top, positions, rows).inspect(|&top| self.top = top).is_some()
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        buffer.set_style(area, FAINT);
        let frame = self.frame(area);
        let scrolls = self.lines.len() + 2 > frame.height.into();
        let hint = text(if scrolls { " j/k scroll, q closes " } else { " q closes " }, FAINT);
        Clear.render(frame, buffer);
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(RULE)
            .title(text(format!(" {} ", self.title), ACCENT))
            .title_bottom(Line::from(hint).right_aligned())
            .render(frame, buffer);
        put_all(buffer, frame.inner(Margin::new(2, 1)), self.lines.get(self.top..).unwrap_or_default());
    }
}
