//! Draws the call's screen.

use earwitness_model::call::CallMs;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

pub use super::header::InList;
use super::layout::{Layout, Slot};
use super::{header, strip, window};
use crate::tui::panes;
use crate::tui::theme::{ACCENT, FAINT, RULE, STRONG, put, put_all, rule, text};
use crate::tui::view::{Pane, View};

/// Between two tabs.
const TAB_GAP: &str = " · ";
/// What a rule puts before and after its title.
const RULE_MARGIN: usize = 3;

pub fn draw(view: &View, playhead: Option<CallMs>, in_list: InList, area: Rect, buffer: &mut Buffer) {
    let layout = Layout::of(view, area);
    put(buffer, layout.header, 0, &header::line(view, in_list, area.width));
    put_all(buffer, layout.notes, &header::notes(view, area));
    put_all(buffer, layout.strip, &strip::lines(view, playhead, layout.strip));
    window::draw(view, playhead, &layout, buffer);
    for slot in &layout.slots {
        draw_title(view, slot, buffer);
        let lines: Vec<_> =
            panes::lines(slot.shown, view, playhead, slot.body()).into_iter().map(|(_, line)| line).collect();
        put_all(buffer, slot.body(), &lines);
    }
}

/// The tabs, and after them the names of the pane's columns, each over its own.
fn draw_title(view: &View, slot: &Slot, buffer: &mut Buffer) {
    let tabs = tabs(view, slot);
    let mut free_from = tabs.iter().map(Span::width).sum::<usize>() + RULE_MARGIN;
    put(buffer, slot.area, 0, &rule(tabs, Line::default(), slot.area.width));
    for (column, name) in panes::column_names(slot.shown, view, slot.area.width) {
        if column >= free_from && column + name.width() <= slot.area.width.into() {
            free_from = column + name.width();
            let place = Rect { x: slot.area.x + column as u16, width: name.width() as u16, ..slot.area };
            Clear.render(place, buffer);
            put(buffer, place, 0, &name.into());
        }
    }
}

fn tabs(view: &View, slot: &Slot) -> Vec<Span<'static>> {
    let style = |pane: Pane| match pane {
        _ if pane == view.focus() => ACCENT.underlined(),
        _ if pane == slot.shown && slot.body().height > 0 => STRONG,
        _ => FAINT,
    };
    let tab = |&pane: &Pane| [text(TAB_GAP, RULE), text(panes::title(pane, view), style(pane))];
    slot.tabs.iter().flat_map(tab).skip(1).collect()
}

pub fn tab_at(view: &View, slot: &Slot, x: u16) -> Option<Pane> {
    let mut edge = usize::from(slot.area.x) + 1;
    slot.tabs.iter().copied().find(|&pane| {
        edge += panes::title(pane, view).len() + TAB_GAP.chars().count();
        edge > x.into()
    })
}
