//! Clicks select, sort and seek; the wheel moves in the pane under the pointer; a drag sets the window.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::app::App;
use super::keys::Action;
use super::list::draw as list;
use super::view::draw::{lane_cells, tab_at};
use super::view::layout::Layout;
use super::view::{Pick, window};
use super::wave;
use crate::call::{CallMs, Span};

fn time_at(shown: Span, area: Rect, x: u16) -> CallMs {
    let cells = lane_cells(area);
    wave::slice(shown, cells, usize::from(x.saturating_sub(area.x)).saturating_sub(wave::GUTTER).min(cells)).start
}

impl App {
    pub fn on_mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let step = match mouse.kind {
            _ if self.prompt.is_some() || self.opening.is_some() => return,
            MouseEventKind::ScrollDown => Some(1),
            MouseEventKind::ScrollUp => Some(-1),
            MouseEventKind::Down(MouseButton::Left) => None,
            MouseEventKind::Drag(MouseButton::Left) => return self.drag(at),
            MouseEventKind::Up(MouseButton::Left) => return self.release(),
            _ => return,
        };
        match (step, &mut self.overlay) {
            (Some(step), Some(overlay)) => drop(overlay.scroll(Action::Step(3 * step), self.area)),
            (None, Some(_)) => self.overlay = None,
            _ if self.view.is_some() => self.point_in_call(at, step),
            (Some(step), None) => self.act(Action::Step(step)),
            (None, None) => self.click_in_list(at),
        }
    }

    fn click_in_list(&mut self, at: Position) {
        let layout = list::Layout::of(self.area);
        if layout.header.contains(at) {
            if let Some(column) = list::column_at(&self.list, self.area.width, at.x) {
                self.list.sort_by(column);
            }
        } else if let Some(&entry) = self
            .list
            .shown
            .get(self.list.top + usize::from(at.y.saturating_sub(layout.rows.y)))
            .filter(|_| layout.rows.contains(at))
        {
            if self.list.selected() == Some(entry) { self.act(Action::Enter) } else { self.list.select(entry) }
        }
    }

    fn point_in_call(&mut self, at: Position, step: Option<isize>) {
        let Some(view) = &mut self.view else { return };
        let (layout, before) = (Layout::of(view, self.area), view.picked);
        let lanes = window::lanes_area(view, &layout);
        match (layout.slots.iter().find(|slot| slot.area.contains(at)), step) {
            (Some(slot), Some(step)) => {
                view.focus_on(slot.shown);
                view.navigate(Action::Step(step), self.area);
            }
            (Some(slot), None) if at.y == slot.area.y => {
                if let Some(pane) = tab_at(view, slot, at.x) {
                    view.focus_on(pane);
                }
            }
            (Some(slot), None) => {
                let line = slot.shown.lines(view, slot.body()).into_iter().nth((at.y - slot.body().y).into());
                view.focus_on(slot.shown);
                line.and_then(|(index, _)| index).into_iter().for_each(|index| view.pick_in(slot.shown, index));
            }
            (None, Some(step)) if lanes.contains(at) => drop(view.navigate(Action::Zoom(-step as i8), self.area)),
            (None, None) if lanes.contains(at) => {
                let shown = window::visible(view, self.deck.playhead);
                let time = time_at(shown, lanes, at.x);
                view.dragged = Some((shown, time));
                return self.seek(time);
            }
            (None, None) if layout.strip.contains(at) => {
                let evidence = view.diagnosis.evidence();
                view.pick(Pick::Row(evidence.row_at(time_at(evidence.span(), layout.strip, at.x))));
            }
            (None, _) => {}
        }
        if view.picked != before {
            self.stop();
        }
    }

    fn drag(&mut self, at: Position) {
        let Some(view) = &mut self.view else { return };
        if let Some((shown, from)) = view.dragged {
            let to = time_at(shown, window::lanes_area(view, &Layout::of(view, self.area)), at.x);
            view.edges = Some(Span::new(from.min(to), from.max(to))).filter(|span| span.len_ms() > 0).or(view.edges);
        }
    }

    fn release(&mut self) {
        self.view.iter_mut().for_each(|view| view.dragged = None);
    }
}
