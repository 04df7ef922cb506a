//! Draws the line that is being typed.

use earwitness_report::find::EXAMPLES;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::{HEIGHT, draw_above, foot_of};
use crate::tui::text_input::{Purpose, TextInput};
use crate::tui::theme::{ACCENT, DOUBT, FAINT, PLAIN, STRONG, indented, paragraph, put, rule, text, trailing};
use crate::tui::view::View;

/// Returns where the cursor goes.
pub fn draw(input: &TextInput, view: Option<&View>, area: Rect, buffer: &mut Buffer) -> Position {
    let foot = foot_of(area);
    let (label, help) = label_and_help(&input.purpose, view);
    let (before, after) = input.split_at_cursor();
    let [before, after] = [before, after].map(|part| text(part.replace('\n', "↵"), PLAIN));
    let room = usize::from(area.width).saturating_sub(label.len() + 2);
    let before = text(trailing(&before.content, room), PLAIN);
    let cursor = Position::new((label.len() + before.width()) as u16, foot.y);
    put(buffer, foot, 0, &vec![text(label, ACCENT), before, after].into());
    put(buffer, foot, 1, &text(format!(" {help}"), FAINT).into());
    if let Some(refusal) = &input.refusal {
        let mut lines = vec![rule(vec![text("Search", STRONG)], Line::default(), area.width)];
        lines.extend(indented(paragraph(&format!("{refusal}."), usize::from(area.width) - 2, DOUBT), 1));
        lines.truncate((area.height - HEIGHT).into());
        draw_above(&lines, foot, buffer);
    }
    cursor
}

fn label_and_help(purpose: &Purpose, view: Option<&View>) -> (&'static str, String) {
    match purpose {
        Purpose::Filter => (" filter: ", EXAMPLES.to_owned()),
        Purpose::Find => {
            (" find: ", "Enter finds the next place, and with no words repeats the search. Esc cancels".to_owned())
        }
        Purpose::Ask(what_is_sent) => (" ask: ", format!("{what_is_sent} Esc cancels")),
        Purpose::Note(mark) => {
            let is_open = view.is_some_and(|view| view.call() == mark.request.call);
            let call = if is_open { String::new() } else { format!(" in {}", mark.diagnosis.analysis.source.name) };
            (" note: ", format!("On {}{call}. Enter saves, Esc cancels", mark.about))
        }
    }
}
