//! The help page, made from the table of keys.

use ratatui::text::Line;

use super::section;
use crate::tui::keys::{Binding, GROUPS, Group};
use crate::tui::theme::{FAINT, PLAIN, STRONG, cell, paragraph, text};

const COLUMN_WIDTH: usize = 54;
const KEYS_WIDTH: usize = 15;
const ADVICE: &str = "The window is the stretch of the call that is played and marked. A mark counts only once most \
    of its window has been played on the channel that it concerns. The mouse selects, scrolls, sorts and seeks.";

pub fn lines(width: usize) -> Vec<Line<'static>> {
    let in_first_column = if width >= 2 * COLUMN_WIDTH { GROUPS.len() / 2 } else { GROUPS.len() };
    let (left, right) = GROUPS.split_at(in_first_column);
    let mut lines = side_by_side(left.iter().flat_map(group).collect(), right.iter().flat_map(group).collect());
    lines.extend(paragraph(ADVICE, width, FAINT));
    lines
}

fn group(group: &Group) -> Vec<Line<'static>> {
    let line = |binding: &Binding| vec![cell(binding.label(), KEYS_WIDTH, STRONG), text(binding.help, PLAIN)].into();
    section(group.title, group.bindings.iter().map(line).collect())
}

fn side_by_side(mut left: Vec<Line<'static>>, right: Vec<Line<'static>>) -> Vec<Line<'static>> {
    left.resize(left.len().max(right.len()), Line::default());
    for (line, beside) in left.iter_mut().zip(right) {
        line.push_span(cell("", COLUMN_WIDTH.saturating_sub(line.width()), PLAIN));
        line.extend(beside);
    }
    left
}
