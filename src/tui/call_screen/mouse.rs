//! Clicks select and seek; the wheel moves in the pane under the pointer; a drag sets the window.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use earwitness_model::call::{CallMs, Span};
use ratatui::layout::{Position, Rect};

use super::draw::tab_at;
use super::layout::{Layout, Slot};
use super::{CallScreen, move_in_focus, window};
use crate::tui::keys::{self, Action};
use crate::tui::task::Response;
use crate::tui::view::View;
use crate::tui::{panes, wave};

impl CallScreen<'_> {
    pub fn on_mouse(&mut self, mouse: MouseEvent, area: Rect) -> Response {
        let (at, layout) = (Position::new(mouse.column, mouse.row), Layout::of(self.view, area));
        if let Some(rows) = keys::wheel(mouse) {
            return self.navigate(|view| turn_wheel(view, &layout, at, rows));
        }
        let lanes = layout.lanes();
        let shown = window::visible(self.view, self.playback.playhead());
        let pointed_at = time_at(shown, lanes, at.x);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) if lanes.contains(at) => {
                self.view.start_drag(shown, pointed_at);
                return self.playback.seek(pointed_at, self.view);
            }
            MouseEventKind::Down(MouseButton::Left) => return self.navigate(|view| click(view, &layout, at)),
            MouseEventKind::Drag(MouseButton::Left) => self.view.drag_to(pointed_at),
            MouseEventKind::Up(MouseButton::Left) => self.view.end_drag(),
            _ => {}
        }
        Response::none()
    }
}

fn turn_wheel(view: &mut View, layout: &Layout, at: Position, rows: isize) {
    if let Some(slot) = layout.slot_at(at) {
        view.focus_on(slot.shown);
        move_in_focus(view, Action::Move(rows), slot.body());
    } else if layout.lanes().contains(at) {
        view.zoom_by(-rows as i8);
    }
}

fn click(view: &mut View, layout: &Layout, at: Position) {
    if let Some(slot) = layout.slot_at(at) {
        click_in_slot(view, slot, at);
    } else if layout.strip.contains(at) {
        view.select_row_at(time_at(view.evidence().span(), layout.strip, at.x));
    }
}

fn click_in_slot(view: &mut View, slot: &Slot, at: Position) {
    let body = slot.body();
    if at.y < body.y {
        if let Some(pane) = tab_at(view, slot, at.x) {
            view.focus_on(pane);
        }
        return;
    }
    let line = panes::lines(slot.shown, view, None, body).into_iter().nth((at.y - body.y).into());
    view.focus_on(slot.shown);
    if let Some((Some(index), _)) = line {
        view.select_in(slot.shown, index);
    }
}

/// The time under column `x` of lanes that show `shown` across `area`.
fn time_at(shown: Span, area: Rect, x: u16) -> CallMs {
    let cells = wave::lane_cells(area);
    let cell = usize::from(x.saturating_sub(area.x)).saturating_sub(wave::GUTTER);
    wave::slice(shown, cells, cell.min(cells)).start
}
